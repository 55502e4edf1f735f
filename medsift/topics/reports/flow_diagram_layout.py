"""Placing a flow diagram's boxes, arrows and lines of text, for any format to draw."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import east_asian_width

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

FONT_SIZE = 13
NOTE_SIZE = 11
_LEADING = 18
_BOX_WIDTH = 296
_PADDING = 11
_INDENT = 12
_GAP = 34
_BAND = 30
_MARGIN = 16
_SLACK = 1.17  # an SVG is shown in the reader's own sans-serif, which may be wider than ours
_HEADING_FILL, _PHASE_FILL, _PREVIOUS_FILL = "#ffc000", "#a9c9ee", "#d9d9d9"

Point = tuple[float, float]


class TextLine(NamedTuple):
    text: str
    count: int | None = None  # type: ignore[assignment]
    indent: int = 0
    ending: str = ""


Box = list[TextLine]


class Step(NamedTuple):
    kept: Box
    removed: Box


class Column(NamedTuple):
    heading: str
    steps: list[Step]


class Included(NamedTuple):
    """Only an updated review has the last two."""

    new: Box
    previous: Box | None = None
    total: Box | None = None


class Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str = ""  # a band; otherwise an outlined box


class Label(NamedTuple):
    x: float
    y: float  # of the baseline
    text: str
    size: int = FONT_SIZE
    is_title: bool = False  # bold and centred
    is_upright: bool = True


@dataclass
class Figure:
    title: str
    width: float = 0
    height: float = 0
    rectangles: list[Rectangle] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    arrows: list[list[Point]] = field(default_factory=list)  # each ends going down, left or right


@cache
def font(size: int, bold: bool = False) -> "FreeTypeFont":
    from PIL import ImageFont

    path = files("fontpkg_roboto") / "files" / "Roboto[wdth,wght].ttf"
    face = ImageFont.truetype(BytesIO(path.read_bytes()), size, layout_engine=ImageFont.Layout.BASIC)
    face.set_variation_by_name("Bold" if bold else "Regular")
    return face


def text_width(text: str, size: int = FONT_SIZE) -> float:
    narrow = "".join(each for each in text if east_asian_width(each) not in "WF")
    return font(100).getlength(narrow) * size / 100 * _SLACK + size * (len(text) - len(narrow))


def lay_out(title: str, columns: list[Column], included: Included, notes: list[str]) -> Figure:
    figure, span = Figure(title), 2 * _BOX_WIDTH + _GAP
    edge = _MARGIN + _BAND + _MARGIN
    lefts = [
        edge + (_BOX_WIDTH + _GAP) * bool(included.previous) + n * (span + _GAP) for n in range(len(columns))
    ]
    figure.width = lefts[-1] + span + _MARGIN
    for left, column in zip(lefts, columns, strict=True):
        figure.rectangles.append(Rectangle(left, _MARGIN, span, _BAND, _HEADING_FILL))
        figure.labels.append(Label(left + span / 2, _MARGIN + 19.5, column.heading, is_title=True))

    tops: list[float] = [_MARGIN + _BAND + _MARGIN]
    for row in zip(*(column.steps for column in columns), strict=True):
        height = max(110 if len(tops) == 1 else 52, *(_height(box) for step in row for box in step))
        top = tops[-1]
        for left, step in zip(lefts, row, strict=True):
            _place(figure, step.kept, left, top, height)
            _place(figure, step.removed, left + _BOX_WIDTH + _GAP, top, height)
            middle = top + height / 2
            figure.arrows.append([(left + _BOX_WIDTH, middle), (left + _BOX_WIDTH + _GAP, middle)])
            if len(tops) > 1:
                figure.arrows.append([(left + _BOX_WIDTH / 2, top - _GAP), (left + _BOX_WIDTH / 2, top)])
        tops.append(top + height + _GAP)

    top, height = tops[-1], max(76, _height(included.new))
    _place(figure, included.new, lefts[0], top, height)
    first, *others = (left + _BOX_WIDTH / 2 for left in lefts)
    figure.arrows.append([(first, top - _GAP), (first, top)])
    middle = top + height / 2
    figure.arrows += [[(x, top - _GAP), (x, middle), (lefts[0] + _BOX_WIDTH, middle)] for x in others]
    _phase(figure, "Identification", tops[0], tops[1] - _GAP)
    _phase(figure, "Screening", tops[1] - 12, top - _GAP + 12)
    bottom = top + height
    if included.previous and included.total:
        figure.rectangles.append(Rectangle(edge, _MARGIN, _BOX_WIDTH, _BAND, _PREVIOUS_FILL))
        centre, below = edge + _BOX_WIDTH / 2, tops[0] + max(110, _height(included.previous))
        figure.labels.append(Label(centre, _MARGIN + 19.5, "Previous studies", is_title=True))
        _place(figure, included.previous, edge, tops[0], below - tops[0])
        _place(figure, included.total, lefts[0], bottom + _GAP, height := max(76, _height(included.total)))
        middle = bottom + _GAP + height / 2
        figure.arrows += [
            [(first, bottom), (first, bottom + _GAP)],
            [(centre, below), (centre, middle), (lefts[0], middle)],
        ]
        bottom += _GAP + height
    _phase(figure, "Included", top, bottom)

    figure.height = bottom + _MARGIN
    for note in notes:
        for text in _wrapped(note, figure.width - 2 * _MARGIN, NOTE_SIZE):
            figure.height += 15
            figure.labels.append(Label(_MARGIN, figure.height, text, NOTE_SIZE))
    figure.height += _MARGIN
    return figure


def _phase(figure: Figure, name: str, top: float, bottom: float) -> None:
    figure.rectangles.append(Rectangle(_MARGIN, top, _BAND, bottom - top, _PHASE_FILL))
    figure.labels.append(Label(_MARGIN + 19.5, (top + bottom) / 2, name, is_title=True, is_upright=False))


def _place(figure: Figure, box: Box, left: float, top: float, height: float) -> None:
    figure.rectangles.append(Rectangle(left, top, _BOX_WIDTH, height))
    first = top + (height - _height(box)) / 2 + _PADDING + FONT_SIZE
    for number, (indent, text) in enumerate(_rows(box)):
        figure.labels.append(Label(left + _PADDING + indent, first + number * _LEADING, text))


def _height(box: Box) -> float:
    return len(list(_rows(box))) * _LEADING + 2 * _PADDING


def _rows(box: Box) -> Iterator[tuple[int, str]]:
    for line in box:
        count = "" if line.count is None else f" (n\xa0=\xa0{line.count:,})"
        indent = _INDENT * line.indent
        rows = _wrapped(line.text + count + line.ending, _BOX_WIDTH - 2 * _PADDING - indent, hanging=_INDENT)
        yield from ((indent + _INDENT * (number > 0), text) for number, text in enumerate(rows))


def _wrapped(text: str, width: float, size: int = FONT_SIZE, hanging: int = 0) -> list[str]:
    """Between words, or inside one that is too long. Rows after the first are narrower by `hanging`."""
    rows = [""]
    for word in text.split(" "):
        pieces = [word]
        if text_width(word, size) > width - hanging:
            pieces = textwrap.wrap(word, int((width - hanging) / size / _SLACK))
        for place, piece in enumerate(pieces):
            longer = f"{rows[-1]}{' ' * (place == 0)}{piece}".lstrip(" ")
            if text_width(longer, size) <= width - hanging * (len(rows) > 1) or not rows[-1]:
                rows[-1] = longer
            else:
                rows.append(piece)
    return rows
