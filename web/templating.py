"""Jinja, with the filters and globals that every template may use."""

from datetime import date
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode
from zlib import crc32

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, FileSystemLoader, PrefixLoader

from indexer.errors import UserError
from indexer.query.edit import clause
from indexer.records.record import is_local
from medsift.accounts import is_administrator
from medsift.data.status import Status, status
from medsift.library import Library
from medsift.overview import plots
from medsift.plurals import counted
from medsift.references.pubmed_links import record_url
from medsift.references.writing import FORMATS
from medsift.searching.authors import author_clause, author_label
from medsift.templating import template_environment
from web.marks import marked, with_code

_WEB_FOLDER = Path(__file__).parent
STATIC_FOLDER = _WEB_FOLDER / "static"


def render(request: Request, template: str, /, *, status_code: int = 200, **context: Any) -> HTMLResponse:
    return HTMLResponse(environment.get_template(template).render(context, request=request), status_code)


def request_library(request: Request) -> Library:
    """The library as this request sees it: one snapshot, and the account that the gate let in."""
    if not hasattr(request.state, "library"):
        server = request.app.state
        asking = server.library.for_account(request.state.account, is_shared=server.credentials.are_needed)
        request.state.library = asking.for_request()
    return request.state.library


def url(path: str, /, **parameters: object) -> str:
    """`path` with a query string, leaving out parameters that are empty."""
    given = {name: value for name, value in parameters.items() if value not in (None, "", [], ())}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def feed_url(request: Request, path: str) -> str:
    """The full address of a feed, with its key on a shared server. `path` ends in `.atom`."""
    key = request.app.state.credentials.feed_key(request.state.account, path)
    return str(request.base_url).rstrip("/") + url(quote(path), key=key)


def data_status(request: Request) -> Status | None:
    """None if the data folder cannot be read, so that the page which says so can still be drawn."""
    try:
        return status(request_library(request))
    except UserError:
        return None


def static(name: str) -> str:
    """A static file's address, which changes with its content so that browsers can keep it."""
    path = STATIC_FOLDER / name
    return f"/static/{name}?v={_checksum(path, path.stat().st_mtime_ns)}"


@cache
def _checksum(path: Path, _modified: int) -> str:
    return f"{crc32(path.read_bytes()):08x}"


def number(value: float) -> str:
    return f"{value:,.0f}"


def short_number(count: int) -> str:
    """At most five characters, for narrow columns."""
    if count < 10_000:
        return number(count)
    return f"{count / 1e3:.0f}k" if count < 999_500 else f"{count / 1e6:.1f}M"


def percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


def day(value: int | str | date) -> str:
    """`14 Jan 2021`, from YYYYMMDD, ISO text or a date."""
    when = value if isinstance(value, date) else date.fromisoformat(str(value)[:10])
    return f"{when.day} {when:%b %Y}"


# `topics/desk.html` is in `web/topics/templates`, and a name with no folder is in `web/templates`.
_subjects = {folder.parent.name: FileSystemLoader(folder) for folder in _WEB_FOLDER.glob("*/templates")}
environment = template_environment(
    ChoiceLoader(
        [
            PrefixLoader(_subjects | {"plots": FileSystemLoader(plots.TEMPLATES)}),
            FileSystemLoader(_WEB_FOLDER / "templates"),
        ]
    )
)
environment.filters.update(
    number=number,
    short_number=short_number,
    counted=counted,
    percent=percent,
    day=day,
    marked=marked,
    with_code=with_code,
)
environment.globals.update(
    is_administrator=lambda request: is_administrator(request_library(request)),
    is_local=is_local,
    url=url,
    feed_url=feed_url,
    static=static,
    clause=clause,
    author_clause=author_clause,
    author_label=author_label,
    export_formats=FORMATS,
    record_url=record_url,
    data_status=data_status,
)
