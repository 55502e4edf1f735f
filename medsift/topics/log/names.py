"""A topic's own vocabulary and struck names, as the marking of records needs them."""

import msgspec

from indexer.entities.kinds import Entity, Kind, struck_form
from indexer.entities.lexicon import Lexicon, Standing
from indexer.pmids import Pmids
from medsift.library import Library
from medsift.topics.log.access import reading_topic
from medsift.topics.store import documents, judgements
from medsift.topics.store.catalogue import TopicKey
from medsift.topics.store.documents import Struck, Vocabulary


def stored_names(library: Library, topic: TopicKey) -> tuple[str, ...]:
    """Still encoded, so that it is quick to see whether they have changed. Empty if the topic has neither."""
    with reading_topic(library, topic) as view:
        stored = documents.stored(view, Vocabulary), documents.stored(view, Struck)
    return () if stored == (documents.EMPTY, documents.EMPTY) else stored


def relevant_ids(library: Library, topic: TopicKey) -> Pmids:
    with reading_topic(library, topic) as view:
        return judgements.labelled(view, "abstract", "relevant")


def own_names(vocabulary: str, struck: str) -> tuple[Lexicon, frozenset[str]]:
    """An entry's first name wins over another entry's synonym."""
    named = (
        (name, Entity(Kind(kind), id, names[0]), Standing.OTHER_NAME if place else Standing.NAME)
        for kind, id, *names in msgspec.json.decode(vocabulary, type=Vocabulary).entries
        for place, name in enumerate(names)
    )
    return Lexicon.of(named), frozenset(map(struck_form, msgspec.json.decode(struck, type=Struck).names))
