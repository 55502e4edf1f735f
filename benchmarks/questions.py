"""The first page for a question typed as it stands: `python -m benchmarks.questions`.

Two collections are indexed, each with MeSH loaded: cystic fibrosis (Shaw, Wood, Wood and Tibbo 1991) and
nutrition (NFCorpus; Boteva, Gholipour, Sokolov and Riezler 2016). The first ten records shown are scored by
nDCG, with the grades as gains. For `search` those are its hits and then its closest papers, and a refused
question scores 0. The peer is bm25s, with Snowball's stems, its English stop words, and the title, abstract
and headings as the text.

The second table ranks the cystic fibrosis records from 1, 3 and 10 of a question's relevant records, which
are those of grade 2 or more. It gives mean average precision with all reference lists, with none, and with
those of 40% of the records.
"""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import bm25s
import numpy as np
import orjson
import snowballstemmer
from msgspec.structs import replace

from benchmarks.common import HALVES, cached_library, half_of, report, shared_data, with_mesh
from benchmarks.rankers import average_precision, without
from indexer.errors import UserError
from indexer.pmids import lowest_hashes, pmid_set
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library
from medsift.ranking.rank import rank, run_ranking
from medsift.searching.search import search

COLLECTIONS = {"cystic fibrosis": "cf", "nutrition": "nutrition"}
SHOWN = 10
EXAMPLE_COUNTS, DRAWS, LEAST_GRADE = (1, 3, 10), 3, 2
LISTS_KEPT = {"no lists": 0.0, "40% have lists": 0.4, "all lists": 1.0}
Finder = Callable[[str], Sequence[int]]


class Question(NamedTuple):
    text: str
    half: str
    grades: dict[int, int]


def collection(name: str) -> tuple[Library, list[Question]]:
    library = with_mesh(cached_library(name, [shared_data(f"questions/{name}-records.xml.gz")]))
    lines = map(orjson.loads, shared_data(f"questions/{name}-questions.jsonl").read_bytes().splitlines())
    return library, [
        Question(line["text"], half_of(line["id"]), {int(pmid): g for pmid, g in line["grades"].items()})
        for line in lines
    ]


def ndcg(shown: Sequence[int], grades: dict[int, int]) -> float:
    def discounted(gains: list[int]) -> float:
        return sum(gain / np.log2(place + 2) for place, gain in enumerate(gains[:SHOWN]))

    return discounted([grades.get(pmid, 0) for pmid in shown]) / discounted(sorted(grades.values())[::-1])


def finders(library: Library) -> dict[str, Finder]:
    def first_page(text: str) -> list[int]:
        answer = search(library, text, limit=SHOWN)
        return [each.pmid for each in (*answer.results, *answer.closest)]

    def ranked(text: str) -> list[int]:
        return [each.pmid for each in rank(library, texts=[text], limit=SHOWN).results]

    return {"search": first_page, "rank --text": ranked, "bm25s": peer(library.snapshot())}


def peer(snapshot: Snapshot) -> Finder:
    def tokens(texts: list[str]) -> list[list[str]]:
        stem = snowballstemmer.stemmer("english").stemWords
        return bm25s.tokenize(texts, stopwords="en", stemmer=stem, return_ids=False, show_progress=False)

    records = list(snapshot.records(snapshot.pmids()))
    index = bm25s.BM25()
    texts = [" ".join([r.title, r.abstract, *(heading.name for heading in r.mesh)]) for r in records]
    index.index(tokens(texts), show_progress=False)

    def find(text: str) -> list[int]:
        places, scores = index.retrieve(tokens([text]), k=SHOWN, show_progress=False)
        return [records[place].pmid for place in places[0][scores[0] > 0]]

    return find


def mean_ndcg(find: Finder, questions: Sequence[Question]) -> float:
    def score(question: Question) -> float:
        try:
            return ndcg(find(question.text), question.grades)
        except UserError:
            return 0.0

    return float(np.mean([score(question) for question in questions]))


def with_some_lists(snapshot: Snapshot, share: float) -> Snapshot:
    kept = set(lowest_hashes(snapshot.pmids(), round(share * snapshot.size), seed=7).tolist())
    records = [r if r.pmid in kept else replace(r, cites=[]) for r in snapshot.records(snapshot.pmids())]
    with tempfile.TemporaryDirectory() as empty:
        return Library(empty).snapshot().with_records(records)


def from_examples(snapshot: Snapshot, questions: Sequence[Question]) -> float:
    precisions = []
    for question in questions:
        relevant = pmid_set([pmid for pmid, grade in question.grades.items() if grade >= LEAST_GRADE])
        for count in (count for count in EXAMPLE_COUNTS if count + 3 <= len(relevant)):
            for examples in (lowest_hashes(relevant, count, seed) for seed in range(DRAWS)):
                ranked = run_ranking(snapshot, examples).pmids
                precisions.append(average_precision(ranked, without(relevant, examples)))
    return float(np.mean(precisions))


def by_half(measure: Callable[[Sequence[Question]], float], questions: Sequence[Question]) -> list[float]:
    """For each half, and then for all the questions."""
    halves = [[question for question in questions if question.half == half] for half in HALVES]
    figures = [measure(half) for half in halves]
    return [*figures, float(np.average(figures, weights=[len(half) for half in halves]))]


def main() -> None:
    pages = {}
    for title, name in COLLECTIONS.items():
        library, questions = collection(name)
        for finder, find in finders(library).items():
            pages[f"{title}, {finder}"] = by_half(partial(mean_ndcg, find), questions)
    report(["nDCG@10", *HALVES, "all"], [[name, *row] for name, row in pages.items()], {"ndcg": pages})

    library, questions = collection("cf")
    lists = {
        name: by_half(partial(from_examples, with_some_lists(library.snapshot(), share)), questions)
        for name, share in LISTS_KEPT.items()
    }
    report(
        ["From examples", *HALVES, "all"],
        [[name, *row] for name, row in lists.items()],
        {"ndcg": pages, "average_precision": lists},
    )


if __name__ == "__main__":
    main()
