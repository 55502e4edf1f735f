"""What the records mean by an abbreviation, from the definitions in the newest of those that use it."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from indexer.concepts.abbreviations import LONGEST_SHORT_FORM, definitions
from indexer.features import FeatureType, Stream, feature_key
from indexer.records.record import Record
from indexer.search.engine import one_of
from indexer.snapshot.snapshot import Snapshot
from indexer.text import words

_RECORDS_READ = 30
_MOST_USES = 300_000  # a commoner word needs no spelling out, and finding its newest records takes long
_LEAST_DEFINING = 0.15  # of the records read, so that a trial named DIET does not make `diet` an abbreviation
_LEAST_AGREEING = 0.6  # of the definitions


def long_forms(snapshot: Snapshot, word: str) -> list[str]:
    """The spellings of a folded word's usual long form, commonest first. Empty if it has none, or many."""
    if not 2 <= len(word) <= LONGEST_SHORT_FORM or word.isdigit():
        return []
    known = snapshot.cached("long forms", dict[str, list[str]])
    if word not in known:
        known[word] = _usual_long_forms(snapshot, word)
    return known[word]


def defined_in(records: Iterable[Record], starts: tuple[str, ...]) -> Counter[tuple[str, str]]:
    """How many of the records define each short form, as written, by each long form, as folded words."""
    return Counter(
        pair
        for record in records
        for pair in dict.fromkeys(
            (each.short, " ".join(words(each.long)))
            for each in definitions(f"{record.title}\n{record.abstract_body}", starts)
        )
    )


def meaning_key(name: str) -> str:
    """The same for `long non coding rnas` as for `long noncoding rna`."""
    return "".join(words(name)).removesuffix("s")


def _usual_long_forms(snapshot: Snapshot, word: str) -> list[str]:
    key = np.array([feature_key(FeatureType.WORD, word)], np.uint64)
    if snapshot.frequencies(Stream.DEFAULT, key)[0] > _MOST_USES:
        return []
    # A topic's own records are left out, since their index would have to be built first.
    newest = snapshot.searcher.shared.top(one_of("abstract", [word]), _RECORDS_READ, "pmid").pmids
    spellings: Counter[str] = Counter()
    for (short, long), count in defined_in(snapshot.records(newest), (word[0],)).items():
        if meaning_key(short) == meaning_key(word):
            spellings[long] += count
    meanings = Counter(meaning_key(long) for long in spellings.elements())
    for usual, count in meanings.most_common(1):
        if count >= max(_LEAST_DEFINING * len(newest), _LEAST_AGREEING * meanings.total()):
            return [long for long, _ in spellings.most_common() if meaning_key(long) == usual]
    return []
