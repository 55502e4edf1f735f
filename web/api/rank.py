"""Rankings and their reasons."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict

from medsift.usecases.rank import DEFAULT_LIMIT, Explanation, RankAnswer, explain, rank
from web.common import CurrentLibrary

router = APIRouter(tags=["ranking"])


class ModelRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt option must not pass for a default

    examples: list[int]
    irrelevant: list[int] = []
    model: str = "default"
    feature_types: list[str] | None = None
    smoothing: str | None = None
    from_date: str | None = None
    to_date: str | None = None
    date_field: str = "published"
    second_stage: bool = True
    exclude: list[int] = []
    query: str | None = None
    outside: str | None = None


class RankRequest(ModelRequest):
    limit: int | Literal["all"] = DEFAULT_LIMIT
    min_score: float | None = None


class ExplainRequest(ModelRequest):
    pmid: int


@router.post("/api/rank")
def post_rank(library: CurrentLibrary, request: RankRequest) -> RankAnswer:
    return rank(
        library,
        **request.model_dump(exclude={"limit"}),
        limit=None if request.limit == "all" else request.limit,
    )


@router.post("/api/explain")
def post_explain(library: CurrentLibrary, request: ExplainRequest) -> Explanation:
    return explain(library, **request.model_dump())
