"""What a phrase names: its parts, the MeSH heading of each, and what sort of thing that is."""

import re
from enum import Enum, auto
from functools import cache
from itertools import chain, islice, product
from typing import NamedTuple

from indexer.concepts.labels import label_spellings, labelled_names
from indexer.concepts.reader import MAX_CONCEPT_WORDS, reader_of
from indexer.mesh import Concept as Heading
from indexer.query import Boolean, Operator, Term
from indexer.query.edit import literal
from indexer.search.abbreviations import long_forms
from indexer.text import words
from ranker.strategy.corpus import Corpus
from ranker.strategy.drug_stems import DRUG_CLASSES, classes_of
from ranker.strategy.lexicon import (
    Phrase,
    equivalents,
    hyphenations,
    is_subject_word,
    is_word,
    natural_order,
    sense,
    senses,
    stem,
    written,
)
from ranker.strategy.usage import Usage

RARE = 0.0015  # of PubMed; a rarer word seldom has a second meaning
MOSTLY = 0.5
_MOST_LOOKUPS = 150
_FEW_RECORDS = 3
_INDEXED = Boolean(Operator.OR, (literal("Humans", "mh:noexp"), literal("Animals", "mh:noexp")))


class Sort(Enum):
    CONDITION = auto()
    PEOPLE = auto()  # or their place, or the animal
    TEST = auto()
    INTERVENTION = auto()
    BODY = auto()
    METHOD = auto()  # of any study
    OTHER = auto()


# The first that holds a place of the heading in MeSH's tree is its sort.
_BRANCHES = {
    Sort.METHOD: "V E01.789 E05.318 E05.337 E05.581 N05.715.360 N06.850.520",
    Sort.TEST: "E01.370.350 E01.370.388 E01.370.225",
    Sort.CONDITION: "C F03 F01.145.126 F01.470.132 G08.686.784.769 B02 B03 B04",
    Sort.PEOPLE: "M Z B01.050 F01.829.263.500",
    Sort.INTERVENTION: "D E02 E03 E04 E06 E07 F04.754 G07.203.650.240 I03.350 J02 N02.421 N04.590.374.800",
    Sort.BODY: "A",
}
# MeSH lacks the words that authors use most for these. Those before the semicolon mean the heading.
_USUAL_WORDS = {
    "Aged": "elderly, older adults, older people, older persons, older patients, seniors; older women, "
    "older men, older individuals, old age, late life",
    "Adolescent": "adolescents, youth, young people; teens",
    "Child": "children; schoolchildren, boys, girls, infants",
    "Infant, Newborn": "newborns;",
    "Surgical Procedures, Operative": "surgery; postoperative",
}


def _phrases(names: str) -> list[Phrase]:
    return [tuple(name.split()) for name in re.split("[,;]", names) if name]


_DRUG_NAMES = {heading: list(found.names) for heading, found in DRUG_CLASSES.items()}
USUAL_NAMES = {heading: _phrases(names) for heading, names in _USUAL_WORDS.items()} | _DRUG_NAMES
_MEANING = {
    heading: _phrases(names.partition(";")[0]) for heading, names in _USUAL_WORDS.items()
} | _DRUG_NAMES
_USUALLY_NAMED = {senses(name): heading for heading, names in _MEANING.items() for name in names}
# With one of these more, a heading is still of the same subject: Depressive Disorder, HIV Infections.
_OF_THE_SAME = senses(("disease", "disorder", "infection", "virus", "therapy", "agent"))


class Name(NamedTuple):
    words: Phrase
    heading: Heading | None = None
    spelt_out: Phrase = ()  # if it is an abbreviation

    @property
    def is_own_name(self) -> bool:
        """Whether it is its heading's name, and not just an entry term."""
        return self.heading is not None and senses(natural_order(self.heading.name)) == senses(self.words)

    @property
    def is_drug_action(self) -> bool:
        """Such as `PARP inhibitors`."""
        return len(self.words) > 1 and sense(self.words[-1]) in senses(("inhibitor", "agonist"))

    @property
    def sort(self) -> Sort:
        heading = self.heading
        if not heading:
            return Sort.INTERVENTION if classes_of(self.words[-1]) or self.is_drug_action else Sort.OTHER
        if is_substance(heading) or heading.name in DRUG_CLASSES:
            return Sort.INTERVENTION
        found = (sort for sort, branches in _BRANCHES.items() if is_under(heading, *branches.split()))
        return next(found, Sort.TEST if is_under(heading, "E01") else Sort.OTHER)

    @property
    def is_subject(self) -> bool:
        """False for the words of any study."""
        return self.sort is not Sort.METHOD and (
            any(map(is_subject_word, self.words)) or (len(self.words) > 1 and self.heading is not None)
        )

    @property
    def has_label(self) -> bool:
        """Without its letter or number, it would name something else."""
        return bool(labelled_names(" ".join(self.words).title().replace(" S ", " ")))


def is_under(heading: Heading, *branches: str) -> bool:
    return any(place.startswith(branches) for place in heading.tree_numbers)


def is_substance(heading: Heading) -> bool:
    """A supplementary concept has no place in the tree."""
    return heading.ui.startswith("C")


def heading_term(heading: Heading) -> Term:
    return literal(heading.name, "nm" if is_substance(heading) else "mh")


class Names:
    """Without MeSH, the only headings are those on the records that were read."""

    def __init__(self, corpus: Corpus, usage: Usage) -> None:
        self._corpus, self._mesh = corpus, corpus.mesh
        self.reader = reader_of(corpus.vocabulary)
        self._on_records = {senses(natural_order(name)): Heading("", name, "", ()) for name in usage.headings}
        self.parts, self.kinds, self._exact = cache(self._parts), cache(self._kinds), cache(self._heading)
        self.resolved, self.share = cache(self._resolved), cache(self._share)

    def _parts(self, phrase: Phrase) -> list[Name]:
        """Its names from left to right. The longest heading wins, and then the one with the noun."""
        spans = [
            (start, start + n)
            for n in range(MAX_CONCEPT_WORDS, 1, -1)
            for start in range(len(phrase) - n, -1, -1)
        ]
        labels = [
            (start, start + 2)
            for start in range(len(phrase) - 1)
            if Name(phrase[start : start + 2]).has_label
        ]
        for start, end in chain((span for span in spans if self._exact(phrase[slice(*span)])), labels):
            name = Name(phrase[start:end], self._exact(phrase[start:end]))
            return [*self.parts(phrase[:start]), name, *self.parts(phrase[end:])]
        if Name(phrase[-2:]).is_drug_action:
            return [*self.parts(phrase[:-2]), Name(phrase[-2:])]
        return [Name((word,), self._exact((word,))) for word in phrase if is_word(word)]

    def _resolved(self, phrase: Phrase) -> list[Name]:
        """Its `parts`, with the headings that only the records can tell. That takes some searches."""
        parts = self.parts(phrase)
        for length in (3, 2):
            for start in range(len(parts) - length, -1, -1):
                run = tuple(word for part in parts[start : start + length] for word in part.words)
                if len(run) == length and any(map(is_subject_word, run)) and (heading := self._implied(run)):
                    parts = [*parts[:start], Name(run, heading), *parts[start + length :]]
                    return list(map(self._with_heading, parts))
        return list(map(self._with_heading, parts))

    def _with_heading(self, name: Name) -> Name:
        is_sure = name.is_own_name or len(name.words) > 1 or senses(name.words) in _USUALLY_NAMED
        if not name.is_subject or (name.heading and is_sure):
            return name
        spelt_out = (
            [] if name.heading or len(name.words) > 1 else long_forms(self._corpus.snapshot, *name.words)
        )
        if spelt_out:
            long = self.resolved(tuple(spelt_out[0].split()))
            return Name(name.words, long[0].heading if len(long) == 1 else None, tuple(spelt_out[0].split()))
        return Name(name.words, self._implied(name.words) or name.heading)

    def _heading(self, phrase: Phrase) -> Heading | None:
        """The one with this name or entry term, in any spelling or with an equivalent word."""
        if usual := _USUALLY_NAMED.get(senses(phrase)):
            return self.called(usual) or Heading("", usual, "", ())
        if not self._mesh:
            return self._on_records.get(senses(phrase))
        spelt = [text for each in (phrase, *hyphenations(phrase)) for text in label_spellings(" ".join(each))]
        spelt += [" ".join(phrase).replace(" s ", " ")]
        spelt += map(" ".join, islice(product(*map(equivalents, phrase)), _MOST_LOOKUPS))
        found = [each for text in dict.fromkeys(spelt) for each in self.reader.named(text)[1]]
        # Papers about surgery are not indexed under General Surgery, and trade names can be any word.
        found = [h for h in found if not is_under(h, "H02.403") or len(h.tree_numbers) > 1]
        found = [h for h in found if not is_substance(h) or min(map(self._corpus.word_share, phrase)) < RARE]
        return min(found, key=is_substance, default=None)

    def _implied(self, phrase: Phrase) -> Heading | None:
        """One with a longer name, which most records on the phrase have: Liver Cirrhosis for cirrhosis."""
        own, corpus, shares = senses(phrase), self._corpus, dict[Heading, float]()
        titled = Term(written(phrase), "ti")
        indexed = Boolean(Operator.AND, (titled, _INDEXED))
        for name, heading in (holding := self._holding(phrase)).items():
            extra = [word for word in name if sense(word) not in own and senses((word,))]
            if not is_under(heading, "H") and not (Name(name).has_label and len(extra) < 2):
                share = corpus.overlap(indexed, heading_term(heading)) if extra else 1
                if len(extra) == 1 and corpus.count(indexed) < _FEW_RECORDS <= corpus.count(titled):
                    share = corpus.overlap(titled, Term(extra[0], "tiab")) * (is_subject_word(extra[0]))
                if len(extra) == 1 < len(phrase) and not corpus.count(indexed):  # nothing speaks against it
                    share = max(share, MOSTLY * (len(set(holding.values())) == 1))
                shares[heading] = max(share, shares.get(heading, 0))
        best = max(
            shares, key=lambda h: (shares[h], not is_under(h, "E07"), -len(self.kinds(h))), default=None
        )
        return best if best and shares[best] >= MOSTLY else None

    def _holding(self, phrase: Phrase) -> dict[Phrase, Heading]:
        """MeSH's terms that have all its words, in some form, and at most two more."""
        own, found = senses(phrase), {}
        starts = {stem(form) for word in phrase for form in equivalents(word) if len(form) > 2}
        for text, ui in (
            (row for start in sorted(starts) for row in self._mesh.starting(start)) if self._mesh else ()
        ):
            name = natural_order(text)
            if len(name) <= len(phrase) + 2 and own <= senses(name) and self._mesh:
                found[name] = self._mesh.concept(ui)
        return {name: heading for name, heading in islice(found.items(), _MOST_LOOKUPS) if heading}

    def siblings(self, name: Name) -> list[Heading]:
        """Other headings that indexers give to papers on the same subject."""
        if name.sort not in (Sort.CONDITION, Sort.INTERVENTION) or not name.is_subject:
            return []
        held = dict.fromkeys(self._holding(name.words).values())
        own, below = senses(name.words), self.kinds(name.heading) if name.heading else []
        same = [h for h in held if own <= senses(natural_order(h.name)) <= own | _OF_THE_SAME]
        return [h for h in same if h != name.heading and h not in below and Name((), h).sort is name.sort]

    def called(self, name: str) -> Heading | None:
        on_records = self._on_records.get(senses(natural_order(name)))
        return next(iter(self._mesh.find(name)), None) if self._mesh else on_records

    def entry_terms(self, heading: Heading) -> list[Phrase]:
        """Its name and then the others, as authors would write them."""
        terms = [term for term in self.reader.names_of(heading.ui)[1:] if "," not in term and "(" not in term]
        return list(dict.fromkeys([natural_order(heading.name), *(tuple(words(term)) for term in terms)]))

    def _kinds(self, heading: Heading) -> list[Heading]:
        return self._mesh.narrower(heading) if self._mesh else []

    def parents(self, heading: Heading) -> list[Heading]:
        return self._mesh.parents(heading) if self._mesh else []

    def acting_as(self, action: Heading) -> list[Heading]:
        return [
            each for table in self._corpus.vocabulary.tables().values() for each in table.acting_as(action)
        ]

    def _share(self, phrase: Phrase) -> float:
        """Of PubMed, at most: that of its rarest word, in all its forms."""
        corpus = self._corpus
        return min(sum(map(corpus.word_share, corpus.word_forms(word, True))) for word in phrase)
