"""Put a backup back, and keep what it replaces."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from indexer.errors import DamagedError, UserError
from medsift.accounts import require_administrator
from medsift.accounts.database import accounts_problems, has_accounts, put_accounts_back
from medsift.data.backups import back_up, backup_name, folder_id, set_folder_id, stored_backups
from medsift.data.requests import RestoreRequest
from medsift.data.settings import backup_folder
from medsift.library import Library
from medsift.plurals import counted
from medsift.tasks import task
from medsift.topics.store.backup_file import put_back, read_backup, set_aside
from medsift.topics.store.catalogue import Catalogue
from medsift.topics.store.topics_file import TopicsFile


@dataclass(kw_only=True)
class RestoreAnswer:
    topics: int
    accounts: bool  # whether they were put back too
    kept: list[str]  # the files that hold what was replaced
    summary: str


@task(RestoreRequest)
def restore(library: Library, request: RestoreRequest) -> RestoreAnswer:
    """Put the topics of a backup in place of all present ones, even while a server runs.

    Its accounts come too only if the folder's own are missing or damaged, so no old password ever returns
    over a newer one.
    """
    require_administrator(library)
    if request.backup is None:
        listed = "".join(f"\n  {each.path}" for each in reversed(stored_backups(library)))
        found = f"These are the newest first:{listed}" if listed else f"{backup_folder(library)} has none."
        raise UserError(f"Name the backup to put back. {found}")
    path, topics = request.backup.expanduser(), TopicsFile(library.path)
    backup, own = read_backup(path), folder_id(library)
    if topics.path.exists() and path.samefile(topics.path):
        raise UserError(f"{path} is the topics file itself. Name a backup.")
    if topics.path.exists() and backup.folder_id not in ("", own) and not request.from_other_folder:
        raise UserError(
            f"{path} is a backup of another data folder, and would replace the topics of {library.path}. "
            "If that is what you want, give --from-other-folder."
        )
    library.path.mkdir(parents=True, exist_ok=True)
    if backup.folder_id and not own:
        set_folder_id(library, backup.folder_id)  # this folder takes the place of one that was lost
    kept = [_keep_topics(library)]
    put_back(path, topics)
    are_lost = bool(accounts_problems(library))
    if accounts := backup.accounts if are_lost or not has_accounts(library) else None:
        kept.append(put_accounts_back(library, accounts))
    with topics.reading() as db:
        count = len(Catalogue(db).named())
    files = [str(each) for each in kept if each]
    summary = f"Restored {counted(count, 'topic')}{' and the accounts' * bool(accounts)}."
    summary += " This backup has no accounts, so they are still to be restored." * (are_lost and not accounts)
    summary += f" What was here before is kept in {' and '.join(files)}." if files else ""
    return RestoreAnswer(topics=count, accounts=bool(accounts), kept=files, summary=summary)


def _keep_topics(library: Library) -> Path | None:
    """As a backup that undoes the restore or, if they are damaged, as they are."""
    topics, folder, when = TopicsFile(library.path), library.path / "backups", datetime.now()
    if not topics.path.exists():
        return set_aside(topics.path)  # it may have left a journal
    try:
        folder.mkdir(exist_ok=True)
        while (path := folder / backup_name(library, "replaced", when)).exists():
            when += timedelta(seconds=1)
        back_up(library, path, None)
    except DamagedError:
        return set_aside(topics.path)
    return path
