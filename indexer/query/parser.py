"""The grammar of one line. Operators apply strictly from left to right, as in PubMed.

line    = ["NOT"] operand {[operator] operand}
operand = "(" line ")" [tag] | "#" number | quoted [tag] | word {word} [tag]
"""

import re
from collections.abc import Callable
from dataclasses import replace

from indexer.query.clauses import make_term
from indexer.query.lexer import SOFT_OPERATORS, Token, TokenKind, tokenise
from indexer.query.limits import MAX_DEPTH
from indexer.query.messages import Mistake, Notice, NoticeKind, excerpt
from indexer.query.pasting.foreign import refuse_ovid
from indexer.query.pasting.prose import is_prose
from indexer.query.sentences import read_sentence
from indexer.query.tags import DATE_TAGS, TEXT_TAGS, Tag, read_tag
from indexer.query.tree import EVERYTHING, Boolean, Node, Operator, Span, joined, map_terms
from indexer.text import patterns, words

Resolver = Callable[[int, Span], Node]

_PMID_LIST = re.compile(r"\s*(?:PMIDs?:?\s*)?([0-9][0-9\s,;]*)", re.IGNORECASE)
# After these words "not" is plain English, as in a pasted title.
_BEFORE_PLAIN_NOT = re.compile(
    "are|but|can|[cw]ould|did|do|does|ha[ds]|have|is|may|must|or|should|was|were|why|will"
)
_ENDS = (TokenKind.CLOSE, TokenKind.END)


def parse_line(text: str, span: Span, resolve: Resolver, notices: list[Notice]) -> Node:
    """Read this part of `text`, whose punctuation is already plain. Raises a Mistake."""
    if pmids := _PMID_LIST.fullmatch(text, *span):
        return make_term(pmids[1], Tag("pmid"), False, Span(pmids.start(1), span.end), notices)
    refuse_ovid(text, span)
    return _Parser(text, tokenise(text, span), resolve, notices, is_prose(text[slice(*span)])).line()


def too_deep(span: Span) -> Mistake:
    fix = "Remove brackets that group nothing, or split the search."
    return Mistake(f"The query is nested more than the limit of {MAX_DEPTH} deep", span, fix)


def mixed_operators(first: Operator, second: Operator, span: Span) -> list[Notice]:
    """A notice, where a reader might expect the second operator to apply first."""
    if Operator.OR not in (first, second) or second is Operator.NOT:
        return []
    message = (
        f"{first} and {second} are mixed without brackets. They were applied from left to right, "
        f"as (… {first} …) {second} …"
    )
    return [Notice(NoticeKind.MIXED_OPERATORS, message, *span)]


class _Parser:
    def __init__(
        self, text: str, tokens: list[Token], resolve: Resolver, notices: list[Notice], is_prose: bool
    ) -> None:
        self._text, self._resolve, self._notices, self._is_prose = text, resolve, notices, is_prose
        self._tokens = self._without_stray_punctuation(tokens)
        self._next = 0
        self._references = 0
        # For each token, the first one from there on that is not a word.
        self._run_ends = list(range(len(self._tokens)))
        for number in reversed(range(len(self._tokens) - 1)):
            if self._tokens[number].kind is TokenKind.WORD:
                self._run_ends[number] = self._run_ends[number + 1]

    def line(self) -> Node:
        tree = self._chain(0)
        if self._token.kind is TokenKind.CLOSE:
            fix = "Remove it, or add an opening bracket."
            raise Mistake("This closing bracket has no opening bracket", self._token.span, fix, "")
        return tree

    @property
    def _token(self) -> Token:
        return self._tokens[self._next]

    def _take(self) -> Token:
        self._next += 1
        return self._tokens[self._next - 1]

    def _since(self, start: int) -> Span:
        return Span(start, self._tokens[self._next - 1].span.end)

    def _notice(self, kind: NoticeKind, message: str, span: Span, *suggestions: str) -> None:
        self._notices.append(Notice(kind, message, *span, suggestions))

    def _without_stray_punctuation(self, tokens: list[Token]) -> list[Token]:
        """Drop the likes of a full stop after the last tag."""
        kept: list[Token] = []
        for token in tokens:
            stray = token.kind is TokenKind.WORD and token.text != "&" and not patterns(token.text)
            if (
                stray
                and kept
                and kept[-1].kind in (TokenKind.TAG, TokenKind.CLOSE, TokenKind.PHRASE, TokenKind.REFERENCE)
            ):
                self._notice(
                    NoticeKind.IGNORED, f"The punctuation {excerpt(token.text)} was ignored.", token.span
                )
            else:
                kept.append(token)
        return kept

    def _chain(self, depth: int) -> Node:
        start = self._token.span.start
        operands = [self._first_operand(depth)]
        operator = None
        mixed: list[Notice] = []
        while self._token.kind not in _ENDS:
            so_far, place = self._since(start), self._token.span
            following = self._operator()
            if operator and following is not operator:
                operands = [Boolean(operator, tuple(operands), so_far)]
                if not mixed:
                    mixed = mixed_operators(operator, following, place)
                    self._notices += mixed
            operator = following
            operands.append(self._operand(depth))
        return joined(operator or Operator.AND, operands, self._since(start))

    def _first_operand(self, depth: int) -> Node:
        token = self._token
        if token.text.upper() == "NOT" and (token.kind is TokenKind.OPERATOR or self._is_leading_soft_not()):
            message = "The search begins with NOT, so it excludes from all records."
            self._notice(NoticeKind.LEADING_NOT, message, token.span)
            return replace(EVERYTHING, span=Span(token.span.start, token.span.start))
        return self._operand(depth)

    def _is_leading_soft_not(self) -> bool:
        return self._token.kind is TokenKind.WORD and self._precedes_clause(self._next)

    def _precedes_clause(self, number: int) -> bool:
        return self._tokens[number + 1].kind in (TokenKind.OPEN, TokenKind.PHRASE, TokenKind.REFERENCE)

    def _soft_operator(self, number: int) -> str | None:
        token = self._tokens[number]
        if token.kind is not TokenKind.WORD or self._tokens[number + 1].kind is TokenKind.TAG:
            return None
        return SOFT_OPERATORS.get(token.text.lower())

    def _operator(self) -> Operator:
        """Read the operator between two operands, or supply one."""
        if self._token.kind is not TokenKind.OPERATOR and not self._soft_operator(self._next):
            return self._missing_operator()
        operator = self._written_operator()
        token = self._token
        soft_not = self._soft_operator(self._next) == "NOT" and (
            self._precedes_clause(self._next) or self._tokens[self._next - 1].kind is TokenKind.WORD
        )
        if operator is Operator.AND and (soft_not or (token.kind, token.text) == (TokenKind.OPERATOR, "NOT")):
            return self._written_operator()
        return operator

    def _written_operator(self) -> Operator:
        token = self._take()
        name = SOFT_OPERATORS.get(token.text.lower(), token.text)
        if token.text not in (name, "&"):
            message = (
                f"“{token.text}” was read as the operator {name}. Write it in capitals to be sure in PubMed."
            )
            self._notice(NoticeKind.LOWER_CASE_OPERATOR, message, token.span, name)
        return Operator(name)

    def _missing_operator(self) -> Operator:
        previous, token = self._tokens[self._next - 1], self._token
        tagged = (
            self._tokens[self._run_ends[self._next + (token.kind is TokenKind.PHRASE)]].kind is TokenKind.TAG
        )
        plain = (TokenKind.WORD, TokenKind.PHRASE)
        if token.kind is not TokenKind.TAG and (
            tagged or previous.kind not in plain or token.kind not in plain
        ):
            shown = excerpt(self._text[token.span.start : token.span.start + 80], 25)
            message = f"There is no operator before “{shown}”, so AND was used."
            self._notice(NoticeKind.MISSING_OPERATOR, message, token.span)
        return Operator.AND

    def _operand(self, depth: int) -> Node:
        token = self._token
        match token.kind:
            case TokenKind.OPEN:
                return self._group(depth + 1)
            case TokenKind.REFERENCE:
                self._references += 1
                return self._resolve(int(self._take().text[1:]), token.span)
            case TokenKind.PHRASE:
                self._take()
                return make_term(token.text, self._tag(), True, self._since(token.span.start), self._notices)
            case TokenKind.WORD:
                return self._words()
        raise self._missing_term()

    def _missing_term(self) -> Mistake:
        token = self._token
        previous = self._tokens[self._next - 1] if self._next else None
        if token.kind is TokenKind.TAG:
            read_tag(token.text[1:-1], token.span)
            return Mistake("This tag follows no term", token.span, "Put it after a term, or remove it.", "")
        if token.kind is TokenKind.OPERATOR:
            fix = "Add a term, or remove the operator."
            if token.text == "NOT":
                return Mistake("NOT has no term before it", token.span, "Write it as: first NOT second.")
            return Mistake(f"{token.text} has no term before it", token.span, fix, "")
        if previous and previous.kind is not TokenKind.OPEN:
            fix = "Add a term, or remove the operator."
            return Mistake(f"{previous.text.upper()} has no term after it", previous.span, fix, "")
        if previous:
            span = Span(previous.span.start, token.span.end)
            return Mistake("There is nothing inside the brackets", span, "Add a term, or remove them.")
        if token.kind is TokenKind.CLOSE:
            return Mistake("This closing bracket has no opening bracket", token.span, "Remove it.", "")
        return Mistake("The query is empty", token.span, "Type some words to search for.")

    def _group(self, depth: int) -> Node:
        opening, references = self._take(), self._references
        if depth > MAX_DEPTH:
            raise too_deep(opening.span)
        tree = self._chain(depth)
        if self._token.kind is TokenKind.END:
            fix = "Add a closing bracket where the group ends, or remove this one."
            raise Mistake("This bracket is never closed", opening.span, fix)
        self._take()
        if self._token.kind is not TokenKind.TAG:
            return tree
        place = self._token.span
        tag = self._tag()
        if self._references != references:
            raise Mistake("A tag cannot apply to a numbered line", place, "Put it after each term.", "")
        if depth_of(tree) > MAX_DEPTH:
            raise too_deep(opening.span)
        message = (
            "The tag was applied to each untagged term in the brackets. PubMed needs it after each term."
        )
        self._notice(NoticeKind.REINTERPRETED, message, place)
        return map_terms(
            tree, lambda t: t if t.tag else make_term(t.text, tag, t.quoted, t.span, self._notices)
        )

    def _tag(self) -> Tag:
        if self._token.kind is not TokenKind.TAG:
            return Tag()
        token = self._take()
        return read_tag(token.text[1:-1], token.span)

    def _words(self) -> Node:
        """A tag covers all the words before it, even `and`. Without one, an `or` or `not` ends the term."""
        first, end = self._next, self._run_ends[self._next]
        tag = Tag()
        if self._tokens[end].kind is TokenKind.TAG:
            tag = read_tag(self._tokens[end].text[1:-1], self._tokens[end].span)
            if tag.name in DATE_TAGS and self._is_subject_before_date(first, end):
                tag, end = Tag(), end - 1
        if not tag.name and self._is_prose:
            self._next = end - (end - 1 > first and self._is_operator_among_words(end - 1, end))
            return read_sentence(self._tokens[first : self._next], self._notices)
        if not tag.name:
            end = next((n for n in range(first + 1, end) if self._is_operator_among_words(n, end)), end)
        run = self._tokens[first:end]
        if tag.name in TEXT_TAGS:
            self._explain_words(run, tag)
        self._next = end + bool(tag.name)
        text = " ".join(token.text for token in run)
        return make_term(text, tag, False, self._since(run[0].span.start), self._notices)

    def _is_subject_before_date(self, first: int, end: int) -> bool:
        """True for `asthma 2020[dp]`."""
        run = [token.text for token in self._tokens[first:end]]
        return (
            len(run) > 1 and run[-1][:4].isdecimal() and run[-2][-1].isalpha() and not run[0][0].isdecimal()
        )

    def _is_operator_among_words(self, number: int, end: int) -> bool:
        operator = self._soft_operator(number)
        before, after = self._tokens[number - 1].text.lower(), words(self._tokens[number + 1].text)[:1]
        if not operator or self._tokens[number + 1].kind in (*_ENDS, TokenKind.OPERATOR):
            return False
        if number == end - 1:
            return True
        if operator == "AND":  # as a word it means the same, and may be part of a heading
            return self._soft_operator(number + 1) == "NOT"
        if operator == "OR":
            return after != ["not"] and (before, after) != ("with", ["without"])
        return not _BEFORE_PLAIN_NOT.fullmatch(before)

    def _explain_words(self, run: list[Token], tag: Tag) -> None:
        for token in run[1:-1]:
            if not tag.name and re.fullmatch("[NW][0-9]{1,2}", token.text):
                message = f"“{token.text}” was read as a word, and not as CINAHL's proximity operator."
                self._notice(NoticeKind.REINTERPRETED, message, token.span)
        for token in run:
            if len(run) > 1 and token.text.lower() in ("or", "not"):
                name = token.text.upper()
                message = f"“{token.text}” was read as a word. Write {name} if you meant the operator."
                self._notice(NoticeKind.LOWER_CASE_OPERATOR, message, token.span, name)
            elif not tag.name and token.text[0] == "-" and token.text[1:].isalpha():
                message = f"A minus sign excludes nothing. Write NOT {excerpt(token.text[1:])} to exclude."
                self._notice(NoticeKind.IGNORED, message, token.span, f"NOT {token.text[1:]}")


def depth_of(tree: Node) -> int:
    """Goes level by level, since the tree may be too deep for recursion and may share its branches."""
    depth, level = 0, [tree]
    while level := list({id(o): o for n in level if isinstance(n, Boolean) for o in n.operands}.values()):
        depth += 1
    return depth
