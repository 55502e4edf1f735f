"""Why a record scored as it did."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from indexer.concepts.labels import labelled_names
from indexer.concepts.reader import concept_reader
from indexer.features import Feature, FeatureType, Stream, named_features
from indexer.records.record import Record
from indexer.snapshot.snapshot import Snapshot
from indexer.text import words
from ranker.models.model import Model, Part
from ranker.questions.question import text_of
from ranker.ranking.keywords import whole_names
from ranker.ranking.names import RecordNames, heading_meaning, meaning

_LABEL_SHARE = 0.25  # of a word's weight, that the label beside it must have for the whole name to be given


@dataclass(frozen=True)
class Reason:
    term: str
    type: str  # of its weightiest feature, or that of a `Part`
    weight: float
    wordings: tuple[str, ...] = field(default=(), compare=False)  # in the record's text, as folded words


def reasons(snapshot: Snapshot, model: Model, record: Record) -> list[Reason]:
    """Everything that counts, from the strongest for the record to the strongest against.

    They add up to the record's score, less a base that does not depend on its features. The default model's
    are whole names: each has the weights of its words, its abbreviation and its heading together.
    """
    parts: dict[Part, float] = {}
    if (top := model.shared_top) and (place := top.place_of(record.pmid)) is not None:
        model, parts[Part.THEME] = top.models[top.themes[place]], top.scores[place] - top.own_scores[place]
    weighed = Counter(dict(_first_stage(snapshot, model, record)))
    if (second := model.second) and (row := second.row_of(record.pmid)) is not None:
        features = named_features(record, model.weights.stream, with_qualifiers=True)
        for key, share in second.shares_of(row).items():
            weighed[features[key]] += share  # type: ignore[assignment]
        for wording, share in zip(second.matches.wordings, second.matches.shares[row].tolist(), strict=True):
            weighed[Feature(FeatureType.WORD, wording)] += share
        parts |= {part: values[row] for part, values in second.parts.items()}
    features_weighed = {feature: float(weight) for feature, weight in weighed.items() if weight}
    if model.weights.stream is Stream.DEFAULT:
        found = list(_as_whole_names(snapshot, model, record, features_weighed))
    else:
        found = [_alone(feature, weight) for feature, weight in features_weighed.items()]
    found += [Reason(part.term, part.type, float(weight)) for part, weight in parts.items() if weight]
    return sorted(found, key=lambda reason: (-reason.weight, reason.term))


def _first_stage(snapshot: Snapshot, model: Model, record: Record) -> Iterator[tuple[Feature, float]]:
    """From the row that the scan read, which in a folder of an earlier release has fewer features."""
    weights = model.weights
    features = named_features(record, weights.stream)
    row = snapshot.features(weights.stream, [record.pmid])
    values = weights.of(row.keys) * weights.factors(row)
    return ((features[key], value) for key, value in zip(row.keys.tolist(), values.tolist(), strict=True))


def _alone(feature: Feature, weight: float) -> Reason:
    is_in_text = feature.type in (FeatureType.W, FeatureType.M)
    return Reason(feature.name, feature.type.label, weight, (" ".join(words(feature.name)),) * is_in_text)


def _as_whole_names(
    snapshot: Snapshot, model: Model, record: Record, weighed: dict[Feature, float]
) -> Iterator[Reason]:
    reader = concept_reader(snapshot.folder.path)
    shared = (" ".join(words(each.term)) for each in whole_names(snapshot, model) if not each.is_exact)
    names = RecordNames(reader, text_of(record), shared)
    groups: dict[str, list[tuple[float, Feature, str]]] = defaultdict(list)
    by_words: dict[str, float] = defaultdict(float)
    for feature, weight in weighed.items():
        by_words[" ".join(words(feature.name))] += max(weight, 0)
    for feature, weight in weighed.items():
        if feature.type in (FeatureType.MESH, FeatureType.Q):
            groups[heading_meaning(reader, feature.name)].append((weight, feature, ""))
        else:
            whole = names.whole(part := " ".join(words(feature.name)))
            # Among papers on hepatitis A, it is `hepatitis` that counts for one on hepatitis B.
            if any(
                by_words[label.written] < _LABEL_SHARE * by_words[part] for label in labelled_names(whole)
            ):
                whole = part
            groups[meaning(reader, whole)].append((weight, feature, whole))
    for members in groups.values():
        members.sort(key=lambda member: (-abs(member[0]), member[1]))
        in_text = [member for member in members if member[2]]
        _, chief, whole = (in_text or members)[0]
        # Of a name's own words, only its abbreviation stands for it elsewhere in the text.
        wordings = [w for _, each, name in in_text for w in (name, each.name) if w == name or w not in name]
        yield Reason(
            names.as_written(whole) if whole else chief.name,
            chief.type.label,
            sum(weight for weight, _, _ in members),
            tuple(dict.fromkeys(" ".join(words(each)) for each in wordings or [chief.name])),
        )
