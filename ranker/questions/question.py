"""Read a question as terms to look for, each with all the wordings that count for it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import log

from indexer.concepts.labels import LabelledName, label_spellings, labelled_names
from indexer.concepts.reader import Mention, concept_reader, word_orders
from indexer.features import WORD_TYPES, FeatureType, feature_key, is_default_word
from indexer.query.english import forms
from indexer.records.record import Record
from indexer.search.abbreviations import long_forms
from indexer.snapshot.snapshot import Snapshot
from indexer.text import located_words, words
from ranker.questions.word_forms import records_with, used_forms

LONGEST_QUESTION = 50  # words; an abstract names its subject in enough ways by itself
NAME_IMPORTANCE = 0.5  # of a name of several words, which also count singly
_ARTICLE = re.compile(r"(?<=\w )a\b")
_USUAL_LABEL = 0.02  # of the records with the word before it


@dataclass
class Term:
    """A word or a name of the question. All its texts are folded words."""

    wordings: list[str]
    records: int  # about how many have it
    importance: float = 1.0
    # What stands for it in the stream, which knows no phrases: features, each with its share of the term.
    cues: dict[int, float] = field(default_factory=dict)

    def weight(self, corpus_size: int) -> float:
        """BM25's inverse document frequency."""
        return self.importance * log(1 + (max(corpus_size - self.records, 0) + 0.5) / (self.records + 0.5))

    def add_cues(self, names: Iterable[str]) -> None:
        for name in names:
            parts = list(filter(is_default_word, name.split()))
            for key in (feature_key(kind, part) for part in parts for kind in WORD_TYPES):
                self.cues[key] = max(self.cues.get(key, 0), 1 / len(parts))


def text_of(record: Record) -> str:
    return "\n".join(filter(None, [record.title, record.abstract_body, *record.keywords]))


def is_question(record: Record) -> bool:
    text = text_of(record)
    return len(text) < 20 * LONGEST_QUESTION and len(words(text)) <= LONGEST_QUESTION


def read_question(snapshot: Snapshot, text: str) -> list[Term]:
    """Terms that no record has in any wording are left out."""
    key = ("question", text, concept_reader(snapshot.folder.path))
    return snapshot.cached(key, lambda: [term for term in _Reading(snapshot, text).terms() if term.records])


def feature_weights(snapshot: Snapshot, terms: Sequence[Term]) -> Counter[int]:
    """For the scan, by feature key."""
    weights: Counter[int] = Counter()
    for term in terms:
        weight = term.weight(snapshot.prior_size)
        weights.update({key: share * weight for key, share in term.cues.items()})
    return weights


class _Reading:
    def __init__(self, snapshot: Snapshot, text: str) -> None:
        self._snapshot, self._text = snapshot, text
        self._reader = concept_reader(snapshot.folder.path)
        self._words: dict[str, Term] = {}
        for word, used in used_forms(snapshot, filter(is_default_word, words(text))).items():
            self._words[word] = term = Term(list(used), sum(used.values()))
            term.add_cues(used)

    def terms(self) -> Iterator[Term]:
        found = dict(self._labels())
        # A letter can pair with either neighbour. Usage tells `vitamin D` from `D supplements`.
        overlapping = (pair for pair in pairwise(found) if pair[1].start < pair[0].end)
        unusual = {min(reversed(pair), key=lambda label: found[label].records) for pair in overlapping}
        labels = {label: term for label, term in found.items() if label not in unusual}
        names = {}
        for word in self._words:
            if spelt_out := long_forms(self._snapshot, word):
                self._add_synonyms(word, spelt_out, self._reader.ui_of(spelt_out[0]))
        for mention in self._reader.read(self._text):
            synonyms = self._add_synonyms(mention.name, mention.spellings, mention.ui)
            if (mention.ui or mention.spellings) and " " in mention.name:
                names[mention.name] = self._name(mention, synonyms, labels)
        # Of `type 1 diabetes` the stream knows `type 1`, and the next word says of what.
        folded, bounds = located_words(self._text)
        following = {bounds[2 * n] - 1: word for n, word in enumerate(folded) if word in self._words}
        for label in labels:
            if label.end in following:
                name = " ".join([*words(label.written), following[label.end]])
                if not any(name in known for known in names):
                    names[name] = self._name(Mention(label.start, label.end, name), [], labels)
        yield from (*self._words.values(), *labels.values(), *names.values())

    def _labels(self) -> Iterator[tuple[LabelledName, Term]]:
        """People type `vitamin a`, so an article is a label too where records often have it as one."""
        sure = labelled_names(self._text)
        for label in labelled_names(_ARTICLE.sub("A", self._text)):
            name, head = label.name, words(label.written)[0]
            counts = Counter(records_with(self._snapshot, FeatureType.WORD, [name, head]))
            if label in sure or (label.name.endswith(" a") and counts[name] >= _USUAL_LABEL * counts[head]):
                cues = {feature_key(kind, name): 1.0 for kind in WORD_TYPES}
                yield label, Term(_wordings([" ".join(words(label.written))]), counts[name], cues=cues)

    def _name(self, mention: Mention, synonyms: list[str], labels: dict[LabelledName, Term]) -> Term:
        parts = [self._words[word] for word in mention.name.split() if word in self._words]
        parts += [term for label, term in labels.items() if mention.start <= label.start < mention.end]
        rarest = min((part.records for part in parts if part.records), default=0)
        return Term(_wordings([mention.name, *synonyms]), rarest, NAME_IMPORTANCE)

    def _add_synonyms(self, name: str, usual: Sequence[str], ui: str) -> list[str]:
        """Let each word of the name be found by the name's synonyms, and give those."""
        synonyms, headings = [*usual, *self._reader.synonyms(ui)], self._reader.names_of(ui)[:1]
        alone = records_with(self._snapshot, FeatureType.WORD, (s for s in synonyms if " " not in s))
        indexed = records_with(self._snapshot, FeatureType.MESH, headings)
        # Most entry terms are seldom used, and their words would lead the scan astray.
        leading = [*usual, *alone, *(name for heading in headings for name in word_orders(heading))]
        for term in (self._words[word] for word in dict.fromkeys(name.split()) if word in self._words):
            own = set(term.wordings)
            term.wordings += _wordings(each for each in synonyms if own.isdisjoint(each.split()))
            term.add_cues(each for each in leading if own.isdisjoint(each.split()))
            term.cues |= {feature_key(FeatureType.MESH, heading): 1.0 for heading in indexed}
            term.records = max([term.records, *alone.values()]) or self._rarest_word(leading, indexed)
        return synonyms

    def _rarest_word(self, names: list[str], indexed: dict[str, int]) -> int:
        """The number of records for a word that they use only by its synonyms."""
        counts = records_with(self._snapshot, FeatureType.WORD, " ".join(names).split())
        return max(indexed.values(), default=0) or min(counts.values(), default=0)


def _wordings(names: Iterable[str]) -> list[str]:
    """Each name in the spellings of its labels, and in the forms of its last word."""
    spelt = (spelling.rpartition(" ") for name in names for spelling in label_spellings(name))
    return list(dict.fromkeys(before + space + form for before, space, last in spelt for form in forms(last)))
