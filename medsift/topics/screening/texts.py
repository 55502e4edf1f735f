"""Texts as examples, such as a review's question. They steer the ranking, and are in no count."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from indexer.errors import UserError
from indexer.records.record import Record
from medsift.examples import MAX_TEXTS, TextExamplesRequest
from medsift.examples import text_records as as_records
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log import editing
from medsift.topics.log.access import reading_topic, request_name, working_on, writing_topic
from medsift.topics.log.editing import Saved
from medsift.topics.log.examples import text_records
from medsift.topics.log.offering import offered
from medsift.topics.log.records import topic_snapshot
from medsift.topics.log.requests import TopicRequest
from medsift.topics.screening.requests import AddTextsRequest, RemoveTextsRequest
from medsift.topics.store import catalogue, history, judgements, own_records, receipts
from medsift.topics.store.history import Entry
from medsift.topics.store.own_records import OwnRecord
from medsift.topics.store.user_text import printable
from medsift.topics.store.view import View

_TITLE_LENGTH = 120


@dataclass(kw_only=True)
class TextExample:
    id: int
    title: str  # how it begins
    text: str


@dataclass(kw_only=True)
class TextList:
    texts: list[TextExample]


@offered("GET /{topic}/texts", "texts")
@task(TopicRequest)
def list_texts(library: Library, request: TopicRequest) -> TextList:
    """List the texts that serve as examples, latest first."""
    with reading_topic(library, request.topic, request.by) as view:
        return TextList(texts=shown_texts(view))


@offered("POST /{topic}/texts", "add-text texts")
@task(AddTextsRequest)
def add_texts(library: Library, request: AddTextsRequest) -> Saved:
    """Keep texts as relevant examples. They never enter the index."""
    texts = TextExamplesRequest(texts=[printable(text.replace("\r\n", "\n")) for text in request.texts]).texts
    records = as_records(topic_snapshot(library, request.topic), texts)
    name = request_name(library, request)
    with working_on(library, request.topic, request.by) as view:
        if (number := receipts.find(view.db, name)) is None:
            change = history.new_change(view, "Added text")
            change.entries = text_entries(view, records)
            number = editing.commit(view, change, name)
        return editing.saved(view, number)


@offered("POST /{topic}/texts/remove", "remove-text ids")
@task(RemoveTextsRequest)
def remove_texts(library: Library, request: RemoveTextsRequest) -> Saved:
    """Stop using texts as examples."""
    name, chosen = request_name(library, request), set(request.ids)
    with writing_topic(library, request.topic, request.by) as view:
        if (number := receipts.find(view.db, name)) is None:
            change = history.new_change(view, "Removed text")
            change.entries = [Entry(each, "text", "") for each in judgements.texts(view) if each in chosen]
            number = editing.commit(view, change, name)
        return editing.saved(view, number)


def shown_texts(view: View) -> list[TextExample]:
    texts = ((record.pmid, _text(record)) for record in text_records(view))
    return [TextExample(id=n, title=text.partition("\n")[0][:_TITLE_LENGTH], text=text) for n, text in texts]


def text_entries(view: View, records: Sequence[Record]) -> list[Entry]:
    """Keeps those that the topic lacks as its own records. Only for the holder of its lock."""
    held = set(map(_text, text_records(view)))
    new = {text: record for record in records if (text := _text(record)) not in held}
    if len(held) + len(new) > MAX_TEXTS:
        raise UserError(f"A topic holds at most {MAX_TEXTS:,} texts.")
    numbered = enumerate(new.values(), own_records.next_id(view))
    own = [OwnRecord(replace(record, pmid=number), is_text=True) for number, record in numbered]
    catalogue.make_room(view.db, view.topic)
    own_records.add(view, own)
    return [Entry(each.record.pmid, "text", "relevant") for each in own]


def _text(record: Record) -> str:
    return f"{record.title}\n{record.abstract}".strip()
