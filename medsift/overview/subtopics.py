"""A field's subtopics, each with a name, a size, a trend and a place on the map."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from math import sqrt
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from medsift.overview.field import Field, Sample, remembered, sample_of
from medsift.overview.phrases import Choice
from ranker.models import first_stage
from ranker.models.examples import NO_EXAMPLES, ExampleSet
from ranker.ranking.keywords import theme_name
from ranker.ranking.subtopics import Profiles, subtopic_profiles

_PHRASES_IN_A_NAME = 3
_LEAST_SHARE = 0.02  # of a subtopic's titles
_LEAST_EVIDENCE = 0.1  # of that for the first
_LEAST_DEVIATIONS, _LEAST_CHANGE = 2, 1.2  # of a trend

Trend = Literal["rising", "steady", "falling"]


@dataclass(kw_only=True)
class Subtopic:
    name: str
    size: int  # an estimate, where the field is sampled
    share: float
    trend: Trend | None  # of its share of the field, in the recent years against the earlier ones
    years: dict[int, int]  # its sampled records in each
    place: tuple[float, float]  # from 0 to 1 on a map, on which like subtopics are near
    pmids: list[int]  # its sampled records, the most typical first


@remembered
def profiles_of(field: Field) -> Profiles | None:
    return subtopic_profiles(field.snapshot, sample_of(field).pmids)


@remembered
def subtopics_of(field: Field) -> list[Subtopic]:
    """In the order of the profiles."""
    if not (profiles := profiles_of(field)):
        return []
    sample = sample_of(field)
    labels, likeness = profiles.assign(field.snapshot, sample.pmids)
    found = []
    for number, (across, down) in enumerate(_places(profiles).tolist()):
        own = labels == number
        found.append(
            Subtopic(
                name=_name(field, sample, own),
                size=round(float(own.mean()) * len(field.rows)),
                share=float(own.mean()),
                trend=_trend(sample, own),
                years=dict(sorted(Counter(filter(None, sample.years[own].tolist())).items())),
                place=(across, down),
                pmids=sample.pmids[own][np.argsort(-likeness[own], kind="stable")].tolist(),
            )
        )
    return found


def _name(field: Field, sample: Sample, own: Choice) -> str:
    """From its titles or, if those share nothing, as a theme is named."""
    phrases = list(islice(sample.titles.distinctive(own, ~own, least_share=_LEAST_SHARE), _PHRASES_IN_A_NAME))
    telling = (each.text for each in phrases if each.evidence >= _LEAST_EVIDENCE * phrases[0].evidence)
    return "; ".join(telling) or theme_name(
        field.snapshot, first_stage.train(field.snapshot, ExampleSet(sample.pmids[own]), NO_EXAMPLES)
    )


def _trend(sample: Sample, own: Choice) -> Trend | None:
    if not sample.recent_from:
        return None
    recent = own[sample.years >= sample.recent_from]
    earlier = own[(sample.years > 0) & (sample.years < sample.recent_from)]
    share, (low, high) = np.r_[recent, earlier].mean(), sorted((recent.mean(), earlier.mean()))
    deviation = sqrt(share * (1 - share) * (1 / len(recent) + 1 / len(earlier)))
    if high - low <= _LEAST_DEVIATIONS * deviation or high < _LEAST_CHANGE * low:
        return "steady"
    return "rising" if recent.mean() > earlier.mean() else "falling"


def _places(profiles: Profiles) -> NDArray[np.float64]:
    """The first two principal components of the profiles."""
    directions = profiles.weights.T / np.linalg.norm(profiles.weights, axis=0)[:, None]
    left, lengths, _ = np.linalg.svd(directions - directions.mean(axis=0), full_matrices=False)
    places = (left * lengths)[:, :2].astype(np.float64)
    places *= np.where(places[0] > 0, -1, 1)  # a component's sign is arbitrary
    spans = np.ptp(places, axis=0)
    return np.where(spans > 1e-3, (places - places.min(axis=0)) / np.maximum(spans, 1e-3), 0.5).round(3)
