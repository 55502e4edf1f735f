"""From references to PMIDs."""

import numpy as np

from indexer.snapshot.snapshot import Snapshot
from medsift.references.reference import Reference
from medsift.references.resolution import ResolvedEntry


def match_references(snapshot: Snapshot, references: list[Reference]) -> list[ResolvedEntry]:
    indexed = snapshot.contains(np.array([r.pmid for r in references], dtype=np.uint32)).tolist()
    entries, seen = [], set()
    for reference, present in zip(references, indexed, strict=True):
        entry = ResolvedEntry(place=reference.place, status="unmatched", reason=reference.problem)
        if reference.pmid:
            entry.pmid, entry.matched_by = reference.pmid, "pmid"
            entry.status = "repeated" if entry.pmid in seen else "matched" if present else "not_indexed"
            seen.add(entry.pmid)
        entries.append(entry)
    return entries
