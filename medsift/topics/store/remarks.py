"""From the entries of a paper's notes, tags and fields to what each judge has said, and all together."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import orjson

from medsift.topics.store.database import to_json
from medsift.topics.store.deciding import Logged

ASPECTS = ("note", "tag", "field")


def by_judge(aspect: str, log: Sequence[Logged]) -> dict[str, str]:
    """In the order in which they first spoke. Tags and fields are JSON."""
    return {"note": _notes, "tag": _tags, "field": _fields}[aspect](log)


def together(aspect: str, said: Mapping[str, str]) -> str:
    if len(said) < 2:
        return next(iter(said.values()), "")
    if aspect == "note":
        return signed(said)
    parts = map(orjson.loads, said.values())
    if aspect == "tag":
        return to_json(list({tag.casefold(): tag for tags in parts for tag in tags}.values()))
    return to_json(dict(sorted((item for part in parts for item in part.items()), key=lambda item: item[1])))


def signed(notes: Mapping[str, str]) -> str:
    return "\n".join(f"{judge}: {note}" for judge, note in sorted(notes.items()))


def _notes(log: Sequence[Logged]) -> dict[str, str]:
    """Records that were merged bring their notes together. With one screener, a record has one note."""
    copies: dict[int, dict[str, str]] = defaultdict(dict)
    for entry in log:
        if entry.alone:
            copies[entry.record].clear()
        copies[entry.record][entry.judge] = entry.value
    notes: dict[str, list[str]] = defaultdict(list)
    for said in copies.values():
        for judge, note in said.items():
            notes[log[-1].judge if log[-1].alone else judge].append(note)
    joined = {judge: "\n".join(_distinct(texts)) for judge, texts in notes.items()}
    return {judge: note for judge, note in joined.items() if note}


def _distinct(notes: list[str]) -> list[str]:
    return [n for n in dict.fromkeys(notes) if not any(n in other for other in notes if other != n)]


def _tags(log: Sequence[Logged]) -> dict[str, str]:
    """One of two screeners takes off only their own tag."""
    held: dict[str, dict[str, str]] = defaultdict(dict)
    for entry in log:
        if entry.aspect == "tag":
            held[entry.judge].setdefault(entry.value.casefold(), entry.value)
        else:
            for tags in held.values() if entry.alone or entry.agreed else [held[entry.judge]]:
                tags.pop(entry.value.casefold(), None)
    return {judge: to_json(list(tags.values())) for judge, tags in held.items() if tags}


def _fields(log: Sequence[Logged]) -> dict[str, str]:
    """Each value follows its entry's id, since of all that a judge may see, the latest stands."""
    filled: dict[str, dict[str, tuple[int, str]]] = defaultdict(dict)
    for entry in log:
        filled[entry.judge][entry.reason] = entry.id, entry.value
    return {judge: to_json(values) for judge, values in filled.items()}
