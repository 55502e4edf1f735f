"""Tell what a query asks for in plain words from what it says in the query language."""

import re

from indexer.concepts.variants import variants
from indexer.query.filters import FLAGS
from indexer.query.lexer import plain_punctuation
from indexer.query.lines import ParsedQuery
from indexer.query.pasting.prose import is_prose
from indexer.query.tags import TEXT_TAGS
from indexer.query.tree import Boolean, Node, Operator, Term, terms, wanted_terms
from indexer.text import words

_OPERATOR = re.compile(r'\b(?:AND|OR|NOT)\b|&&|[|"]')
_LOWER_CASE_OPERATORS = {"or", "not"}


def is_plain(parsed: ParsedQuery) -> bool:
    """Whether it has no tag, operator, quote or wildcard. In a question, `or` and `not` are English."""
    text = plain_punctuation(parsed.text)
    if parsed.numbered or _OPERATOR.search(text) or not all(map(_is_plain_term, terms(parsed.tree))):
        return False
    is_list = isinstance(parsed.tree, Boolean) and not _LOWER_CASE_OPERATORS.isdisjoint(words(text))
    return not is_list or is_prose(text)


def plain_words(parsed: ParsedQuery) -> str:
    """The words that it asks for, if all else in it only filters their hits. Otherwise empty."""
    if is_plain(parsed):
        return plain_punctuation(parsed.text)
    asked = [term for operand in _unfiltered(parsed.tree) for term in wanted_terms(operand)]
    if parsed.numbered or not all(map(_is_plain_term, asked)):
        return ""
    # The spellings of a variant share a place, and the question finds them again from what was typed.
    typed = {term.span: plain_punctuation(parsed.text[slice(*term.span)]) for term in asked}
    return "; ".join(dict.fromkeys(typed[t.span] if variants(typed[t.span]) else t.text for t in asked))


def _is_plain_term(term: Term) -> bool:
    return not term.tag and not term.ovid and "*" not in term.text and term.text not in FLAGS


def _unfiltered(node: Node) -> list[Node]:
    if isinstance(node, Boolean) and node.operator is not Operator.OR:
        operands = node.operands[:1] if node.operator is Operator.NOT else node.operands
        return [each for operand in operands for each in _unfiltered(operand)]
    is_filter = all(term.tag not in ("", *TEXT_TAGS) or term.text in FLAGS for term in terms(node))
    return [] if is_filter else [node]
