"""Where a topic's records came from. A sighting is one entry of a source: membership with no label."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np

from indexer.pmids import Pmids, pmid_set
from medsift.references.registrations import is_register
from medsift.topics.store import merges
from medsift.topics.store.view import View

UNUSABLE = 0  # in place of the record of an entry that identifies nothing


@dataclass(kw_only=True)
class TopicSource:
    name: str
    kind: Literal["file", "search", "citations", "round"] = "file"  # the last only marks where one begins
    detail: str = ""  # the file's name, the query, or the direction of the citations
    entries: Annotated[int, msgspec.Meta(ge=0, le=2**32)]
    unscreened: bool = False  # it came to be screened, so the topic's ranking keeps to its sources
    counted: bool = True  # false for a file that only brought judgements
    digest: str = ""  # of its entries, so that a repeat is known
    register: bool | None = None  # of trials, as opposed to a database. With none, its name tells
    after: int = 0  # how many sources, standing or not, come before a round

    @property
    def is_register(self) -> bool:
        return is_register(self.name) if self.register is None else self.register


class Added(NamedTuple):
    change: int
    added_at: str
    source: TopicSource


@dataclass
class Round:
    """The searches for one version of a review."""

    number: int
    marks: list[int]  # the changes that begin it
    sources: list[Added]  # that are counted


def every(view: View, *, undone_too: bool = False) -> list[Added]:
    return [added for added in _with_marks(view, undone_too) if added.source.kind != "round"]


def rounds(view: View) -> list[Round]:
    """There is always one. Only the last can be empty."""
    places = {added.change: place for place, added in enumerate(every(view, undone_too=True))}
    marks = [(a.source.after, 0, a) for a in _with_marks(view, False) if a.source.kind == "round"]
    found = [Round(1, [], [])]
    for _, is_source, added in sorted(marks + [(places[a.change], 1, a) for a in counted(view)]):
        if is_source:
            found[-1].sources.append(added)
        elif found[-1].sources:
            found.append(Round(len(found) + 1, [added.change], []))
        else:
            found[-1].marks.append(added.change)
    return found


def _with_marks(view: View, undone_too: bool) -> list[Added]:
    rows = view.db.execute(
        "SELECT id, made_at, source FROM changes INDEXED BY changes_with_source "
        "WHERE topic = ? AND source IS NOT NULL AND complete AND (? OR undone_at IS NULL) ORDER BY id",
        (view.id, undone_too),
    )
    return [
        Added(number, made_at, msgspec.json.decode(text, type=TopicSource)) for number, made_at, text in rows
    ]


def counted(view: View) -> list[Added]:
    """Those that a flow diagram counts. The same entries under the same name count once."""
    found: dict[tuple[str, str | int], Added] = {}
    for added in every(view):
        if added.source.counted:
            found.setdefault((added.source.name, added.source.digest or added.change), added)
    return list(found.values())


def sightings(view: View, change: int) -> Pmids:
    """The record of each entry, in the source's order."""
    return view.db.ids("SELECT record FROM sightings WHERE change = ? ORDER BY entry", (change,))


def records(view: View, listed: list[Added]) -> Pmids:
    found = np.concatenate([np.empty(0, np.uint32), *(sightings(view, added.change) for added in listed)])
    return pmid_set(found[found != UNUSABLE])


def papers(view: View, listed: list[Added]) -> Pmids:
    return pmid_set(merges.merged(view).papers_of(records(view, listed)))


def members(view: View) -> Pmids:
    return papers(view, counted(view))


def is_review(view: View) -> bool:
    return any(added.source.unscreened for added in every(view))


def are_searches(view: View) -> bool:
    """Whether a file or a search, and not only a citation chase, has brought records to screen."""
    return any(added.source.unscreened and added.source.kind != "citations" for added in every(view))
