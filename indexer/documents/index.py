"""Open and write a Tantivy index. Its commit is the one step that makes a generation current.

The binding has no commit payload, so one marker document names the generation. Whatever a searcher sees,
the marker tells which state file goes with it.
"""

import errno
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import tantivy
from tantivy import FieldType, Query

from indexer.documents.checksums import index_files, verify_index
from indexer.documents.schema import SCHEMA, document, register_tokenizers
from indexer.documents.searcher import IndexView
from indexer.errors import DamagedError, IndexWriteError
from indexer.held_files import discard, patiently
from indexer.records.record import Record
from indexer.threads import CORES

_THREADS = min(3, 1 + CORES // 4)
_HEAP_BYTES = 256_000_000  # for each thread
_TANTIVYS_NAME = re.compile(r"\.tmp\w+|[0-9a-f]{32}(\.\w+)+")
_MARKERS = Query.range_query(SCHEMA, "generation", FieldType.Integer, 0, 2**62, use_inverted_index=True)


def read_index(path: Path) -> tuple[IndexView, int]:
    """The last commit, and its generation."""
    verify_index(path, only_suspects=True)
    with _lockable(path) as folder:
        view = IndexView(_open(folder), path)
    markers = view.top(_MARKERS, 2, "generation").keys
    if len(markers) != 1:
        raise DamagedError("the search index names no generation")
    return view, int(markers[0])


def index_in_memory(records: Iterable[Record]) -> IndexView:
    index = _prepared(tantivy.Index(SCHEMA))
    writer = None
    for record in records:
        writer = writer or index.writer(_HEAP_BYTES // 4, 1)
        writer.add_json(document(record).decode())
    if writer:
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
    return IndexView(index)


class DocumentWriter:
    """An index of an earlier schema ignores the fields that it lacks."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self._path = path
        if create:
            path.mkdir()
            patiently(self._create)
        patiently(self.start)

    def start(self) -> None:
        """Begin from the last commit, and drop whatever has been added or removed since."""
        vars(self).pop("_writer", None)  # which gives up Tantivy's lock
        with self._writing():
            self._writer = _open(self._path).writer(_HEAP_BYTES * _THREADS, _THREADS)
            self._writer.garbage_collect_files()
        # A writer that was killed or failed leaves files, whose names the next commit may want.
        listed = set(index_files(self._path))
        for path in self._path.iterdir():
            if path not in listed and _TANTIVYS_NAME.fullmatch(path.name):
                discard(path)

    def add(self, documents: Iterable[str]) -> None:
        with self._writing():
            for line in documents:
                self._writer.add_json(line)

    def remove(self, pmids: Sequence[int]) -> None:
        if pmids:
            with self._writing():
                self._writer.delete_documents_by_query(Query.term_set_query(SCHEMA, "pmid", pmids))

    def commit(self, generation: int) -> None:
        with self._writing():
            self._writer.delete_documents_by_query(_MARKERS)
            self._writer.add_json(f'{{"generation": {generation}}}')
            self._writer.commit()
        self._share_lists()

    def close(self, *, finish_merges: bool) -> None:
        """Drop whatever is uncommitted."""
        if (writer := vars(self).pop("_writer", None)) and finish_merges:
            with suppress(ValueError):  # a failed merge loses nothing, and is tried again
                writer.wait_merging_threads()
        del writer
        self._share_lists()

    def _create(self) -> None:
        with self._writing():
            tantivy.Index(SCHEMA, str(self._path), reuse=False)

    def _share_lists(self) -> None:
        """Tantivy lets only the owner read these two, which would shut out other accounts."""
        with suppress(OSError):  # some disks keep no permissions
            for name in ("meta.json", ".managed.json"):
                (self._path / name).chmod(self._path.stat().st_mode & 0o666)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:  # how the binding reports any fault of the disk
            cause = " ".join(str(error).split())
            raise IndexWriteError(
                f"Could not write the search index in {self._path}; is the disk full, "
                f"or is another program holding its files? ({cause})"
            ) from None


@contextmanager
def _lockable(path: Path) -> Iterator[Path]:
    """Even a reader must write a lock file. Where it may not, it opens the files through links."""
    lock = path / ".tantivy-meta.lock"
    if os.access(lock if lock.exists() else path, os.W_OK):
        yield path
        return
    with TemporaryDirectory(prefix="medsift-") as name:
        links = Path(name)
        shutil.copyfile(path / "meta.json", links / "meta.json")
        for link in index_files(links):
            link.symlink_to(path.absolute() / link.name)
        yield links


def _open(path: Path) -> tantivy.Index:
    try:
        return _prepared(tantivy.Index.open(str(path)))
    except (ValueError, OSError) as error:
        for file in (*path.glob("*.json"), *index_files(path)):
            with suppress(FileNotFoundError):
                file.open("rb").close()  # a lack of permission is no damage, and this names the file
        if "PermissionDenied" in str(error):  # for a moment, as when Windows is replacing a file
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path)) from None
        raise DamagedError(f"the search index in {path} does not open ({error})") from None


def _prepared(index: tantivy.Index) -> tantivy.Index:
    index.config_reader(reload_policy="manual")
    register_tokenizers(index)
    return index
