"""Gather what is known of each paper: its record, the authors that it cites, and its full text."""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from indexer.errors import BadFileError, UserError
from indexer.pmids import Pmids
from indexer.progress import Progress
from indexer.records.jats import FullText, jats_files, read_jats
from indexer.records.record import Record
from indexer.snapshot.snapshot import Snapshot
from ranker.triage.features import Article

MAX_FULL_TEXTS = 10_000
_BATCH = 200
_BAD_FILES_NAMED = 3


def read_articles(
    snapshot: Snapshot, pmids: Pmids, full_texts: Mapping[int, FullText], progress: Progress, note: str
) -> Iterator[Article]:
    records, done = snapshot.records(pmids), 0
    while batch := list(islice(records, _BATCH)):
        progress.update(done, len(pmids), note)
        done += len(batch)
        cited = snapshot.records({pmid for record in batch for pmid in record.cites})
        authors = {record.pmid: _first_author(record) for record in cited}
        for record in batch:
            cited_authors = [authors[pmid] for pmid in record.cites if pmid in authors]
            yield Article(record, cited_authors, full_texts.get(record.pmid))


def find_full_texts(
    snapshot: Snapshot, pmids: Pmids, folder: str | Path | None, progress: Progress
) -> tuple[dict[int, FullText], list[str]]:
    """The full texts of `pmids` in a folder of JATS files, and notices about files that could not be read."""
    if folder is None:
        return {}, []
    paths = jats_files(Path(folder).expanduser())
    known: dict[int | str, int] = {}
    for record in snapshot.records(pmids):
        known |= {name: record.pmid for name in (record.pmid, record.pmcid, record.doi.lower()) if name}

    def pmid_of(text: FullText) -> int:
        # A correction can share its article's DOI, so the other identifiers only stand in for a missing PMID.
        return (
            known.get(text.pmid, 0) if text.pmid else known.get(text.pmcid) or known.get(text.doi.lower(), 0)
        )

    found: dict[int, FullText] = {}
    faults, files = [], 0
    for files, path in enumerate(paths, 1):
        progress.update(files, None, "Reading full texts")
        try:
            for text in read_jats(path, lambda text: pmid_of(text) > 0):
                earlier = found.get(pmid_of(text), FullText())
                if _length(text) > _length(earlier):  # a publisher may supply only the front matter
                    found[pmid_of(text)] = text
                if len(found) > MAX_FULL_TEXTS:
                    raise UserError(f"{folder} holds more than the limit of {MAX_FULL_TEXTS:,} full texts.")
        except BadFileError as error:
            faults.append(f"Skipped {path.name}{str(error).removeprefix(str(path))}")
    if not files:
        raise UserError(f"{folder} holds no .nxml or .xml files. Unpack PubMed Central's archives into it.")
    notices = [
        f"Found the full text of {len(found):,} of {len(pmids):,} records.",
        *faults[:_BAD_FILES_NAMED],
    ]
    if len(faults) > _BAD_FILES_NAMED:
        notices.append(f"Skipped {len(faults) - _BAD_FILES_NAMED:,} more files.")
    return found, notices


def _length(text: FullText) -> int:
    return sum(len(passage.text) for passage in text.passages)


def _first_author(record: Record) -> str:
    """In the form that a JATS reference gives."""
    return next((f"{a.last} {a.initials[:1]}".strip() or a.collective for a in record.authors), "")
