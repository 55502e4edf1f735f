"""What each column of a table holds, or each named field of an entry, told by its heading."""

import re
from collections.abc import Sequence
from functools import lru_cache

from medsift.files import unguard
from medsift.references.fields import Fields

HEADER_ROWS = 50  # a title, a search strategy or a note may stand above the header

Columns = dict[str, list[int]]

# Headings without case, spaces or punctuation, best first. The short ones are Ovid's and Web of Science's.
_HEADINGS = {
    "pmid": "pmid pmids pubmedid pubmedids pubmed medlinepmid idspmid pubmedpmid pmidnumber pubmedidentifier "
    "pubmedidpmid pmidpubmedid pubmednumber pubmeduid entrezuid pm medlineid pubmedno "
    "pubmedaccession pubmedaccessionnumber medlineaccessionnumber pubmeduniqueidentifier",
    "doi": "doi dois idsdoi doilink doiurl articledoi digitalobjectidentifier di do",
    "pmcid": "pmcid pmcids pmc idspmcid pubmedcentralid pmcidentifier",
    "trial": "nctnumber nctid trialid mainid",
    "title": "title articletitle titleprimary primarytitle documenttitle papertitle studytitle itemtitle ti "
    "brieftitle officialtitle scientifictitle publictitle",
    "links": "url urls link links pubmedlink pubmedurl articleurl fulltextlink linkattachments plink xl "
    "studyurl webaddress",
    "accession": "accessionnumber accession an uniqueidentifier ui ut",
    "numbers": "id uid sourceid identifier externalid",
    "origin": "database databasename nameofdatabase databaseprovider librarycatalog archive db",
    "abstract": "abstract abstractnote abstracttext notesabstract ab briefsummary",
    "author_list": "authorfullnames authorsfullname authors author authornames authorsprimary authorname "
    "authorshipsauthordisplayname contributors fa au firstauthors firstauthor",
    "journal": "journal journaltitle journalname sourcetitle publicationtitle journalbook periodicalfull "
    "publication secondarytitle primarylocationsourcedisplayname pubtitle jn",
    "source": "source so details citation reference fullcitation",
    "date": "year publicationyear publishedyear pubyear yearpublished yearofpublication py yr "
    "publicationdate dateofpublication pubdate date",
    "volume": "volume bibliovolume vl vo",
    "issue": "issue biblioissue issuepart ip no is",
    "pages": "pages pagination firstpage startpage pagestart bibliofirstpage pg bp artno articlenumber",
    "last_page": "lastpage endpage pageend otherpages bibliolastpage ep",
    "keywords": "keywords authorkeywords indexkeywords keywordsplus keywordsdisplayname keywordheading "
    "manualtags automatictags subjects subjectterms mesh meshterms meshsubjectheadings subjectheadings "
    "kw ky de mh",
    "types": "publicationtypes publicationtype documenttype doctype itemtype referencetype dt pt",
    "notes": "extra",
    "note": "note personalnotes researchnotes asreviewnote notes comment comments",
    "tags": "tags tag exclusionreason exclusionreasons reasonforexclusion reason",
    # ASReview's own label comes first: it is newer than any that the file had when ASReview read it.
    "label": "asreviewlabel judgement judgment included label finalincluded labelincluded includedlabel "
    "includedfinal includedflag include decision relevant relevance isrelevant consensus inclusion "
    "includeexclude screeningdecision finaldecision iedsflag exclude excluded keep class",
}
_ROLES = {
    heading: (role, order)
    for role, headings in _HEADINGS.items()
    for order, heading in enumerate(headings.split())
}
# What a register's export has beside the number. The ICTRP has no summary.
_OF_TRIALS = {
    "author_list": ("sponsor", "primarysponsor"),
    "abstract": ("intervention",),
    "keywords": ("conditions", "condition", "interventions"),
    "date": ("firstposted", "dateregistration", "dateofregistration", "startdate"),
}
_ONLY_IN_REGISTERS = {
    *("studyurl", "studystatus", "briefsummary", "brieftitle", "officialtitle", "firstposted"),
    *("scientifictitle", "publictitle", "primarysponsor", "dateregistration", "sourceregister"),
}
_IDENTIFYING = {"pmid", "doi", "pmcid", "title", "links"}
# These say how the entry was found or screened, or name other papers, so a PMID there is not its own.
_NOT_ITS_OWN = re.compile(
    r"cit(?:ed|ing|es|ation)|referenc|related|similar|comment|errat|retract|duplicate|parent|seed|count|query|search"
    r"|^(?:sources|votes|cr|rf|cm)$"
)


def plain_heading(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell[:80].lower())


def _role(cell: str) -> tuple[str, int] | None:
    return _short_role(cell[:80])


@lru_cache(4_096)
def _short_role(cell: str) -> tuple[str, int] | None:
    return _ROLES.get(plain_heading(cell)) or _ROLES.get(plain_heading(re.sub(r"\(.*|\[.*", "", cell)))


def role_of(heading: str) -> str | None:
    return found[0] if (found := _role(heading)) else None


def find_columns(header: Sequence[str]) -> Columns:
    """The positions of the columns that have each role, best first."""
    columns: Columns = {}
    for (role, _), position in sorted((found, i) for i, cell in enumerate(header) if (found := _role(cell))):
        columns.setdefault(role, []).append(position)
    headings = list(map(plain_heading, header))
    others = [i for i, name in enumerate(headings) if not _role(header[i]) and not _NOT_ITS_OWN.search(name)]
    columns["others"] = others
    if len(named := [i for i in others if re.search("pmid|pubmedid", headings[i])]) == 1:
        columns.setdefault("pmid", named)
    if "entrezuid" in headings and "description" in headings:  # PubMed's CSV until 2020
        columns["author_list"] = [headings.index("description")]
    if columns.keys() & {"journal", "author_list"} or _ONLY_IN_REGISTERS.isdisjoint(headings):
        columns.pop("trial", None)  # a sheet of papers may say which trial each reports
    elif "trial" in columns:
        for role, names in _OF_TRIALS.items():
            columns.setdefault(role, []).extend(headings.index(name) for name in names if name in headings)
    if "number" in headings and "volume" in columns:  # as in BibTeX
        columns.setdefault("issue", [headings.index("number")])
    return columns


def values_under(positions: Sequence[int], cells: Sequence[str]) -> list[str]:
    values = (cells[position].strip() for position in positions if position < len(cells))
    return [unguard(value) for value in values if value]


def fields_under(columns: Columns, cells: Sequence[str]) -> Fields:
    roles = columns.keys() - {"tags", "label"}
    return Fields(**{role: values_under(columns[role], cells) for role in roles})


def header_score(row: Sequence[str]) -> int:
    """How many roles the row names, or 0 if it is no header."""
    roles = set(filter(None, map(role_of, row[:2_000])))
    cells = [cell.strip() for cell in row if cell.strip()]
    # `PMID, 123` and `PMID: 123` are entries, and `Title, My review` stands above the header.
    if not roles & _IDENTIFYING or any(re.fullmatch(r"\d{5,}|10\.\d+/.*", cell) for cell in cells):
        return 0
    if len(cells) == 1:
        return int(not roles & {"title", "links"})
    return len(roles) + len(roles & {"pmid", "doi", "pmcid"})
