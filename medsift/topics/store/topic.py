"""A topic's name, settings and members, as its row holds them."""

import dataclasses
import sqlite3
from dataclasses import dataclass, field
from typing import Literal, get_args

import msgspec

TRAY_ID = 0  # of the tray that is used without an account

Stage = Literal["abstract", "full_text"]
STAGES: tuple[Stage, ...] = get_args(Stage)
Blind = Literal["abstract", "full_text", "none"]
Role = Literal["screener", "arbiter", "reader"]
FieldType = Literal["text", "number", "choice", "yes_no"]
_AS_JSON = ("settings", "members", "roles", "fields", "shut_since")


@dataclass(kw_only=True)
class TopicSettings:
    query: str = ""  # rankings stay within its hits
    query_narrows: bool = False  # it picks among the sources' papers, and is no source itself
    model: str = "default"
    from_date: str = ""
    to_date: str = ""
    highlight_for: list[str] = field(default_factory=list)
    highlight_against: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # offered while judging
    criteria: str = ""
    reasons: list[str] = field(default_factory=list)  # for exclusion, offered while judging
    stages: Literal[1, 2] = 1
    screeners: Literal[1, 2] = 1  # judgements that each record needs
    blind: Blind = "none"  # from this stage on, a record stays blind even when its votes are in
    living: bool = False  # each update of the index reruns its searches

    def shuts(self, stage: Stage) -> bool:
        return self.screeners == 2 and self.blind in ("abstract", stage)

    @property
    def last_stage(self) -> Stage:
        return STAGES[self.stages - 1]


@dataclass(kw_only=True)
class TopicField:
    id: int  # what entries name it by, so that it can be renamed
    name: str
    type: FieldType = "text"
    choices: list[str] = field(default_factory=list)
    removed: bool = False  # its values stay in the log


@dataclass(kw_only=True)
class Topic:
    id: int = 0
    name: str
    created_at: str = ""
    archived: bool = False
    settings: TopicSettings = field(default_factory=TopicSettings)
    read_up_to: int = 0  # the arrival stamp up to which the user has seen what is new
    owner: str | None = None
    members: list[str] = field(default_factory=list)  # accounts, the owner's among them
    roles: dict[str, Role] = field(default_factory=dict)  # of the members who are no screeners
    fields: list[TopicField] = field(default_factory=list)
    shut_since: dict[Stage, int] = field(default_factory=dict)  # the change after which conflicts were shut

    @property
    def fields_in_use(self) -> list[TopicField]:
        return [each for each in self.fields if not each.removed]

    @property
    def is_tray(self) -> bool:
        return self.id <= TRAY_ID


def stored_topics(db: sqlite3.Connection, number: str | None = None) -> tuple[list[Topic], dict[int, str]]:
    """All named topics or one, and the names of those whose rows are damaged. It reads every format."""
    sound, damaged = [], {}
    db.text_factory = lambda text: text.decode(errors="replace")
    try:
        query = "SELECT * FROM topics WHERE id > ?1 AND name != '' AND (?2 IS NULL OR CAST(id AS TEXT) = ?2)"
        rows = db.execute(query, (TRAY_ID, number))
        for values in rows.fetchall():
            row = {column[0]: value for column, value in zip(rows.description, values, strict=True)}
            try:
                row |= {name: msgspec.json.decode(row[name]) for name in row.keys() & _AS_JSON}
                if set(row["settings"]) - _SETTINGS:  # a misspelt one would silently take its default
                    raise msgspec.ValidationError
                sound.append(msgspec.convert(row, Topic, strict=False))
            except (msgspec.MsgspecError, TypeError):
                damaged[row["id"]] = row["name"]
    finally:
        db.text_factory = str
    return sound, damaged


_SETTINGS = {each.name for each in dataclasses.fields(TopicSettings)}
