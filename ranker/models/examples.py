"""Examples of one kind, as the models read them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.bulk_features import distinct_feature_rows, feature_rows
from indexer.features import NO_ABSTRACT_KEY, Stream
from indexer.pmids import Pmids
from indexer.records.record import Record, Section
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.stream import FeatureRows
from ranker.questions.question import Term, is_question, read_question, text_of

_LONGEST_TITLE = 300  # characters
_MOST_QUESTIONS = 3
_FIRST_LINE = re.compile(rf".{{1,{_LONGEST_TITLE}}}$", re.MULTILINE)
_FIRST_SENTENCE = re.compile(rf".{{1,{_LONGEST_TITLE}}}?[.?!](?=\s)")


@dataclass(frozen=True)
class ExampleSet:
    pmids: Pmids  # in the snapshot
    texts: Sequence[Record] = ()  # not in the snapshot, so their PMIDs mean nothing
    questions: Sequence[
        Sequence[Term]
    ] = ()  # the terms of the first texts, where those were read as questions

    def __len__(self) -> int:
        return len(self.pmids) + len(self.texts)

    @property
    def terms(self) -> list[Term]:
        return [term for question in self.questions for term in question]

    @property
    def is_all_questions(self) -> bool:
        return len(self.questions) == len(self)

    def only(self, places: NDArray[np.intp]) -> "ExampleSet":
        """The examples at these rising places among the records and then the texts."""
        texts = (places[places >= len(self.pmids)] - len(self.pmids)).tolist()
        return ExampleSet(
            self.pmids[places[places < len(self.pmids)]],
            [self.texts[place] for place in texts],
            [self.questions[place] for place in texts if place < len(self.questions)],
        )

    def with_questions_read(self, snapshot: Snapshot) -> "ExampleSet":
        """Many short texts are the titles of references, and between them they have the synonyms."""
        short = [text for text in self.texts if is_question(text)]
        if not 0 < len(short) <= _MOST_QUESTIONS:
            return self
        questions = [read_question(snapshot, text_of(text)) for text in short]
        return ExampleSet(self.pmids, sorted(self.texts, key=is_question, reverse=True), questions)

    def features(self, snapshot: Snapshot, stream: Stream) -> FeatureRows:
        """A row for each record, then for each text."""
        rows = snapshot.features(stream, self.pmids)
        if not self.texts:
            return rows
        texts = self.text_features(stream)
        offsets = np.concatenate((rows.offsets[:-1], texts.offsets + len(rows.keys)))
        return FeatureRows(offsets, np.concatenate((rows.keys, texts.keys)))

    def text_features(self, stream: Stream) -> FeatureRows:
        return distinct_feature_rows(self.texts, stream)


NO_EXAMPLES = ExampleSet(np.empty(0, np.uint32))


def text_record(text: str) -> Record:
    """A short first line serves as the title, or else the first sentence."""
    text = text.strip()
    title = _FIRST_LINE.match(text) or _FIRST_SENTENCE.match(text)
    end = title.end() if title else 0
    rest = text[end:].strip()
    return Record(0, title=text[:end].strip(), sections=[Section(rest)] if rest else [])


def has_known_feature(snapshot: Snapshot, texts: Sequence[Record]) -> NDArray[np.bool_]:
    """Whether each text shares anything with a record of the snapshot."""
    if not texts:
        return np.zeros(0, bool)
    rows = feature_rows(texts, Stream.DEFAULT)
    keys, places = np.unique(rows.keys, return_inverse=True)
    known = ((snapshot.frequencies(Stream.DEFAULT, keys) > 0) & (keys != NO_ABSTRACT_KEY))[places]
    is_known = np.diff(np.concatenate(([0], np.cumsum(known)))[rows.offsets]) > 0
    for number in np.flatnonzero(~is_known)[:_MOST_QUESTIONS].tolist():  # it may be known by other words
        is_known[number] = is_question(texts[number]) and bool(
            read_question(snapshot, text_of(texts[number]))
        )
    return is_known
