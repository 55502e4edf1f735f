"""The fragment that follows a background job."""

from fastapi import APIRouter, Request, Response

from medsift.jobs import JobStatus, jobs_of
from web.common import CurrentLibrary, render

router = APIRouter(include_in_schema=False)


def job_fragment(request: Request, job: JobStatus) -> Response:
    return render(request, "jobs/job.html", job=job)


@router.get("/jobs/{job_id}")
def poll_job(request: Request, library: CurrentLibrary, job_id: str) -> Response:
    return job_fragment(request, jobs_of(library).status(job_id))


@router.post("/jobs/{job_id}/cancel")
def cancel_job(request: Request, library: CurrentLibrary, job_id: str) -> Response:
    return job_fragment(request, jobs_of(library).cancel(job_id))
