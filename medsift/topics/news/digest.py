"""What is new in a topic, for reading elsewhere: an Atom feed, or a digest as HTML or plain text."""

import textwrap
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import PackageLoader

from indexer.errors import UserError
from medsift.library import Library
from medsift.references.export import Download, file_stem
from medsift.references.pubmed_links import record_url
from medsift.searching.show import detail
from medsift.tasks import task
from medsift.templating import template_environment
from medsift.topics.log.offering import offered
from medsift.topics.news.line import news_of
from medsift.topics.news.requests import DigestFormat, DigestRequest
from medsift.topics.news.upkeep import check_upkeep
from medsift.topics.screening.requests import QueueRequest
from medsift.topics.store.user_text import printable

MAX_DIGEST_RECORDS = 10_000

_MEDIA_TYPES: dict[DigestFormat, str] = {
    "html": "text/html",
    "txt": "text/plain",
    "atom": "application/atom+xml",
}


@dataclass(kw_only=True)
class Digest(Download):
    count: int  # of new records, whether or not they fitted
    shown: list[int]
    notices: int
    up_to: int  # pass it to `mark_read`


@offered("GET /{topic}/digest")
@task(DigestRequest)
def digest(library: Library, request: DigestRequest, *, page_url: str = "", feed_url: str = "") -> Digest:
    """Write the best of the new records, and the upkeep notices. It marks nothing as read."""
    snapshot, format = library.require_records(), request.format
    most = MAX_DIGEST_RECORDS if request.limit is None else min(request.limit, MAX_DIGEST_RECORDS)
    queue = QueueRequest(topic=request.topic, source="new", limit=most, by=request.by)
    news = news_of(library, queue)
    if news.line and news.line.above > most and "limit" not in request.model_fields_set:
        news = news_of(library, queue.model_copy(update={"limit": min(news.line.above, MAX_DIGEST_RECORDS)}))
    order, found = news.order, news.order.topic
    notices = check_upkeep(library, found.id, by=request.by).open
    arrivals = map(_time, snapshot.arrival_stamps(order.ids).tolist())
    # A feed reader shows an entry once for each id, so these must outlast a new name or address.
    feed_id = uuid.uuid5(uuid.NAMESPACE_URL, f"medsift:topic:{found.id}:{found.created_at}")
    text = _TEMPLATES.get_template(f"digest.{format}").render(
        topic=found,
        count=order.count,
        line=news.line,
        ranked=order.ranking is not None,
        records=list(zip(map(detail, snapshot.records(order.ids)), arrivals, strict=True)),
        notices=notices,
        updated=_time(snapshot.latest_arrival) if snapshot.latest_arrival else found.created_at or _time(0),
        feed_id=feed_id.urn,
        entry_id=lambda name: uuid.uuid5(feed_id, str(name)).urn,
        page_url=page_url,
        feed_url=feed_url,
    )
    return Digest(
        filename=f"{file_stem(found.name)}-new.{format}",
        media_type=f"{_MEDIA_TYPES[format]}; charset=utf-8",
        chunks=iter([printable(text).encode()]),
        count=order.count,
        shown=order.ids.tolist(),
        notices=len(notices),
        up_to=snapshot.latest_arrival,
    )


def digest_format_of(path: Path) -> DigestFormat:
    for format in _MEDIA_TYPES:
        if path.suffix.lower() == f".{format}":
            return format
    raise UserError(f"End the digest's name in .html, .txt or .atom, not {path.name[-40:]}.")


def _time(stamp: int) -> str:
    return datetime.fromtimestamp(stamp / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


_TEMPLATES = template_environment(PackageLoader("medsift.topics.news"))
_TEMPLATES.globals.update(record_url=record_url, shorten=textwrap.shorten)
