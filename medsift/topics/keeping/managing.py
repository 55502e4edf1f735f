"""Listing, creating, renaming and archiving topics, and choosing their members."""

from dataclasses import dataclass, replace
from typing import Any

from indexer.errors import NotFoundError, UserError
from medsift.accounts import account_names
from medsift.accounts.people import folded_name
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.keeping.requests import (
    CreateTopicRequest,
    ListTopicsRequest,
    MembersRequest,
    RenameTopicRequest,
)
from medsift.topics.keeping.tray import save_tray
from medsift.topics.log import access
from medsift.topics.log.access import reading_topic, writing_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.overview import TopicView, overview
from medsift.topics.log.requests import TopicRequest
from medsift.topics.store import history, receipts, settling
from medsift.topics.store.database import RESTORE
from medsift.topics.store.topic import stored_topics
from medsift.topics.store.topics_file import TopicsFile
from medsift.topics.store.view import View


@dataclass(kw_only=True)
class TopicList:
    topics: list[TopicView]
    notices: list[str]


@offered("GET /", "list")
@task(ListTopicsRequest)
def list_topics(library: Library, request: ListTopicsRequest) -> TopicList:
    """List the topics in use, or else the archived ones."""
    with TopicsFile(library.path).reading() as db:
        catalogue, judge = access.catalogue_of(library, db), access.judge_name(library, request.by)
        views = [
            View(catalogue, each, judge) for each in catalogue.named() if each.archived == request.archived
        ]
        listed = {view.id: None if settling.is_unsettled(view) else overview(view) for view in views}
        damaged = len(stored_topics(db)[1])
    # Opening a topic finishes any work on it that was cut short.
    topics = [found or get_topic(library, number, by=request.by) for number, found in listed.items()]
    notice = (
        f"{damaged} of the topics here {'is' if damaged == 1 else 'are'} damaged, and not listed. {RESTORE}"
    )
    return TopicList(topics=topics, notices=[notice] * bool(damaged))


@offered("GET /{topic}", "show")
@task(TopicRequest)
def get_topic(library: Library, request: TopicRequest) -> TopicView:
    """Show a topic's counts, settings and members."""
    with reading_topic(library, request.topic, request.by) as view:
        return overview(view)


@offered("POST / 201", "create name")
@task(CreateTopicRequest)
def create_topic(library: Library, request: CreateTopicRequest) -> TopicView:
    """Start a topic. Whoever is signed in becomes its owner and its one member."""
    name = access.request_name(library, request)
    if request.from_tray:
        return get_topic(library, save_tray(library, request.name, request.by, name), by=request.by)
    topic = access.new_topic(library, request.name)
    with TopicsFile(library.path).writing() as db:
        number = receipts.find(db, name) or access.catalogue_of(library, db).create(topic).id
        receipts.add(db, name, number)
        return overview(access.view_of(library, db, number, request.by))


@offered("POST /{topic}/rename", "rename name")
@task(RenameTopicRequest)
def rename_topic(library: Library, request: RenameTopicRequest) -> TopicView:
    """Rename a topic."""
    return _update(library, request, name=request.name)


@offered("POST /{topic}/archive", "archive")
@task(TopicRequest)
def archive_topic(library: Library, request: TopicRequest) -> TopicView:
    """Put a topic away, read-only. Nothing in it is deleted."""
    return _update(library, request, archived=True)


@offered("POST /{topic}/restore", "restore")
@task(TopicRequest)
def restore_topic(library: Library, request: TopicRequest) -> TopicView:
    """Bring an archived topic back."""
    return _update(library, request, archived=False)


@offered("PATCH /{topic}/members", "members")
@task(MembersRequest)
def change_members(library: Library, request: MembersRequest) -> TopicView:
    """Choose the accounts that see a topic, their roles and its owner."""
    known = {folded_name(name): name for name in account_names(library)}

    def account(name: str) -> str:
        if folded_name(name) not in known:
            raise NotFoundError(f'There is no account "{name[:40]}".')
        return known[folded_name(name)]

    with writing_topic(library, request.topic, request.by, archived_too=True) as view:
        topic = view.topic
        access.require_charge(library, topic, "choose its members")
        added, removed = list(map(account, request.add)), {folded_name(name) for name in request.remove}
        heirs = [
            name for name in (topic.owner, library.account, *topic.members, *added) if name in known.values()
        ]
        owner = account(request.owner) if request.owner else next(iter(heirs), None)
        if owner and folded_name(owner) in removed:
            raise UserError(f"{owner} owns the topic. Name another owner first.")
        members = [
            m for m in dict.fromkeys([owner, *topic.members, *added]) if m and folded_name(m) not in removed
        ]
        if request.role and not added:
            raise UserError("Name the accounts that get this role, with `add`.")
        given = topic.roles | dict.fromkeys(added if request.role else (), request.role or "screener")
        roles = {m: given[m] for m in members if given.get(m, "screener") != "screener" and m != owner}
        if (owner, set(members), roles) != (topic.owner, set(topic.members), topic.roles):
            topic = view.catalogue.update(replace(topic, owner=owner, members=members, roles=roles))
            named = ", ".join(f"{name} ({roles[name]})" if name in roles else name for name in members)
            view = replace(view, topic=topic)
            history.append(view, history.new_change(view, f"Members: {named or 'none'}"))
        return overview(view)


def _update(library: Library, request: TopicRequest, **values: Any) -> TopicView:
    with writing_topic(library, request.topic, request.by, archived_too=True) as view:
        if "archived" in values:
            access.require_charge(library, view.topic, "archive or restore it")
        return overview(replace(view, topic=view.catalogue.update(replace(view.topic, **values))))
