"""The counts of a PRISMA 2020 flow diagram.

They are worked out afresh from the sources and judgements that stand, so no order of imports, merges and
undos can make them disagree.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from indexer.pmids import Pmids, is_member, pmid_set
from medsift.library import Library
from medsift.topics.log.access import reading_topic
from medsift.topics.log.requests import TopicRequest
from medsift.topics.reports.studies import study_keys
from medsift.topics.screening import scope
from medsift.topics.screening.scope import NO_IDS, Holdings, count_among, united
from medsift.topics.store import history, judgements, sources
from medsift.topics.store.deciding import VERDICTS
from medsift.topics.store.sources import UNUSABLE
from medsift.topics.store.topic import STAGES, Stage
from medsift.topics.store.view import View

BY_QUERY = "The topic's query"
OTHERWISE = "Found otherwise"  # judged after a search, in a ranking, or in a file of judgements
NO_REASON = "No reason given"


@dataclass(kw_only=True)
class FullTextCounts:
    """The sought are the next three, and the assessed the three after those."""

    sought: int
    not_retrieved: int
    not_assessed: int
    assessed: int
    excluded: int
    undecided: int
    included: int
    reasons: dict[str, int]  # one for each of the excluded


@dataclass(kw_only=True)
class Prisma:
    """The identified, less the three after the sources, are the screened; those are the four after that."""

    identified: int
    identified_by_source: dict[str, int]
    registers: list[str]  # those of the sources that are registers of trials
    identified_by_query: int  # these two also add up to the identified
    identified_otherwise: int
    duplicates_removed: int
    unmatched_removed: int  # entries that identify nothing
    not_screened: int
    screened: int
    excluded: int
    undecided: int  # maybe, in conflict, or with one vote of two
    seen_only: int
    included: int  # by title and abstract
    reasons: dict[str, int]  # one for each of the excluded, if any has a reason
    full_text: FullTextCounts | None  # for a topic with two stages
    reports: int  # included at the last stage
    studies: int  # of which those are reports


@dataclass(kw_only=True)
class Found:
    """What some sources brought: their entries, and the papers that nothing earlier had found."""

    by_source: Counter[str] = field(default_factory=Counter)
    registers: set[str] = field(default_factory=set)
    unusable: int = 0
    papers: Pmids


class Routes(NamedTuple):
    """A paper that both found in one round belongs to the first."""

    databases: Found  # and registers
    other_methods: Found


class Flow:
    """A topic's papers by the round and route that found them, and what was decided of each."""

    def __init__(self, view: View, holdings: Holdings, hits: Pmids | None) -> None:
        self._judged, self._studies = judgements.judged(view), judgements.studies(view)
        self._screened = judgements.labelled(view, "abstract")
        self._has_full_texts = view.topic.settings.stages == 2
        self._full_texts = {label: judgements.labelled(view, "full_text", label) for label in VERDICTS}
        self._reached = judgements.labelled(view, "full_text")
        self._reasons = {stage: judgements.exclusion_reasons(view, stage) for stage in STAGES}
        self._included = judgements.included(view)
        self.rounds = _routes(view, holdings, hits, self._screened)

    def up_to(self, number: int) -> list[Found]:
        """Both routes of the first so many rounds."""
        return [found for routes in self.rounds[:number] for found in routes]

    def counts(self, parts: Sequence[Found]) -> Prisma:
        def within(ids: Pmids) -> Pmids:
            return united(NO_IDS, *(ids[is_member(ids, found.papers)] for found in parts))

        by_source = sum((found.by_source for found in parts), Counter[str]())
        papers, unusable = sum(len(f.papers) for f in parts), sum(found.unusable for found in parts)
        screened, judged = within(self._screened), self._judged
        relevant, excluded, seen = within(judged.relevant), within(judged.irrelevant), within(judged.seen)
        reasons = self._reasons_of("abstract", excluded)
        return Prisma(
            identified=by_source.total(),
            identified_by_source=dict(by_source),
            registers=sorted({name for found in parts for name in found.registers}),
            identified_by_query=by_source[BY_QUERY],
            identified_otherwise=by_source.total() - by_source[BY_QUERY],
            duplicates_removed=by_source.total() - unusable - papers,
            unmatched_removed=unusable,
            not_screened=papers - len(screened),
            screened=len(screened),
            excluded=len(excluded),
            undecided=len(screened) - len(relevant) - len(excluded) - len(seen),
            seen_only=len(seen),
            included=len(relevant),
            reasons=reasons if reasons.keys() - {NO_REASON} else {},
            full_text=self._of_full_texts(relevant) if self._has_full_texts else None,
            reports=len(reports := within(self._included).tolist()),
            studies=len(study_keys(self._studies, reports)),
        )

    def _of_full_texts(self, sought: Pmids) -> FullTextCounts:
        included, excluded, lost = (sought[is_member(sought, self._full_texts[label])] for label in VERDICTS)
        reached = count_among(sought, self._reached)
        return FullTextCounts(
            sought=len(sought),
            not_retrieved=len(lost),
            not_assessed=len(sought) - reached,
            assessed=reached - len(lost),
            excluded=len(excluded),
            undecided=reached - len(lost) - len(excluded) - len(included),
            included=len(included),
            reasons=self._reasons_of("full_text", excluded),
        )

    def _reasons_of(self, stage: Stage, excluded: Pmids) -> dict[str, int]:
        return tally([self._reasons[stage].get(paper, NO_REASON) for paper in excluded.tolist()])


@contextmanager
def reading_flow(library: Library, request: TopicRequest) -> Iterator[tuple[View, Flow]]:
    snapshot = library.snapshot()
    with reading_topic(library, request.topic, request.by) as view:
        topic = view.topic
    scope.query_hits(snapshot, topic)  # which may be slow the first time, and must not keep writers waiting
    with reading_topic(library, topic.id, request.by) as view:
        yield view, Flow(view, scope.holdings_of(snapshot, view), scope.query_hits(snapshot, view.topic))


def _routes(view: View, holdings: Holdings, hits: Pmids | None, screened: Pmids) -> list[Routes]:
    rounds = [each.sources for each in sources.rounds(view) if each.sources or each.number == 1]
    found: list[Found] = []
    # Of "Pubmed" from a file's name and "PubMed" as typed, the one with more capitals is the proper name.
    names = sorted((added.source.name for listed in rounds for added in listed), reverse=True)
    spellings = {name.casefold(): name for name in names}

    def unknown(papers: Pmids) -> Pmids:
        for earlier in found:
            papers = papers[~is_member(papers, earlier.papers)]
        return papers

    for listed, is_chased in product(rounds, (False, True)):
        route, sighted = Found(papers=NO_IDS), [NO_IDS]
        for change, _, source in listed:
            if (source.kind == "citations") == is_chased:
                records, name = sources.sightings(view, change), spellings[source.name.casefold()]
                route.by_source[name] += source.entries
                route.registers |= {name} if source.is_register else set()
                route.unusable += int((records == UNUSABLE).sum())
                sighted.append(records[records != UNUSABLE])
        route.papers = unknown(pmid_set(holdings.merged.papers_of(united(*sighted))))
        if hits is not None and not found:
            copies = holdings.merged_pmids[is_member(holdings.merged_pmids, hits)]
            few = united(route.papers, holdings.merged.papers_of(copies))
            route.papers = scope.with_more(scope.without(hits, copies), few)
            route.by_source = Counter({BY_QUERY: len(hits)}) + route.by_source
        found.append(route)

    otherwise, starts = unknown(screened), [listed[0].change for listed in rounds[1:]]
    judged_in = history.first_changes(view, otherwise.tolist()) if starts else {}
    places = np.searchsorted(starts, [judged_in.get(paper, 0) for paper in otherwise.tolist()])
    for place, route in enumerate(found[1::2]):
        route.by_source += Counter({OTHERWISE: int((places == place).sum())})
        route.papers = united(route.papers, otherwise[places == place])
    return list(map(Routes, found[::2], found[1::2]))


def tally(reasons: list[str]) -> dict[str, int]:
    """Commonest first, whatever their case."""
    spellings: dict[str, str] = {}
    counts = Counter(spellings.setdefault(reason.casefold(), reason) for reason in sorted(reasons))
    return dict(counts.most_common())
