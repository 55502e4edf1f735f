"""From a concept as the user typed it to its block, at each reach."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from indexer.pmids import Pmids
from indexer.query import Boolean, Node, Operator
from indexer.query.edit import literal
from indexer.query.tree import joined
from ranker.strategy.corpus import Corpus
from ranker.strategy.drug_stems import DRUG_CLASSES
from ranker.strategy.lexicon import Phrase, is_subject_word, natural_order, senses, written
from ranker.strategy.names import MOSTLY, RARE, Name, Names, Sort
from ranker.strategy.question import DESIGNS, alternatives, design_of, is_filler, subjects_in
from ranker.strategy.structure import members
from ranker.strategy.terms import Choice, Reach, Terms, any_of, text_choice, without_redundant
from ranker.strategy.usage import Usage

_SPECIFIC = (Sort.CONDITION, Sort.TEST, Sort.INTERVENTION)
_MOST_MISSED = 10
_LEAST_USES = 10
_LARGEST_PARENT = 30  # narrower headings


@dataclass(frozen=True)
class Block:
    name: str
    names: tuple[Name, ...]
    options: tuple[Choice, ...]  # of every reach
    spared: tuple[
        tuple[Name, Reach], ...
    ] = ()  # the parts of its name that a hit need not have, from a reach on
    reach: Reach = Reach.NAMES

    @property
    def not_needed(self) -> list[str]:
        return [
            written(name.words)
            for name, reach in self.spared
            if reach <= self.reach and not is_filler(name.words)
        ]

    @property
    def choices(self) -> list[Choice]:
        """Headings first, and no words apart of which one is a term anyway."""
        kept = without_redundant(choice for choice in self.options if choice.reach <= self.reach)
        terms = {choice.term for choice in kept}

        def is_covered(term: Node) -> bool:
            parts = term.operands if isinstance(term, Boolean) else ()
            return any(all(each in terms for _, each in members(part)) for part in parts)

        kept = [choice for choice in kept if not is_covered(choice.term)]
        return sorted(kept, key=lambda choice: (isinstance(choice.term, Boolean), bool(choice.phrase)))

    @property
    def tree(self) -> Node:
        return any_of(self.choices)

    @property
    def is_vague(self) -> bool:
        return not any(name.is_subject for name in self.names)

    @property
    def sort(self) -> Sort:
        return next((name.sort for name in self.names if name.sort in _SPECIFIC), Sort.OTHER)

    def with_choices(self, more: Sequence[Choice]) -> "Block":
        return replace(self, options=(*self.options, *more))

    def at(self, reach: Reach) -> "Block":
        return replace(self, reach=reach)


class Blocks:
    def __init__(self, corpus: Corpus, usage: Usage) -> None:
        self.corpus, self.usage, self.names = corpus, usage, Names(corpus, usage)
        self.terms = Terms(corpus, usage, self.names)
        self.of, self.of_name = cache(self._of), cache(self._of_name)

    def _of(self, text: str) -> Block | None:
        """None if it has no word to search for."""
        if design := design_of(text):
            heading, patterns = DESIGNS[design]
            options = [
                text_choice(tuple(each.split()), "usual word for this design") for each in patterns.split(",")
            ]
            options += [Choice(literal(heading, "mh"), "heading")] if self.names.called(heading) else []
            return Block(design.capitalize(), (), tuple(options))
        found = [block for phrase in alternatives(self.names, text) if (block := self._of_phrase(phrase))]
        capitals = {word.lower(): word for word in re.findall(r"\w+", text) if word.isupper()}
        name = " or ".join(dict.fromkeys(block.name for block in found))
        name = re.sub(
            r"\w+", lambda word: max(word[0], capitals.get(word[0].lower(), ""), key=_capitals), name
        )
        names, options = [n for b in found for n in b.names], [c for b in found for c in b.options]
        return (
            Block(name, tuple(names), tuple(options), tuple(s for b in found for s in b.spared))
            if found
            else None
        )

    def stand_ins(self, block: Block, missed: Pmids) -> list[Choice]:
        """Names in the titles of examples that a block misses, whose records are mostly in the block."""
        titles = (record.title for record in self.corpus.snapshot.records(missed[:_MOST_MISSED]))
        named = (part for title in titles for run in subjects_in(self.names, title) for part in run)
        # What most examples have is another concept of theirs, and no stand-in.
        few = [
            n for n in dict.fromkeys(named) if self.usage.weight(n.words)[0] <= len(self.usage.examples) / 2
        ]
        resolved = (name for each in few if each.is_subject for name in self.names.resolved(each.words))
        alike = [name for name in resolved if name.sort is block.sort or not name.heading]
        reason = "in the title of an example, and mostly used with this concept"
        forms = [self.terms.forms(name.words, reason, typed=True) for name in alike]
        counts = self.corpus.counts(list(map(any_of, forms)))
        used = [each for each, count in zip(forms, counts, strict=True) if count >= _LEAST_USES]
        return [c for each in used if self.corpus.overlap(any_of(each), block.tree) >= MOSTLY for c in each]

    def _of_name(self, name: Name) -> Block:
        terms = self.terms
        options = [*terms.of(name), *terms.apart(name), *terms.core(name), *self._above(name)]
        return Block(_title(name), (name,), tuple(options))

    def _of_phrase(self, phrase: Phrase) -> Block | None:
        """A name of several parts needs its two rarest, and at a further reach only the one that matters."""
        every = self.names.resolved(phrase)
        parts = [part for part in every if part.is_subject]
        if not parts:
            return self.of_name(every[0] if len(every) == 1 else Name(phrase)) if every else None
        if len(parts) == 1 and parts[0].sort in (Sort.BODY, Sort.OTHER) and not self.is_rare(parts[0]):
            parts += [part for part in every[-1:] if part not in parts]  # kidney injury is more than kidney
        if len(parts) == 1:
            return replace(
                self.of_name(parts[0]), spared=tuple((p, Reach.NAMES) for p in every if p not in parts)
            )
        noun = parts[-1]
        if is_vague := noun.sort is Sort.BODY and parts[0].sort is Sort.BODY:
            parts[-1] = noun = Name(noun.words)  # in tendon tears, it is not the fluid
        has_site = any(part.sort is Sort.BODY for part in parts)
        cores = [p for p in parts if self.is_rare(p) and (p.heading or (p is noun and not is_vague))]
        cores = [p for p in cores if p is not noun or p.sort is not Sort.BODY]  # a sore throat is no throat
        cores += [part for part in parts if part.sort is Sort.CONDITION and not has_site]
        parts.sort(key=lambda p: (p not in cores, p.sort not in _SPECIFIC, self.names.share(p.words)))
        core, other = self.of_name(parts[0]), any_of(self.terms.own(parts[1]))
        reach = Reach.CORE if cores else Reach.ABOVE
        options = [
            *self.terms.forms(phrase, "name of the concept", typed=True),
            Choice(
                joined(
                    Operator.AND,
                    [any_of(self.terms.own(parts[0])) if parts[0].sort is Sort.BODY else core.tree, other],
                ),
                f"the parts of {written(phrase)}, apart",
            ),
            *(replace(choice, reach=max(reach, choice.reach)) for choice in core.options),
        ]
        needed = [part.words for part in parts[:2]]
        spared = [(parts[1], reach), *((part, Reach.NAMES) for part in every if part.words not in needed)]
        return Block(_title(Name(phrase)), (Name(phrase), *parts), tuple(options), tuple(spared))

    def is_rare(self, name: Name) -> bool:
        return self.names.share(name.words) < RARE or (len(name.words) > 1 and name.sort in _SPECIFIC)

    def _above(self, name: Name) -> Iterator[Choice]:
        """Its main words, and the nearest broader heading. One that keeps a word of the name comes first."""
        if name.has_label or name.sort is Sort.PEOPLE:
            return
        telling = [word for word in name.words if is_subject_word(word)]
        for word in sorted(telling, key=lambda word: self.names.share((word,))) if name.words[1:] else ():
            (part,) = self.names.parts((word,))
            if self.is_rare(part) or (part.heading and part.sort is name.sort):
                forms = self.terms.forms((word,), f"main word of {written(name.words)}", typed=True)
                yield from (replace(choice, reach=Reach.ABOVE) for choice in forms)
        level = self.names.parents(name.heading) if name.heading else []
        near = [*level, *(each for parent in level for each in self.names.parents(parent))]
        kept = [each for each in near if senses(tuple(telling)) & senses(natural_order(each.name))]
        small = [each for each in level if len(self.names.kinds(each)) <= _LARGEST_PARENT]
        if broader := min(kept or small, key=lambda each: len(self.names.kinds(each)), default=None):
            for choice in self.terms.of(Name(natural_order(broader.name), broader)):
                yield replace(choice, reach=Reach.ABOVE, reason=f"of the broader heading {broader.name}")


def _capitals(word: str) -> int:
    return sum(map(str.isupper, word))


def _title(name: Name) -> str:
    if drugs := name.heading and DRUG_CLASSES.get(name.heading.name):
        return drugs.title
    return name.heading.name if name.heading and name.is_own_name else written(name.words).capitalize()
