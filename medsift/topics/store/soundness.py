"""Find damage in a topics file of any format, without changing it."""

import sqlite3

from xxhash import xxh3_64

from medsift.topics.store.topic import stored_topics

_JSON_COLUMNS = {
    "changes": ("source",),
    "own_records": ("record",),
    "kept_records": ("record",),
    "documents": ("body",),
    "runs": ("heading", "contents"),
    "samples": ("sample",),
}


def faults(db: sqlite3.Connection) -> list[str]:
    """Having read all of it."""
    found = [" ".join(text.split()) for (text,) in db.execute("PRAGMA integrity_check(1)") if text != "ok"]
    found += [f'the settings of the topic "{name}" cannot be read' for name in stored_topics(db)[1].values()]
    found += [f"a row of {row[0]} is astray" for row in db.execute("PRAGMA foreign_key_check")]
    for table, columns in _JSON_COLUMNS.items():
        held = {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}
        for column in held.intersection(columns):
            unreadable = f"SELECT 1 FROM {table} WHERE {column} IS NOT NULL AND NOT json_valid({column})"
            found += [f"the {column} in a row of {table} cannot be read"] * bool(
                db.execute(unreadable).fetchone()
            )
    return found


def digest(db: sqlite3.Connection, but: str, more: object) -> str:
    """Of the rows of all tables but one, and of `more`. SQLite itself keeps no checksums."""
    hashed, db.text_factory = xxh3_64(repr(more).encode()), bytes
    try:
        tables = db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name != ? ORDER BY name", (but,)
        )
        for (name,) in tables.fetchall():
            rows = db.execute(f'SELECT * FROM "{name.decode(errors="replace")}"')
            while batch := rows.fetchmany(1_000):
                hashed.update(repr(batch).encode())
    finally:
        db.text_factory = str
    return hashed.hexdigest()
