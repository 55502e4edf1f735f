"""One topic as one judge may see it. Every read of the store goes through a view: blindness is decided here.

A judgement belongs to a seat. The topic's own seat holds what is decided. Where a topic asks for two
judgements, each screener has a seat too, and a blind screener reads their own in place of the topic's.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from indexer.errors import UserError
from medsift.topics.store.catalogue import Catalogue
from medsift.topics.store.database import Database, to_json
from medsift.topics.store.topic import Topic

# What an entry is about: a label at either stage, the note, a tag put on or taken off, or a text example.
Aspect = Literal["abstract", "full_text", "note", "tag", "untag", "text"]
DECIDED = ""  # the topic's own seat; a judge's name is never empty

# Conditions that take `View.values`: on `judgements j`, and on `entries e`.
SHOWN_ROWS = """j.topic = :topic AND j.aspect != 'text' AND j.seat = CASE j.aspect
    WHEN 'abstract' THEN :abstract WHEN 'full_text' THEN :full_text ELSE :remarks END"""
HIDDEN_ENTRY = "(e.judge != :judge AND e.aspect IN (SELECT value FROM json_each(:hidden)))"


@dataclass(frozen=True)
class View:
    catalogue: Catalogue
    topic: Topic
    judge: str
    own_seat_only: bool = False

    @property
    def db(self) -> Database:
        return self.catalogue.db

    @property
    def id(self) -> int:
        return self.topic.id

    @property
    def is_double(self) -> bool:
        return self.topic.settings.screeners == 2

    @property
    def is_blind(self) -> bool:
        return self.is_double and self.topic.settings.blind != "none"

    @property
    def own(self) -> "View":
        """What this judge's next judgement would replace."""
        return replace(self, own_seat_only=True)

    def hides(self, aspect: Aspect) -> bool:
        """Whether other screeners' entries of this kind are hidden. A note may tell of either stage."""
        if aspect == "abstract":
            return self.is_blind and self.topic.settings.blind == "abstract"
        return self.is_blind and aspect != "text"

    def seat(self, aspect: Aspect) -> str:
        is_own = self.is_double and self.own_seat_only and aspect != "text"
        return self.judge if is_own or self.hides(aspect) else DECIDED

    def require_sight(self, action: str, aspect: Aspect = "full_text") -> None:
        if self.hides(aspect):
            raise UserError(f'{action} would show the screeners\' votes. Unblind "{self.topic.name}" first.')

    @property
    def values(self) -> dict[str, Any]:
        return {
            "topic": self.id,
            "judge": self.judge,
            "abstract": self.seat("abstract"),
            "full_text": self.seat("full_text"),
            "remarks": self.seat("note"),
            "hidden": to_json(list(filter(self.hides, get_args(Aspect)))),
        }
