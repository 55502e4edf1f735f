"""What has happened to records since they were judged: retractions, deletions and duplicates."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from indexer.documents.lookup_keys import KeyKind, lookup_key
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.search.hits import matching_pmids
from indexer.search.lookup import count_with_title, look_up
from indexer.snapshot.snapshot import Snapshot
from indexer.text import fold, words
from medsift.topics.store.dismissals import NoticeKind

DUPLICATE_PUBLICATION = "D016438"
MIN_TITLE_WORDS = 5  # one author can write "Reply" or "Letter from the editor" many times a year
_FLAGGED = '"retracted publication"[pt] OR hasretractionin OR "duplicate publication"[pt]'
_BATCH = 500
_examining = threading.Lock()  # so that pages opened together share one pass


@dataclass(frozen=True)
class Finding:
    kind: NoticeKind
    message: str
    related: tuple[int, ...] = ()  # the retraction notice, or the other copies


def of_indexed(
    snapshot: Snapshot, pmids: Pmids, kept_titles: Callable[[list[int]], dict[int, str]]
) -> dict[int, tuple[Finding, ...]]:
    """The findings for those of `pmids` that have any. Each record is examined once a snapshot.

    Few records are read: the index says which are flagged, and which kept titles are not those of exactly
    one record, whether because they are shared or because they have been revised.
    """
    wanted = pmids.tolist()
    with _examining:
        known: dict[int, tuple[Finding, ...]] = snapshot.cached("upkeep", dict)
        if fresh := [pmid for pmid in wanted if pmid not in known]:
            flagged, titles = set(matching_pmids(snapshot, _FLAGGED, fresh).tolist()), kept_titles(fresh)
            suspects = [
                p for p in fresh if p in flagged or count_with_title(snapshot, titles.get(p, "")) != 1
            ]
            known |= dict.fromkeys(fresh, ()) | dict(_examine_all(snapshot, suspects))
    return {pmid: known[pmid] for pmid in wanted if known[pmid]}


def of_gone(snapshot: Snapshot, titles: dict[int, str]) -> dict[int, tuple[Finding, ...]]:
    """NLM mostly deletes duplicates, so each finding names any record that still has the title."""
    keys = {p: lookup_key(KeyKind.TITLE, t) for p, t in titles.items() if len(words(t)) >= MIN_TITLE_WORDS}
    namesakes = look_up(snapshot, keys.values()).records
    findings: dict[int, tuple[Finding, ...]] = {}
    for pmid, withdrawn in zip(titles, snapshot.is_deleted(list(titles)), strict=True):
        others = tuple(record.pmid for record in namesakes.get(keys.get(pmid, ""), []))
        message = "Deleted from PubMed." if withdrawn else "No longer in the index."
        findings[pmid] = (
            Finding("deleted", message + " Another record has its title." * bool(others), others),
        )
    return findings


def _examine_all(snapshot: Snapshot, pmids: list[int]) -> Iterator[tuple[int, tuple[Finding, ...]]]:
    records = snapshot.records(pmids)
    while batch := list(islice(records, _BATCH)):
        keys = [lookup_key(KeyKind.TITLE, record.title) for record in batch]
        namesakes = look_up(snapshot, filter(None, keys)).records
        for record, key in zip(batch, keys, strict=True):
            yield record.pmid, tuple(_examine(record, namesakes.get(key, [])))


def _examine(record: Record, namesakes: list[Record]) -> Iterator[Finding]:
    if record.is_retracted:
        notices = tuple(link.pmid for link in record.links if link.type == "RetractionIn" and link.pmid)
        yield Finding("retracted", "This paper has been retracted.", notices)
    if copies := tuple(other.pmid for other in namesakes if _is_copy(record, other)):
        yield Finding("duplicated", "The same paper seems to be in the index more than once.", copies)
    elif any(term.ui == DUPLICATE_PUBLICATION for term in record.publication_types):
        yield Finding("duplicated", "NLM marks this as a duplicate publication.")


def _is_copy(record: Record, namesake: Record) -> bool:
    """A DOI alone would not do: letters and their replies, and whole books of abstracts, share one."""
    if record.pmid == namesake.pmid or _first_author(record) != _first_author(namesake):
        return False
    if record.doi and record.doi.lower() == namesake.doi.lower():
        return True
    return (
        bool(record.authors) and record.year == namesake.year and len(words(record.title)) >= MIN_TITLE_WORDS
    )


def _first_author(record: Record) -> str:
    return fold(record.authors[0].last or record.authors[0].collective) if record.authors else ""
