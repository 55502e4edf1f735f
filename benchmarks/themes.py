"""Do the small subjects of a mixed collection get their share? `python -m benchmarks.themes`.

The records are the review benchmark's. A trial takes 30 included studies of one review as examples, and 5
from each of two others. The figure is the recall of each review's other included studies in the top 500.
Every review with 40 included studies is the main one in four trials, whose other two are drawn by a hash.

In the *close* trials all three subjects belong together: reviews of one organ or symptom, or three drugs for
one organ. A drug's records are those with it in their title, and with none of the trial's other drugs. The
last row gives the share of ordinary sets of examples, those of `benchmarks.reviews`, that stay one theme.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.common import HALVES, half_of, report, review_library, review_trials
from benchmarks.rankers import without
from benchmarks.reviews import included_studies
from indexer.pmids import Pmids, is_member, lowest_hashes, pmid_set
from indexer.search.hits import matching_pmids
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library
from medsift.ranking.rank import rank

SIZES, TOP = (30, 5, 5), 500
FEWEST_MAIN, FEWEST_SMALL, TRIALS_EACH = 40, 10, 4
CLOSE_REVIEWS = [
    ("ACEInhibitors", "BetaBlockers", "CD009372"),
    ("BetaBlockers", "ACEInhibitors", "CD009372"),
    ("Triptans", "Opiods", "Antihistamines"),
    ("ProtonPumpInhibitors", "CD008760", "CD010542"),
    ("CD007394", "CD009135", "CD010705"),
]
CLOSE_DRUGS = [
    ("captopril", "propranolol", "digoxin"),
    ("metoprolol", "enalapril", "nifedipine"),
    ("omeprazole", "cimetidine", "ranitidine"),
    ("sumatriptan", "propranolol", "ergotamine"),
    ("morphine", "fentanyl", "tramadol"),
    ("enalapril", "carvedilol", "losartan"),
]
Trial = tuple[str, Sequence[Pmids]]  # its name, and the records of each subject


def far_trials() -> Iterator[Trial]:
    included = included_studies()
    for main in sorted(topic for topic in included if len(included[topic]) >= FEWEST_MAIN):
        others = [topic for topic in included if topic != main and len(included[topic]) >= FEWEST_SMALL]
        others.sort(key=lambda topic: hashlib.sha256(f"{main}:{topic}".encode()).digest())
        for number in range(TRIALS_EACH):
            topics = [main, *others[2 * number : 2 * number + 2]]
            yield " ".join(topics), [included[topic] for topic in topics]


def close_trials(snapshot: Snapshot) -> Iterator[Trial]:
    included = included_studies()
    for topics in CLOSE_REVIEWS:
        if len(included[topics[0]]) >= FEWEST_MAIN:
            yield " ".join(topics), [included[topic] for topic in topics]
    for drugs in CLOSE_DRUGS:
        others = [" OR ".join(f"{other}[tiab]" for other in drugs if other != drug) for drug in drugs]
        queries = [f"{drug}[ti] NOT ({rest})" for drug, rest in zip(drugs, others, strict=True)]
        yield " ".join(drugs), [matching_pmids(snapshot, query) for query in queries]


def recalls(library: Library, trial: Trial) -> list[float]:
    """Of the main subject and of the small ones, and then the number of themes found."""
    name, subjects = trial
    seed = hashlib.sha256(name.encode()).digest()[1]
    examples = np.concatenate([lowest_hashes(s, size, seed) for s, size in zip(subjects, SIZES, strict=True)])
    answer = rank(library, examples, limit=TOP)
    top = pmid_set([hit.pmid for hit in answer.results])
    main, *small = (is_member(without(subject, examples), top).mean() for subject in subjects)
    return [main, float(np.mean(small)), len(answer.themes)]


def main() -> None:
    library = review_library()
    found = defaultdict(list)
    for kind, trials in (("far", far_trials()), ("close", close_trials(library.snapshot()))):
        for trial in trials:
            found[f"{kind}, {half_of(trial[0])}"].append(recalls(library, trial))
    names = [f"{kind}, {half}" for kind in ("far", "close") for half in HALVES]
    means = {name: np.mean(found[name], axis=0).tolist() for name in names}
    ordinary = [trial["examples"] for trial in review_trials() if trial["k"] >= 10]
    whole = float(np.mean([len(rank(library, each, limit=0).themes) == 1 for each in ordinary]))
    rows = [[name, len(found[name]), *row] for name, row in means.items()]
    report(
        ["Subjects", "Trials", "Main recall", "Small recall", "Themes"],
        [*rows, ["ordinary sets that stay whole", len(ordinary), "", "", whole]],
        {"recall_main_small_and_themes": means, "ordinary_sets_whole": whole},
    )


if __name__ == "__main__":
    main()
