"""An overview's plots as geometry, which `templates/plots.html` writes as SVG for the page or a file."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil, sqrt
from pathlib import Path

import numpy as np
from jinja2 import FileSystemLoader

from medsift.analysis.reports.plots import Axis
from medsift.overview.growth import Year
from medsift.overview.subtopics import Subtopic
from medsift.templating import template_environment

TEMPLATES = Path(__file__).parent / "templates"
_WIDTH, _LEFT, _TOP, _BOTTOM = 560, 52, 10, 170
_MOST_YEAR_TICKS, _FEWEST_SLOTS = 8, 10
_MAP_HEIGHT, _MAP_RADIUS, _LABEL_WIDTH, _LABEL_HEIGHT, _LABEL_CHARACTERS = 440, 74, 124, 36, 20
_NUDGES, _PERIODS = 400, 8


@dataclass(frozen=True)
class Bar:
    x: float
    y: float
    width: float
    label: str
    clause: str


@dataclass(frozen=True)
class Bubble:
    x: float
    y: float
    radius: float
    lines: list[str]
    label: str
    trend: str


@dataclass(frozen=True, kw_only=True)
class Plot:
    name: str
    title: str
    height: int
    width: int = _WIDTH
    left: int = _LEFT
    top: int = _TOP
    bottom: int = _BOTTOM
    bars: list[Bar] = field(default_factory=list)
    x_ticks: list[tuple[float, str]] = field(default_factory=list)
    y_ticks: list[tuple[float, str]] = field(default_factory=list)
    bubbles: list[Bubble] = field(default_factory=list)


def years_plot(years: Sequence[Year]) -> Plot | None:
    axis = Axis("", 0, max([5, *(each.count for each in years)]))
    return _bars("years", "Records by year", years, axis, lambda each: each.count)


def share_plot(years: Sequence[Year]) -> Plot | None:
    years = [each for each in years if each.has_telling_share]
    axis = Axis("", 0, max((each.share for each in years), default=0), "percent")
    return _bars("share", "As a share of all records of the year", years, axis, lambda each: each.share)


def _bars(
    name: str, title: str, years: Sequence[Year], axis: Axis, value: Callable[[Year], float]
) -> Plot | None:
    if not years:
        return None
    last = years[-1].year
    first = min(years[0].year, last - _FEWEST_SLOTS + 1)
    slot = (_WIDTH - _LEFT - 14) / (last - first + 1)
    step = next(n for n in (1, 2, 5, 10, 20, 50, 100, 500) if (last - first) / n <= _MOST_YEAR_TICKS)

    def down(height: float) -> float:
        return round(_BOTTOM - axis.share(height) * (_BOTTOM - _TOP), 1)

    return Plot(
        name=name,
        title=title,
        height=_BOTTOM + 24,
        bars=[
            Bar(
                round(_LEFT + (each.year - first) * slot, 1),
                min(down(value(each)), _BOTTOM - 1),
                round(slot, 2),
                f"{each.year}: {each.count:,}, or {100 * each.share:.3g}% of all",
                each.clause,
            )
            for each in years
        ],
        x_ticks=[
            (round(_LEFT + (year - first + 0.5) * slot, 1), str(year))
            for year in range(ceil(first / step) * step, last + 1, step)
        ],
        y_ticks=[(down(height), text) for height, text in axis.ticks()],
    )


def map_plot(subtopics: Sequence[Subtopic]) -> Plot | None:
    """A circle's area is its subtopic's size. All are nudged from their places until no labels overlap."""
    if not subtopics:
        return None
    radii = np.array([max(_MAP_RADIUS * sqrt(each.share), 9) for each in subtopics])
    halves = np.column_stack([np.maximum(radii, _LABEL_WIDTH / 2), radii + _LABEL_HEIGHT / 2])
    lowest, highest = halves + 2, np.array([_WIDTH, _MAP_HEIGHT]) - halves - 2
    centres = lowest + np.array([each.place for each in subtopics]) * (highest - lowest)
    reach, order = halves[:, None] + halves, np.arange(len(radii))
    for _ in range(_NUDGES):
        gaps = centres[:, None] - centres + 0.01 * (order[:, None] - order)[..., None]
        overlaps = np.maximum(reach - abs(gaps), 0)
        pushes = np.sign(gaps) * overlaps * (overlaps == overlaps.min(axis=2, keepdims=True))
        centres = np.clip(centres + 0.4 * pushes.sum(axis=1), lowest, highest)
    bubbles = [
        Bubble(
            round(x, 1),
            round(y - _LABEL_HEIGHT / 2, 1),
            round(radius, 1),
            textwrap.wrap(each.name.partition("; ")[0], _LABEL_CHARACTERS, max_lines=2, placeholder="…"),
            f"{each.name}: {each.share:.0%}" + (f", {each.trend}" if each.trend else ""),
            each.trend or "steady",
        )
        for each, (x, y), radius in zip(subtopics, centres.tolist(), radii.tolist(), strict=True)
    ]
    return Plot(
        name="map", title="Subtopics, with like ones near each other", height=_MAP_HEIGHT, bubbles=bubbles
    )


def trend_bars(subtopics: Sequence[Subtopic]) -> list[list[float]]:
    """Each subtopic's share of the field in periods of about equal size, as a part of its highest."""
    years = sorted({year for each in subtopics for year in each.years})
    counts = np.array([[each.years.get(year, 0) for year in years] for each in subtopics])
    if len(years) < 2:
        return [[] for _ in subtopics]
    before = np.cumsum(counts.sum(axis=0)) - counts.sum(axis=0)
    starts = np.unique(_PERIODS * before // counts.sum(), return_index=True)[1]
    periods = np.add.reduceat(counts, starts, axis=1)
    shares = periods / periods.sum(axis=0)
    return (shares / np.maximum(shares.max(axis=1, keepdims=True), 1e-9)).round(2).tolist()


def svg_file(plot: Plot, subject: str, count: int) -> bytes:
    return (
        template_environment(FileSystemLoader(TEMPLATES))
        .get_template("file.svg")
        .render(plot=plot, subject=" ".join(subject.split()), count=count)
        .encode()
    )
