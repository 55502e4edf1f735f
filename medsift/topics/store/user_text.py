"""Limits on the text that users give a topic, and its one stored form."""

import re
import unicodedata
from collections.abc import Iterable

from indexer.errors import UserError

MAX_NAME_LENGTH = 200  # of a topic, run, judge, tag or highlighted phrase
MAX_NOTE_LENGTH = 20_000
MAX_PHRASES = 500  # tags on one record, or highlighted phrases in one list

# Neither a terminal, an Atom feed nor SQLite can take these.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def one_line(text: str, what: str) -> str:
    line = " ".join(unicodedata.normalize("NFC", printable(text)).split())
    if len(line) > MAX_NAME_LENGTH:
        raise UserError(f"{what} can have at most {MAX_NAME_LENGTH} characters.")
    return line


def clean_note(text: str, what: str = "A note") -> str:
    if len(text) > MAX_NOTE_LENGTH:
        raise UserError(f"{what} can have at most {MAX_NOTE_LENGTH:,} characters.")
    return printable("\n".join(text.splitlines())).strip()


def sentences(texts: Iterable[str], what: str) -> list[str]:
    """Phrases that may hold commas. Commas separate them only in one text with no semicolon or line break."""
    if isinstance(texts, str):
        return phrases(texts, what, "\n" if "\n" in texts.strip() else ";" if ";" in texts else ",")
    return phrases(texts, what, "\n")


def phrases(texts: Iterable[str], what: str, separators: str = ",;\n") -> list[str]:
    """Distinct phrases in their first spelling."""
    found: dict[str, str] = {}
    for text in [texts] if isinstance(texts, str) else texts:
        for part in re.split(f"[{separators}]", text):
            if phrase := one_line(part, f"Each of the {what}"):
                found.setdefault(phrase.casefold(), phrase)
            if len(found) > MAX_PHRASES:
                raise UserError(f"There can be at most {MAX_PHRASES} {what}.")
    return list(found.values())
