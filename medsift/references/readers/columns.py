"""What each column of a table holds, told by its heading."""

import re
from collections.abc import Sequence

HEADER_ROWS = 50  # a title, a search strategy or a note may stand above the header

# Headings without case, spaces or punctuation, best first.
_HEADINGS = {
    "pmid": "pmid pmids pubmedid pubmedids pubmed medlinepmid idspmid pubmedpmid pmidnumber pubmedidentifier "
    "pubmedidpmid pmidpubmedid pubmednumber pubmeduid pm",
    "doi": "doi dois idsdoi doilink doiurl articledoi digitalobjectidentifier di",
    "pmcid": "pmcid pmcids pmc idspmcid pubmedcentralid",
    "title": "title articletitle titleprimary primarytitle documenttitle papertitle studytitle itemtitle ti",
    "links": "url urls link links pubmedlink pubmedurl articleurl fulltextlink linkattachments",
    "citation": "citation reference fullcitation",
    "accession": "accessionnumber accession an",
    "numbers": "id uid sourceid identifier",
    "origin": "database databasename nameofdatabase databaseprovider librarycatalog",
    "date": "year publicationyear publishedyear pubyear yearpublished py "
    "publicationdate dateofpublication date",
    "authors": "authors author authornames authorsprimary firstauthors firstauthor au",
    "volume": "volume vl",
    "extra": "extra",
    "note": "note personalnotes researchnotes asreviewnote notes comment comments",
    "tags": "tags tag exclusionreason exclusionreasons reasonforexclusion reason",
    # ASReview's own label comes first: it is newer than any that the file had when ASReview read it.
    "label": "asreviewlabel judgement judgment included label finalincluded labelincluded includedlabel "
    "includedfinal includedflag include decision relevant relevance isrelevant consensus inclusion "
    "includeexclude screeningdecision finaldecision exclude excluded keep class",
}
_ROLES = {
    heading: (role, order)
    for role, headings in _HEADINGS.items()
    for order, heading in enumerate(headings.split())
}
_IDENTIFYING = {"pmid", "doi", "pmcid", "title", "links"}


def plain_heading(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell[:80].lower())


def _role(cell: str) -> tuple[str, int] | None:
    return _ROLES.get(plain_heading(cell)) or _ROLES.get(plain_heading(re.sub(r"\(.*|\[.*", "", cell[:80])))


def find_columns(header: Sequence[str]) -> dict[str, list[int]]:
    """The positions of the columns that have each role, best first."""
    columns: dict[str, list[int]] = {}
    for (role, _), position in sorted((found, i) for i, cell in enumerate(header) if (found := _role(cell))):
        columns.setdefault(role, []).append(position)
    return columns


def header_score(row: Sequence[str]) -> int:
    """How many roles the row names, or 0 if it is no header."""
    roles = find_columns(row[:2_000]).keys()
    cells = [cell.strip() for cell in row if cell.strip()]
    # `PMID, 123` and `PMID: 123` are entries, and `Title, My review` stands above the header.
    if not roles & _IDENTIFYING or any(re.fullmatch(r"\d{5,}|10\.\d+/.*", cell) for cell in cells):
        return 0
    if len(cells) == 1:
        return int(not roles & {"title", "links"})
    return len(roles) + len(roles & {"pmid", "doi", "pmcid"})
