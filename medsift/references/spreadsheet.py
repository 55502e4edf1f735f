"""Keeping text as text in a spreadsheet, which would run a cell such as `=1+1`."""

import re

# Text that already has the guard gets another, so that `unguard` gives back exactly what was written.
_NEEDS_GUARD = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def guard(text: str) -> str:
    return "'" + text if _NEEDS_GUARD.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell, 1) else cell
