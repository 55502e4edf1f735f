"""Write a strategy from examples, and measure the method on examples that it never saw."""

from dataclasses import dataclass

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member
from indexer.progress import Progress
from indexer.search import hits
from ranker.strategy.corpus import Corpus
from ranker.strategy.drafting import Draft, Drafter, Width, tree_of
from ranker.strategy.likely import likely_records

FOLDS = 5
LEAST_FOR_HOLDING_OUT = 3


@dataclass(frozen=True)
class Written:
    drafts: dict[Width, Draft]
    held_out_found: dict[Width, int] | None  # of all the examples; None if they are too few


def write(corpus: Corpus, examples: Pmids, irrelevant: Pmids, progress: Progress) -> Written:
    folds = _folds(examples)
    progress.update(0, len(folds) + 1, "Finding the concepts")
    drafts = _drafts(corpus, examples, irrelevant)
    if drafts is None:
        raise UserError("The examples' titles name no subject in common. Give more examples, on one topic.")
    found = dict.fromkeys(Width, 0)
    for number, held_out in enumerate(folds, 1):
        progress.update(
            number, len(folds) + 1, f"Testing on held-out examples, round {number} of {len(folds)}"
        )
        others = examples[~is_member(examples, held_out)]
        for width, draft in (_drafts(corpus, others, irrelevant, held_out) or {}).items():
            found[width] += len(hits.matching_pmids(corpus.snapshot, tree_of(draft), held_out))
    return Written(drafts, found if folds else None)


def _drafts(
    corpus: Corpus, examples: Pmids, irrelevant: Pmids, held_out: Pmids | None = None
) -> dict[Width, Draft] | None:
    """Held-out records neither train the ranking nor come back in it, so no term is chosen for them."""
    likely = likely_records(corpus.snapshot, examples, irrelevant, held_out=held_out)
    return Drafter(corpus, corpus.evidence(examples, likely)).drafts()


def _folds(examples: Pmids) -> list[Pmids]:
    if len(examples) < LEAST_FOR_HOLDING_OUT:
        return []
    shuffled = np.random.default_rng(0).permutation(examples)
    return [np.sort(fold) for fold in np.array_split(shuffled, min(FOLDS, len(examples)))]
