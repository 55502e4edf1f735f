"""Examples of one kind, as the models read them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.bulk_features import distinct_feature_rows, feature_rows
from indexer.features import Stream
from indexer.pmids import Pmids
from indexer.records.record import Record, Section
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.stream import FeatureRows

_LONGEST_TITLE = 300  # characters
_FIRST_LINE = re.compile(rf".{{1,{_LONGEST_TITLE}}}$", re.MULTILINE)
_FIRST_SENTENCE = re.compile(rf".{{1,{_LONGEST_TITLE}}}?[.?!](?=\s)")


@dataclass(frozen=True)
class ExampleSet:
    pmids: Pmids  # in the snapshot
    texts: Sequence[Record] = ()  # not in the snapshot, so their PMIDs mean nothing

    def __len__(self) -> int:
        return len(self.pmids) + len(self.texts)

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
    known = (snapshot.frequencies(Stream.DEFAULT, keys) > 0)[places]
    return np.diff(np.concatenate(([0], np.cumsum(known)))[rows.offsets]) > 0
