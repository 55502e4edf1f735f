"""A citation in running text, which has no fields."""

import re
from itertools import pairwise

from medsift.references.identifiers import find_dois, find_pmcids, find_year, labelled_pmids, linked_pmids
from medsift.references.reference import Reference

MAX_SENTENCES = 12
MAX_LENGTH = 3_000

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|[\"“”]|(?<=\d{4}\))\s")
_CITED_YEAR = re.compile(r"\(\d{4}[a-z]?\)|[.,] \d{4}(?=[;.,:]| [A-Z][a-z]{2}\b|$)")
# What follows cites another paper.
_OTHER_PAPER = re.compile(
    r"\b(?:Erratum|Comment|Retraction|Update|Corrected and republished) (?:in|on|of|for)\b"
)


def read_citation(place: str, text: str) -> Reference:
    text = " ".join(text.split())
    own = _OTHER_PAPER.split(text, maxsplit=1)[0]
    pmids = labelled_pmids(text) or linked_pmids(own)
    sentences = [part for part in _SENTENCE_END.split(own[:MAX_LENGTH]) if len(part) > 2 and " " in part]
    sentences = sorted(sentences, key=len)[-MAX_SENTENCES:] if len(sentences) > MAX_SENTENCES else sentences
    year = _CITED_YEAR.search(own)
    return Reference(
        place,
        pmid=pmids[-1] if pmids else 0,  # PubMed puts a record's own PMID last
        doi=next(iter(find_dois(own)), ""),
        pmcid=next(iter(find_pmcids(own)), ""),
        possible_titles=(*sentences, *map(" ".join, pairwise(sentences))),
        year=find_year(year[0] if year else own),
        authors=own[:MAX_LENGTH],
    )
