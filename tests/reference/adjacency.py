"""The plain matcher's reading of Ovid's `adj` and wildcards, as one regular expression over plain words."""

import re
from collections.abc import Callable

_WILDCARDS = str.maketrans({"*": r"\S*", "?": r"\S?", "#": r"\S"})
_STOP_WORDS = ["and", "as", "for", "from", "is", "of", "that", "the", "this", "to", "was", "were"]


def read_adjacency(text: str, having: Callable[[str], set[int]]) -> tuple[str, set[int]]:
    """The expression, and the records that have the words at all. Innermost brackets are read first."""
    done: list[tuple[str, set[int]]] = []

    def operand(part: str) -> tuple[str, set[int]]:
        if part.startswith("@"):
            return done[int(part[1:])]
        slots = [_STOP_WORDS if word in _STOP_WORDS and " " in part else [word] for word in part.split()]
        phrase = " ".join(f"(?:{'|'.join(slot).translate(_WILDCARDS)})" for slot in slots)
        return phrase, set.intersection(*(set().union(*map(having, slot)) for slot in slots))

    def group(inside: re.Match[str]) -> str:
        if near := re.fullmatch(r"(.+) ADJ(\d*) (.+)", inside[1]):
            (left, lefts), (right, rights) = operand(near[1]), operand(near[3])
            gap = rf"(?: \S+){{0,{int(near[2] or 1) - 1}}} "
            reverse = f"|{right}{gap}{left}" if near[2] else ""
            done.append((f"(?:{left}{gap}{right}{reverse})", lefts & rights))
        else:
            expressions, records = zip(*map(operand, inside[1].split(" OR ")), strict=True)
            done.append((f"(?:{'|'.join(expressions)})", set().union(*records)))
        return f"@{len(done) - 1}"

    text = f"({text})"
    while "(" in text:
        text = re.sub(r"\(([^()]*)\)", group, text)
    return done[-1]
