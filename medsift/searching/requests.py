"""The options of a search, of its facets and of a translation, wherever they are asked for."""

from collections.abc import Iterable
from math import isnan
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from indexer.errors import UserError
from indexer.query import Syntax
from medsift.annotating.requests import MOST_READ, NAMING_HELP, Naming
from medsift.examples import ExamplesRequest, TextExamplesRequest
from medsift.tasks import Count, Limit, PmidList, Request

DEFAULT_LIMIT = 20


def _as_one_word(name: object) -> object:
    return "_".join(name.lower().replace("-", " ").split()) if isinstance(name, str) else name


def _as_lines(given: object) -> object:
    """A column from pandas has NaN in its empty cells."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        return given.splitlines() if isinstance(given, str) else given
    return ["" if line is None or (isinstance(line, float) and isnan(line)) else line for line in given]


def _as_range(given: object) -> object:
    return f"{given[0]}:{given[-1]}" if isinstance(given, list | tuple | range) and given else given


Sort = Annotated[
    Literal["best_match", "date", "journal", "first_author", "title", "cited"], BeforeValidator(_as_one_word)
]
Lines = Annotated[list[str], BeforeValidator(_as_lines)]
SyntaxOption = Annotated[
    Syntax, Field(description="The language that the query is written in. `auto` recognises it.")
]

TopicOption = Annotated[
    str | int | None, Field(description="A topic, or `tray`, whose judgements put the hits in order.")
]


class SearchOptions(Request):
    """What fits in an address."""

    query: str = Field(
        kw_only=False, validation_alias="q", description="A query or strategy, for PubMed or Ovid MEDLINE."
    )
    syntax: SyntaxOption = "auto"
    limit: Limit = Field(default=DEFAULT_LIMIT, description="How many hits to give, or `all`.")
    offset: Count = Field(default=0, description="How many hits to skip.")
    sort: Sort | None = Field(default=None, description="The order of the hits; `best_match` unless given.")
    order: Sort | None = Field(default=None, description="Another name for `sort`.")
    topic: TopicOption = None
    naming: Naming = Field(default=[], description=f"{NAMING_HELP} The first {MOST_READ:,} hits are read.")

    @model_validator(mode="after")
    def _one_order(self) -> Self:
        if self.sort and self.order and self.sort != self.order:
            raise UserError("`sort` and `order` are one option; give only one of them.")
        return self

    @property
    def sorted_by(self) -> str:
        return self.sort or self.order or "best_match"


class SearchRequest(TextExamplesRequest, SearchOptions):
    topic: TopicOption = None
    among: PmidList | None = Field(default=None, description="Search only among these records.")
    history: dict[int, str] | list[str] = Field(
        default=[], description="Earlier searches, for `#1` to refer to. A list counts from 1."
    )


class FacetOptions(Request):
    """What fits in an address."""

    query: str | None = Field(default=None, validation_alias="q", description="Count this query's hits.")
    syntax: SyntaxOption = "auto"
    limit: int = Field(default=10, ge=1, le=1_000, description="How many values to give for each facet.")


class FacetsRequest(FacetOptions):
    query: str | None = Field(default=None, kw_only=False, description="Count this query's hits.")
    pmids: PmidList | None = Field(default=None, kw_only=False, description="Count only these records.")


class CompleteRequest(Request):
    text: str = Field(kw_only=False, validation_alias="q", description="The start of a name.")
    kind: Literal["mesh", "journal", "author"] | None = Field(
        default=None, kw_only=False, description="Suggest only names of this kind."
    )
    limit: int = Field(default=10, ge=1, le=100, kw_only=False, description="How many names to suggest.")


class ShowRequest(Request):
    pmid: Count = Field(kw_only=False, description="The record's PMID.")


class ShowManyRequest(Request):
    pmids: PmidList = Field(kw_only=False, description="The records' PMIDs.")


class CountRequest(Request):
    rows: Lines = Field(kw_only=False, description="The query of each row.")
    columns: Lines = Field(default=[], kw_only=False, description="The query of each column.")
    years: Annotated[str | None, BeforeValidator(_as_range)] = Field(
        default=None, description="Make these years the columns, such as 2015:2025."
    )
    within: str | None = Field(default=None, description="Count only among this query's hits.")

    @model_validator(mode="after")
    def _one_kind_of_column(self) -> Self:
        if self.years and any(map(str.strip, self.columns)):
            raise UserError("Give queries or years for the columns, but not both.")
        return self


class _Strategy(Request):
    query: str = Field(kw_only=False, description="A query or strategy, for PubMed or Ovid MEDLINE.")
    to: Literal["pubmed", "ovid", "embase", "cochrane", "cinahl", "scopus", "wos"] = Field(
        kw_only=False, description="The database to write it for."
    )
    syntax: SyntaxOption = "auto"


class TranslateRequest(ExamplesRequest, _Strategy):
    pass
