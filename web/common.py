"""What every route module needs."""

from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse

from medsift.library import Library
from web.templating import feed_url, render, url

__all__ = ["CurrentLibrary", "attachment", "feed_url", "is_htmx", "library", "redirect", "render", "url"]


async def library(request: Request) -> Library:
    return request.app.state.library


CurrentLibrary = Annotated[Library, Depends(library)]


def is_htmx(request: Request) -> bool:
    return "hx-request" in request.headers


def redirect(request: Request, address: str) -> Response:
    """Send the browser on after a write, whether htmx or a plain form made it."""
    if is_htmx(request):
        return Response(status_code=204, headers={"HX-Redirect": address})
    return RedirectResponse(address, 303)


def attachment(filename: str) -> dict[str, str]:
    """Headers that make a response a download. Any text is safe as the name."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(filename, safe='')}"}
