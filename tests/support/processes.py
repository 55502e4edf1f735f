"""Run the real command line in a child process that is killed, or whose disk fills, at a chosen point.

Children are forked from one process that has done the imports, which makes each run cheap.
"""

import itertools
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from medsift.cli.main import main

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "shutil.rmtree"}
_PATIENCE_SECONDS = 120

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["pytest", "tests.support.warm_command"])


class Ending(NamedTuple):
    code: int  # -9 if killed
    errors: str


def run_command(arguments, *, kill_at=None, delay=0.0, file_size_limit=None):
    """Kill it just before its file change number `kill_at` or, to get inside Tantivy, `delay` later."""
    receiver, sender = _context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as scratch, receiver:
        errors = Path(scratch) / "errors"
        settings = [list(map(str, arguments)), kill_at, delay, file_size_limit, sender, errors]
        child = _context.Process(target=_child, args=settings)
        child.start()
        sender.close()
        if receiver.poll(_PATIENCE_SECONDS) and _was_signalled(receiver):
            time.sleep(delay)
            child.kill()
        child.join(_PATIENCE_SECONDS)
        if child.is_alive():
            child.kill()
            raise TimeoutError(arguments)
        return Ending(child.exitcode, errors.read_text())


def _was_signalled(receiver):
    try:
        return receiver.recv()
    except EOFError:
        return False


def _child(arguments, kill_at, delay, file_size_limit, sender, errors):
    os.dup2(os.open(errors, os.O_WRONLY | os.O_CREAT), 2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if file_size_limit is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, file_size_limit))
    changes = itertools.count()

    def on_event(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in _CHANGES) and next(changes) == kill_at:
            sender.send(True) if delay else os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(on_event)
    main(arguments)
