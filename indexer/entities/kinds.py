"""The kinds of thing that are marked in a paper."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from indexer.text import words


class Kind(StrEnum):
    GENE = "gene"
    CHEMICAL = "chemical"
    DISEASE = "disease"
    VARIANT = "variant"


class Entity(NamedTuple):
    kind: Kind
    id: str
    name: str
    hgnc: str = ""


def struck_form(name: str) -> str:
    """The same for all the spellings of a name that the user strikes."""
    return "".join(words(name))


def listing(entities: Iterable[Entity]) -> str:
    """`CYP2A6 [1548, HGNC:2610]; rs28399433`, for one cell of a table."""
    return "; ".join(
        f"{each.name} [{', '.join(ids)}]" if ids else each.name
        for each in entities
        for ids in [[id for id in dict.fromkeys((each.id, each.hgnc)) if id not in ("", each.name)]]
    )
