"""The Account page: a person's password, sessions and tokens, and the administrator's list of people."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response

from indexer.errors import NotFoundError, UserError
from medsift.accounts import GUEST, is_administrator, keys, passwords
from medsift.accounts.passwords import check_password_rules, set_password
from medsift.accounts.people import add_account, close_account, list_accounts
from medsift.library import Library
from medsift.tasks import MAX_COUNT
from web.accounts.credentials import SESSION_COOKIE, TooManyGuessesError
from web.accounts.gate import INVITATION_PATH, SIGN_IN_PATH, TOO_MANY_GUESSES, client_address
from web.accounts.pages import Text, device_of, signed_in
from web.common import CurrentLibrary, redirect
from web.templating import render, url


def own_name(library: CurrentLibrary) -> str:
    if library.account is None or library.account == GUEST:
        raise NotFoundError("You are not signed in to an account.")
    return library.account


router = APIRouter(prefix="/account", dependencies=[Depends(own_name)])
OwnName = Annotated[str, Depends(own_name)]


@router.get("")
def account_page(request: Request, library: CurrentLibrary, changed: bool = False) -> Response:
    return _page(request, library, changed=changed)


@router.post("/password")
def change_password(
    request: Request, library: CurrentLibrary, name: OwnName, old: Text = "", new: Text = ""
) -> Response:
    check_password_rules(new, "The new password")
    try:
        if not request.app.state.credentials.sign_in(name, old, client_address(request), ""):
            raise UserError("That is not your present password.")
    except TooManyGuessesError:
        raise UserError(TOO_MANY_GUESSES) from None
    set_password(library, name, new)
    session = keys.issue_key(library, name, "session", device_of(request))
    return signed_in(request, session, "/account?changed=1")


@router.post("/tokens")
def make_token(request: Request, library: CurrentLibrary, name: OwnName, label: Text = "") -> Response:
    return _page(request, library, token=keys.issue_key(library, name, "token", label.strip() or "A script"))


@router.post("/withdraw")
def withdraw(
    request: Request, library: CurrentLibrary, key: Annotated[int, Form(ge=0, le=MAX_COUNT)]
) -> Response:
    keys.withdraw_own_key(library, key)
    return redirect(request, "/account")


@router.post("/withdraw-all")
def withdraw_all(request: Request, library: CurrentLibrary, name: OwnName) -> Response:
    keys.withdraw_all_keys(library, name)
    return redirect(request, SIGN_IN_PATH)


@router.post("/people")
def add_person(
    request: Request, library: CurrentLibrary, name: Text = "", administrator: Annotated[bool, Form()] = False
) -> Response:
    return invite(request, library, add_account(library, name, administrator=administrator))


@router.post("/people/invite")
def invite(request: Request, library: CurrentLibrary, name: Text = "") -> Response:
    path = url(INVITATION_PATH, key=passwords.invite(library, name))
    return _page(request, library, invited=name, invitation=str(request.base_url).rstrip("/") + path)


@router.post("/people/close")
def close_person(request: Request, library: CurrentLibrary, name: Text = "") -> Response:
    close_account(library, name)
    return redirect(request, "/account")


def _page(request: Request, library: Library, **context: Any) -> Response:
    return render(
        request,
        "accounts/account.html",
        name=library.account,
        keys=keys.own_keys(library, request.cookies.get(SESSION_COOKIE, "")),
        people=list_accounts(library) if is_administrator(library) else [],
        date_of=date.fromtimestamp,
        **context,
    )
