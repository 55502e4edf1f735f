"""The gate that every request passes: who may ask, from where, and how much they may send."""

import base64
import binascii
import re
from urllib.parse import quote, unquote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from indexer.errors import UserError
from medsift.accounts import GUEST
from medsift.addresses import is_loopback
from web.accounts.credentials import SESSION_COOKIE, Credentials, TooManyGuessesError, Visitor
from web.errors import error_response

MEGABYTE = 1 << 20
MAX_BODY_BYTES = 8 * MEGABYTE
MAX_UPLOAD_BYTES = 101 * MEGABYTE  # a file of 100 MB and the form around it
UPLOAD_TYPES = ("multipart/form-data", "application/octet-stream")
READING_METHODS = ("GET", "HEAD")
ACCOUNT_HEADER = "medsift-account"  # in which a page says whose it is, since all tabs share one session
SIGN_IN_PATH = "/sign-in"
INVITATION_PATH = "/invitation"
TOO_MANY_GUESSES = "Too many wrong passwords. Wait a minute and try again."

RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # "no-referrer" would blank the Origin of our own forms
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",  # so that Back never shows stale ticks
}
_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?", re.IGNORECASE)


class Gate:
    """ASGI middleware. With no accounts and no password, the server is for this machine alone."""

    def __init__(self, app: ASGIApp, credentials: Credentials, behind_proxy: bool) -> None:
        self._behind_proxy = behind_proxy
        self._app = app
        self._credentials = credentials

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in RESPONSE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(_as_forwarded(scope, self._behind_proxy))
        request.state.account = GUEST  # the least rights, until the visitor is known
        answer = self._refusal(request) or RequestBodyLimitMiddleware(self._app, _body_limit(request))
        await answer(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        credentials = self._credentials
        if not credentials.are_needed and not _is_local(request):
            message = (
                "This server answers only on its own machine, as localhost. To share it, add an account."
            )
            return error_response(request, 403, message)
        if _is_cross_site(request):
            return error_response(request, 403, "Refused a request that came from another web site.")
        try:
            if not _is_public(request):
                visitor = _visitor(request, credentials) if credentials.are_needed else Visitor(None)
                if visitor is None:
                    return _ask_to_sign_in(request)
                request.state.account = visitor.account
        except UserError as error:
            return error_response(request, 503, str(error))
        except TooManyGuessesError:
            return error_response(request, 429, TOO_MANY_GUESSES)
        meant = request.headers.get(ACCOUNT_HEADER)
        if meant is not None and not _is_public(request) and unquote(meant) != (request.state.account or ""):
            return error_response(
                request, 403, "Someone else has signed in since this page was opened. Reload it."
            )
        request.state.admitted = not (_is_public(request) or _is_feed(request))  # may see the site's frame
        length, limit = request.headers.get("content-length", ""), _body_limit(request)
        if length.isdecimal() and int(length) > limit:
            message = (
                f"The request is too large. The limit is {MAX_UPLOAD_BYTES // MEGABYTE - 1} MB for an "
                f"uploaded file and {MAX_BODY_BYTES // MEGABYTE} MB for anything else."
            )
            return error_response(request, 413, message)
        return None


def client_address(request: Request) -> str:
    return request.client.host if request.client else ""


def _as_forwarded(scope: Scope, behind_proxy: bool) -> Scope:
    """A false scheme harms only its sender, but a false address would evade the throttle."""
    request = Request(scope)
    if is_loopback(client_address(request)):
        if request.headers.get("x-forwarded-proto") == "https":
            scope["scheme"] = "https"
        if behind_proxy and (forwarded := _forwarded_for(request)):
            scope["client"] = (forwarded[-1], 0)  # the last is our proxy's own word
    return scope


def _forwarded_for(request: Request) -> list[str]:
    return ",".join(request.headers.getlist("x-forwarded-for")).replace(",", " ").split()


def _body_limit(request: Request) -> int:
    is_upload = request.headers.get("content-type", "").lower().startswith(UPLOAD_TYPES)
    return MAX_UPLOAD_BYTES if is_upload and not _is_public(request) else MAX_BODY_BYTES


def _is_local(request: Request) -> bool:
    """A foreign Host means DNS rebinding; a foreign client, a proxy or a server started some other way."""
    host = _HOST.fullmatch(request.headers.get("host", ""))
    clients = [client_address(request), *_forwarded_for(request)]
    return bool(host and all(map(is_loopback, [host["ipv6"] or host["name"], *clients])))


def _is_cross_site(request: Request) -> bool:
    """Browsers say where a request comes from and scripts do not. Other sites may only link to us."""
    reading = request.method in READING_METHODS
    if site := request.headers.get("sec-fetch-site"):
        followed_link = reading and request.headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not followed_link and not _is_feed(request)
    origin = request.headers.get("origin")
    return not reading and origin is not None and origin.partition("://")[2] != request.headers.get("host")


def _is_public(request: Request) -> bool:
    path = request.scope["path"]
    return path in (SIGN_IN_PATH, INVITATION_PATH) or path.startswith("/static/")


def _is_feed(request: Request) -> bool:
    return request.method in READING_METHODS and request.scope["path"].endswith(".atom")


def _visitor(request: Request, credentials: Credentials) -> Visitor | None:
    if visitor := credentials.by_session(request.cookies.get(SESSION_COOKIE, "")):
        return visitor
    key = request.query_params.get("key", "")
    if _is_feed(request) and (visitor := credentials.by_feed_key(key, request.scope["path"])):
        return visitor
    token = _offered_token(request.headers.get("authorization", ""))
    return None if token is None else credentials.by_token(token, client_address(request))


def _offered_token(authorization: str) -> str | None:
    scheme, _, value = authorization.partition(" ")
    try:
        if scheme.lower() == "bearer":
            return value.encode("latin-1").strip().decode()  # Starlette reads header bytes as Latin-1
        if scheme.lower() == "basic":
            return base64.b64decode(value).decode().partition(":")[2]
    except (binascii.Error, ValueError):
        pass
    return None


def _ask_to_sign_in(request: Request) -> Response:
    path = request.scope["path"]
    if path.startswith("/api/") or _is_feed(request):
        response = error_response(
            request, 401, "Send your token, or this server's shared password, as a bearer token."
        )
        response.headers["WWW-Authenticate"] = f'{"Basic" if _is_feed(request) else "Bearer"} realm="medsift"'
        return response
    if "hx-request" in request.headers:
        return error_response(request, 401, "You are signed out, so nothing was saved. Reload to sign in.")
    query = request.scope["query_string"].decode("latin-1")
    back = quote(path) + (query and f"?{query}") if request.method in READING_METHODS else "/"
    return RedirectResponse(f"{SIGN_IN_PATH}?{urlencode({'back': back})}", 303)
