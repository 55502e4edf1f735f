"""A topic's own vocabulary of genes, chemicals, diseases and variants, and the names that it strikes."""

from collections import Counter
from dataclasses import dataclass

from indexer.entities.kinds import Kind, struck_form
from indexer.errors import UserError
from medsift.files import csv_line
from medsift.library import Library
from medsift.references.export import Download, file_stem
from medsift.references.vocabulary_table import read_vocabulary
from medsift.tasks import task
from medsift.topics.keeping.requests import LoadVocabularyRequest, StrikeRequest
from medsift.topics.log.access import reading_topic, writing_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.requests import TopicRequest
from medsift.topics.store import documents
from medsift.topics.store.documents import Struck, Vocabulary
from medsift.topics.store.user_text import one_line
from medsift.topics.store.view import View

MAX_STRUCK = 10_000


@dataclass(kw_only=True)
class TopicNames:
    file_name: str  # of its own vocabulary, or empty
    entries: dict[str, int]  # by kind
    struck: list[str]


@offered("GET /{topic}/vocabulary", "names")
@task(TopicRequest)
def get_vocabulary(library: Library, request: TopicRequest) -> TopicNames:
    """Say which vocabulary of its own a topic has, and which names it has struck."""
    with reading_topic(library, request.topic, request.by) as view:
        return _described(view)


@task(LoadVocabularyRequest)
def load_vocabulary(library: Library, request: LoadVocabularyRequest) -> TopicNames:
    """Give a topic a table of identifiers, names and synonyms, in place of any that it has."""
    name = one_line(request.file_name[-200:], "A file's name")
    entries = read_vocabulary(request.data, name, Kind(request.kind))
    with writing_topic(library, request.topic, request.by) as view:
        documents.put(view, Vocabulary(file_name=name, entries=entries))
        return _described(view)


@offered("POST /{topic}/vocabulary/remove", "remove-vocabulary")
@task(TopicRequest)
def remove_vocabulary(library: Library, request: TopicRequest) -> TopicNames:
    """Take away a topic's own vocabulary. Its struck names stay."""
    with writing_topic(library, request.topic, request.by) as view:
        documents.put(view, Vocabulary())
        return _described(view)


@offered("GET /{topic}/vocabulary/download")
@task(TopicRequest)
def download_vocabulary(library: Library, request: TopicRequest) -> Download:
    """Give a topic's own vocabulary as a table that can be edited and loaded again."""
    with reading_topic(library, request.topic, request.by) as view:
        entries = documents.get(view, Vocabulary).entries
    # The last bar keeps a lone synonym that has a comma in one piece.
    rows = [(kind, id, name, "|".join([*others, ""])) for kind, id, name, *others in entries]
    return Download(
        filename=f"{file_stem(view.topic.name)}-vocabulary.csv",
        media_type="text/csv; charset=utf-8",
        chunks=iter(
            ["".join(map(csv_line, [("kind", "id", "name", "synonyms"), *rows])).encode("utf-8-sig")]
        ),
    )


@offered("POST /{topic}/strike", "strike name")
@task(StrikeRequest)
def strike_name(library: Library, request: StrikeRequest) -> TopicNames:
    """Stop marking a name in a topic's records, however it is spelt."""
    name = one_line(request.name, "A name")
    if not (form := struck_form(name)):
        raise UserError("Give the name as a paper writes it.")
    with writing_topic(library, request.topic, request.by) as view:
        others = [each for each in documents.get(view, Struck).names if struck_form(each) != form]
        if len(others) >= MAX_STRUCK and not request.back:
            raise UserError(f"A topic can strike at most {MAX_STRUCK:,} names.")
        documents.put(view, Struck(names=others if request.back else [*others, name]))
        return _described(view)


def _described(view: View) -> TopicNames:
    own = documents.get(view, Vocabulary)
    return TopicNames(
        file_name=own.file_name,
        entries=dict(Counter(entry[0] for entry in own.entries)),
        struck=documents.get(view, Struck).names,
    )
