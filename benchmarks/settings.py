"""Choose the default model's settings by leaving one review out: `python -m benchmarks.settings`.

Each alternative changes one setting. Its merit on a review is its average precision in that review's trials
(`benchmarks.reviews`) plus its work saved (`benchmarks.screening`) from a start that the benchmark does not
use. For each review in turn, the alternative with the most merit on the other 15 is scored on it as the two
benchmarks would score it. The last row gives those held-out figures. The allowances for missing parts
are there for fairness, so they are not varied.
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks import reviews, screening
from benchmarks.common import report, review_labels, review_library, review_trials
from indexer.pmids import pmid_set
from ranker.models.settings import DEFAULT_SETTINGS
from ranker.ranking.rank import RankOptions

ALTERNATIVES = {
    "as shipped": DEFAULT_SETTINGS,
    "irrelevant_share 0.5": replace(DEFAULT_SETTINGS, irrelevant_share=0.5),
    "svm_votes 1.5": replace(DEFAULT_SETTINGS, svm_votes=1.5),
    "svm_votes 4": replace(DEFAULT_SETTINGS, svm_votes=4),
    "feedback_votes 0": replace(DEFAULT_SETTINGS, feedback_votes=0),
    "cost 30": replace(DEFAULT_SETTINGS, cost=30),
}


def main() -> None:
    snapshot, trials, labels = review_library().snapshot(), review_trials(), review_labels()
    topics, trial_topics = sorted(labels), np.array([trial["topic"] for trial in trials])

    def screener(name: str, topic: str) -> screening.Screener:
        options = RankOptions(limit=screening.BATCH, second_stage=ALTERNATIVES[name])
        return screening.product(snapshot, pmid_set(labels[topic]), options)

    precisions, merits, rows = {}, {}, []
    for name, settings in ALTERNATIVES.items():
        ranker = reviews.product(snapshot, RankOptions(limit=reviews.DEPTH, second_stage=settings))
        precisions[name] = reviews.average_precisions(ranker, trials)
        saved = [
            screening.work_saved(
                screener(name, t), labels[t], screening.starts(t, screening.REPEATS, labels[t])
            )
            for t in topics
        ]
        merits[name] = np.array([precisions[name][trial_topics == topic].mean() for topic in topics]) + saved
        figures = list(reviews.by_example_count(precisions[name], trials).values())
        rows.append([name, *figures, np.mean(figures), np.mean(saved)])
        print(f"{name}: merit {merits[name].mean():.4f}", file=sys.stderr)

    chosen = {
        topic: max(merits, key=lambda name: merits[name].sum() - merits[name][left_out])
        for left_out, topic in enumerate(topics)
    }
    held_out = np.array([precisions[chosen[trial["topic"]]][n] for n, trial in enumerate(trials)])
    by_count = reviews.by_example_count(held_out, trials)
    mean = np.mean(list(by_count.values()))
    work_saved = np.mean([screening.mean_work_saved(screener(chosen[t], t), t, labels[t]) for t in topics])
    times = Counter(chosen.values())
    report(
        ["Settings", "1 example", "3", "10", "30", "Mean", "Work saved", "Times chosen"],
        [
            *([*row, times[str(row[0])]] for row in rows),
            ["held out", *by_count.values(), mean, work_saved, ""],
        ],
        {"average_precision": by_count, "mean": mean, "work_saved": work_saved, "chosen": chosen},
    )


if __name__ == "__main__":
    main()
