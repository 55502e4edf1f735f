"""The fragment that follows a background job."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from medsift.jobs import JobStatus, jobs_of
from medsift.library import Library
from web.common import library, render

router = APIRouter(include_in_schema=False)
CurrentLibrary = Annotated[Library, Depends(library)]


def job_fragment(request: Request, job: JobStatus) -> Response:
    return render(request, "jobs/job.html", job=job)


@router.get("/jobs/{job_id}")
def poll_job(request: Request, library: CurrentLibrary, job_id: str) -> Response:
    return job_fragment(request, jobs_of(library).status(job_id))


@router.post("/jobs/{job_id}/cancel")
def cancel_job(request: Request, library: CurrentLibrary, job_id: str) -> Response:
    return job_fragment(request, jobs_of(library).cancel(job_id))
