"""The points of the validation report's plots, few enough to draw and to send."""

from dataclasses import dataclass

import numpy as np

from ranker.evaluation.measures import Floats, Sweep

DENSITY_POINTS = 512
MIN_BINS, MAX_BINS = 10, 150
_RESOLUTION = 400  # steps along an axis, which is about a plot's width in pixels


@dataclass
class Curve:
    x: list[float]
    y: list[float]


@dataclass
class Histogram:
    edges: list[float]
    counts: list[int]


def roc_curve(sweep: Sweep) -> Curve:
    return _thinned(np.append(0, sweep.false_positive_rate), np.append(0, sweep.recall))


def precision_recall_curve(sweep: Sweep) -> Curve:
    return _thinned(np.append(0, sweep.recall), np.append(sweep.precision[0], sweep.precision))


def score_densities(*groups: Floats) -> list[Curve]:
    """Each group's Gaussian kernel density, over points that cover all the scores."""
    widths = [bandwidth(scores) for scores in groups]
    everything = np.concatenate(groups)
    points = np.linspace(
        everything.min() - 2 * max(widths), everything.max() + 2 * max(widths), DENSITY_POINTS
    )
    curves = []
    for scores, width in zip(groups, widths, strict=True):
        width = max(width, points[1] - points[0])  # or a narrow peak could fall between two points
        heights = np.array([np.exp(-0.5 * ((scores - point) / width) ** 2).mean() for point in points])
        curves.append(Curve(points.tolist(), (heights / (width * np.sqrt(2 * np.pi))).tolist()))
    return curves


def bandwidth(scores: Floats) -> float:
    """Scott's rule."""
    return max(float(np.std(scores)), 1e-6) * len(scores) ** -0.2


def weight_histogram(weights: Floats) -> Histogram:
    """Bins by the Freedman-Diaconis rule, within the thesis's bounds."""
    if not len(weights):
        return Histogram([], [])
    lower, upper = np.percentile(weights, [25, 75])
    width = 2 * (upper - lower) / np.cbrt(len(weights))
    bins = np.ptp(weights) / width if width else MAX_BINS
    counts, edges = np.histogram(weights, int(np.clip(bins, MIN_BINS, MAX_BINS)))
    return Histogram(edges.tolist(), counts.tolist())


def _thinned(x: Floats, y: Floats) -> Curve:
    """Drop the points that lie in the same pixel as the one before."""
    moved = np.diff(np.round(x * _RESOLUTION)).astype(bool) | np.diff(np.round(y * _RESOLUTION)).astype(bool)
    keep = np.append(True, moved)
    keep[-1] = True
    return Curve(x[keep].round(5).tolist(), y[keep].round(5).tolist())
