"""One topic as one judge may see it. Every read of the store goes through a view: blindness is decided here.

A judgement belongs to a seat. The topic's own seat holds what is decided, and with two screeners each has a
seat too. A record is open at a stage once its votes are in. Until then, only its voter sees a vote. A team
that shuts its conflicts also keeps closed whatever would have opened since.

Notes, tags and fields are remarks. They open with the title and abstract or, if they were written late, which
is while the full text was being assessed, with that stage.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

from indexer.errors import UserError
from medsift.topics.store.catalogue import Catalogue
from medsift.topics.store.database import Database
from medsift.topics.store.topic import STAGES, Stage, Topic

# What an entry is about. `text` is an example, and `out` takes a paper out of a review.
Aspect = Literal["abstract", "full_text", "note", "tag", "untag", "field", "text", "study", "out"]
DECIDED = ""  # the topic's own seat; a judge's name is never empty
NEVER = 2**53  # in place of the change at which a record opened
EARLY = "early_"  # before the aspect of a remark as it stood before anything late

# These take `View.values`, and are conditions on `judgements j` and on `entries e`.
IS_OPEN = "(j.opened <= :abstract AND j.opened_late <= :full_text)"
HIDDEN_ENTRY = f"""(:is_double AND e.judge != :judge AND e.aspect NOT IN ('text', 'study', 'out')
    AND NOT EXISTS (SELECT 1 FROM judgements j WHERE j.topic = :topic AND j.seat = '' AND {IS_OPEN}
        AND j.record = coalesce(
            (SELECT paper FROM merged m WHERE m.topic = :topic AND m.record = e.record), e.record)
        AND j.aspect = iif(e.aspect = 'full_text' OR e.late, 'full_text', 'abstract')))"""
HIDDEN_VOTE = f"""j.topic = :topic AND j.aspect IN ('abstract', 'full_text') AND j.seat NOT IN ('', :judge)
    AND NOT {IS_OPEN}"""
SHOWN_REMARK = f"""(j.aspect IN ('note', 'tag', 'field') AND (j.seat = :judge OR {IS_OPEN})
    OR j.aspect LIKE '{EARLY}%' AND j.seat != :judge
        AND j.opened <= :abstract AND j.opened_late > :full_text)"""


@dataclass(frozen=True)
class View:
    catalogue: Catalogue
    topic: Topic
    judge: str
    reads: Literal["all", "own", "decisions"] = "all"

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
    def own(self) -> "View":
        """What this judge's next judgement would replace."""
        return replace(self, reads="own")

    @property
    def decisions(self) -> "View":
        """Only open records, and so the same for every member."""
        return replace(self, reads="decisions")

    def labels(self, stage: Stage) -> str:
        """The condition on `judgements j` for the one label that each paper shows.

        Where conflicts are shut, one's own vote stands in for a decision that is not open.
        """
        if not self.is_double:
            seat = "j.seat = ''"
        elif self.reads == "own":
            seat = "j.seat = :judge"
        elif self.reads == "decisions":
            seat = f"j.seat = '' AND {IS_OPEN}"
        elif self.topic.settings.shuts(stage):
            seat = f"j.seat IN ('', :judge) AND (j.seat = '') = {IS_OPEN}"
        else:
            seat = f"j.seat = '' AND ({IS_OPEN} OR j.value = 'waiting')"
        return f"(j.topic = :topic AND j.aspect = '{stage}' AND {seat})"

    def require_unshut(self, action: str, stage: Stage = "full_text") -> None:
        if self.topic.settings.shuts(stage):
            raise UserError(f'{action} would show the screeners\' votes. Unblind "{self.topic.name}" first.')

    def hides_work(self) -> bool:
        """Whether the log holds a vote or a remark that this judge may not see."""
        query = f"""SELECT 1 FROM judgements j WHERE j.topic = :topic AND j.seat NOT IN ('', :judge)
            AND NOT {IS_OPEN} LIMIT 1"""
        return self.is_double and bool(self.db.value(query, self.values))

    @property
    def values(self) -> dict[str, Any]:
        """With each stage, the last change at which a record may have opened there."""
        topic, last = self.topic, NEVER - self.is_double
        limits: dict[str, int] = {
            s: topic.shut_since.get(s, 0) if topic.settings.shuts(s) else last for s in STAGES
        }
        return {"topic": self.id, "judge": self.judge, "is_double": self.is_double, **limits}
