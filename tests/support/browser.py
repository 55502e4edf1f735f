"""The application as scripts and browsers meet it: a test client, a live server and Chromium."""

import shutil
import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn
from fastapi.testclient import TestClient

from web.app import create_app

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MILLISECONDS = 30_000


def client_for(library, password=None, **options):
    """A client that calls from this machine, as a script would."""
    options = {"base_url": "http://localhost", "client": ("127.0.0.1", 50000)} | options
    return TestClient(create_app(library, password), **options)


@contextmanager
def live_server(library, password=None):
    """Serve `library` on a free loopback port, and yield the address."""
    server = uvicorn.Server(uvicorn.Config(create_app(library, password), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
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
    from playwright.sync_api import expect, sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.fail("The browser tests need Chromium on PATH.", pytrace=False)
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

    The test fails on a script error, a breach of the content policy, or a request to another host.
    """
    faults = []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def block(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    with ExitStack() as stack:

        def open_page(library, password=None, **context_options):
            address = stack.enter_context(live_server(library, password))
            context = chromium.new_context(base_url=address, **context_options)
            stack.callback(context.close)
            context.set_default_timeout(PATIENCE_MILLISECONDS)
            context.route(lambda url: not url.startswith(address), block)
            context.on("weberror", lambda error: faults.append(str(error.error)))
            context.on("console", note_breach)
            return context.new_page()

        yield open_page
    assert faults == []
