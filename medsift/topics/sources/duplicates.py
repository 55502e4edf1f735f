"""A topic's duplicates: listing them, deciding doubtful pairs, and taking a merge apart."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, pairwise

from indexer.errors import UserError
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log import editing, merging
from medsift.topics.log.access import reading_topic, request_name, working_on
from medsift.topics.log.editing import Saved
from medsift.topics.log.offering import offered
from medsift.topics.log.records import read_records
from medsift.topics.screening.judging import require_records
from medsift.topics.sources.requests import DuplicatesRequest, MergeRequest, SeparateRequest
from medsift.topics.store import history, judgements, merges, receipts, sources
from medsift.topics.store.merges import Verdict
from medsift.topics.store.sources import UNUSABLE
from medsift.topics.store.view import View

MOST_AT_ONCE = 100


@dataclass(kw_only=True)
class Copy:
    """One entry of a source."""

    source: str
    entry: int  # counted from 1 in its file
    id: int  # for `merge` and `separate`. Entries that state the same indexed PMID share it
    paper: int  # the id under which it is screened
    pmid: int | None  # of that paper
    title: str
    authors: list[str]
    citation: str
    doi: str | None
    doubt: str = ""  # why a person must decide


@dataclass(kw_only=True)
class DuplicateList:
    merged_count: int
    uncertain_count: int
    merged: list[list[Copy]]
    uncertain: list[list[Copy]]  # pairs, which stay two papers until someone merges them


@offered("GET /{topic}/duplicates", "duplicates")
@task(DuplicatesRequest)
def list_duplicates(library: Library, request: DuplicatesRequest) -> DuplicateList:
    """List the entries that were merged, and the doubtful pairs that wait for a decision."""
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        papers = merging.stored_papers(view)
        groups: dict[int, list[tuple[str, int, int]]] = defaultdict(list)
        for added in sources.counted(view):
            for entry, record in enumerate(sources.sightings(view, added.change).tolist(), 1):
                if record != UNUSABLE:
                    groups[papers.of(record)].append((added.source.name, entry, record))

        def sighting(record: int) -> tuple[str, int, int]:
            group = groups.get(papers.of(record), [("", 0, record)])
            return next((each for each in group if each[2] == record), group[0])

        merged, doubtful = [group for group in groups.values() if len(group) > 1], papers.doubtful()
        page = slice(request.offset, None if request.limit is None else request.offset + request.limit)
        pairs = [[sighting(each.first), sighting(each.second)] for each in doubtful[page]]
        shown = [record for group in merged[page] + pairs for _, _, record in group]
        records = read_records(library.snapshot(), view, list(set(shown)))

    def copies(group: list[tuple[str, int, int]], doubt: str = "") -> list[Copy]:
        return [
            Copy(
                source=source,
                entry=entry,
                id=record,
                paper=papers.of(record),
                pmid=judgements.pmid_of(papers.of(record)),
                title=records[record].display_title,
                authors=[author.name for author in records[record].authors],
                citation=records[record].citation,
                doi=records[record].doi or None,
                doubt=doubt,
            )
            for source, entry, record in group
        ]

    return DuplicateList(
        merged_count=len(merged),
        uncertain_count=len(doubtful),
        merged=[copies(group) for group in merged[page]],
        uncertain=[copies(pair, each.doubt) for pair, each in zip(pairs, doubtful[page], strict=True)],
    )


@offered("POST /{topic}/duplicates/merge", "merge ids")
@task(MergeRequest)
def merge_records(library: Library, request: MergeRequest) -> Saved:
    """Make records one paper. If they were judged differently, it becomes a conflict to settle."""

    def verdicts(view: View, papers: dict[int, int]) -> list[Verdict]:
        if len(set(papers.values())) == 1:
            return []
        # With all their copies, so that nothing said earlier of one of those keeps the papers apart.
        return _as_one(sorted(merges.copies_of(view, list(set(papers.values())))))

    return _decide(library, request, "Merged duplicates", verdicts)


@offered("POST /{topic}/duplicates/separate", "separate ids")
@task(SeparateRequest)
def separate_records(library: Library, request: SeparateRequest) -> Saved:
    """Take records out of their merges, or say that a doubtful pair is two papers."""

    def verdicts(view: View, papers: dict[int, int]) -> list[Verdict]:
        copies = merges.copies_of(view, list(set(papers.values())))
        found = [Verdict(*pair, False) for pair in combinations(papers, 2)]
        # Naming records of different papers parts the papers, and leaves each whole.
        for paper in set(papers.values()) if len(set(papers.values())) == 1 else ():
            rest = sorted(copy for copy, of in copies.items() if of == paper and copy not in papers)
            found += _as_one(rest) + [Verdict(record, other, False) for record in papers for other in rest]
        said = set(merges.verdicts(view))
        return [] if len(set(papers.values())) == len(papers) and said.issuperset(found) else found

    return _decide(library, request, "Not duplicates", verdicts)


def _as_one(records: list[int]) -> list[Verdict]:
    return [Verdict(*pair, True) for pair in pairwise(records)]


def _decide(
    library: Library,
    request: MergeRequest | SeparateRequest,
    description: str,
    verdicts: Callable[[View, dict[int, int]], list[Verdict]],
) -> Saved:
    if len(request.ids) > MOST_AT_ONCE:
        raise UserError(f"Name at most {MOST_AT_ONCE} records at once.")
    name = request_name(library, request)
    with working_on(library, request.topic, request.by) as view:
        filled = [each.fields for each in judgements.of_records(view, request.ids).values()]
        if (number := receipts.find(view.db, name)) is None:
            require_records(view, request.ids)
            change = history.new_change(view, description)
            change.verdicts = verdicts(view, merges.papers_of(view, sorted(set(request.ids))))
            number = editing.commit(view, change, name, regroup=True)
        answer = editing.saved(view, number, request.ids)
        papers = judgements.of_records(view.decisions, request.ids).values()
        answer.in_conflict = sorted({each.id for each in papers if each.undecided == "conflict"})
        if isinstance(request, MergeRequest):
            values = Counter(field for field, _ in {item for fields in filled for item in fields.items()})
            answer.differing_fields = sorted(field for field, count in values.items() if count > 1)
        return answer
