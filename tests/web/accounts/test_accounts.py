import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from indexer.errors import UserError
from medsift.accounts import keys
from medsift.accounts.database import FILE_NAME
from medsift.accounts.passwords import is_password, set_password
from medsift.accounts.people import Account, add_account, close_account, list_accounts
from medsift.cli.main import build_app
from medsift.library import Library
from tests.support.browser import client_for
from web.accounts.credentials import MAX_WRONG_GUESSES, SESSION_COOKIE

PASSWORD = "correct hörse battery"


@pytest.fixture
def lab(tmp_path):
    library = Library(tmp_path / "data")
    add_account(library, "lead")
    add_account(library, "screener")
    return library


def status(library, path="/api/status", password=None, **headers):
    return client_for(library, password, follow_redirects=False).get(path, headers=headers).status_code


def test_the_first_account_makes_a_running_server_ask_everyone_to_sign_in(tmp_path):
    library = Library(tmp_path)
    client = client_for(library)
    assert client.get("/api/status").status_code == 200
    add_account(library, "Lead")
    assert list_accounts(library) == [Account("lead", administrator=True, closed=False, has_password=False)]
    assert client.get("/api/status").status_code == 401
    (tmp_path / FILE_NAME).write_bytes(b"damaged" * 100)
    assert client.get("/api/status", auth=("lead", "token")).status_code == 503
    (tmp_path / FILE_NAME).unlink()
    assert client.get("/api/status").status_code == 401


@pytest.mark.parametrize("name", ["", "two words", "guest", "LEAD", "a/b", "-x", "x" * 65])
def test_a_name_is_plain_and_new(lab, name):
    with pytest.raises(UserError):
        add_account(lab, name)


def test_the_file_holds_no_secret_in_the_clear(lab):
    set_password(lab, "lead", PASSWORD)
    secrets = [PASSWORD, *(keys.issue_key(lab, "lead", kind) for kind in ("session", "token", "invitation"))]
    stored = (lab.path / FILE_NAME).read_bytes()
    assert [secret for secret in secrets if secret.encode() in stored] == []
    assert b"$argon2id$" in stored
    assert is_password(lab, " Lead", "correct ho\N{COMBINING DIAERESIS}rse battery")
    assert not any(is_password(lab, *pair) for pair in [("lead", "wrong"), ("screener", ""), ("nobody", "")])


def test_a_secret_serves_only_as_its_own_kind_and_for_its_time(lab):
    made = {kind: keys.issue_key(lab, "lead", kind) for kind in ("session", "token", "invitation")}
    assert [status(lab, Authorization=f"Bearer {secret}") for secret in made.values()] == [401, 200, 401]
    assert [status(lab, Cookie=f"{SESSION_COOKIE}={secret}") for secret in made.values()] == [200, 401, 401]
    assert [status(lab, f"/invitation?key={secret}") for secret in made.values()] == [404, 404, 200]
    with closing(sqlite3.connect(lab.path / FILE_NAME)) as db, db:
        db.execute("UPDATE keys SET expires_at = expires_at - 31 * 24 * 3600")
    assert [keys.holder_of(lab, secret, kind) for kind, secret in made.items()] == [None, "lead", None]


@pytest.mark.parametrize("withdraw", [keys.withdraw_all_keys, close_account])
def test_withdrawing_ends_sessions_tokens_and_feed_keys(lab, withdraw):
    session, token = (keys.issue_key(lab, "screener", kind) for kind in ("session", "token"))
    feed = keys.feed_key(lab, "screener", "/a.atom")

    def holders():
        return [
            keys.holder_of(lab, session, "session"),
            keys.holder_of(lab, token, "token"),
            keys.feed_key_holder(lab, feed, "/a.atom"),
        ]

    assert holders() == ["screener"] * 3
    assert keys.feed_key_holder(lab, feed, "/b.atom") is None
    assert keys.feed_key_holder(lab, feed.replace("screener", "lead"), "/a.atom") is None
    withdraw(lab, "screener")
    assert holders() == [None] * 3


def test_signing_out_withdraws_the_session_itself(lab):
    set_password(lab, "screener", PASSWORD)
    client = client_for(lab)
    client.post("/sign-in", data={"name": "Screener", "password": PASSWORD})
    cookie = f"{SESSION_COOKIE}={client.cookies[SESSION_COOKIE]}"
    assert status(lab, Cookie=cookie) == 200
    client.post("/sign-out")
    assert status(lab, Cookie=cookie) == 401


def test_only_an_administrator_manages_people(lab):
    screener = client_for(lab, account="screener")
    for path, name in [("people", "new"), ("people/invite", "lead"), ("people/close", "lead")]:
        assert screener.post(f"/account/{path}", data={"name": name}).status_code == 403
    token = keys.issue_key(lab, "lead", "token")
    screener.post("/account/withdraw", data={"key": keys.own_keys(lab.for_account("lead"))[0].id})
    assert keys.holder_of(lab, token, "token") == "lead"


def test_beside_accounts_the_shared_password_lets_in_a_guest(lab):
    bearer = {"Authorization": "Bearer a shared password"}
    assert status(lab, password="a shared password", **bearer) == 200
    assert status(lab, "/account", password="a shared password", **bearer) == 404


@pytest.mark.parametrize(("behind_proxy", "last"), [(False, 429), (True, 401)])
def test_a_forwarded_address_evades_the_throttle_only_behind_a_declared_proxy(tmp_path, behind_proxy, last):
    client = client_for(Library(tmp_path), PASSWORD, behind_proxy=behind_proxy)
    guesses = [
        client.get("/api/status", auth=("", "wrong"), headers={"X-Forwarded-For": f"192.0.2.{number}"})
        for number in range(MAX_WRONG_GUESSES + 1)
    ]
    assert guesses[-1].status_code == last


def test_a_proxy_does_not_open_a_server_that_has_no_password(tmp_path):
    assert status(Library(tmp_path), **{"X-Forwarded-For": "192.0.2.1"}) == 403


def test_the_commands_add_an_account_and_its_token(tmp_path):
    def run(*arguments, text=None):
        return (
            CliRunner()
            .invoke(build_app(), ["account", *arguments, "--data", str(tmp_path)], input=text)
            .stdout
        )

    run("add", "lead", "--password-file", "-", text=f"{PASSWORD}\r\n")
    assert run("list") == "lead (administrator)\n"
    assert is_password(Library(tmp_path), "lead", PASSWORD)
    assert keys.holder_of(Library(tmp_path), run("token", "lead").strip(), "token") == "lead"


def test_an_invitation_is_made_and_used_once_in_the_browser(lab, open_page):
    page = open_page(lab, account="lead")
    page.goto("/account")
    page.get_by_label("Name of a new account").fill("Second")
    page.get_by_role("button", name="Invite", exact=True).click()
    link = page.locator("#secret").inner_text()
    page.get_by_role("banner").get_by_role("link", name="lead").click()
    page.get_by_role("main").get_by_role("button", name="Sign out").click()
    page.goto(link)
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("banner").get_by_role("link", name="second").click()
    page.get_by_role("button", name="Make a token").dblclick()
    token = page.locator("#secret").inner_text()
    assert keys.holder_of(lab, token, "token") == "second"
    expect(page.get_by_role("heading", name="People")).to_have_count(0)
    page.goto(link)
    expect(page.get_by_role("main")).to_contain_text(re.compile("has been used"))


def test_a_reset_ends_every_old_way_in_at_once(lab):
    set_password(lab, add_account(lab, "eva"), PASSWORD)
    held = {kind: keys.issue_key(lab, "eva", kind) for kind in ("session", "token")}
    feed = keys.feed_key(lab, "eva", "/feed")
    assert client_for(lab, account="lead").post("/account/people/invite", data={"name": "eva"}).is_success
    assert [keys.holder_of(lab, secret, kind) for kind, secret in held.items()] == [None, None]
    assert not is_password(lab, "eva", PASSWORD) and not keys.feed_key_holder(lab, feed, "/feed")
