"""Signing in to and out of a shared server, and accepting an invitation."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from indexer.errors import NotFoundError, UserError
from medsift.accounts import keys
from medsift.accounts.passwords import set_password
from medsift.library import Library
from web.accounts.credentials import SESSION_COOKIE, TooManyGuessesError
from web.accounts.gate import INVITATION_PATH, SIGN_IN_PATH, TOO_MANY_GUESSES, client_address
from web.common import CurrentLibrary, redirect
from web.templating import render

router = APIRouter()

Text = Annotated[str, Form()]
# Browsers read "//host" and "/\host" as another site, and skip tabs and line breaks.
_OWN_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")


@router.get(SIGN_IN_PATH)
async def sign_in_page(request: Request, back: str = "/") -> Response:
    if not request.app.state.credentials.are_needed:
        return redirect(request, "/")
    return render(request, "accounts/sign_in.html", back=back)


@router.post(SIGN_IN_PATH)
def sign_in(request: Request, name: Text = "", password: Text = "", back: Text = "/") -> Response:
    credentials = request.app.state.credentials
    if not credentials.are_needed:
        return redirect(request, "/")
    status = 401
    error = "The name or the password is wrong." if credentials.has_accounts else "That is not the password."
    try:
        if session := credentials.sign_in(name, password, client_address(request), device_of(request)):
            return signed_in(request, session, back if _OWN_ADDRESS.fullmatch(back) else "/")
    except TooManyGuessesError:
        status, error = 429, TOO_MANY_GUESSES
    return render(request, "accounts/sign_in.html", status_code=status, back=back, name=name, error=error)


@router.post("/sign-out")
def sign_out(request: Request, library: CurrentLibrary) -> Response:
    keys.withdraw_secret(library, request.cookies.get(SESSION_COOKIE, ""))
    response = redirect(request, SIGN_IN_PATH)
    response.delete_cookie(SESSION_COOKIE)
    return response


@router.get(INVITATION_PATH)
def invitation_page(request: Request, library: CurrentLibrary, key: str = "") -> Response:
    return render(request, "accounts/invitation.html", name=_invited(library, key), key=key)


@router.post(INVITATION_PATH)
def accept_invitation(
    request: Request, library: CurrentLibrary, key: Text = "", password: Text = ""
) -> Response:
    name = _invited(library, key)
    try:
        set_password(library, name, password)
    except UserError as error:
        return render(
            request, "accounts/invitation.html", status_code=400, name=name, key=key, error=str(error)
        )
    return signed_in(request, keys.issue_key(library.for_account(name), name, "session", device_of(request)))


def signed_in(request: Request, session: str, address: str = "/") -> Response:
    response, secure = redirect(request, address), request.url.scheme == "https"
    response.set_cookie(SESSION_COOKIE, session, keys.LIFETIMES["session"], secure=secure, httponly=True)
    return response


def device_of(request: Request) -> str:
    """Enough for a person to tell their sessions apart."""
    agent = request.headers.get("user-agent", "")
    browser = next((name for name in ("Firefox", "Edg", "Chrome", "Safari") if name in agent), "A browser")
    return f"{'Edge' if browser == 'Edg' else browser} at {client_address(request)}"


def _invited(library: Library, key: str) -> str:
    if name := keys.holder_of(library, key, "invitation"):
        return name
    raise NotFoundError("This invitation has been used, or has run out. Sign in, or ask for a new one.")
