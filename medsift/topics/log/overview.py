"""A topic with its counts, as many tasks answer."""

from dataclasses import dataclass

from medsift.topics.log.access import runs_as_review
from medsift.topics.store import judgements, sources
from medsift.topics.store.judgements import Counts
from medsift.topics.store.topic import STAGES, Topic
from medsift.topics.store.view import View


@dataclass(kw_only=True)
class TopicView(Topic):
    counts: Counts  # by title and abstract. Where conflicts are shut, one's own votes count
    is_review: bool  # it has sources to screen
    runs_as_review: bool  # it has those, or two screeners or stages
    clashes: int  # conflicts that merging has made, in a topic with one screener
    texts: int  # that serve as examples


def overview(view: View) -> TopicView:
    return TopicView(
        **vars(view.topic),
        counts=judgements.counts(view),
        is_review=sources.is_review(view),
        runs_as_review=runs_as_review(view),
        clashes=0 if view.is_double else sum(len(judgements.labelled(view, s, "conflict")) for s in STAGES),
        texts=len(judgements.texts(view)),
    )
