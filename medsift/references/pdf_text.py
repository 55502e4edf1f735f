"""A program that prints the lines of the first pages of the PDF on its standard input, as JSON.

It runs as a process of its own, because PDFium is not thread-safe and a PDF can unpack without bound.
"""

import json
import re
import sys
from collections.abc import Iterator
from itertools import islice
from statistics import median
from typing import Any

PAGES = 2  # the title and abstract, even behind a publisher's cover sheet
MAX_PAGE_CHARACTERS = 20_000
ENCRYPTED = 3  # the exit status
_MEASURED = 7  # letters of a line


def main() -> int:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
    except pypdfium2.PdfiumError as error:
        locked = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        return ENCRYPTED if error.err_code in locked else 1
    lines = [line for page in islice(document, PAGES) for line in _lines(page.get_textpage())]
    json.dump({"title": document.get_metadata_value("Title"), "lines": lines}, sys.stdout)
    return 0


def _lines(page: Any) -> Iterator[tuple[str, float]]:
    """Each line's text and the size of its type, which is 0 for a stamp up the margin."""
    import pypdfium2.raw as pdfium

    count = min(page.count_chars(), MAX_PAGE_CHARACTERS)
    text = "".join(chr(min(pdfium.FPDFText_GetUnicode(page, n), sys.maxunicode)) for n in range(count))
    matrix = pdfium.FS_MATRIX()

    def size(place: int) -> float:
        pdfium.FPDFText_GetMatrix(page, place, matrix)
        return abs(pdfium.FPDFText_GetFontSize(page, place) * matrix.d)

    for line in re.finditer(r"[^\r\n]+", text):
        letters = [place for place in range(*line.span()) if text[place].isalpha()]
        if letters:
            sizes = map(size, letters[:: len(letters) // _MEASURED + 1])
            # PDFium marks a word that was split at the end of a line.
            yield re.sub("[\0-\10\13-\37\ufffe\ud800-\udfff]", "", line[0]).strip(), round(median(sizes), 1)


if __name__ == "__main__":
    sys.exit(main())
