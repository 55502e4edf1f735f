"""The other forms of a word that the records use: `treat` gives treated, treating and treats."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from indexer.features import FeatureType, Stream, feature_key
from indexer.query.english import forms
from indexer.snapshot.snapshot import Snapshot

_ENDINGS = """
e s es ed ing ings y ies ied al als ally ial ic ics ical ically ion ions ional ation ations ational ate ates
ated ating ator ators atory ive ives ively ivity ative ity ities ous ously ent ents ence ency ant ants ance
ancy er ers or ors ism ist ists ize ized izing ization ise ised ising isation ment ments ement ements able
ability ible ibility ly ely ness eness iness ful
""".split()  # noqa: SIM905


def records_with(snapshot: Snapshot, kind: FeatureType, names: Iterable[str]) -> dict[str, int]:
    """How many records have each name as a feature, for those that some have."""
    names = list(dict.fromkeys(names))
    keys = np.array([feature_key(kind, name) for name in names], np.uint64)
    counts = np.where(snapshot.frequencies(Stream.DEFAULT, keys) > 0, snapshot.prior_counts(keys), 0)
    return {name: count for name, count in zip(names, counts.tolist(), strict=True) if count}


def used_forms(snapshot: Snapshot, wanted: Iterable[str]) -> dict[str, dict[str, int]]:
    """For each word, those of its forms that records have, each with their number."""
    possible = {word: _possible_forms(word) for word in wanted}
    known = records_with(snapshot, FeatureType.WORD, (form for each in possible.values() for form in each))
    return {
        word: {form: known[form] for form in each if form in known and is_form_of(word, form)}
        for word, each in possible.items()
    }


def is_form_of(word: str, other: str) -> bool:
    return other in forms(word) or stem(other) in map(stem, forms(word))


def _possible_forms(word: str) -> list[str]:
    """Every word that could share its stem. Trying them is quicker than walking the index's dictionary."""
    stems = {stem(form) for form in forms(word)} if word.isalpha() and len(word) > 2 else ()
    starts = sorted({start for each in stems for start in (each, each[:-1], each + each[-1])})
    return list(dict.fromkeys([*forms(word), *(start + end for start in starts for end in ("", *_ENDINGS))]))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    import snowballstemmer  # slow to import, with all its languages

    return snowballstemmer.stemmer("english").stemWord(word)  # a new one, since it is not thread-safe
