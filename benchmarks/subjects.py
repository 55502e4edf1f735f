"""Ranking quality on broad subjects, in the demo's records: `python -m benchmarks.subjects [WORD ...]`.

A *title subject* is the records with a word in their title. The examples are up to 30 from each of the two
NLM files, and at most half of the file's. The first table gives the share of each file's other records in the
top 500. The best 10 stand for the best 8,000 of all PubMed, so it also gives the share of them that have the
word anywhere in their text, from those examples and from 5 and from 30 recent ones; and the shares that are
recent and that have an abstract, beside those of the records to be found. The words that were not used in
development are: anemia anesthesia cataract cholesterol cirrhosis collagen dialysis fracture glaucoma malaria
psoriasis schizophrenia sleep smoking.

A *MeSH subject* is the 1970s records with a heading. All these headings are removed from the records, and the
second table gives the average precision in the top 1,000 of that file.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from benchmarks.common import demo_library, report
from benchmarks.rankers import Ranker, average_precision, rankers, without
from indexer.pmids import Pmids, is_member, lowest_hashes, pmid_set
from indexer.search.hits import matching_pmids
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library

WORDS = """
alcohol arthritis asthma calcium dental depression diabetes epilepsy hepatitis hypertension influenza insulin
leukemia lymphoma melanoma obesity pain pregnancy prostate thyroid transplantation tuberculosis ultrasound
vitamin
"""
# Each is on more than 380 records of the older file.
HEADINGS = """
Amino Acids; Anti-Bacterial Agents; Blood Pressure; Brain; Calcium; Cattle; Erythrocytes; Escherichia coli;
Immunodiffusion; Insulin; Kidney; Liver; Microscopy, Electron; Muscles; Mutation; Parenteral Nutrition;
Postoperative Complications; Pregnancy; Pseudomonas aeruginosa; Radiography
"""
EXAMPLE_COUNTS = (3, 30, 300)
RECENT = "2000:3000[dp]"
Figures = dict[str, dict[str, float]]


def title_subjects(snapshot: Snapshot, models: Mapping[str, Ranker], words: Sequence[str]) -> Figures:
    recent, with_abstract = matching_pmids(snapshot, RECENT), matching_pmids(snapshot, "hasabstract")
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def note_kinds(name: str, pmids: Pmids) -> None:
        found[name]["best_10_recent"].append(is_member(pmids, recent).mean())
        found[name]["best_10_with_abstract"].append(is_member(pmids, with_abstract).mean())

    for word in words:
        subject, in_text = (matching_pmids(snapshot, f"{word}[{tag}]") for tag in ("ti", "tiab"))
        files = {"old": without(subject, recent), "recent": subject[is_member(subject, recent)]}
        old, new = (lowest_hashes(pmids, min(30, len(pmids) // 2), seed=1) for pmids in files.values())
        for name, ranker in models.items():
            ranked = ranker([*old, *new])
            for file, pmids in files.items():
                sought = without(pmids, [*old, *new])
                found[name][f"top_500_{file}"].append(is_member(sought, pmid_set(ranked[:500])).mean())
            lists = {"both": ranked, "5": ranker(lowest_hashes(new, 5, seed=1)), "30": ranker(new)}
            for examples, pmids in lists.items():
                found[name][f"best_10_with_word_{examples}"].append(is_member(pmids[:10], in_text).mean())
            note_kinds(name, ranked[:10])
        note_kinds("to_be_found", without(subject, [*old, *new]))
    return {name: {key: float(np.mean(row[key])) for key in row} for name, row in found.items()}


def mesh_subjects(demo: Snapshot) -> Figures:
    subjects: dict[str, list[int]] = {" ".join(name.split()): [] for name in HEADINGS.split(";")}
    records = []
    for record in demo.records(without(demo.pmids(), matching_pmids(demo, RECENT))):
        for name in subjects.keys() & {heading.name for heading in record.mesh}:
            subjects[name].append(record.pmid)
        records.append(replace(record, mesh=[each for each in record.mesh if each.name not in subjects]))
    with tempfile.TemporaryDirectory() as empty:
        models = rankers(Library(empty).snapshot().with_records(records))

    def precision(ranker: Ranker, subject: Pmids, count: int) -> float:
        examples = lowest_hashes(subject, count, seed=1)
        return average_precision(ranker(examples), without(subject, examples))

    return {
        name: {
            str(count): float(np.mean([precision(ranker, pmid_set(s), count) for s in subjects.values()]))
            for count in EXAMPLE_COUNTS
        }
        for name, ranker in models.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=WORDS.split(), help="other title subjects")
    words, snapshot = parser.parse_args().words, demo_library().snapshot()
    titles = title_subjects(snapshot, rankers(snapshot), words)
    header = [
        "Top 500: 1970s",
        "2021",
        "Best 10 with the word",
        "From 5",
        "From 30",
        "Recent",
        "With abstract",
    ]
    rows = [[name, *(row.get(key, "") for key in titles["default"])] for name, row in titles.items()]
    report([f"{len(words)} title subjects", *header], rows, {"title_subjects": titles})
    hidden = mesh_subjects(snapshot)
    rows = [[name, *row.values()] for name, row in hidden.items()]
    report(
        ["MeSH subjects", "3 examples", "30", "300"],
        rows,
        {"title_subjects": titles, "mesh_subjects": hidden},
    )


if __name__ == "__main__":
    main()
