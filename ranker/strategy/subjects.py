"""What the blocks of anyone's strategy are about, as far as their own terms tell."""

import re

from indexer.query import Node, Term
from indexer.query.tree import wanted_terms
from indexer.text import patterns
from ranker.strategy.blocks import Block, Blocks
from ranker.strategy.lexicon import Phrase, is_subject_word, natural_order, written
from ranker.strategy.usage import Usage

_WORD_TAGS = ("", "all", "ti", "ab", "tiab", "tw", "ot")
_HEADING_TAGS = ("mh", "majr", "nm", "pa")
_CHECK_TAGS = ("humans", "animals", "male", "female")
_FLAG = re.compile("has(?:structured)?abstract", re.IGNORECASE)


def is_subject_term(term: Term) -> bool:
    if term.tag in _HEADING_TAGS:
        return term.text.lower() not in _CHECK_TAGS
    return term.tag.partition("+")[0] in _WORD_TAGS and not _FLAG.fullmatch(term.text)


def is_limit(clause: Node) -> bool:
    """Such as dates, languages, humans or a filter for trials."""
    found = wanted_terms(clause)
    return not any(map(is_subject_term, found)) or any(term.tag == "pt" for term in found)


def concept_named(blocks: Blocks, term: Term) -> Block | None:
    """None for a limit, a pattern of adjacent words, and the words of any study."""
    phrase = _phrase(blocks.usage, term) if is_subject_term(term) else ()
    is_name = any(map(is_subject_word, phrase)) and not any(word.startswith("adj") for word in phrase[1:-1])
    return blocks.of(written(phrase)) if is_name else None


def _phrase(usage: Usage, term: Term) -> Phrase:
    if term.tag in _HEADING_TAGS:
        return natural_order(term.text.partition("/")[0])

    def commonest(pattern: str) -> str:
        start = pattern.partition("*")[0]
        return (
            next((word for word in usage.words if word.startswith(start)), start)
            if start != pattern
            else start
        )

    return tuple(filter(None, map(commonest, patterns(term.text))))
