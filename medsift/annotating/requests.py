"""The option by which any list is narrowed to the records that name something."""

from typing import Annotated

from pydantic import BeforeValidator, Field

MOST_READ = 10_000  # the first records of a search or ranking that are read for what they name
NAMING_HELP = (
    "Only the records that name this gene, chemical, disease or variant. Give its name or identifier."
)


def _as_list(given: object) -> object:
    listed = [given] if isinstance(given, str) else given
    if not isinstance(listed, list | tuple):
        return given
    return [str(each).strip() for each in listed if str(each).strip()]


Naming = Annotated[
    list[Annotated[str, Field(max_length=500)]], Field(max_length=30), BeforeValidator(_as_list)
]
