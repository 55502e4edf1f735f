"""What a server does by itself each night: back up the topics, verify the index, and update it."""

import logging
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from indexer.build.writer import Writer
from indexer.errors import BusyError, UserError
from indexer.snapshot.inspection import inspect_all
from indexer.snapshot.sources import SourceKind
from medsift.accounts import require_administrator
from medsift.data.backups import back_up_and_thin, stored_backups
from medsift.data.jobs import start_update
from medsift.data.requests import NightlyRequest, UpdateRequest
from medsift.data.settings import NightlyOutcome, backup_folder, read_settings, remember
from medsift.library import Library
from medsift.tasks import task

_LOOK_SECONDS = 60  # looking at the clock, unlike one long wait, also serves a laptop that slept
_RETRY = timedelta(hours=1)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NightlyStatus:
    update: bool
    back_up: bool
    hour: int
    backup_folder: str
    backups: int
    last_update: NightlyOutcome | None
    last_backup: NightlyOutcome | None


@task(NightlyRequest)
def nightly(library: Library, request: NightlyRequest, *, backups: str | Path | None = None) -> NightlyStatus:
    """Change what a server on this folder does each night, and say how that last went.

    `backups` is another folder for the copies of the topics.
    """
    changes = {
        "nightly_update": request.update,
        "nightly_backup": request.back_up,
        "hour": request.hour,
        "backup_folder": backups and _existing_folder(Path(backups)),
    }
    if changes := {name: value for name, value in changes.items() if value is not None}:
        require_administrator(library)
        remember(library, **changes)
    settings = read_settings(library)
    return NightlyStatus(
        update=settings.nightly_update,
        back_up=settings.nightly_backup,
        hour=settings.hour,
        backup_folder=str(backup_folder(library)),
        backups=sum(each.kind == "nightly" for each in stored_backups(library)),
        last_update=settings.last_update,
        last_backup=settings.last_backup,
    )


def start_nightly(library: Library) -> threading.Event:
    """Do the nightly work in the background, until the process ends or the returned event is set."""
    stop = threading.Event()

    def watch() -> None:
        complaint, looked_at = "", datetime.now().astimezone()
        while not stop.wait(_LOOK_SECONDS):
            try:
                before, looked_at = looked_at, datetime.now().astimezone()
                if before < _last_night(read_settings(library).hour, looked_at):
                    look_after_files(library)
                do_due_work(library, looked_at)
            except Exception as error:  # such as a read-only folder, where not even a failure can be noted
                if complaint != (complaint := type(error).__name__):
                    _log.exception("The nightly work could not be done")

    threading.Thread(target=watch, name="nightly", daemon=True).start()
    return stop


def look_after_files(library: Library) -> None:
    """Verify the index, and remove leftovers. From now on, requests report any damage that is found."""
    with suppress(UserError):
        inspect_all(snapshot := library.snapshot())
        if snapshot.size:
            with Writer(library.folder) as writer:
                writer.tidy()


def do_due_work(library: Library, now: datetime) -> None:
    settings = read_settings(library)
    if settings.nightly_backup and _is_due(settings.last_backup, settings.hour, now):
        try:
            if path := back_up_and_thin(library, now):
                remember(library, last_backup=NightlyOutcome(now, "done", path.name))
        except (UserError, OSError) as error:
            remember(library, last_backup=NightlyOutcome(now, "failed", str(error)))
    # The night goes on with what was asked for. It never starts on all of PubMed by itself.
    if settings.nightly_update and _is_due(settings.last_update, settings.hour, now) and follows_nlm(library):
        with suppress(BusyError):  # the next look tries again
            start_update(library, UpdateRequest())


def _is_due(last: NightlyOutcome | None, hour: int, now: datetime) -> bool:
    if last is None or last.at > now + _RETRY:  # the second if the clock was once wrong
        return True
    return last.at < _last_night(hour, now) or (last.state == "failed" and now - last.at >= _RETRY)


def _last_night(hour: int, now: datetime) -> datetime:
    tonight = now.replace(hour=hour, minute=0, second=0, microsecond=0)
    return tonight if tonight <= now else tonight - timedelta(days=1)


def follows_nlm(library: Library) -> bool:
    return read_settings(library).latest is not None or any(
        source.kind is SourceKind.BASELINE for source in library.snapshot().sources
    )


def _existing_folder(path: Path) -> str:
    if not (path := path.expanduser().absolute()).is_dir():
        raise UserError(f"{path} is not a folder. Make it first.")
    return str(path)
