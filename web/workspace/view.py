"""What the workspace shows. All of it is in the address, so Back, reloading and bookmarks just work."""

import re
from typing import Annotated, Any, Literal, Self

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field, field_validator, model_validator

from indexer.errors import UserError
from indexer.pmids import Pmids
from indexer.query import Term, parse
from indexer.query.edit import add_clause
from indexer.query.languages import LANGUAGES
from indexer.search.hits import find, matching_pmids
from indexer.snapshot.row_sets import RowSet
from medsift.examples import topic_examples
from medsift.library import Library
from medsift.ranking.requests import RankingOptions, RankRequest
from medsift.searching.facets import HUMANS_OR_UNINDEXED
from medsift.searching.requests import Sort
from medsift.searching.search import search_pmids
from medsift.tasks import request_of
from medsift.workspace.example_sets import named_examples
from medsift.workspace.ranking import ShownRanking
from medsift.workspace.subtopics import SubtopicFilter, passing, subtopic_filter
from medsift.workspace.tray import tray_pmids
from web.templating import url

PAGE_SIZE, PAGE_SIZES = 25, (10, 25, 50, 100, 200)
MOST_LISTED = 100_000
MAX_FILTERS = 30
FIRST_YEAR, LAST_YEAR = "1000", "3000"  # PubMed's own ends for an open range
_DATED = "[dp]"
_IN_YEARS = re.compile(r"[0-9]{4}(:[0-9]{4})?\[dp\]")


class ViewParameters(BaseModel):
    q: str = ""
    like: str = ""  # names the examples of a ranking
    scope: Literal["all", "within", "outside"] = "all"  # how a ranking stands to `q`
    tray: Literal["", "relevant", "irrelevant"] = ""  # lists the tray instead
    filter: list[str] = Field(default=[], max_length=MAX_FILTERS)  # thins a search or a finished ranking
    only: list[str] = Field(default=[], max_length=MAX_FILTERS)  # filters that hold before a ranking is made
    naming: list[str] = Field(default=[], max_length=MAX_FILTERS)  # genes and the like, which thin it too
    subtopic: list[str] = Field(default=[], max_length=MAX_FILTERS)  # of an overview, to keep or leave out
    topic: str = ""  # whose relevant records alone are searched
    sort: Sort = "best_match"
    size: int = Field(default=PAGE_SIZE, ge=1, le=max(PAGE_SIZES))
    abstracts: bool = False
    page: int = Field(default=1, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value != ""}

    @field_validator("q")
    @classmethod
    def _as_typed(cls, text: str) -> str:
        return text.replace("\r\n", "\n").strip()  # forms send CRLF, which would shift an error's place


class WorkspaceView(ViewParameters):
    options: dict[str, str] = {}  # any of `RankingOptions`, as typed

    @property
    def kind(self) -> str:
        if self.tray or self.like:
            return "tray" if self.tray else "ranking"
        return "search" if self.q or self.topic else "start"

    @property
    def is_thinned(self) -> bool:
        """By something that no query can say."""
        return bool(self.naming or self.subtopic or self.topic)

    @property
    def display(self) -> dict[str, Any]:
        """The choices that outlast a search."""
        return self.model_dump(include={"size", "abstracts"}, exclude_defaults=True)

    @property
    def last_page(self) -> int:
        return MOST_LISTED // self.size

    @property
    def offset(self) -> int:
        return (min(self.page, self.last_page) - 1) * self.size

    @property
    def narrowed(self) -> str:
        """The query with its filters."""
        return _narrowed(self.q, self.filters) or "all[sb]"

    @property
    def filters(self) -> list[str]:
        return list(dict.fromkeys(self.only + self.filter))

    @property
    def years(self) -> tuple[str, str]:
        """The ends of the latest filter by year. An open end is empty."""
        return next((_years(clause) for clause in self.filters[::-1] if clause.endswith(_DATED)), ("", ""))

    def ranking(self, library: Library) -> ShownRanking:
        scoped = {
            "query": _narrowed(self.q if self.scope == "within" else "", self.only),
            "outside": self.q if self.scope == "outside" else "",
        }
        request = request_of(RankRequest, vars(named_examples(library, self.like)) | scoped | self.options)
        if not request.limit or request.limit > MOST_LISTED:
            raise UserError(f"The page lists from 1 to {MOST_LISTED:,} results of a ranking.")
        thinning = self.naming, self.subtopics(library)
        return ShownRanking(library, request, _narrowed("", self.filter), self.sort, *thinning)

    def subtopics(self, library: Library) -> list[SubtopicFilter]:
        return [subtopic_filter(library, written) for written in self.subtopic]

    def among(self, library: Library) -> Pmids | None:
        """The records to which a search is confined by its topic and subtopics."""
        pmids = topic_examples(library, self.topic).relevant if self.topic else None
        if not self.subtopic:
            return pmids
        snapshot = library.snapshot()
        return passing(snapshot, matching_pmids(snapshot, self.narrowed, pmids), self.subtopics(library))

    def rows(self, library: Library) -> RowSet:
        """Of all its pages."""
        snapshot = library.require_records()
        if self.tray:
            return snapshot.rows(tray_pmids(library, self.tray))
        if self.like or self.naming:
            return snapshot.rows(self.first_pmids(library, MOST_LISTED))
        hits, among = find(snapshot, self.narrowed), self.among(library)
        return hits if among is None else hits & snapshot.rows(among)

    def first_pmids(self, library: Library, limit: int) -> Pmids:
        """Of a search or a ranking, in the order shown."""
        if self.kind == "ranking":
            return self.ranking(library).pmids()[:limit]
        options: dict[str, Any] = {"sort": self.sort, "naming": self.naming, "among": self.among(library)}
        return search_pmids(library, self.narrowed, limit=limit, **options).pmids

    def but(self, **changes: Any) -> Self:
        """This view with changes, back on its first page."""
        return self.model_copy(update={"page": 1, **changes})

    def without(self, clause: str) -> Self:
        return self.but(
            **{name: [c for c in getattr(self, name) if c != clause] for name in ("filter", "only")}
        )

    def instead(self, clause: str, other: str) -> Self:
        """With one filter in the place of another, or added if that is not there."""
        name = "only" if clause in self.only else "filter"
        return (rest := self.without(clause)).but(**{name: [*getattr(rest, name), other]})

    def in_last_years(self, count: int) -> Self:
        return self._dated([f'"last {count} years"{_DATED}'])

    def with_theme(self, number: int | None) -> Self:
        others = {name: typed for name, typed in self.options.items() if name != "theme"}
        return self.but(options=others | ({"theme": str(number)} if number else {}))

    def filtering_first(self) -> Self:
        """This view, ranking every record that passes its filters."""
        return self.but(only=self.filters, filter=[])

    def in_years(self, first: str, last: str) -> Self:
        years = sorted({first or FIRST_YEAR, last or LAST_YEAR})
        return self._dated([":".join(years) + _DATED] if first or last else [])

    def _dated(self, added: list[str]) -> Self:
        """Years that a ranking was made within may have widened, so they make it again."""
        kept = {
            name: [c for c in getattr(self, name) if not c.endswith(_DATED)] for name in ("filter", "only")
        }
        kept["only" if kept["only"] != self.only else "filter"] += added
        return self.but(**kept)

    def parameters(self, *left_out: str) -> list[tuple[str, Any]]:
        given = self.model_dump(exclude_defaults=True, exclude={"options"}) | self.options
        return [
            (name, each)
            for name, value in given.items()
            if name not in left_out
            for each in (value if isinstance(value, list) else [value])
        ]

    def link(self, path: str = "/", /, **changes: Any) -> str:
        changed = self.but(**changes)
        return url(path, **changed.model_dump(exclude_defaults=True, exclude={"options"}), **changed.options)

    def filter_labels(self) -> list[tuple[str, str]]:
        return [(clause, _label(clause)) for clause in self.filters]


def _narrowed(query: str, clauses: list[str]) -> str:
    for clause in clauses:
        query = add_clause(query, clause)
    return query


def _years(clause: str) -> tuple[str, str]:
    if not _IN_YEARS.fullmatch(clause):
        return "", ""
    first, _, last = clause.removesuffix(_DATED).partition(":")
    return "" if first == FIRST_YEAR else first, "" if last == LAST_YEAR else last or first


def _label(clause: str) -> str:
    if clause == HUMANS_OR_UNINDEXED:
        return "Humans, or not indexed"
    term = parse(clause).tree
    if not isinstance(term, Term):
        return clause
    if term.tag == "dp" and term.text.startswith("last"):
        return term.text.capitalize().replace(" 1 years", " year")
    if _IN_YEARS.fullmatch(clause):
        first, last = _years(clause)
        if first and last:
            return first if first == last else f"{first}–{last}"
        return f"From {first}" if first else f"Until {last}"
    return LANGUAGES.get(term.text, term.text) if term.tag == "la" else term.text


async def _current_view(request: Request, given: Annotated[ViewParameters, Query()]) -> WorkspaceView:
    options = {
        name: typed for name in RankingOptions.model_fields if (typed := request.query_params.get(name))
    }
    return WorkspaceView(**dict(given), options=options)


CurrentView = Annotated[WorkspaceView, Depends(_current_view)]


def view_labels(library: Library, view: WorkspaceView) -> dict[str, Any]:
    """What `workspace/chips.html` needs to name a view's topic and subtopics."""
    return {
        "topic_name": view.topic and topic_examples(library, view.topic).name,
        "subtopics": view.subtopics(library),
    }
