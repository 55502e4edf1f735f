"""The Data page, and the first-run page that stands in for it while the data folder is empty."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile

from indexer.build.rebuild import needs_rebuild
from indexer.errors import DamagedError, NotFoundError, RebuildNeededError
from indexer.nlm.budget import duration_text, size_text
from medsift.accounts import is_administrator, require_administrator
from medsift.data import jobs
from medsift.data.backups import stored_backups
from medsift.data.coverage import coverage
from medsift.data.genes import genes_status
from medsift.data.mesh import mesh_status
from medsift.data.nightly import follows_nlm, nightly
from medsift.data.requests import FetchRequest, NightlyRequest, UpdateRequest
from medsift.data.restoring import restore
from medsift.data.update_plan import plan_update, wanted_of
from medsift.library import Library
from web.common import CurrentLibrary, redirect
from web.data import offers
from web.examples import WholeForm, form_request, resolve_input
from web.jobs.pages import job_fragment
from web.templating import render

router = APIRouter()


@router.get("/data")
def data_page(request: Request, library: CurrentLibrary) -> Response:
    context: dict[str, Any] = _holdings(library) | {"job": jobs.latest_job(library), "offers": offers}
    held = context["coverage"]
    is_first_run = not context["damage"] and not (held.records or held.year or context["backups"])
    return render(
        request, "data/start.html" if is_first_run else "data/page.html", folder=library.path, **context
    )


@router.get("/data/holdings")
def holdings_card(request: Request, library: CurrentLibrary) -> Response:
    return render(request, "data/holdings.html", **_holdings(library))


@router.get("/data/first-records")
def first_records(request: Request, library: CurrentLibrary) -> Response:
    """The way on from the first-run page, as soon as there is anything to search."""
    return (
        render(request, "data/first_records.html") if library.snapshot().size else Response(status_code=204)
    )


@router.get("/data/cost")
def cost(
    request: Request, library: CurrentLibrary, latest: str = "all", since: int | None = None
) -> Response:
    """Of recent years, or else of one subject."""
    if since:
        return render(request, "data/cost.html", cost=offers.cost_since(since, library.path))
    files = UpdateRequest.model_validate({"latest": latest}).latest
    subject = offers.rough_cost(None if files == "all" else files, library.path, records=0)
    return render(request, "data/cost.html", cost=subject)


@router.post("/data/plan")
def plan(
    request: Request, library: CurrentLibrary, form: WholeForm, since: Annotated[int | None, Form()] = None
) -> Response:
    job = jobs.latest_job(library)
    if job and job.kind == "update" and not job.finished:  # the answer takes the place of its progress bar
        return job_fragment(request, job)
    return render(
        request,
        "data/plan.html",
        plan=plan_update.run(library, offers.published_since(since) if since else _update_request(form)),
        is_first=not follows_nlm(library),
        size_text=size_text,
        duration_text=duration_text,
    )


@router.post("/data/update")
def update(request: Request, library: CurrentLibrary, form: WholeForm) -> Response:
    is_first_run = _is_empty(library)
    job = jobs.start_update(library, _update_request(form))
    if "nightly" in form:
        nightly(library, update=True)
    return redirect(request, "/data") if is_first_run or "nightly" in form else job_fragment(request, job)


@router.post("/data/sample")
def sample(request: Request, library: CurrentLibrary) -> Response:
    jobs.start_sample(library)
    return redirect(request, "/data")


@router.post("/data/fetch")
def fetch(
    request: Request,
    library: CurrentLibrary,
    topic: Annotated[str, Form()] = "",
    pmids: Annotated[str, Form()] = "",
    pasted: Annotated[str, Form()] = "",
    file: UploadFile | None = None,
) -> Response:
    """Other pages post `pmids` or `topic` here, for records that the index lacks."""
    if topic:
        return job_fragment(request, jobs.start_fetch(library, FetchRequest(topic=topic)))
    resolution = resolve_input(library, pmids or pasted, file)
    job = jobs.start_fetch(library, FetchRequest(pmids=resolution.pmids)) if resolution.pmids else None
    return render(request, "data/fetching.html", job=job, resolution=resolution)


@router.post("/data/fetch-search")
def fetch_search(request: Request, library: CurrentLibrary, form: WholeForm) -> Response:
    """The first-run page has one box, named `scope`, for both ways to get a subject."""
    is_first_run = _is_empty(library)
    job = jobs.start_fetch(library, FetchRequest(query=str(form.get("query") or form.get("scope") or "")))
    return redirect(request, "/data") if is_first_run else job_fragment(request, job)


@router.post("/data/mesh")
def mesh(request: Request, library: CurrentLibrary) -> Response:
    return job_fragment(request, jobs.start_mesh_update(library))


@router.post("/data/genes")
def genes(request: Request, library: CurrentLibrary) -> Response:
    return job_fragment(request, jobs.start_genes_update(library))


@router.post("/data/check")
def check(request: Request, library: CurrentLibrary) -> Response:
    return job_fragment(request, jobs.start_check(library))


@router.post("/data/reindex")
def reindex(request: Request, library: CurrentLibrary) -> Response:
    return job_fragment(request, jobs.start_reindex(library))


@router.post("/data/nightly")
def change_nightly(request: Request, library: CurrentLibrary, form: WholeForm) -> Response:
    nightly.run(library, form_request(NightlyRequest, form))
    return render(request, "data/nightly.html", is_saved=True, **_holdings(library))


@router.post("/data/restore")
def restore_backup(request: Request, library: CurrentLibrary, name: Annotated[str, Form()]) -> Response:
    """Only one that the page lists, so that no caller can name a file of the server."""
    require_administrator(library)
    path = next((each.path for each in stored_backups(library) if each.path.name == name), None)
    if not path:
        raise NotFoundError("That backup is no longer there. Reload the page.")
    return render(request, "data/restored.html", answer=restore(library, path))


@router.get("/data/results/{job_id}")
def result(request: Request, library: CurrentLibrary, job_id: str) -> Response:
    kind, report = jobs.job_report(library, job_id)
    response = render(request, "data/result.html", kind=kind, report=report)
    response.headers["HX-Trigger"] = "records-changed"
    return response


def _holdings(library: Library) -> dict[str, Any]:
    """Damage to one part hides no other, and never the page, which is where it is mended."""
    parts = {
        "coverage": lambda: coverage(library),
        "wanted": lambda: wanted_of(library, UpdateRequest()),
        "follows_nlm": lambda: follows_nlm(library),
        "mesh": lambda: mesh_status(library),
        "genes": lambda: genes_status(library),
        "nightly": lambda: nightly(library),
        "backups": lambda: stored_backups(library),
        "needs_rebuild": lambda: needs_rebuild(library.folder),
    }
    context: dict[str, Any] = {"damage": "", "may_change": is_administrator(library)}
    for name, read in parts.items():
        try:
            context[name] = read()
        except (DamagedError, RebuildNeededError) as error:
            context[name], context["damage"] = None, context["damage"] or str(error)
    return context


def _update_request(form: WholeForm) -> UpdateRequest:
    return form_request(UpdateRequest, form, scope=form.get("scope"))  # an emptied box lifts the scope


def _is_empty(library: Library) -> bool:
    return not library.snapshot().sources
