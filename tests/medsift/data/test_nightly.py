from datetime import datetime, timedelta

import pytest

import medsift
from medsift.cli.main import main
from medsift.data import nightly as nightly_module
from medsift.data.backups import back_up_and_thin, stored_backups
from medsift.data.nightly import do_due_work, nightly, start_nightly
from medsift.jobs import jobs_of
from medsift.library import Library
from tests.support.browser import client_for
from tests.support.records import article, library_of

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@pytest.fixture
def library(tmp_path):
    library = library_of(tmp_path / "data", [article(1)])
    medsift.create_topic(library, "Review")
    medsift.judge(library, "Review", [1], "relevant")
    return library


@pytest.fixture
def site(nlm):
    nlm.add("baseline", "26n0001", [10])
    nlm.add("baseline", "26n0002", [20])
    nlm.add("updatefiles", "26n0003", [30])
    return nlm


def updates_started(library, now):
    before = len(jobs_of(library).statuses())
    do_due_work(library, now)
    statuses = jobs_of(library).statuses()
    return [jobs_of(library).wait(job.id).state for job in statuses[: len(statuses) - before]]


@pytest.fixture
def now(library):
    """Half a day from the nightly hour."""
    now = datetime.now().astimezone()
    nightly(library, update=True, hour=(now.hour + 12) % 24)
    return now


def test_the_night_goes_on_with_what_was_asked_and_never_starts_on_pubmed(site, library, now):
    assert (updates_started(library, now), site.requests) == ([], [])
    medsift.update(library, latest=1)
    site.add("updatefiles", "26n0004", [40])
    assert updates_started(library, now) == ["done"]
    assert library.snapshot().pmids().tolist() == [1, 20, 30, 40]
    restarted = Library(library.path)
    assert updates_started(restarted, now + 10 * HOUR) == []
    assert updates_started(restarted, now + 3 * DAY) == ["done"]  # missed nights are caught up, once
    nightly(library, update=False)
    assert updates_started(restarted, now + 9 * DAY) == []


def test_a_failure_shows_after_a_restart_and_is_tried_again_in_an_hour(site, library, now):
    medsift.update(library)
    site.misbehave("baseline/", 403)
    assert updates_started(library, now) == ["failed"]
    library = Library(library.path)
    assert "HTTP 403" in client_for(library).get("/data").text
    assert medsift.status(library).warning == "The last update failed"
    assert updates_started(library, now + HOUR / 2) == []
    assert updates_started(library, now + 2 * HOUR) == ["done"]
    assert medsift.status(library).warning == ""


def test_a_backup_restores_the_topics_and_a_damaged_file_is_never_copied(library, now):
    do_due_work(library, now)
    do_due_work(library, now + HOUR)
    [backup] = [each.path for each in stored_backups(library)]
    (library.path / "topics.sqlite").write_bytes(b"")
    do_due_work(library, now + DAY)
    assert (nightly(library).backups, nightly(library).last_backup.state) == (1, "failed")
    medsift.restore(library, backup)
    assert medsift.judged_pmids(library, "Review").relevant.tolist() == [1]


def test_old_backups_are_thinned_and_other_files_are_left(library):
    folder, last = library.path / "backups", datetime(2026, 6, 30, 3)
    folder.mkdir()
    (folder / "mine.sqlite").touch()
    for age in range(1, 500):
        (folder / f"nightly-topics-{last - age * DAY:%Y-%m-%dT%H%M%S}.sqlite").touch()
    back_up_and_thin(library, last)
    ages = [(last - each.made_at).days for each in reversed(stored_backups(library))]
    assert ages == [0, 1, 2, 3, 4, 5, 6, 9, 16, 23, 30, 61, 91, 122, 150, 181, 212, 242, 273, 303, 334]
    assert (folder / "mine.sqlite").exists()


def test_the_command_chooses_another_folder_whose_absence_is_a_failure(library, now, tmp_path, capsys):
    drive = tmp_path / "drive" / "backups"
    drive.mkdir(parents=True)
    with pytest.raises(SystemExit, match="0"):
        main(["nightly", "--no-update", "--hour", "1", "--backups", str(drive), "--data", str(library.path)])
    assert capsys.readouterr().out.startswith("Update  off\nBackup  at 1:00")
    do_due_work(library, now)
    assert len(list(drive.iterdir())) == 1
    drive.parent.rename(tmp_path / "unplugged")
    do_due_work(library, now + DAY)
    assert medsift.status(library).warning == "The last backup failed"


def test_the_watch_outlives_a_failure(library, monkeypatch):
    looks = []

    def look(library, now):
        looks.append(now)
        if len(looks) == 1:
            raise PermissionError
        seen_twice.set()

    seen_twice = nightly_module.threading.Event()
    monkeypatch.setattr(nightly_module, "_LOOK_SECONDS", 0.001)
    monkeypatch.setattr(nightly_module, "do_due_work", look)
    stop = start_nightly(library)
    assert seen_twice.wait(30)
    stop.set()
