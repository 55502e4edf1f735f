"""The options of exporting records and linking to PubMed, wherever they are asked for."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from indexer.errors import UserError
from indexer.pmids import pmid_array
from medsift.annotating.requests import MOST_READ, NAMING_HELP, Naming
from medsift.ranking.requests import DEFAULT_LIMIT, RankRequest
from medsift.references.entry import ExportEntry
from medsift.searching.requests import Sort, SyntaxOption
from medsift.tasks import Limit, PmidList, Request

MAX_ANNOTATED = 100_000
MOST_MARKED_BY_DEFAULT = 1_000

FormatName = Literal["pmid", "csv", "ris", "pubmed", "bibtex", "jsonl", "parquet", "links"]


def _as_entries(given: Any) -> Iterable[ExportEntry]:
    """Entries stay lazy, since there may be millions."""
    if isinstance(given, Iterator | list | tuple):
        rest = iter(given)
        if not (first := list(islice(rest, 1))):
            return ()
        given = chain(first, rest)
        if isinstance(first[0], ExportEntry):
            return given
    return (ExportEntry(int(pmid)) for pmid in pmid_array(given))


Entries = Annotated[
    Iterable[ExportEntry] | Iterable[int], PlainValidator(_as_entries, json_schema_input_type=list[int])
]
_ExportLimit = Annotated[
    Limit, Field(description=f"How many records: `all`, but {DEFAULT_LIMIT:,} of a ranking with no query.")
]


class _Listed(Request):
    pmids: Entries | None = Field(
        default=None,
        kw_only=False,
        description="Export these records. Python also takes `listed` or `ranked`.",
    )


class _FileOptions(Request):
    format: FormatName = Field(
        default="csv",
        kw_only=False,
        description="The file's format, or `links` that open the records at PubMed.",
    )
    name: str = Field(default="medsift", kw_only=False, description="The file's name, without its extension.")
    syntax: SyntaxOption = "auto"
    sort: Sort | None = Field(default=None, description="The order of a query's hits.")
    limit: _ExportLimit = None
    entities: bool | None = Field(
        default=None,
        description="Fill the columns for genes, chemicals, diseases and variants, which is slow. It is on "
        f"in CSV, and for up to {MOST_MARKED_BY_DEFAULT:,} records in JSON Lines or Parquet.",
    )


class SearchExportOptions(_FileOptions):
    """What fits in an address."""

    query: str = Field(validation_alias="q", description="Export this query's hits.")


class ExportOptions(RankRequest, _FileOptions):
    """All but the lists, which the command line reads from a file."""

    limit: _ExportLimit = None
    query: str | None = Field(
        default=None, description="Export this query's hits, ranked if there are examples."
    )


class ExportRequest(ExportOptions, _Listed):
    """A query's hits, a list of records, or a ranking from examples."""

    ranking: RankRequest | None = Field(default=None, description="A ranking's options, given as one object.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        for_ranking = self._ranking_options
        sources = [
            self.query is not None or bool(for_ranking),
            self.pmids is not None,
            self.ranking is not None,
        ]
        if sources.count(True) != 1:
            raise UserError("Give a query, examples (with or without a query), or a list of records.")
        if self.sort and (for_ranking or self.query is None):
            raise UserError("Only a query's hits can be sorted. A ranking or a list keeps its own order.")
        return self

    @property
    def _ranking_options(self) -> set[str]:
        return self.model_fields_set & RankRequest.model_fields.keys() - {"query", "limit", "syntax"}

    @property
    def requested_ranking(self) -> RankRequest | None:
        if not self._ranking_options:
            return self.ranking
        has_end = self.query or "limit" in self.model_fields_set
        return self if has_end else self.model_copy(update={"limit": DEFAULT_LIMIT})


class LinksRequest(Request):
    pmids: PmidList = Field(description="The records to open at PubMed.")


class QueryLinkRequest(Request):
    query: str = Field(validation_alias="q", description="The query to run at PubMed.")
    syntax: SyntaxOption = "auto"


class EntitiesRequest(Request):
    examples: PmidList | None = Field(default=None, kw_only=False, description="The records to read.")
    query: str | None = Field(default=None, description="Read this query's hits.")
    limit: int = Field(default=MOST_READ, ge=1, le=MAX_ANNOTATED, description="How many of the hits to read.")
    topic: str | int | None = Field(
        default=None,
        description="Use this topic's vocabulary. With no other records given, read its relevant ones.",
    )
    naming: Naming = Field(default=[], description=NAMING_HELP)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.examples is not None and self.query is not None:
            raise UserError("Give a list of records or a query, but not both.")
        return self
