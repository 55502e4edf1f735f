"""The application as scripts and browsers meet it: a test client, a live server and Chromium."""

import os
import shutil
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
from fastapi.testclient import TestClient

from medsift.accounts.keys import issue_key
from medsift.accounts.people import account_names, add_account
from web.accounts.credentials import SESSION_COOKIE
from web.app import create_app
from web.server import listen, server_for

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MILLISECONDS = 30_000


def key_for(library, account, kind):
    """Adds the account if it is new. The first one is an administrator's."""
    if account not in account_names(library):
        add_account(library, account)
    return issue_key(library, account, kind)


def client_for(library, password=None, account=None, behind_proxy=False, **options):
    """A client that calls from this machine, as a script would."""
    options = {"base_url": "http://localhost", "client": ("127.0.0.1", 50000)} | options
    if account:
        options["headers"] = {"Authorization": f"Bearer {key_for(library, account, 'token')}"}
    return TestClient(create_app(library, password, behind_proxy=behind_proxy), **options)


@contextmanager
def live_server(library, password=None, **options):
    """Serve `library` on a free loopback port, and yield the address."""
    server = server_for(create_app(library, password, **options))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def launch_chromium():
    if os.environ.get("WINEPREFIX"):
        pytest.skip("needs a browser, which does not run under Wine")
    from playwright.sync_api import expect, sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)  # else Playwright's own
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="session")
def chromium():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def open_page(chromium):
    """`open_page(library)` serves it and gives a page on which `goto("/")` works.

    The test fails on a script error, a swap with no target, a breach of the content policy, or a request
    to another host.
    """
    faults = []

    def note_breach(message):
        if "Content Security Policy" in message.text or "htmx:oob" in message.text:
            faults.append(message.text)

    def block(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    with ExitStack() as stack:

        def open_page(library, password=None, account=None, **context_options):
            address = stack.enter_context(live_server(library, password))
            context = chromium.new_context(base_url=address, **context_options)
            stack.callback(context.close)
            if account:
                session = key_for(library, account, "session")
                context.add_cookies([{"name": SESSION_COOKIE, "value": session, "url": address}])
            context.set_default_timeout(PATIENCE_MILLISECONDS)
            context.route(lambda url: not url.startswith(address), block)
            context.on("weberror", lambda error: faults.append(str(error.error)))
            context.on("console", note_breach)
            return context.new_page()

        yield open_page
    assert faults == []


def ready(locator):
    """Playwright can act on a new page before its deferred scripts have run, and then nothing happens."""
    locator.first.wait_for()
    locator.page.wait_for_load_state()
    return locator
