"""The pages that make a topic a review: its plan, its members and their progress, and conflicts."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from medsift.accounts import account_names
from medsift.topics import reading
from medsift.topics.keeping import managing, settings
from medsift.topics.screening import conflicts
from medsift.topics.screening.team import team_progress
from medsift.topics.store.topic import Blind, Stage
from web.common import redirect
from web.templating import url
from web.topics.common import PAGE_SIZE, FormText, TopicPage

router = APIRouter(prefix="/topics/{topic}")


@router.get("/review")
def plan_page(page: TopicPage) -> Response:
    return page.render("plan", based_on=page.settings_as_shown(), accounts=account_names(page.library))


@router.post("/members")
def change_members(
    page: TopicPage, add: FormText = "", remove: FormText = "", owner: FormText = "", role: FormText = ""
) -> Response:
    topic = page.run(
        managing.change_members, add=add or [], remove=remove or [], owner=owner or None, role=role
    )
    if page.library.account not in (None, *topic.members):
        return redirect(page.request, "/topics")
    return page.render("members", topic=topic, accounts=account_names(page.library))


@router.post("/blindness")
def set_blindness(
    page: TopicPage, blind: Annotated[Blind, Form()], was: Blind, stage: Stage = "abstract"
) -> Response:
    page.run(settings.change_settings, blind=blind, based_on={"blind": was})
    return redirect(page.request, url(f"{page.home}/conflicts", stage=stage))


@router.get("/conflicts")
def conflicts_page(
    page: TopicPage, stage: Stage = "abstract", after: Annotated[int, Query(ge=0, le=2**32)] = 0
) -> Response:
    """Pages follow the last record shown, since settling shortens the list."""
    plan = page.topic.settings
    if page.is_locked or (plan.screeners == 1 and not page.topic.clashes):
        return redirect(page.request, page.home)
    if plan.shuts(stage) and not conflicts.conflict_counts(page.library, page.id, page.judge)[stage]:
        first: Stage = "abstract" if plan.shuts("abstract") else stage
        left = page.run(reading.next_records, stage=first, limit=0).count
        return page.render("blind", tab=f"{stage}-conflicts", stage=first, left=left)
    listed = page.run(conflicts.list_conflicts, stage=stage, limit=PAGE_SIZE + 1, after=after)
    if after and not listed.results:
        return redirect(page.request, url(f"{page.home}/conflicts", stage=stage))
    has_more, listed.results = len(listed.results) > PAGE_SIZE, listed.results[:PAGE_SIZE]
    ids = [each.id for each in listed.results]
    return page.render_records("conflicts", ids, listed=listed, stage=stage, has_more=has_more)


@router.get("/team")
def team_page(page: TopicPage) -> Response:
    return page.render("team", team=page.run(team_progress), accounts=account_names(page.library))
