"""The counts of a PRISMA 2020 flow diagram.

They are worked out afresh from the sources and judgements that stand, so no order of imports, merges and
undos can make them disagree.
"""

from collections import Counter
from dataclasses import dataclass

from indexer.pmids import Pmids, is_member
from medsift.topics.screening.scope import NO_IDS, Holdings, count_among, united
from medsift.topics.store import judgements, sources
from medsift.topics.store.judgements import UNDECIDED
from medsift.topics.store.sources import UNUSABLE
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
    reasons: dict[str, int]  # or tags, of the excluded; a record may have several, or none
    full_text: FullTextCounts | None  # for a topic with two stages


def prisma_counts(view: View, holdings: Holdings, hits: Pmids | None) -> Prisma:
    hits, counted = NO_IDS if hits is None else hits, sources.counted(view)
    judged, undecided = judgements.judged(view), judgements.labelled(view, "abstract", *UNDECIDED)
    screened = united(judged.all, undecided)
    by_source: Counter[str] = Counter()
    for added in counted:
        by_source[added.source.name] += added.source.entries
    unusable = sum(int((sources.sightings(view, added.change) == UNUSABLE).sum()) for added in counted)

    # A hit that a frozen search holds was identified by that search.
    frozen = sources.records(view, [added for added in counted if added.source.kind == "search"])
    by_query = len(hits) - count_among(frozen, hits)
    copies = holdings.merged_pmids[is_member(holdings.merged_pmids, hits)]
    sighted = united(holdings.members, holdings.merged.papers_of(copies))
    otherwise = int((~is_member(screened, sighted) & ~is_member(screened, hits)).sum())
    by_source += Counter({BY_QUERY: by_query, OTHERWISE: otherwise})
    papers = len(hits) - len(copies) + len(sighted) - count_among(sighted, hits) + otherwise
    identified = by_source.total()
    return Prisma(
        identified=identified,
        identified_by_source=dict(by_source),
        identified_by_query=by_query,
        identified_otherwise=identified - by_query,
        duplicates_removed=identified - unusable - papers,
        unmatched_removed=unusable,
        not_screened=papers - len(screened),
        screened=len(screened),
        excluded=len(judged.irrelevant),
        undecided=len(judged.maybe) + len(undecided),
        seen_only=len(judged.seen),
        included=len(judged.relevant),
        reasons=tally([r for each in judgements.exclusion_reasons(view, "abstract").values() for r in each]),
        full_text=full_text_counts(view, judged.relevant) if view.topic.settings.stages == 2 else None,
    )


def full_text_counts(view: View, sought: Pmids) -> FullTextCounts:
    def judged(*labels: str) -> Pmids:
        return sought[is_member(sought, judgements.labelled(view, "full_text", *labels))]

    reasons, excluded = judgements.exclusion_reasons(view, "full_text"), judged("irrelevant").tolist()
    not_retrieved, reached = len(judged("not_retrieved")), len(judged())
    return FullTextCounts(
        sought=len(sought),
        not_retrieved=not_retrieved,
        not_assessed=len(sought) - reached,
        assessed=reached - not_retrieved,
        excluded=len(excluded),
        undecided=len(judged("maybe", "seen", *UNDECIDED)),
        included=len(judged("relevant")),
        reasons=tally([reasons.get(paper, [NO_REASON])[0] for paper in excluded]),
    )


def tally(reasons: list[str]) -> dict[str, int]:
    """Commonest first, whatever their case."""
    spellings: dict[str, str] = {}
    counts = Counter(spellings.setdefault(reason.casefold(), reason) for reason in sorted(reasons))
    return dict(counts.most_common())
