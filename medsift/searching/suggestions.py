"""What else the user may have meant: a corrected spelling, and other names that would add hits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from indexer.concepts.labels import label_spellings
from indexer.concepts.reader import Mention, concept_reader
from indexer.features import is_default_word
from indexer.query import ParsedQuery, QueryError
from indexer.query.english import STOP_WORDS
from indexer.query.lexer import plain_punctuation
from indexer.query.pasting.prose import is_prose
from indexer.query.plain import is_plain
from indexer.query.tags import TEXT_TAGS
from indexer.query.tree import terms
from indexer.records.record import Record
from indexer.search import hits
from indexer.search.abbreviations import defined_in, long_forms, meaning_key
from indexer.search.spelling import correction
from indexer.search.words import word_count
from indexer.snapshot.snapshot import Snapshot
from indexer.text import located_words, patterns, words
from ranker.questions.word_forms import used_forms

MOST_WORDS_CHECKED = 40  # a strategy has many rare words on purpose
MOST_WIDENED = 6  # words; a longer query is a title or a question
ENOUGH_HITS = 100_000  # nobody wants more, and counting them takes long
MOST_ALTERNATIVES = 3
_MOST_NAMES = 6  # for one concept
_SHORTEST_ABBREVIATION = 3  # one of two letters has too many meanings


@dataclass(kw_only=True)
class Alternative:
    """Other names for a part of the query."""

    typed: str
    names: list[str]
    adds: int  # hits
    query: str  # with the names put in


def corrected_query(snapshot: Snapshot, parsed: ParsedQuery) -> str | None:
    """The query as typed, but for its misspelt words. None if it has none."""
    text = parsed.text
    checked = [term for term in terms(parsed.tree) if not term.tag or term.tag in TEXT_TAGS]
    if not 0 < sum(len(patterns(term.text)) for term in checked) <= MOST_WORDS_CHECKED:
        return None
    named = {
        word
        for each in concept_reader(snapshot.folder.path).read(text)
        if each.ui
        for word in each.name.split()
    }
    folded, bounds = located_words(text)
    corrected, forms = text, used_forms(snapshot, folded)
    for number in reversed(range(len(folded))):
        word, (start, end) = folded[number], bounds[2 * number : 2 * number + 2]
        typed = text[start:end]
        is_searched = any(t.span.start <= start < t.span.end and word in patterns(t.text) for t in checked)
        is_abbreviation = not typed[1:].islower() and not (text.isupper() and len(word) > 6)
        is_doubtful = is_searched and not is_abbreviation and word not in named and is_default_word(word)
        if is_doubtful and (
            meant := correction(snapshot, word, is_known_form=bool(forms[word].keys() - {word}))
        ):
            meant = meant.upper() if typed.isupper() else meant.capitalize() if typed.istitle() else meant
            corrected = corrected[:start] + meant + corrected[end:]
    return None if corrected == text else corrected


def alternatives(
    snapshot: Snapshot, parsed: ParsedQuery, count: int, read: Sequence[Record]
) -> list[Alternative]:
    """Abbreviations, long forms and spellings that add to the `count` hits, of which `read` are some."""
    text, defined = parsed.text, defined_in(read, tuple(word[0] for word in words(parsed.text)))
    found: list[tuple[Mention, Alternative]] = []
    for mention in _concepts(snapshot, plain_punctuation(text)):
        typed = text[mention.start : mention.end]
        known = {" ".join(words(typed)), *(mention.spellings if "*" in typed or "." in typed else ())}
        others = dict.fromkeys(_other_names(snapshot, mention, defined, read))
        names = [name for name in others if " ".join(words(name)) not in known][:_MOST_NAMES]
        clause = " OR ".join([typed, *(f'"{name}"' if len(words(name)) > 1 else name for name in names)])
        parts = [text[: mention.start].strip(), f"({clause})", text[mention.end :].strip()]
        parts = [part for part in parts if not STOP_WORDS.issuperset(words(part))]
        query = " AND ".join(parts) if len(parts) > 1 else clause
        with suppress(QueryError):
            if names and (adds := hits.count(snapshot, query) - count) > 0:
                names = list({name.removesuffix("s"): name for name in reversed(names)}.values())[::-1]
                found.append((mention, Alternative(typed=typed, names=names, adds=adds, query=query)))
    found.sort(key=lambda pair: -pair[1].adds)
    return [
        alternative
        for number, (mention, alternative) in enumerate(found)
        if not any(mention.start < other.end and other.start < mention.end for other, _ in found[:number])
    ][:MOST_ALTERNATIVES]


def can_be_widened(parsed: ParsedQuery, count: int) -> bool:
    is_short = len(words(parsed.text)) <= MOST_WIDENED and not is_prose(parsed.text)
    return is_short and count < ENOUGH_HITS and is_plain(parsed)


def _concepts(snapshot: Snapshot, text: str) -> list[Mention]:
    """Those that the reader finds, each other word, and the whole text."""
    found = concept_reader(snapshot.folder.path).read(text)
    folded, bounds = located_words(text)
    for number, word in enumerate(folded):
        start, end = bounds[2 * number : 2 * number + 2]
        stands_alone = text[start - 1 : start] in " (" and text[end : end + 1] in " ),"
        if stands_alone and is_default_word(word) and not any(m.start <= start < m.end for m in found):
            found.append(Mention(start, end, word))
    if len(folded) > 1 and not any((m.start, m.end) == (bounds[0], bounds[-2]) for m in found):
        found.append(Mention(bounds[0], bounds[-2], " ".join(folded)))
    return found


def _other_names(
    snapshot: Snapshot, mention: Mention, defined: Counter[tuple[str, str]], read: Sequence[Record]
) -> Iterator[str]:
    name, key = mention.name, meaning_key(mention.name)
    spelt_out = long_forms(snapshot, name) if " " not in name else []
    for (short, long), records in defined.most_common():
        if meaning_key(long) == key and records > 1:
            # Only where most records that use the abbreviation mean this by it.
            short, spelt_out = short.removesuffix("s"), [*spelt_out, long]
            usual = long_forms(snapshot, "".join(words(short)))[:1]
            if len(short) >= _SHORTEST_ABBREVIATION and [*map(meaning_key, usual)] == [key]:
                yield short
    has_plural = any(long.endswith("s") and long[:-1] in spelt_out for long in spelt_out)
    for long in spelt_out:  # a phrase in quotes has no other forms
        yield from (long.removesuffix("s"), long.removesuffix("s") + "s") if has_plural else [long]
    for spelling in _spellings(mention, read):
        if min(word_count(snapshot, word) for word in spelling.split()) > (not mention.spellings):
            yield spelling


def _spellings(mention: Mention, read: Sequence[Record]) -> Iterator[str]:
    """Some of them may be used by nobody."""
    yield from mention.spellings or label_spellings(mention.name)
    parts = mention.name.split()
    for n in range(len(parts) - 1):  # non-coding and noncoding
        if len(parts[n]) > 1 < len(parts[n + 1]):
            yield " ".join([*parts[:n], parts[n] + parts[n + 1], *parts[n + 2 :]])
    if mention.spellings:  # a variant that is raised beside its gene becomes one word with it: BRAFV600E
        texts = (words(f"{record.title} {record.abstract_body}") for record in read)
        genes = Counter(a for text in texts for a, b in pairwise(text) if b in mention.spellings)
        yield from (gene + spelling for gene, _ in genes.most_common(2) for spelling in mention.spellings)
