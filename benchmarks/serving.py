"""A real `medsift serve` process on loopback, for benchmarks."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMAND = [sys.executable, "-m", "medsift"]


@contextmanager
def serving(data: Path, **environment: str) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """The server's address and its process."""
    command = [*COMMAND, "serve", "--port", "0", "--data", str(data)]
    inherited = {name: value for name, value in os.environ.items() if name != "MEDSIFT_PASSWORD"}
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch) / "log"
        with (
            log.open("w") as errors,
            subprocess.Popen(command, stderr=errors, env=inherited | environment) as server,
        ):
            try:
                while not (address := re.search(r"http://\S+/", log.read_text())):
                    if server.poll() is not None:
                        sys.exit(log.read_text())
                    time.sleep(0.02)
                yield address[0], server
            finally:
                server.terminate()
