"""Finding records by an exact DOI, PMCID or title."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from indexer.documents.lookup_keys import KeyKind, lookup_key, lookup_keys, lookup_term
from indexer.records.record import Record
from indexer.search.engine import any_of, one_of
from indexer.snapshot.snapshot import Snapshot

MAX_RECORDS_PER_KEY = 100  # a title such as "Editorial" identifies nothing, and is not worth reading


@dataclass
class Found:
    records: dict[str, list[Record]] = field(default_factory=dict)
    too_common: set[str] = field(default_factory=set)


def look_up(snapshot: Snapshot, keys: Iterable[str]) -> Found:
    """The records that have each key, in PMID order. Keys come from `lookup_key`."""
    found, total = Found(), 0
    terms: dict[str, list[str | int]] = {}
    for key in set(keys):
        name, term = lookup_term(key)
        count = snapshot.searcher.doc_freq(name, term)
        if count > MAX_RECORDS_PER_KEY:
            found.too_common.add(key)
        elif count:
            found.records[key] = []
            terms.setdefault(name, []).append(term)
            total += count
    for view in snapshot.searcher.views if terms else ():
        query = any_of([one_of(name, values, view.schema) for name, values in terms.items()])
        for record in snapshot.records(np.sort(view.top(query, total).pmids)):
            for key in lookup_keys(record):
                if key in found.records:
                    found.records[key].append(record)
    return found


def count_with_title(snapshot: Snapshot, title: str) -> int:
    """Reads no record, so it may count one that was lately replaced."""
    return snapshot.searcher.doc_freq(*lookup_term(lookup_key(KeyKind.TITLE, title)))
