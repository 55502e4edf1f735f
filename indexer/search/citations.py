"""What a record cites and what cites it, from NLM's reference lists. Many records have no such list."""

import numpy as np

from indexer.documents.schema import CITES
from indexer.pmids import Pmids, PmidsLike, pmid_set
from indexer.search.engine import one_of
from indexer.snapshot.snapshot import Snapshot


def references(snapshot: Snapshot, pmids: PmidsLike) -> dict[int, Pmids]:
    """For each record that has a list, what it cites, in its own order. The snapshot may lack those."""
    return {
        record.pmid: np.array(list(dict.fromkeys(record.cites)), np.uint32)
        for record in snapshot.records(pmid_set(pmids))
        if record.cites
    }


def citing(snapshot: Snapshot, pmids: PmidsLike) -> dict[int, Pmids]:
    """For each PMID that is cited, the snapshot's records that cite it, sorted."""
    snapshot.require_current_indexes("who cites a record")
    found: dict[int, list[Pmids]] = {}
    for pmid in pmid_set(pmids).tolist():
        for view in snapshot.searcher.views:
            if most := view.doc_freq(CITES, pmid):
                hits = view.top(one_of(CITES, [pmid], view.schema), most, "pmid").pmids
                if len(hits):
                    found.setdefault(pmid, []).append(hits)
    return {pmid: np.sort(np.concatenate(parts)) for pmid, parts in found.items()}
