"""A connection to the topics file, and its transactions."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice
from typing import Any, TypeVar

import msgspec
import numpy as np

from indexer.errors import BusyError
from indexer.pmids import Pmids

RESTORE = "Put a backup back on the Data page, or with `medsift restore`, which lists them."
LOCK_WAIT_SECONDS = 15.0
BATCH = 2_000  # rows that a long job reads or writes before it lets others in
_PAUSE_SECONDS = 0.01  # writers in other processes poll for their turn

T = TypeVar("T")


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH)):
        yield batch


class Database(sqlite3.Connection):
    turn: threading.Lock

    @contextmanager
    def step(self) -> Iterator[None]:
        """A transaction that writes, or else a part of the one that is open."""
        if self.in_transaction:
            yield
            return
        if not self.turn.acquire(timeout=LOCK_WAIT_SECONDS):
            raise BusyError("Not saved: the topics file is busy. Try again.")
        try:
            with self:
                self.execute("BEGIN IMMEDIATE")
                yield
        finally:
            self.turn.release()

    def in_steps(self, items: Iterable[T]) -> Iterator[list[T]]:
        """Batches of a long job, with a pause between them unless all are in one transaction."""
        for number, batch in enumerate(batches(items)):
            if number and not self.in_transaction:
                time.sleep(_PAUSE_SECONDS)
            yield batch

    def write_all(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        for batch in self.in_steps(rows):
            with self.step():
                self.executemany(statement, batch)

    def value(self, query: str, values: Any = ()) -> Any:
        rows = self.execute(query, values).fetchall()
        return rows[0][0] if rows else None

    def ids(self, query: str, values: Any = ()) -> Pmids:
        """The column `record`, in the query's order. One row, so that the read lock is held for a moment."""
        joined = self.value(f"SELECT group_concat(record, ' ') FROM ({query})", values)
        return np.fromstring(joined or "", np.uint32, sep=" ")
