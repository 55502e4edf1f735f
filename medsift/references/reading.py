"""From the bytes of a reference file to its references."""

from indexer.records.record import MAX_PMID
from medsift.references.reference import Reference, ReferenceList

MAX_FILE_BYTES = 200_000_000


def read_references(data: bytes, name: str, label_column: str | None = None) -> ReferenceList:
    references = []
    for number, line in enumerate(data.decode("utf-8-sig", "replace").splitlines(), 1):
        for word in line.replace(",", " ").split():
            if word.isdecimal() and len(word) < 10 and 0 < int(word) <= MAX_PMID:
                references.append(Reference(f"line {number}", pmid=int(word)))
            else:
                references.append(Reference(f"line {number}", problem=f"{word[:40]!r} is not a PMID"))
    return ReferenceList("list", references)
