"""PubMed's own spelling, as its user guide gives it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from indexer.query.adjacency import (
    Either,
    Near,
    Pattern,
    Phrase,
    options,
    read_pattern,
    stem,
    with_any_stop_word,
)
from indexer.query.clauses import SHORTEST_PUBMED_STEM
from indexer.query.filters import FLAGS, RENAMED_FLAGS, SUBSETS, filter_key
from indexer.query.lines import Line
from indexer.query.ovid.fields import DIFFERENCES, MULTI_PURPOSE
from indexer.query.printer import to_text
from indexer.query.tags import JOINED_TAGS, PROXIMITY_TAGS, TEXT_TAGS, within_keywords
from indexer.query.translation.writer import Mark, Piece, QueryWriter, WrittenStrategy, split_heading
from indexer.query.tree import Node, Operator, Term, joined
from indexer.text import name_key

MOST_WILDCARDS = 256  # in a search, with the lines that it refers to
_MOST_COMBINATIONS = 100  # of the two sides of adj, each of which becomes a term
_OWN_FLAGS = {theirs: ours for ours, theirs in RENAMED_FLAGS.items()}
_SPACED_SUBSETS = {"pubmedpmc": '"pubmed pmc"', "pubmedbooks": '"pubmed books"'}


class PubMed(QueryWriter):
    name = "PubMed"
    sharing_fields = ()

    def write(self, lines: Sequence[Line]) -> WrittenStrategy:
        written = super().write(lines)
        counts: dict[int, int] = defaultdict(int)
        for line in written.lines:
            referred = sum(counts[int(number)] for number in re.findall(r"#([0-9]+)", line.text))
            if (count := counts.setdefault(line.number, line.text.count("*") + referred)) > MOST_WILDCARDS:
                message = f"PubMed allows {MOST_WILDCARDS} wildcards, and this has {count}. List some words."
                source = next(each for each in lines if each.number == line.source)
                written.marks.append(Mark(line.number, message, source.span))
        return written

    def spell(self, term: Term) -> Piece:
        key = filter_key(term.text)
        if term.tag in ("", "sb") and term.text in FLAGS:
            return Piece(_OWN_FLAGS.get(term.text, term.text))
        if term.tag != "sb":
            return Piece(to_text(term))
        if key in SUBSETS or key == "systematic":
            return Piece(f"{_SPACED_SUBSETS.get(key, key)}[sb]")
        name = term.text if re.search("[/_]", term.text) else key
        return Piece(f'"{name}"[Filter]' if " " in name else f"{name}[Filter]")

    def adapt(self, term: Term) -> Node | None:
        if self.is_from_ovid and term.tag in DIFFERENCES:
            self.mark(term, DIFFERENCES[term.tag])
        if term.tag not in TEXT_TAGS:
            if term.ovid:
                self.mark(term, "PubMed also searches the narrower subheadings, which Ovid does not.")
            return replace(term, text=self._current_name(term), ovid=False)
        plain = replace(term, ovid=False)
        tags = self._tags(term)
        if term.ovid:
            if with_any_stop_word(pattern := read_pattern(term.text)) != pattern:
                self.mark(term, "Ovid takes words such as of, for and the for one another. PubMed does not.")
            return joined(Operator.OR, [self._pattern(pattern, replace(plain, tag=tag)) for tag in tags])
        self._check_stem(term.text, term)
        return joined(
            Operator.OR, [replace(plain, tag=tag, quoted=term.quoted or tag != term.tag) for tag in tags]
        )

    def _current_name(self, term: Term) -> str:
        """PubMed maps an old name or an entry term only if it has no quotes, and most names need them."""
        old = split_heading(term.text)[0]
        if (
            term.tag not in ("mh", "majr")
            or "*" in old
            or name_key(new := self.lookups.heading(old)) == name_key(old)
        ):
            return term.text
        self.mark(term, f"MeSH's own name for this heading is {new}, so that is used.")
        return new + term.text.lstrip()[len(old) :]

    def _tags(self, term: Term) -> list[str]:
        if (tag := within_keywords(term.tag)) != term.tag:
            self.mark(term, "PubMed also finds this within longer keywords.")
            return self._tags(replace(term, tag=tag))
        parts = term.tag.split("+")
        if term.tag == MULTI_PURPOSE.name:
            self.mark(term, "PubMed's [tw] also finds this in publication types, which Ovid's .mp. does not.")
            return ["tw"]
        if term.tag == "jw":
            self.mark(term, "PubMed cannot search the words of journals' titles alone, so [all] is used.")
            return ["all"]
        if "hw" in parts:
            self.mark(term, "PubMed cannot search the words of headings alone, so [tw] is used.")
            return ["tw", *(["tt"] if "tt" in parts else [])]
        if "ab" not in parts:
            return parts if term.tag in JOINED_TAGS else [term.tag]
        if more := [
            name for part, name in (("ti", "titles"), ("ot", "authors' keywords")) if part not in parts
        ]:
            self.mark(term, f"PubMed's nearest field, [tiab], also covers {' and '.join(more)}.")
        return ["tiab", *(["tt"] if "tt" in parts else [])]

    def _check_stem(self, text: str, term: Term) -> None:
        if "*" in re.sub(r"[^\w*]", "", text)[:SHORTEST_PUBMED_STEM]:
            self.mark(
                term,
                f"PubMed ignores a wildcard after fewer than {SHORTEST_PUBMED_STEM} letters. List the words.",
            )

    def _pattern(self, pattern: Pattern, term: Term) -> Node:
        """`term` gives the tag and the place."""
        if isinstance(pattern, Either):
            return joined(Operator.OR, [self._pattern(option, term) for option in pattern.options])
        if runs := _as_phrases(pattern):
            return joined(Operator.OR, [found for run in runs for found in self._phrase(run, term)])
        assert isinstance(pattern, Near)
        lefts, rights = _as_phrases(pattern.left), _as_phrases(pattern.right)
        pairs = [left + right for left, right in product(lefts, rights)]
        if not 0 < len(pairs) <= _MOST_COMBINATIONS or any(
            word != stem(word) for pair in pairs for word in pair
        ):
            reason = (
                "is for a few plain words"
                if all(word == stem(word) for pair in pairs for word in pair)
                else "takes no wildcards"
            )
            self.mark(term, f"PubMed's proximity {reason}, so adj became AND, which finds more.")
            return joined(
                Operator.AND, [self._pattern(pattern.left, term), self._pattern(pattern.right, term)]
            )
        if any(len(pair) > 2 for pair in pairs):
            self.mark(term, "PubMed's proximity does not keep a phrase together, so it finds more.")
        if term.tag not in PROXIMITY_TAGS:
            self.mark(term, "PubMed has no proximity in these fields, so only [tiab] is searched.")
        tag = term.tag if term.tag in PROXIMITY_TAGS else "tiab"
        close = [replace(term, text=" ".join(pair), tag=tag, distance=pattern.within - 1) for pair in pairs]
        return joined(Operator.OR, close)

    def _phrase(self, words: tuple[str, ...], term: Term) -> list[Term]:
        texts = [""]
        for number, word in enumerate(words):
            is_early = len("".join(words[:number]) + stem(word)) < SHORTEST_PUBMED_STEM and len(texts) == 1
            texts = [
                f"{text} {form}".lstrip() for text in texts for form in self._spellings(word, is_early, term)
            ]
        for text in texts:
            self._check_stem(text, term)
        return [replace(term, text=text, quoted=True) for text in texts]

    def _spellings(self, word: str, is_early: bool, term: Term) -> list[str]:
        """`is_early` is where PubMed would ignore a wildcard."""
        if not re.search("[?#]", word):
            return [word]
        if is_early and (found := self.lookups.spellings(word)):
            self.mark(
                term, "PubMed has no wildcard for one letter, so the spellings in your index are listed."
            )
            return list(found)
        self.mark(term, "PubMed has no wildcard for one letter. * stands for any number, and finds more.")
        return [re.sub("[?#*]+", "*", word)]


def _as_phrases(pattern: Pattern) -> list[tuple[str, ...]]:
    """Empty unless a few phrases say exactly the same."""
    if isinstance(pattern, Phrase):
        return [pattern.words]
    if isinstance(pattern, Either):
        found = [_as_phrases(option) for option in options(pattern)]
        return [run for runs in found for run in runs] if all(found) else []
    lefts, rights = _as_phrases(pattern.left), _as_phrases(pattern.right)
    if pattern.within > 1 or len(lefts) * len(rights) > _MOST_COMBINATIONS:
        return []
    orders = [*product(lefts, rights), *(product(rights, lefts) if pattern.within else ())]
    return [first + second for first, second in orders]
