import gc
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from indexer import damage
from indexer.build import compaction
from indexer.documents.index import DocumentWriter
from indexer.errors import DamagedError, UserError
from indexer.mesh.store import stored_files
from indexer.search.hits import page
from indexer.snapshot import segment
from medsift.data.index import check, reindex
from medsift.data.mesh import load_mesh
from medsift.data.nightly import look_after_files
from medsift.library import Library
from tests.support.records import add, article, library_of


def largest(library, pattern):
    return max(library.path.glob(pattern), key=lambda path: path.stat().st_size)


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def cut(path):
    path.write_bytes(path.read_bytes()[:-100])


def test_a_sound_folder(small_library):
    report = check(small_library)
    assert (report.ok, report.records) == (True, small_library.snapshot().size)


@pytest.mark.parametrize("damage", [flip_a_bit, cut, lambda path: path.unlink()])
@pytest.mark.parametrize("pattern", ["records/*.records", "records/*.state", "stream/*", "search/*/*.pos"])
def test_a_damaged_file_is_found(library, pattern, damage):
    path = largest(library, pattern)
    damage(path)
    report = check(library)
    assert not report.ok
    assert path.name in report.problems[0] or "lost its list" in report.problems[0]
    assert ("reindex" in report.advice) == (not pattern.startswith("records"))


def test_reindex_refuses_to_copy_damaged_records(library):
    flip_a_bit(largest(library, "records/*.records"))
    with pytest.raises(DamagedError, match="checksum"):
        reindex(library)


def test_stores_that_disagree_are_found(library):
    [edition] = library.folder.search.iterdir()
    snapshot, writer = library.snapshot(), DocumentWriter(edition)
    writer.remove(snapshot.pmids()[:1].tolist())
    writer.add(['{"pmid": 5}'])
    writer.commit(snapshot.state.header.generation)
    assert "differ" in check(library).problems[0]


def test_a_merge_passes_over_a_damaged_segment(library, monkeypatch):
    monkeypatch.setattr(compaction, "MAX_SMALL_SEGMENTS", 1)
    path = largest(library, "records/*.records")
    flip_a_bit(path)
    assert path.name in add(library, [article(1)]).notices[0]
    assert path.name in check(library).problems[0]


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("pattern", ["stream/*", "search/*/*.idx", "search/*/*.term", "search/*/*.fast"])
def test_a_changed_file_is_never_searched_or_scanned(library, monkeypatch, pattern, is_large):
    if is_large:
        monkeypatch.setattr(damage, "ALWAYS_VERIFIED_BYTES", 0)
    path = largest(library, pattern)
    flip_a_bit(path)
    with pytest.raises(DamagedError, match=f"{path.name} is damaged.*`medsift check`"):
        library.snapshot()


def garble_unseen(path):
    """As some programs do, this puts the time of modification back."""
    status = path.stat()
    with path.open("r+b") as file:
        file.seek(status.st_size // 2)
        file.write(b"\x5a" * 64)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps no time of change")
@pytest.mark.parametrize("is_serving", [False, True])
def test_a_large_stream_that_was_garbled_is_refused_whatever_its_date(library, monkeypatch, is_serving):
    monkeypatch.setattr(damage, "ALWAYS_VERIFIED_BYTES", 0)
    if is_serving:
        library.snapshot()
    garble_unseen(largest(library, "stream/*"))
    with pytest.raises(DamagedError, match="medsift check"):
        library.snapshot()


def test_a_large_file_is_read_once_after_a_copy(library, monkeypatch):
    monkeypatch.setattr(damage, "ALWAYS_VERIFIED_BYTES", 0)
    path, readings = largest(library, "stream/*"), []
    for _ in range(2):
        damage.verify_if_suspect(path, path.stat(), 0, lambda: readings.append(path))
    assert readings == [path]


@pytest.mark.parametrize("pattern", ["stream/*", "columns/*.terms_*", "search/*/*.pos"])
def test_decay_that_leaves_no_trace_is_found_by_night(library, monkeypatch, pattern):
    monkeypatch.setattr(damage, "ALWAYS_VERIFIED_BYTES", 0)
    for module in (damage, segment):
        monkeypatch.setattr(module, "changed_at", lambda status: status.st_mtime_ns)
    look_after_files(library)
    hits = set(page(library.snapshot(), "asthma[tiab]").pmids)
    garble_unseen(path := largest(library, pattern))
    library.snapshot()
    look_after_files(library)
    with pytest.raises(DamagedError, match=f"{path.name} is damaged.*medsift check"):
        library.snapshot()
    reindex(library)
    assert set(page(library.snapshot(), "asthma[tiab]").pmids) == hits != set()


def test_a_stream_that_changes_under_a_server_is_noticed(library):
    library.snapshot()
    with largest(library, "stream/*").open("r+b") as file:
        file.write(b"\xff" * 100)
    with pytest.raises(DamagedError, match="medsift check"):
        library.snapshot()


def test_rot_that_only_tantivy_meets_is_named(library, monkeypatch):
    monkeypatch.setattr(damage, "ALWAYS_VERIFIED_BYTES", 0)
    path = largest(library, "search/*/*.term")
    status, data = path.stat(), path.read_bytes()
    snapshot = library.snapshot()
    with path.open("r+b") as file:
        file.write(b"\xff" * (len(data) - 1_000))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(DamagedError, match="medsift check"):
        page(snapshot, "cancer")


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_mesh_file_is_found(library, tmp_path, kept):
    descriptor = "<DescriptorUI>D1</DescriptorUI><DescriptorName><String>Zinc</String></DescriptorName>"
    source = tmp_path / "desc2026.xml"
    source.write_text(
        f"<DescriptorRecordSet><DescriptorRecord>{descriptor}</DescriptorRecord></DescriptorRecordSet>"
    )
    load_mesh(library, [source])
    [path] = stored_files(library.path)
    os.truncate(path, int(kept * path.stat().st_size))
    report = check(library)
    assert path.name in report.problems[0] and "medsift mesh" in report.advice and not report.ok


@pytest.fixture
def read_only():
    """A folder that this process may read but not change. Only another account's id binds root."""
    root, is_root = Path(tempfile.mkdtemp()), os.geteuid() == 0
    data = library_of(root / "data", [article(1, "Zinc")]).path
    page(Library(data).snapshot(), "zinc")  # the other account may be unable to import or compile anything
    gc.collect()
    for path in [root, *root.rglob("*")]:
        path.chmod(path.stat().st_mode & 0o555 | 0o555 * (path == root))
    yield data, lambda: is_root and os.setresuid(65534, 65534, 0)
    if is_root:
        os.setresuid(0, 0, 0)
    for path in [root, *root.rglob("*")]:
        path.chmod(0o700)
    shutil.rmtree(root)


@pytest.mark.skipif(not hasattr(os, "setresuid"), reason="needs Linux")
def test_a_read_only_folder_is_searched_and_a_writer_is_told_why_not(read_only):
    path, give_up_rights = read_only
    give_up_rights()
    assert page(Library(path).snapshot(), "zinc").pmids.tolist() == [1]
    with pytest.raises(UserError, match="read-only, or another account's"):
        reindex(Library(path))


@pytest.mark.skipif(not hasattr(os, "setresuid"), reason="needs Linux")
@pytest.mark.parametrize("pattern", ["search/*/meta.json", "search/*/*.idx", "records/*.records"])
def test_a_file_that_may_not_be_read_is_not_called_damaged(read_only, pattern):
    path, give_up_rights = read_only
    next(path.glob(pattern)).chmod(0)
    give_up_rights()
    with pytest.raises(UserError, match="This account may not read"):
        Library(path).snapshot()
