"""Load NLM's MeSH files, and say which are loaded."""

from dataclasses import dataclass
from pathlib import Path

from indexer import mesh
from indexer.errors import BadFileError
from indexer.progress import Progress
from medsift.accounts import require_administrator
from medsift.data.requests import LoadMeshRequest
from medsift.library import Library
from medsift.tasks import task

_NLM_NAMES = ("desc", "qual", "supp")


@dataclass(kw_only=True)
class MeshStatus:
    loaded: list[mesh.LoadedFile]
    missing: list[str]  # kinds of file


@task(LoadMeshRequest)
def load_mesh(library: Library, request: LoadMeshRequest, *, progress: Progress | None = None) -> MeshStatus:
    """Load descriptor, qualifier and supplementary files, or a folder of them. All or nothing."""
    require_administrator(library)
    library.folder.editions()  # refuses the folder of a newer release
    mesh.load_mesh(library.path, [file for path in request.paths for file in _files(path)], progress)
    prepare_marking(library)
    return mesh_status(library)


def prepare_marking(library: Library) -> None:
    """Draw up the names to be marked in records now, so that no record waits for that."""
    from indexer.entities.vocabularies import lexicons  # numba is slow to import

    lexicons(library.path)


def mesh_status(library: Library) -> MeshStatus:
    """Which of the three MeSH files are loaded."""
    tables = mesh.vocabulary(library.path).tables()
    return MeshStatus(
        loaded=[mesh.LoadedFile(kind.value, table.source, table.size) for kind, table in tables.items()],
        missing=[kind.value for kind in mesh.MeshKind if kind not in tables],
    )


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        f
        for f in sorted(path.iterdir())
        if f.name.lower().startswith(_NLM_NAMES) and f.suffix in (".xml", ".gz")
    ]
    if not files:
        raise BadFileError(f"{path}: no MeSH file such as desc2026.gz, qual2026.xml or supp2026.gz is in it")
    return files
