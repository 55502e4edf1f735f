"""Read NLM's descriptor, qualifier and supplementary files into the data folder."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from lxml.etree import _Element as Element

from indexer.durable import move_durably
from indexer.errors import BadFileError, BusyError, UserError
from indexer.held_files import discard
from indexer.mesh.store import FORMAT_VERSION, TABLES, MeshKind, kind_of, mesh_folder, stored_files
from indexer.progress import NoProgress, Progress
from indexer.records.xml_stream import stream_entries
from indexer.text import name_key

_ROOTS = ("DescriptorRecordSet", "QualifierRecordSet", "SupplementalRecordSet")
# Exact paths, because a record also names other records deeper down.
_LAYOUTS = {
    "DescriptorRecord": (MeshKind.DESCRIPTORS, "DescriptorUI", "DescriptorName/String"),
    "QualifierRecord": (MeshKind.QUALIFIERS, "QualifierUI", "QualifierName/String"),
    "SupplementalRecord": (MeshKind.SUPPLEMENTARY, "SupplementalRecordUI", "SupplementalRecordName/String"),
}
_TERMS = "ConceptList/Concept/TermList/Term/"
_ACTIONS = "PharmacologicalActionList/PharmacologicalAction/DescriptorReferredTo/DescriptorUI"
_MAPPED_TO = "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI"


@dataclass(frozen=True)
class LoadedFile:
    kind: str
    source: str
    concepts: int


class _Entry(NamedTuple):
    kind: MeshKind
    ui: str
    name: str
    terms: list[str]
    tree_numbers: list[str]
    actions: list[str]
    mapped_to: list[str]


def load_mesh(data_folder: Path, paths: Iterable[Path], progress: Progress | None = None) -> list[LoadedFile]:
    """Each file replaces the loaded one of its kind. If any is bad, nothing changes."""
    folder = mesh_folder(data_folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "load.lock", timeout=0):
            return _load(data_folder, list(dict.fromkeys(paths)), progress or NoProgress())
    except Timeout:
        raise BusyError("Another process is loading MeSH into this data folder; wait for it.") from None
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"MeSH could not be saved in {folder}: {error}") from None


def _load(data_folder: Path, paths: list[Path], progress: Progress) -> list[LoadedFile]:
    folder = mesh_folder(data_folder)
    starts = [0, *accumulate(path.stat().st_size if path.is_file() else 0 for path in paths)]
    drafts: dict[str, tuple[LoadedFile, Path]] = {}
    try:
        for number, path in enumerate(paths):

            def report(done: int, start: int = starts[number], name: str = path.name) -> None:
                progress.update(start + done, starts[-1], name)

            draft = folder / f"{time.time_ns()}-{number}.draft"
            loaded = _write(path, draft, report)
            if loaded.kind in drafts:
                raise BadFileError(
                    f"{drafts[loaded.kind][0].source} and {path.name} both hold {loaded.kind}; give one"
                )
            drafts[loaded.kind] = loaded, draft
        older = stored_files(data_folder)
        stamp = max([time.time_ns(), *(int(path.stem[-20:]) + 1 for path in older)])
        for kind, (_, draft) in drafts.items():
            move_durably(draft, folder / f"{kind}-v{FORMAT_VERSION}-{stamp:020}.sqlite")
        _remove(path for path in older if kind_of(path) in drafts)
    finally:
        _remove(folder.glob("*.draft"))
    return [loaded for loaded, _ in drafts.values()]


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        discard(path)  # Windows keeps a file that a server has open; the next load gets it


def _write(source: Path, draft: Path, report: Callable[[int], None]) -> LoadedFile:
    kinds, count = set(), 0
    with closing(sqlite3.connect(draft)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -100000;" + TABLES)
        for entry in _entries(source, report):
            _insert(database, entry)
            kinds.add(entry.kind)
            count += 1
        if len(kinds) != 1:
            raise BadFileError(
                f"{source}: expected MeSH records of one kind, but found {len(kinds) or 'none'}"
            )
        database.execute("INSERT INTO about VALUES (?, ?)", (source.name, count))
        database.commit()
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    return LoadedFile(kinds.pop().value, source.name, count)


def _insert(database: sqlite3.Connection, entry: _Entry) -> None:
    ui, key = entry.ui, name_key(entry.name)
    # The first spelling of each key wins, and the name comes first.
    terms = [(name_key(text), ui, text, text == entry.name) for text in (entry.name, *entry.terms)]
    database.execute(
        "INSERT OR IGNORE INTO concept VALUES (?, ?, ?, ?)",
        (ui, entry.name, key, " ".join(entry.tree_numbers)),
    )
    database.executemany("INSERT OR IGNORE INTO term VALUES (?, ?, ?, ?)", terms)
    database.executemany(
        "INSERT OR IGNORE INTO tree VALUES (?, ?)", [(number, ui) for number in entry.tree_numbers]
    )
    database.executemany(
        "INSERT OR IGNORE INTO action VALUES (?, ?)", [(action, ui) for action in entry.actions]
    )
    database.executemany("INSERT OR IGNORE INTO mapping VALUES (?, ?)", [(ui, to) for to in entry.mapped_to])


def _entries(path: Path, report: Callable[[int], None]) -> Iterator[_Entry]:
    for element in stream_entries(path, _ROOTS, _LAYOUTS, report):
        kind, ui_path, name_path = _LAYOUTS[element.tag]
        ui, name = _texts(element, ui_path), _texts(element, name_path)
        if not ui or not name:
            raise BadFileError(
                f"{path}: line {element.sourceline}: a MeSH record has no identifier or no name"
            )
        terms = _texts(element, _TERMS + "String")
        if kind is MeshKind.QUALIFIERS:
            terms += _texts(element, _TERMS + "Abbreviation")
        yield _Entry(
            kind,
            ui[0],
            name[0],
            terms,
            _texts(element, "TreeNumberList/TreeNumber"),
            _texts(element, _ACTIONS),
            [ui.lstrip("*") for ui in _texts(element, _MAPPED_TO)],  # a star marks the major ones
        )


def _texts(element: Element, path: str) -> list[str]:
    return [text for found in element.iterfind(path) if (text := " ".join((found.text or "").split()))]
