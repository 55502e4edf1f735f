"""Read the words of a question as English: `or` joins only the words beside it, and `not` is a word."""

from itertools import groupby

from indexer.query.clauses import make_term
from indexer.query.english import STOP_WORDS
from indexer.query.lexer import Token
from indexer.query.messages import Notice, NoticeKind
from indexer.query.tags import Tag
from indexer.query.tree import Node, Operator, Span, joined
from indexer.text import patterns


def read_sentence(run: list[Token], notices: list[Notice]) -> Node:
    def term(tokens: list[Token]) -> Node:
        return make_term(" ".join(token.text for token in tokens), Tag(), False, _span(tokens), notices)

    choices = _choices(run, notices)
    if all(len(choice) == 1 for choice in choices):
        return term(run)
    operands: list[Node] = []
    for is_single, group in groupby(choices, lambda choice: len(choice) == 1):
        if not is_single:
            operands += [joined(Operator.OR, [term([word]) for word in each], _span(each)) for each in group]
        elif not all(map(_is_stop_word, tokens := [word for [word] in group])):
            operands.append(term(tokens))
    return joined(Operator.AND, operands, _span(run))


def _choices(run: list[Token], notices: list[Notice]) -> list[list[Token]]:
    """Each word with those that `or` offers in its place. `With or without` and `or not` offer none."""
    choices: list[list[Token]] = []
    at = 0
    while at < len(run):
        if run[at].text.lower() == "or" and choices and not _is_stop_word(choices[-1][-1]):
            other = next((n for n in range(at + 1, len(run)) if not _is_stop_word(run[n])), None)
            if other and patterns(run[other].text) not in (["not"], ["or"]):
                message = "In a question, “or” joins only the words beside it. Write OR for the operator."
                notices.append(Notice(NoticeKind.LOWER_CASE_OPERATOR, message, *run[at].span))
                choices[-1].append(run[other])
                at = other + 1
                continue
        choices.append([run[at]])
        at += 1
    return choices


def _is_stop_word(token: Token) -> bool:
    return STOP_WORDS.issuperset(patterns(token.text))


def _span(tokens: list[Token]) -> Span:
    return Span(tokens[0].span.start, tokens[-1].span.end)
