"""Get the MeSH vocabulary from NLM or a mirror: as part of an update, or by itself."""

from collections.abc import Collection
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from indexer.errors import UserError
from indexer.held_files import discard
from indexer.mesh import load_mesh
from indexer.nlm.archive import NLM_MESH, Listed, open_archive
from indexer.nlm.catalogue import newer_mesh
from indexer.nlm.downloads import ticking
from indexer.progress import NoProgress, Progress
from medsift.accounts import require_administrator
from medsift.data.mesh import MeshStatus, mesh_status, prepare_marking
from medsift.data.requests import FolderRequest
from medsift.data.update_plan import chosen_mirror
from medsift.library import Library
from medsift.tasks import task


@task(FolderRequest)
def update_mesh(
    library: Library,
    request: FolderRequest,
    *,
    mirror: str | Path | None = None,
    progress: Progress | None = None,
) -> MeshStatus:
    """Download the newest MeSH files and load them, even if that year's are loaded."""
    require_administrator(library)
    library.folder.editions()  # refuses the folder of a newer release
    chosen = chosen_mirror(library, mirror)
    with TemporaryDirectory(ignore_cleanup_errors=True) as downloads:
        if not load_newer_mesh(library, chosen, (), Path(downloads), progress or NoProgress()):
            raise UserError(no_mesh_files(chosen))
    prepare_marking(library)
    return mesh_status(library)


def load_newer_mesh(
    library: Library, mirror: str | None, held: Collection[str], downloads: Path, progress: Progress
) -> list[str]:
    """Returns the names of the files loaded. A mirror keeps them in its `mesh/` folder."""
    with closing(open_archive(mirror or NLM_MESH)) as archive:

        def tick(name: str = "the list of files") -> None:
            progress.update(0, None, archive.trouble or f"MeSH: getting {name}")

        def load(file: Listed) -> str:
            try:
                obtain = partial(archive.obtain, file, downloads, checksum=False)
                load_mesh(library.path, [ticking(obtain, partial(tick, file.name))], progress=progress)
            finally:
                discard(downloads / file.name)
            return file.name

        listing = ticking(partial(archive.listing, "mesh/" if mirror else ""), tick)
        return [load(file) for file in newer_mesh(listing or [], held)]


def no_mesh_files(mirror: str | None) -> str:
    return f"{'The mirror' if mirror else NLM_MESH} has no MeSH files. `medsift mesh FILE` loads them."
