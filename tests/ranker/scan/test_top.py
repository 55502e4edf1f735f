"""The kernel against plain numpy."""

import numpy as np
import pytest

from indexer.features import NO_ABSTRACT_KEY, FeatureType, Stream, key_types, named_features
from indexer.stores.array_file import ArrayFile
from indexer.stores.record_store import offsets_of
from indexer.stores.stream import (
    SPARSE_SKIP,
    FeatureRows,
    count_features,
    open_stream,
    pack_bits,
    write_stream,
)
from indexer.stores.stream_build import build_stream, merge_streams
from ranker.models import first_stage, mscanner
from ranker.models.examples import ExampleSet
from ranker.scan.kernel import HIGHEST_RESULT, LOWEST_RESULT, scan_segment, unpack
from ranker.scan.shapes import measure_rows
from ranker.scan.top import eligible_rows, scorer_of, top_scores
from ranker.scan.weights import SCALE, Weights, to_fixed

NONE = np.empty(0, np.uint32)


def plain_top(weights, rows, pmids, eligible, limit):
    owners = np.repeat(np.arange(len(pmids)), np.diff(rows.offsets))
    sums = np.bincount(owners, to_fixed(weights.of(rows.keys)), len(pmids))
    if weights.by_length:
        has_mesh = np.bincount(owners, key_types(rows.keys) == FeatureType.MESH, len(pmids)) > 0
        is_bare = np.bincount(owners, rows.keys == NO_ABSTRACT_KEY, len(pmids)) > 0
        lifts = np.where(has_mesh, 1, weights.without_mesh) * np.where(is_bare, weights.without_abstract, 1)
        sums *= lifts / np.sqrt(np.diff(rows.offsets) + 100)
    sums = np.floor(sums)[eligible]
    order = np.lexsort((pmids[eligible], -sums))[:limit]
    return pmids[eligible][order].tolist(), (sums[order] / SCALE + weights.offset).tolist()


@pytest.fixture(scope="module")
def real(real_library):
    snapshot = real_library.snapshot()
    pmids = snapshot.pmids()
    return snapshot, pmids, {stream: snapshot.features(stream, pmids) for stream in Stream}


@pytest.mark.parametrize("stream", Stream)
def test_the_stream_holds_each_records_features(real, stream):
    snapshot, pmids, rows = real
    offsets, keys = rows[stream]
    for row in range(0, len(pmids), 101):
        expected = named_features(snapshot.record(int(pmids[row])), stream)
        assert sorted(keys[offsets[row] : offsets[row + 1]].tolist()) == sorted(expected)
    distinct, counts = np.unique(keys, return_counts=True)
    assert np.array_equal(snapshot.frequencies(stream, distinct), counts)
    assert set(distinct[counts >= 0.001 * len(pmids)]) <= set(snapshot.census(stream).frequent_keys(0.001))


def test_a_few_rows_come_from_the_text_and_are_the_same(real):
    snapshot, pmids, _ = real
    few = np.array([pmids[-1], 7, pmids[0], pmids[-1]], np.uint32)
    stored, read = snapshot.stored_features(Stream.MSCANNER, few), snapshot.features(Stream.MSCANNER, few)
    assert read.offsets.tolist() == stored.offsets.tolist() and read.offsets[1] == read.offsets[2] > 0
    rows = np.split(stored.keys, stored.offsets[1:-1])
    assert read.keys.tolist() == [key for row in rows for key in sorted(row.tolist())]


@pytest.mark.parametrize("count", [1, 10, 2_000])
@pytest.mark.parametrize("stream", Stream)
def test_real_models_rank_as_plain_numpy_does(real, stream, count):
    snapshot, pmids, rows = real
    examples = snapshot.sample(count, seed=count)
    model = (
        first_stage.train(snapshot, ExampleSet(examples), ExampleSet(NONE))
        if stream is Stream.DEFAULT
        else mscanner.train(snapshot, ExampleSet(examples))
    )
    found = top_scores(snapshot, model.weights, 1_000, eligible_rows(snapshot, hidden=[examples]))
    expected = plain_top(model.weights, rows[stream], pmids, ~np.isin(pmids, examples), 1_000)
    assert (found.pmids.tolist(), found.scores.tolist()) == expected
    assert model.weights.score(snapshot.features(stream, found.pmids)).tolist() == expected[1]


def test_limits_subsets_and_the_minimum_score(real):
    snapshot, pmids, rows = real
    weights = first_stage.train(snapshot, ExampleSet(snapshot.sample(3)), ExampleSet(NONE)).weights
    within, exclude = pmids[::3], pmids[::5]
    eligible = np.isin(pmids, within) & ~np.isin(pmids, exclude)
    ranked, scores = plain_top(weights, rows[Stream.DEFAULT], pmids, eligible, None)
    chosen = eligible_rows(snapshot, [within], [exclude[:100], exclude[100:]])
    for limit in (0, 1, 7, None):
        assert top_scores(snapshot, weights, limit, chosen).pmids.tolist() == ranked[:limit]
    above = top_scores(snapshot, weights, None, chosen, min_score=scores[40])
    assert above.scores.tolist() == [score for score in scores if score >= scores[40]]
    for last in (40, len(ranked) - 20):  # the second is among many ties
        page = top_scores(snapshot, weights, 10, chosen, after=(ranked[last], scores[last]))
        assert page.pmids.tolist() == ranked[last + 1 : last + 11]
    assert not len(top_scores(snapshot, weights, 10, eligible_rows(snapshot, [NONE])).pmids)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A merged segment with gaps past 16 bits, rare features, empty rows and tallies past a byte."""
    random = np.random.default_rng(0)
    vocabulary = random.integers(2**60, size=90_000, dtype=np.uint64) << np.uint64(4)
    vocabulary |= random.integers(3, size=len(vocabulary), dtype=np.uint64)
    vocabulary[3] = NO_ABSTRACT_KEY
    lengths = random.integers(9, size=160_000)
    lengths[random.integers(len(lengths), size=20)] = 3_000
    owners = np.repeat(np.arange(len(lengths)), lengths)
    numbers = (len(vocabulary) ** random.random(len(owners))).astype(np.int64)
    numbers[(owners < 80_000) & (numbers == 1)] = 2  # a frequent feature that starts late
    owners, numbers = np.divmod(np.unique(owners << 20 | numbers), 1 << 20)
    rows = FeatureRows(offsets_of(np.bincount(owners, minlength=len(lengths))), vocabulary[numbers])

    def stored(segment):
        path = tmp_path_factory.mktemp("stream") / "segment"
        write_stream(path, segment)
        return open_stream(ArrayFile(path))

    whole = stored(build_stream(Stream.DEFAULT, rows))
    halves = np.array_split(np.arange(len(lengths)), 2)
    segment = stored(merge_streams(Stream.DEFAULT, [(whole, half) for half in halves]))
    assert (segment.sparse_gaps == SPARSE_SKIP).any() and len(segment.overflows) and len(segment.rare_rows)
    return segment, rows, vocabulary


@pytest.mark.parametrize("seed", range(15))
def test_any_weights_and_any_levels_give_the_exact_answer(awkward, seed):
    segment, rows, vocabulary = awkward
    random = np.random.default_rng(seed)
    size = len(rows.offsets) - 1
    keys = np.unique(vocabulary[(len(vocabulary) ** random.random(4 ** (seed % 9))).astype(int)])
    # Rounded weights make many ties.
    values = random.normal(seed % 4, 3, len(keys)).round(seed % 3)
    by_length = seed % 5 > 0
    weights = Weights(Stream.DEFAULT, keys, values, 0, by_length, *(1 + by_length * random.random(2)))
    shapes = measure_rows(segment) if by_length else np.zeros(size, np.uint16)
    pmids, eligible = random.permutation(size).astype(np.uint32) + 1, random.random(size) < 0.9
    pmids.flags.writeable = False
    limit, sums = int(random.choice([1, 50, 5_000])), np.zeros(size, np.int32)
    cost = float(random.choice([0.01, 0.3, 100]))
    arguments = (
        pack_bits(eligible),
        shapes,
        scorer_of(weights),
        cost,
        LOWEST_RESULT,
        HIGHEST_RESULT,
        limit,
        sums,
    )
    found, scores = unpack(np.sort(scan_segment(segment, pmids, *arguments)[0])[::-1][:limit])
    assert (found.tolist(), (scores / SCALE).tolist()) == plain_top(weights, rows, pmids, eligible, limit)
    assert not sums.any()


def test_counts_of_known_and_unknown_keys(awkward):
    segment, rows, vocabulary = awkward
    distinct, counts = np.unique(rows.keys, return_counts=True)
    expected = dict(zip(distinct.tolist(), counts.tolist(), strict=True))
    keys = np.concatenate((vocabulary, np.array([0, 2**64 - 1], np.uint64)))
    everything = pack_bits(np.ones(len(rows.offsets) - 1, bool))
    found = count_features(segment, keys, everything, segment.common_counts.copy())
    assert found.tolist() == [expected.get(key, 0) for key in keys.tolist()]


@pytest.mark.parametrize("size", [1, 7, 5_000])
def test_weights_are_looked_up_as_a_dictionary_would(size):
    chance = np.random.default_rng(size)
    keys = chance.integers(0, 2**64, 2 * size, np.uint64)
    held = np.sort(keys[:size])
    plain = dict(zip(held.tolist(), chance.normal(size=size).tolist(), strict=True))
    weights = Weights(Stream.DEFAULT, held, np.array(list(plain.values())))
    asked = chance.choice(keys, 3 * size)
    assert weights.of(asked).tolist() == [plain.get(key, 0.0) for key in asked.tolist()]
