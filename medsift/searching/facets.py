"""Break a search or a ranking down by year, article type, language, species, journal, MeSH and substance."""

from dataclasses import dataclass

from indexer.columns.facets import FACETS, YEAR
from indexer.columns.values import Facet as FacetColumn
from indexer.errors import UserError
from indexer.pmids import pmid_set
from indexer.query import parse
from indexer.query.edit import clause
from indexer.search.facets import Counts, count_facets
from indexer.search.hits import find
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library
from medsift.searching.requests import FacetsRequest
from medsift.tasks import task

MAX_PMIDS = 1_000_000
HUMANS = clause("Humans", "mh:noexp")
UNINDEXED = "all[sb] NOT medline[sb]"
HUMANS_OR_UNINDEXED = f"{HUMANS} OR ({UNINDEXED})"


@dataclass(kw_only=True)
class FacetValue:
    label: str
    count: int
    clause: str  # add it to the query with AND to keep just these records


@dataclass(kw_only=True)
class Facet:
    name: str
    title: str
    values: list[FacetValue]


@dataclass(kw_only=True)
class FacetAnswer:
    count: int
    years: list[FacetValue]  # in order. As in [dp], a record can count in its electronic and its print year
    facets: list[Facet]  # those that have any value


@task(FacetsRequest)
def facets(library: Library, request: FacetsRequest) -> FacetAnswer:
    """Count the commonest values of each facet, among the records that meet both `query` and `pmids`."""
    snapshot, query = library.snapshot(), request.query
    hits = snapshot.live
    if request.pmids is not None:
        listed = pmid_set(request.pmids)
        if len(listed) > MAX_PMIDS:
            raise UserError(f"Facets take a list of at most {MAX_PMIDS:,} records, or a query of any size.")
        hits = snapshot.rows(listed)
    if query and query.strip():
        hits = find(snapshot, parse(query, syntax=request.syntax), None if request.pmids is None else hits)
    return facets_of(snapshot, hits, request.limit)


def unindexed_without_humans(snapshot: Snapshot, hits: RowSet) -> int:
    """How many of the hits the Humans filter hides only because NLM has not indexed them."""
    return len(hits & find(snapshot, f"{UNINDEXED} NOT {HUMANS}"))


def facets_of(snapshot: Snapshot, hits: RowSet, limit: int) -> FacetAnswer:
    years, *counted = count_facets(snapshot, hits, (YEAR, *FACETS), limit)
    return FacetAnswer(
        count=len(hits),
        years=[FacetValue(label=year, count=count, clause=f"{year}[dp]") for year, count in sorted(years)],
        facets=[_facet(column, counts) for column, counts in zip(FACETS, counted, strict=True) if counts],
    )


def _facet(column: FacetColumn, counts: Counts) -> Facet:
    values = [
        FacetValue(label=column.labels.get(value, value), count=count, clause=clause(value, column.tag))
        for value, count in counts
    ]
    return Facet(name=column.key, title=column.title, values=values)
