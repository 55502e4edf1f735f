"""What the data folder holds, and work on it. Long work answers with a job to follow under /api/jobs."""

from fastapi import APIRouter

from medsift.data import jobs
from medsift.data.coverage import Coverage, coverage
from medsift.data.genes import GenesStatus, genes_status
from medsift.data.mesh import MeshStatus, mesh_status
from medsift.data.nightly import NightlyStatus, nightly
from medsift.data.requests import FetchRequest, FolderRequest, NightlyRequest, UpdateRequest
from medsift.data.status import Status, status
from medsift.data.update_plan import UpdatePlan, plan_update
from medsift.jobs import JobStatus
from web.common import CurrentLibrary

router = APIRouter(tags=["data"])


@router.get("/api/status")
def get_status(library: CurrentLibrary) -> Status:
    """Say what the data folder holds."""
    return status(library)


@router.get("/api/coverage")
def get_coverage(library: CurrentLibrary) -> Coverage:
    """Say how much of PubMed the data folder holds."""
    return coverage(library)


@router.post("/api/update/plan")
def plan_data_update(library: CurrentLibrary, request: UpdateRequest) -> UpdatePlan:
    """Say what an update would take, and change nothing."""
    return plan_update.run(library, request)


@router.post("/api/update", status_code=202)
def update_data(library: CurrentLibrary, request: UpdateRequest) -> JobStatus:
    """Start an update, from NLM or the server's own mirror."""
    return jobs.start_update(library, request)


@router.post("/api/fetch", status_code=202)
def fetch_records(library: CurrentLibrary, request: FetchRequest) -> JobStatus:
    """Start fetching from PubMed the records that the index lacks."""
    return jobs.start_fetch(library, request)


@router.get("/api/mesh")
def get_mesh(library: CurrentLibrary) -> MeshStatus:
    """Say which MeSH files are loaded."""
    return mesh_status(library)


@router.post("/api/mesh", status_code=202)
def update_mesh(library: CurrentLibrary, request: FolderRequest | None = None) -> JobStatus:
    """Start downloading and loading the newest MeSH files."""
    return jobs.start_mesh_update(library)


@router.get("/api/genes")
def get_genes(library: CurrentLibrary) -> GenesStatus:
    """Say how many of HGNC's genes are loaded."""
    return genes_status(library)


@router.post("/api/genes", status_code=202)
def update_genes(library: CurrentLibrary, request: FolderRequest | None = None) -> JobStatus:
    """Start downloading and loading HGNC's table of human genes."""
    return jobs.start_genes_update(library)


@router.post("/api/check", status_code=202)
def check_data(library: CurrentLibrary, request: FolderRequest | None = None) -> JobStatus:
    """Start verifying every file of the records, MeSH and the topics."""
    return jobs.start_check(library)


@router.post("/api/reindex", status_code=202)
def reindex_data(library: CurrentLibrary, request: FolderRequest | None = None) -> JobStatus:
    """Start rebuilding the indexes from the record store."""
    return jobs.start_reindex(library)


@router.get("/api/nightly")
def get_nightly(library: CurrentLibrary) -> NightlyStatus:
    """Say what the server does each night, and how that last went."""
    return nightly(library)


@router.post("/api/nightly")
def change_nightly(library: CurrentLibrary, request: NightlyRequest) -> NightlyStatus:
    """Change what the server does each night."""
    return nightly.run(library, request)
