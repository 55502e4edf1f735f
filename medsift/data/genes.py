"""Load HGNC's table of human genes, and say whether it is loaded."""

import gzip
import io
import os
import zlib
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from indexer.entities import hgnc
from indexer.errors import BadFileError, UserError
from indexer.progress import NoProgress, Progress
from medsift.accounts import require_administrator
from medsift.data.mesh import prepare_marking
from medsift.data.requests import LoadGenesRequest
from medsift.files import read_file
from medsift.library import Library
from medsift.references.reading import MAX_FILE_BYTES, read_table
from medsift.tasks import task


@dataclass(kw_only=True)
class GenesStatus:
    genes: int  # 0 until the table is loaded


@task(LoadGenesRequest)
def load_genes(
    library: Library, request: LoadGenesRequest, *, progress: Progress | None = None
) -> GenesStatus:
    """Load HGNC's complete set, so that genes are marked. With no file, say how many are loaded."""
    if request.path and request.download:
        raise UserError("Give either HGNC's file or --download.")
    if not (request.path or request.download):
        return genes_status(library)
    require_administrator(library)
    library.folder.editions()  # refuses the folder of a newer release
    name = str(request.path or "HGNC's file")
    data = read_file(request.path, MAX_FILE_BYTES) if request.path else _downloaded(progress or NoProgress())
    rows = read_table(_unpacked(data, name), name, hgnc.is_header)
    count = hgnc.store(library.path, rows, name)
    prepare_marking(library)
    return GenesStatus(genes=count)


def genes_status(library: Library) -> GenesStatus:
    path = hgnc.stored_file(library.path)
    return GenesStatus(genes=len(hgnc.stored_lines(path)) if path else 0)


def _downloaded(progress: Progress) -> bytes:
    from indexer.nlm.connection import Connection  # httpx is slow to import
    from indexer.nlm.downloads import ticking

    folder, _, name = os.environ.get("MEDSIFT_HGNC", hgnc.ADDRESS).rpartition("/")
    with closing(Connection(folder)) as connection:
        read = partial(connection.retrying, partial(connection.read, name, MAX_FILE_BYTES))
        return ticking(read, lambda: progress.update(0, None, f"Getting {name}"))


def _unpacked(data: bytes, name: str) -> bytes:
    try:
        return gzip.open(io.BytesIO(data)).read(MAX_FILE_BYTES + 1) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error):
        raise BadFileError(f"Cannot read {name}: it is damaged or cut short. Download it again.") from None
