"""Links that open records or a query at PubMed."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote_plus

PUBMED = "https://pubmed.ncbi.nlm.nih.gov/"
PMIDS_PER_LINK = 200  # PubMed's largest page, and under 2,048 characters at eight digits each
MAX_LINK_LENGTH = 8_000  # what web servers commonly accept; NLM states no limit


@dataclass(kw_only=True)
class PubmedLink:
    url: str
    first: int  # positions in the list, from 1
    last: int


def record_url(pmid: int) -> str:
    return f"{PUBMED}{pmid}/"


def batch_links(pmids: Sequence[int]) -> list[PubmedLink]:
    links = []
    for start in range(0, len(pmids), PMIDS_PER_LINK):
        batch = pmids[start : start + PMIDS_PER_LINK]
        url = f"{PUBMED}?term={'+'.join(map(str, batch))}&size={PMIDS_PER_LINK}"
        links.append(
            PubmedLink(
                url=record_url(batch[0]) if len(batch) == 1 else url, first=start + 1, last=start + len(batch)
            )
        )
    return links


def query_url(query: str) -> str | None:
    """None if the query is too long for a link."""
    url = f"{PUBMED}?term={quote_plus(query)}"
    return url if len(url) <= MAX_LINK_LENGTH else None
