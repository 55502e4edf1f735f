"""Turn a reference file or pasted text into PMIDs, accounting for every entry."""

from collections import Counter
from pathlib import Path

from medsift.files import read_file
from medsift.library import Library
from medsift.references.limits import MAX_FILE_BYTES
from medsift.references.matching import match_references
from medsift.references.reading import read_references
from medsift.references.requests import ResolveRequest
from medsift.references.resolution import EntryCounts, Resolution, ResolvedEntry
from medsift.tasks import task


@task(ResolveRequest)
def resolve(library: Library, request: ResolveRequest) -> Resolution:
    """Identify each reference in a file's bytes or in pasted text. The content tells the format."""
    found = read_references(request.references, request.name, request.label_column)
    entries = match_references(library.snapshot(), list(found.references))
    counts = Counter(entry.status for entry in entries)
    return Resolution(
        name=request.name,
        format=found.format,
        counts=EntryCounts(
            entries=len(entries),
            matched=counts["matched"],
            not_indexed=counts["not_indexed"],
            repeated=counts["repeated"],
            unmatched=counts["unmatched"],
        ),
        pmids=[entry.pmid for entry in entries if entry.pmid and entry.status != "repeated"],
        not_indexed=[entry.pmid for entry in entries if entry.pmid and entry.status == "not_indexed"],
        unmatched=[entry for entry in entries if entry.status == "unmatched"],
        entries=entries,
        label_column=found.label_column,
        columns=found.columns,
        notices=found.notices + _doubts(entries),
    )


def read_examples(library: Library, path: str | Path, *, label_column: str | None = None) -> Resolution:
    """Resolve the file at `path`, or standard input for `-`."""
    name = "standard input" if str(path) == "-" else Path(path).name
    return resolve(library, read_file(path, MAX_FILE_BYTES), name, label_column=label_column)


def _doubts(entries: list[ResolvedEntry]) -> list[str]:
    """Notices of what the counts would hide: matches that deserve a look, and labels that conflict."""
    notices = []
    labels: dict[int | None, str] = {}
    doubtful = [entry for entry in entries if entry.status == "matched" and entry.reason]
    conflicting = [e for e in entries if e.pmid and e.label and labels.setdefault(e.pmid, e.label) != e.label]
    for lead, listed in (("Check the match at", doubtful), ("Labels conflict at", conflicting)):
        if listed:
            more = f" and {len(listed) - 1:,} more" if len(listed) > 1 else ""
            notices.append(f"{lead} {listed[0].place}{more}: {listed[0].reason}.")
    return notices
