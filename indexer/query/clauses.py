"""Check the text of one term against its tag, and put it in the form that the tree holds."""

import re
from difflib import get_close_matches

from indexer.concepts.variants import variants
from indexer.query import adjacency
from indexer.query.dates import date_range, in_pubmed_form
from indexer.query.english import STOP_WORDS
from indexer.query.filters import FILTER_NAMES, FLAGS, filter_key
from indexer.query.limits import MAX_WORD_LENGTH, MAX_WORDS_IN_TERM
from indexer.query.messages import Mistake, Notice, NoticeKind, excerpt
from indexer.query.tags import DATE_TAGS, TEXT_TAGS, Tag
from indexer.query.tree import QUOTES_MATTER, Node, Operator, Span, Term, joined
from indexer.records.record import MAX_PMID
from indexer.text import patterns

SHORTEST_PUBMED_STEM = 4
MAX_WILDCARDS_IN_WORD = 5

_DOI = re.compile(r"(?:https?://(?:dx\.)?doi\.org/|doi: ?)?(10\.[0-9]{4,9}/\S+?)\.?", re.IGNORECASE)
_PMCID = re.compile(r"PMC[0-9]+", re.IGNORECASE)
_PMID = re.compile(r"([0-9]{1,10})(?::([0-9]{1,10}))?")
_PMID_SEPARATORS = re.compile(r"[\s,;]+")
_SYNTAX = re.compile(r'[()\[\]&#"|]+')
_LIKE_A_TAG = re.compile(r"\[([^\[\]]*)\]$")  # before a closing quote, it would print as a misplaced one
# On their own, these untagged terms would be read as PMIDs, a DOI or an operator.
_NEEDS_TAG = re.compile(
    r"^(?:[0-9 ,;]+$|10\.[0-9]{4}|pmid)|(?:^| )(?:and|or|not|&)$|^(?:and|or|not|&) ", re.I
)


def make_term(text: str, tag: Tag, quoted: bool, span: Span, notices: list[Notice]) -> Node:
    """Raises a Mistake if the text cannot be searched with this tag."""
    text = " ".join(text.split())
    if tag.ovid and tag.name in TEXT_TAGS:
        try:
            return pattern_term(adjacency.read_pattern(text), tag, span)
        except ValueError as error:
            raise Mistake(str(error), span, 'Write it as in "(hip OR knee) ADJ3 pain*"[tiab:ovid].') from None
    if tag.name in ("", "all", "tw") and text.lower() in FLAGS:
        return Term(text.lower(), span=span)
    if tag.name in DATE_TAGS:
        return Term(_date(text, span), tag.name, span=span)
    if tag.name == "pmid":
        return joined(Operator.OR, [Term(pmid, "pmid", span=span) for pmid in _pmids(text, span)], span)
    if tag.name == "sb":
        return Term(_filter(text, span), "sb", span=span)
    if tag.name in ("", "aid", "lid") and "*" not in text and (doi := _DOI.fullmatch(text)):
        return Term(doi[1], tag.name or "aid", span=span)
    if not tag.name and _PMCID.fullmatch(text):
        return Term(text, "aid", span=span)
    if (not tag.name or tag.name in TEXT_TAGS) and (read := _with_variant(text, tag, quoted, span, notices)):
        return read
    if not quoted and tag.name in QUOTES_MATTER and tag.distance is None:
        text = " ".join(map(_without_syntax, text.split(" "))).rstrip("/ ")
        if not tag.name and _NEEDS_TAG.search(text):
            tag = Tag("all")
    if tag.name not in ("aid", "lid"):
        text = _LIKE_A_TAG.sub(r"(\1)", text)
    found = _checked_words(text, tag, span, notices)
    return Term(text, tag.name, quoted, tag.explode, _distance(found, tag, span, notices), span, tag.ovid)


def pattern_term(pattern: adjacency.Pattern, tag: Tag, span: Span) -> Node:
    """The term for Ovid's words, which is a plain one if PubMed's language can say the same."""
    for phrase in adjacency.phrases(pattern):
        _checked_words(re.sub("[?#]+", "*", " ".join(phrase.words)), tag, span, [])
    text = adjacency.written(pattern)
    is_plain = isinstance(pattern, adjacency.Phrase) and not re.search("[?#]", text)
    is_plain = is_plain and adjacency.with_any_stop_word(pattern) == pattern
    return Term(text, tag.name, True, span=span, ovid=not is_plain)


def _with_variant(text: str, tag: Tag, quoted: bool, span: Span, notices: list[Notice]) -> Node | None:
    """An allele's star is no wildcard, and authors often leave out the `p.` of a variant."""
    is_phrase = bool(tag.name) or quoted
    found = [v for v in variants(text) if v.has_star or (not is_phrase and text[v.start + 1] == ".")]
    if not found or len(patterns(text)) > MAX_WORDS_IN_TERM:
        return None
    parts, done = [], 0
    for variant in found:
        typed, own = text[variant.start : variant.end], variant.spellings[0]
        if variant.has_star:
            message = f'{typed} was read as an allele. PubMed takes * for a wildcard, so write "{own}" there.'
        else:
            others = " OR ".join(f'"{spelling}"' for spelling in variant.spellings)
            message = f"{typed} was read as a variant, in all its usual spellings. In PubMed, write {others}."
        notices.append(Notice(NoticeKind.REINTERPRETED, message, *span))
        parts += [[text[done : variant.start]], list(variant.spellings)]
        done = variant.end
    parts.append([text[done:]])
    if is_phrase:
        return make_term("".join(choices[0] for choices in parts), tag, quoted, span, notices)
    operands = [
        joined(
            Operator.OR,
            [make_term(each.strip(" ,;-/"), tag, bool(n % 2), span, notices) for each in choices],
            span,
        )
        for n, choices in enumerate(parts)
        if n % 2 or not STOP_WORDS.issuperset(patterns(choices[0]))
    ]
    return joined(Operator.AND, operands, span)


def _pmids(text: str, span: Span) -> list[str]:
    pmids = []
    for part in filter(None, _PMID_SEPARATORS.split(text)):
        found = _PMID.fullmatch(part)
        if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= MAX_PMID:
            fix = f"A PMID is a number from 1 to {MAX_PMID:,}, and a range of them is written 100:200[pmid]."
            raise Mistake(f"{excerpt(part)} is not a PMID", span, fix)
        pmids.append(part)
    if not pmids:
        raise Mistake("There is no PMID before the tag", span, "Write one, as in 17170002[pmid].")
    return pmids


def _without_syntax(chunk: str) -> str:
    """Quotes would change the meaning of these terms, so the printer must be able to do without."""
    if chunk != "&" and _SYNTAX.search(chunk):
        return _SYNTAX.sub("-", chunk).strip("-").lower() or "-"
    return chunk.lower() if chunk.rstrip("/") in tuple(Operator) else chunk


def _date(text: str, span: Span) -> str:
    try:
        date_range(text)
    except ValueError as error:
        fix = 'Write 2020, 2020/06/30, a range such as 2015:2020, or "last 5 years".'
        raise Mistake(str(error), span, fix) from None
    return in_pubmed_form(text)


def _filter(text: str, span: Span) -> str:
    key = filter_key(text)
    if key in FILTER_NAMES:
        return FILTER_NAMES[key]
    if "fulltext" in key or key in ("ffrft", "fft"):
        fix = 'Use "pubmed pmc"[sb] for records with a copy in PubMed Central, or apply the filter in PubMed.'
        raise Mistake("Full-text filters rest on links that NLM's files lack", span, fix, '"pubmed pmc"[sb]')
    problem = f"The filter {excerpt(text)} is not supported"
    if near := get_close_matches(key[:60], FILTER_NAMES, n=1, cutoff=0.75):
        clause = f'"{FILTER_NAMES[near[0]]}"[sb]'
        raise Mistake(problem, span, f"Did you mean {clause}?", clause)
    fix = "The filters include medline[sb], systematic[sb] and Therapy/Broad[filter]; the manual lists all."
    raise Mistake(problem, span, fix)


def _checked_words(text: str, tag: Tag, span: Span, notices: list[Notice]) -> list[str]:
    found = patterns(text)
    if tag.name and len(found) <= 2 and text.endswith("?"):  # more words are a question, as in a title
        raise Mistake("? is Ovid's wildcard", span, "Write * instead, or each ending joined by OR.")
    if not found:
        raise Mistake("There is no letter or digit to search for", span, "Remove it, or add a word.")
    if len(found) > MAX_WORDS_IN_TERM:
        fix = "Join shorter terms with AND or OR."
        raise Mistake(f"The term has more than the limit of {MAX_WORDS_IN_TERM} words", span, fix)
    for word in found:
        if len(word) > MAX_WORD_LENGTH:
            raise Mistake(f"A word is over the limit of {MAX_WORD_LENGTH} letters", span, "Shorten it.")
        if "*" in word:
            _check_wildcard(word, text, tag, span)
    stem = "".join(found if tag.name or len(text.split()) == 1 else [w for w in found if "*" in w])
    if "*" in stem[:SHORTEST_PUBMED_STEM]:
        message = (
            f"PubMed needs {SHORTEST_PUBMED_STEM} characters before a wildcard and would ignore the one in "
            f"{excerpt(text)}. Here it matches every ending."
        )
        notices.append(Notice(NoticeKind.SHORT_STEM, message, *span))
    return found


def _check_wildcard(word: str, text: str, tag: Tag, span: Span) -> None:
    if word.startswith("*") and (tag.name in TEXT_TAGS or patterns(text)[0] == "*" or word != "*"):
        fix = "Put the start of the word directly before it, as in vaccin*."
        raise Mistake("A wildcard cannot begin a word", span, fix)
    if word.count("*") > MAX_WILDCARDS_IN_WORD:
        raise Mistake(
            f"A word has more than the limit of {MAX_WILDCARDS_IN_WORD} wildcards", span, "Use fewer."
        )


def _distance(found: list[str], tag: Tag, span: Span, notices: list[Notice]) -> int | None:
    if tag.distance is None:
        return None
    if len(found) == 1:
        message = "Proximity needs two or more words, so this one was searched alone."
    elif any("*" in word for word in found):
        message = "A wildcard cancels proximity, as in PubMed, so these words were searched as a phrase."
    else:
        return tag.distance
    notices.append(Notice(NoticeKind.REINTERPRETED, message, *span))
    return None
