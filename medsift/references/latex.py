"""Text to and from the LaTeX of BibTeX fields."""

import re
from functools import cache, lru_cache
from typing import Any

# BibTeX counts braces even after a backslash, so they are spelt out. `@` would start an entry.
_ESCAPES = {character: "\\" + character for character in "&%$#_"} | {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "@": "{@}",
}
_TABLE = str.maketrans(_ESCAPES)
_CHARACTERS = {escaped: character for character, escaped in _ESCAPES.items()}
_ESCAPED = re.compile("|".join(map(re.escape, _CHARACTERS)))
_ACCENT = r"""\\(?:["'`^~=.]|[cvuHkr](?=[ {]) ?)(?:\{\\?\w\}|\\?\w)"""
_MARKUP = re.compile(rf"{_ESCAPED.pattern}|{_ACCENT}|\\[A-Za-z]{{1,30}}|\\.|[{{}}$]")
_LESS = re.compile(r"\\(?:textless|lt|langle|textlangle|<) ?")
_GREATER = re.compile(r"\\(?:textgreater|gt|rangle|textrangle|>) ?")
# Zotero ends a keyword at any comma, so one inside a MeSH heading is written as its full-width twin.
KEYWORD_COMMA = "\N{FULLWIDTH COMMA}"


def escape(text: str) -> str:
    """Letters beyond ASCII stay as UTF-8, which Biber and reference managers read."""
    return text.translate(_TABLE)


def unescape(text: str) -> str:
    """The exact inverse of `escape`."""
    return _ESCAPED.sub(lambda found: _CHARACTERS[found[0]], text)


def doi_from_latex(text: str) -> str:
    """Older DOIs hold < and >, which LaTeX spells in several ways."""
    text = _GREATER.sub(">", _LESS.sub("<", text)).replace("\\ensuremath", "")
    return re.sub(r"[{}$]", "", from_latex(text))


def from_latex(text: str) -> str:
    """Plain text. Each command is converted by itself, which is many times quicker than a whole abstract."""
    has_mathematics = (text.count("$") - text.count(r"\$")) % 2 == 0
    return _MARKUP.sub(
        lambda found: "$" if found[0] == "$" and not has_mathematics else _plain(found[0]), text
    )


@lru_cache(4_096)
def _plain(markup: str) -> str:
    if markup in _CHARACTERS or not markup.startswith("\\"):
        return _CHARACTERS.get(markup, "")
    try:
        return str(_converter().latex_to_text(markup))
    except Exception:  # pylatexenc raises all kinds on a command that lacks its arguments
        return ""


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
