"""BibTeX and BibLaTeX."""

import logging
import re

import bibtexparser
from bibtexparser.model import Block, Entry, ParsingFailedBlock

from medsift.references.annotations import split_tags
from medsift.references.fields import gather, make_reference, role_names
from medsift.references.kinds import kinds_named
from medsift.references.labels import LABEL_WORDS
from medsift.references.latex import KEYWORD_COMMA, doi_from_latex, from_latex, unescape
from medsift.references.limits import MAX_ENTRIES, check_limit
from medsift.references.reference import Reference, ReferenceList

# A broken entry is reported in the account, and need not be logged to the terminal too.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())

_VERBATIM = role_names(
    pmid="pmid pubmedid pubmed medlinepmid",
    accession="accessionnumber uniqueid",
    doi="doi",
    pmcid="pmcid pmc",
    links="url howpublished",
    notes="note annote annotation",
    note="annote annotation comment",
)
_TYPESET = role_names(
    title="title",
    abstract="abstract",
    journal="journal journaltitle booktitle",
    date="year date",
    volume="volume",
    issue="number issue",
    pages="pages artnumber articlenumber",
    keywords="keywords keyword authorkeywords keywordsplus",
    types="type documenttype",
)
_ROLES = _VERBATIM | _TYPESET
_TYPESET_NAMES = {name for names in _TYPESET.values() for name in names}
_OUR_KEY = re.compile(r"(?:pmid|medsift)\d+")


def read(text: str) -> ReferenceList:
    check_limit(text.count("@"), 2 * MAX_ENTRIES, "entries")
    # The parser takes a comment line within an entry for part of the next field's name.
    blocks = bibtexparser.parse_string(re.sub(r"(?m)^[ \t]*%.*", "", text)).blocks
    return ReferenceList("BibTeX", filter(None, map(_reference, blocks)))


def _reference(block: Block) -> Reference | None:
    place = f"line {(block.start_line or 0) + 1}"
    if isinstance(block, ParsingFailedBlock):
        # A repeated key or field, as Scopus writes them, leaves the entry readable.
        if block.ignore_error_block is None:
            return Reference(place, problem="the entry is not valid BibTeX. Check its braces and commas")
        block = block.ignore_error_block
        while isinstance(block, ParsingFailedBlock) and block.ignore_error_block:
            block = block.ignore_error_block
        if isinstance(block, Entry):
            for field in block.fields:
                field.value = re.sub(r'(?s)^\{(.*)\}$|^"(.*)"$', r"\1\2", str(field.value).strip())
    if not isinstance(block, Entry):
        return None
    values = {re.sub(r"[-_]", "", field.key.lower()): str(field.value) for field in reversed(block.fields)}

    def text(name: str) -> str:
        return (from_latex if name in _TYPESET_NAMES else unescape)(values.get(name, ""))

    fields = gather(_ROLES, lambda name: [text(name)] if name in values else [])
    archive = (text("eprinttype") or text("archiveprefix")).lower()
    fields.pmid = [
        pmid.strip("{}") for pmid in (*fields.pmid, *[text("eprint")] * (archive in ("pubmed", "pmid")))
    ]
    fields.pmcid = [*fields.pmcid, *[text("eprint")] * (archive in ("pmc", "pmcid"))]
    fields.doi = list(map(doi_from_latex, fields.doi))
    fields.authors = _names(values.get("author", ""))
    fields.keywords = [
        (words if ";" in words else words.replace(",", ";")).replace(KEYWORD_COMMA, ",")
        for words in fields.keywords
    ]
    fields.types = [*kinds_named([block.entry_type]), *fields.types]
    if _OUR_KEY.fullmatch(block.key) and (fields.pmid or block.key.startswith("medsift")):
        fields.notes = ()  # the annotation is the user's note, and says nothing about the entry
    else:
        fields.numbers = [block.key, text("eprint")]
    reference = make_reference(place, fields)
    reference.label = LABEL_WORDS.get(text("judgement").lower()) or reference.label
    reference.tags += split_tags(text("tags")) + split_tags(text("exclusionreason"))
    return reference


def _names(authors: str) -> list[str]:
    """Braces keep a group's name whole, even if it has an `and`."""
    names, depth = [""], 0
    for part in re.split(r"(\sand\s)", authors[:100_000]):
        if part.strip() == "and" and not depth:
            names.append("")
        else:
            names[-1] += part
            depth += part.count("{") - part.count("}")
    return [from_latex(name) + "," * bool(re.fullmatch(r"\{[^,]*\}", name)) for name in map(str.strip, names)]
