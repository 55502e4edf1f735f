"""Do four unrelated subjects fall into subtopics of their own? `python -m benchmarks.subtopics`.

The records are the review benchmark's. A trial mixes four subjects, drawn by a hash, with up to 400 records
of each. A subject is a word of the title, or a major MeSH heading, or one review's included studies; a record
of two subjects is left out. A subtopic counts as being on the subject that most of its records have, and the
figure is the share of all records that are in a subtopic on their own subject. The peer is scikit-learn's
k-means on TF-IDF, which is told to make as many groups. Each list of subjects is split in two by turns,
and `--tuning` runs only the first half.
"""

import sys
from collections.abc import Iterator
from random import Random

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.common import HALVES, pool_library, report
from benchmarks.reviews import included_studies
from indexer.pmids import Pmids, lowest_hashes
from indexer.search.hits import matching_pmids
from indexer.snapshot.snapshot import Snapshot
from ranker.ranking.subtopics import subtopic_profiles

TRIALS, MIXED, MOST_EACH, FEWEST_EACH = 12, 4, 400, 20
WORDS = """asthma epilepsy hepatitis melanoma schizophrenia tuberculosis stroke leukemia arthritis dementia
glaucoma malaria migraine pregnancy dental soil insulin fracture dialysis psoriasis"""
HEADINGS = """Hypertension; Breast Neoplasms; Dental Caries; Escherichia coli; Alcoholism; Cattle Diseases;
Kidney Transplantation; Retina; Education, Nursing; Mitochondria; Contraception; Hearing Disorders;
Thyroid Diseases; Burns; Herpesviridae; Sleep"""


def subjects(snapshot: Snapshot) -> dict[str, list[Pmids]]:
    return {
        "Title words": [matching_pmids(snapshot, f"{word}[ti]") for word in WORDS.split()],
        "Headings": [matching_pmids(snapshot, f'"{name.strip()}"[majr]') for name in HEADINGS.split(";")],
        "Reviews": [pmids for _, pmids in sorted(included_studies().items())],
    }


def mixes(kind: list[Pmids]) -> Iterator[tuple[Pmids, NDArray[np.intp]]]:
    """Each trial's sorted records, and the subject of each."""
    for trial in range(TRIALS):
        drawn = Random(trial).sample([pmids for pmids in kind if len(pmids) >= FEWEST_EACH], MIXED)
        parts = [lowest_hashes(pmids, MOST_EACH, trial) for pmids in drawn]
        pmids, firsts, times = np.unique(np.concatenate(parts), return_index=True, return_counts=True)
        yield pmids[times == 1], np.repeat(np.arange(MIXED), list(map(len, parts)))[firsts[times == 1]]


def purity(labels: NDArray[np.integer], truth: NDArray[np.intp]) -> float:
    return sum(np.bincount(truth[labels == each]).max() for each in set(labels.tolist()) - {-1}) / len(truth)


def measure(snapshot: Snapshot, pmids: Pmids, truth: NDArray[np.intp]) -> tuple[float, float, int]:
    profiles = subtopic_profiles(snapshot, pmids)
    labels = profiles.assign(snapshot, pmids)[0] if profiles else np.zeros(len(pmids), np.int8)
    texts = [
        " ".join([r.title, r.abstract, *r.keywords, *(heading.name for heading in r.mesh)])
        for r in snapshot.records(pmids)
    ]
    vectors = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2).fit_transform(texts)
    peer = KMeans(groups := int(labels.max()) + 1, n_init=3, random_state=0).fit_predict(vectors)
    return purity(labels, truth), purity(peer, truth), groups


def main() -> None:
    snapshot, rows = pool_library().snapshot(), {}
    for name, kind in subjects(snapshot).items():
        for turn, half in enumerate(HALVES[:1] if "--tuning" in sys.argv else HALVES):
            ours, peer, groups = np.array([measure(snapshot, *mix) for mix in mixes(kind[turn::2])]).T
            rows[f"{name}, {half}"] = [ours.mean(), ours.min(), peer.mean(), groups.mean()]
    header = ["Subjects", "In their own subject", "The worst trial", "k-means", "Subtopics"]
    report(header, [[name, *row] for name, row in rows.items()], {"own_worst_peer_groups": rows})


if __name__ == "__main__":
    main()
