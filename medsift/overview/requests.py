"""The options of an overview, wherever it is asked for."""

from typing import Self

from pydantic import Field, model_validator

from indexer.errors import UserError
from medsift.searching.requests import SyntaxOption
from medsift.tasks import PmidList, Request

MOST_RANKED = 100_000


class OverviewRequest(Request):
    query: str | None = Field(default=None, kw_only=False, description="Describe this query's hits.")
    syntax: SyntaxOption = "auto"
    examples: PmidList | None = Field(default=None, description="Describe these records.")
    topic: str | int | None = Field(
        default=None, description="Describe the relevant records of this topic, or of the `tray`."
    )
    ranked: int | None = Field(
        default=None,
        ge=1,
        le=MOST_RANKED,
        description="Describe instead the top so many of the ranking from the examples or the topic.",
    )

    @model_validator(mode="after")
    def _has_records(self) -> Self:
        if self.examples is None and self.topic is None:
            if self.ranked:
                raise UserError("A ranking needs examples or a topic.")
            if not (self.query or "").strip():
                raise UserError("Give a query, a list of records or a topic.")
        return self
