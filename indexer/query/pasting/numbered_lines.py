"""Find the searches in what was pasted, among line numbers, counts of hits and the words of a web page."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import accumulate

from indexer.query.limits import MAX_LINES
from indexer.query.messages import Mistake, Notice, NoticeKind, excerpt
from indexer.query.pasting.foreign import looks_like_search, outside_quotes
from indexer.query.pasting.history_table import read_table
from indexer.query.pasting.sidebar import names_a_filter
from indexer.query.pasting.surroundings import without_remarks, without_surroundings
from indexer.query.tree import NOWHERE, Span

_ROW = re.compile(r"[^\n]+")
_FENCE = re.compile(r"^```[a-z]*(?=\s*$)", re.MULTILINE)  # as text from a chat has them
_RULE = re.compile(r"[-=_*\s]*")
_LABEL = re.compile(
    r"(?:(?:Search|Line|Set|Step|Query)\s+)?(?P<before>#\s?|\(?)(?P<number>[0-9]{1,4})"
    r"(?:(?P<after>[.:)#]|\s[-=](?=\s)|=|\t)(?![0-9](?<!\t[0-9]))\s*|\s+|(?=[(\"])|$)(?:Add\t\s*)?"
)
_OPERATOR = re.compile(r"(AND|OR|NOT|adj[0-9]*)\b(?!/)|[|&)\[]", re.IGNORECASE)
_LONE_OPERATOR = re.compile(r"\n[ \t]*(AND|NOT)[ \t\r]*\n")
_OPEN_ENDED = re.compile(r"(?:(?<![\w,/-])(?:AND|OR|NOT|adj[0-9]*)|[|&(])\s*$", re.IGNORECASE)
_COMBINES = re.compile(
    r"[(\s]*(?:#[0-9]|[0-9]{1,3}[\s)]+(?:and|or|not)\b|(?:and|or)/[0-9]|limit [0-9])", re.IGNORECASE
)
_REFERS = re.compile(r"#[0-9]|^[(\s]*[0-9]{1,3}[\s)]+(?:and|or|not)\b", re.IGNORECASE)

_OPENING = re.compile(
    r"(?:(?:PubMed )?Search(?: query| string| strategy| terms)?|Query) ?:\s*"
    r"|(?:PubMed|MEDLINE) ?:\s*(?=[(\"]|.*\[)"
    r"|(?-i:Search)\s+(?=\(.*\[)|Combine\s+(?=\(*#)",
    re.IGNORECASE,
)
_OLD_OPENING = re.compile(r"Search\s+")
_PAGE_WORDS = re.compile(
    r"(?<!\S)(?:(?P<sort>Sort(?:ed)? by)|(?:Filters?|Limits)(?: applied| activated)?):", re.IGNORECASE
)
_ORDERS = re.compile(
    r"\s*(?:most recent|best match|relevance|pub(?:lication)? date|(?:first |last )?author|journal|title)",
    re.IGNORECASE,
)
_NUMBER = r"(?:[0-9]{1,3}(?:[,.' ][0-9]{3})+|[0-9]+)"
_FIGURES = r"(?:[0-9][0-9,.:/' -]*(?:[AP]M)?|Advanced|Display Results|More)"
_CELLS = re.compile(rf"{_FIGURES}(?:\t\s*{_FIGURES})*")
_WHEN = r"[0-9]{1,4}(?P<between>[-/.:])[0-9]{1,2}(?P=between)[0-9]{1,4}"  # a date or a time
_LAST_CELL = re.compile(
    rf"(?:[\t\n] *{_FIGURES}| {_WHEN}| Advanced(?: Display(?: Results)?)?(?: More)?(?<!Advanced))$"
)
_TAB_CELLS = re.compile(rf"\t{_CELLS.pattern}$| = {_NUMBER}$")
_HITS = r"(?:results?|hits?|records?|references|citations)"
_WORDED_COUNT = re.compile(
    rf"\s[-=:(\[\s]*(?:(?:n ?=|(?:{_HITS}|total):) ?{_NUMBER}(?: {_HITS})?|{_NUMBER} {_HITS})[)\]]?$",
    re.IGNORECASE,
)
_BRACKETED_COUNT = re.compile(rf"\s(?:\({_NUMBER}\)|\[{_NUMBER}\])$")
_COUNT = re.compile(r":?\s(?:[-=:] ?)?[0-9]+(?:[,.'][0-9]{3})*$")
_SPACED_COUNT = re.compile(rf":?\s(?:[-=:] ?)?{_NUMBER}$")
_CLOSED = re.compile(
    r"(?:[\])\"/]|#[0-9]+|[.,/][a-z]{2}\.?|\b(?:and|or|not)[ /][0-9][0-9,-]*)$", re.IGNORECASE
)
_TAIL = 60  # characters at the end of a line, in which to look for these


@dataclass(frozen=True)
class PastedLine:
    number: int
    span: Span
    filters: Span | None = None


class Pasted:
    """`lines` are by rising number. Text with no numbered lines is line 1. Raises a Mistake."""

    def __init__(self, text: str, history: Container[int], is_ovid: bool) -> None:
        text = _FENCE.sub(lambda fence: " " * len(fence[0]), text)
        self.text, self._history, self._is_ovid = text, history, is_ovid
        self.notices: list[Notice] = []
        self.is_table = False
        if table := read_table(text):
            self.text, self.is_table = table[0], True
            lines = [PastedLine(row.number, self._trimmed(*row.query), row.filters) for row in table[1]]
        else:
            self.text = without_surroundings(text, self.notices)
            if not (lines := self._labelled(self._rows())):
                self.text = without_remarks(self.text, self.notices)
                lines = self._counted_from_one(self._rows())
            lines = self._without_counts(lines)
        self.numbered = bool(lines)
        if len(lines) > MAX_LINES:
            problem = f"The query has more than the limit of {MAX_LINES} lines"
            raise Mistake(problem, NOWHERE, "Join some lines with OR.")
        self._masked = outside_quotes(self.text)
        is_old = bool(lines) and all(_OLD_OPENING.match(self.text, *line.span) for line in lines)
        lines = [self._without_page_words(line, is_old) for line in lines or [self._only_line()]]
        self.lines = sorted(lines, key=lambda line: line.number)
        for earlier, line in zip(self.lines, self.lines[1:], strict=False):
            if line.number == earlier.number:
                fix = "Give each line its own number."
                raise Mistake(f"There are two lines numbered {line.number}", line.span, fix)

    def _rows(self) -> list[Span]:
        return [self._trimmed(*row.span()) for row in _ROW.finditer(self.text) if not _RULE.fullmatch(row[0])]

    def _part(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def _trimmed(self, start: int, end: int) -> Span:
        part = self.text[start:end]
        start += len(part) - len(part.lstrip())
        return Span(start, start + len(part.strip()))

    def _ending(self, sign: re.Pattern[str], span: Span) -> re.Match[str] | None:
        return sign.search(self.text, max(span.start, span.end - _TAIL), span.end)

    def _ignore(self, span: Span, reason: str) -> None:
        message = f"“{excerpt(self._part(span))}” {reason}, and was ignored."
        self.notices.append(Notice(NoticeKind.IGNORED, message, *span))

    # Rows into lines

    def _labelled(self, rows: list[Span]) -> list[PastedLine]:
        """Empty unless the rows have numbers of their own."""
        lines: list[PastedLine] = []
        unlabelled: list[tuple[Span, Span | None]] = []  # rows, each with the line that it may belong to
        style = ""
        for row, following in zip(rows, [*rows[1:], None], strict=False):
            last = lines[-1] if lines else None
            is_cut = bool(last and (not self._part(last.span) or self._ending(_OPEN_ENDED, last.span)))
            label = self._label(row, following, lines, style)
            if last and label and style != " " and _style(label) == style and label.end() < row.end:
                # The next line's own number ends a line that stops at an operator.
                is_cut = is_cut and (not self._part(last.span) or int(label["number"]) != last.number + 1)
            if label and not is_cut:
                style = style or _style(label)
                lines.append(PastedLine(int(label["number"]), Span(label.end(), row.end)))
            elif not last:
                unlabelled.append((row, None))
            elif not is_cut and _COMBINES.match(self.text, *row):
                lines.append(PastedLine(max(line.number for line in lines) + 1, row))
            elif is_cut or self._continues(last.span, row):
                lines[-1] = replace(last, span=self._trimmed(last.span.start, row.end))
            else:
                unlabelled.append((row, last.span))
            if len(lines) > MAX_LINES:
                break
        headings = [row for row, before in unlabelled if before is None]
        if not self._is_block(lines, headings, style):
            return []
        for row, before in unlabelled:
            if before and (looks_like_search(self._part(row)) or not self._is_closed(before)):
                fix = "Number it, join it to the line above with an operator, or delete it."
                raise Mistake("This row has no number, so it belongs to no line", row, fix)
            self._ignore(row, "has no number" if before else "comes before the first numbered line")
        return lines

    def _label(
        self, row: Span, following: Span | None, lines: list[PastedLine], style: str
    ) -> re.Match[str] | None:
        """The number that opens this row, unless it is a reference, a count or a part of the search."""
        label = _LABEL.match(self.text, *row)
        if not label or (label["before"] == "(" and label["after"] != ")"):
            return None
        number, is_hashed = int(label["number"]), label["before"].startswith("#")
        is_next = abs(number - lines[-1].number) == 1 if lines else number < 1_000
        is_known = number in self._history or any(line.number == number for line in lines)
        if label.end() == row.end:  # a table that was copied with each cell on a row of its own
            is_cell = following and not _OPERATOR.match(self.text, *following)
            is_cell = is_cell and following and not _CELLS.fullmatch(self.text, *following)
            return label if is_cell and not is_known and (is_next or is_hashed) else None
        operator = _OPERATOR.match(self.text, label.end(), row.end)
        if operator and operator[0] != "[" and (operator[1] != "NOT" or is_known or not lines):
            return None
        if lines and _CELLS.fullmatch(self.text, *row) and not is_next:
            return None
        return label if is_hashed or is_next or (_style(label) == style and number < 1_000) else None

    def _continues(self, line: Span, row: Span) -> bool:
        text = self._part(row)
        if _OPERATOR.match(text) or _CELLS.fullmatch(text) or _PAGE_WORDS.match(text):
            return True
        so_far = self._part(line)
        if (
            so_far.count("(") > so_far.count(")")
            or so_far.count("[") > so_far.count("]")
            or so_far.count('"') % 2
        ):
            return True
        return not self._is_closed(line) and looks_like_search(text)  # a phrase that was wrapped

    def _is_closed(self, line: Span) -> bool:
        return any(
            self._ending(sign, line)
            for sign in (_CLOSED, _LAST_CELL, _COUNT, _BRACKETED_COUNT, _WORDED_COUNT)
        )

    def _is_block(self, lines: list[PastedLine], headings: list[Span], style: str) -> bool:
        if not lines or re.fullmatch(r"[0-9\s,;]+", self.text):  # rows of numbers are a list of PMIDs
            return False
        if any(looks_like_search(self._part(row)) for row in headings):
            return False
        if len(lines) > 1:
            numbers = {line.number for line in lines}
            return style != " " or 1 in numbers or any(number + 1 in numbers for number in numbers)
        if _OPENING.match(self.text, *lines[0].span):
            return True
        number, span = lines[0].number, lines[0].span
        if style == "#" and number in self._history:
            if self._part(span).startswith("#"):
                return False
            problem = f"#{number} may be this line's own number, or search {number} of the history"
            raise Mistake(problem, Span(0, span.start), "Delete it, or put AND after it.", "")
        if self._is_ovid and self._part(span).startswith(("(", "exp ")):
            return True
        return style == "#" or (number == 1 and style in (".", ")", "\t") and 1 not in self._history)

    def _counted_from_one(self, rows: list[Span]) -> list[PastedLine]:
        """Rows with no numbers are lines if they are Ovid's, or if the last one refers to the others."""
        if len(rows) < 2 or not (
            self._is_ovid or (1 not in self._history and _REFERS.search(self._part(rows[-1])))
        ):
            return []
        spans: list[Span] = []
        for row in rows:
            text = self._part(row)
            goes_on = _PAGE_WORDS.match(text) or (_OPERATOR.match(text) and not text.startswith("NOT "))
            if spans and (goes_on or self._ending(_OPEN_ENDED, spans[-1])):
                spans[-1] = Span(spans[-1].start, row.end)
            else:
                spans.append(row)
        if len(spans) < 2:
            return []
        message = "The lines have no numbers, so they were counted from 1."
        self.notices.append(Notice(NoticeKind.REINTERPRETED, message, *NOWHERE))
        return [PastedLine(number, span) for number, span in enumerate(spans, 1)]

    # What follows a search, or stands before it

    def _without_counts(self, lines: list[PastedLine]) -> list[PastedLine]:
        """After a plain word, a number may belong to the search. It is a count if every line has one."""
        sure = [self._before_count(line.span, is_column=False) for line in lines]
        column = [self._before_count(line.span, is_column=True) for line in lines]
        has_counts = any(span != line.span for span, line in zip(sure, lines, strict=True))
        is_column = has_counts and all(span != line.span for span, line in zip(column, lines, strict=True))
        for span, wider, line in zip(sure, column, lines, strict=True):
            if has_counts and not is_column and wider != span:
                place = self._trimmed(wider.end, line.span.end)
                message = f"“{self._part(place)}” was searched as a word. Delete it if it is a count of hits."
                self.notices.append(Notice(NoticeKind.REINTERPRETED, message, *place))
        spans = column if is_column else sure
        if cut := [(span, line) for span, line in zip(spans, lines, strict=True) if span != line.span]:
            others = ", like those after the other lines" if len(cut) > 1 else ""
            self._ignore(
                self._trimmed(cut[0][0].end, cut[0][1].span.end), f"looks like a count of hits{others}"
            )
        return [replace(line, span=span) for span, line in zip(spans, lines, strict=True)]

    def _before_count(self, span: Span, is_column: bool) -> Span:
        rest = span
        while (cell := self._ending(_LAST_CELL, rest)) and self._can_end(rest.start, cell.start()):
            rest = self._trimmed(rest.start, cell.start())
            if cell[0][0] != " " and _SPACED_COUNT.fullmatch(" " + cell[0].strip()):
                is_column = False  # that was the count, so an earlier number is the search's own
        unsure = rest
        for sign in (_WORDED_COUNT, _BRACKETED_COUNT, _COUNT, _SPACED_COUNT):
            if (count := self._ending(sign, rest)) and self._can_end(rest.start, count.start()):
                before = self._trimmed(rest.start, count.start())
                if sign in (_WORDED_COUNT, _BRACKETED_COUNT) or self._ending(_CLOSED, before):
                    return before
                unsure = before if sign is _COUNT else unsure
        return unsure if is_column else rest

    def _can_end(self, start: int, end: int) -> bool:
        span = self._trimmed(start, end)
        return not self._ending(_OPEN_ENDED, span) and bool(self._part(span).strip("0123456789,; \t\r\n"))

    def _only_line(self) -> PastedLine:
        line = PastedLine(1, self._trimmed(0, len(self.text)))
        self._refuse_loose_blocks(line.span)
        is_copied = _OPENING.match(self.text, *line.span) or _PAGE_WORDS.search(self._masked)
        count = self._ending(_WORDED_COUNT, line.span) or self._ending(_TAB_CELLS, line.span)
        follows_search = count and self._ending(_CLOSED, self._trimmed(0, count.start()))
        return self._without_counts([line])[0] if is_copied or follows_search else line

    def _refuse_loose_blocks(self, span: Span) -> None:
        """An operator on a row of its own is meant for whole rows, but PubMed reads from left to right."""
        if len(pieces := _LONE_OPERATOR.split(self._part(span))) == 1:
            return
        blocks = [outside_quotes(block) for block in pieces[::2]]
        if all(b.count("(") == b.count(")") for b in blocks) and any(map(_has_loose_or, blocks[1:])):
            mended = " ".join(piece if n % 2 else f"({piece.strip()})" for n, piece in enumerate(pieces))
            problem = f"{pieces[1]} may join whole rows, or only the terms beside it"
            raise Mistake(problem, span, "Put brackets round each block.", mended)

    def _without_page_words(self, line: PastedLine, is_old: bool) -> PastedLine:
        """PubMed shows a search as `Search: asthma Filters: Humans Sort by: Most Recent`."""
        (start, end), filters = line.span, line.filters
        opening = (_OLD_OPENING if is_old else _OPENING).match(self.text, start, end)
        start = opening.end() if opening else start
        for found in reversed(list(_PAGE_WORDS.finditer(self._masked, start, end))):
            rest, before = self._trimmed(found.end(), end), self._trimmed(start, found.start())
            if found["sort"]:
                if not _ORDERS.fullmatch(self.text, *rest):
                    raise Mistake("PubMed has no such order", Span(found.start(), end), "Delete this.", "")
                self._ignore(Span(found.start(), end), "sets the order on PubMed's page")
            elif opening or names_a_filter(self._part(rest)) or self._is_apart(before, found.start()):
                filters = rest
            else:  # a title, such as "Vena cava filters: a review"
                continue
            end = before.end
        if filters:
            message = f"PubMed's filters were applied: {excerpt(self._part(filters), 100)}"
            self.notices.append(Notice(NoticeKind.REINTERPRETED, message, *filters))
        return PastedLine(line.number, Span(start, end), filters)

    def _is_apart(self, search: Span, position: int) -> bool:
        return "\n" in self.text[search.end : position] or bool(self._ending(_CLOSED, search))


def _has_loose_or(block: str) -> bool:
    signs = re.findall(r"[()]|\bOR\b", block)
    depths = accumulate({"(": 1, ")": -1}.get(sign, 0) for sign in signs)
    return any(sign == "OR" and not depth for sign, depth in zip(signs, depths, strict=True))


def _style(label: re.Match[str]) -> str:
    return "#" if label["before"].startswith("#") else (label["after"] or " ")[-1]
