"""Sources from the index: searches, which can be run again, and the included studies' citations."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set
from indexer.search import hits
from indexer.search.compile import compile_query
from medsift.library import Library
from medsift.plurals import counted
from medsift.ranking.citations import chase
from medsift.tasks import task
from medsift.topics.log.access import reading_topic, request_name, require_charge, working_on
from medsift.topics.log.editing import MAX_RECORDS_PER_CHANGE
from medsift.topics.log.offering import offered
from medsift.topics.log.requests import TopicChange
from medsift.topics.sources.intake import Incoming, Intake, IntakePlan
from medsift.topics.sources.requests import AddSearchRequest, ChaseCitationsRequest, RerunRequest
from medsift.topics.sources.rounds import begin_round
from medsift.topics.store import history, judgements, receipts, sources
from medsift.topics.store.catalogue import Catalogue
from medsift.topics.store.sources import Added, TopicSource
from medsift.topics.store.topics_file import TopicsFile
from medsift.topics.store.user_text import one_line, printable
from medsift.topics.store.view import View

_UPDATE = "the update"  # who signs a living review's new hits


class _Search(NamedTuple):
    name: str
    query: str


@dataclass(kw_only=True)
class ChasedCitations(Intake):
    studies: int  # that are included
    with_references: int  # of those, how many have a reference list in the index
    not_indexed: list[int]  # cited, and to be fetched before they can be read


@dataclass(kw_only=True)
class Rerun:
    searches: list[Intake]  # one for each search. Its entries are the hits that it had not found before
    unscreened: int  # new to the topic, from all of them
    round: int  # the latest
    began_round: bool


@offered("POST /{topic}/sources/search", "add-search query")
@task(AddSearchRequest)
def add_search(library: Library, request: AddSearchRequest) -> Intake:
    """Add a query's hits to be screened, with today's date. Added again, it brings only its new hits."""
    search = _Search(_name(request.source), _tidied(request.query))
    if not len(found := _hits(library, search)):
        raise UserError(f"The query has 0 hits. A source holds from 1 to {MAX_RECORDS_PER_CHANGE:,}.")
    with _changing_sources(library, request) as view:
        return _run(library, view, {search: found}, request).searches[0]


@offered("POST /{topic}/rerun", "rerun")
@task(RerunRequest)
def rerun_searches(library: Library, request: RerunRequest) -> Rerun:
    """Run a review's searches of the index again, and add only their new hits to be screened."""
    with _changing_sources(library, request) as view:
        if not (searches := _runs(sources.counted(view))):
            raise UserError(
                f'"{view.topic.name}" has no search of the index among its sources. Add one first.'
            )
        return _run(library, view, {search: _hits(library, search) for search in searches}, request)


def rerun_living_reviews(library: Library) -> list[str]:
    """After an update, which any administrator may read of: the notices name no topic.

    Only the first such run begins a round, since a round for each night would tell nothing.
    """
    library, added, failed = library.for_account(None), 0, 0
    with TopicsFile(library.path).reading() as db:
        topics = [each for each in Catalogue(db).named() if each.settings.living and not each.archived]
        views = [View(Catalogue(db), topic, _UPDATE) for topic in topics]
        living = {view.id: len(sources.rounds(view)) for view in views if _runs(sources.counted(view))}
    for topic, rounds in living.items():
        try:
            added += rerun_searches(
                library, topic, round="same" if rounds > 1 else "auto", by=_UPDATE
            ).unscreened
        except UserError:
            failed += 1
    notices = [f"Living reviews have {counted(added, 'new record')} to screen."] * bool(added)
    return notices + [
        f"{counted(failed, 'living review')} could not be rerun. Rerun it by hand to see why."
    ] * bool(failed)


@offered("POST /{topic}/sources/citations", "chase")
@task(ChaseCitationsRequest)
def chase_citations(library: Library, request: ChaseCitationsRequest) -> ChasedCitations:
    """Add what the included studies cite, and what cites them, to be screened as a source of its own."""
    snapshot = library.require_records()
    with reading_topic(library, request.topic, request.by) as view:
        require_charge(library, view.topic, "change its sources")
        # By full text, once any is known to be.
        studies = (
            included if len(included := judgements.included(view.decisions)) else judgements.sought(view)
        )
    if not len(studies):
        view.require_unshut("Chasing citations", "abstract")
        raise UserError("Citations are chased from the included studies, and there is none yet.")
    chased = chase(snapshot, studies, request.direction)
    linked = pmid_set(np.concatenate((chased.found, chased.not_indexed)))
    with _changing_sources(library, request) as view:
        source = TopicSource(
            name=_name(request.source), kind="citations", detail=request.direction, entries=0
        )
        intake = (
            _add(library, view, source, linked, request_name(library, request)) if len(linked) else Intake()
        )
    return ChasedCitations(
        **vars(intake),
        studies=len(studies),
        with_references=chased.with_references,
        not_indexed=chased.not_indexed.tolist(),
    )


@contextmanager
def _changing_sources(library: Library, request: TopicChange) -> Iterator[View]:
    with working_on(library, request.topic, request.by) as view:
        if view.topic.is_tray:
            raise UserError("The tray holds only examples. Start a topic to screen a search.")
        require_charge(library, view.topic, "change its sources")
        yield view


def _tidied(query: str) -> str:
    return "\n".join(printable(line).rstrip() for line in query.strip().splitlines())


def _name(given: str) -> str:
    if not (name := one_line(given, "A source's name")):
        raise UserError("Give the source a name.")
    return name


def _hits(library: Library, search: _Search) -> Pmids:
    snapshot = library.require_records()
    compiled = compile_query(snapshot, search.query)
    if (count := hits.count(snapshot, compiled)) > MAX_RECORDS_PER_CHANGE:
        raise UserError(f"The query has {count:,} hits. A source holds from 1 to {MAX_RECORDS_PER_CHANGE:,}.")
    return hits.matching_pmids(snapshot, compiled)


def _runs(listed: list[Added]) -> dict[_Search, list[Added]]:
    runs = defaultdict(list)
    for added in listed:
        if added.source.kind == "search":
            runs[_Search(added.source.name, _tidied(added.source.detail))].append(added)
    return dict(runs)


def _run(library: Library, view: View, found: dict[_Search, Pmids], request: RerunRequest) -> Rerun:
    runs, latest = _runs(sources.counted(view)), sources.rounds(view)[-1]
    new = {s: pmids[~is_member(pmids, sources.records(view, runs.get(s, [])))] for s, pmids in found.items()}
    begins = bool(latest.sources) and any(map(len, new.values())) and request.round != "same"
    if begins and request.round == "auto":
        has_begun = is_member(
            judgements.by_votes_in(view, "abstract")[0], sources.papers(view, latest.sources)
        )
        begins = bool(has_begun.any()) and not found.keys().isdisjoint(_runs(latest.sources))
    if begins:
        begin_round(view)
    intakes, receipt = list[Intake](), request_name(library, request)
    for (name, query), pmids in new.items():
        source = TopicSource(name=name, kind="search", detail=query, entries=0)
        own_receipt = receipt and f"{receipt} {len(intakes)}"
        if len(pmids):
            intakes.append(_add(library, view, source, pmids, own_receipt))
        else:
            intakes.append(Intake(source=name, change=receipts.find(view.db, own_receipt) or None))
    unscreened = sum(intake.unscreened for intake in intakes)
    return Rerun(searches=intakes, unscreened=unscreened, round=latest.number + begins, began_round=begins)


def _add(library: Library, view: View, source: TopicSource, pmids: Pmids, receipt: str) -> Intake:
    digest = sha256(source.detail.encode() + pmids.tobytes()).hexdigest()
    source = replace(source, entries=len(pmids), unscreened=True, digest=digest)
    plan = IntakePlan(library.snapshot(), view, list(map(Incoming, pmids.tolist())), source)
    if (done := receipts.find(view.db, receipt)) is None:
        return plan.carry_out(
            history.new_change(view, f"Added {source.name}: {source.detail[:200]}"), receipt
        )
    return replace(plan.preview(), change=done or None)
