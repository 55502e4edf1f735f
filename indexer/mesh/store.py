"""The loaded vocabulary: a small SQLite file for each of NLM's three MeSH files.

A file never changes once it has its name, and the newest of a kind is the one in force. So loading again
disturbs no reader, and a running server notices it by listing the folder.
"""

import os
import re
import sqlite3
import threading
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from indexer.errors import DamagedError
from indexer.text import name_key

FORMAT_VERSION = 1
TABLES = """
CREATE TABLE concept (ui TEXT PRIMARY KEY, name TEXT, key TEXT, numbers TEXT) WITHOUT ROWID;
CREATE TABLE term (key TEXT, ui TEXT, text TEXT, preferred INTEGER, PRIMARY KEY (key, ui)) WITHOUT ROWID;
CREATE TABLE tree (number TEXT PRIMARY KEY, ui TEXT) WITHOUT ROWID;
CREATE TABLE action (action TEXT, ui TEXT, PRIMARY KEY (action, ui)) WITHOUT ROWID;
CREATE TABLE mapping (ui TEXT, heading TEXT, PRIMARY KEY (ui, heading)) WITHOUT ROWID;
CREATE TABLE about (source TEXT, concepts INTEGER);
CREATE INDEX term_of_concept ON term (ui);
"""
_FILE_NAME = re.compile(rf"(descriptors|qualifiers|supplementary)-v{FORMAT_VERSION}-[0-9]{{20}}\.sqlite")
_AFTER_ALL = "\U0010ffff"
_CONCEPTS = "SELECT DISTINCT concept.ui, name, concept.key, numbers FROM concept"
_CATEGORIES = {
    "Anatomy": "A",
    "Organisms": "B",
    "Diseases": "C",
    "Chemicals and Drugs": "D",
    "Analytical, Diagnostic and Therapeutic Techniques and Equipment": "E",
    "Psychiatry and Psychology": "F",
    "Phenomena and Processes": "G",
    "Disciplines and Occupations": "H",
    "Anthropology, Education, Sociology and Social Phenomena": "I",
    "Technology and Food and Beverages": "J",
    "Technology, Industry, and Agriculture": "J",
    "Humanities": "K",
    "Information Science": "L",
    "Persons": "M",
    "Health Care": "N",
    "Geographical Locations": "Z",
}
CATEGORIES = {name_key(f"{name} Category"): letter for name, letter in _CATEGORIES.items()}


class MeshKind(StrEnum):
    DESCRIPTORS = "descriptors"
    QUALIFIERS = "qualifiers"
    SUPPLEMENTARY = "supplementary"


class Concept(NamedTuple):
    ui: str
    name: str
    key: str
    tree_numbers: tuple[str, ...]

    @property
    def is_publication_type(self) -> bool:
        return any(number.startswith("V") for number in self.tree_numbers)


def open_unchanging(path: Path) -> sqlite3.Connection:
    """The whole path is escaped, since SQLite would take the server of a network share for a host."""
    address = f"file:{quote(bytes(path), safe='')}?immutable=1&mode=ro"
    return sqlite3.connect(address, uri=True, check_same_thread=False)


class MeshTable:
    """The concepts of one file. Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        try:
            self._database = open_unchanging(path)
        except sqlite3.Error as error:
            raise self._damaged(error) from None
        [(self.source, self.size)] = self._rows("SELECT source, concepts FROM about")
        self.actions = frozenset(ui for (ui,) in self._rows("SELECT DISTINCT action FROM action"))

    def __del__(self) -> None:
        if hasattr(self, "_database"):
            self._database.close()

    def concept(self, ui: str) -> Concept | None:
        return next(iter(self._concepts("WHERE ui = ?", ui)), None)

    def find(self, text: str) -> list[Concept]:
        """The concept with this name or, failing that, those that have it as an entry term."""
        key = name_key(text)
        found = self._concepts("JOIN term USING (ui) WHERE term.key = ? ORDER BY ui", key)
        return [concept for concept in found if concept.key == key] or found

    def look_ahead(self, key: str, other_key: str) -> tuple[str | None, bool]:
        """The concept that has a term with either key, and whether a longer term starts with the first."""
        [(ui, goes_on)] = self._rows(
            "SELECT (SELECT ui FROM term WHERE key IN (?1, ?2) ORDER BY key != ?1, NOT preferred, ui), "
            "EXISTS (SELECT 1 FROM term WHERE key > ?1 || '_' AND key < ?1 || '`')",
            key,
            other_key,
        )
        return ui, bool(goes_on)

    def entry_terms(self, ui: str) -> list[str]:
        return [text for (text,) in self._rows("SELECT text FROM term WHERE ui = ? AND NOT preferred", ui)]

    def narrower(self, concept: Concept) -> list[Concept]:
        """Everything below it, in all its places in the tree."""
        found = {
            below.ui: below
            for number in concept.tree_numbers
            for below in self._concepts(
                "JOIN tree USING (ui) WHERE number > ? AND number < ?", number + ".", number + "/"
            )
        }
        return [below for below in found.values() if below.ui != concept.ui]

    def in_category(self, name: str) -> list[Concept]:
        """Everything under a top of the tree, which PubMed names as in `Diseases Category`."""
        letter = CATEGORIES.get(name_key(name))
        return self._concepts("JOIN tree USING (ui) WHERE number GLOB ?", f"{letter}*") if letter else []

    def starting(self, text: str, limit: int = 400) -> list[tuple[str, str]]:
        """The terms that start so, shortest first, each with its concept's identifier."""
        key = name_key(text)
        statement = "SELECT text, ui FROM term WHERE key >= ? AND key < ? ORDER BY length(key) LIMIT ?"
        return self._rows(statement, key, key + _AFTER_ALL, limit)

    def parents(self, concept: Concept) -> list[Concept]:
        above = [number.rpartition(".")[0] for number in concept.tree_numbers]
        found = [
            parent
            for number in above
            for parent in self._concepts("JOIN tree USING (ui) WHERE number = ?", number)
        ]
        return list(dict.fromkeys(found))

    def acting_as(self, action: Concept) -> list[Concept]:
        """The substances that have this pharmacological action."""
        return self._concepts("JOIN action USING (ui) WHERE action = ?", action.ui)

    def every(self) -> list[Concept]:
        return self._concepts("")

    def every_term(self) -> list[tuple[str, str]]:
        """Each after its concept's identifier."""
        return self._rows("SELECT ui, text FROM term ORDER BY NOT preferred")

    @property
    def has_mappings(self) -> bool:
        """False for a file that 0.2.0 loaded."""
        return bool(self._rows("SELECT 1 FROM sqlite_master WHERE name = 'mapping'"))

    def mappings(self) -> list[tuple[str, str]]:
        """The identifiers of each supplementary concept and of a heading that it is indexed under."""
        return self._rows("SELECT ui, heading FROM mapping") if self.has_mappings else []

    def complete(self, prefix: str, limit: int = 10) -> list[tuple[str, str]]:
        """Names, each with the term that starts with `prefix`: own names first, then shorter terms."""
        key = name_key(prefix)
        rows = self._rows(
            "SELECT name, text, min((NOT preferred) * 1000 + length(text)) AS cost "
            "FROM term JOIN concept USING (ui) "
            "WHERE term.key >= ? AND term.key < ? GROUP BY ui ORDER BY cost, name LIMIT ?",
            key,
            key + _AFTER_ALL,
            limit,
        )
        return [(name, text) for name, text, _ in rows] if key else []

    def terms_like(self, text: str) -> dict[str, str]:
        """Keys that start as `text` does or hold its longest word, each with its concept's name."""
        key = name_key(text)
        longest = max(key.split("_"), key=len)
        rows = self._rows(
            "SELECT term.key, name FROM term JOIN concept USING (ui) "
            "WHERE term.key >= ? AND term.key < ? LIMIT 8000",
            key[:3],
            key[:3] + _AFTER_ALL,
        )
        return dict(
            rows + self._rows("SELECT key, name FROM concept WHERE instr(key, ?) LIMIT 2000", longest)
        )

    def _concepts(self, condition: str, *values: str) -> list[Concept]:
        rows = self._rows(f"{_CONCEPTS} {condition}", *values)
        return [Concept(ui, name, key, tuple(numbers.split())) for ui, name, key, numbers in rows]

    def _rows(self, statement: str, *values: str | int) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._damaged(error) from None

    def _damaged(self, error: sqlite3.Error) -> DamagedError:
        return DamagedError(f"{self.path} is damaged ({error}); load it again with `medsift mesh`")


@dataclass(frozen=True)
class Vocabulary:
    """A table is None where its file has not been loaded."""

    descriptors: MeshTable | None = None
    qualifiers: MeshTable | None = None
    supplementary: MeshTable | None = None

    def tables(self) -> dict[MeshKind, MeshTable]:
        return {kind: table for kind in MeshKind if (table := getattr(self, kind))}


def vocabulary(data_folder: Path) -> Vocabulary:
    """The vocabulary in force. Cheap enough to ask for on every request."""
    paths = stored_files(data_folder)
    try:
        return _open(paths)
    except DamagedError:
        if paths == stored_files(data_folder):
            raise
        return vocabulary(data_folder)  # a newer file took its place just now


def loaded_files(data_folder: Path) -> set[str]:
    """The names of the files that the vocabulary in force came from."""
    return {table.source for table in vocabulary(data_folder).tables().values()}


def mesh_folder(data_folder: Path) -> Path:
    return data_folder.absolute() / "mesh"


def stored_files(data_folder: Path) -> tuple[Path, ...]:
    """Oldest first within each kind."""
    folder = mesh_folder(data_folder)
    try:
        return tuple(folder / name for name in sorted(os.listdir(folder)) if _FILE_NAME.fullmatch(name))  # noqa: PTH208
    except (FileNotFoundError, NotADirectoryError):
        return ()


def kind_of(path: Path) -> MeshKind:
    return MeshKind(path.name.partition("-")[0])


@lru_cache(maxsize=4)
def _open(paths: tuple[Path, ...]) -> Vocabulary:
    newest = {kind_of(path).value: path for path in paths}
    return Vocabulary(**{kind: MeshTable(path) for kind, path in newest.items()})
