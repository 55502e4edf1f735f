"""The one stored form of a field's value."""

import re

from indexer.errors import UserError
from medsift.topics.store.topic import TopicField
from medsift.topics.store.user_text import clean_note

_NUMBER = re.compile(
    r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]{1,15})?|\.[0-9]{1,15})(?:e[+-]?[0-9]{1,2})?", re.IGNORECASE
)
# 1,234 could be either, where a comma is the decimal point.
_IN_THOUSANDS = re.compile(
    r"[+-]?[1-9][0-9]{0,2}(?:(?:,[0-9]{3}){2,}|(?:,[0-9]{3})+(?=\.)|(?: [0-9]{3})+)(?:\.[0-9]+)?"
)
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), "yes") | dict.fromkeys(("no", "n", "false", "0"), "no")


def stored_value(field: TopicField, given: str | bool | float | None) -> str:
    """Raises UserError if it does not fit the field."""
    text = clean_note("" if given is None else str(given), f'"{field.name}"')
    if not text or field.type == "text":
        return text
    text = " ".join(text.split())
    if field.type == "number":
        text = text.replace("\N{MINUS SIGN}", "-")
        digits = re.sub("[, ]", "", text) if _IN_THOUSANDS.fullmatch(text) else text
        if _NUMBER.fullmatch(digits):
            return str(as_number(digits))
        raise UserError(f'"{field.name}" takes a number, such as 1234 or 0.5, and not {text[:40]!r}.')
    known = _ANSWERS if field.type == "yes_no" else {choice.casefold(): choice for choice in field.choices}
    if text.casefold() not in known:
        choices = "; ".join(dict.fromkeys(known.values()))
        raise UserError(f'"{field.name}" takes one of these, and not {text[:40]!r}: {choices}.')
    return known[text.casefold()]


def fits(field: TopicField, value: str) -> bool:
    try:
        stored_value(field, value)
    except UserError:
        return False
    return True


def as_number(value: str) -> int | float:
    number = float(value)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
