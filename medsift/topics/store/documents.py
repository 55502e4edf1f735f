"""What a topic keeps beside its log, each as one document that is read and replaced whole."""

from dataclasses import dataclass, field
from typing import TypeVar

import msgspec

from medsift.topics.store import catalogue
from medsift.topics.store.history import RecordId
from medsift.topics.store.view import View

Document = TypeVar("Document")
EMPTY = "{}"


@dataclass(kw_only=True)
class Line:
    """The line through New: what it was learnt from, and where it has placed each record."""

    relevant: list[RecordId] = field(default_factory=list)
    irrelevant: list[RecordId] = field(default_factory=list)  # with the random records
    judged: tuple[int, int] = (0, 0)  # how many were relevant and irrelevant when it was drawn
    advised: float = 0
    chosen: float | None = None  # the recall that the user has moved it to
    up_to: int = 0  # the latest arrival that it has met
    was_shown: bool = False
    places: dict[RecordId, float] = field(default_factory=dict)

    @property
    def recall(self) -> float:
        return self.chosen or self.advised


@dataclass(kw_only=True)
class Watch:
    """Arrivals before the topic's mark may come to match, when NLM indexes them or the query is widened."""

    since: int | None = None  # the arrival stamp after which they are watched, if any are
    matched: list[RecordId] = field(default_factory=list)  # these were read


@dataclass(kw_only=True)
class Export:
    at: str
    ids: list[RecordId]  # the relevant records that no earlier export held


@dataclass(kw_only=True)
class Exports:
    made: list[Export] = field(default_factory=list)


@dataclass(kw_only=True)
class Vocabulary:
    """The curator's own names for what papers mention."""

    file_name: str = ""
    entries: list[list[str]] = field(default_factory=list)  # each is a kind, an identifier and its names


@dataclass(kw_only=True)
class Struck:
    names: list[str] = field(default_factory=list)  # that are never marked in this topic


def stored(view: View, kind: type) -> str:
    query = "SELECT body FROM documents WHERE topic = ? AND kind = ? AND seat = ?"
    return view.db.value(query, _key(view, kind)) or EMPTY


def get(view: View, kind: type[Document]) -> Document:
    return msgspec.json.decode(stored(view, kind), type=kind)


def put(view: View, document: object) -> None:
    catalogue.make_room(view.db, view.topic)
    row = (*_key(view, type(document)), msgspec.json.encode(document).decode())
    view.db.write_all("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?)", [row])


_KINDS = {Line: "line", Watch: "watch", Exports: "exports", Vocabulary: "vocabulary", Struck: "struck"}


def _key(view: View, kind: type) -> tuple[int, str, str]:
    """Two screeners have a line each, since one that learnt from the other's votes would tell of them."""
    return view.id, _KINDS[kind], view.judge if kind is Line and view.is_double else ""
