"""What a data folder remembers: what was asked of `update`, the nightly work, and how that last went."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from indexer.durable import durable_file
from indexer.errors import DamagedError, UserError
from indexer.held_files import patiently
from medsift.library import Library

FILE_NAME = "settings.json"


@dataclass(frozen=True)
class NightlyOutcome:
    at: datetime
    state: Literal["done", "failed", "cancelled"]
    message: str


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    latest: int | Literal["all"] | None = None  # None if never asked, as is the scope
    scope: str | None = None
    mirror: str | None = None
    nightly_update: bool = False
    nightly_backup: bool = True
    hour: int = 3
    backup_folder: str | None = None
    last_update: NightlyOutcome | None = None  # of those that a server ran
    last_backup: NightlyOutcome | None = None


def read_settings(library: Library) -> Settings:
    path = library.path / FILE_NAME
    try:
        return msgspec.json.decode(patiently(path.read_bytes), type=Settings)
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except msgspec.DecodeError as error:
        raise DamagedError(
            f"{path} is damaged ({error}). Mend it in an editor. "
            "Or else delete it, and choose again what to update, when, and where the backups go."
        ) from None


def settings_problems(library: Library) -> list[str]:
    try:
        read_settings(library)
    except DamagedError as error:
        return [str(error)]
    return []


def remember(library: Library, **changes: object) -> None:
    library.folder.editions()  # refuses the folder of a newer release
    try:
        library.path.mkdir(parents=True, exist_ok=True)
        with FileLock(library.path / "settings.lock"):
            before = read_settings(library)
            if (after := msgspec.structs.replace(before, **changes)) != before:
                with durable_file(library.path / FILE_NAME) as file:
                    file.write(msgspec.json.format(msgspec.json.encode(after)))
    except OSError as error:
        raise UserError(f"Cannot write in {library.path}: {error.strerror}.") from None


def backup_folder(library: Library) -> Path:
    return library.path / (read_settings(library).backup_folder or "backups")
