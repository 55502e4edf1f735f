"""Listing, creating, renaming and archiving topics."""

from dataclasses import dataclass, replace
from typing import Any

from medsift.library import Library
from medsift.topics import catalogue, judgements
from medsift.topics.catalogue import Settings, Topic, TopicKey
from medsift.topics.database import Database, TopicsFile
from medsift.topics.judgements import Counts


@dataclass(kw_only=True)
class TopicView(Topic):
    counts: Counts


@dataclass(kw_only=True)
class TopicList:
    topics: list[TopicView]


def list_topics(library: Library, *, archived: bool = False) -> TopicList:
    """The named topics in use, or else the archived ones."""
    with TopicsFile(library.path).reading() as db:
        return TopicList(topics=[view(db, t) for t in catalogue.named_topics(db) if t.archived == archived])


def get_topic(library: Library, topic: TopicKey) -> TopicView:
    with TopicsFile(library.path).reading() as db:
        return view(db, catalogue.find(db, topic))


def create_topic(library: Library, name: str) -> TopicView:
    read_up_to = library.snapshot().latest_arrival
    with TopicsFile(library.path).writing() as db:
        return view(db, catalogue.create(db, name, Settings(), read_up_to))


def rename_topic(library: Library, topic: TopicKey, name: str) -> TopicView:
    return _update(library, topic, name=name)


def archive_topic(library: Library, topic: TopicKey) -> TopicView:
    """Put a topic away, read-only. Nothing in it is deleted."""
    return _update(library, topic, archived=True)


def restore_topic(library: Library, topic: TopicKey) -> TopicView:
    return _update(library, topic, archived=False)


def view(db: Database, topic: Topic) -> TopicView:
    return TopicView(**vars(topic), counts=judgements.counts(db, topic.id))


def _update(library: Library, topic: TopicKey, **values: Any) -> TopicView:
    with TopicsFile(library.path).writing() as db:
        return view(db, catalogue.update(db, replace(catalogue.find(db, topic), **values)))
