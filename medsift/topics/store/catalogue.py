"""Topics with their settings and members. A tray is a topic that is always there, and has no name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import blake2b

from indexer.errors import DamagedError, NotFoundError, UserError
from medsift.topics.store.database import RESTORE, Database, to_json
from medsift.topics.store.topic import TRAY_ID, Topic, stored_topics
from medsift.topics.store.user_text import one_line

TRAY = "tray"

TopicKey = str | int  # a name in any case, or a number


@dataclass(frozen=True)
class Catalogue:
    """The topics as one person finds them. Those that they may not see do not exist, even as a name."""

    db: Database
    account: str | None = None
    may_see: Callable[[Topic], bool] = lambda _: True

    def find(self, key: TopicKey) -> Topic:
        name = one_line(str(key), "A topic's name")
        tray = Topic(id=_tray_id(self.account), name=TRAY)
        if name.casefold() in (TRAY, str(TRAY_ID), str(tray.id)):
            return tray
        number = name if name.isdecimal() else None
        sound, damaged = stored_topics(self.db, number)
        found = [t for t in sound if (number or t.name.casefold() == name.casefold()) and self.may_see(t)]
        if not found:
            if any(number or each.casefold() == name.casefold() for each in damaged.values()):
                raise DamagedError(f'The settings of the topic "{name}" are damaged. {RESTORE}')
            raise NotFoundError(f'There is no topic "{name}".')
        if len(found) > 1:
            numbers = " or ".join(str(topic.id) for topic in found)
            raise UserError(f'Several topics are named "{name}". Give its number: {numbers}.')
        return found[0]

    def named(self) -> list[Topic]:
        return sorted(
            filter(self.may_see, stored_topics(self.db)[0]), key=lambda topic: topic.name.casefold()
        )

    def others_have_trays(self) -> bool:
        query = f"SELECT 1 FROM topics WHERE id < {TRAY_ID} AND id != ?"
        return bool(self.db.value(query, (_tray_id(self.account),)))

    def create(self, topic: Topic) -> Topic:
        return self.update(self.reserve(topic))

    def reserve(self, topic: Topic) -> Topic:
        """Give a new topic its number. Nobody finds it until `update` stores its name."""
        name = self._free_name(topic.name)
        with self.db.step():
            row = self.db.execute("INSERT INTO topics (name, created_at) VALUES ('', ?)", (topic.created_at,))
        return replace(topic, id=row.lastrowid or 0, name=name)

    def update(self, topic: Topic) -> Topic:
        if topic.is_tray:
            raise UserError("The tray has no name or settings of its own. Save it as a topic first.")
        if topic.name != self.db.value("SELECT name FROM topics WHERE id = ?", (topic.id,)):
            topic.name = self._free_name(topic.name, topic.id)
        lists = (topic.settings, topic.members, topic.roles, topic.fields, topic.shut_since)
        self.db.execute(
            "UPDATE topics SET (name, archived, read_up_to, owner, settings, members, roles, fields, "
            "shut_since) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            (topic.name, topic.archived, topic.read_up_to, topic.owner, *map(to_json, lists), topic.id),
        )
        return topic

    def spare_name(self, wanted: str) -> str:
        """`wanted`, with a number after it if a topic already has that name."""
        taken = {TRAY, *(topic.name.casefold() for topic in self.named())}
        name, number = wanted, 1
        while name.casefold() in taken:
            number += 1
            name = f"{wanted} {number}"
        return name

    def _free_name(self, name: str, holder: int | None = None) -> str:
        name = one_line(name, "A topic's name")
        if not any(character.isalpha() for character in name):  # a bare number stands for a topic's id
            raise UserError("A topic's name needs at least one letter.")
        for other in (Topic(name=TRAY), *self.named()):
            if other.name.casefold() == name.casefold() and other.id != holder:
                raise UserError(
                    f'The name "{other.name}" is taken{" by an archived topic" * other.archived}.'
                )
        return name


def make_room(db: Database, topic: Topic) -> None:
    """An account's tray gets its row with its first change."""
    if topic.is_tray:
        with db.step():
            db.execute("INSERT OR IGNORE INTO topics (id, name) VALUES (?, ?)", (topic.id, TRAY))


def _tray_id(account: str | None) -> int:
    """Negative, and known without a look-up, so that reading an unused tray writes nothing."""
    return -1 - int.from_bytes(blake2b(account.encode(), digest_size=6).digest()) if account else TRAY_ID
