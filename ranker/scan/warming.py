"""Read into the page cache what a scan will need, so that no ranking waits for the disk."""

import mmap

import numpy as np
import psutil

from indexer.snapshot.snapshot import Snapshot
from ranker.scan.shapes import shapes_of


def page_in(snapshot: Snapshot) -> None:
    """The default model's arrays, the smallest first, for as long as they fit in most of the free memory.

    A scan reads the small ones throughout. The largest hold the rows' features, and it reads few of those.
    """
    arrays: list[np.ndarray] = []
    for segment in snapshot.segments:
        shapes_of(segment)
        columns = (segment.store.columns[name] for name in ("pmid", "sorted_pmids", "sorted_rows"))
        arrays += [*segment.files.stream(), *columns]
    room = 0.7 * psutil.virtual_memory().available
    for array in sorted(arrays, key=lambda array: array.nbytes):
        if (room := room - array.nbytes) < 0:
            return
        array.reshape(-1).view(np.uint8)[:: mmap.PAGESIZE].sum()
