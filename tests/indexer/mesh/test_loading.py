import gc
import gzip

import pytest

from indexer.errors import BadFileError, DamagedError
from indexer.mesh import load_mesh, loaded_files, vocabulary
from indexer.mesh.store import _open, stored_files
from tests.support.mesh import DESCRIPTORS, write_descriptors, write_mesh


def names(concepts):
    return sorted(concept.name for concept in concepts)


def test_all_three_files(tmp_path):
    loaded = load_mesh(tmp_path / "data", write_mesh(tmp_path))
    assert [(file.kind, file.concepts) for file in loaded] == [
        ("descriptors", 10),
        ("qualifiers", 3),
        ("supplementary", 1),
    ]
    mesh = vocabulary(tmp_path / "data")
    [asthma] = mesh.descriptors.find("BRONCHIAL-asthma")
    assert mesh.descriptors.concept("D001249") == asthma
    assert sorted(mesh.descriptors.entry_terms(asthma.ui)) == ["Asthmas", "Bronchial Asthma"]
    [below] = mesh.descriptors.narrower(asthma)
    assert (below.name, mesh.descriptors.parents(below)) == ("Asthma, Exercise-Induced", [asthma])
    [action] = mesh.descriptors.find("antiplatelet agents")
    assert names(mesh.descriptors.acting_as(action) + mesh.supplementary.acting_as(action)) == [
        "Aspirin",
        "plateletumab",
    ]
    assert mesh.descriptors.complete("hear") == [("Myocardial Infarction", "Heart Attack")]
    assert not mesh.descriptors.find("Another Record")


def test_loading_again_replaces_one_kind_and_spares_its_readers(tmp_path):
    load_mesh(tmp_path, write_mesh(tmp_path))
    before = vocabulary(tmp_path)
    packed = tmp_path / "desc2027.gz"
    packed.write_bytes(gzip.compress(write_descriptors(tmp_path / "d.xml", DESCRIPTORS[:1]).read_bytes()))
    load_mesh(tmp_path, [packed])
    assert (before.descriptors.size, vocabulary(tmp_path).descriptors.size) == (10, 1)
    assert before.descriptors.find("asthma")
    assert loaded_files(tmp_path) == {"desc2027.gz", "qual2026.xml", "supp2026.xml"}
    del before  # Windows keeps a reader's file, and a later load removes it
    _open.cache_clear()
    gc.collect()
    load_mesh(tmp_path, [packed])
    assert len(stored_files(tmp_path)) == 3


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"<html><body>Not found</body></html>",
        b"<QualifierRecordSet/>",
        b"<QualifierRecordSet><QualifierRecord>",
        b"<QualifierRecordSet><QualifierRecord/></QualifierRecordSet>",
        None,
    ],
)
def test_one_bad_file_changes_nothing(tmp_path, content):
    load_mesh(tmp_path, write_mesh(tmp_path))
    before = sorted((tmp_path / "mesh").iterdir())
    if content is not None:
        (tmp_path / "bad.xml").write_bytes(content)
    with pytest.raises(BadFileError, match=r"bad\.xml"):
        load_mesh(tmp_path, [write_descriptors(tmp_path / "d.xml"), tmp_path / "bad.xml"])
    assert sorted((tmp_path / "mesh").iterdir()) == before


def test_a_damaged_store_is_named_and_can_be_loaded_again(tmp_path):
    files = write_mesh(tmp_path)
    load_mesh(tmp_path, files)
    stored_files(tmp_path)[0].write_bytes(b"x" * 5_000)
    with pytest.raises(DamagedError, match="medsift mesh"):
        vocabulary(tmp_path)
    load_mesh(tmp_path, files)
    assert vocabulary(tmp_path).descriptors.size == 10
