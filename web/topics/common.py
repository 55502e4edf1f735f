"""What the topic routes share."""

import re
import secrets
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, TypeVar
from urllib.parse import unquote

import orjson
from fastapi import Cookie, Depends, Form, Query, Request, Response

from indexer.query.edit import keyword_clause
from medsift.accounts import GUEST
from medsift.annotating.annotator import Annotator
from medsift.tasks import Task, request_of
from medsift.topics.keeping.managing import get_topic
from medsift.topics.log.access import is_in_charge, judge_name, may_change, may_settle
from medsift.topics.log.overview import TopicView
from medsift.topics.news.requests import NewRequest
from medsift.topics.screening.details import details_of
from medsift.topics.screening.highlights import OwnWords
from medsift.topics.screening.judging import judgements_of, tags_on_offer
from medsift.topics.store.topic import Stage
from medsift.topics.store.user_text import MAX_NAME_LENGTH
from web.common import CurrentLibrary
from web.marks import highlighting
from web.named import RecordNames
from web.templating import render
from web.topics.navigation import tabs_of

JUDGE_COOKIE = "medsift_judge"
PAGE_SIZE = 50
Answer = TypeVar("Answer")


async def _judge(library: CurrentLibrary, given: Annotated[str, Cookie(alias=JUDGE_COOKIE)] = "") -> str:
    """Empty for someone who has not signed on a shared server."""
    signature = unquote(given)[:MAX_NAME_LENGTH]
    is_unsigned = library.is_shared and library.account in (None, GUEST) and not signature
    return "" if is_unsigned else judge_name(library, signature)


Judge = Annotated[str, Depends(_judge)]
FormText = Annotated[str, Form()]
FormFlag = Annotated[bool, Form()]
PageNumber = Annotated[int, Query(ge=1, le=10**9)]
Filters = Annotated[list[str], Query(alias="filter", default_factory=list)]


async def _narrowing(
    naming: Annotated[list[str], Query(default_factory=list)], week: str = ""
) -> dict[str, Any]:
    return {"week": str(request_of(NewRequest, {"topic": 0, "week": week}).week or ""), "naming": naming}


CurrentNarrowing = Annotated[dict[str, Any], Depends(_narrowing)]


async def _judged_filters(
    narrowing: CurrentNarrowing, label: str = "", stage: Stage = "abstract", tag: str = "", text: str = ""
) -> dict[str, Any]:
    return {"label": label, "stage": stage, "tag": tag, "text": text, **narrowing}


CurrentJudgedFilters = Annotated[dict[str, Any], Depends(_judged_filters)]


class _TopicPage:
    """The topic in a page's address, with what every one of its pages shows."""

    def __init__(self, request: Request, library: CurrentLibrary, topic: str, judge: Judge) -> None:
        self.request, self.library, self.judge = request, library, judge
        self.topic: TopicView = get_topic(library, topic, by=judge)
        self.id = self.topic.id
        self.home = f"/topics/{self.id}"
        self.is_locked = self.topic.archived or not may_change(library, self.topic)

    def run(self, task: Task[Any, Any, Answer], **options: Any) -> Answer:
        """A task on this topic, under this judge's name."""
        return task(self.library, topic=self.id, by=self.judge, **options)

    def settings_as_shown(self) -> str:
        return orjson.dumps(vars(self.topic.settings) | {"name": self.topic.name}).decode()

    def render(self, template: str, **context: Any) -> Response:
        topic = context.get("topic", self.topic)
        shared: dict[str, Any] = {
            "topic": topic,
            "tabs": tabs_of(topic, self.is_locked),
            "locked": self.is_locked,
            "may_settle": topic.settings.screeners == 1 or may_settle(self.library, topic),
            "is_review": topic.runs_as_review,
            "in_charge": is_in_charge(self.library, topic),
            "shut": topic.settings.shuts,
            "stage": "abstract",
            "home": self.home,
            "api": f"/api{self.home}",
            "judge": self.judge,
            "named": JUDGE_COOKIE in self.request.cookies,
            "has_account": self.library.account not in (None, GUEST),
            "request_id": new_request_id(),
        }
        return render(self.request, f"topics/{template}.html", **(shared | context))

    def render_records(
        self, template: str, pmids: list[int], keywords: Sequence[str] = (), **context: Any
    ) -> Response:
        """For a template that lists records to be judged."""
        words = OwnWords(self.topic.settings, keywords)
        return self.render(
            template,
            details=details_of(self.library, self.id, pmids),
            judged=judgements_of(self.library, self.id, pmids, self.judge),
            tags=tags_on_offer(self.library, self.id, self.judge),
            keyword_clause=keyword_clause,
            mark=highlighting(words.spans),
            names_of=partial(RecordNames, Annotator(self.library, self.id)),
            strike_at="" if self.is_locked else f"{self.home}/names/strike",
            **context,
        )


TopicPage = Annotated[_TopicPage, Depends(_TopicPage)]


def all_of(filters: list[str]) -> str:
    return " AND ".join(f"({clause})" for clause in filters)


def new_request_id() -> str:
    """For the forms of one page, so that sending one twice does its work once."""
    return secrets.token_hex(12)


def announced(response: Response) -> Response:
    """Makes the tabs fetch their counts again."""
    response.headers["HX-Trigger"] = "topic-changed"
    return response


def page_count(items: int) -> int:
    return -(-items // PAGE_SIZE)


def pmids_in(field: str) -> list[int]:
    """A page sends a list as one field, since a form may have only so many."""
    return [int(digits) for digits in re.findall(r"\b[1-9][0-9]{0,9}\b", field)]
