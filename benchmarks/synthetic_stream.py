"""A synthetic snapshot of any size, in the product's own files, with no search index.

Each row takes its number of features of each type from a real record, and draws them independently by their
real frequencies. Features that the real records hold only once give their share to a Zipf tail with no end.
Rows have no topics, so the best scores stand out less than in real text and the scan can skip less.
A year of daily updates then adds, revises and deletes rows, and the product's compaction tidies up.

Only the rows that `snapshot.sample` can pick as examples have their text stored. That text holds the words
of both streams, so where MScanner reads its examples from it, they have about twice the features of their
rows. Some counts then fall below zero, and numpy may warn. A real record's text and row agree.
"""

import shutil
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.common import PLAIN_WORDS, cache_folder, demo_library
from indexer.build.compaction import FULL_ROWS
from indexer.build.draft import Draft
from indexer.columns.mscanner import MSCANNER
from indexer.features import FeatureType, Keys, Stream, feature_key, named_features
from indexer.kernels import kernel
from indexer.pmids import Pmids, is_member, lowest_hashes
from indexer.records.record import Heading, NamedTerm, Person, Record, Section
from indexer.snapshot.folder import DataFolder, Editions, new_name
from indexer.snapshot.missing_columns import save_column
from indexer.snapshot.segment import Segment, open_files
from indexer.stores.record_store import encode_record, offsets_of, write_records
from indexer.stores.stream import FeatureRows, write_stream
from indexer.stores.stream_build import build_stream
from indexer.threads import map_in_threads
from medsift.cli.common import progress_bar
from medsift.library import Library

DAYS = 365
# A day's share of all records. At 40 million that is 4,000 new, 12,000 revised and 100 deleted.
NEW_SHARE, REVISED_SHARE, DELETED_SHARE = 1e-4, 3e-4, 2.5e-6
ROWS_WITH_TEXT = 5_000
_TAIL_EXPONENT = 4 / 3  # Zipf's exponent that makes the vocabulary grow as records ** 0.75
_TABLE_SIZE = 1 << 22


@dataclass
class _Vocabulary:
    """One feature type. Numbers past the real names are in the tail."""

    kind: FeatureType
    names: list[str]
    keys: Keys
    table: NDArray[np.int32]  # a uniform pick from it is a draw; -1 stands for the tail
    draws: NDArray[np.int64]  # for each real record

    def name(self, number: int) -> str:
        if number < len(self.names):
            return self.names[number]
        return f"x{number}x" if self.kind in (FeatureType.WORD, FeatureType.TITLE) else f"X{number}x"

    def draw(self, count: int, random: np.random.Generator) -> tuple[NDArray[np.int64], Keys]:
        numbers = self.table[random.integers(_TABLE_SIZE, size=count, dtype=np.int32)].astype(np.int64)
        in_tail = np.flatnonzero(numbers < 0)
        keys = self.keys[numbers]
        ranks = len(self.names) * (1 + random.pareto(_TAIL_EXPONENT - 1, len(in_tail)))
        numbers[in_tail] = np.minimum(ranks, 1e18)
        distinct, places = np.unique(numbers[in_tail], return_inverse=True)
        keys[in_tail] = np.array(
            [feature_key(self.kind, self.name(n)) for n in distinct.tolist()], np.uint64
        )[places]
        return numbers, keys


def _vocabularies() -> dict[FeatureType, _Vocabulary]:
    snapshot = demo_library().snapshot()
    seen: dict[FeatureType, Counter[str]] = {kind: Counter() for kind in FeatureType}
    lengths = np.zeros((len(FeatureType), snapshot.size), np.int64)
    for row, record in enumerate(snapshot.records(snapshot.pmids())):
        kinds = []
        for stream in Stream:
            for kind, name in named_features(record, stream, version=PLAIN_WORDS).values():
                seen[kind][name] += 1
                kinds.append(kind)
        lengths[:, row] = np.bincount(kinds, minlength=len(FeatureType))
    vocabularies = {}
    for kind, counts in seen.items():
        names = [name for name, count in counts.most_common() if count > 1]
        shares = np.array([counts[name] for name in names]) / snapshot.size
        # Draws repeat within a row, so a common feature needs a higher rate to reach its share.
        rates = np.append(-np.log1p(-shares), (len(counts) - len(names)) / snapshot.size)
        table = np.searchsorted(np.cumsum(rates) / rates.sum(), (np.arange(_TABLE_SIZE) + 0.5) / _TABLE_SIZE)
        vocabularies[kind] = _Vocabulary(
            kind,
            names,
            np.array([feature_key(kind, name) for name in names], np.uint64),
            np.where(table < len(names), table, -1).astype(np.int32),
            np.rint(lengths[kind] * rates.sum() / lengths[kind].mean()).astype(np.int64),
        )
    return vocabularies


@kernel
def _deal(keys: Keys, lengths: NDArray[np.int64], cursors: NDArray[np.int64], out: Keys) -> None:
    taken = 0
    for row, length in enumerate(lengths):
        out[cursors[row] : cursors[row] + length] = keys[taken : taken + length]
        cursors[row] += length
        taken += length


def _record(pmid: int, names: dict[FeatureType, list[str]]) -> Record:
    word, title, mesh, w, m, q, issn, authors = (names[kind] for kind in FeatureType)
    return Record(
        pmid,
        title=" ".join(title),
        sections=[Section(" ".join(word + w))],
        mesh=[
            *(Heading("", name) for name in mesh + m),
            Heading("", "", qualifiers=[NamedTerm("", name) for name in q]),
        ],
        issn=issn[0] if issn else "",
        authors=[Person(last=name) for name in authors],
    )


class _Grower:
    def __init__(self, folder: DataFolder, with_text: Pmids) -> None:
        self._folder = folder
        self._with_text = with_text
        self._vocabularies = _vocabularies()

    def segment(self, pmids: Pmids, seed: int) -> Segment:
        name, random = new_name(), np.random.default_rng(seed)
        models = random.integers(len(self._vocabularies[FeatureType.WORD].draws), size=len(pmids))
        texts: dict[int, dict[FeatureType, list[str]]] = {
            row: {} for row in np.flatnonzero(is_member(pmids, self._with_text)).tolist()
        }
        for stream in Stream:
            lengths = {kind: self._vocabularies[kind].draws[models] for kind in stream.types}
            offsets = offsets_of(np.sum(list(lengths.values()), axis=0))
            keys, cursors = np.empty(offsets[-1], np.uint64), offsets.copy()
            for kind, counts in lengths.items():
                vocabulary, starts = self._vocabularies[kind], offsets_of(counts)
                numbers, drawn = vocabulary.draw(starts[-1], random)
                _deal(drawn, counts, cursors, keys)
                for row, names in texts.items():
                    names[kind] = list(map(vocabulary.name, numbers[starts[row] : starts[row + 1]].tolist()))
            built = build_stream(stream, FeatureRows(offsets, keys))
            if stream is Stream.DEFAULT:
                write_stream(self._folder.stream_file(name), built)
            else:
                save_column(self._folder, name, MSCANNER, built._asdict())
        encoded = [b'{"pmid":%d}' % pmid for pmid in pmids.tolist()]
        for row, names in texts.items():
            encoded[row] = encode_record(_record(int(pmids[row]), names))
        write_records(self._folder.records_file(name), encoded, {"pmid": pmids})
        return Segment.all_live(open_files(self._folder, name))


def synthetic_library(records: int) -> Library:
    """Kept between runs. All of PubMed's size takes about 30 GB."""
    library = Library(cache_folder(f"stream-{records}"))
    if not library.snapshot().size:
        shutil.rmtree(library.path, ignore_errors=True)
        library.path.mkdir()
        _grow(library.folder, records)
    return Library(library.path)


def _grow(folder: DataFolder, records: int) -> None:
    new, revised, deleted = (
        int(np.ceil(share * records)) for share in (NEW_SHARE, REVISED_SHARE, DELETED_SHARE)
    )
    baseline = records - DAYS * (new - deleted)
    pmids = np.arange(1, baseline + DAYS * new + 1, dtype=np.uint32)
    folder.create()
    grower, draft = (
        _Grower(folder, lowest_hashes(pmids, ROWS_WITH_TEXT, 0)),
        Draft.create(folder, "synthetic"),
    )
    random = np.random.default_rng(0)
    with progress_bar("Growing the stream") as progress:

        def baseline_segment(start: int) -> Segment:
            progress.update(start, 2 * baseline, "baseline")
            return grower.segment(pmids[start : min(start + FULL_ROWS, baseline)], DAYS + start)

        draft.state = replace(
            draft.state, segments=tuple(map_in_threads(baseline_segment, range(0, baseline, FULL_ROWS)))
        )
        for day in range(DAYS):
            progress.update(DAYS + day, 2 * DAYS, "daily updates")
            segments, touched = _withdraw(draft.state.segments, revised + deleted, random)
            todays = np.concatenate((touched[deleted:], pmids[baseline + day * new :][:new]))
            draft.state = replace(draft.state, segments=(*segments, grower.segment(todays, day)))
            draft.compact(tidy=True)
            names = [segment.files.name for segment in draft.state.segments]
            keep = {*map(folder.records_file, names), *map(folder.stream_file, names)}
            keep |= {folder.column_file(name, MSCANNER.name) for name in names}
            folder.sweep(folder.records, folder.streams, folder.columns, keep=keep)
    draft.commit()
    draft.close(finish_merges=True)
    folder.set_editions(Editions(current=draft.edition))


def _withdraw(
    segments: tuple[Segment, ...], count: int, random: np.random.Generator
) -> tuple[list[Segment], Pmids]:
    shares = random.multivariate_hypergeometric([segment.live_count for segment in segments], count)
    changed, pmids = [], []
    for segment, share in zip(segments, shares, strict=True):
        rows = random.choice(np.flatnonzero(segment.live()), share, replace=False)
        changed.append(segment.changed(dead=rows.tolist()))
        pmids.append(segment.store.pmids[rows])
    return changed, random.permutation(np.concatenate(pmids))
