"""PubMed records that came with a packed topic, for an index that lacks them."""

from collections.abc import Iterable, Iterator

import msgspec

from indexer.records.record import Record
from medsift.topics.store.database import batches, to_json
from medsift.topics.store.view import View

_decode = msgspec.json.Decoder(Record).decode


def add(view: View, records: Iterable[Record]) -> None:
    rows = ((view.id, record.pmid, to_json(record)) for record in records)
    view.db.write_all("INSERT OR REPLACE INTO kept_records VALUES (?, ?, ?)", rows)


def read(view: View, pmids: Iterable[int]) -> Iterator[Record]:
    query = "SELECT record FROM kept_records WHERE topic = ? AND pmid IN (SELECT value FROM json_each(?))"
    for batch in batches(pmids):
        yield from [_decode(record) for (record,) in view.db.execute(query, (view.id, to_json(batch)))]


def pmids(view: View) -> list[int]:
    return view.db.ids("SELECT pmid AS record FROM kept_records WHERE topic = ?", (view.id,)).tolist()
