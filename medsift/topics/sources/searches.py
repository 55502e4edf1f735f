"""A review's sources: listing them, and adding a search of the index or the included studies' citations."""

from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Literal

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set
from indexer.search import hits
from indexer.search.compile import compile_query
from medsift.library import Library
from medsift.ranking.citations import chase
from medsift.tasks import task
from medsift.topics.log.access import reading_topic, request_name, working_on
from medsift.topics.log.editing import MAX_RECORDS_PER_CHANGE
from medsift.topics.log.offering import offered
from medsift.topics.log.requests import TopicRequest
from medsift.topics.sources.intake import Incoming, Intake, IntakePlan
from medsift.topics.sources.requests import AddSearchRequest, ChaseCitationsRequest
from medsift.topics.store import history, judgements, receipts, sources
from medsift.topics.store.sources import TopicSource
from medsift.topics.store.user_text import one_line, printable
from medsift.topics.store.view import View


@dataclass(kw_only=True)
class ShownSource:
    name: str
    kind: Literal["file", "search", "citations"]
    detail: str  # the file's name, the query, or the direction of the citations
    entries: int
    added_at: str
    change: int  # pass it to `undo`


@dataclass(kw_only=True)
class SourceList:
    sources: list[ShownSource]


@dataclass(kw_only=True)
class ChasedCitations(Intake):
    studies: int  # that are included
    with_references: int  # of those, how many have a reference list in the index
    not_indexed: list[int]  # cited, and to be fetched before they can be read


@offered("GET /{topic}/sources", "sources")
@task(TopicRequest)
def list_sources(library: Library, request: TopicRequest) -> SourceList:
    """List the imports, searches and citation searches that a topic's records came from."""
    with reading_topic(library, request.topic, request.by) as view:
        return SourceList(sources=shown_sources(view))


def shown_sources(view: View) -> list[ShownSource]:
    return [
        ShownSource(
            name=s.name, kind=s.kind, detail=s.detail, entries=s.entries, added_at=added_at, change=change
        )
        for change, added_at, s in sources.counted(view)
    ]


@offered("POST /{topic}/sources/search", "add-search query")
@task(AddSearchRequest)
def add_search(library: Library, request: AddSearchRequest) -> Intake:
    """Add a query's hits to be screened, frozen with today's date and count."""
    snapshot = library.require_records()
    compiled = compile_query(snapshot, request.query)
    if not 0 < (count := hits.count(snapshot, compiled)) <= MAX_RECORDS_PER_CHANGE:
        raise UserError(f"The query has {count:,} hits. A source holds from 1 to {MAX_RECORDS_PER_CHANGE:,}.")
    return _add(
        library, request, "search", printable(request.query.strip()), hits.matching_pmids(snapshot, compiled)
    )


@offered("POST /{topic}/sources/citations", "chase")
@task(ChaseCitationsRequest)
def chase_citations(library: Library, request: ChaseCitationsRequest) -> ChasedCitations:
    """Add what the included studies cite, and what cites them, to be screened as a source of its own."""
    snapshot = library.require_records()
    with reading_topic(library, request.topic, request.by) as view:
        view.require_sight("Chasing citations", "abstract")
        studies = _included(view)
    if not len(studies):
        raise UserError("Citations are chased from the included studies, and there is none yet.")
    chased = chase(snapshot, studies, request.direction)
    linked = pmid_set(np.concatenate((chased.found, chased.not_indexed)))
    intake = _add(library, request, "citations", request.direction, linked) if len(linked) else Intake()
    return ChasedCitations(
        **vars(intake),
        studies=len(studies),
        with_references=chased.with_references,
        not_indexed=chased.not_indexed.tolist(),
    )


def _included(view: View) -> Pmids:
    """By full text, once any is known to be."""
    sought = judgements.labelled(view, "abstract", "relevant")
    if view.topic.settings.stages == 1 or view.hides("full_text"):
        return sought
    included = sought[is_member(sought, judgements.labelled(view, "full_text", "relevant"))]
    return included if len(included) else sought


def _add(
    library: Library,
    request: AddSearchRequest | ChaseCitationsRequest,
    kind: Literal["search", "citations"],
    detail: str,
    pmids: Pmids,
) -> Intake:
    if not (name := one_line(request.source, "A source's name")):
        raise UserError("Give the source a name.")
    digest = sha256(detail.encode() + pmids.tobytes()).hexdigest()
    source = TopicSource(
        name=name, kind=kind, detail=detail, entries=len(pmids), unscreened=True, digest=digest
    )
    receipt = request_name(library, request)
    with working_on(library, request.topic, request.by) as view:
        if view.topic.is_tray:
            raise UserError("The tray holds only examples. Start a topic to screen a search.")
        plan = IntakePlan(library.snapshot(), view, list(map(Incoming, pmids.tolist())), source)
        if (done := receipts.find(view.db, receipt)) is None:
            return plan.carry_out(history.new_change(view, f"Added {name}: {detail[:200]}"), receipt)
        return replace(plan.preview(), change=done or None)
