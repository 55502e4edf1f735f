"""Changing a topic's settings, among them how it is screened."""

from dataclasses import fields, replace
from typing import Any

from indexer.errors import UserError
from indexer.query import parse
from indexer.search.compile import compile_query
from medsift.library import Library
from medsift.tasks import request_of, task
from medsift.topics.keeping.requests import SettingsRequest
from medsift.topics.log.access import require_charge, working_on, writing_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.overview import TopicView, overview
from medsift.topics.log.requests import TopicRequest
from medsift.topics.screening.highlights import OwnWords
from medsift.topics.screening.scope import ranking_options
from medsift.topics.store import history, judgements, settling
from medsift.topics.store.topic import Blind, Topic, TopicSettings
from medsift.topics.store.user_text import clean_note, phrases
from medsift.topics.store.view import View

_LISTS = {
    "highlight_for": "words to highlight",
    "highlight_against": "words to highlight",
    "tags": "tags",
    "reasons": "reasons",
}
_BLINDNESS: dict[Blind, str] = {
    "abstract": "Screeners are blind",
    "full_text": "Unblinded by title and abstract; full texts are blind",
    "none": "Unblinded",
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
            if values["screeners"] > stored["screeners"] and "blind" not in given:
                values["blind"] = "abstract"
            topic = replace(
                before, name=values.pop("name"), settings=checked_settings(TopicSettings(**values))
            )
            changed = _store(library, replace(view, topic=before), topic)
        if changed.is_double != view.is_double:
            settling.settle_all(changed)
            settling.mark_unsettled(changed, False)
        return overview(changed)


@offered("POST /{topic}/unblind", "unblind")
@task(TopicRequest)
def unblind(library: Library, request: TopicRequest) -> TopicView:
    """Let the screeners see each other's votes by title and abstract. Set `blind` to none for full texts."""
    with writing_topic(library, request.topic, request.by) as view:
        settings = view.topic.settings
        blind: Blind = "full_text" if view.is_blind else "none"
        topic = replace(view.topic, settings=checked_settings(replace(settings, blind=blind)))
        return overview(_store(library, view, topic))


def checked_settings(settings: TopicSettings) -> TopicSettings:
    ranking_options(settings)
    if settings.query:
        parse(settings.query)
    has_nothing_to_hide = settings.screeners == 1 or (settings.blind, settings.stages) == ("full_text", 1)
    lists: dict[str, Any] = {name: phrases(getattr(settings, name), what) for name, what in _LISTS.items()}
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
        return phrases(value, _LISTS[name])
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


def _store(library: Library, view: View, topic: Topic) -> View:
    old, new = view.topic.settings, topic.settings
    events = [
        f"{what}: {getattr(new, name)}"
        for name, what in (("screeners", "Judgements for each record"), ("stages", "Stages"))
        if getattr(old, name) != getattr(new, name)
    ] + [_BLINDNESS[new.blind]] * (old.blind != new.blind)
    if events:
        require_charge(library, view.topic, "change how it is screened")
    if new.screeners < old.screeners:
        view.require_sight("Going back to one screener")
        if any(len(judgements.labelled(view, stage, "conflict")) for stage in ("abstract", "full_text")):
            raise UserError("Settle the conflicts before going back to one screener.")
    changed = replace(view, topic=view.catalogue.update(topic))
    if events:
        history.append(changed, history.new_change(changed, ". ".join(events)))
    if new.screeners != old.screeners:
        settling.mark_unsettled(changed)
    return changed
