import gzip

import pytest

from ranker.strategy.corpus import Corpus
from ranker.strategy.drug_stems import classes_of
from ranker.strategy.lexicon import covers, is_subject_word, natural_order, root, senses
from ranker.strategy.names import USUAL_NAMES
from ranker.strategy.question import DESIGNS
from tests.support.records import article, library_of


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("aspergillosis", "aspergillus", True),
        ("haemorrhage", "hemorrhagic", True),
        ("resistance", "resistant", True),
        ("biopsy", "biopsies", True),
        ("organ", "organic", False),
        ("fibre", "fibrosis", False),
    ],
)
def test_roots_join_a_family_and_no_strangers(first, second, same):
    assert (root(first) == root(second)) is same


def test_the_language_of_any_study_names_no_subject():
    assert not any(map(is_subject_word, ["april", "good", "patients", "randomised", "2020", "mg", "studies"]))
    assert all(map(is_subject_word, ["asthma", "pain", "rk39"]))


def test_headings_are_turned_round_and_patterns_cover_phrases():
    assert natural_order("Tomography, Optical Coherence") == ("optical", "coherence", "tomography")
    assert covers(("leishman*",), ("visceral", "leishmaniasis"))
    assert not covers(("leishmania",), ("leishmania*",))


def test_a_name_has_one_key_however_it_is_written():
    assert senses(("vitamin", "a")) != senses(("vitamin",))
    assert senses(("renal", "tumours")) == senses(("cancer", "of", "the", "kidney")) != senses(("renal",))


def test_drug_names_give_their_class():
    assert classes_of("ramipril") == ("Angiotensin-Converting Enzyme Inhibitors",)
    assert classes_of("omeprazole") == ("Proton Pump Inhibitors",)
    assert classes_of("aripiprazole") == ("Antipsychotic Agents",)
    assert not any(map(classes_of, ["april", "metronidazole", "somatostatin", "apomorphine", "amantadine"]))


def test_every_tabled_heading_is_in_mesh(shared):
    descriptors = gzip.decompress((shared / "data/mesh/descriptors.xml.gz").read_bytes()).decode()
    names = {
        part.partition("</String>")[0].partition("<String>")[2]
        for part in descriptors.split("<DescriptorName>")
    }
    assert {*USUAL_NAMES, *(heading for heading, _ in DESIGNS.values())} - names == set()


def test_a_stem_is_truncated_only_where_it_finds_its_own_family(tmp_path):
    titles = [
        "aspergillosis",
        "aspergillus",
        "tumor",
        "tumors",
        "tumour",
        "colon",
        "colons",
        "colony",
        "colonize",
    ]
    corpus = Corpus(
        library_of(tmp_path / "data", [article(n, t) for n, t in enumerate(titles, 1)]).snapshot()
    )
    assert corpus.word_forms("aspergillosis", True) == ["aspergill*"]
    assert corpus.word_forms("tumor", True) == ["tumor*", "tumour"]
    assert corpus.word_forms("colon", True) == ["colon", "colons"]
