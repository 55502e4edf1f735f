"""The shape of one Ovid line. `adj` binds first, and the other operators apply from left to right.

line    = near {("and" | "or" | "not") near}
near    = operand {"adj" [number] operand}
operand = ("(" line ")" | words) [fields] | heading | ("and" | "or") "/" numbers
"""

import re
from dataclasses import dataclass
from typing import TypeAlias

from indexer.mesh.subheadings import NAMES, WITHDRAWN
from indexer.query.adjacency import MAX_WITHIN
from indexer.query.limits import MAX_DEPTH, MAX_LINES
from indexer.query.messages import Mistake, Notice, NoticeKind, excerpt
from indexer.query.ovid.fields import CODES
from indexer.query.parser import mixed_operators, too_deep
from indexer.query.tags import is_tag
from indexer.query.tree import Operator, Span


@dataclass(frozen=True)
class Words:
    """A phrase or, if it is a bare number outside any field, a reference to a line."""

    text: str
    quoted: bool
    span: Span


@dataclass(frozen=True)
class SubjectHeading:
    name: str
    explode: bool
    major: bool
    subheadings: tuple[str, ...]
    span: Span


@dataclass(frozen=True)
class Group:
    operator: Operator
    parts: tuple["Part", ...]
    span: Span


@dataclass(frozen=True)
class Adjacent:
    left: "Part"
    right: "Part"
    within: int
    span: Span


@dataclass(frozen=True)
class InFields:
    part: "Part"
    codes: tuple[str, ...]
    span: Span


Part: TypeAlias = Words | SubjectHeading | Group | Adjacent | InFields

_FLAGS = re.IGNORECASE
_BREAK = r"(?![^\s()\"])"
_OPERATOR = re.compile(rf"(and|or|not){_BREAK}", _FLAGS)
_ADJ = re.compile(rf"adj([0-9]{{0,9}}){_BREAK}", _FLAGS)
_LOOSE_NUMBER = re.compile(r"([0-9]{1,2})(?: ?\(| (?!(?:and|or|not|adj[0-9]*)\b)[a-z\"])", _FLAGS)
_LINES = re.compile(r"(and|or) ?/ ?([0-9]{1,4}(?: ?[-,] ?[0-9]{1,4})*)(?!\w)", _FLAGS)
_KNOWN = f"(?:{'|'.join(CODES)})"
_SUFFIX = (
    rf"\.(?:{_KNOWN}|tiab|[a-z]{{2}}(?=[.,])| (?:mp|tw|ti(?=,ab))(?=[.,]))"
    rf"(?: ?, ?[a-z]{{2}}\b|,[a-z]{{1,4}}\b|\. ?{_KNOWN}\b)*,?(?: ?\.)?"
    r"(?=[\s)\[/]|$|(?<=\.)(?:or|and|not)\b)"
)
_FIELDS = re.compile(_SUFFIX, _FLAGS)
_WORD = re.compile(rf"(?:(?!{_SUFFIX})[^\s()\[\]\"]|\[[^\s\[\]]*\](?=[\w-]))+", _FLAGS)
_QUOTED = re.compile(r'"([^"]*)"([*$][0-9]{0,2})?')
_COMMENT = re.compile(r"\[([^\[\]]*)\](?![\w-])")
_SUBHEADING = "|".join([*sorted(map(re.escape, NAMES.values()), key=len, reverse=True), *NAMES, *WITHDRAWN])
_HEADING = re.compile(
    r"(?P<exp>exp\s+)?(?P<major>\* ?)?"
    r'(?:"(?P<quoted>[^"]{1,300})"'
    r"|(?P<name>\w(?:(?!\s(?:or|not|adj[0-9]*)\s|(?(exp)$|\sand\s))[\w ,'&+-]){0,200}))"
    r"(?: ?\[[^\[\]]*\])?\s?"
    rf"/(?: ?(?P<subheadings>(?:{_SUBHEADING})(?: ?, ?(?:{_SUBHEADING}))*)\b)?"
    r"(?=\s*(?:$|[)\[]|(?:and|or|not)[\s(\"]))",
    _FLAGS,
)
_SPACE = re.compile(r"\s*")


def read_line(text: str, span: Span, notices: list[Notice]) -> Part:
    """Raises a Mistake."""
    return _Reader(text, span, notices).line()


class _Reader:
    def __init__(self, text: str, span: Span, notices: list[Notice]) -> None:
        self._text, self._notices = text, notices
        self._position, self._end = span
        self._taken = self._position  # where the last piece ended
        self._skip()

    def line(self) -> Part:
        part = self._chain(0)
        if self._position < self._end:
            fix = "Remove it, or add an opening bracket."
            raise Mistake("This closing bracket has no opening bracket", self._here(), fix, "")
        return part

    def _here(self) -> Span:
        return Span(self._position, min(self._position + 1, self._end))

    def _peek(self, sign: re.Pattern[str]) -> re.Match[str] | None:
        return sign.match(self._text, self._position, self._end)

    def _take(self, sign: re.Pattern[str]) -> re.Match[str] | None:
        if found := self._peek(sign):
            self._move(found.end())
        return found

    def _move(self, end: int) -> None:
        self._position = self._taken = end
        self._skip()

    def _skip(self) -> None:
        """Pass spaces, and the comments that Ovid keeps in square brackets."""
        while True:
            self._position = _SPACE.match(self._text, self._position, self._end).end()  # type: ignore[union-attr]
            if not (comment := self._peek(_COMMENT)):
                return
            if is_tag(comment[1]) and self._text[self._taken - 1] not in "./0123456789":
                fix = "Use Ovid's fields, such as .ti,ab., or write the whole strategy for PubMed."
                raise Mistake("This is a tag of PubMed's in a strategy for Ovid", Span(*comment.span()), fix)
            self._position = comment.end()

    def _at(self, character: str) -> bool:
        return self._text.startswith(character, self._position, self._end)

    def _chain(self, depth: int) -> Part:
        start, parts, operator = self._position, [self._near(depth)], None
        while self._position < self._end and not self._at(")"):
            so_far, found = Span(start, self._taken), self._take(_OPERATOR)
            if not found:
                raise self._missing_operator()
            following = Operator(found[1].upper())
            if following is Operator.AND and (after := self._peek(_OPERATOR)) and after[1].lower() == "not":
                self._move(after.end())
                following = Operator.NOT
            if operator and following is not operator:
                parts, depth = [Group(operator, tuple(parts), so_far)], depth + 1
                self._notices += mixed_operators(operator, following, Span(*found.span()))
            operator = following
            parts.append(self._near(depth))
        return Group(operator, tuple(parts), Span(start, self._taken)) if operator else parts[0]

    def _missing_operator(self) -> Mistake:
        rest = Span(self._position, self._end)
        if self._text[self._position : self._position + 5].lower() == "/freq":
            return Mistake("medsift cannot count how often a word occurs", rest, "Remove /freq.")
        shown = excerpt(self._text[rest.start : rest.end], 25)
        fix = "Join it with and, or or not. If it is left over from copying, delete it."
        return Mistake(f"There is no operator before “{shown}”", rest, fix)

    def _near(self, depth: int) -> Part:
        start, part = self._position, self._operand(depth)
        while found := self._take(_ADJ):
            within, depth = int(found[1] or 0), depth + 1
            if not found[1] and (number := self._peek(_LOOSE_NUMBER)):
                fix = f"Write adj{number[1]}, or put the number in quotes to search for it."
                raise Mistake("There is a space between adj and its number", Span(*number.span(1)), fix)
            if found[1] and not 1 <= within <= MAX_WITHIN:
                raise Mistake(f"adj takes a number from 1 to {MAX_WITHIN}", Span(*found.span()), "Change it.")
            part = Adjacent(part, self._operand(depth), within, Span(start, self._taken))
        return part

    def _operand(self, depth: int) -> Part:
        start = self._position
        if depth > MAX_DEPTH:
            raise too_deep(self._here())
        if found := self._take(_LINES):
            return _lines(found)
        if not self._peek(_OPERATOR) and (found := self._take(_HEADING)):
            subheadings = tuple(
                name.strip().lower() for name in (found["subheadings"] or "").split(",") if name
            )
            name = found["quoted"] or found["name"]
            return SubjectHeading(
                name, bool(found["exp"]), bool(found["major"]), subheadings, Span(*found.span())
            )
        part = self._bracketed(depth + 1) if self._at("(") else self._words()
        if not (found := self._take(_FIELDS)):
            return part
        codes = tuple(re.findall("[a-z]+", found[0].lower()))
        if re.search(r"[a-z]\. ?[a-z]", found[0], _FLAGS):
            mended = f".{','.join(codes)}."
            message = f"“{found[0]}” was read as {mended} Ovid needs commas between fields."
            self._notices.append(Notice(NoticeKind.REINTERPRETED, message, *found.span(), (mended,)))
        if unknown := [code for code in codes if code not in CODES]:
            fix = "The fields include .ti., .ab., .tw., .kf., .mp., .sh. and .pt.; the manual lists all."
            raise Mistake(
                f"medsift does not know the Ovid MEDLINE field .{unknown[0]}", Span(*found.span()), fix
            )
        return InFields(part, codes, Span(start, self._taken))

    def _bracketed(self, depth: int) -> Part:
        opening = self._here()
        self._move(opening.end)
        part = self._chain(depth)
        if not self._at(")"):
            fix = "Add a closing bracket where the group ends, or remove this one."
            raise Mistake("This bracket is never closed", opening, fix)
        self._move(self._position + 1)
        return part

    def _words(self) -> Words:
        start, quoted = self._position, False
        run: list[str] = []
        while not self._peek(_OPERATOR) and not self._peek(_ADJ):
            if found := self._take(_QUOTED):
                run, quoted = [*run, found[1] + (found[2] or "")], True
            elif found := self._take(_WORD):
                run.append(found[0])
            else:
                break
        if self._at('"'):
            raise Mistake(
                "This quote is never closed", Span(self._position, self._end), "Add a closing quote."
            )
        if not run:
            place = self._here() if self._position < self._end else Span(max(self._taken - 3, 0), self._end)
            raise Mistake("A term is missing here", place, "Add one, or remove what is left over.")
        return Words(" ".join(run), quoted, Span(start, self._taken))


def _lines(found: re.Match[str]) -> Part:
    """`or/1-3,5`."""
    span = Span(*found.span())
    numbers: list[int] = []
    for run in found[2].split(","):
        first, *others = map(int, run.split("-"))
        last = others[-1] if others else first
        if len(others) > 1 or last < first or len(numbers) + last - first > MAX_LINES:
            raise Mistake(f"{excerpt(run)} is no range of lines", span, "Write it as in or/1-8.")
        numbers += range(first, last + 1)
    parts = tuple(Words(str(number), False, span) for number in numbers)
    return Group(Operator(found[1].upper()), parts, span) if len(parts) > 1 else parts[0]
