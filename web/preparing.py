"""A request may need a column that the index lacks. A job builds it, and the request waits for a while."""

from functools import partial

from starlette.types import ASGIApp, Receive, Scope, Send

from indexer.progress import supervisor
from medsift.data.jobs import prepare
from medsift.library import Library

WAIT_SECONDS = 20  # enough for some 200,000 records


class Preparing:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, library: Library) -> None:
        self._app, self._library = app, library

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        supervisor.set(partial(prepare, self._library, seconds=WAIT_SECONDS))
        await self._app(scope, receive, send)
