"""One spelling for text, so that accents, case and Greek letters never decide a match."""

import codecs
import re
import unicodedata
from typing import Any

_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξοπρσςτυφχψω",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "  # noqa: SIM905
        "sigma sigma tau upsilon phi chi psi omega".split(),
        strict=True,
    )
)
# Latin letters that Unicode does not decompose.
_LATIN = {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "ł": "l", "ı": "i", "þ": "th", "ħ": "h"}
_PLAIN = _GREEK | _LATIN | {"\N{SOFT HYPHEN}": ""}
_ASCII_WORDS = bytes(ord(chr(code).lower() if chr(code).isalnum() else " ") for code in range(128)) * 2
_WORD = re.compile(r"[^\W_]+")
_PATTERN = re.compile(r"(?:[^\W_]|\*)+")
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


# The ASCII codec finds the few other characters of an abstract ten times faster than a pattern does.
codecs.register_error("medsift-fold", _plain_run)


def fold(text: str) -> str:
    """Lower-case `text`, drop its accents and spell out its Greek letters."""
    if text.isascii():
        return text.lower()
    return text.encode("ascii", "medsift-fold").lower().decode(errors="surrogatepass")


def words(text: str) -> list[str]:
    """The folded runs of letters and digits in `text`."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(fold(text))


def patterns(text: str) -> list[str]:
    """Like `words`, but a word keeps its wildcards."""
    return _PATTERN.findall(_STARS.sub("*", fold(text)))


def name_key(text: str) -> str:
    """A whole name as one word: `Aged, 80 and over` gives `aged_80_and_over`."""
    return text.lower() if text.isascii() and text.isalnum() else "_".join(words(text))
