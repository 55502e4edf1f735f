"""Pick a paper's title and abstract out of the lines of its first pages."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile
from statistics import median
from typing import NamedTuple

from indexer.features import default_words
from indexer.text import words

MOST_WORDS = 600  # of an abstract that marks its parts; one that does not gets half
_TITLE_WORDS = range(3, 50)
_BANNER = re.compile(
    r"\bjournal\b|\bproceedings\b|\bannals of\b|\bvol(?:ume)?\b\.? ?\d|\bdoi\b|https?:|www\.|©|\bissn\b"
    r"|\bpreprint\b|open access|public access|author manuscript|downloaded from"
    r"|^(?:\w+ ){0,2}(?:article|paper|report)s?\W*$|^(?:original|research) (?:article|paper|research)",
    re.IGNORECASE,
)
_FINE_PRINT = re.compile(
    r"@|\b(?:universit|department|institute|corresponding|correspondence|accepted|licen[cs]e|copyright)",
    re.IGNORECASE,
)
_LABEL_END = r"(?:\s*[:.|—–-]\s*|\s*$|\s+(?=(?-i:[A-Z])))"
_ABSTRACT = re.compile(rf"(?:{' ?'.join('abstract')}|{' ?'.join('summary')}){_LABEL_END}", re.IGNORECASE)
_FIRST_LABEL = re.compile(
    r"(?:background(?: (?:and|&) \w+)?|introduction|(?:study )?objectives?|aims?|purpose|context|importance"
    rf"|rationale){_LABEL_END}",
    re.IGNORECASE,
)
_LAST_LABEL = re.compile(
    rf"(?:authors.? )?(?:conclusions?|interpretation)(?: and \w+)?{_LABEL_END}", re.IGNORECASE
)
_SECTION = re.compile(
    r"(?:[1-9IV]\.? ?\|? ?)?(?:introduction|background|results|main|contents|plain language summary"
    r"|(?:(?:materials?|patients|subjects) (?:and|&) )?methods)\W*$",
    re.IGNORECASE,
)
_AFTERWORD = re.compile(r"key ?words?\b|index terms|©|copyright\b|citation:|abbreviations\b", re.IGNORECASE)


class Line(NamedTuple):
    text: str
    size: float  # of its type


def title_and_abstract(lines: Sequence[Line], stated_title: str = "") -> str:
    """The title on one line, and the abstract on the next. `stated_title` is from the file's properties."""
    start, end = _title_lines(lines, words(stated_title))
    title = " ".join(line.text for line in lines[start:end])
    return f"{title}\n{' '.join(_abstract([line.text for line in lines[end:]]))}".strip()


def _title_lines(lines: Sequence[Line], stated: list[str]) -> tuple[int, int]:
    """The stated title if the page has it, or else the largest type that is no publisher's banner.

    A journal's name may be larger still, so a heading whose words recur in the abstract comes first.
    """
    for start in range(len(lines) if len(stated) in _TITLE_WORDS else 0):
        found: list[str] = []
        for end in range(start, len(lines)):
            if (found := found + words(lines[end].text)) != stated[: len(found)]:
                break
            if found == stated and not _BANNER.search(" ".join(stated)):
                return start, end + 1
    heading = next((n for n, line in enumerate(lines) if n and _ABSTRACT.match(line.text)), len(lines))
    body_size, blocks = (
        median(line.size for line in lines for _ in line.text.split() or [""]) if lines else 0,
        [],
    )
    for (size, is_banner), run in groupby(
        enumerate(lines[:heading]), lambda each: (each[1].size, _is_no_title(each[1].text))
    ):
        places = [place for place, _ in run]
        length = sum(len(lines[place].text.split()) for place in places)
        if not is_banner:  # where all is in one size, the first line must serve
            end = places[-1] if length < _TITLE_WORDS.stop else places[0]
            recurs = size > body_size and _recurs(lines[places[0] : end + 1], lines[end + 1 :])
            blocks.append((length >= _TITLE_WORDS.start, recurs, size, -places[0], end + 1))
    *_, first, end = max(blocks, default=(False, False, 0, 0, 0))
    return -first, end


def _recurs(heading: Sequence[Line], rest: Sequence[Line]) -> bool:
    own = set(default_words(" ".join(line.text for line in heading)))
    shared = own.intersection(words(" ".join(_abstract([line.text for line in rest]))))
    return len(shared) >= max(2, len(own) / 3)


def _is_no_title(text: str) -> bool:
    return bool(_BANNER.search(text) or _SECTION.match(text) or _ABSTRACT.match(text))


def _abstract(lines: list[str]) -> list[str]:
    """From its heading or, if it has none, from the first prose that is not about the authors."""
    headed = ((n, found.end()) for n, line in enumerate(lines) if (found := _ABSTRACT.match(line)))
    unheaded = ((n, 0) for n, line in enumerate(lines) if _FIRST_LABEL.match(line) or _is_prose(line))
    first, skipped = next(headed, None) or next(unheaded, (0, 0))
    lines = list(filter(None, [line[skipped:] for line in lines[first : first + 1]] + lines[first + 1 :]))
    # A structured abstract has the headings of a paper, and ends only after its conclusions.
    lines = list(takewhile(lambda line: not _AFTERWORD.match(line), lines))
    is_labelled = bool(lines and _FIRST_LABEL.match(lines[0]))
    last = next((n for n, line in enumerate(lines) if _LAST_LABEL.match(line)), 0) if is_labelled else 0
    body = [*lines[: last + 1], *takewhile(lambda line: not _SECTION.match(line), lines[last + 1 :])]
    return " ".join(line for line in body if not _SECTION.match(line)).split()[
        : MOST_WORDS if last else MOST_WORDS // 2
    ]


def _is_prose(line: str) -> bool:
    parts = line.split()
    is_lower_case = sum(part[0].islower() for part in parts) >= max(len(parts) / 2, 4)
    return is_lower_case and not _FINE_PRINT.search(line) and not _BANNER.search(line)
