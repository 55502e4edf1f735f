"""A topic's ranking, news, upkeep, progress and saved runs."""

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import NonNegativeInt

from medsift.topics.runs import RunHeading
from medsift.usecases import topic_digest, topic_progress, topic_reading, topic_runs, topic_upkeep
from medsift.usecases.rank import DEFAULT_LIMIT
from medsift.usecases.topic_digest import DigestFormat
from medsift.usecases.topic_progress import TopicProgress
from medsift.usecases.topic_reading import ReadingList, Source
from medsift.usecases.topic_runs import Comparison, RunList, RunView
from medsift.usecases.topic_upkeep import Upkeep
from medsift.usecases.topics import TopicView
from web.api.topics import Body, Limit, Signed, most
from web.common import CurrentLibrary
from web.topics import streamed

router = APIRouter(prefix="/api/topics/{topic}", tags=["topics"])


class ReadMark(Body):
    up_to: int | None = None
    back: bool = False


class Dismissal(Body):
    pmids: list[int] | None = None


class SampleRequest(Signed):
    size: int | None = None


class RunRequest(Signed):
    name: str = ""
    limit: int = DEFAULT_LIMIT


@router.get("/ranking")
def next_records(
    library: CurrentLibrary,
    topic: str,
    source: Source = "ranking",
    q: str = "",
    limit: Limit = topic_reading.DEFAULT_LIMIT,
) -> ReadingList:
    """Unjudged records in reading order. `q` is for the source `search`."""
    return topic_reading.next_records(library, topic, source, query=q, limit=most(limit))


@router.get("/ranking/export")
def export_next(
    library: CurrentLibrary,
    topic: str,
    format: str = "csv",
    source: Source = "ranking",
    q: str = "",
    limit: Limit = DEFAULT_LIMIT,
) -> StreamingResponse:
    return streamed(topic_reading.export_next(library, topic, format, source, query=q, limit=most(limit)))


@router.get("/new")
def whats_new(library: CurrentLibrary, topic: str, limit: Limit = topic_digest.DEFAULT_LIMIT) -> ReadingList:
    """The records that have arrived since the topic was last marked read, best first."""
    return topic_reading.next_records(library, topic, "new", limit=most(limit))


@router.get("/digest")
def digest(
    library: CurrentLibrary,
    topic: str,
    format: DigestFormat = "html",
    limit: Limit = topic_digest.DEFAULT_LIMIT,
) -> StreamingResponse:
    return streamed(topic_digest.digest(library, topic, format, limit=most(limit)))


@router.post("/mark-read")
def mark_read(library: CurrentLibrary, topic: str, request: ReadMark) -> TopicView:
    """Send the `up_to` of the answer that was read, so that later arrivals stay new."""
    return topic_reading.mark_read(library, topic, request.up_to, back=request.back)


@router.get("/upkeep")
def check_upkeep(library: CurrentLibrary, topic: str) -> Upkeep:
    return topic_upkeep.check_upkeep(library, topic)


@router.post("/upkeep/dismiss")
def dismiss_notices(library: CurrentLibrary, topic: str, request: Dismissal) -> Upkeep:
    return topic_upkeep.dismiss_notices(library, topic, request.pmids)


@router.get("/progress")
def get_progress(library: CurrentLibrary, topic: str) -> TopicProgress:
    return topic_progress.topic_progress(library, topic)


@router.post("/sample", status_code=201)
def draw_sample(library: CurrentLibrary, topic: str, request: SampleRequest) -> TopicProgress:
    return topic_progress.draw_sample(library, topic, request.size, by=request.by)


@router.get("/runs")
def list_runs(library: CurrentLibrary, topic: str) -> RunList:
    return topic_runs.list_runs(library, topic)


@router.post("/runs", status_code=201)
def save_run(library: CurrentLibrary, topic: str, request: RunRequest) -> RunHeading:
    return topic_runs.save_run(library, topic, **request.model_dump())


@router.get("/runs/{number}")
def get_run(
    library: CurrentLibrary, topic: str, number: int, limit: Limit = "all", offset: NonNegativeInt = 0
) -> RunView:
    return topic_runs.get_run(library, topic, number, limit=most(limit), offset=offset)


@router.get("/runs/{number}/compare")
def compare_runs(
    library: CurrentLibrary, topic: str, number: int, later: int | None = None, limit: Limit = 50
) -> Comparison:
    """With no `later`, against the ranking as it is now."""
    return topic_runs.compare_runs(library, topic, number, later, limit=most(limit))


@router.get("/runs/{number}/download")
def download_run(library: CurrentLibrary, topic: str, number: int, format: str = "zip") -> StreamingResponse:
    """A zip of results, examples, keywords and summary; or the results alone, in an export format."""
    return streamed(topic_runs.download_run(library, topic, number, format))
