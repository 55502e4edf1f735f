"""The options of writing, checking and recording a strategy."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from medsift.examples import ExamplesRequest
from medsift.searching.requests import SyntaxOption
from medsift.tasks import Limit, Request

MAX_EXAMPLES = 20_000
MAX_CONCEPTS = 30
MAX_QUESTION = 1_000  # characters


_TYPED_CONCEPT = re.compile(r"\s*(?:(on|off)\s+)?([a-z]+)\s*:(.*)", re.IGNORECASE | re.DOTALL)
_OTHER_ROLE_NAMES = {"condition": "population", "test": "intervention"}


class AskedConcept(Request):
    text: str = Field(max_length=MAX_QUESTION, description="Its name, with `or` between alternatives.")
    role: Literal["population", "intervention", "comparator", "outcome", "design"]
    use: bool | None = Field(
        default=None, description="Whether to search for it. By default its role decides."
    )


def _as_concept(given: object) -> object:
    """The command line gives each as `[on|off] ROLE: TEXT`."""
    if not isinstance(given, str):
        return given
    if not (typed := _TYPED_CONCEPT.fullmatch(given)):
        raise ValueError("write a concept with its role, as in 'population: older adults'")
    use, role = (typed[1] or "").lower(), typed[2].lower()
    return {
        "text": typed[3].strip(),
        "role": _OTHER_ROLE_NAMES.get(role, role),
        "use": use == "on" if use else None,
    }


class QuestionOption(Request):
    question: str = Field(
        default="",
        max_length=MAX_QUESTION,
        description="What the review asks. Its concepts become the blocks.",
    )
    concepts: list[Annotated[AskedConcept | str, BeforeValidator(_as_concept)]] = Field(
        default=[],
        max_length=MAX_CONCEPTS,
        description="A concept to use in place of the question's, as `population: older adults`. "
        "Put `on` or `off` before the role to insist.",
    )


class WriteStrategyRequest(QuestionOption, ExamplesRequest):
    width: Literal["narrow", "balanced", "broad"] = Field(
        default="balanced", description="Which version to give as the strategy."
    )


class SyntaxChoice(Request):
    syntax: SyntaxOption = "auto"


class GivenStrategy(SyntaxChoice):
    query: str = Field(kw_only=False, description="The strategy, as one line or as numbered lines.")


class SearchRecordRequest(ExamplesRequest, GivenStrategy):
    pass


class CheckOptions(QuestionOption, SyntaxChoice):
    limit: Limit = Field(default=20, description="How many of the missed likely records to list.")


class CheckStrategyRequest(CheckOptions, SearchRecordRequest):
    pass
