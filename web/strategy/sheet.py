"""What the Strategy page shows, kept under a name in its address so that Back and Reload return to it."""

from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

from indexer.errors import NotFoundError, UserError
from indexer.query import Syntax
from medsift.account_files import AccountFiles
from medsift.library import Library
from medsift.strategy.requests import CheckStrategyRequest
from medsift.strategy.write import StrategyAnswer
from ranker.strategy.editing import merged

_MOST_KEPT = 300
_MOST_UNDONE = 30


@dataclass(frozen=True, kw_only=True)
class ChosenExamples:
    topic: str = ""
    examples: list[int] = field(default_factory=list)
    irrelevant: list[int] = field(default_factory=list)
    pasted: str = ""
    name: str = ""
    ticked: list[int] = field(default_factory=list)  # among the likeliest records
    notices: list[str] = field(default_factory=list)

    @property
    def is_file(self) -> bool:
        return bool(self.name and not (self.topic or self.pasted))

    @property
    def options(self) -> dict[str, Any]:
        examples = [*self.examples, *(pmid for pmid in self.ticked if pmid not in self.irrelevant)]
        return {"topic": self.topic or None, "examples": examples, "irrelevant": self.irrelevant}

    @property
    def origin(self) -> str:
        return " and ".join(filter(None, [self.name, "the ticked records" * bool(self.ticked)]))


@dataclass(frozen=True, kw_only=True)
class Sheet:
    chosen: ChosenExamples = ChosenExamples()
    question: str = ""
    concepts: list[Any] = field(default_factory=list)  # once the user has changed one
    query: str = ""
    syntax: Syntax = "auto"
    written: StrategyAnswer | None = None
    # For each, the strategy before and after it, and the name of the sheet before it.
    edits: list[tuple[str, str, str]] = field(default_factory=list)
    kept_as: str = ""  # the name of the sheet that is on the screen

    def request(self, **options: Any) -> CheckStrategyRequest:
        given = {
            "query": self.query,
            "question": self.question,
            "concepts": self.concepts,
            "syntax": self.syntax,
        }
        return CheckStrategyRequest.model_validate(given | self.chosen.options | options)

    def with_concepts(self, rows: list[tuple[str, str, bool]]) -> "Sheet":
        """Each row has a text, a role and a switch. One that was moved or filled in is the user's choice."""
        if not self.written:
            return self
        before = [(each.text, each.role, each.searched) for each in self.written.concepts]
        concepts = []
        for row, was in zip_longest(rows, self.written.concepts):
            if row and row[0].strip():
                text, role, is_on = row
                use = (
                    True
                    if not was
                    else is_on
                    if is_on != was.searched
                    else was.use
                    if role == was.role
                    else None
                )
                # Without a question, the roles are too rough a guess to choose by.
                concepts.append(
                    {"text": text, "role": role, "use": use if self.question or not was else is_on}
                )
        is_unchanged = [row for row in rows if row[0].strip()] == before
        if not concepts:
            raise UserError("Keep at least one concept.")
        return self if is_unchanged else replace(self, concepts=concepts)

    def replaced_by(self, query: str, typed: str) -> "Sheet":
        """`typed` is what the box holds now."""
        edits = (
            [*self.edits, (typed, query, self.kept_as)] if typed.strip() and typed != query else self.edits
        )
        return replace(self, query=query, edits=edits[-_MOST_UNDONE:])

    def edited(self, query: str, typed: str) -> "Sheet":
        return self.replaced_by(_keeping_hand_edits(self.query, query, typed), typed)

    def undone(self, library: Library, typed: str) -> "Sheet":
        """With the concepts that the strategy came from."""
        if not self.edits:
            raise UserError("There is no edit to undo.")
        before, after, name = self.edits[-1]
        earlier = find_sheet(library, name) or replace(self, concepts=[], written=None)
        origin = {key: getattr(earlier, key) for key in ("question", "concepts", "written")}
        return replace(self, query=_keeping_hand_edits(after, before, typed), edits=self.edits[:-1], **origin)

    def is_written(self, query: str) -> bool:
        return any(query == version.numbered for version in (self.written.versions if self.written else ()))


def _keeping_hand_edits(before: str, after: str, typed: str) -> str:
    if (query := merged(before, after, typed)) is None:
        raise UserError(
            "You have changed that part by hand, so it is left as it is. Check the strategy again."
        )
    return query


def keep_sheet(library: Library, sheet: Sheet) -> str:
    return _files(library).put(sheet)


def find_sheet(library: Library, name: str) -> Sheet | None:
    return _files(library).get(name, Sheet)


def require_sheet(library: Library, name: str) -> Sheet:
    if not (sheet := find_sheet(library, name)):
        raise NotFoundError("That check is no longer kept. Check the strategy again.")
    return sheet


def _files(library: Library) -> AccountFiles:
    return AccountFiles(library, "strategies", keep=_MOST_KEPT)
