"""The tables of the topics file. Its format is the number of migrations applied, so only ever append one.

The log is the truth: a change, with its entries, sightings and verdicts, is never altered, only undone.
`judgements` and `merged` are worked out from the changes that stand. A `record` is a PMID, or the id of one
of the topic's own records. Times are ISO 8601 in UTC. Lists and other structures are JSON.
"""

APPLICATION_ID = int.from_bytes(b"sift")

_FORMAT_1 = (
    """CREATE TABLE topics (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        folded_name TEXT NOT NULL UNIQUE,
        created_at TEXT NOT NULL DEFAULT '',
        archived INTEGER NOT NULL DEFAULT 0,
        settings TEXT NOT NULL DEFAULT '{}',
        read_up_to INTEGER NOT NULL DEFAULT 0
    )""",
    "INSERT INTO topics (id, name, folded_name) VALUES (0, 'tray', 'tray')",
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        topic INTEGER NOT NULL REFERENCES topics,
        made_at TEXT NOT NULL,
        made_by TEXT NOT NULL,
        description TEXT NOT NULL,
        repeated INTEGER NOT NULL DEFAULT 0,
        unmatched INTEGER NOT NULL DEFAULT 0,
        undone_at TEXT,
        undone_by TEXT
    )""",
    "CREATE INDEX changes_by_topic ON changes (topic)",
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY,
        topic INTEGER NOT NULL REFERENCES topics,
        change INTEGER NOT NULL REFERENCES changes,
        pmid INTEGER NOT NULL,
        label TEXT CHECK (label IN ('relevant', 'irrelevant', 'maybe', 'seen')),
        note TEXT NOT NULL,
        tags TEXT NOT NULL,
        judge TEXT NOT NULL,
        judged_at TEXT NOT NULL,
        imported INTEGER NOT NULL
    )""",
    "CREATE INDEX entries_by_record ON entries (topic, pmid)",
    "CREATE INDEX entries_by_change ON entries (change)",
    "CREATE INDEX entries_with_tags ON entries (topic) WHERE tags != '[]'",
    """CREATE TABLE judgements (
        topic INTEGER NOT NULL REFERENCES topics,
        pmid INTEGER NOT NULL,
        label TEXT,
        entry INTEGER NOT NULL REFERENCES entries,
        PRIMARY KEY (topic, pmid)
    ) WITHOUT ROWID""",
    "CREATE INDEX judgements_by_label ON judgements (topic, label)",
    "CREATE TABLE titles (pmid INTEGER PRIMARY KEY, title TEXT NOT NULL, from_index INTEGER NOT NULL)",
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        topic INTEGER NOT NULL REFERENCES topics,
        heading TEXT NOT NULL,
        contents TEXT NOT NULL
    )""",
    """CREATE TABLE samples (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        topic INTEGER NOT NULL REFERENCES topics,
        sample TEXT NOT NULL
    )""",
    """CREATE TABLE dismissed (
        topic INTEGER NOT NULL REFERENCES topics,
        pmid INTEGER NOT NULL,
        kind TEXT NOT NULL,
        PRIMARY KEY (topic, pmid, kind)
    ) WITHOUT ROWID""",
)

_FORMAT_2 = (
    """CREATE TABLE new_topics (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        created_at TEXT NOT NULL DEFAULT '',
        archived INTEGER NOT NULL DEFAULT 0,
        settings TEXT NOT NULL DEFAULT '{}',
        read_up_to INTEGER NOT NULL DEFAULT 0,
        owner TEXT,
        members TEXT NOT NULL DEFAULT '[]',
        unsettled INTEGER NOT NULL DEFAULT 0,
        grouping TEXT NOT NULL DEFAULT '',
        matched_in TEXT NOT NULL DEFAULT ''
    )""",
    """INSERT INTO new_topics (id, name, created_at, archived, settings, read_up_to)
        SELECT id, name, created_at, archived, settings, read_up_to FROM topics""",
    "DROP TABLE topics",
    "ALTER TABLE new_topics RENAME TO topics",
    "DROP TABLE judgements",
    "ALTER TABLE changes RENAME TO format_1_changes",
    "ALTER TABLE entries RENAME TO format_1_entries",
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY,
        topic INTEGER NOT NULL REFERENCES topics,
        made_at TEXT NOT NULL,
        made_by TEXT NOT NULL,
        description TEXT NOT NULL,
        source TEXT,
        size INTEGER NOT NULL DEFAULT 0,
        complete INTEGER NOT NULL DEFAULT 0,
        undone_at TEXT,
        undone_by TEXT
    )""",
    "CREATE INDEX changes_of_topic ON changes (topic, complete)",
    "CREATE INDEX changes_with_source ON changes (topic) WHERE source IS NOT NULL",
    "CREATE VIEW standing AS SELECT * FROM changes WHERE complete AND undone_at IS NULL",
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY,
        topic INTEGER NOT NULL REFERENCES topics,
        change INTEGER NOT NULL REFERENCES changes,
        record INTEGER NOT NULL,
        aspect TEXT NOT NULL,
        value TEXT NOT NULL,
        reason TEXT NOT NULL,
        judge TEXT NOT NULL,
        judged_at TEXT NOT NULL,
        imported INTEGER NOT NULL,
        agreed INTEGER NOT NULL
    )""",
    "CREATE INDEX entries_of_record ON entries (topic, record)",
    "CREATE INDEX entries_of_change ON entries (change)",
    "CREATE INDEX entries_of_tags ON entries (topic) WHERE aspect = 'tag'",
    """CREATE TABLE sightings (
        change INTEGER NOT NULL REFERENCES changes,
        entry INTEGER NOT NULL,
        record INTEGER NOT NULL,
        PRIMARY KEY (change, entry)
    ) WITHOUT ROWID""",
    """CREATE TABLE verdicts (
        change INTEGER NOT NULL REFERENCES changes,
        first INTEGER NOT NULL,
        second INTEGER NOT NULL,
        same INTEGER NOT NULL
    )""",
    "CREATE INDEX verdicts_of_change ON verdicts (change)",
    """CREATE TABLE own_records (
        topic INTEGER NOT NULL REFERENCES topics,
        id INTEGER NOT NULL,
        pmid INTEGER NOT NULL,
        is_text INTEGER NOT NULL,
        length INTEGER NOT NULL,
        title TEXT NOT NULL,
        record TEXT NOT NULL,
        UNIQUE (topic, id)
    )""",
    """CREATE TABLE likenesses (
        topic INTEGER NOT NULL REFERENCES topics,
        first INTEGER NOT NULL,
        second INTEGER NOT NULL,
        doubt TEXT NOT NULL,
        PRIMARY KEY (topic, first, second)
    ) WITHOUT ROWID""",
    """CREATE TABLE merged (
        topic INTEGER NOT NULL REFERENCES topics,
        record INTEGER NOT NULL,
        paper INTEGER NOT NULL,
        PRIMARY KEY (topic, record)
    ) WITHOUT ROWID""",
    "CREATE INDEX merged_into ON merged (topic, paper)",
    """CREATE TABLE judgements (
        topic INTEGER NOT NULL,
        record INTEGER NOT NULL,
        aspect TEXT NOT NULL,
        seat TEXT NOT NULL,
        value TEXT NOT NULL,
        entry INTEGER NOT NULL,
        first_read INTEGER,
        PRIMARY KEY (topic, record, aspect, seat)
    ) WITHOUT ROWID""",
    "CREATE INDEX judgements_by_value ON judgements (topic, aspect, seat, value)",
    "CREATE TABLE receipts (id INTEGER PRIMARY KEY, request TEXT NOT NULL UNIQUE, number INTEGER NOT NULL)",
)

_FORMAT_3 = (
    """CREATE TABLE kept_records (
        topic INTEGER NOT NULL REFERENCES topics,
        pmid INTEGER NOT NULL,
        record TEXT NOT NULL,
        UNIQUE (topic, pmid)
    )""",
    """CREATE TABLE documents (
        topic INTEGER NOT NULL REFERENCES topics,
        kind TEXT NOT NULL,
        seat TEXT NOT NULL,
        body TEXT NOT NULL,
        UNIQUE (topic, kind, seat)
    )""",
    "ALTER TABLE topics ADD roles TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE topics ADD fields TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE topics ADD shut_since TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE entries ADD alone INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE entries ADD late INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX entries_taken_out ON entries (topic) WHERE aspect = 'out'",
    "ALTER TABLE likenesses ADD kept INTEGER NOT NULL DEFAULT 0",
    "DROP TABLE judgements",
    """CREATE TABLE judgements (
        topic INTEGER NOT NULL,
        record INTEGER NOT NULL,
        aspect TEXT NOT NULL,
        seat TEXT NOT NULL,
        value TEXT NOT NULL,
        entry INTEGER NOT NULL,
        first_read INTEGER,
        opened INTEGER NOT NULL,
        opened_late INTEGER NOT NULL,
        PRIMARY KEY (topic, record, aspect, seat)
    ) WITHOUT ROWID""",
    "CREATE INDEX judgements_by_value ON judgements (topic, aspect, seat, value, opened, opened_late)",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_FORMAT_1, _FORMAT_2, _FORMAT_3)
