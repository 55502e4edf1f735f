"""Worker processes, for building. Most of that work holds the GIL."""

import gc
import os
import signal
import threading
import time

import psutil
from loky import ProcessPoolExecutor

from indexer.threads import CORES

# One Tantivy writer takes in what about six workers produce, and each worker may need 400 MB.
WORKERS = min(CORES, 6)
WORKER_DIED = "A worker process died, perhaps for lack of memory. Run the command again."


def worker_pool() -> ProcessPoolExecutor:
    """Unlike multiprocessing, loky does not run the user's script again in each worker."""
    return ProcessPoolExecutor(WORKERS, initializer=_start_worker, initargs=(os.getpid(),))


def _start_worker(parent_id: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.set_threshold(100_000)  # records hold no cycles
    threading.Thread(target=_die_with_parent, args=(parent_id,), daemon=True).start()


def _die_with_parent(parent_id: int) -> None:
    try:
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)
