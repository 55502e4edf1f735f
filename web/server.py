"""Running the application: the listening socket, Uvicorn's settings, and the work that starts beside it."""

import ctypes
import errno
import gc
import platform
import socket
import sys
import time
import warnings
import webbrowser
from contextlib import suppress
from functools import partial
from threading import Event, Thread

import uvicorn
from fastapi import FastAPI

from indexer.errors import DamagedError, RebuildNeededError, UserError
from indexer.progress import supervisor
from indexer.snapshot.inspection import inspect_new_segments
from medsift.data.jobs import prepare, stop_preparing
from medsift.data.mesh import prepare_marking
from medsift.data.nightly import start_nightly
from medsift.library import Library
from medsift.ranking.rank import warm_up
from medsift.searching.warming import warm_up_searches
from web.app import create_app
from web.pacing import TURNS

MAX_HEADER_BYTES = 2 << 20  # a pasted strategy travels in the address
WARM_UP_WAIT_SECONDS = 1.5
WARM_UP_EVERY_SECONDS = 2
# Saving a judgement yields to other threads at each SQLite call. Beside a long job, each would cost 5 ms.
THREAD_SWITCH_SECONDS = 0.0005
# A ranking makes some 30,000 lists and no cycles. At Python's 700, every third paid for a full collection.
OBJECTS_BETWEEN_COLLECTIONS = 50_000
_M_ARENA_MAX = -8  # from glibc's malloc.h


def run_server(
    library: Library, host: str, port: int, password: str | None, *, behind_proxy: bool, open_browser: bool
) -> None:
    """Serve until interrupted."""
    _share_heaps()
    with listen(host, port) as listener:
        server = server_for(create_app(library, password, behind_proxy=behind_proxy))
        _warm_up(library)
        start_nightly(library)
        address = _address(host, listener.getsockname()[1])
        print(f"Serving {_holdings(library)} at {address} (Ctrl+C stops it)", file=sys.stderr, flush=True)
        if open_browser:
            Thread(target=webbrowser.open, args=[address], name="browser", daemon=True).start()
        sys.setswitchinterval(THREAD_SWITCH_SECONDS)
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        # FastAPI hides this harmless warning itself, but in a way that other threads can undo.
        warnings.filterwarnings("ignore", "The 'alias' attribute with value")
        try:
            server.run([listener])
        finally:
            stop_preparing(library)


def server_for(application: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        application,
        log_level="warning",  # also keeps queries and feed keys out of the log
        http="h11",
        h11_max_incomplete_event_size=MAX_HEADER_BYTES,
        ws="none",
        proxy_headers=False,  # the gate decides whether to believe them
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(f"Port {port} is in use. Choose another with --port.") from None
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    # Connections inherit this. Without it, answers on a kept connection wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _share_heaps() -> None:
    """glibc gives threads up to eight heaps a core, and each keeps much of what its largest request freed."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, TURNS)


def _holdings(library: Library) -> str:
    try:
        return f"{library.snapshot().size:,} records"
    except (DamagedError, RebuildNeededError):  # the Data page can mend it
        return "a data folder that needs a rebuild"


def _address(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/"


def _warm_up(library: Library) -> None:
    """Loading compiled kernels is quick. Compiling them is not, and goes on while the user searches."""
    warmed = Event()

    def follow_updates() -> None:
        warm = None
        supervisor.set(partial(prepare, library, is_patient=True))
        while True:
            with suppress(UserError):  # the first real ranking will report it
                if (name := library.snapshot().name) != warm:
                    warm = name
                    warm_up(library)
                    warm_up_searches(library)
                    warmed.set()
                    prepare_marking(library)
                    inspect_new_segments(library.snapshot())
            warmed.set()
            time.sleep(WARM_UP_EVERY_SECONDS)

    Thread(target=follow_updates, name="warm-up", daemon=True).start()
    warmed.wait(WARM_UP_WAIT_SECONDS)
