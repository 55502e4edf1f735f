"""The fragment that follows a background job."""

from fastapi import APIRouter, Request, Response

from indexer.errors import NotFoundError
from medsift.jobs import JobState, JobStatus, jobs_of
from web.common import CurrentLibrary
from web.templating import render

router = APIRouter(include_in_schema=False)


def job_fragment(request: Request, job: JobStatus) -> Response:
    return render(request, "jobs/job.html", job=job)


@router.get("/jobs/{job_id}")
def poll_job(request: Request, library: CurrentLibrary, job_id: str) -> Response:
    try:
        job = jobs_of(library).status(job_id)
    except NotFoundError as error:  # an error status would leave the fragment polling for ever
        job = JobStatus(job_id, "", "", JobState.FAILED, finished=True, error=str(error))
    return job_fragment(request, job)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(request: Request, library: CurrentLibrary, job_id: str) -> Response:
    return job_fragment(request, jobs_of(library).cancel(job_id))
