"""The text of a file that serves as an example: plain text, or the title and abstract of a PDF."""

import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from contextlib import suppress

import orjson
import psutil

from indexer.errors import BadFileError
from medsift.files import as_phrase, decode_text
from medsift.references import pdf_text
from medsift.references.front_matter import Line, title_and_abstract

MAX_TEXT_FILE_BYTES = 50 * 2**20
MAX_PLAIN_TEXT_BYTES = 2**20
MAX_PDF_MEMORY = 400 * 2**20
MAX_PDF_CPU_SECONDS = 5
MAX_PDF_WAIT_SECONDS = 60

_PASTE = "Paste its title and abstract instead"
_DOCUMENTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


def read_text_example(data: bytes, name: str) -> str:
    """The content tells a PDF from text, and `name` only appears in messages."""
    try:
        is_pdf = b"%PDF-" in data[:1024]
        if data.startswith(_DOCUMENTS):
            raise BadFileError("it is neither plain text nor a PDF. Save it as one of those")
        most = MAX_TEXT_FILE_BYTES if is_pdf else MAX_PLAIN_TEXT_BYTES
        if len(data) > most:
            raise BadFileError(f"it is larger than {most // 2**20} MB. {_PASTE}")
        text = _of_paper(data) if is_pdf else decode_text(data)
        if not re.search(r"[^\W\d_]{2}", text):
            raise BadFileError(
                f"the PDF has no text, and may be a scan. {_PASTE}" if is_pdf else "it has no text"
            )
    except BadFileError as error:
        raise BadFileError(f"Cannot read {name}: {as_phrase(error)}.") from error
    return "\n".join(unicodedata.normalize("NFKC", text).strip().splitlines())  # NFKC opens ligatures


def _of_paper(data: bytes) -> str:
    with tempfile.TemporaryFile() as pdf, tempfile.TemporaryFile() as text:
        pdf.write(data)
        pdf.seek(0)
        command = [sys.executable, "-P", pdf_text.__file__]
        with psutil.Popen(command, stdin=pdf, stdout=text, stderr=subprocess.DEVNULL) as reader:
            started, cpu_before = time.monotonic(), _use(reader)[1]  # Wine gives our own time for a child
            while (status := reader.poll()) is None:
                memory, cpu = _use(reader)
                is_slow = (
                    cpu - cpu_before > MAX_PDF_CPU_SECONDS
                    or time.monotonic() - started > MAX_PDF_WAIT_SECONDS
                )
                if is_slow or memory > MAX_PDF_MEMORY:
                    reader.kill()
                    raise BadFileError(f"the PDF's first pages are too large to unpack. {_PASTE}")
                time.sleep(0.01)
        if status:
            fault = "is encrypted" if status == pdf_text.ENCRYPTED else "is damaged"
            raise BadFileError(f"the PDF {fault}. {_PASTE}")
        text.seek(0)
        found = orjson.loads(text.read())
    lines = [Line(unicodedata.normalize("NFKC", line), size) for line, size in found["lines"]]
    return title_and_abstract(lines, found["title"])


def _use(process: psutil.Process) -> tuple[int, float]:
    """Bytes of memory, and seconds of a processor."""
    with suppress(psutil.Error):  # it has just ended
        return process.memory_info().rss, process.cpu_times().user
    return 0, 0
