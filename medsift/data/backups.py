"""Backups of the topics and accounts. The nightly ones are thinned as they age."""

import re
import secrets
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from indexer.durable import durable_file
from indexer.held_files import discard
from medsift.accounts import ForbiddenError, require_administrator
from medsift.accounts.database import accounts_as_bytes
from medsift.data.settings import backup_folder
from medsift.library import Library
from medsift.references.export import Download
from medsift.tasks import task
from medsift.topics.keeping.requests import BackupRequest
from medsift.topics.log.access import catalogue_of, judge_name
from medsift.topics.store.backup_file import changes_in, write_backup
from medsift.topics.store.catalogue import Catalogue
from medsift.topics.store.database import now
from medsift.topics.store.topics_file import TopicsFile
from medsift.topics.store.view import View

_ID_FILE = "folder.id"
_TIME = "%Y-%m-%dT%H%M%S"
# After the time come the data folder's id, and a hash of its path, which tells a folder from its copy.
_NAME = re.compile(
    r"(nightly|replaced|medsift)-topics-(\d{4}-\d\d-\d\dT\d{6})(?:-([0-9a-f]{8})([0-9a-f]{4}))?\.sqlite"
)
# The newest copy is kept of each of so many days, weeks and months that have one.
_KEPT: list[tuple[int, Callable[[datetime], object]]] = [
    (7, lambda when: when.date()),
    (5, lambda when: when.isocalendar()[:2]),
    (12, lambda when: (when.year, when.month)),
]
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True, order=True)
class StoredBackup:
    made_at: datetime
    path: Path
    kind: str  # nightly, replaced by a restore, or else made by hand
    is_own: bool  # surely made by this very folder, which may therefore remove it


@task(BackupRequest)
def back_up_topics(library: Library, request: BackupRequest) -> Path:
    """Copy the topics and accounts, safely even while in use. A folder gets a file named after the time."""
    require_administrator(library)
    path = (request.target or Path()).expanduser()
    if path.is_dir() or not (path.suffix or path.exists()):
        TopicsFile(library.path).require_file()
        path.mkdir(exist_ok=True)
        path /= backup_name(library, "medsift", datetime.now())
    back_up(library, path, accounts_as_bytes(library))
    return path


def download_backup(library: Library) -> Download:
    """For someone who cannot read the data folder. It leaves the accounts' secrets there."""
    require_administrator(library)
    with TopicsFile(library.path).reading() as db:
        own = catalogue_of(library, db)
        every, visible, has_trays = Catalogue(db).named(), own.named(), own.others_have_trays()
        views = [View(own, topic, judge_name(library)) for topic in every]
        is_blind = any(view.topic.settings.shuts("full_text") or view.hides_work() for view in views)
    way_round = "Run `medsift topic backup` on the server."
    if is_blind:
        raise ForbiddenError(f"A backup would show the votes in a blind topic. {way_round}")
    if len(visible) < len(every):
        raise ForbiddenError(f"A backup would show topics of which you are no member. {way_round}")
    if has_trays and library.account:
        raise ForbiddenError(f"A backup would show other people's trays. {way_round}")
    folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    path = Path(folder.name) / f"medsift-topics-{now().replace(':', '')}.sqlite"
    back_up(library, path, None)

    def chunks() -> Iterator[bytes]:
        with folder, path.open("rb") as file:
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

    return Download(filename=path.name, media_type="application/vnd.sqlite3", chunks=chunks())


def back_up(library: Library, target: Path, accounts: bytes | None) -> None:
    topics = TopicsFile(library.path)
    topics.require_file()
    write_backup(topics, target, _lasting_id(library), accounts)


def back_up_and_thin(library: Library, when: datetime) -> Path | None:
    """None if there are no topics yet. A damaged file is not copied, lest it push out the sound copies."""
    if not TopicsFile(library.path).was_made:
        return None
    folder = backup_folder(library)
    folder.mkdir(exist_ok=True)  # not its parents: their absence means that a drive is not plugged in
    back_up(library, path := folder / backup_name(library, "nightly", when), accounts_as_bytes(library))
    copies = [each for each in stored_backups(library) if each.kind == "nightly" and each.is_own]
    # If the topics were ever started afresh, the fullest copy is the last one from before.
    kept = {path, max(reversed([each.path for each in copies]), key=changes_in)}
    for count, period in _KEPT:
        kept.update(list({period(each.made_at): each.path for each in copies}.values())[-count:])
    for each in copies:
        if each.path not in kept:
            discard(each.path)
    return path


def backup_name(library: Library, kind: str, when: datetime) -> str:
    return f"{kind}-topics-{when.strftime(_TIME)}-{_lasting_id(library)}{_place(library)}.sqlite"


def stored_backups(library: Library) -> list[StoredBackup]:
    """Oldest first. They are this folder's, or so old that they do not say whose they are."""
    found, own = [], (folder_id(library), _place(library))
    for folder in dict.fromkeys([backup_folder(library), library.path / "backups"]):
        is_inside = folder.parent == library.path
        for path in folder.glob("*.sqlite"):
            if (name := _NAME.fullmatch(path.name)) and (is_inside or name[3] in (None, own[0])):
                is_own = is_inside or name.group(3, 4) == own
                found.append(StoredBackup(datetime.strptime(name[2], _TIME), path, name[1], is_own))
    return sorted(found)


def folder_id(library: Library) -> str:
    """Empty until its first backup."""
    path = library.path / _ID_FILE
    found = re.fullmatch(rb"[0-9a-f]{8}", path.read_bytes().strip()) if path.exists() else None
    return found[0].decode() if found else ""


def set_folder_id(library: Library, new: str) -> str:
    with durable_file(library.path / _ID_FILE) as file:
        file.write(new.encode())
    return new


def _lasting_id(library: Library) -> str:
    """The folder's id, which is made at its first backup."""
    return folder_id(library) or set_folder_id(library, secrets.token_hex(4))


def _place(library: Library) -> str:
    return sha256(bytes(library.path.resolve())).hexdigest()[:4]
