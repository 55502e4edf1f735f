"""The pages that make a topic a review: its plan, its members, blindness and conflicts."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from medsift.accounts import account_names
from medsift.topics import reading
from medsift.topics.keeping import managing, settings
from medsift.topics.screening import conflicts
from medsift.topics.store.topic import Blind, Stage
from web.common import redirect
from web.templating import url
from web.topics.common import PAGE_SIZE, FormText, PageNumber, TopicPage, page_count

router = APIRouter(prefix="/topics/{topic}")


@router.get("/review")
def plan_page(page: TopicPage) -> Response:
    return page.render("plan", based_on=page.settings_as_shown(), accounts=account_names(page.library))


@router.post("/members")
def change_members(
    page: TopicPage, add: FormText = "", remove: FormText = "", owner: FormText = ""
) -> Response:
    topic = page.run(managing.change_members, add=add or [], remove=remove or [], owner=owner or None)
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
def conflicts_page(topic_page: TopicPage, stage: Stage = "abstract", page: PageNumber = 1) -> Response:
    plan = topic_page.topic.settings
    if plan.screeners == 1 or topic_page.topic.archived:
        return redirect(topic_page.request, topic_page.home)
    if topic_page.hides(stage):
        first: Stage = "abstract" if topic_page.hides("abstract") else stage
        left = topic_page.run(reading.next_records, stage=first, limit=0).count
        return topic_page.render("blind", tab=f"{stage}-conflicts", stage=first, left=left)
    offset = (page - 1) * PAGE_SIZE
    listed = topic_page.run(conflicts.list_conflicts, stage=stage, limit=PAGE_SIZE, offset=offset)
    ids = [each.id for each in listed.results]
    return topic_page.render_records(
        "conflicts", ids, listed=listed, stage=stage, page=page, pages=page_count(listed.count)
    )
