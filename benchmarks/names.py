"""Does a ranking tell names apart that differ by a letter or a number? `python -m benchmarks.names`.

The records are the review benchmark's, with MeSH loaded. Each name is asked for twice: as a text, and by
three papers that have it in their title (three draws). The figure is the share of the top 10 whose title,
abstract, keywords or headings use the name. A pattern decides that, and allows the name's usual spellings.
The names were chosen by a model.
"""

import re

import numpy as np

from benchmarks.common import HALVES, half_of, pool_library, report
from indexer.pmids import lowest_hashes, pmid_set
from indexer.text import fold
from medsift.ranking.rank import rank

TOP, PAPERS, DRAWS = 10, 3, 3
# In a pattern, a space stands for a space, a hyphen or nothing.
NAMES = {
    "type 1 diabetes": "type (1|i) diabet.*|diabetes mellitus,? type (1|i)|t1dm?",
    "type 2 diabetes": "type (2|ii) diabet.*|diabetes mellitus,? type (2|ii)|t2dm?",
    "hepatitis A": "hepatitis a|hav",
    "hepatitis B": "hepatitis b|hbv",
    "hepatitis C": "hepatitis c|hcv",
    "vitamin A": "vitamin a",
    "vitamin C": "vitamin c",
    "vitamin D": "vitamin d[23]?",
    "vitamin E": "vitamin e",
    "vitamin K": "vitamin k[123]?",
    "vitamin B12": "vitamin b 12",
    "IL-6": "(il|interleukin) 6",
    "IL-10": "(il|interleukin) 10",
    "IL-17": "(il|interleukin) 17a?",
    "T cell": "t (cell|lymphocyte)s?",
    "B cell": "b (cell|lymphocyte)s?",
    "factor VIII": "factor viii|fviii",
    "influenza A": "influenza a",
    "group B streptococci": "group b streptococc.*",
    "protein A": "protein a",
    "cytochrome c": "cytochromes? c",
    "angiotensin II": "angiotensin ii|ang ii",
    "HIV-1": "hiv 1",
    "PD-1": "pd 1",
    "COX-2": "(cox|cyclo oxygenase) 2",
    "CA-125": "ca 125",
    "omega-3 fatty acids": "(omega|n) 3",
    "amphotericin B": "amphotericin b",
    "phase I trial": "phase (1|i)[ab]?",
    "phase III trial": "phase (3|iii)[ab]?",
    "stage IV cancer": "stage (4|iv)[abc]?",
    "C-reactive protein": "c reactive|crp",
    "protein kinase C": "protein kinase c|pkc",
    "concanavalin A": "concanavalin a|con a",
    "hemophilia A": "ha?emophilia a",
    "immunoglobulin E": "immunoglobulin e|ige",
}


def main() -> None:
    library = pool_library()
    snapshot = library.snapshot()
    titles, texts = {}, {}
    for record in snapshot.records(snapshot.pmids()):
        parts = [record.title, record.abstract, *record.keywords, *(each.name for each in record.mesh)]
        titles[record.pmid], texts[record.pmid] = fold(record.title), fold("\n".join(parts))

    shares = {}
    for name, pattern in NAMES.items():
        uses = re.compile(rf"\b(?:{pattern.replace(' ', '[-‐‑– ]?')})\b").search
        titled = pmid_set([pmid for pmid, title in titles.items() if uses(title)])
        draws = [rank(library, lowest_hashes(titled, PAPERS, seed), limit=TOP) for seed in range(DRAWS)]
        shares[name] = [
            float(np.mean([bool(uses(texts[hit.pmid])) for answer in answers for hit in answer.results]))
            for answers in ([rank(library, texts=[name], limit=TOP)], draws)
        ]
    means = {
        half: np.mean([row for name, row in shares.items() if half_of(name) == half], axis=0).tolist()
        for half in HALVES
    }
    rows = [[name, half_of(name), *row] for name, row in shares.items()]
    report(
        ["Name", "Half", "As a text", f"From {PAPERS} papers"],
        [*rows, *(["Mean", half, *row] for half, row in means.items())],
        {"use_the_name": means, "by_name": shares},
    )


if __name__ == "__main__":
    main()
