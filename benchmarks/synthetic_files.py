"""Synthetic NLM files: real records, repeated under new PMIDs with a growing vocabulary.

Each file is one copy of the same records, in about PubMed's proportions. A third are from a baseline file of
the 1970s, and the rest from an update file of 2021. NLM had yet to index those, so three in four borrow the
headings and substances of an old record, and five sixths of all then have MeSH.

Words and surnames that the real files hold at most twice get a suffix that changes from copy to copy, so
that their number grows as copies ** 0.75 (Heaps' law). DOIs and other identifiers differ in every copy.
Each copy's references go to other PMIDs than the last's, but for one cited work in a hundred.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import count
from pathlib import Path

from isal import igzip

from benchmarks.common import CACHE, nlm_files
from medsift.files import save

HEAPS_EXPONENT = 0.75
_RARE = 2
# Bytes that XML cannot hold mark the places that each copy fills in.
_WORD_MARK, _COPY_MARK, _PMID_MARK, _CITED_MARK = b"\x01", b"\x02", b"\x03", b"\x04"
_TEXT = re.compile(rb"<(ArticleTitle|AbstractText|Keyword|LastName|Affiliation)\b[^>]*(?<!/)>.*?</\1>")
_WORD = re.compile(rb"<[^>]*>|&\w+;|[A-Za-z]{4,}")
_OWN_PMID = re.compile(rb"(<MedlineCitation[^>]*>\s*<PMID[^>]*>)\d+")
_IDENTIFIER = re.compile(rb'(<(?:ArticleId|ELocationID) [^>]*"(?:doi|pii|pmc)"[^>]*>[^<]+)')
_CITED = re.compile(rb'(<ArticleId IdType="pubmed">\d{3,})\d(?!00)\d\d(?=<)')
_RECORD = re.compile(rb"<PubmedArticle>.*?</PubmedArticle>", re.DOTALL)
_INDEXING = re.compile(rb"<(ChemicalList|MeshHeadingList)>.*?</\1>", re.DOTALL)
_CITATION_END = b"</MedlineCitation>"
OLD_RECORDS, RECENT_RECORDS = 10_000, 20_788
RECORDS_A_COPY = OLD_RECORDS + RECENT_RECORDS

Template = list[bytes]  # records, each with a mark where its PMID goes


def synthetic_files(records: int) -> list[Path]:
    """Whole copies that hold at least `records`. The files are kept between runs."""
    copies = -(-records // RECORDS_A_COPY)
    paths = [CACHE / "mixed-files" / f"pubmed99n{copy + 1:04}.xml.gz" for copy in range(copies)]
    for copy, path in enumerate(paths):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            save([igzip.compress(filled(template(), copy, count((copy + 10) * 100_000)), 2)], path)
    return paths


def filled(records: Template, copy: int, pmids: Iterable[int], ending: bytes = b"") -> bytes:
    suffix = "".join(chr(ord("a") + int(digit)) for digit in str(int((copy + 1) ** HEAPS_EXPONENT)))
    numbered = (each.replace(_PMID_MARK, b"%d" % pmid) for each, pmid in zip(records, pmids, strict=False))
    xml = b"\n".join([b"<PubmedArticleSet>", *numbered, ending, b"</PubmedArticleSet>"])
    xml = xml.replace(_CITED_MARK, b"%03d" % (copy % 1_000))
    return xml.replace(_WORD_MARK, suffix.encode()).replace(_COPY_MARK, b"%d" % (copy + 10))


@cache
def template() -> Template:
    """The old records, and then the recent ones."""
    old, recent = (_RECORD.findall(igzip.decompress(path.read_bytes())) for path in nlm_files())
    lenders = (record for number, record in enumerate(old) if number % 3)
    recent = [_indexed(each, next(lenders)) if number % 4 else each for number, each in enumerate(recent)]
    records = [*old[::3], *recent]
    seen = Counter(word for xml in records for text in _TEXT.finditer(xml) for word in _WORD.findall(text[0]))
    rare = {word for word, times in seen.items() if times <= _RARE and word.isalpha()}

    def mark_words(text: re.Match[bytes]) -> bytes:
        return _WORD.sub(lambda word: word[0] + _WORD_MARK if word[0] in rare else word[0], text[0])

    def mark(xml: bytes) -> bytes:
        xml = _CITED.sub(rb"\1" + _CITED_MARK, _OWN_PMID.sub(rb"\1" + _PMID_MARK, xml))
        return _IDENTIFIER.sub(rb"\1" + _COPY_MARK, _TEXT.sub(mark_words, xml))

    return list(map(mark, records))


def _indexed(record: bytes, lender: bytes) -> bytes:
    lent = b"".join(found[0] for found in _INDEXING.finditer(lender))
    return record if _INDEXING.search(record) else record.replace(_CITATION_END, lent + _CITATION_END)
