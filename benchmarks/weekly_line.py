"""Where the line in New falls: `python -m benchmarks.weekly_line`.

For each of the 16 reviews, 25 included and 25 excluded studies are judged, or half of a kind where there are
under 50. The review's other candidates then arrive, among 5,000 unrelated records. For pharmacokinetics the
test records arrive. Recall is the share of the relevant arrivals that lie above the line. The best cut is the
least reading that finds 90% of them in the same order, which only their labels can tell.
"""

import time
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.common import half_of, pk_library, report, review_labels, review_library
from benchmarks.pharmacokinetics import listed
from indexer.pmids import Pmids, is_member, lowest_hashes, pmid_set
from medsift.analysis.triage import triage
from medsift.library import Library

JUDGED = 25
UNRELATED = 5_000
DRAWS = 2
WANTED = 0.9


def outcome(library: Library, relevant: Pmids, irrelevant: Pmids, batch: Pmids, sought: Pmids) -> list[float]:
    """Triage aims for recall by the code that draws the line, and a test holds that the two agree."""
    start = time.perf_counter()
    answer = triage(library, relevant, irrelevant, candidates=batch, optimise="recall")
    seconds = time.perf_counter() - start
    found = np.cumsum(is_member([each.pmid for each in answer.results], sought))
    best = int(np.searchsorted(found, WANTED * found[-1])) + 1
    return [
        found[answer.kept - 1] / found[-1] if answer.kept else 0.0,
        answer.kept / best,
        answer.kept,
        seconds,
    ]


def reviews() -> Iterator[tuple[str, list[float]]]:
    library, labels = review_library(), review_labels()
    snapshot = library.snapshot()
    others = np.setdiff1d(snapshot.pmids(), pmid_set(pmid for each in labels.values() for pmid in each))
    for topic, label_of in labels.items():
        kinds = [pmid_set(pmid for pmid in label_of if label_of[pmid] == kind) for kind in (True, False)]
        included, excluded = (kind[snapshot.contains(kind)] for kind in kinds)
        for seed in range(DRAWS):
            yes, no = (
                lowest_hashes(kind, min(JUDGED, len(kind) // 2), seed) for kind in (included, excluded)
            )
            batch = pmid_set(np.concatenate([included, excluded, lowest_hashes(others, UNRELATED, seed)]))
            batch = np.setdiff1d(batch, np.union1d(yes, no))
            yield f"Reviews, {half_of(topic)}", outcome(library, yes, no, batch, included)
            if not seed:
                yield "Reviews, accepted alone", outcome(library, yes, pmid_set(()), batch, included)


def pharmacokinetics() -> Iterator[tuple[str, list[float]]]:
    library, sought = pk_library(), listed("test-relevant")
    training = listed("training-relevant"), listed("training-irrelevant")
    batch = np.union1d(sought, listed("test-irrelevant"))
    yield "Pharmacokinetics, all judged", outcome(library, *training, batch, sought)
    for seed in range(5):
        yes, no = (lowest_hashes(kind, JUDGED, seed) for kind in training)
        yield "Pharmacokinetics, 25 and 25", outcome(library, yes, no, batch, sought)


def main() -> None:
    rows = defaultdict(list)
    for name, figures in (*reviews(), *pharmacokinetics()):
        rows[name].append(figures)
    summaries = {
        name: {
            "trials": len(recall),
            "recall": float(recall.mean()),
            "least_recall": float(recall.min()),
            "median_times_the_best_cut": float(np.median(ratio)),
            "most_times_the_best_cut": float(ratio.max()),
            "median_above": int(np.median(above)),
            "median_seconds": float(np.median(seconds)),
        }
        for name in sorted(rows)
        for recall, ratio, above, seconds in [np.array(rows[name]).T]
    }
    header = ["", "Trials", "Recall", "Least", "Times the best cut", "At most", "Above the line", "Seconds"]
    report(header, ([name, *row.values()] for name, row in summaries.items()), summaries)


if __name__ == "__main__":
    main()
