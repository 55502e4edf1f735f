import pytest

from indexer.query import parse
from indexer.search.highlight import SNIPPET_CHARACTERS, Highlighter


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("beta blocker*[tiab]", "😀 β-Blockers and beta cells", ["β-Blockers"]),
        ("naive[tiab] OR strasse[tiab]", "<b>nai\u0308ve</b> Straße", ["nai\u0308ve", "Straße"]),
        ("hip[tiab] NOT pain[tiab]", "Hip pain, hips", ["Hip"]),
        ("hip[ti] OR smith[au]", "Smith's hip", []),
        ('"pain hip"[tiab:~1]', "hip joint pain, but no other hip", ["hip", "pain"]),
        ("hip[tiab] AND hip pain[tw] AND relief[ab]", "Hip pain relief", ["Hip pain relief"]),
    ],
)
def test_spans_are_in_the_text_as_written(query, text, marked):
    assert [text[start:end] for start, end in Highlighter(parse(query).tree).spans(text)] == marked


def test_the_snippet_shows_the_most_different_matches():
    filler = "Nothing of note is said here. " * 20
    snippet = Highlighter(parse("hip[ab] OR pain[ab]").tree).snippet(
        f"Hip. {filler}The hip gave pain. {filler}"
    )
    assert snippet.text.startswith("…The hip gave pain.")
    assert snippet.text.endswith("…")
    assert len(snippet.text) <= SNIPPET_CHARACTERS + 2
    assert [snippet.text[start:end] for start, end in snippet.matches] == ["hip", "pain"]
