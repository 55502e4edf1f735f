"""NLM's dates, structured and free-text, as YYYYMMDD."""

import re
from functools import lru_cache

MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTHS = {name.lower(): number for number, name in enumerate(MONTH_NAMES, 1)}
_MONTHS |= {"win": 1, "spr": 4, "sum": 7, "fal": 10, "aut": 10}
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_MONTH_AND_DAY = re.compile(rf"\b({'|'.join(_MONTHS)})[a-z]*\.?(?: (\d\d?)(?!\d))?")


@lru_cache(maxsize=1 << 15)
def date_from_parts(year: str, month: str = "", day: str = "") -> int:
    """`month` is a number, a name or a season. Anything unreadable counts as missing."""
    year, month, day = year.strip(), month.strip(), day.strip()
    if not _YEAR.fullmatch(year):
        return 0
    month_number = _number(month, 12) or _MONTHS.get(month[:3].lower(), 1)
    return int(year) * 10_000 + month_number * 100 + (_number(day, 31) or 1)


def date_from_text(text: str) -> int:
    """The start of a `MedlineDate` such as `1998 Dec-1999 Jan` or `Summer 2003`."""
    year = _YEAR.search(text)
    if not year:
        return 0
    month = _MONTH_AND_DAY.search(text.lower())
    return date_from_parts(year[0], month[1], month[2] or "") if month else date_from_parts(year[0])


@lru_cache(maxsize=1 << 15)
def cited_date(year: str, month: str, day: str) -> str:
    """`2021 Jun 5`, whether the file spells the month or numbers it."""
    if number := _number(month, 12):
        month = MONTH_NAMES[number - 1]
    return " ".join(filter(None, (year, month, day.lstrip("0"))))


def iso_date(date: int) -> str | None:
    return f"{date // 10_000:04}-{date // 100 % 100:02}-{date % 100:02}" if date else None


def _number(text: str, highest: int) -> int:
    return int(text) if len(text) <= 2 and text.isdecimal() and int(text) <= highest else 0
