"""EndNote's XML and PubMed's."""

import io
from collections.abc import Iterator
from typing import IO

from lxml import etree
from lxml.etree import _Element as Element

from indexer.errors import BadFileError
from medsift.references.fields import Fields, make_reference
from medsift.references.reference import Reference, ReferenceList

_PUBMED_ROOTS = ("PubmedArticleSet", "MedlineCitationSet", "PubmedArticle")
_PUBMED_ENTRIES = ("MedlineCitation", "BookDocument")


def read(data: bytes) -> ReferenceList:
    root = checked_root(io.BytesIO(data))
    if root in _PUBMED_ROOTS:
        return ReferenceList("PubMed XML", _references(data, _PUBMED_ENTRIES))
    if root in ("xml", "records"):
        return ReferenceList("EndNote XML", _references(data, ("record",)))
    kind = "a web page" if root.lower() == "html" else "XML from neither EndNote nor PubMed"
    raise BadFileError(f"it is {kind}. Export the references as RIS")


def checked_root(file: IO[bytes]) -> str:
    """The name of the root element. Entities are refused, since they can name files or swell without end."""
    _, root = next(_parse(file, "start"))
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise BadFileError("its XML declares entities, which no reference file needs")
    return str(root.tag)


def _parse(file: IO[bytes], event: str, tags: tuple[str, ...] | None = None) -> Iterator[tuple[str, Element]]:
    try:
        yield from etree.iterparse(file, (event,), tag=tags, resolve_entities=False, no_network=True)
    except etree.XMLSyntaxError as error:
        raise BadFileError(f"its XML is cut or malformed ({error.msg})") from error


def _references(data: bytes, tags: tuple[str, ...]) -> Iterator[Reference]:
    for number, (_, element) in enumerate(_parse(io.BytesIO(data), "end", tags), 1):
        fields = _endnote_fields(element) if element.tag == "record" else _pubmed_fields(element)
        yield make_reference(f"entry {number}", fields)
        element.clear()


def _texts(element: Element, *paths: str) -> list[str]:
    """EndNote wraps its text in `style` elements."""
    found = (child for path in paths for child in element.iterfind(path))
    return [
        etree.tostring(child, method="text", encoding="unicode", with_tail=False).strip() for child in found
    ]


def _pubmed_fields(citation: Element) -> Fields:
    return Fields(
        pmid=" ".join(_texts(citation, "PMID")), title=" ".join(_texts(citation, "Article/ArticleTitle"))
    )


def _endnote_fields(record: Element) -> Fields:
    def text(*paths: str) -> str:
        return " ".join(_texts(record, *paths))

    origin, links = text("remote-database-name", "remote-database-provider"), text("urls/*/url")
    notes = [line.strip() for line in text("notes").splitlines()]
    research_notes = text("research-notes")
    return Fields(
        implied_pmid=text("custom2") if "scopus" in origin.lower() and "scopus.com" in links else "",
        accession=text("accession-num"),
        numbers=_texts(record, "custom2", "custom5"),
        origin=origin,
        doi=text("electronic-resource-num"),
        links=links,
        notes=[*notes, f"medsift note: {research_notes}"] if research_notes else notes,
        title=text("titles/title"),
        date=text("dates/year"),
        authors=text("contributors/authors/author"),
        volume=text("volume"),
    )
