"""Changing a topic's settings, among them how it is screened."""

from dataclasses import fields, replace
from typing import Any

from indexer.errors import UnconfirmedError, UserError
from indexer.query import parse
from indexer.search.compile import compile_query
from medsift.library import Library
from medsift.plurals import counted
from medsift.tasks import request_of, task
from medsift.topics.keeping.requests import SettingsRequest
from medsift.topics.log.access import require_charge, require_charge_of_sources, working_on, writing_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.overview import TopicView, overview
from medsift.topics.log.requests import TopicRequest
from medsift.topics.screening.highlights import OwnWords
from medsift.topics.screening.scope import count_among, ranking_options
from medsift.topics.store import history, judgements, settling, sources
from medsift.topics.store.deciding import decide, logs_of
from medsift.topics.store.history import Entry
from medsift.topics.store.topic import STAGES, Blind, Topic, TopicSettings
from medsift.topics.store.user_text import clean_note, phrases, sentences
from medsift.topics.store.view import View

_LISTS = {
    "highlight_for": "words to highlight",
    "highlight_against": "words to highlight",
    "tags": "tags",
    "reasons": "reasons",
}
_BLINDNESS: dict[Blind, str] = {
    "abstract": "Conflicts are shut",
    "full_text": "Conflicts are shut for full texts only",
    "none": "Conflicts open as the votes come in",
}


@offered("PATCH /{topic}/settings", "set")
@task(SettingsRequest)
def change_settings(library: Library, request: SettingsRequest) -> TopicView:
    """Change some of a topic's settings. The others stay as they are."""
    given, based_on = _given(request), _given(request_of(SettingsRequest, request.based_on | {"topic": 0}))
    given = {name: value for name, value in given.items() if value != based_on.get(name)}
    if query := given.get("query"):
        compile_query(library.snapshot(), query)
    opening = working_on if "screeners" in given else writing_topic
    with opening(library, request.topic, request.by) as view:
        with view.db.step():
            before = view.catalogue.find(view.id)
            stored: dict[str, Any] = vars(before.settings) | {"name": before.name}
            values = stored | {n: _merged(n, stored[n], based_on.get(n), value) for n, value in given.items()}
            if not (stored["query"] and values["query"]) and "query_narrows" not in given:
                values["query_narrows"] = bool(values["query"]) and sources.are_searches(view)
            topic = replace(
                before, name=values.pop("name"), settings=checked_settings(TopicSettings(**values))
            )
            changed = _store(library, replace(view, topic=before), topic, request.confirm)
        if changed.is_double != view.is_double:
            settling.settle_all(changed)
            settling.mark_unsettled(changed, False)
        return overview(changed)


@offered("POST /{topic}/unblind", "unblind")
@task(TopicRequest)
def unblind(library: Library, request: TopicRequest) -> TopicView:
    """Open the conflicts by title and abstract, if they are shut. Set `blind` to none for full texts."""
    with writing_topic(library, request.topic, request.by) as view:
        require_charge(library, view.topic, "unblind it")
        settings = view.topic.settings
        blind: Blind = "full_text" if settings.shuts("full_text") else "none"
        topic = replace(view.topic, settings=checked_settings(replace(settings, blind=blind)))
        return overview(_store(library, view, topic))


def checked_settings(settings: TopicSettings) -> TopicSettings:
    ranking_options(settings)
    if settings.query:
        parse(settings.query)
    has_nothing_to_hide = settings.screeners == 1 or (settings.blind, settings.stages) == ("full_text", 1)
    lists: dict[str, Any] = {name: _tidied(name, getattr(settings, name)) for name in _LISTS}
    checked = replace(
        settings,
        **lists,
        criteria=clean_note(settings.criteria, "The criteria"),
        blind="none" if has_nothing_to_hide else settings.blind,
    )
    OwnWords(checked)
    return checked


def _given(request: SettingsRequest) -> dict[str, Any]:
    given = {
        name: getattr(request, name) for name in ("name", *(each.name for each in fields(TopicSettings)))
    }
    return {name: _tidied(name, value) for name, value in given.items() if value is not None}


def _tidied(name: str, value: Any) -> Any:
    if name in _LISTS:
        return (sentences if name == "reasons" else phrases)(value, _LISTS[name])
    return "\n".join(value.strip().splitlines()) if isinstance(value, str) else value


def _merged(name: str, stored: Any, based_on: Any, wanted: Any) -> Any:
    """What to store, where another tab may have changed the same setting meanwhile."""
    if based_on is None or _tidied(name, stored) in (based_on, wanted):
        return wanted
    if name in _LISTS:
        kept = [each for each in stored if each in wanted or each not in based_on]
        return kept + [each for each in wanted if each not in based_on]
    raise UserError(
        f"Nothing was saved: the {name.replace('_', ' ')} has meanwhile been changed "
        f"to {str(stored)[:200]!r}. Copy what you typed, and reload."
    )


def _store(library: Library, view: View, topic: Topic, confirm: bool = False) -> View:
    old, new = view.topic.settings, topic.settings
    events = [
        f"{what}: {getattr(new, name)}"
        for name, what in (("screeners", "Judgements for each record"), ("stages", "Stages"))
        if getattr(old, name) != getattr(new, name)
    ] + [_BLINDNESS[new.blind]] * (old.blind != new.blind)
    if events:
        require_charge(library, view.topic, "change how it is screened")
    if any(
        getattr(old, name) != getattr(new, name)
        for name in ("query", "query_narrows", "from_date", "to_date", "living")
    ):
        require_charge_of_sources(library, view)
    if new.stages < old.stages and not confirm:
        assessed = judgements.labelled(view.decisions, "full_text")
        if count := count_among(assessed, judgements.sought(view)):
            raise UnconfirmedError(
                f"With one stage, the full-text judgements of {counted(count, 'paper')} no longer count. "
                "They come back with the second stage."
            )
    change = history.new_change(view, ". ".join(events))
    if new.screeners < old.screeners:
        change.entries = _lone_votes(view)
        if change.entries and not confirm:
            lone = counted(len(change.entries), "record")
            raise UnconfirmedError(f"With one screener, the only vote so far will decide {lone}.")
        change.description += ". Votes that waited for a second now decide" * bool(change.entries)
    if events:
        history.append(view, change)
    shut_since = {
        s: topic.shut_since.get(s, 0) if old.shuts(s) else change.id for s in STAGES if new.shuts(s)
    }
    changed = replace(view, topic=view.catalogue.update(replace(topic, shut_since=shut_since)))
    if new.screeners != old.screeners:
        settling.mark_unsettled(changed)
    return changed


def _lone_votes(view: View) -> list[Entry]:
    """The votes that wait for a second, given again as decisions."""
    view.require_unshut("Going back to one screener")
    entries = []
    for stage in STAGES:
        if len(judgements.in_conflict(view, stage)):
            raise UserError("Settle the conflicts before going back to one screener.")
        for logs in logs_of(view, judgements.by_votes_in(view, stage)[1].tolist()).values():
            votes = waiting.opinions if (waiting := decide(logs[stage])) else []
            entries += [history.restated(vote, vote.record, alone=True) for vote in votes]
    return entries
