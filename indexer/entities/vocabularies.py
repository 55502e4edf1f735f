"""The lexicons of MeSH's chemicals and diseases and of HGNC's genes. Each is built once, and kept."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

from indexer.entities import hgnc
from indexer.entities.lexicon import Lexicon
from indexer.entities.naming import Named, gene_names, mesh_names
from indexer.held_files import discard
from indexer.mesh import Vocabulary, vocabulary

RULES_VERSION = 2  # raise it when the names that are derived in `naming` change

_BUILDING = threading.Lock()


def lexicons(data_folder: Path) -> tuple[Lexicon, Lexicon]:
    """Those of MeSH and of the genes. One is empty where its vocabulary is not loaded."""
    with _BUILDING:
        return _lexicons(data_folder.absolute(), vocabulary(data_folder), hgnc.stored_file(data_folder))


@lru_cache(maxsize=1)
def _lexicons(data_folder: Path, mesh: Vocabulary, genes: Path | None) -> tuple[Lexicon, Lexicon]:
    stamps = [table.path.stem[-20:] for table in (mesh.descriptors, mesh.supplementary) if table]
    return (
        _kept(data_folder, "mesh", stamps, lambda: mesh_names(mesh)),
        _kept(
            data_folder,
            "genes",
            [genes.name[5:25], *stamps[:1]] if genes else [],
            lambda: gene_names(genes, mesh),
        ),
    )


def _kept(data_folder: Path, name: str, stamps: list[str], names: Callable[[], Iterator[Named]]) -> Lexicon:
    if not stamps:
        return Lexicon.of(())
    path = data_folder / "lexicons" / f"{name}-{RULES_VERSION}-{'-'.join(stamps)}.npz"
    with suppress(OSError, ValueError, BadZipFile, EOFError, TypeError):
        return Lexicon.load(path)
    built = Lexicon.of(names())
    with suppress(OSError):  # in a folder that cannot be written, it is built each time
        path.parent.mkdir(exist_ok=True)
        for older in path.parent.glob(f"{name}-*.npz"):
            discard(older)
        built.save(path)
    return built
