"""Who has done how many, and what waits for whom. None of it tells how anyone voted."""

from dataclasses import dataclass
from typing import Literal

from indexer.pmids import Pmids, is_member
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log.access import reading_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.requests import TopicRequest
from medsift.topics.screening import scope
from medsift.topics.screening.scope import NO_IDS, count_among
from medsift.topics.store import history, judgements
from medsift.topics.store.topic import STAGES, Role, Stage, Topic
from medsift.topics.store.view import View


@dataclass(kw_only=True)
class StageProgress:
    """Each paper is in one of the last five."""

    stage: Stage
    papers: int
    untouched: int
    waiting: int  # for a second vote
    shut: int  # their votes are in, and wait for the owner to unblind them
    conflicts: int  # for an arbiter
    decided: int


@dataclass(kw_only=True)
class PersonProgress:
    name: str
    role: Role | Literal["owner", "former member"]
    judged: dict[Stage, int]
    awaited: dict[Stage, int]  # papers with another's vote, to which they could give the second
    last_active: str | None


@dataclass(kw_only=True)
class TeamProgress:
    stages: list[StageProgress]
    people: list[PersonProgress]


@offered("GET /{topic}/team", "team")
@task(TopicRequest)
def team_progress(library: Library, request: TopicRequest) -> TeamProgress:
    """Show who has judged how many records and what waits for whom, without the votes."""
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        topic, holdings = view.topic, scope.holdings_of(library.snapshot(), view)
        to_screen = scope.fixed_scope(library, topic, holdings)
        stages, waiting = [], {}
        for stage in STAGES[: topic.settings.stages]:
            progress, waiting[stage] = _at_stage(view, stage, NO_IDS if to_screen is None else to_screen)
            stages.append(progress)
        voted = {stage: judgements.voted_on(view, stage) for stage in waiting}
        last_active = history.last_active(view)
    people = []
    for name in dict.fromkeys([*topic.members, *sorted(name for each in voted.values() for name in each)]):
        own, role = {stage: voted[stage].get(name, NO_IDS) for stage in voted}, _role(topic, name)
        may_vote = role not in ("reader", "former member")
        people.append(
            PersonProgress(
                name=name,
                role=role,
                judged={stage: len(papers) for stage, papers in own.items()},
                awaited={s: may_vote * (len(w) - count_among(w, own[s])) for s, w in waiting.items()},
                last_active=last_active.get(name),
            )
        )
    return TeamProgress(stages=stages, people=people)


def _at_stage(view: View, stage: Stage, to_screen: Pmids) -> tuple[StageProgress, Pmids]:
    """With the papers that wait for a second vote."""
    parts = [*judgements.by_votes_in(view, stage)]
    parts += [judgements.labelled(view.decisions, stage, *labels) for labels in ((), ["conflict"])]
    if stage == "full_text":
        to_screen = judgements.sought(view)
        parts = [papers[is_member(papers, to_screen)] for papers in parts]
    complete, waiting, opened, conflicts = parts
    untouched = len(to_screen) - count_among(complete, to_screen) - count_among(waiting, to_screen)
    opened = opened[is_member(opened, complete)]
    return StageProgress(
        stage=stage,
        papers=untouched + len(waiting) + len(complete),
        untouched=untouched,
        waiting=len(waiting),
        shut=len(complete) - len(opened),
        conflicts=len(conflicts),
        decided=len(opened) - len(conflicts),
    ), waiting


def _role(topic: Topic, name: str) -> Role | Literal["owner", "former member"]:
    if name == topic.owner:
        return "owner"
    return (
        topic.roles.get(name, "screener") if name in topic.members or not topic.members else "former member"
    )
