"""One spelling for text, so that accents, case and Greek letters never decide a match."""

import codecs
import re
import unicodedata
from itertools import accumulate
from typing import Any

_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξοπρσςτυφχψω",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "  # noqa: SIM905
        "sigma sigma tau upsilon phi chi psi omega".split(),
        strict=True,
    )
)
GREEK_LETTERS = frozenset(_GREEK.values())
# Latin letters that Unicode does not decompose.
_LATIN = {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "ł": "l", "ı": "i", "þ": "th", "ħ": "h"}
_PLAIN = _GREEK | _LATIN | {"\N{SOFT HYPHEN}": ""}
_ASCII_WORDS = bytes(ord(chr(code).lower() if chr(code).isalnum() else " ") for code in range(128))
_ASCII_WORDS += bytes(range(128, 256))
_NO_WORD = re.compile(r"[\W_]")
_PATTERN = re.compile(r"(?:[^\W_]|\*)+")
# A word as it is written, with its accents and soft hyphens.
_WRITTEN_WORD = re.compile(r"([^\W_]+(?:[\u00ad\u0300-\u036f]+[^\W_]*)*)")
_STARS = re.compile(r"\*{2,}")


class _PlainSpellings(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        # A symbol is a space, else "Botox™" would fold to "botoxtm". So is a character that Python's
        # tables lack, and marks go altogether: Tantivy then splits words exactly where `words` does.
        if unicodedata.category(character) in ("So", "Cn", "Cs"):
            plain = " "
        else:
            parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
            plain = "".join(_PLAIN.get(part, part) for part in parts if unicodedata.category(part)[0] != "M")
        self[code] = plain
        return plain


_SPELLINGS = _PlainSpellings()


def _plain_run(error: Any) -> tuple[bytes, int]:
    plain = error.object[error.start : error.end].translate(_SPELLINGS)
    return plain.encode(errors="surrogatepass"), error.end


def _words_of_run(error: Any) -> tuple[bytes, int]:
    return _NO_WORD.sub(" ", error.object[error.start : error.end].translate(_SPELLINGS)).encode(), error.end


# The ASCII codec finds the few other characters of an abstract ten times faster than a pattern does.
codecs.register_error("medsift-fold", _plain_run)
codecs.register_error("medsift-words", _words_of_run)


def fold(text: str) -> str:
    """Lower-case `text`, drop its accents and spell out its Greek letters."""
    if text.isascii():
        return text.lower()
    return text.encode("ascii", "medsift-fold").lower().decode(errors="surrogatepass")


def words(text: str) -> list[str]:
    """The folded runs of letters and digits in `text`."""
    return word_bytes(text).decode().split()


def word_bytes(text: str) -> bytes:
    """The `words` in UTF-8, with spaces between them."""
    return text.encode("ascii", "medsift-words").translate(_ASCII_WORDS)


def located_words(text: str) -> tuple[list[str], list[int]]:
    """The folded words, and their bounds: word n runs from `bounds[2 * n]` to `bounds[2 * n + 1]`."""
    parts = _WRITTEN_WORD.split(text)  # separators and words in turn
    folded = fold("\n".join(parts[1::2])).split("\n") if len(parts) > 1 else []
    return folded, list(accumulate(map(len, parts)))


def patterns(text: str) -> list[str]:
    """Like `words`, but a word keeps its wildcards."""
    return _PATTERN.findall(_STARS.sub("*", fold(text)))


def name_key(text: str) -> str:
    """A whole name as one word: `Aged, 80 and over` gives `aged_80_and_over`."""
    return text.lower() if text.isascii() and text.isalnum() else "_".join(words(text))
