"""The pages for a topic's progress, flow diagram and saved runs."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from medsift.topics.reading import next_records
from medsift.topics.reports import progress, saved_runs
from medsift.topics.screening.requests import DEFAULT_RUN_RESULTS
from web.common import redirect
from web.topics.common import PAGE_SIZE, FormText, PageNumber, TopicPage, page_count

router = APIRouter(prefix="/topics/{topic}")

FormNumber = Annotated[int, Form()]


@router.get("/progress")
def progress_page(page: TopicPage) -> Response:
    left = page.run(next_records, source="sample", limit=0).count
    return page.render("progress", progress=page.run(progress.topic_progress), sample_left=left)


@router.get("/flow")
def flow_page(page: TopicPage, round: Annotated[str, Query(pattern="^(all|[0-9]{1,6})?$")] = "") -> Response:
    answer = page.run(progress.topic_progress)
    is_known = answer.rounds and round in ("all", *map(str, range(1, len(answer.rounds) + 1)))
    chosen = round if is_known else str(len(answer.rounds) or 1)
    return page.render("flow", prisma=answer.prisma, rounds=len(answer.rounds), round=chosen)


@router.post("/sample")
def draw_sample(
    page: TopicPage, size: FormNumber, based_on: FormText = "", request_id: FormText = ""
) -> Response:
    page.run(progress.draw_sample, size=size, based_on=based_on, request_id=request_id)
    return redirect(page.request, f"{page.home}/sample")


@router.get("/runs")
def runs_page(page: TopicPage) -> Response:
    return page.render("runs", runs=page.run(saved_runs.list_runs).runs, limit=DEFAULT_RUN_RESULTS)


@router.post("/runs")
def save_run(
    page: TopicPage, name: FormText = "", limit: FormNumber = DEFAULT_RUN_RESULTS, request_id: FormText = ""
) -> Response:
    page.run(saved_runs.save_run, name=name, limit=limit, request_id=request_id)
    return redirect(page.request, f"{page.home}/runs")


@router.get("/runs/{number}")
def run_page(topic_page: TopicPage, number: int, page: PageNumber = 1) -> Response:
    offset = (page - 1) * PAGE_SIZE
    run = topic_page.run(saved_runs.get_run, number=number, limit=PAGE_SIZE, offset=offset)
    return topic_page.render("run", run=run, page=page, pages=page_count(run.heading.results))


@router.get("/runs/{number}/compare")
def comparison_page(page: TopicPage, number: int, later: int | None = None) -> Response:
    return page.render(
        "comparison", comparison=page.run(saved_runs.compare_runs, earlier=number, later=later)
    )
