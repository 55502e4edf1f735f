"""The Analyse page: a form for each analysis, and its report."""

from collections.abc import Sequence
from typing import Any, Literal

from fastapi import APIRouter, Request, Response, UploadFile
from fastapi.responses import FileResponse

from indexer.pmids import PmidsLike, pmid_set
from medsift.analysis.evaluate import Evaluation
from medsift.analysis.reports.downloads import decisions_file, kept_file, report_file, report_of, weights_file
from medsift.analysis.reports.rendering import STYLESHEET, as_fragment
from medsift.analysis.requests import DriftRequest, EvaluateRequest, TriageRequest
from medsift.analysis.running import (
    JOB_KIND,
    REPORTS_KEPT,
    AnyRequest,
    analysis_answer,
    analysis_job,
    answer_of_kind,
    kept_analyses,
    kept_analysis,
    start_analysis,
)
from medsift.analysis.triage_answer import TriageAnswer
from medsift.jobs import JobStatus, jobs_of
from medsift.library import Library
from medsift.references.export import MAX_LINKED_PMIDS, pubmed_links
from medsift.topics.keeping.managing import list_topics
from ranker.triage.names import Classifier, TriageFeatureType
from web.analysis.api import REPORT_PAGE
from web.analysis.forms import Batch, BothKinds
from web.common import CurrentLibrary, is_htmx, streamed
from web.examples import ExampleFields, WholeForm, form_request
from web.jobs.pages import job_fragment
from web.templating import render

router = APIRouter()

TASKS = {"evaluate": "How good is my ranking?", "triage": "Triage", "drift": "Drift"}


@router.get("/analyse")
def analyse(
    request: Request, library: CurrentLibrary, task: str = "evaluate", topic: str = "tray"
) -> Response:
    task = task if task in TASKS else "evaluate"
    return render(
        request,
        f"analysis/{task}.html",
        tasks=TASKS,
        task=task,
        chosen=topic,
        topics=list_topics(library).topics,
        under_way=[job for job in jobs_of(library).statuses(JOB_KIND) if not job.finished],
        kept=kept_analyses(library),
        most_kept=REPORTS_KEPT,
        classifiers=list(Classifier),
        kinds=list(TriageFeatureType),
    )


@router.get("/analyse/report.css")
def stylesheet() -> Response:
    return FileResponse(STYLESHEET, headers={"Cache-Control": "no-cache"})


@router.post("/analyse/evaluate")
def start_evaluation(
    request: Request, library: CurrentLibrary, examples: BothKinds, form: WholeForm
) -> Response:
    hidden = {} if form.get("model") == "mscanner" else {"smoothing": None}
    asked = form_request(EvaluateRequest, form, **examples.options, **hidden)
    return job_fragment(request, _start(library, asked, examples))


@router.post("/analyse/triage")
def start_triage(
    request: Request,
    library: CurrentLibrary,
    examples: BothKinds,
    batch: Batch,
    form: WholeForm,
    full_texts: list[UploadFile] | None = None,
) -> Response:
    hidden = {} if form.get("optimise") == "utility" else {"miss_cost": None}
    asked = form_request(TriageRequest, form, **examples.options, **batch.options, **hidden)
    files = [(file.filename, file.file.read()) for file in full_texts or () if file.filename]
    return render(
        request,
        "analysis/started.html",
        job=_start(library, asked, examples, batch.notices, full_text_files=files),
        missing=_fetchable(library, () if asked.candidates is None else asked.candidates),
        unmatched=batch.unmatched,
    )


@router.post("/analyse/drift")
def start_drift(request: Request, library: CurrentLibrary, examples: BothKinds, form: WholeForm) -> Response:
    return job_fragment(
        request, _start(library, form_request(DriftRequest, form, **examples.options), examples)
    )


@router.get("/analyse/reports/{job_id}")
def show_report(request: Request, library: CurrentLibrary, job_id: str) -> Response:
    """The fragment that follows a job, or the whole page for Back, Reload and a bookmark."""
    if not is_htmx(request) and not kept_analysis(library, job_id):
        return render(request, "analysis/report_page.html", job=analysis_job(library, job_id))
    answer = analysis_answer(library, job_id)
    report = report_of(answer)
    kept = answer.results[: min(answer.kept, MAX_LINKED_PMIDS)] if isinstance(answer, TriageAnswer) else []
    response = render(
        request,
        "analysis/report.html" if is_htmx(request) else "analysis/report_page.html",
        title=report.title,
        has_weights=isinstance(answer, Evaluation),
        has_decisions=isinstance(answer, TriageAnswer) and bool(answer.results),
        report=as_fragment(report),
        links=pubmed_links(result.pmid for result in kept) if kept else None,
        missing=_fetchable(library, answer.missing),
    )
    response.headers["HX-Replace-Url"] = request.url.path  # so that Back and Reload find the report again
    return response


@router.get("/analyse/reports/{job_id}/{part}")
def download(
    library: CurrentLibrary,
    job_id: str,
    part: Literal["report", "weights", "decisions", "kept"],
    format: str = "pmid",
) -> Response:
    """As in the API, but a refusal is a page."""
    if part == "report":
        return streamed(report_file(analysis_answer(library, job_id)))
    if part == "weights":
        return streamed(weights_file(library, answer_of_kind(library, job_id, Evaluation)))
    answer = answer_of_kind(library, job_id, TriageAnswer)
    return streamed(decisions_file(answer) if part == "decisions" else kept_file(library, answer, format))


def _start(
    library: Library, asked: AnyRequest, examples: ExampleFields, notices: Sequence[str] = (), **more: Any
) -> JobStatus:
    notices = [*examples.notices, *notices]
    return start_analysis(
        library, asked, examples_name=examples.name, notices=notices, result_url=REPORT_PAGE, **more
    )


def _fetchable(library: Library, pmids: PmidsLike) -> list[int]:
    listed = pmid_set(pmids)
    return listed[~library.snapshot().contains(listed)].tolist()
