"""Removing a source from a review. The judged papers that only it found go with it."""

from indexer.errors import UnconfirmedError
from indexer.pmids import is_member
from medsift.plurals import counted
from medsift.topics.store import history, judgements, merges, sources
from medsift.topics.store.history import Change, Entry
from medsift.topics.store.sources import Added
from medsift.topics.store.view import View


def taking_out(view: View, removed: Change, confirm: bool) -> Change:
    """The change that takes them out, which may be empty. Any source of theirs brings them back, judged."""
    change = history.new_change(view, f"Removed {_name(removed)}, with the papers that only it found")
    others = [added for added in sources.counted(view) if added.change != removed.id]
    settings = view.topic.settings
    is_still_review = view.is_double or settings.stages == 2 or any(a.source.unscreened for a in others)
    if not (removed.source and removed.source.counted and is_still_review) or removed.undone_at:
        return change
    papers = sources.papers(view, [Added(removed.id, removed.made_at, removed.source)])
    papers = papers[~is_member(papers, sources.papers(view, others))]
    judged = history.first_changes(view, papers.tolist(), but=removed.id)
    found_in: dict[int, int] = {}
    for added in reversed(sources.every(view, undone_too=True)):
        found_in |= dict.fromkeys(
            sources.papers(view, [added]).tolist() if added.source.counted else (), added.change
        )
    # One that was judged before any source had it was found otherwise, and stays.
    going = sorted(paper for paper, first in judged.items() if first > found_in[paper])
    if going and not confirm:
        included = int(is_member(going, judgements.included(view.decisions)).sum())
        raise UnconfirmedError(
            f"Only {_name(removed)} found {counted(len(going), 'judged paper')}, with {included:,} included. "
            "Removing it takes those out of the review. History can bring them back."
        )
    change.entries = [
        Entry(record, "out", "out", str(removed.id)) for record in merges.copies_of(view, going)
    ]
    return change


def source_of(view: View, change: int) -> int | None:
    """The source whose removal this change is, if it is one."""
    entries = history.find(view, change, most_entries=1).entries
    return next((int(entry.reason) for entry in entries if entry.aspect == "out" and entry.reason), None)


def _name(change: Change) -> str:
    return change.source.name if change.source else ""
