"""Where two screeners or merged copies differ, and how well the screeners agree. Settle one with `agreed`."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations

from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log.access import reading_topic
from medsift.topics.log.offering import offered
from medsift.topics.screening.judging import with_titles
from medsift.topics.screening.requests import ConflictsRequest
from medsift.topics.store import judgements
from medsift.topics.store.catalogue import TopicKey
from medsift.topics.store.judgements import Judgement
from medsift.topics.store.topic import STAGES, Stage


@dataclass(kw_only=True)
class ScreenerPair:
    screeners: tuple[str, str]
    records: int  # that both have judged
    agreement: float  # the share of those with the same label
    kappa: float | None  # Cohen's; none if both only ever gave one and the same label


@dataclass(kw_only=True)
class ConflictList:
    stage: Stage
    count: int  # still to be settled
    results: list[Judgement]  # each with its `votes`
    waiting: int  # for a second vote
    pairs: list[ScreenerPair]
    agreement: float | None  # these two are means over the pairs, weighted by their records
    kappa: float | None


@offered("GET /{topic}/conflicts", "conflicts")
@task(ConflictsRequest)
def list_conflicts(library: Library, request: ConflictsRequest) -> ConflictList:
    """List the records that the screeners must settle, with their agreement and Cohen's kappa."""
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        open_ones = judgements.in_conflict(view, request.stage)
        if not len(judgements.labelled(view.decisions, request.stage)):
            view.require_unshut("Comparing the screeners", request.stage)
        pairs = _pairs(judgements.votes(view, request.stage))
        page = judgements.of_records(
            view, open_ones[open_ones > request.after][request.offset :][: request.limit]
        )
        waiting = len(judgements.by_votes_in(view, request.stage)[1])
    return ConflictList(
        stage=request.stage,
        count=len(open_ones),
        results=with_titles(library, list(page.values())),
        waiting=waiting,
        pairs=pairs,
        agreement=_mean([(pair.agreement, pair.records) for pair in pairs]),
        kappa=_mean([(pair.kappa, pair.records) for pair in pairs if pair.kappa is not None]),
    )


def _pairs(votes: list[tuple[int, str, str]]) -> list[ScreenerPair]:
    by_record: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for record, screener, label in votes:
        by_record[record].append((screener, label))
    tables: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for cast in by_record.values():
        for (first, first_label), (second, second_label) in combinations(sorted(cast), 2):
            tables[first, second][first_label, second_label] += 1
    return [_compared(screeners, table) for screeners, table in sorted(tables.items())]


def _compared(screeners: tuple[str, str], table: Counter[tuple[str, str]]) -> ScreenerPair:
    total = table.total()
    observed = sum(count for (first, second), count in table.items() if first == second) / total
    by_chance = sum(
        m * n for (first, _), m in table.items() for (_, second), n in table.items() if first == second
    )
    expected = by_chance / total**2
    kappa = (observed - expected) / (1 - expected) if expected < 1 else None
    return ScreenerPair(screeners=screeners, records=total, agreement=observed, kappa=kappa)


def _mean(weighted: list[tuple[float, int]]) -> float | None:
    return sum(value * n for value, n in weighted) / sum(n for _, n in weighted) if weighted else None


def conflict_counts(library: Library, topic: TopicKey, by: str = "") -> dict[Stage, int]:
    with reading_topic(library, topic, by) as view:
        return {stage: len(judgements.in_conflict(view, stage)) for stage in STAGES}
