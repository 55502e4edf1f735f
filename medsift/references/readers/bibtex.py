"""BibTeX and BibLaTeX."""

import logging
import re

import bibtexparser
from bibtexparser.model import Block, Entry, ParsingFailedBlock

from medsift.references.annotations import split_tags
from medsift.references.fields import MAX_TITLE_LENGTH, Fields, make_reference
from medsift.references.labels import LABEL_WORDS
from medsift.references.latex import from_latex, unescape
from medsift.references.limits import MAX_ENTRIES, check_limit
from medsift.references.reference import Reference, ReferenceList

# A broken entry is reported in the account, and need not be logged to the terminal too.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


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

    def first(*names: str) -> str:
        return unescape(next(filter(None, map(values.get, names)), ""))

    archive = first("eprinttype", "archiveprefix").lower()
    # In our own export, the annotation is the user's note and says nothing about the entry.
    is_ours = block.key == f"pmid{first('pmid')}"
    notes = "" if is_ours else f"{first('note')}\n{first('annote', 'annotation')}"
    fields = Fields(
        pmid=first("pmid", "pubmedid", "pubmed", *["eprint"] * (archive in ("pubmed", "pmid"))).strip("{}"),
        accession=first("accessionnumber", "uniqueid"),
        numbers=[block.key.lower().removeprefix("pmid")],
        doi=first("doi").replace("{", "").replace("}", ""),
        pmcid=first("pmcid", "pmc", *["eprint"] * (archive in ("pmc", "pmcid"))),
        links=f"{first('url')} {first('howpublished')}",
        notes=[line.strip() for line in notes.split("\n")],
        title=from_latex(values.get("title", "")[:MAX_TITLE_LENGTH]),
        date=first("year", "date"),
        authors=from_latex(values.get("author", "")[:200]),
        volume=first("volume"),
    )
    reference = make_reference(place, fields)
    reference.label = LABEL_WORDS.get(first("judgement").lower()) or reference.label
    reference.note = first("annote", "annotation", "comment")
    reference.tags += split_tags(first("tags"))
    return reference
