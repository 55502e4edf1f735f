"""Chase citations through NLM's reference lists: what some studies cite, and what cites them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from indexer.errors import NotFoundError
from indexer.pmids import Pmids, PmidsLike, is_member, pmid_set, some
from indexer.records.record import is_local
from indexer.search.citations import citing, references
from indexer.snapshot.snapshot import Snapshot
from medsift.examples import gather_examples, topic_examples
from medsift.library import Library
from medsift.ranking.rank import RankedRecord, ranked_records, requested_ranking
from medsift.ranking.requests import CitationsRequest, Direction, RankRequest
from medsift.summaries import RecordSummary, summarise
from medsift.tasks import task

MAX_STUDIES = 10_000


@dataclass(frozen=True, kw_only=True)
class Chase:
    """Neither of the lists holds one of the studies themselves."""

    direction: Direction
    studies: int
    with_references: int  # NLM has a reference list for only some records
    found: Pmids  # in the snapshot
    not_indexed: Pmids  # cited, but not in the snapshot
    cited_by: Counter[int]  # by how many of the studies each record is cited
    cites: Counter[int]  # how many of them it cites

    @property
    def notices(self) -> list[str]:
        notices = []
        if self.direction != "forward":
            notices.append(f"Studies with a reference list: {self.with_references:,} of {self.studies:,}.")
        if len(self.not_indexed):
            notices.append(
                f"Cited records that the index lacks ({len(self.not_indexed):,}): {some(self.not_indexed)}."
            )
        return notices


@dataclass(kw_only=True)
class ChasedRecord(RankedRecord):
    cited_by: int  # how many of the examples cite it, and not of all records
    cites: int  # how many of them it cites


@dataclass(kw_only=True)
class CitationsAnswer:
    results: list[ChasedRecord]
    count: int  # before the limit
    direction: str
    studies: int
    with_references: int
    not_indexed: list[int]  # cited records that the index lacks
    missing: list[int]  # examples that it lacks
    notices: list[str]


@dataclass(kw_only=True)
class RecordCitations:
    has_reference_list: bool
    references: list[RecordSummary]  # in the paper's own order
    not_indexed: list[int]
    citing_count: int
    citing: list[RecordSummary]  # highest PMID first


def chase(snapshot: Snapshot, studies: PmidsLike, direction: Direction = "both") -> Chase:
    """A study that the snapshot lacks, or that has no PMID, counts as one with no reference list."""
    studies = pmid_set(studies)
    pmids = [pmid for pmid in studies.tolist() if not is_local(pmid)]
    lists = references(snapshot, pmids)
    cited_by = _counts(lists.values() if direction != "forward" else ())
    cites = _counts([citing(snapshot, pmids)] if direction != "backward" else ())
    linked = pmid_set([*cited_by, *cites])
    linked = linked[~is_member(linked, studies)]
    is_indexed = snapshot.contains(linked)
    return Chase(
        direction=direction,
        studies=len(studies),
        with_references=len(lists),
        found=linked[is_indexed],
        not_indexed=linked[~is_indexed],
        cited_by=cited_by,
        cites=cites,
    )


def _counts(lists: Iterable[Pmids]) -> Counter[int]:
    return Counter(pmid for pmids in lists for pmid in pmids.tolist())


@task(CitationsRequest)
def citations(library: Library, request: CitationsRequest) -> CitationsAnswer:
    """Find what the relevant examples cite and what cites them, ranked by likeness to the examples."""
    examples = gather_examples(library, request, fewest=0 if request.has_examples else 1, most=MAX_STUDIES)
    snapshot = library.require_records()
    # An example that the index lacks has no reference list here, but can still be cited.
    judged = () if request.topic is None else topic_examples(library, request.topic).relevant
    chased = chase(snapshot, [*pmid_set(request.examples), *judged], request.direction)
    found = chased.found[~is_member(chased.found, examples.irrelevant)]
    notices = chased.notices
    if len(examples.relevant) or examples.texts:
        options = {name: getattr(request, name) for name in request.model_fields_set - {"direction"}}
        ranking = RankRequest.model_validate(options | {"among": found, "limit": request.limit})
        rows = ranked_records(snapshot, requested_ranking(library, ranking))
    else:
        notices.append("No example is in the index, so those that cite the most of them come first.")
        best = sorted(found.tolist(), key=lambda pmid: (-chased.cites[pmid], -pmid))[: request.limit]
        rows = [
            RankedRecord(
                **vars(summarise(record)), rank=place, score=chased.cites[record.pmid], cited_by=None
            )
            for place, record in enumerate(snapshot.records(best), 1)
        ]
    if len(rows) < len(found):
        notices.append(f"These are the first {len(rows):,} of {len(found):,}. Raise the limit for the rest.")
    return CitationsAnswer(
        results=[
            ChasedRecord(**vars(replace(r, cited_by=chased.cited_by[r.pmid])), cites=chased.cites[r.pmid])
            for r in rows
        ],
        count=len(found),
        direction=request.direction,
        studies=chased.studies,
        with_references=chased.with_references,
        not_indexed=chased.not_indexed.tolist(),
        missing=examples.missing.tolist(),
        notices=notices,
    )


def record_citations(snapshot: Snapshot, pmid: int, limit: int | None = 200) -> RecordCitations:
    """One record's references and citing records, with up to `limit` of each described."""
    if not (record := snapshot.record(pmid)):
        raise NotFoundError(f"PMID {pmid} is not in the index.")
    cited = list(dict.fromkeys(record.cites))
    is_indexed = dict(zip(cited, snapshot.contains(cited).tolist(), strict=True))
    citers = citing(snapshot, [pmid])[::-1]
    return RecordCitations(
        has_reference_list=bool(cited),
        references=[
            summarise(each) for each in snapshot.records([p for p in cited if is_indexed[p]][:limit])
        ],
        not_indexed=[each for each in cited if not is_indexed[each]],
        citing_count=len(citers),
        citing=[summarise(each) for each in snapshot.records(citers[:limit])],
    )
