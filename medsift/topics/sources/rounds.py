"""A review's sources, and the dated rounds into which they fall."""

from dataclasses import dataclass

from indexer.errors import NotFoundError, UserError
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log.access import reading_topic, require_charge, working_on
from medsift.topics.log.offering import offered
from medsift.topics.log.requests import TopicRequest
from medsift.topics.sources.requests import NewRoundRequest
from medsift.topics.store import history, sources
from medsift.topics.store.sources import TopicSource
from medsift.topics.store.view import View


@dataclass(kw_only=True)
class ShownSource:
    name: str
    kind: str  # file, search or citations
    detail: str  # the file's name, the query, or the direction of the citations
    entries: int
    added_at: str
    change: int  # pass it to `undo`
    round: int
    is_register: bool


@dataclass(kw_only=True)
class ShownRound:
    number: int
    first_searched: str | None  # none until it has a source
    last_searched: str | None
    changes: list[int]  # undoing these joins it to the round before


@dataclass(kw_only=True)
class SourceList:
    sources: list[ShownSource]
    rounds: list[ShownRound]


@offered("GET /{topic}/sources", "sources")
@task(TopicRequest)
def list_sources(library: Library, request: TopicRequest) -> SourceList:
    """List the imports, searches and citation searches that a topic's records came from, by round."""
    with reading_topic(library, request.topic, request.by) as view:
        return source_list(view)


@offered("POST /{topic}/rounds", "new-round")
@task(NewRoundRequest)
def start_round(library: Library, request: NewRoundRequest) -> SourceList:
    """Begin a new round of searches, for an updated review."""
    with working_on(library, request.topic, request.by) as view:
        require_charge(library, view.topic, "change its sources")
        rounds = sources.rounds(view)
        firsts = [each.sources[0].change if each.sources else None for each in rounds]
        if request.source not in (None, *(added.change for added in sources.counted(view))):
            raise NotFoundError(f"Change {request.source} is none of the topic's sources.")
        if request.source == firsts[0]:
            raise UserError("The first round needs a source before another round can begin.")
        if request.source not in firsts:
            begin_round(view, request.source)
        return source_list(view)


def begin_round(view: View, first_source: int | None = None) -> None:
    earlier = [added.change for added in sources.every(view, undone_too=True)]
    after = len(earlier) if first_source is None else earlier.index(first_source)
    change = history.new_change(view, "Began a new round of searches")
    change.source = TopicSource(name="", kind="round", entries=0, counted=False, after=after)
    with view.db.step():
        history.append(view, change)


def source_list(view: View) -> SourceList:
    rounds = sources.rounds(view)
    return SourceList(
        sources=[
            ShownSource(
                name=source.name,
                kind=source.kind,
                detail=source.detail,
                entries=source.entries,
                added_at=added_at,
                change=change,
                round=each.number,
                is_register=source.is_register,
            )
            for each in rounds
            for change, added_at, source in each.sources
        ],
        rounds=[
            ShownRound(
                number=each.number,
                first_searched=each.sources[0].added_at if each.sources else None,
                last_searched=each.sources[-1].added_at if each.sources else None,
                changes=each.marks,
            )
            for each in rounds
        ],
    )
