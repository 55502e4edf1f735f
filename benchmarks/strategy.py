"""How much a written strategy finds, in how many hits: python -m benchmarks.strategy [PART] [--half HALF]

Each strategy's text goes through the product's search. Hits are projected to PubMed from NLM's two whole
files, since the rest of the pool was chosen for its subjects. Labels are read by the scoring alone.

reviews   Each trial of the review benchmark with 10 examples. Recall is of the review's other studies. The
          nine reviews that have a question are also run with it, and from it alone.
made      Pairs of MeSH headings as questions, in an index whose records have no headings. Recall is of the
          records that had both. The peer is the two names as plain words.
subjects  The questions in strategy_subjects.tsv, which a model wrote, each with up to ten hits of a query as
          its examples. There is no score: read the strategies.

Seconds are the wall time of the slowest call, on a snapshot that remembers nothing of earlier trials.
"""

import argparse
import csv
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.common import (
    HALVES,
    demo_library,
    half_of,
    pool_library,
    report,
    review_labels,
    review_trials,
    shared_data,
)
from benchmarks.made_topics import made_topics, unindexed_library
from indexer.errors import UserError
from indexer.pmids import is_member, lowest_hashes, pmid_set
from medsift.library import Library
from medsift.searching.search import search_pmids
from medsift.strategy.check import check_strategy
from medsift.strategy.write import StrategyAnswer, write_strategy

EXAMPLES = 10
PUBMED = 40_000_000
HEADER = ["", "Trials", "Recall", "Least", "Median hits", "90th", "Seconds"]


class Outcome(NamedTuple):
    row: str
    recall: float
    projected: float
    seconds: float


class Trials:
    def __init__(self, library: Library, halves: Sequence[str], show: bool) -> None:
        self.library, self.halves, self._show = library, halves, show
        self._sample = demo_library().snapshot().pmids()

    def written(self, question: str, examples: Sequence[int] = ()) -> tuple[StrategyAnswer | None, float]:
        start = time.perf_counter()
        try:
            answer = write_strategy(Library(self.library.path), examples, question=question)
        except UserError:
            return None, time.perf_counter() - start
        seconds = time.perf_counter() - start
        if self._show:
            concepts = (
                f"{'+' if each.searched else '-'}{each.text} ({each.role})" for each in answer.concepts
            )
            print(f"\n{question or 'No question'}, {len(examples)} examples: {'; '.join(concepts)}")
            print(*(f"  {block.query}" for block in answer.versions[1].blocks), sep="\n")
        return answer, seconds

    def scored(self, row: str, query: str, wanted: Sequence[int], seconds: float = 0) -> Outcome:
        hits = pmid_set(search_pmids(self.library, query, limit=None).pmids if query else [])
        projected = is_member(hits, self._sample).sum() * PUBMED / len(self._sample)
        return Outcome(row, float(is_member(pmid_set(wanted), hits).mean()), projected, seconds)

    def run(self, row: str, question: str, examples: Sequence[int], wanted: Sequence[int]) -> Outcome:
        answer, seconds = self.written(question, examples)
        return self.scored(row, answer.query if answer else "", list({*wanted} - {*examples}), seconds)


def reviews(trials: Trials) -> Iterator[Outcome]:
    studies = {
        topic: [p for p, is_study in labels.items() if is_study] for topic, labels in review_labels().items()
    }
    rows = csv.DictReader(shared_data("reviews/questions.tsv").read_text().splitlines(), delimiter="\t")
    questions = {row["topic"]: row["question"] for row in rows if half_of(row["topic"]) in trials.halves}
    for trial in review_trials():
        topic, examples = trial["topic"], trial["examples"]
        if trial["k"] != EXAMPLES or (half := half_of(topic)) not in trials.halves:
            continue
        answer, seconds = trials.written("", examples)
        assert answer
        others = list({*studies[topic]} - {*examples})
        narrow, balanced, broad = (
            trials.scored(f"Examples, {v.width}", v.query, others, seconds) for v in answer.versions
        )
        yield from (narrow, balanced, broad, balanced._replace(row=f"Examples, balanced, {half}"))
        start = time.perf_counter()
        check_strategy(Library(trials.library.path), answer.query, examples)
        yield balanced._replace(row="Checking that", seconds=time.perf_counter() - start)
        if topic in questions:
            yield balanced._replace(row="Reviews with a question, without it")
            yield (
                asked := trials.run("Reviews with a question, with it", questions[topic], examples, others)
            )
            yield asked._replace(row=f"Examples and question, {half}")
    for topic, question in questions.items():
        yield (alone := trials.run("Question alone", question, (), studies[topic]))
        yield alone._replace(row=f"Question alone, {half_of(topic)}")


def made(trials: Trials) -> Iterator[Outcome]:
    for question, names, answer in made_topics(trials.library):
        if (half := half_of(question)) in trials.halves:
            yield trials.run(f"medsift, {half}", question, (), answer)
            yield trials.scored(
                f"Plain words, {half}", " AND ".join(f"{w}[tiab]" for n in names for w in n.split()), answer
            )


def subjects(trials: Trials) -> Iterator[Outcome]:
    lines = Path(__file__).with_name("strategy_subjects.tsv").read_text().splitlines()
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        if row["half"] in trials.halves:
            hits = pmid_set(search_pmids(trials.library, row["examples"], limit=None).pmids)
            examples = lowest_hashes(hits, EXAMPLES, 0).tolist()
            for question, given in ((row["question"], []), (row["question"], examples), ("", examples)):
                trials.written(question, given)
    return iter(())


def figures(outcomes: Sequence[Outcome]) -> dict[str, float | int]:
    _, recalls, hits, seconds = zip(*outcomes, strict=True)
    return {
        "trials": len(outcomes),
        "recall": float(np.mean(recalls)),
        "least_recall": min(recalls),
        "median_projected_hits": round(np.median(hits)),
        "projected_hits_90th_percentile": round(np.percentile(hits, 90)),
        "most_seconds": float(max(seconds)),
    }


def main() -> None:
    parts = {part.__name__: part for part in (reviews, made, subjects)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts, default="reviews")
    parser.add_argument("--half", choices=HALVES, help="run only these topics")
    parser.add_argument("--show", action="store_true", help="print each balanced strategy")
    options = parser.parse_args()
    library = unindexed_library() if options.part == "made" else pool_library()
    trials = Trials(
        library, [options.half] if options.half else HALVES, options.show or options.part == "subjects"
    )
    rows = defaultdict(list)
    for outcome in parts[options.part](trials):
        rows[outcome.row].append(outcome)
    found = {name: figures(rows[name]) for name in sorted(rows)}
    report(HEADER, [[name, *each.values()] for name, each in found.items()], found)


if __name__ == "__main__":
    main()
