import sys

import pytest
from tantivy import TextAnalyzerBuilder, Tokenizer

from indexer.text import fold, name_key, patterns, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sjögren's naïve", ["sjogren", "s", "naive"]),
        ("nai\u0308ve", ["naive"]),
        ("β-blocker TNFα 5 µg", ["beta", "blocker", "tnfalpha", "5", "mug"]),
        ("Botox™ ﬁbre Straße", ["botox", "fibre", "strasse"]),
        ("co\u00adoperate Łódź", ["cooperate", "lodz"]),
    ],
)
def test_words_have_one_spelling(text, expected):
    assert words(text) == expected


def test_patterns_keep_wildcards_and_keys_join_words():
    assert patterns("Tumo**r anti-β*") == ["tumo*r", "anti", "beta*"]
    assert name_key("Aged, 80 and over") == "aged_80_and_over"


def test_tantivy_splits_folded_text_where_python_does():
    analyser = TextAnalyzerBuilder(Tokenizer.simple()).build()
    text = " ".join(f"a{chr(code)}b" for code in range(min(sys.maxunicode, 0x1FFFF)))
    assert analyser.analyze(fold(text)) == words(text)
