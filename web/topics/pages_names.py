"""What a topic's records name: the commonest, the topic's own vocabulary, and its struck names."""

from typing import Any

from fastapi import APIRouter, Response, UploadFile

from indexer.pmids import Pmids
from medsift.annotating.annotator import Annotator, missing_vocabularies
from medsift.annotating.requests import MOST_READ
from medsift.exporting.requests import EntitiesRequest
from medsift.tasks import request_of
from medsift.topics.keeping import vocabulary
from medsift.topics.reading import first_ids
from medsift.topics.screening.judging import matching_ids
from medsift.topics.screening.requests import ListJudgementsRequest, Queue, QueueRequest
from medsift.topics.store.topic import Stage
from web.common import redirect
from web.references.api_entities import FileFormat, mentions_file
from web.topics.common import CurrentJudgedFilters, CurrentNarrowing, Filters, FormText, TopicPage, all_of

router = APIRouter(prefix="/topics/{topic}")


@router.get("/names")
def names_page(page: TopicPage) -> Response:
    names = page.run(vocabulary.get_vocabulary)
    return page.render("names", names=names, missing=missing_vocabularies(page.library))


@router.post("/names")
def load_table(page: TopicPage, file: UploadFile, kind: FormText = "gene") -> Response:
    page.run(
        vocabulary.load_vocabulary, data=file.file.read(), file_name=file.filename or "the file", kind=kind
    )
    return redirect(page.request, f"{page.home}/names")


@router.post("/names/remove")
def remove_table(page: TopicPage) -> Response:
    page.run(vocabulary.remove_vocabulary)
    return redirect(page.request, f"{page.home}/names")


@router.post("/names/strike")
def strike(page: TopicPage, name: str = "") -> Response:
    page.run(vocabulary.strike_name, name=name)
    return Response(status_code=204, headers={"HX-Trigger": "name-struck"})


@router.post("/names/restore")
def restore(page: TopicPage, name: str = "") -> Response:
    page.run(vocabulary.strike_name, name=name, back=True)
    return redirect(page.request, f"{page.home}/names")


@router.get("/commonest")
def commonest_unjudged(
    page: TopicPage,
    filters: Filters,
    narrowing: CurrentNarrowing,
    source: Queue = "ranking",
    q: str = "",
    stage: Stage = "abstract",
) -> Response:
    options = {
        "source": source,
        "query": q or all_of(filters),
        "stage": stage,
        "in_sources": page.topic.is_review,
    }
    request = request_of(QueueRequest, {"topic": page.id, "by": page.judge, **options, **narrowing})
    path = "/full-text" if stage == "full_text" else "" if source == "ranking" else f"/{source}"
    kept = narrowing | {"q": q, "filter": filters, "view": "list"}
    return _commonest(page, first_ids(page.library, request), path, kept)


@router.get("/judged/commonest")
def commonest_judged(page: TopicPage, chosen: CurrentJudgedFilters) -> Response:
    return _commonest(page, _judged(page, chosen)[:MOST_READ], "/judged", chosen)


@router.get("/judged/mentions")
def judged_mentions(page: TopicPage, chosen: CurrentJudgedFilters, format: FileFormat = "csv") -> Response:
    request = EntitiesRequest.model_construct(examples=_judged(page, chosen), topic=page.id)
    return mentions_file(page.library, request, format)


def _judged(page: TopicPage, chosen: dict[str, Any]) -> Pmids:
    request = request_of(ListJudgementsRequest, {"topic": page.id, "by": page.judge, **chosen})
    return matching_ids(page.library, request)


def _commonest(page: TopicPage, ids: Pmids, path: str, chosen: dict[str, Any]) -> Response:
    return page.render(
        "commonest",
        found=Annotator(page.library, page.id).commonest(ids),
        naming=chosen["naming"],
        kept={name: value for name, value in chosen.items() if name != "naming"},
        path=page.home + path,
        read=len(ids),
        most=MOST_READ,
        missing=missing_vocabularies(page.library),
    )
