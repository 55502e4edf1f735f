"""Synthetic NLM files: the two whole real ones, repeated under new PMIDs with a growing vocabulary.

Words and surnames that the real files hold at most twice get a suffix that changes from copy to copy, so
that their number grows as copies ** 0.75 (Heaps' law). DOIs and other identifiers differ in every copy.
"""

import re
from collections import Counter
from itertools import count
from pathlib import Path

from isal import igzip

from benchmarks.common import CACHE, nlm_files

HEAPS_EXPONENT = 0.75
_RARE = 2
# Bytes that XML cannot hold mark the places that each copy fills in.
_WORD_MARK, _COPY_MARK = b"\x01", b"\x02"
_TEXT = re.compile(rb"<(ArticleTitle|AbstractText|Keyword|LastName|Affiliation)\b[^>]*(?<!/)>.*?</\1>")
_WORD = re.compile(rb"<[^>]*>|&\w+;|[A-Za-z]{4,}")
_OWN_PMID = re.compile(rb"(<MedlineCitation[^>]*>\s*<PMID[^>]*>)\d+")
_IDENTIFIER = re.compile(rb'(<(?:ArticleId|ELocationID) [^>]*"(?:doi|pii|pmc)"[^>]*>[^<]+)')
_DELETIONS = re.compile(rb"<DeleteCitation>.*</DeleteCitation>", re.DOTALL)
RECORDS_A_COPY = 50_788


def synthetic_files(records: int) -> list[Path]:
    """Whole copies that hold at least `records`. The files are kept between runs."""
    copies = -(-records // RECORDS_A_COPY)
    paths = [CACHE / "files" / f"pubmed99n{number + 1:04}.xml.gz" for number in range(2 * copies)]
    templates = [] if all(path.exists() for path in paths) else _templates()
    for number, path in enumerate(paths):
        if not path.exists():
            copy = number // 2
            suffix = "".join(chr(ord("a") + int(digit)) for digit in str(int((copy + 1) ** HEAPS_EXPONENT)))
            xml = (
                templates[number % 2]
                .replace(_WORD_MARK, suffix.encode())
                .replace(_COPY_MARK, b"%d" % (copy + 10))
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".tmp").write_bytes(igzip.compress(xml, 2))
            path.with_suffix(".tmp").replace(path)
    return paths


def _templates() -> list[bytes]:
    files = [_DELETIONS.sub(b"", igzip.decompress(path.read_bytes())) for path in nlm_files()]
    seen = Counter(word for xml in files for text in _TEXT.finditer(xml) for word in _WORD.findall(text[0]))
    rare = {word for word, times in seen.items() if times <= _RARE and word.isalpha()}
    serials = count()

    def mark_words(text: re.Match[bytes]) -> bytes:
        return _WORD.sub(lambda word: word[0] + _WORD_MARK if word[0] in rare else word[0], text[0])

    def mark(xml: bytes) -> bytes:
        xml = _OWN_PMID.sub(lambda own: own[1] + _COPY_MARK + b"%05d" % next(serials), xml)
        return _IDENTIFIER.sub(rb"\1" + _COPY_MARK, _TEXT.sub(mark_words, xml))

    return [mark(xml) for xml in files]
