"""The search terms for a name, each with a reason that a librarian can check.

MeSH gives the term, or it is a form of the same words, or the records define it as an abbreviation or list it
as a drug of the class. A word that may mean something else must be borne out by the records that have it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache
from itertools import islice, product

from indexer.concepts.labels import label_spellings
from indexer.mesh import Concept as Heading
from indexer.query import Node, Operator, Term, english
from indexer.query.edit import literal
from indexer.query.tree import joined
from indexer.search.abbreviations import long_forms
from indexer.turns import pace
from ranker.strategy.corpus import Corpus
from ranker.strategy.drug_stems import DRUG_CLASSES, classes_of
from ranker.strategy.lexicon import Phrase, covers, is_subject_word, is_word, root, senses, written
from ranker.strategy.names import (
    MOSTLY,
    RARE,
    USUAL_NAMES,
    Name,
    Names,
    Sort,
    heading_term,
    is_substance,
    is_under,
)
from ranker.strategy.usage import Usage

_MOST_NAMES, _MOST_KINDS = 12, 20  # terms of each sort in a block
_MOST_LOOKED_UP = 800  # narrower headings
_MOST_SPELLINGS = 4
# Organisms, diseases, techniques, mental disorders, actions of drugs and people. Elsewhere a narrower heading
# need be no kind of its parent: Seasons stand below Environment, and drugs below their chemical skeletons.
_TREES_OF_KINDS = ("B", "C", "E", "F03", "D27", "M")
_SOMETIMES, _NEARLY_ALWAYS = 0.2, 0.7
_LIST = r"((?:[a-z]+ (?:\( [a-z0-9 ]+ \) )?(?:, )?(?:and |or )?){1,8})"
_LISTED = rf" NAME (?:\( \w+ \) )?(?:, )?(?:such as|including|\( e \. g \.(?: ,)?) {_LIST}"
# What stands beside `inhibitor` is one. What stands beside `estrogen` need not be.
_BESIDE = (
    rf"| NAME (?:antibod[a-z]+ |therapy |treatment )?(?:\( {_LIST}|(?:with )?([a-z]+)(?= ))"
    r"| ([a-z]+) (?:\( |(?:,|\(|is) an? (?:\w+ ){0,3})NAME "
)


class Reach(IntEnum):
    """How far a term goes from the name."""

    NAMES = 0
    APART = 1  # its words, wherever they stand
    CORE = 2  # the part of it that seldom means anything else
    ABOVE = 3  # a broader subject, which only the examples can call for


@dataclass(frozen=True)
class Choice:
    term: Node
    reason: str = field(compare=False)
    reach: Reach = field(default=Reach.NAMES, compare=False)
    phrase: Phrase = ()  # empty for a heading, and for words that may stand apart


def any_of(choices: Iterable[Choice]) -> Node:
    return joined(Operator.OR, [choice.term for choice in choices])


def text_choice(phrase: Phrase, reason: str) -> Choice:
    return Choice(Term(written(phrase), "tiab"), reason, phrase=phrase)


def without_redundant(choices: Iterable[Choice]) -> list[Choice]:
    """No phrase that a shorter term finds anyway."""
    distinct = list(dict.fromkeys(choices))
    phrases = [choice.phrase for choice in distinct if choice.phrase]
    return [c for c in distinct if not any(p != c.phrase and covers(p, c.phrase) for p in phrases)]


class Terms:
    def __init__(self, corpus: Corpus, usage: Usage, names: Names) -> None:
        self._corpus, self._usage, self._names = corpus, usage, names
        self.of, self.own = cache(self._of), cache(self._own)

    def _of(self, name: Name) -> list[Choice]:
        return without_redundant([*self.own(name), *self._kinds(name, self.own(name))])

    def _own(self, name: Name) -> list[Choice]:
        """Its headings and its names, without its kinds."""
        pace()
        heading = name.heading
        sure = [*self._headings(name), *self.forms(name.words, "name of the concept", typed=True)]
        known = [
            name.words,
            *filter(None, [name.spelt_out]),
            *USUAL_NAMES.get(heading.name if heading else "", ()),
        ]
        sure += [c for usual in known[1:] for c in self.forms(usual, "usual name for it", typed=True)]
        named = list(self._entry_terms(heading, known, any_of(sure))) if heading else []
        own = without_redundant([*sure, *named[:_MOST_NAMES]])
        known += self._names.entry_terms(heading) if heading and not _is_skeleton(heading) else []
        own += [
            *self._abbreviations(known, any_of(own), bool(heading)),
            *self._without_general_word(known, any_of(own)),
        ]
        return without_redundant([*own, *self._brands(name.words, any_of(own))])

    def forms(self, phrase: Phrase, reason: str, *, typed: bool = False) -> list[Choice]:
        """Every way in which the records write the phrase. What is `typed` stays even if none does."""
        usage, corpus = self._usage, self._corpus
        used = [each for each in usage.wordings(phrase) if usage.weight(each) > (0, 1)]
        if len(phrase) == 1:  # whose derived forms the corpus vouches for
            used = [each for each in used if len(each) > 1 or root(each[0]) != root(phrase[0])]
            used += [phrase] * bool(usage.wordings(phrase))
        found = []
        for *first, last in dict.fromkeys([phrase, *used] if typed else used):
            starts = [corpus.spellings(word) or [word] for word in first]
            spelt = islice(product(*starts, corpus.word_forms(last, not first) or [last]), _MOST_SPELLINGS)
            found += [text_choice(form, reason) for form in spelt]
        return without_redundant(found)

    def apart(self, name: Name) -> Iterator[Choice]:
        """A label stays with its word."""
        found = [word for word in name.words if is_word(word)]
        if (
            len(found) > 1
            and not name.has_label
            and name.sort is not Sort.PEOPLE
            and any(map(is_subject_word, found))
        ):
            parts = [any_of(self.forms((word,), "", typed=True)) for word in found]
            yield Choice(
                joined(Operator.AND, parts), f"the words of {written(name.words)}, apart", Reach.APART
            )

    def core(self, name: Name) -> Iterator[Choice]:
        """A word that mostly stands for the whole name, as `hesitancy` does, and names nothing else."""
        for word in filter(is_subject_word, name.words) if len(name.words) > 1 and not name.has_label else ():
            forms = self.forms((word,), f"main word of {written(name.words)}", typed=True)
            if (
                not self._names.parts((word,))[0].heading
                and self._corpus.overlap(any_of(forms), any_of(self.of(name))) >= _NEARLY_ALWAYS
            ):
                yield from (replace(form, reach=Reach.CORE) for form in forms)

    def _headings(self, name: Name) -> Iterator[Choice]:
        if not (heading := name.heading) or not (heading.ui or heading.name in self._usage.headings):
            return
        term = literal(heading.name, "mh:noexp") if _is_skeleton(heading) else heading_term(heading)
        yield Choice(term, "heading")
        if self._names.acting_as(heading):
            yield Choice(literal(heading.name, "pa"), "drugs that MeSH lists with this action")
        for other in self._names.siblings(name):
            yield Choice(heading_term(other), "another heading for it")

    def _entry_terms(self, heading: Heading, known: list[Phrase], sure: Node) -> Iterator[Choice]:
        """Its own name is looked for in the whole index, since the records that were read may be few."""
        entries = [] if _is_skeleton(heading) else self._names.entry_terms(heading)
        entries[1:] = sorted(entries[1:], key=self._usage.weight, reverse=True)
        for place, phrase in enumerate(entries):
            if phrase not in known and (len(phrase) > 1 or is_subject_word(phrase[0])):
                reason = f"{'entry term' if place else 'name'} of the heading {heading.name}"
                is_used = place < _MOST_NAMES and self._is_in_index(phrase)
                forms = self.forms(phrase, reason, typed=is_used)
                yield from self._borne_out(forms, sure, {heading}) if place else forms

    def _is_in_index(self, phrase: Phrase) -> bool:
        corpus = self._corpus
        return all(map(corpus.frequency, phrase)) and corpus.count(Term(written(phrase), "tiab")) > 0

    def _abbreviations(
        self, phrases: Iterable[Phrase], sure: Node, of_kinds: bool = False
    ) -> Iterator[Choice]:
        """Those that seldom stand for anything else. A kind counts too, as NSCLC does for lung cancer."""
        usage, corpus, keys = self._usage, self._corpus, {senses(phrase) for phrase in phrases}

        def is_of_a_kind(short: Phrase, long: Phrase) -> bool:
            starts = (start for start in range(1, len(long)) if senses(long[start:]) in keys)
            is_plain = len("".join(short)) > 2 and english.STOP_WORDS.isdisjoint(long)
            return is_plain and any(long[start - 1] != "non" for start in starts)

        found = [
            (short, long)
            for short, long, records in usage.abbreviations
            if senses(long) in keys or (of_kinds and records > 2 and is_of_a_kind(short, long))
        ]
        for short, long in found[:_MOST_SPELLINGS]:
            usual = [senses(tuple(each.split())) for each in long_forms(corpus.snapshot, "".join(short))]
            is_usual = len("".join(short)) > (2 if senses(long) in keys else 3) and senses(long) in usual
            for text in label_spellings(" ".join(short)):
                for form in filter(usage.holders, (tuple(each.split()) for each in (text, f"{text}s"))):
                    choice = text_choice(form, f"abbreviation of {written(long)}")
                    if (is_usual and " ".join(form) == text) or corpus.overlap(choice.term, sure) >= MOSTLY:
                        yield choice

    def _brands(self, phrase: Phrase, sure: Node) -> Iterator[Choice]:
        """A rare word that several records put in brackets after the name."""
        usage, gloss = self._usage, re.compile(rf" {' '.join(phrase)} \( ([a-z]{{6,}}) [),;]")
        found = Counter(
            word for number in usage.holders(phrase) for word in set(gloss.findall(usage.texts[number]))
        )
        for word, records in found.items():
            if records > 1 and self._corpus.word_share(word) < RARE:
                choice = text_choice((word,), f"given in brackets after {written(phrase)}")
                yield from [choice] * (self._corpus.overlap(choice.term, sure) >= MOSTLY)

    def _without_general_word(self, phrases: list[Phrase], sure: Node) -> Iterator[Choice]:
        """`Immune checkpoint` for immune checkpoint inhibitors, where it seldom stands for anything else."""
        for start in dict.fromkeys(p[:-1] for p in phrases if len(p) > 2 and not is_subject_word(p[-1])):
            forms = self.forms(start, "start of a name of it")
            if forms and is_word(start[0]) and self._corpus.overlap(any_of(forms), sure) >= MOSTLY:
                yield from forms

    def _kinds(self, name: Name, own: list[Choice]) -> list[Choice]:
        """The most used of its narrower headings' names and of its drugs."""
        names, usage, sure, heading = self._names, self._usage, any_of(own), name.heading
        below = names.kinds(heading)[:_MOST_LOOKED_UP] if heading and not _is_skeleton(heading) else []
        every = [*filter(None, [heading]), *below]
        reasons = {
            phrase: f"narrower heading {kind.name}" for kind in below for phrase in names.entry_terms(kind)
        }
        for action in every if name.sort is Sort.INTERVENTION else ():
            for drug in names.acting_as(action):
                reasons[names.entry_terms(drug)[0]] = f"drug that MeSH lists under {action.name}"
        classes = {each.name for each in every}
        stemmed = (
            [word for word in usage.words if classes.intersection(classes_of(word))]
            if classes & DRUG_CLASSES.keys()
            else []
        )
        reasons |= {(drug,): "drug of the class, by the stem of its name" for drug in stemmed}
        reasons = dict.fromkeys(self._listed_drugs(name, own), "drug that the records name as one") | reasons
        weights = {p: max(map(usage.weight, usage.wordings(p)), default=(0, 0)) for p in reasons}
        is_taxonomy = heading is None or is_under(heading, *_TREES_OF_KINDS) or heading.name in DRUG_CLASSES
        is_taxonomy &= (
            name.is_own_name or len(name.words) > 1 or bool(heading and heading.name in USUAL_NAMES)
        )
        sure = sure if is_taxonomy else any_of(choice for choice in own if choice.phrase)
        family, chosen = (
            {*every, *(d for a in every for d in names.acting_as(a))} if is_taxonomy else set(),
            list[Choice](),
        )
        for phrase in sorted(
            (p for p in weights if weights[p] > (0, 0)), key=weights.__getitem__, reverse=True
        ):
            if len(chosen) >= _MOST_KINDS:
                break
            forms = self.forms(phrase, reasons[phrase], typed=bool(usage.holders(phrase)))
            new = [
                f for f in forms if not any(c.phrase and covers(c.phrase, f.phrase) for c in (*own, *chosen))
            ]
            if new := new if phrase[0] in stemmed else self._borne_out(new, sure, family):
                chosen += [*new, *self._abbreviations([phrase], any_of(new))]
        return chosen

    def _listed_drugs(self, kind: Name, own: list[Choice]) -> list[Phrase]:
        """As in `the PD-1 inhibitor nivolumab` or `triptans, such as …`. MeSH lags behind new drugs."""
        if not (kind.heading and is_under(kind.heading, "D27")) and not kind.is_drug_action:
            return []
        name = "|".join(" ".join(c.phrase).replace("*", "[a-z]*") for c in own if c.phrase)
        listing = _LISTED + _BESIDE * kind.is_drug_action
        pattern, corpus = re.compile(listing.replace("NAME", f"({name})")), self._corpus
        texts = filter(re.compile(name).search, self._usage.texts)
        found = (
            word for text in texts for groups in pattern.findall(text) for word in " ".join(groups).split()
        )
        drugs = filter(self._is_drug, [(word,) for word in dict.fromkeys(found) if is_subject_word(word)])
        return [drug for drug in drugs if corpus.overlap(Term(drug[0], "tiab"), any_of(own)) >= _SOMETIMES]

    def _is_drug(self, phrase: Phrase) -> bool:
        found = self._names.reader.named(phrase[0])[1]
        is_chemical = [is_substance(h) or (is_under(h, "D") and not self._names.kinds(h)) for h in found]
        return bool(classes_of(phrase[0])) or (any(is_chemical) and found[0].key == phrase[0])

    def _borne_out(self, choices: list[Choice], sure: Node, family: set[Heading]) -> list[Choice]:
        """Those whose records are often about the concept, or that can only mean one of its `family`."""

        def is_safe(phrase: Phrase) -> bool:
            if len(phrase) > 1:
                return bool(family)
            named = [heading for each in choices for heading in self._names.reader.named(each.phrase[0])[1]]
            is_rare = len(phrase[0]) > 5 and self._corpus.word_share(phrase[0]) < RARE
            return bool(family) and is_rare and family.issuperset(named)

        return [c for c in choices if is_safe(c.phrase) or self._corpus.overlap(c.term, sure) >= _SOMETIMES]


def _is_skeleton(heading: Heading) -> bool:
    """Whether a class of drugs has only a chemical heading, which holds more: serotonin is no triptan."""
    return heading.name == "Tryptamines"
