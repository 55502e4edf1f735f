import random

import pytest

from indexer.concepts.labels import label_spellings, labelled_names
from indexer.text import words


def names(text):
    return [label.name for label in labelled_names(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hepatitis C", ["hepatitis c"]),
        ("in vitamin D deficiency", ["vitamin d", "d deficiency"]),
        ("the T cells of mice", ["t cell"]),
        ("factor VIII", ["factor8"]),
        ("IL-17A and miR-155", ["il17a", "mir155"]),
        ("CYP2C19*2", ["cyp2c192"]),
        ("lacking vitamin a.", ["vitamin a"]),
        ("été, 中 and TNF-α", ["tnfalpha"]),
    ],
)
def test_a_letter_or_a_number_joins_its_word(text, expected):
    assert names(text) == expected


@pytest.mark.parametrize(
    "spellings",
    [
        ("type 2", "Type II", "type-2", "type\N{NO-BREAK SPACE}2"),
        ("IL-6", "IL 6", "il\N{NON-BREAKING HYPHEN}6"),
        ("TGF-β", "TGF beta"),
        ("T-cell", "T cells"),
    ],
)
def test_all_the_spellings_of_a_name_are_one(spellings):
    [found] = {tuple(names(spelling)) for spelling in spellings}
    assert len(found) == 1


@pytest.mark.parametrize(
    "text",
    [
        "aspirin 75 mg",
        "we enrolled 25 children",
        "aged 18-65",
        "ratio 1.5",
        "fell (mean 12%)",
        "significant, p < 0.05",
        "drugs e.g. aspirin",
        "gave a dose",
        "uncomplicated P. falciparum",
        "Crohn's disease",
        "after 24 h incubation",
        "in 2019",
    ],
)
def test_quantities_and_small_words_are_no_labels(text):
    assert names(text) == []


def test_a_name_is_found_in_its_place_whatever_comes_before_it():
    chance = random.Random(0)
    for _ in range(300):
        before = "".join(chance.choices("aZ9 -*.éβ中😀\ud800\n", k=chance.randrange(20)))
        text = f"{before}. Hepatitis B."
        *_, last = found = labelled_names(text)
        assert (text[last.start : last.end], last.name) == ("Hepatitis B", "hepatitis b")
        assert all(len(words(text[label.start : label.end])) == 2 for label in found)


def test_the_spellings_that_a_search_would_need():
    assert label_spellings("type 2 diabetes") == ["type 2 diabetes", "type ii diabetes", "type2 diabetes"]
    assert label_spellings("il6") == ["il6", "il 6"]
    assert label_spellings("asthma") == ["asthma"]
