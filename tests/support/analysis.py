"""Topics with known answers, for the tests of evaluation, triage and drift."""

from xml.sax.saxutils import escape

import numpy as np

from indexer.search.hits import matching_pmids
from tests.support.records import article

_FILLER = [f"{first}{second}ol" for first in "bcdfghjklm" for second in ("ar", "en", "ix", "op", "ul")]


def hits(library, query):
    return matching_pmids(library.snapshot(), query).tolist()


def paper(pmid, marker="", **fields):
    """A record of meaningless words, and `marker`."""
    words = np.random.default_rng(pmid).choice(_FILLER, 14).tolist()
    return article(pmid, " ".join(words[:4]), " ".join([*words[4:], marker]), **fields)


def jats(pmid, body, title="Methods"):
    return (
        f'<article><front><article-meta><article-id pub-id-type="pmid">{pmid}</article-id></article-meta>'
        f"</front><body><sec><title>{title}</title><p>{escape(body)}</p></sec></body></article>"
    )
