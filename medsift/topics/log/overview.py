"""A topic with its counts, as many tasks answer."""

from dataclasses import dataclass

from medsift.topics.store import judgements, sources
from medsift.topics.store.judgements import Counts
from medsift.topics.store.topic import Topic
from medsift.topics.store.view import View


@dataclass(kw_only=True)
class TopicView(Topic):
    counts: Counts  # by title and abstract; a blind screener's own
    is_review: bool  # it has sources to screen
    texts: int  # that serve as examples


def overview(view: View) -> TopicView:
    return TopicView(
        **vars(view.topic),
        counts=judgements.counts(view),
        is_review=sources.is_review(view),
        texts=len(judgements.texts(view)),
    )
