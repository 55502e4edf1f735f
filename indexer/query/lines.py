"""Whole queries: one line, a pasted block of numbered lines, or a line that refers to a search history."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from indexer.query import limits
from indexer.query.lexer import plain_punctuation
from indexer.query.messages import Mistake, Notice, NoticeKind, QueryError
from indexer.query.ovid.meaning import parse_ovid_line
from indexer.query.parser import depth_of, parse_line, too_deep
from indexer.query.pasting.foreign import is_added_line, is_ovid, outside_quotes, refuse_other_databases
from indexer.query.pasting.numbered_lines import Pasted, PastedLine
from indexer.query.pasting.sidebar import read_filters
from indexer.query.pasting.spacing import SingleSpaced
from indexer.query.printer import to_text
from indexer.query.tree import NOWHERE, Node, Operator, Span, Term, joined, placed, walk

History: TypeAlias = Mapping[int, str] | Sequence[str]
Syntax: TypeAlias = Literal["auto", "pubmed", "ovid"]

_REFERENCE = re.compile(r"[#＃]([0-9]{1,9})")
_BARE_NUMBER = re.compile(
    r"(?:^|(?<=[( ]\()|(?<=^\()|(?<=\b(?i:or) )|(?<=\b(?i:and|not) ))[0-9]{1,3}"
    r"(?=\s*\)(?!\w)|\s+(?:AND|OR|NOT)\b|\s+(?i:and|or|not)\s+[(#0-9]|$)"
)
_REFERENCE_RANGE = re.compile(r"#([0-9]{1,3}) ?- ?#?([0-9]{1,3})\b")


@dataclass(frozen=True)
class Line:
    number: int
    text: str  # as typed, without its number
    tree: Node  # with the lines that it refers to put in
    span: Span


@dataclass(frozen=True)
class ParsedQuery:
    text: str
    tree: Node  # of the line with the highest number
    lines: tuple[Line, ...]  # by rising number; a plain query is line 1
    notices: tuple[Notice, ...]
    numbered: bool
    syntax: Syntax = "pubmed"  # as it was read

    def placed(self, notices: Iterable[Notice]) -> list[Notice]:
        """In the order of the text, each with its line."""
        ordered = sorted(dict.fromkeys(notices), key=lambda notice: notice.position)
        return [replace(n, line=self.line_at(n.position) if n.end else None) for n in ordered]

    def line_at(self, position: int) -> int | None:
        """The number of the line that holds this character, if the lines are numbered."""
        earlier = [line for line in self.lines if self.numbered and line.span.start <= position]
        return max(earlier, key=lambda line: line.span.start).number if earlier else None


def parse(text: str, history: History = (), syntax: Syntax = "auto") -> ParsedQuery:
    """Read a query. `history` holds earlier searches by number; a list counts from 1. Raises QueryError."""
    return _parse(text, _History(history), syntax)


def expand(text: str, history: History = (), syntax: Syntax = "auto") -> str:
    """`text` if it stands alone, and otherwise a single line with the searches that it refers to put in."""
    earlier = _History(history)
    tree = _parse(text, earlier, syntax).tree
    return to_text(tree) if earlier.trees else text


def _parse(text: str, history: "_History", syntax: Syntax = "auto") -> ParsedQuery:
    if len(text) > limits.MAX_CHARACTERS:
        problem = f"The query is longer than the limit of {limits.MAX_CHARACTERS:,} characters"
        raise QueryError(problem, text, NOWHERE, "Split it into several searches.")
    spaced = SingleSpaced(plain_punctuation(text))
    try:
        return _Block(text, spaced, history, syntax).read()
    except Mistake as mistake:
        raise spaced.mistake(mistake).within(text) from None


class _History:
    def __init__(self, searches: History) -> None:
        self.searches = dict(searches) if isinstance(searches, Mapping) else dict(enumerate(searches, 1))
        self.trees: dict[int, Node] = {}
        self._reading = False

    def tree(self, number: int, span: Span) -> Node:
        """The tree of an earlier search, every part of it placed at the reference."""
        if number not in self.trees:
            if self._reading:
                problem = f"It refers to #{number}"
                raise Mistake(problem, span, "A search can refer only to searches with a lower number.")
            # Oldest first, so that a long chain needs no recursion.
            for earlier in self._needed_by(number, span):
                self._reading = True
                try:
                    self.trees[earlier] = _parse(self.searches[earlier], self).tree
                except QueryError as error:
                    raise Mistake(f"In search #{earlier}: {error.problem}", span, error.fix) from None
            self._reading = False
        return placed(self.trees[number], span)

    def _needed_by(self, number: int, span: Span) -> list[int]:
        needed, waiting = set(), [number]
        while waiting:
            number = waiting.pop()
            if number in self.searches and number not in needed and number not in self.trees:
                needed.add(number)
                named = set(map(int, _REFERENCE.findall(self.searches[number])))
                waiting += [other for other in named if other < number]
        if len(needed) + len(self.trees) > limits.MAX_LINES:
            raise _too_many(limits.MAX_LINES, "lines", span)
        if sum(len(self.searches[number]) for number in (*needed, *self.trees)) > limits.MAX_CHARACTERS:
            raise _too_many(limits.MAX_CHARACTERS, "characters", span)
        return sorted(needed)


class _Block:
    def __init__(self, text: str, spaced: SingleSpaced, history: _History, syntax: Syntax) -> None:
        self._spaced, plain = spaced, spaced.text
        refuse_other_databases(plain)
        self._is_ovid = syntax == "ovid" or (syntax == "auto" and is_ovid(plain))
        self._pasted = Pasted(plain, history.searches, self._is_ovid)
        self._typed, self._text, self._history = text, self._pasted.text, history
        self._notices = self._pasted.notices
        if self._is_ovid and syntax == "auto":
            message = "This was read as a strategy for Ovid MEDLINE."
            self._notices.append(Notice(NoticeKind.OVID, message, 0, 0))
        self._numbers = {line.number for line in self._pasted.lines if self._pasted.numbered}
        self._lines: dict[int, Line] = {}
        self._needs: dict[int, set[int]] = {}
        self._current = 0
        self._history_terms = 0

    def read(self) -> ParsedQuery:
        spaced = self._spaced
        for pasted in self._pasted.lines:
            try:
                self._lines[pasted.number] = self._line(pasted)
            except Mistake as mistake:
                number = pasted.number if self._numbers else None
                raise spaced.mistake(mistake).within(self._typed, number) from None
        self._notice_unused_lines()
        lines = tuple(
            replace(line, tree=spaced.tree(line.tree), span=spaced.span(line.span))
            for line in self._lines.values()
        )
        syntax: Syntax = "ovid" if self._is_ovid else "pubmed"
        parsed = ParsedQuery(self._typed, lines[-1].tree, lines, (), bool(self._numbers), syntax)
        return replace(parsed, notices=tuple(parsed.placed(map(spaced.notice, self._notices))))

    def _line(self, pasted: PastedLine) -> Line:
        self._current, self._needs[pasted.number], span = pasted.number, set(), pasted.span
        if self._is_ovid and not is_added_line(self._text[span.start : span.end]):
            tree = parse_ovid_line(self._text, span, self._resolve, self._notices)
        else:
            self._refuse_shorthand(span)
            tree = parse_line(self._text, span, self._resolve, self._notices)
        is_table = self._pasted.is_table
        text = self._text[slice(*span)] if is_table else self._typed[slice(*self._spaced.span(span))]
        if pasted.filters:
            tree = joined(Operator.AND, [tree, *read_filters(self._text, pasted.filters)], span)
            text += f" Filters: {self._text[slice(*pasted.filters)]}"
        _check_size(tree, span)
        return Line(pasted.number, text, tree, span)

    def _resolve(self, number: int, span: Span) -> Node:
        if number in self._lines:
            self._needs[self._current] |= {number, *self._needs[number]}
            return self._lines[number].tree
        if number in self._numbers:
            fix = "A line can refer only to lines with a lower number."
            other = "itself" if number == self._current else f"line {number}"
            raise Mistake(f"Line {self._current} refers to {other}", span, fix)
        if number not in self._history.searches:
            fix = "Paste the whole numbered strategy, or write that search out."
            raise Mistake(f"There is no search #{number}", span, fix)
        tree = self._history.tree(number, span)
        self._history_terms += sum(isinstance(node, Term) for node in walk(tree))
        if self._history_terms > limits.MAX_TERMS + limits.MAX_PMIDS:
            raise _too_many(limits.MAX_TERMS, "terms", span)
        return tree

    def _refuse_shorthand(self, span: Span) -> None:
        part, known = self._text[span.start : span.end], self._numbers | self._history.searches.keys()
        bare = [found for found in _BARE_NUMBER.finditer(outside_quotes(part)) if int(found[0]) in known]
        if bare and not part.isdecimal():
            for number in reversed(bare):
                part = f"{part[: number.start()]}#{part[number.start() :]}"
            mended = re.sub(r"\b(?:and|or|not)(?=[ (]+#)", lambda word: word[0].upper(), part)
            raise Mistake("Bare numbers are how Ovid refers to lines", span, "Put # before each.", mended)
        if found := _REFERENCE_RANGE.search(self._text, *span):
            mended = " OR ".join(f"#{number}" for number in range(int(found[1]), int(found[2]) + 1))
            fix = "Name each line: #1 OR #2 OR #3."
            raise Mistake(
                "Lines cannot be named as a range",
                Span(*found.span()),
                fix,
                f"({mended})" if mended else None,
            )

    def _notice_unused_lines(self) -> None:
        last = self._current
        for number, line in self._lines.items():
            if number != last and number not in self._needs[last]:
                message = f"The hits are those of line {last}, which does not use line {number}."
                self._notices.append(Notice(NoticeKind.UNUSED_LINE, message, *line.span))


def _check_size(tree: Node, span: Span) -> None:
    """Stops early, because lines that each use the one before twice double the tree every time."""
    most = {
        "terms": limits.MAX_TERMS,
        "PMIDs": limits.MAX_PMIDS,
        "wildcards": limits.MAX_WILDCARDS,
        "proximities": limits.MAX_PROXIMITIES,
    }
    counts: Counter[str] = Counter()
    for node in walk(tree):
        if isinstance(node, Term):
            counts["PMIDs" if node.tag == "pmid" and ":" not in node.text else "terms"] += _size(node)
            counts["wildcards"] += len(re.findall("[*?#]+" if node.ovid else r"\*", node.text))
            counts["proximities"] += node.distance is not None or (node.ovid and " ADJ" in node.text)
            for name, limit in most.items():
                if counts[name] > limit:
                    raise _too_many(limit, name, span)
    if depth_of(tree) > limits.MAX_DEPTH:
        raise too_deep(span)


def _size(term: Term) -> int:
    """Untagged words are each looked up, so each counts."""
    if term.ovid:
        return term.text.count(" OR ") + 1
    return term.text.count(" ") + 1 if term.tag in ("", "all") else 1


def _too_many(limit: int, things: str, span: Span) -> Mistake:
    return Mistake(
        f"The query has more than the limit of {limit:,} {things}", span, "Split it into several searches."
    )
