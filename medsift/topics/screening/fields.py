"""A topic's typed fields: choosing them, and filling them in for a record."""

from dataclasses import replace
from typing import Any, cast

from indexer.errors import NotFoundError, UserError
from indexer.pmids import pmid_array
from medsift.library import Library
from medsift.plurals import counted
from medsift.tasks import task
from medsift.topics.log import editing
from medsift.topics.log.access import request_name, require_own_name, writing_topic
from medsift.topics.log.editing import Saved
from medsift.topics.log.offering import offered
from medsift.topics.log.overview import TopicView, overview
from medsift.topics.screening.field_values import fits, stored_value
from medsift.topics.screening.judging import require_records
from medsift.topics.screening.requests import FillRequest, SetFieldRequest
from medsift.topics.store import history, judgements, merges, receipts, titles
from medsift.topics.store.history import Entry
from medsift.topics.store.topic import TopicField
from medsift.topics.store.user_text import one_line, sentences
from medsift.topics.store.view import View

MAX_FIELDS = 200


@offered("POST /{topic}/fields", "field name")
@task(SetFieldRequest)
def set_field(library: Library, request: SetFieldRequest) -> TopicView:
    """Add, change or remove a field to fill in for each record."""
    with writing_topic(library, request.topic, request.by) as view:
        fields = view.topic.fields
        old = _named(fields, request.name)
        if not old and (request.rename or request.remove):
            raise _no_field(view, request.name)
        new = _changed(view, old or TopicField(id=len(fields) + 1, name=_checked_name(request.name)), request)
        if new != old:
            fields = [new if each is old else each for each in fields] + [new] * (not old)
            if len(fields) > MAX_FIELDS:
                raise UserError(f"A topic can have at most {MAX_FIELDS} fields.")
            view = replace(view, topic=view.catalogue.update(replace(view.topic, fields=fields)))
            done = "Removed" if new.removed else "Changed" if old and not old.removed else "Added"
            history.append(view, history.new_change(view, f"{done} the field {new.name}"))
        return overview(view)


@offered("POST /{topic}/values", "fill pmid values")
@task(FillRequest)
def fill_fields(library: Library, request: FillRequest) -> Saved:
    """Fill in some of a record's fields. The others stay as they are."""
    record, name = int(pmid_array([request.pmid])[0]), request_name(library, request)
    indexed = [(each.pmid, each.display_title) for each in library.snapshot().records([record])]
    with writing_topic(library, request.topic, request.by) as view:
        if (number := receipts.find(view.db, name)) is None:
            require_own_name(library, view, request.by)
            require_records(view, [record])
            paper = merges.papers_of(view, [record])[record]
            stored = (judgements.of_papers(view, [paper]).get(paper) or judgements.unjudged(paper)).fields
            change = history.new_change(view, "Fields")
            for key, given in cast(dict[str, Any], request.values).items():
                if not (field := _named(view.topic.fields_in_use, key)):
                    raise _no_field(view, key)
                before = stored.get(field.name, "")
                value = _beside(field, before, stored_value(field, given), request.based_on.get(key))
                change.entries += [Entry(paper, "field", value, str(field.id))] * (value != before)
            editing.mark_late(view, change.entries, request.stage)
            titles.keep(view.db, indexed)
            number = editing.commit(view, change, name)
        return editing.saved(view, number, [record])


def _changed(view: View, old: TopicField, request: SetFieldRequest) -> TopicField:
    choices = old.choices if request.choices is None else sentences(request.choices, "choices")
    kind = request.type or ("choice" if request.choices else old.type)
    new = TopicField(
        id=old.id,
        name=_checked_name(request.rename or old.name),
        type=kind,
        choices=choices * (kind == "choice"),
        removed=request.remove,
    )
    if _named(view.topic.fields, new.name) not in (None, old):
        raise UserError(f'The topic has, or once had, another field "{new.name}".')
    if kind == "choice" and not choices:
        raise UserError(f'Give the choices of "{new.name}".')
    if (new.type, new.choices) != (old.type, old.choices):
        alone = replace(view, topic=replace(view.topic, fields=[replace(old, removed=False)]))
        filled = judgements.of_records(alone, judgements.with_fields(view)).values()
        if unfit := [value for each in filled for value in each.fields.values() if not fits(new, value)]:
            raise UserError(
                f'Nothing was changed: in {counted(len(unfit), "record")}, "{old.name}" has a value '
                f"that would no longer fit, such as {unfit[0][:40]!r}."
            )
    return new


def _beside(field: TopicField, stored: str, value: str, seen: str | None) -> str:
    """What to store, where another tab may have filled in the same field meanwhile."""
    if (
        seen is None
        or stored in ("", value, seen)
        or (fits(field, seen) and stored == stored_value(field, seen))
    ):
        return value
    if field.type == "text":
        return editing.both_notes(stored, value, seen)
    raise UserError(f'"{field.name}" has meanwhile been changed to {stored!r}. Reload to see it.')


def _checked_name(name: str) -> str:
    if not (name := one_line(name, "A field's name")) or "=" in name:
        raise UserError("A field needs a name, with no = in it.")
    return name


def _named(fields: list[TopicField], name: str) -> TopicField | None:
    key = one_line(name, "A field's name").casefold()
    return next((each for each in fields if each.name.casefold() == key), None)


def _no_field(view: View, name: str) -> NotFoundError:
    names = "; ".join(each.name for each in view.topic.fields_in_use)
    return NotFoundError(
        f'The topic has no field "{name[:40]}". ' + (f"It has: {names}." if names else "Add it first.")
    )
