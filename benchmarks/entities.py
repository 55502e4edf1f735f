"""How well genes, chemicals, diseases and variants are marked: python -m benchmarks.entities [--half HALF]

The abstracts are BioRED's 500 for training and development (Luo and others, 2022), halved by a hash. A
mention is right if its kind and both its ends are. Identifiers are compared for each paper as sets. Those of
genes are NCBI's, in papers whose genes are all human, and those of variants are rs numbers.

Speed is of marking alone, on one core, over the abstracts of NLM's update file. Readiness and memory are
those of a new process, from its first import to its first marks, with the lexicons already built.
"""

import argparse
import gzip
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import HALVES, cache_folder, half_of, nlm_files, report, shared_data, with_mesh
from indexer.entities import hgnc
from indexer.entities.marking import Marker
from indexer.entities.vocabularies import lexicons
from indexer.records.pubmed_xml import read_pubmed_xml
from indexer.records.record import Record
from medsift.data.genes import load_genes
from medsift.library import Library

KINDS = {
    "GeneOrGeneProduct": "gene",
    "ChemicalEntity": "chemical",
    "DiseaseOrPhenotypicFeature": "disease",
    "SequenceVariant": "variant",
}
_FRESH = """
import sys, time, pathlib, psutil
start = time.perf_counter()
from indexer.entities.marking import Marker
from indexer.entities.vocabularies import lexicons
Marker(*lexicons(pathlib.Path(sys.argv[1]))).marks("CYP2A6 and letrozole")
print(time.perf_counter() - start, psutil.Process().memory_info().rss / 2**20)
"""


class Paper(NamedTuple):
    text: str
    mentions: dict[tuple[str, int, int], list[str]]  # the identifiers of each


def papers(half: str) -> list[Paper]:
    found = []
    with gzip.open(shared_data("entities/biored-training.pubtator.gz"), "rt", encoding="utf-8") as file:
        entries = file.read().split("\n\n")
    for entry in entries:
        if entry.strip() and half_of(entry.split("|")[0].strip()) == half:
            title, abstract, *lines = entry.strip().split("\n")
            rows = [row for line in lines if len(row := line.split("\t")) == 6]
            mentions = {(KINDS[r[4]], int(r[1]), int(r[2])): r[5].split(",") for r in rows if r[4] in KINDS}
            found.append(Paper(f"{title.split('|', 2)[2]}\n{abstract.split('|', 2)[2]}", mentions))
    return found


def vocabulary_library() -> Library:
    library = with_mesh(Library(cache_folder("vocabularies")))
    if not hgnc.stored_file(library.path):
        load_genes(library, shared_data("entities/hgnc_complete_set.txt.gz"))
    return library


def human_genes(library: Library) -> set[str]:
    return {entity.id for _, entity, _ in hgnc.gene_names(hgnc.stored_file(library.path) or Path())}


def _is_comparable(kind: str, identifier: str, is_human: bool) -> bool:
    if kind == "gene":
        return is_human and identifier.isdecimal()
    return identifier.startswith("rs" if kind == "variant" else ("C", "D"))


def _scores(counts: Counter[str]) -> tuple[float, float, float]:
    right, found, wanted = counts["right"], counts["found"], counts["wanted"]
    return right / max(found, 1), right / wanted, 2 * right / (found + wanted)


def accuracy(marker: Marker, half: str, human: set[str]) -> dict[str, list[float]]:
    """For each kind: the mentions' precision, recall and F1, and the identifiers' precision and recall."""
    counts = defaultdict[tuple[str, str], Counter[str]](Counter)
    for paper in papers(half):
        marked = {(m.entity.kind.value, m.start, m.end): [m.entity.id] for m in marker.marks(paper.text)}
        is_human = all(human.issuperset(ids) for span, ids in paper.mentions.items() if span[0] == "gene")
        for kind in KINDS.values():
            spans = [{span for span in each if span[0] == kind} for each in (marked, paper.mentions)]
            ids = [
                {i for span in own for i in each[span] if _is_comparable(kind, i, is_human)}
                for own, each in zip(spans, (marked, paper.mentions), strict=True)
            ]
            for level, (found, wanted) in (("mentions", spans), ("ids", ids)):
                counts[kind, level].update(right=len(found & wanted), found=len(found), wanted=len(wanted))
    return {
        kind: [*_scores(counts[kind, "mentions"]), *_scores(counts[kind, "ids"])[:2]]
        for kind in KINDS.values()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, default=HALVES[1])
    half, library = parser.parse_args().half, vocabulary_library()
    marker = Marker(*lexicons(library.path))
    scores = accuracy(marker, half, human_genes(library))
    records = (each for each in read_pubmed_xml(nlm_files()[1]) if isinstance(each, Record) and each.sections)
    texts = [f"{each.title}\n{each.abstract_body}" for each in records]
    start = time.perf_counter()
    for text in texts:
        marker.marks(text)
    speed = round(len(texts) / (time.perf_counter() - start))
    ready, memory = map(float, subprocess.check_output([sys.executable, "-c", _FRESH, library.path]).split())
    print(f"{speed:,} abstracts a second; ready in {ready:.2f} s, in {memory:.0f} MB")
    report(
        ["", "Precision", "Recall", "F1", "Identifiers: precision", "recall"],
        [[kind, *each] for kind, each in scores.items()],
        {"half": half, **scores, "abstracts_a_second": speed, "ready_seconds": ready, "megabytes": memory},
    )


if __name__ == "__main__":
    main()
