"""Text to and from the LaTeX of BibTeX fields."""

import re
from functools import cache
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


def escape(text: str) -> str:
    """Letters beyond ASCII stay as UTF-8, which Biber and reference managers read."""
    return text.translate(_TABLE)


def unescape(text: str) -> str:
    """The exact inverse of `escape`."""
    return _ESCAPED.sub(lambda found: _CHARACTERS[found[0]], text)


def from_latex(text: str) -> str:
    """Plain text for comparing titles and names."""
    if "\\" not in _ESCAPED.sub("", text):  # the usual case, and many times quicker
        return unescape(re.sub(r"(?<!\\)\$", "", text)).replace("{", "").replace("}", "")
    try:
        return str(_converter().latex_to_text(re.sub(r"(?<!\\)%", r"\\%", text)))
    except Exception:  # pylatexenc raises all kinds on broken markup, which only costs a match by title
        return text


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
