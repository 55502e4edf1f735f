"""Write a strategy, check one, and record a search."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from pydantic import Field

from medsift.strategy.check import CheckAnswer, check_strategy
from medsift.strategy.record import SearchRecord, record_text, search_record
from medsift.strategy.requests import CheckStrategyRequest, SearchRecordRequest, WriteStrategyRequest
from medsift.strategy.write import StrategyAnswer, write_strategy
from web.common import CurrentLibrary, attachment

router = APIRouter(tags=["strategy"])


class SearchRecordInFormat(SearchRecordRequest):
    format: Literal["json", "text"] = Field(default="json", description="An object, or a text file.")


@router.post("/api/strategy")
def write_a_strategy(library: CurrentLibrary, request: WriteStrategyRequest) -> StrategyAnswer:
    """Write a narrow, a balanced and a broad strategy from a question, from examples, or from both."""
    return write_strategy.run(library, request)


@router.post("/api/strategy/check")
def check_a_strategy(library: CurrentLibrary, request: CheckStrategyRequest) -> CheckAnswer:
    """Count each line and clause, explain what is missed, and suggest edits."""
    return check_strategy.run(library, request)


@router.post("/api/strategy/record", response_model=SearchRecord)
def record_a_search(library: CurrentLibrary, request: SearchRecordInFormat) -> Any:
    """Give what a methods section needs, as JSON or as a text file."""
    record = search_record.run(library, request)
    return record if request.format == "json" else record_download(record)


def record_download(record: SearchRecord) -> Response:
    return PlainTextResponse(record_text(record), headers=attachment(f"search-record-{record.date}.txt"))
