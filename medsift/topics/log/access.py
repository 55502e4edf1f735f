"""Opening a topic for whoever is asking: who may see it, under whose name, and with which lock."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from filelock import Timeout

from indexer.errors import BusyError, UserError
from medsift.accounts import GUEST, ForbiddenError, account_names, is_administrator
from medsift.accounts.people import folded_name
from medsift.library import Library
from medsift.topics.log import merging
from medsift.topics.log.requests import Repeatable
from medsift.topics.store import history, own_records, settling, sources
from medsift.topics.store.catalogue import Catalogue, TopicKey
from medsift.topics.store.database import Database, now
from medsift.topics.store.topic import Topic
from medsift.topics.store.topics_file import TopicsFile
from medsift.topics.store.user_text import one_line
from medsift.topics.store.view import View

LONG_JOB_WAIT_SECONDS = 600


def judge_name(library: Library, signature: str = "") -> str:
    """An account judges under its own name. Anyone else signs, by default with their login."""
    if name := _account(library) or one_line(
        signature or os.environ.get("MEDSIFT_JUDGE", ""), "A judge's name"
    ):
        return name
    with suppress(OSError, KeyError):  # a container's user may have no name
        return getpass.getuser()
    return "unknown"


def catalogue_of(library: Library, db: Database) -> Catalogue:
    """A topic with no members is for administrators, and for those who have the shared password."""

    def may_see(topic: Topic) -> bool:
        if library.account is None or library.account in topic.members:
            return True
        if library.account == GUEST:
            return not topic.members
        return is_administrator(library) and set(topic.members).isdisjoint(account_names(library))

    return Catalogue(db, _account(library), may_see)


def new_topic(library: Library, name: str) -> Topic:
    owner = _account(library)
    return Topic(
        name=name,
        created_at=now(),
        read_up_to=library.snapshot().latest_arrival,
        owner=owner,
        members=[owner] if owner else [],
    )


def is_in_charge(library: Library, topic: Topic) -> bool:
    return (
        library.account in (None, topic.owner)
        or topic.owner not in account_names(library)
        or is_administrator(library)
    )


def require_charge(library: Library, topic: Topic, action: str) -> None:
    if not is_in_charge(library, topic):
        raise ForbiddenError(f"Only the topic's owner, {topic.owner}, can {action}.")


def runs_as_review(view: View) -> bool:
    return view.is_double or view.topic.settings.stages == 2 or sources.is_review(view)


def require_charge_of_sources(library: Library, view: View) -> None:
    """Any member may import into a topic that is no review."""
    if runs_as_review(view):
        require_charge(library, view.topic, "change its sources")


def may_settle(library: Library, topic: Topic) -> bool:
    return topic.roles.get(library.account or "") == "arbiter" or is_in_charge(library, topic)


def may_change(library: Library, topic: Topic) -> bool:
    return topic.roles.get(library.account or "") != "reader" or is_in_charge(library, topic)


def require_arbiter(library: Library, topic: Topic) -> None:
    if not may_settle(library, topic):
        raise ForbiddenError(f"Only an arbiter, or the owner, {topic.owner}, can settle a conflict.")


def require_own_name(library: Library, view: View, signature: str) -> None:
    """With two screeners, a vote under the wrong name would replace someone's own."""
    account = _account(library)
    if view.is_double and account and signature and folded_name(signature) != folded_name(account):
        raise ForbiddenError(
            f"Nothing was saved: you are signed in as {account}, and not as {signature[:40]}."
        )
    if view.is_double and library.is_shared and not (account or signature.strip()):
        raise UserError("Two screeners need two names. Give yours at the top of the page, or as `by`.")


def require_whole_sight(library: Library, view: View, action: str) -> None:
    """For what hands over every vote. Whoever has no account can sign with any name, and so is not bound."""
    view.require_unshut(action)
    if _account(library) and view.hides_work():
        raise ForbiddenError(
            f"{action} would show votes that still wait for a second. Make it on the server."
        )


def request_name(library: Library, request: Repeatable) -> str:
    """For `receipts`. It covers the options too, since a form that was gone back to keeps its id."""
    if not request.request_id:
        return ""
    digest = sha256(repr((type(request).__name__, library.account)).encode())
    for _, value in request:
        digest.update(value if isinstance(value, bytes) else repr(value).encode(errors="replace"))
    return digest.hexdigest()[:32]


def view_of(library: Library, db: Database, topic: TopicKey, by: str = "") -> View:
    catalogue = catalogue_of(library, db)
    return View(catalogue, catalogue.find(topic), judge_name(library, by))


@contextmanager
def reading_topic(
    library: Library, topic: TopicKey, by: str = "", *, at_length: bool = False
) -> Iterator[View]:
    """One consistent view. A read `at_length` gives that up, so as not to keep writers waiting."""
    for is_last_try in (False, True):
        with TopicsFile(library.path).reading() as db:
            view = view_of(library, db, topic, by)
            if is_last_try or not _is_behind(library, view):
                if at_length:
                    db.commit()
                yield view
                return
        # Another's long job may be at it already, and a read-only folder is no reason to fail.
        with suppress(UserError), _locked(library, view.id, by, wait=0):
            pass


@contextmanager
def writing_topic(
    library: Library, topic: TopicKey, by: str = "", *, archived_too: bool = False
) -> Iterator[View]:
    """One short transaction."""
    with TopicsFile(library.path).writing() as db:
        yield _checked(library, view_of(library, db, topic, by), archived_too)


@contextmanager
def working_on(
    library: Library,
    topic: TopicKey,
    by: str = "",
    *,
    archived_too: bool = False,
) -> Iterator[View]:
    """For a long job, which writes in steps while others judge."""
    with _locked(library, topic, by, LONG_JOB_WAIT_SECONDS) as view:
        yield _checked(library, view, archived_too)


@contextmanager
def _locked(library: Library, topic: TopicKey, by: str, wait: float) -> Iterator[View]:
    """It first mends any long job that was interrupted."""
    file = TopicsFile(library.path)
    with file.stepping() as db:
        found = view_of(library, db, topic, by).topic
        try:
            held = file.lock(found.id).acquire(timeout=wait)
        except Timeout:
            raise BusyError(f'An import into "{found.name}" is still under way. Try again later.') from None
        with held:
            view = view_of(library, db, found.id, by)
            history.discard_incomplete(view)
            if settling.is_unsettled(view):
                merging.recover(library.snapshot(), view)
            if _has_new_snapshot(library, view):
                merging.join_indexed(library.snapshot(), view)
            yield view
            history.discard_incomplete(view)


def _account(library: Library) -> str | None:
    return None if library.account == GUEST else library.account


def _checked(library: Library, view: View, archived_too: bool) -> View:
    if not may_change(library, view.topic):
        raise ForbiddenError(f'You are a reader of "{view.topic.name}", so you cannot change it.')
    if view.topic.archived and not archived_too:
        raise UserError(f'The topic "{view.topic.name}" is archived. Restore it to change it.')
    return view


def _is_behind(library: Library, view: View) -> bool:
    return settling.is_unsettled(view) or _has_new_snapshot(library, view)


def _has_new_snapshot(library: Library, view: View) -> bool:
    matched_in = own_records.matched_in(view)
    return bool(matched_in) and matched_in != library.snapshot().name
