import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta

import pytest

import medsift
from indexer.errors import BadFileError, DamagedError, UserError
from medsift.accounts import ForbiddenError, keys
from medsift.accounts.passwords import is_password, set_password
from medsift.accounts.people import add_account
from medsift.cli.main import main
from medsift.data.backups import back_up_and_thin, download_backup, stored_backups
from medsift.library import Library
from tests.support.browser import client_for
from tests.support.records import article, library_of

NIGHT, DAY = datetime(2026, 6, 30, 3), timedelta(days=1)
KILLED_IN_MID_COMMIT = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM judgements; DELETE FROM entries;")
db.executemany("INSERT INTO titles VALUES (?, ?, 0)", ((n, "x" * 500) for n in range(100, 3000)))
os._exit(9)
"""


def with_review(folder):
    library = library_of(folder, [article(1), article(2)])
    medsift.create_topic(library, "Review")
    medsift.judge(library, "Review", [1], "relevant", note="A telling note")
    return library


def relevant(library):
    return medsift.judged_pmids(library, "Review").relevant.tolist()


def change(path, old, new):
    data = path.read_bytes()
    assert old in data
    path.write_bytes(data.replace(old, new))


@pytest.fixture
def library(tmp_path):
    return with_review(tmp_path / "data")


@pytest.fixture
def backup(library):
    path = back_up_and_thin(library, NIGHT)
    medsift.judge(library, "Review", [2], "relevant")
    return path


def test_a_restore_keeps_what_it_replaces_and_can_be_taken_back(library, backup):
    [kept] = medsift.restore(library, backup).kept
    assert relevant(library) == [1]
    medsift.restore(library, kept)
    assert relevant(library) == [1, 2] and medsift.check(library).ok


@pytest.mark.parametrize("then", ["as it is", "removed", "emptied"])
def test_a_leftover_journal_is_never_replayed_into_the_backup(library, backup, then):
    path = library.path / "topics.sqlite"
    subprocess.run([sys.executable, "-c", KILLED_IN_MID_COMMIT, path], check=False)
    assert path.with_name("topics.sqlite-journal").stat().st_size
    if then != "as it is":
        path.unlink() if then == "removed" else path.write_bytes(b"")
    with pytest.raises(SystemExit, match="0"):
        main(["restore", str(backup), "--data", str(library.path)])
    assert relevant(library) == [1] and medsift.check(library).ok


@pytest.mark.parametrize("damage", ["a letter", "cut", "no backup"])
def test_a_damaged_backup_replaces_nothing(library, backup, damage):
    if damage == "a letter":
        change(backup, b"telling", b"selling")
    else:
        backup.write_bytes(backup.read_bytes()[:9_000] if damage == "cut" else b"PMID- 1")
    with pytest.raises(BadFileError):
        medsift.restore(library, backup)
    assert relevant(library) == [1, 2]


def test_a_backup_of_an_earlier_release_is_put_back(library, backup):
    with closing(sqlite3.connect(backup)) as db:
        db.execute("DROP TABLE backup")
    assert medsift.restore(library, backup).topics == 1 and relevant(library) == [1]


def test_another_folders_backup_needs_asking_for_unless_nothing_is_here(backup, tmp_path):
    other = with_review(tmp_path / "other")
    with pytest.raises(UserError, match="another data folder"):
        medsift.restore(other, backup)
    assert medsift.restore(other, backup, from_other_folder=True).topics == 1
    assert medsift.restore(Library(tmp_path / "new"), backup).topics == 1


def test_folders_that_share_a_backup_folder_leave_each_others_copies(library, backup, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    copy = Library(shutil.copytree(library.path, tmp_path / "copy"))
    folders = [library, copy, with_review(tmp_path / "other")]
    for each in folders:
        medsift.nightly(each, backups=drive)
    last = [[back_up_and_thin(each, NIGHT + night * DAY) for each in folders] for night in range(1, 10)][-1]
    assert len(set(last)) == 3 and all(path.exists() for path in last)
    assert medsift.nightly(folders[2]).backups == 7


def test_lost_topics_stop_the_work_and_the_last_full_copy_stays(library, backup):
    (library.path / "topics.sqlite").unlink()
    for work in (
        lambda: medsift.judge(library, "tray", [1], "relevant"),
        lambda: back_up_and_thin(library, NIGHT + DAY),
    ):
        with pytest.raises(DamagedError, match="medsift restore"):
            work()
    assert not medsift.check(library).ok
    shutil.rmtree(library.path / "topic-locks")
    medsift.create_topic(library, "Afresh")
    for month in range(1, 15):
        back_up_and_thin(library, NIGHT + 31 * month * DAY)
    assert backup.exists()


@pytest.mark.parametrize("letters", [(b'{"query"', b'["query"'), (b'"blind"', b'"bland"')])
def test_one_damaged_topic_is_found_and_the_others_work(library, letters):
    medsift.change_settings(library, "Review", criteria="Trials")
    change(library.path / "topics.sqlite", *letters)
    medsift.create_topic(library, "Other")
    listed = medsift.list_topics(library)
    assert [topic.name for topic in listed.topics] == ["Other"] and "damaged" in listed.notices[0]
    assert '"Review"' in medsift.check(library).problems[0]
    for work in (lambda: relevant(library), lambda: back_up_and_thin(library, NIGHT)):
        with pytest.raises(DamagedError, match="Review"):
            work()
    assert stored_backups(library) == []


def test_accounts_come_back_only_in_place_of_damaged_ones(library):
    set_password(library, add_account(library, "ana"), "first password")
    token, backup = keys.issue_key(library, "ana", "token"), back_up_and_thin(library, NIGHT)
    set_password(library, "ana", "second password")
    assert not medsift.restore(library, backup).accounts and is_password(library, "ana", "second password")
    path = library.path / "accounts.sqlite"
    path.write_bytes(path.read_bytes()[:-100])
    assert "accounts.sqlite" in medsift.check(library).problems[0]
    with pytest.raises(DamagedError):
        back_up_and_thin(library, NIGHT + DAY)
    assert medsift.restore(library, backup).accounts and is_password(library, "ana", "first password")
    assert keys.holder_of(library, token, "token") is None and medsift.check(library).ok


def test_check_finds_cut_settings(library):
    medsift.nightly(library, hour=5)
    (library.path / "settings.json").write_text('{"hour"')
    assert "settings.json is damaged" in medsift.check(library).problems[0]


def test_an_administrator_downloads_no_topic_of_which_they_are_no_member(library):
    root, ana = (library.for_account(add_account(library, name)) for name in ("root", "ana"))
    assert b"".join(download_backup(root).chunks).startswith(b"SQLite")
    medsift.create_topic(ana, "Private")
    with pytest.raises(ForbiddenError, match="no member"):
        download_backup(root)
    medsift.change_members(ana, "Private", add=["root"])
    download_backup(root)
    medsift.judge(ana, "tray", [1], "relevant")
    with pytest.raises(ForbiddenError, match="tray"):
        download_backup(root)


def test_the_data_page_restores_a_listed_backup_even_when_the_topics_are_lost(library, backup):
    (library.path / "topics.sqlite").unlink()
    client = client_for(library)
    [name] = re.findall(r'<option value="(nightly[^"]+)"', client.get("/data").text)
    assert client.post("/data/restore", data={"name": str(backup)}).status_code == 404
    assert "Restored 1 topic" in client.post("/data/restore", data={"name": name}).text
    assert relevant(library) == [1]


def test_lost_accounts_lock_the_server_until_a_listed_backup_is_put_back(library):
    medsift.create_topic(library, "secret")
    add_account(library, "ana")
    (library.path / "backups").mkdir()
    backup = medsift.back_up_topics(library, library.path / "backups")
    (library.path / "accounts.sqlite").unlink()
    assert "accounts.sqlite is missing" in medsift.check(library).problems[0]
    assert client_for(Library(library.path)).get("/api/topics").status_code == 401
    with pytest.raises(UserError, match=backup.name):
        medsift.restore(library)
    assert medsift.restore(library, backup).accounts
    assert medsift.check(library).ok


def test_a_backup_makes_the_folder_that_it_is_sent_to(library, tmp_path):
    path = medsift.back_up_topics(library, tmp_path / "safe")
    assert (path.parent, path.is_file()) == (tmp_path / "safe", True)
