"""What is pasted or dropped into the tray: references to look over, or texts."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from indexer.errors import BadFileError, NotFoundError
from indexer.query.pasting.prose import is_prose
from medsift.account_files import AccountFiles
from medsift.files import decode_text
from medsift.library import Library
from medsift.references.resolution import Resolution
from medsift.references.resolve import resolve
from medsift.references.text_examples import MAX_PLAIN_TEXT_BYTES, read_text_example
from medsift.topics.screening.judging import judgements_of
from medsift.topics.sources.importing import ImportReport, import_references
from medsift.topics.store.catalogue import TRAY

MOST_PREVIEWED = 100
_PREVIEWS_KEPT = 5
_LONGEST_TITLE = 250
_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}[.,?]?(?!\S)")


@dataclass(frozen=True)
class TrayInput:
    name: str
    data: bytes
    label: Literal["relevant", "irrelevant"]

    def text(self) -> str:
        return read_text_example(self.data, self.name)


@dataclass(kw_only=True)
class PreviewedRecord:
    title: str
    remark: str


@dataclass(kw_only=True)
class TrayPreview:
    name: str  # gives the addition back, whatever is typed meanwhile
    report: ImportReport
    records: list[PreviewedRecord]  # the first few
    may_be_text: bool


def references_in(library: Library, addition: TrayInput) -> Resolution | None:
    """None if it is a text: a PDF, or words of which too few lines name a paper."""
    if b"%PDF-" in addition.data[:1024]:
        return None
    try:
        resolution = resolve(library, addition.data, addition.name)
    except BadFileError:
        if is_prose(_as_words(addition)):
            return None
        raise
    if resolution.format != "list" or not (words := _as_words(addition)):
        return resolution
    if _are_titles(words):
        return resolution
    prose = is_prose(words)  # an abstract may end in the DOI of a paper that the index lacks
    named = [e for e in resolution.entries if e.pmid or e.paper.authors or (e.paper.doi and not prose)]
    return resolution if 2 * len(named) >= len(resolution.entries) else None


def needs_preview(resolution: Resolution) -> bool:
    """Only a plain list of PMIDs leaves nothing to look over."""
    doubtful = any(entry.matched_by != "pmid" for entry in resolution.entries)
    return doubtful or bool(resolution.label_column or resolution.notices)


def preview_addition(library: Library, addition: TrayInput, resolution: Resolution) -> TrayPreview:
    report = import_references(library, TRAY, resolution, label=_label(addition, resolution), dry_run=True)
    entries = [e for e in resolution.entries if e.status != "repeated" and (e.pmid or e.title)][
        :MOST_PREVIEWED
    ]
    pmids = [entry.pmid for entry in entries if entry.pmid]
    titles = {record.pmid: record.display_title for record in library.snapshot().records(pmids)}
    held = {pmid for pmid, each in judgements_of(library, TRAY, pmids).items() if each.label}
    return TrayPreview(
        name=_previews(library).put(addition),
        report=report,
        records=[
            PreviewedRecord(
                title=titles.get(e.pmid or 0) or e.title or f"PMID {e.pmid}",
                remark="already in the tray"
                if e.pmid in held
                else ""
                if e.pmid in titles
                else "not in the index",
            )
            for e in entries
        ],
        may_be_text=resolution.format == "list" and bool(_as_words(addition)),
    )


def previewed_addition(library: Library, name: str) -> TrayInput:
    if addition := _previews(library).get(name, TrayInput):
        return addition
    raise NotFoundError("That preview is too old. Paste or choose the examples again.")


def add_references(
    library: Library, addition: TrayInput, resolution: Resolution, *, by: str = ""
) -> ImportReport:
    """Ticks already made stay as they are."""
    return import_references(library, TRAY, resolution, label=_label(addition, resolution), by=by)


def _label(addition: TrayInput, resolution: Resolution) -> Literal["relevant", "irrelevant"] | None:
    return None if resolution.label_column else addition.label  # a list with labels of its own keeps them


def _are_titles(text: str) -> bool:
    """Prose has a longer line, one that begins in mid-sentence, or a gap between only some of its lines."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    gaps = {gap.count("\n") > 1 for gap in re.findall(r"\n\s*", text.strip())}
    return len(gaps) == 1 and all(len(line) <= _LONGEST_TITLE and not line[0].islower() for line in lines)


def _as_words(addition: TrayInput) -> str:
    """Empty unless it is text with a few words in it."""
    if len(addition.data) <= MAX_PLAIN_TEXT_BYTES:
        with suppress(BadFileError):
            text = decode_text(addition.data)
            return text if len(_WORD.findall(text)) > 1 else ""
    return ""


def _previews(library: Library) -> AccountFiles:
    return AccountFiles(library, "previews", _PREVIEWS_KEPT)
