"""The decisions that a list of references holds."""

import pytest

from indexer.errors import BadFileError
from medsift.references.reading import read_references
from tests.support.references import A, B, C, read


@pytest.mark.parametrize(
    ("heading", "cells", "labels"),
    [
        ("judgement", "relevant Irrelevant MAYBE seen", "relevant irrelevant maybe seen"),
        ("included", "1.0 0.0 NA", "relevant irrelevant None"),
        ("included", "1 0 -1", "relevant irrelevant None"),
        ("decision", "keep drop I E", "relevant irrelevant relevant irrelevant"),
        ("label", "1 -1", "relevant irrelevant"),
        ("label", "1 0 -1", "relevant None None"),
        ("label", "1 2", "None None"),
        ("Excluded?", "yes no", "irrelevant relevant"),
        ("decision", "include exlcude", "relevant None"),
    ],
)
def test_labels(heading, cells, labels):
    rows = "".join(f"{A + n},{cell}\n" for n, cell in enumerate(cells.split()))
    found = read_references(f"pmid,{heading}\n{rows}", "file")
    assert [str(reference.label) for reference in found.references] == labels.split()
    assert bool(found.notices) == ("None" in labels and "NA" not in cells)


def test_choosing_the_label_column():
    text = f"pmid,label,Ann's view,notes,tags\n{A},1,no,Too small,size; design"
    [reference] = read(text, label_column="ann's view")
    assert (reference.label, reference.note, reference.tags) == (
        "irrelevant",
        "Too small",
        ("size", "design"),
    )
    with pytest.raises(BadFileError, match=r"no column 'Bob'\. Its columns are 'pmid', 'label'"):
        read(text, label_column="Bob")


def test_labels_of_screening_tools():
    notes = [
        "ASReview_irrelevant\nN1  - medsift judgement: relevant",
        'RAYYAN-INCLUSION: {"A"=>"Included", "B"=>"Excluded"}',
        'RAYYAN-INCLUSION: {"A"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: wrong drug,too small',
    ]
    assert [(r.label, r.tags) for r in read("".join(f"TY  - JOUR\nN1  - {n}\nER  - \n" for n in notes))] == [
        ("irrelevant", ()),
        ("maybe", ()),
        ("irrelevant", ("wrong drug", "too small")),
    ]


@pytest.mark.parametrize(
    ("heading", "first", "second", "labels"),
    [
        ("Status", "Included", "Excluded", ["relevant", "irrelevant"]),
        ("Reviewer decision", "Include", "Exclude - wrong population", ["relevant", "irrelevant"]),
        ("Code", "I", "E", ["relevant", "irrelevant"]),
        ("Include?", "✓", "✗", ["relevant", "irrelevant"]),
        ("Open access", "yes", "no", [None, None]),
        ("Culture", "positive", "negative", [None, None]),
    ],
)
def test_decisions_are_labels_under_any_heading(heading, first, second, labels):
    assert [r.label for r in read(f"PMID,{heading}\n{A},{first}\n{B},{second}")] == labels


def test_a_status_that_is_no_decision_leaves_only_its_own_row_unlabelled():
    found = read_references(f"PMID,Status\n{A},Pending\n{B},Included\n{C},Excluded", "file")
    assert [r.label for r in found.references] == [None, "relevant", "irrelevant"]
    assert "'pending'" in found.notices[0]
