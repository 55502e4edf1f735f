"""Tell a question or an abstract from a query, since all the words of prose together find nothing."""

import re

from indexer.query.english import STOP_WORDS
from indexer.query.tags import is_tag
from indexer.text import words

_PARAGRAPH_WORDS = 25  # more than nearly any title, which people paste to find that one paper
_QUESTION_WORDS = 4
_LEAST_COMMON_SHARE = 0.12
_WORDS_FOR_EACH_SIGN = 20  # an abstract has an odds ratio or a star now and then
_SAMPLED = 5_000
_OPERATORS = ("and", "or", "not")
_QUESTION = re.compile(r"(?:what|which|how|why|when|does|do|is|are|can|should)\s", re.IGNORECASE)
_BRACKETED = re.compile(r"(?<=[\w\"”*)])\s?\[([^\[\]]{2,40})\](?![\w-])")
_SIGN = re.compile(
    r"\b(?:AND|OR|NOT)\b(?![\s=:,]*[0-9]+[.·])|\w[*$]|#[0-9]|\badj[0-9]*\b|\w/(?!\S)|[.:](?:ti|ab|tw|mp)\b"
)


def is_prose(text: str) -> bool:
    """True for a question or a paragraph that has none of a query's syntax."""
    text = text.strip()[:_SAMPLED]
    found = words(text)
    if any(is_tag(tag) and not (tag.isupper() and len(tag) == 2) for tag in _BRACKETED.findall(text)):
        return False
    signs = len(_SIGN.findall(text))
    if len(found) < _PARAGRAPH_WORDS:
        asks = text.endswith("?") or (_QUESTION.match(text) and len(found) > _QUESTION_WORDS + 1)
        return bool(asks) and len(found) >= _QUESTION_WORDS and not signs and "[" not in text
    common = sum(word in STOP_WORDS and word not in _OPERATORS for word in found)
    return signs * _WORDS_FOR_EACH_SIGN < len(found) and common >= _LEAST_COMMON_SHARE * len(found)
