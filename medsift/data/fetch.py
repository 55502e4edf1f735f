"""Add records that the index lacks, by PMID or by a PubMed search, through NCBI's E-utilities."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from indexer.build.writer import Writer
from indexer.held_files import discard
from indexer.nlm.downloads import ticking
from indexer.nlm.eutils import FETCH_BATCH, SEARCH_CAP, EUtilities
from indexer.pmids import Pmids, pmid_set
from indexer.progress import NoProgress, Progress
from indexer.records.record import MAX_PMID
from indexer.snapshot.folder import new_name
from indexer.snapshot.sources import Source, SourceKind
from medsift.accounts import require_administrator
from medsift.data.requests import FetchRequest, check_fetch_count
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.screening.judging import topic_pmids

_RECORDS_A_FILE = 5_000  # each file is one commit, and so the most that a killed process loses

T = TypeVar("T")


@dataclass(frozen=True)
class FetchReport:
    requested: int
    present: int  # in the index beforehand
    added: int
    missing: list[int]  # PubMed did not give these
    deleted: list[int]  # NLM has withdrawn these, so they were not asked for
    records: int  # in the data folder afterwards
    summary: str
    notices: list[str]


@task(FetchRequest)
def fetch(
    library: Library, request: FetchRequest, *, eutils: str | None = None, progress: Progress | None = None
) -> FetchReport:
    """Fetch the records that the index lacks, from PubMed. The same call again resumes.

    `eutils` is another address for NCBI's E-utilities.
    """
    require_administrator(library)
    library = library.following_updates()
    in_topic = topic_pmids(library, request.topic) if request.topic else ()
    wanted = pmid_set([*request.pmids, *request.examples, *in_topic])
    wanted = wanted[wanted <= MAX_PMID]  # the ids above are those of records that PubMed lacks
    with (
        closing(_Fetcher(EUtilities(eutils), progress or NoProgress())) as fetcher,
        Writer(library.folder) as writer,
    ):
        if request.query:
            wanted = fetcher.search(request.query)
        before = library.snapshot()
        absent = wanted[~before.contains(wanted)]
        withdrawn = before.is_deleted(absent)
        needed = absent[~withdrawn]
        check_fetch_count(len(needed))
        fetcher.add(needed, writer)
    after = library.snapshot()
    missing = needed[~after.contains(needed)].tolist()
    added, present, deleted = (
        len(needed) - len(missing),
        len(wanted) - len(absent),
        absent[withdrawn].tolist(),
    )
    others = [
        (present, "already in the index"),
        (len(missing), "not given by PubMed"),
        (len(deleted), "deleted by NLM"),
    ]
    summary = "; ".join([f"Added {added:,} of {len(wanted):,}", *(f"{n:,} {why}" for n, why in others if n)])
    return FetchReport(
        len(wanted), present, added, missing, deleted, after.size, f"{summary}.", fetcher.notices
    )


class _Fetcher:
    def __init__(self, service: EUtilities, progress: Progress) -> None:
        self.notices: list[str] = []
        self._service = service
        self._progress = progress
        self._shown: tuple[int, int | None, str] = (0, None, "Searching PubMed")

    def close(self) -> None:
        self._service.connection.close()

    def search(self, query: str) -> Pmids:
        reply = self._wait(partial(self._service.search, query))
        check_fetch_count(reply.count)
        self.notices += [f"PubMed searched for: {reply.translation}"] if reply.translation else []
        self.notices += reply.warnings
        found = set(reply.pmids)
        if reply.count > SEARCH_CAP:
            parts = self._service.pmids_in_parts(query)
            while (part := self._wait(partial(next, parts, None))) is not None:
                found.update(part)
                check_fetch_count(len(found))
                self._shown = (len(found), reply.count, f"Listing PMIDs: {len(found):,} of {reply.count:,}")
        if len(found) < reply.count:
            self.notices.append(f"PubMed counted {reply.count:,} records, but listed only {len(found):,}.")
        return pmid_set(found)

    def add(self, pmids: Pmids, writer: Writer) -> None:
        entries: list[bytes] = []
        try:
            for start in range(0, len(pmids), FETCH_BATCH):
                self._shown = (start, len(pmids), f"Fetching: {start:,} of {len(pmids):,} records")
                batch = pmids[start : start + FETCH_BATCH].tolist()
                entries += self._wait(partial(self._service.records, batch)).values()
                if len(entries) >= _RECORDS_A_FILE:
                    full, entries = entries, []
                    self._index(full, writer)
        finally:  # a failure, Cancel and Ctrl-C all keep what has come
            if entries:
                self._index(entries, writer)

    def _index(self, entries: list[bytes], writer: Writer) -> None:
        """Takes a second or two, and cannot be cancelled."""
        path = writer.folder.scratch / f"{new_name()}.xml"
        path.write_bytes(b"".join([b"<PubmedArticleSet>", *entries, b"</PubmedArticleSet>"]))
        self.notices += writer.apply([Source(path, SourceKind.FETCHED, name="EFetch")]).notices
        discard(path)

    def _wait(self, request: Callable[[], T]) -> T:
        return ticking(request, self._tick)

    def _tick(self) -> None:
        done, total, note = self._shown
        self._progress.update(done, total, " · ".join(filter(None, [note, self._service.connection.trouble])))
