"""PubMed's own tagged format, saved as `.nbib` or `.txt`."""

import re
from collections.abc import Iterator

from Bio import Medline

from medsift.references.fields import Fields, make_reference
from medsift.references.limits import MAX_ENTRIES, check_limit
from medsift.references.reference import Reference, ReferenceList

_START = re.compile(r"^[ \t]{0,5}PMID- ?", re.MULTILINE)  # six spaces would continue another field


def read(text: str) -> ReferenceList:
    check_limit(text.count("\nPMID-"), MAX_ENTRIES, "entries")
    return ReferenceList("PubMed format", _references(text))


def _references(text: str) -> Iterator[Reference]:
    # Biopython ends a record at a blank line, and pasting both loses and adds those.
    for number, entry in enumerate(_START.split(text)[1:], 1):
        pmid, _, rest = entry.partition("\n")
        tags = Medline.read([f"PMID- {pmid}", *filter(str.strip, rest.split("\n"))])
        fields = Fields(
            pmid=pmid,
            doi=" ".join(value for value in tags.get("AID", ()) if value.endswith("[doi]")),
            pmcid=tags.get("PMC", ""),
            notes=tags.get("GN", ()),
            title=tags.get("TI", ""),
            date=tags.get("DP", ""),
        )
        yield make_reference(f"entry {number}", fields)
