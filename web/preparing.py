"""A job builds any column that a request needs and the index lacks. On a small index the request waits."""

from functools import partial

from starlette.types import ASGIApp, Receive, Scope, Send

from indexer.progress import supervisor
from medsift.data.jobs import prepare
from medsift.library import Library


class Preparing:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, library: Library) -> None:
        self._app, self._library = app, library

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        supervisor.set(partial(prepare, self._library))
        await self._app(scope, receive, send)
