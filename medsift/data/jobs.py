"""Work on the data as background jobs, for the page, the API and the night.

Where they download from is the server's own setting, so that no caller can aim the server elsewhere.
"""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from indexer.errors import BusyError, NotFoundError, UserError
from indexer.progress import Cancelled, Progress, Work
from indexer.snapshot.missing_columns import FEW_ROWS
from medsift.accounts import require_administrator
from medsift.data.demo import add_sample
from medsift.data.fetch import fetch
from medsift.data.genes import load_genes
from medsift.data.index import check, reindex
from medsift.data.requests import FetchRequest, UpdateRequest
from medsift.data.settings import NightlyOutcome, remember
from medsift.data.update import UpdateReport, update
from medsift.data.update_mesh import update_mesh
from medsift.jobs import JobStatus, jobs_of
from medsift.library import Library
from medsift.topics.screening.judging import topic_pmids

RESULT_URL = "/data/results/{id}"
_SECONDS_TO_START, _SECONDS_TO_STOP = 1, 5
_TITLES = {
    "update": "Updating from NLM’s files",
    "fetch": "Fetching from PubMed",
    "sample": "Getting the sample",
    "mesh": "Getting MeSH",
    "genes": "Getting the genes",
    "reindex": "Rebuilding the index",
    "check": "Checking the data folder",
}


def start_update(library: Library, request: UpdateRequest) -> JobStatus:
    return _start(library, "update", partial(_recorded_update, request=request), request.model_dump_json())


def start_fetch(library: Library, request: FetchRequest) -> JobStatus:
    if request.topic:
        topic_pmids(library, request.topic)  # an unknown topic is refused now, not by the job
    key = (tuple(request.pmids), tuple(request.examples), request.topic, request.query)
    return _start(library, "fetch", partial(fetch.run, request=request), key)


def start_sample(library: Library) -> JobStatus:
    return _start(library, "sample", add_sample)


def start_mesh_update(library: Library) -> JobStatus:
    return _start(library, "mesh", update_mesh)


def start_genes_update(library: Library) -> JobStatus:
    return _start(library, "genes", partial(load_genes, download=True))


def start_reindex(library: Library) -> JobStatus:
    return _start(library, "reindex", lambda *given, **options: {"records": reindex(*given, **options)})


def start_check(library: Library) -> JobStatus:
    return _start(library, "check", check)


def prepare(library: Library, title: str, work: Work, *, is_patient: bool = False) -> None:
    """Build missing columns in a job that all who need them share.

    Raises BusyError, unless the caller is patient or the index is small enough to wait for.
    """
    jobs = jobs_of(library)
    status = jobs.wait(jobs.start("columns", title, work, public=True, key=title).id, _SECONDS_TO_START)
    if is_patient or (status.total or library.snapshot().size) <= FEW_ROWS:
        status = jobs.wait(status.id)
    if not status.finished:
        done = f"{status.done / (status.total or 1):.0%} done"
        raise BusyError(f"{title}: {done}. This is needed only once. The Data page shows how far it is.")
    jobs.result(status.id)


def stop_preparing(library: Library) -> None:
    """Python would wait for the workers before it exits."""
    jobs = jobs_of(library)
    for status in [jobs.cancel(each.id) for each in jobs.statuses("columns")]:
        jobs.wait(status.id, _SECONDS_TO_STOP)


def latest_job(library: Library) -> JobStatus | None:
    statuses = jobs_of(library).statuses()
    return next((s for s in statuses if s.kind in _TITLES or (s.kind == "columns" and not s.finished)), None)


def job_report(library: Library, job_id: str) -> tuple[str, Any]:
    """The kind of a finished job, and what it gave."""
    kind = jobs_of(library).status(job_id).kind
    if kind not in _TITLES:
        raise NotFoundError("That job did no work on the data.")
    return kind, jobs_of(library).result(job_id)


def _start(library: Library, kind: str, work: Callable[..., Any], key: object = None) -> JobStatus:
    """One runs at a time. Asking again for the one that is running gives that job."""
    require_administrator(library)
    return jobs_of(library).start(
        kind,
        _TITLES[kind],
        lambda progress: work(library.following_updates(), progress=progress),
        result_url=RESULT_URL,
        exclusive=True,
        key=(kind, key),
    )


def _recorded_update(library: Library, request: UpdateRequest, progress: Progress) -> UpdateReport:
    """The outcome outlasts the server, so that a failure still shows and a night's work is not repeated."""

    def record(state: Any, message: str) -> None:
        remember(library, last_update=NightlyOutcome(datetime.now().astimezone(), state, message))

    try:
        report = update.run(library, request, progress=progress)
    except BusyError:
        raise  # nothing was tried
    except BaseException as error:
        is_explained = isinstance(error, UserError | OSError)
        message = str(error) if is_explained else "A fault in medsift. The server's log has the details."
        record("cancelled" if isinstance(error, Cancelled) else "failed", message)
        raise
    record("done", report.summary)
    return report
