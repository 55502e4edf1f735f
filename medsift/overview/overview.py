"""The overview of a search, a list, a topic or a ranking."""

from dataclasses import dataclass

from indexer.pmids import pmid_set, some
from indexer.query import parse
from indexer.search.compile import compile_query
from indexer.search.hits import find
from medsift.annotating.annotator import Annotator, missing_vocabularies
from medsift.examples import topic_examples
from medsift.library import Library
from medsift.overview.field import SAMPLE, Field, sample_of
from medsift.overview.growth import RisingTerm, Year, rising_terms_of, years_of
from medsift.overview.key_papers import KeyPapers, key_papers_of
from medsift.overview.leaders import Named, authors_of, journals_of, named_in
from medsift.overview.requests import OverviewRequest
from medsift.overview.subtopics import Subtopic, subtopics_of
from medsift.plurals import counted
from medsift.ranking.rank import requested_ranking
from medsift.ranking.requests import RankRequest
from medsift.searching.facets import FacetValue
from medsift.tasks import task


@dataclass(kw_only=True)
class Overview(Named, KeyPapers):
    count: int
    sampled: int  # the records that subtopics and rising terms come from
    subtopics: list[Subtopic]  # largest first; none where the records do not split
    years: list[Year]
    recent_from: int | None  # the year from which trends and rising terms count a record as recent
    rising_terms: list[RisingTerm]
    authors: list[FacetValue]
    journals: list[FacetValue]
    notices: list[str]


@task(OverviewRequest)
def overview(library: Library, request: OverviewRequest) -> Overview:
    """Describe a search, a list, a topic or a ranking: its key papers, subtopics, growth and leaders."""
    field, notices = _requested_field(library, request)
    sample, papers = sample_of(field), key_papers_of(field)
    return Overview(
        **vars(papers),
        **vars(named_in(field, Annotator(library, request.topic))),
        count=len(field.rows),
        sampled=len(sample.pmids),
        subtopics=subtopics_of(field),
        years=years_of(field),
        recent_from=sample.recent_from,
        rising_terms=rising_terms_of(field),
        authors=authors_of(field),
        journals=journals_of(field),
        notices=[
            *notices,
            *[sampling(field)] * field.is_sampled,
            coverage(field, papers),
            *missing_vocabularies(library),
        ],
    )


def sampling(field: Field) -> str:
    return (
        f"Subtopics and rising terms come from a random sample of {SAMPLE:,} of these {len(field.rows):,} "
        "records. The counts of citations, years, authors and journals are of them all."
    )


def coverage(field: Field, papers: KeyPapers) -> str:
    share = papers.all_with_references / field.snapshot.size
    return (
        f"Citations come from NLM's reference lists, which {papers.with_references:,} of "
        f"{counted(len(field.rows), 'record')} here have, and {share:.0%} of the whole index."
    )


def left_out_of_topic(library: Library, topic: str | int) -> list[str]:
    judged = topic_examples(library, topic)
    lacking = len(judged.texts) + int((~library.snapshot().contains(judged.relevant)).sum())
    return [f"Its references and texts that the index lacks ({lacking:,}) are left out."] * bool(lacking)


def _requested_field(library: Library, request: OverviewRequest) -> tuple[Field, list[str]]:
    snapshot, notices = library.require_records(), []
    rows, listed = snapshot.live, pmid_set(() if request.examples is None else request.examples)
    if request.query and request.query.strip():
        compiled = compile_query(snapshot, parse(request.query, syntax=request.syntax), check_hits=True)
        rows, notices = find(snapshot, compiled), [notice.message for notice in compiled.notices]
    if len(missing := listed[~snapshot.contains(listed)]):
        notices.append(f"Records that are not in the index are left out: {some(missing)}.")
    if request.ranked:
        among = rows.pmids() if request.query else None
        ranking = RankRequest(examples=listed, topic=request.topic, among=among, limit=request.ranked)
        rows = snapshot.rows(requested_ranking(library, ranking).pmids)
    elif request.topic is not None:
        rows &= snapshot.rows([*listed, *topic_examples(library, request.topic).relevant])
        notices += left_out_of_topic(library, request.topic)
    elif request.examples is not None:
        rows &= snapshot.rows(listed)
    return Field(snapshot, rows), notices
