import pytest

from indexer.concepts.abbreviations import definitions
from indexer.concepts.reader import concept_reader
from indexer.concepts.variants import variants
from medsift.library import Library
from tests.support.mesh import with_mesh

HLA = {"hla b 57 01", "hla b 5701", "hla b5701", "hla b57 01"}
DELETION = {"f508del", "phe508del", "deltaf508", "delta f508"}


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    return concept_reader(with_mesh(Library(tmp_path_factory.mktemp("mesh") / "data")).path)


def read(reader, text):
    return [(text[each.start : each.end], each.ui or each.name) for each in reader.read(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Levels of short-chain fatty acids (SCFAs) fell", [("SCFAs", "short-chain fatty acids")]),
        ("in non-small cell lung cancer (NSCLC; n = 4)", [("NSCLC", "non-small cell lung cancer")]),
        ("given methotrexate (MTX) weekly", [("MTX", "methotrexate")]),
        ("their quality of life [QoL] rose", [("QoL", "quality of life")]),
        ("the risk rose (HR, 1.2)", []),
        ("made by a firm (Basel) in 1990 (12)", []),
    ],
)
def test_abbreviations_that_are_defined_in_brackets(text, expected):
    found = definitions(text)
    assert [(each.short, each.long) for each in found] == expected
    assert [text[each.start : each.end] for each in found] == [long for _, long in expected]


@pytest.mark.parametrize(
    ("text", "spellings"),
    [
        ("UGT1A1*28", {"ugt1a1 28", "ugt1a128"}),
        ("CYP2C9*2/*3", {"cyp2c9 2 3", "cyp2c92 3"}),
        ("CYP2C19 *2", {"cyp2c19 2", "cyp2c192"}),
        *((allele, HLA) for allele in ("HLA-B*57:01", "HLA-B*5701", "HLA-B5701")),
        *((deletion, DELETION) for deletion in ("F508del", "p.Phe508del", "ΔF508")),
        ("p.V600E", {"v600e", "val600glu"}),
        ("p.(Val600Glu)", {"v600e", "val600glu"}),
        ("c.677C>T", {"677c t", "c677t", "677 c t"}),
        ("rs4149056", {"rs4149056"}),
    ],
)
def test_a_variant_has_all_its_usual_spellings(text, spellings):
    [found] = variants(f"with {text}, or")
    assert (found.start, found.end, set(found.spellings)) == (5, 5 + len(text), spellings)


@pytest.mark.parametrize("text", ["T2D", "H2S", "H1N1", "vaccin*", "wom*n", "covid*19*", "p < 0.05"])
def test_what_only_looks_like_a_variant(text):
    assert variants(text) == []


TEXT = "Heart attacks (HA) in exercise-induced asthma: IL-6, p.V600E and HA after PLT-101"


def test_the_longest_name_stands_and_an_abbreviation_means_its_long_form(reader):
    assert read(reader, TEXT) == [
        ("Heart attacks", "D009203"),
        ("HA", "D009203"),
        ("exercise-induced asthma", "D001250"),
        ("IL-6", "il 6"),
        ("p.V600E", "v600e"),
        ("HA", "D009203"),
        ("PLT-101", "C000001"),
    ]


def test_a_name_does_not_run_across_punctuation(reader):
    assert read(reader, "Of the heart. Attack rates") == []


def test_without_mesh_it_finds_the_rest(tmp_path):
    found = [name for _, name in read(concept_reader(tmp_path), TEXT)]
    assert found == ["heart attacks", "heart attacks", "il 6", "v600e", "heart attacks", "plt 101"]
