"""The features that best sum up the examples, by TF-IDF. The default model's are given as whole names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import groupby, islice

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from indexer.concepts.labels import labelled_names
from indexer.concepts.reader import concept_reader
from indexer.features import (
    Feature,
    FeatureType,
    Keys,
    Stream,
    feature_key,
    key_types,
    named_features,
)
from indexer.pmids import lowest_hashes
from indexer.records.record import Record
from indexer.search.words import phrase_counts
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.record_store import encode_record
from indexer.stores.stream import FeatureRows
from indexer.text import words
from indexer.threads import map_in_threads
from ranker.models.examples import ExampleSet
from ranker.models.model import Counts, Model
from ranker.models.row_memory import RECENT_RECORDS, stored_rows
from ranker.questions.question import text_of
from ranker.questions.word_forms import stem
from ranker.ranking.names import RecordNames, heading_meaning, is_junk, is_telling, meaning

LIMIT = 30
_ENOUGH_SHARED = 10
_NAME_CHOICES = 12
_NAMED_AT_ONCE = 128
_FEATURES_FOR_EACH = 4  # keyword, since many join into one name
_EXAMPLES_READ = 20  # for their names
_MOST_COUNTED = 2_000  # examples, among which a name is counted
_USUAL = 0.6  # of the examples with a word, that must have it within a name for the name to replace it
_LONGEST_RUN = 4  # words
_CHECK_TAG = 0.1  # of all records: a heading as common as Humans names no subject
_EVERYDAY = 0.02  # of all records: a word of any study that is rarer, such as placebo, may be the point

_names_in = lru_cache(5 * _EXAMPLES_READ)(RecordNames)  # most examples stay from one judgement to the next


@dataclass(frozen=True)
class Keyword:
    term: str
    type: str
    tfidf: float
    weight: float
    examples: int  # that have it
    records: int  # others that have it
    is_exact: bool = True  # or else both counts are those of a name's rarest word, and so too high


def tfidf(relevant_counts: Counts, background_counts: Counts, records: int) -> NDArray[np.float64]:
    return relevant_counts * np.log(records / np.maximum(relevant_counts + background_counts, 1))


def keywords(snapshot: Snapshot, model: Model, limit: int = LIMIT) -> list[Keyword]:
    if model.weights.stream is not Stream.DEFAULT:
        return list(islice(_best_features(snapshot, model), limit))
    return map_in_threads(partial(_counted, snapshot, model.examples), whole_names(snapshot, model, limit))


def whole_names(snapshot: Snapshot, model: Model, limit: int = LIMIT) -> list[Keyword]:
    """The default model's keywords, before the names among them are counted."""
    reader, examples = concept_reader(snapshot.folder.path), model.examples
    parts = [array.tobytes() for array in (model.weights.keys, model.weights.values, examples.pmids)]
    digest = xxh3_128_digest(b"".join([*parts, *map(encode_record, examples.texts)]))
    return snapshot.cached(("keywords", digest, reader, limit), lambda: _joined_up(snapshot, model, limit))


def theme_name(snapshot: Snapshot, model: Model) -> str:
    """Three of its keywords that share no word, with those of its titles first."""
    is_default = model.weights.stream is Stream.DEFAULT
    best = (
        whole_names(snapshot, model)[:_NAME_CHOICES]
        if is_default
        else keywords(snapshot, model, _NAME_CHOICES)
    )
    titles = [_stems(record.title) for record in _some_examples(snapshot, model.examples)]
    best.sort(key=lambda each: -each.tfidf * (1 + sum(_stems(each.term) <= title for title in titles)))
    chosen, used = [], set[str]()
    for keyword in best:
        if used.isdisjoint(_stems(keyword.term)):
            chosen.append(keyword.term)
            used |= _stems(keyword.term)
    return "; ".join(chosen[:3]) or "No keywords"


def _stems(text: str) -> set[str]:
    return set(map(stem, words(text)))


def _some_examples(snapshot: Snapshot, examples: ExampleSet) -> list[Record]:
    pmids = lowest_hashes(examples.pmids, _EXAMPLES_READ, seed=0)
    return [*RECENT_RECORDS.of(stored_rows(snapshot, pmids)), *examples.texts][:_EXAMPLES_READ]


def _best_features(snapshot: Snapshot, model: Model) -> Iterator[Keyword]:
    weights = model.weights
    scores = tfidf(model.relevant_counts, model.background_counts, model.relevant + model.background)
    # A title word is a word too, and a feature of no other record leads nowhere.
    useful = (scores > 0) & (model.background_counts > 0)
    if (is_title := key_types(weights.keys) == FeatureType.TITLE).sum() < len(is_title):
        useful &= ~is_title
    # Among a few examples, the rare words of just one would crowd out what they have in common.
    shared = useful & (model.relevant_counts > 1)
    if weights.stream is Stream.DEFAULT and shared.sum() >= _ENOUGH_SHARED:
        useful = shared
    places = np.flatnonzero(useful)
    places = places[np.argsort(-scores[places], kind="stable")]
    named = feature_names(snapshot, weights.stream, model.examples, weights.keys[places])
    for place, feature in zip(places, named, strict=True):
        if not is_junk(feature):
            counts = int(model.relevant_counts[place]), int(model.background_counts[place])
            yield Keyword(
                feature.name, feature.type.label, float(scores[place]), float(weights.values[place]), *counts
            )


def _joined_up(snapshot: Snapshot, model: Model, limit: int) -> list[Keyword]:
    """Each concept once, in the place of its best feature."""
    reader = concept_reader(snapshot.folder.path)
    best = list(islice(_best_features(snapshot, model), _FEATURES_FOR_EACH * limit))
    texts = [_names_in(reader, text_of(record)) for record in _some_examples(snapshot, model.examples)]
    parts = {each: " ".join(words(each.term)) for each in best if each.type != FeatureType.MESH.label}
    leading = [part for part in list(parts.values())[: 2 * limit] if " " in part or is_telling(part)]
    runs = _shared_runs(texts, set(" ".join(leading).split()))
    found: dict[str, Keyword] = {}
    for keyword in best:
        if not (part := parts.get(keyword)):
            if keyword.records > max(_CHECK_TAG * model.background, _MOST_COUNTED):
                continue
            key = heading_meaning(reader, keyword.term)
        else:
            name = _usual_name(texts, runs, part)
            if not is_telling(name) and (" " in name or keyword.records > _EVERYDAY * model.background):
                continue
            if " " in name:
                written = next((text.as_written(name) for text in texts if text.has(name)), keyword.term)
                keyword = replace(keyword, term=written, is_exact=False)
            key = meaning(reader, name)
        first = found.setdefault(stem(key), keyword)
        if first is not keyword and first.term == keyword.term:
            found[stem(key)] = replace(first, weight=first.weight + keyword.weight)
    names = [f" {each.term} " for each in found.values()]
    is_cut_short = (  # as `forced expiratory` is
        " " in each.term
        and not reader.ui_of(" ".join(words(each.term)))
        and not labelled_names(each.term)
        and any(name.startswith(f" {each.term} ") and len(name) > len(each.term) + 2 for name in names)
        for each in found.values()
    )
    return [each for each, is_short in zip(found.values(), is_cut_short, strict=True) if not is_short][:limit]


def _shared_runs(texts: Sequence[RecordNames], wanted: set[str]) -> list[str]:
    """Keywords that stand side by side in several examples. They are the names that no vocabulary has."""
    counts: Counter[str] = Counter()
    for text in texts:
        runs = [list(run) for is_wanted, run in groupby(text.words, wanted.__contains__) if is_wanted]
        sizes = range(2, _LONGEST_RUN + 2)
        spans = (run[at : at + size] for run in runs for size in sizes for at in range(len(run) - size + 1))
        counts.update(dict.fromkeys(map(" ".join, spans), 1))
    shared = {run: run.split() for run, count in counts.items() if count > 1}
    copied = [run for run, parts in shared.items() if len(parts) > _LONGEST_RUN]  # a sentence, and no name
    return [
        run
        for run, parts in shared.items()
        if len(parts[0] + parts[-1]) > 3
        and not any(counts[longer] == counts[run] and f" {run} " in f" {longer} " for longer in copied)
    ]


def _usual_name(texts: Sequence[RecordNames], runs: list[str], part: str) -> str:
    """The longest name that most examples with these words have them in, or else the words themselves."""
    having = [text for text in texts if text.has(part)]

    def holding(names: Iterable[str], inner: str) -> list[str]:
        enough = (name for name in names if sum(text.has(name) for text in having) >= _USUAL * len(having))
        return sorted((name for name in enough if f" {inner} " in f" {name} "), key=lambda n: -n.count(" "))

    known = Counter(name for text in having for name in text.names_with(part))
    spelt_out = [name for name, _ in known.most_common(1) if f" {part} " not in f" {name} "]
    name = next(iter(spelt_out or holding(known, part)), part)
    return (
        name if name != part and is_telling(name) else next(iter(holding(runs, name) if having else ()), name)
    )


def _counted(snapshot: Snapshot, examples: ExampleSet, keyword: Keyword) -> Keyword:
    if keyword.is_exact:
        return keyword
    name = words(keyword.term)
    keys = np.array([feature_key(FeatureType.WORD, word) for word in name], np.uint64)
    sizes = [size for size in snapshot.frequencies(Stream.DEFAULT, keys).tolist() if size]
    rarest = min(sizes, default=keyword.examples + keyword.records)
    if len(examples) > _MOST_COUNTED or not (counts := phrase_counts(snapshot, name, examples.pmids, rarest)):
        return replace(keyword, records=max(rarest - keyword.examples, 0))
    in_texts = sum(f" {' '.join(name)} " in f" {' '.join(words(text_of(text)))} " for text in examples.texts)
    return replace(keyword, examples=counts[0] + in_texts, records=counts[1], is_exact=True)


def feature_names(snapshot: Snapshot, stream: Stream, examples: ExampleSet, keys: Keys) -> Iterator[Feature]:
    """Name each key in turn. The stream holds no names, so this reads examples that have the keys."""
    rows = examples.features(snapshot, stream)
    indexed = len(examples.pmids)
    for start in range(0, len(keys), _NAMED_AT_ONCE):
        wanted = keys[start : start + _NAMED_AT_ONCE]
        names: dict[int, Feature] = {}
        holders = _few_holders(rows, wanted)
        texts = [examples.texts[holder - indexed] for holder in holders[holders >= indexed]]
        for record in (*snapshot.records(examples.pmids[holders[holders < indexed]]), *texts):
            names |= named_features(record, stream)
        yield from (names[key] for key in wanted.tolist())


def _few_holders(rows: FeatureRows, keys: Keys) -> NDArray[np.intp]:
    """Rows that have all the keys between them: for each key, the row with it that has the most of them."""
    places = np.flatnonzero(np.isin(rows.keys, keys))
    holders = np.searchsorted(rows.offsets, places, "right") - 1
    richest_first = np.argsort(-np.bincount(holders)[holders], kind="stable")
    _, firsts = np.unique(rows.keys[places[richest_first]], return_index=True)
    return np.unique(holders[richest_first[firsts]])
