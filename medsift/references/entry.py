"""One entry of an export."""

from collections.abc import Sequence
from dataclasses import dataclass

from indexer.entities.kinds import Entity, Kind
from indexer.records.record import Record

_UNREAD: dict[str, list[Entity] | None] = {f"{kind}s": None for kind in Kind}


@dataclass(slots=True)
class ExportEntry:
    pmid: int  # or a local id, which is never written
    rank: int | None = None
    score: float | None = None
    judgement: str | None = None  # relevant, irrelevant, maybe or seen
    note: str = ""
    tags: Sequence[str] = ()
    title: str = ""  # stands in when the index has no such record
    record: Record | None = None  # is written in place of the index's
    judged_by: str = ""
    judged_at: str = ""
    stage: str = ""
    reason: str = ""  # for its exclusion
    votes: Sequence[str] = ()
    sources: Sequence[str] = ()
    study: str = ""  # of which it is a report
    entities: Sequence[Entity] | None = None  # that its title and abstract name, if they were read for that
    cited_by: int | None = None

    @property
    def review(self) -> dict[str, str]:
        """How it was found and screened, under the names that exports give these."""
        return {
            "judged_by": self.judged_by,
            "judged_at": self.judged_at,
            "stage": self.stage,
            "exclusion_reason": self.reason,
            "votes": "; ".join(self.votes),
            "sources": "; ".join(self.sources),
            "study": self.study,
        }

    @property
    def named(self) -> dict[str, list[Entity] | None]:
        """Its entities of each kind, under the names that exports give these."""
        if self.entities is None:
            return _UNREAD
        return {f"{kind}s": [each for each in self.entities if each.kind is kind] for kind in Kind}
