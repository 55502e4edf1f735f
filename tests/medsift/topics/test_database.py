import gzip
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import orjson
import pytest

from indexer.errors import BusyError, DamagedError, UserError
from medsift.data.backups import back_up_topics
from medsift.library import Library
from medsift.topics.keeping.managing import create_topic, list_topics
from medsift.topics.keeping.transfer import unpack_topic
from medsift.topics.log.undoing import topic_history, undo
from medsift.topics.screening.judging import judge, judged_pmids, list_judgements
from medsift.topics.store import bundle, database, history
from medsift.topics.store.catalogue import TRAY, Catalogue
from medsift.topics.store.history import Entry
from medsift.topics.store.schema import MIGRATIONS
from medsift.topics.store.topics_file import FILE_NAME, StorageError, TopicsFile
from medsift.topics.store.view import View

STORED = Path(__file__).parent / "stored"


def save(file, pmids):
    judge(Library(file.path.parent), TRAY, pmids, "relevant", by="Ana")


def relevant(file):
    found = judged_pmids(Library(file.path.parent)).relevant.tolist()
    assert file.problems() == []
    return found


def contents(file):
    with file.reading() as db:
        return bundle.gather(View(Catalogue(db), Catalogue(db).find("asthma"), "Ana"))


@pytest.fixture
def stored(tmp_path):
    return shutil.copy(STORED / "format-1.sqlite", tmp_path / FILE_NAME)


def test_a_stored_file_and_a_stored_pack_of_format_1_open_whole(stored, tmp_path):
    library, original = Library(tmp_path), stored.read_bytes()
    whole = contents(TopicsFile(tmp_path))
    assert (whole.settings.query, len(whole.runs), len(whole.samples)) == ("asthma[ti]", 1, 1)
    unpacked = unpack_topic(Library(tmp_path / "other"), (STORED / "format-1.medsift").read_bytes())
    assert (unpacked.name, contents(TopicsFile(tmp_path / "other"))) == ("Asthma", whole)
    undo(library, 1, 3, redo=True)
    assert {j.pmid: (j.label, j.note, j.tags, j.judge) for j in list_judgements(library, 1).results} == {
        101: ("relevant", "", [], "Ana"),
        102: ("maybe", "", [], "Ana"),
        201: ("irrelevant", "Rätten", ["animals"], "Ben"),
    }
    with (
        closing(sqlite3.connect(tmp_path / "topics.format-1.sqlite")) as kept,
        closing(sqlite3.connect(":memory:")) as old,
    ):
        old.deserialize(original)
        assert list(kept.iterdump()) == list(old.iterdump())


def test_a_tangled_history_of_format_1_gives_the_judgements_that_it_gave_then(tmp_path):
    """Release 0.1.0 wrote the file, from random judgements, notes, imports and undos."""
    stored = tmp_path / FILE_NAME
    stored.write_bytes(gzip.decompress((STORED / "format-1-tangled.sqlite.gz").read_bytes()))
    with closing(sqlite3.connect(stored)) as db:
        then = db.execute(
            "SELECT j.topic, j.pmid, j.label, note, tags, iif(j.label IS NULL, '', judge || judged_at) "
            "FROM judgements j JOIN entries e ON e.id = entry ORDER BY 1, 2"
        ).fetchall()
        changes = db.execute("SELECT id, undone_at FROM changes WHERE topic = 1 ORDER BY id DESC").fetchall()
    library = Library(tmp_path)
    assert len(then) > 30
    assert [(*row[:4], set(orjson.loads(row[4])), row[5]) for row in then] == [
        (topic, j.pmid, j.label, j.note, set(j.tags), j.judge + j.judged_at)
        for topic in range(3)
        for j in sorted(list_judgements(library, topic).results, key=lambda j: j.pmid)
    ]
    assert [(c.id, c.undone_at) for c in topic_history(library, 1, limit=None).changes] == changes


@pytest.mark.parametrize("kept", [0, 1, 100, 4096, 0.5, -100])
def test_an_emptied_or_cut_file_is_reported_and_left_alone(tmp_path, kept):
    save(file := TopicsFile(tmp_path), [1])
    whole = file.path.read_bytes()
    file.path.write_bytes(cut := whole[: len(whole) // 2 if kept == 0.5 else kept])
    for use in (relevant, lambda file: save(file, [2])):
        with pytest.raises(DamagedError, match="backup"):
            use(file)
    assert (len(TopicsFile(tmp_path).problems()), file.path.read_bytes()) == (1, cut)


def test_a_file_that_has_gone_is_reported_but_one_never_made_is_not(tmp_path):
    assert TopicsFile(tmp_path).problems() == []
    save(file := TopicsFile(tmp_path), [1])
    file.path.unlink()
    assert "is missing" in TopicsFile(tmp_path).problems()[0]


def test_a_released_migration_is_never_edited(stored, tmp_path):
    def layout(file):
        with file.writing() as db:
            return sorted(db.execute("SELECT name, sql FROM sqlite_master"))

    assert layout(TopicsFile(tmp_path)) == layout(TopicsFile(tmp_path / "new"))


def test_a_migration_keeps_everything_and_a_copy_of_the_old_file(stored, tmp_path):
    before = contents(TopicsFile(tmp_path))
    newer = TopicsFile(tmp_path, [*MIGRATIONS, ["CREATE TABLE later AS SELECT count(*) FROM entries"]])
    assert contents(newer) == before
    with newer.reading() as db:
        assert db.execute("SELECT * FROM later").fetchall() == [(5,)]
    (tmp_path / f"topics.format-{len(MIGRATIONS)}.sqlite").replace(stored)
    assert contents(TopicsFile(tmp_path)) == before


def test_a_failed_migration_changes_nothing(stored, tmp_path):
    before = contents(TopicsFile(tmp_path))
    with pytest.raises(StorageError):
        contents(TopicsFile(tmp_path, [*MIGRATIONS, ["DELETE FROM runs", "DROP TABLE nothing_such"]]))
    assert contents(TopicsFile(tmp_path)) == before


def test_a_file_from_a_newer_release_is_refused_untouched(stored, tmp_path):
    with closing(sqlite3.connect(stored)) as db:
        db.execute("PRAGMA user_version = 99")
    before = stored.read_bytes()
    for use in (relevant, lambda file: save(file, [1])):
        with pytest.raises(UserError, match="format 99, from a newer medsift"):
            use(TopicsFile(tmp_path))
    assert (stored.read_bytes(), list(tmp_path.iterdir())) == (before, [stored])


def test_another_programs_file_is_refused_untouched(tmp_path):
    file = TopicsFile(tmp_path)
    with closing(sqlite3.connect(file.path)) as db:
        db.execute("CREATE TABLE recipes (name)")
    for data in (file.path.read_bytes(), b"not a database" * 100):
        file.path.write_bytes(data)
        with pytest.raises(DamagedError):
            save(file, [1])
        assert file.path.read_bytes() == data


def test_reading_creates_nothing(tmp_path):
    assert relevant(TopicsFile(tmp_path)) == []
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_reported_and_leaves_no_trace(tmp_path):
    file = TopicsFile(tmp_path)
    save(file, [1])
    with pytest.raises(StorageError, match=r"Not saved.*disk is full"), file.writing() as db:
        db.execute("PRAGMA max_page_count = 30")
        view = View(Catalogue(db), Catalogue(db).find(TRAY), "Ana")
        change = history.new_change(view)
        change.entries = [Entry(pmid, "abstract", "relevant") for pmid in range(2, 5_000)]
        history.append(view, change)
    assert relevant(file) == [1]


def test_a_writer_that_waits_too_long_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    with TopicsFile(tmp_path).writing(), pytest.raises(BusyError, match="Not saved"):
        save(TopicsFile(tmp_path), [1])


def test_writers_at_once_lose_nothing_and_backups_hold_whole_changes(tmp_path):
    def work(number):
        save(TopicsFile(tmp_path), range(number * 10 + 1, number * 10 + 11))
        (folder := tmp_path / str(number)).mkdir()
        back_up_topics(Library(tmp_path), folder / FILE_NAME)
        return relevant(TopicsFile(folder))

    with ThreadPoolExecutor(6) as pool:
        for number, copied in enumerate(pool.map(work, range(18))):
            assert number * 10 + 1 in copied
            assert len(copied) % 10 == 0
    assert relevant(TopicsFile(tmp_path)) == list(range(1, 181))


def test_a_backup_is_never_of_nothing_and_replaces_nothing(tmp_path):
    with pytest.raises(UserError, match="no topics"):
        back_up_topics(Library(tmp_path), tmp_path / "backup")
    save(file := TopicsFile(tmp_path), [1])
    with pytest.raises(UserError, match="already exists"):
        back_up_topics(Library(tmp_path), file.path)


WRITER = """
import itertools, sys
import medsift
from medsift.topics.screening import judging
from medsift.topics.store import database
database.BATCH = judging.BATCH = 50  # so that each change is written in many steps
library = medsift.Library(sys.argv[1])
for first in itertools.count(int(sys.argv[2]), 500):
    medsift.judge(library, "tray", range(first, first + 500), "relevant")
    print(first + 499, flush=True)
"""


def test_a_kill_keeps_every_confirmed_change_and_no_half_of_one(tmp_path):
    chance, kept = random.Random(0), []
    for _ in range(3):
        command = [sys.executable, "-c", WRITER, tmp_path, str(len(kept) + 1)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            confirmed = [writer.stdout.readline()]
            time.sleep(chance.uniform(0.005, 0.6))
            writer.kill()
            last = int([*confirmed, *writer.stdout][-1])
        kept = relevant(TopicsFile(tmp_path))
        assert kept in (list(range(1, last + 1)), list(range(1, last + 501)))


@pytest.mark.parametrize("last_step", range(0, 15, 2))
def test_a_long_change_lets_others_judge_and_is_whole_or_absent_wherever_it_stops(
    tmp_path, monkeypatch, last_step
):
    class Killed(BaseException):
        pass

    def between_steps(_):
        pauses.append(judge(Library(tmp_path), TRAY, [1], "irrelevant"))
        if len(pauses) > last_step:
            raise Killed

    pauses = []
    monkeypatch.setattr(database, "BATCH", 2)
    monkeypatch.setattr("medsift.topics.screening.judging.BATCH", 2)
    monkeypatch.setattr(database, "time", SimpleNamespace(sleep=between_steps))
    with pytest.raises(Killed):
        save(TopicsFile(tmp_path), range(1, 19))
    monkeypatch.undo()
    assert relevant(TopicsFile(tmp_path)) == (list(range(2, 19)) if last_step >= 8 else [])
    assert judged_pmids(Library(tmp_path)).irrelevant.tolist() == [1]


def test_the_list_of_topics_finishes_an_undo_that_was_killed(tmp_path):
    library = Library(tmp_path)
    topic = create_topic(library, "Review").id
    judge(library, topic, [1, 2, 3], "relevant")
    with TopicsFile(tmp_path).writing() as db:  # the undo's first step
        db.execute("UPDATE changes SET undone_at = made_at WHERE topic = ?", (topic,))
        db.execute("UPDATE topics SET unsettled = 1 WHERE id = ?", (topic,))
    assert list_topics(library).topics[0].counts.relevant == 0
