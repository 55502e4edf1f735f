import pytest

from benchmarks.queries import strategies
from indexer.query.pasting.prose import is_prose


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Does exercise prevent falls in older people?", True),
        ("what is the best treatment for head lice", True),
        ("Aspirin for the prevention of stroke in the elderly: a randomised trial", False),
        ("heart attack aspirin", False),
        ("Does aspirin work in the old?[ti]", False),
        ("is asthma AND child* treated?", False),
        ("(falls or falling or fall) and (elderly or aged or older) and " * 4 + "exercise", False),
    ],
)
def test_questions_are_prose_and_titles_are_not(text, expected):
    assert is_prose(text) is expected


def test_real_abstracts_are_prose(small_library):
    snapshot = small_library.snapshot()
    texts = [r.abstract for r in snapshot.records(snapshot.pmids()) if len(r.abstract) > 300]
    assert sum(map(is_prose, texts)) > 0.99 * len(texts) > 1_000


@pytest.mark.usefixtures("shared")
def test_real_strategies_are_not():
    assert not any(map(is_prose, strategies().values()))
