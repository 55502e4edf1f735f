import pytest

import medsift
from indexer.errors import DamagedError
from medsift.cli.main import main
from medsift.library import Library
from tests.support.records import add, article, library_of


@pytest.mark.parametrize("has_records", [True, False])
@pytest.mark.parametrize("share_left", [0.5, 0])
def test_check_fails_for_a_cut_or_emptied_topics_file(tmp_path, capsys, share_left, has_records):
    library = library_of(tmp_path / "data", [article(1)]) if has_records else Library(tmp_path / "data")
    medsift.create_topic(library, "Review")
    assert medsift.check(library).ok
    path = library.path / "topics.sqlite"
    path.write_bytes(path.read_bytes()[: int(share_left * path.stat().st_size)])
    with pytest.raises(SystemExit, match="1"):
        main(["check", "--data", str(library.path)])
    said = capsys.readouterr().out
    assert (str(path) in said, "medsift restore" in said) == (True, True)


@pytest.mark.parametrize("slip", ["key", "edition", "null"])
def test_a_slip_in_the_pointer_file_removes_nothing_and_a_reindex_mends_it(tmp_path, slip):
    library = library_of(tmp_path / "data", [article(1), article(2)])
    pointer, name = library.folder.pointer, library.folder.editions().current
    changes = {"key": ("current", "currant"), "edition": (name, name[::-1]), "null": (f'"{name}"', "null")}
    pointer.write_text(pointer.read_text().replace(*changes[slip]))
    with pytest.raises(DamagedError, match="medsift reindex"):
        add(library, [article(3)])
    report = medsift.check(Library(library.path))
    assert not report.ok and "medsift reindex" in report.advice and "backup" not in report.advice
    assert medsift.reindex(library) == 2
