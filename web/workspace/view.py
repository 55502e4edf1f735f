"""What the workspace shows. All of it is in the address, so Back, reloading and bookmarks just work."""

from typing import Annotated, Any, Literal, Self

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field, field_validator, model_validator

from indexer.errors import UserError
from indexer.pmids import Pmids
from indexer.query import Term, parse
from indexer.query.edit import add_clause
from indexer.query.languages import LANGUAGES
from medsift.library import Library
from medsift.ranking.requests import RankingOptions, RankRequest
from medsift.searching.requests import Sort
from medsift.searching.search import search_pmids
from medsift.tasks import request_of
from medsift.workspace.example_sets import named_examples
from medsift.workspace.ranking import ShownRanking
from web.templating import url

PAGE_SIZE = 25
MAX_PAGES = 4_000
MAX_FILTERS = 30
FIRST_YEAR, LAST_YEAR = "1000", "3000"  # PubMed's own ends for an open range
_DATED = "[dp]"


class ViewParameters(BaseModel):
    q: str = ""
    like: str = ""  # names the examples of a ranking
    scope: Literal["all", "within", "outside"] = "all"  # how a ranking stands to `q`
    tray: Literal["", "relevant", "irrelevant"] = ""  # lists the tray instead
    filter: list[str] = Field(default=[], max_length=MAX_FILTERS)  # thins a search or a finished ranking
    only: list[str] = Field(default=[], max_length=MAX_FILTERS)  # filters that hold before a ranking is made
    naming: list[str] = Field(default=[], max_length=MAX_FILTERS)  # genes and the like, which thin it too
    sort: Sort = "best_match"
    page: int = Field(default=1, ge=1, le=MAX_PAGES)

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
        return "tray" if self.tray else "ranking" if self.like else "search" if self.q else "start"

    @property
    def offset(self) -> int:
        return (self.page - 1) * PAGE_SIZE

    @property
    def narrowed(self) -> str:
        """The query with its filters."""
        return _narrowed(self.q, self.filters)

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
        if not request.limit or request.limit > PAGE_SIZE * MAX_PAGES:
            raise UserError(f"The page lists from 1 to {PAGE_SIZE * MAX_PAGES:,} results of a ranking.")
        return ShownRanking(library, request, _narrowed("", self.filter), self.sort, self.naming)

    def first_pmids(self, library: Library, limit: int) -> Pmids:
        """Of a search or a ranking, in the order shown."""
        if self.kind == "ranking":
            return self.ranking(library).pmids()[:limit]
        return search_pmids(library, self.narrowed, limit=limit, sort=self.sort, naming=self.naming).pmids

    def but(self, **changes: Any) -> Self:
        """This view with changes, back on its first page."""
        return self.model_copy(update={"page": 1, **changes})

    def without(self, clause: str) -> Self:
        return self.but(
            **{name: [c for c in getattr(self, name) if c != clause] for name in ("filter", "only")}
        )

    def with_theme(self, number: int | None) -> Self:
        others = {name: typed for name, typed in self.options.items() if name != "theme"}
        return self.but(options=others | ({"theme": str(number)} if number else {}))

    def filtering_first(self) -> Self:
        """This view, ranking every record that passes its filters."""
        return self.but(only=self.filters, filter=[])

    def in_years(self, first: str, last: str) -> Self:
        """Years that a ranking was made within may have widened, so they make it again."""
        years = sorted({first or FIRST_YEAR, last or LAST_YEAR})
        added = [":".join(years) + _DATED] if first or last else []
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
    first, _, last = clause.removesuffix(_DATED).partition(":")
    return "" if first == FIRST_YEAR else first, "" if last == LAST_YEAR else last or first


def _label(clause: str) -> str:
    term = parse(clause).tree
    if not isinstance(term, Term):
        return clause
    if clause.endswith(_DATED):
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
