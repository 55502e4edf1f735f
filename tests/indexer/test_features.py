import random

import pytest

from indexer.bulk_features import feature_rows
from indexer.features import Stream, mscanner_words, named_features
from indexer.records.record import Heading, NamedTerm, Person, Record, Section


def test_mscanner_splits_words_as_the_thesis_does():
    text = "The (PON3) and Pon3 genes--I-A(b)-restricted; p<0.05, 12,000 x β-cell a/b T-cells."
    assert mscanner_words(text) == ["PON3", "Pon3", "Genes", "I-A(b)-restricted", "Β-cell", "T-cells"]


def test_each_type_has_its_own_name_space():
    record = Record(
        1,
        title="Asthma in 1999",
        sections=[Section("Naïve β-agonists", "BACKGROUND")],
        keywords=["wheeze"],
        mesh=[Heading("D1", "Asthma", qualifiers=[NamedTerm("Q1", "therapy")])],
        authors=[Person("Smith", "John A", "JA"), Person(collective="A Group")],
        issn="1111-1111",
        issn_linking="2222-2222",
    )

    def names(stream):
        return {f"{feature.type.label}:{feature.name}" for feature in named_features(record, stream).values()}

    words = {"word:asthma", "word:naive", "word:beta", "word:agonists", "word:wheeze"}
    words |= {"word:naive beta", "word:beta-agonists"}
    assert names(Stream.DEFAULT) == {*words, "title:asthma", "mesh:Asthma"}
    words = {"W:Asthma", "W:Naïve", "W:Β-agonists"}
    assert names(Stream.MSCANNER) == {*words, "M:Asthma", "Q:therapy", "I:2222-2222", "A:JA Smith"}


@pytest.mark.parametrize("stream", Stream)
def test_bulk_extraction_equals_the_plain_rules(stream, small_library):
    snapshot, chance = small_library.snapshot(), random.Random(1)
    alphabet = [*"aAbZ09 -_/.(&'*\n\t ‐βµé\xa0–™\xad½中", "--", "II", "mg", "cell", "e\u0301"]

    def noise():
        return "".join(chance.choices(alphabet, k=chance.randrange(30)))

    records = list(snapshot.records(snapshot.sample(600)))
    records += [
        Record(1, title=noise(), sections=[Section(noise())], mesh=[Heading("", noise())])
        for _ in range(2_000)
    ]
    offsets, keys = feature_rows(records, stream)
    for row, record in enumerate(records):
        assert set(keys[offsets[row] : offsets[row + 1]].tolist()) == named_features(record, stream).keys()
