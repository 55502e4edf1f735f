"""The API for topics. `{topic}` is a topic's number or name, or `tray`."""

import inspect
import re
from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import Field, create_model

from medsift.data.backups import download_backup
from medsift.library import Library
from medsift.references.export import Download
from medsift.references.resolve import resolve
from medsift.tasks import Request, request_of
from medsift.topics.keeping import transfer, vocabulary
from medsift.topics.keeping.requests import UnpackOptions, VocabularyOptions
from medsift.topics.keeping.vocabulary import TopicNames
from medsift.topics.log.offering import topic_tasks
from medsift.topics.log.overview import TopicView
from medsift.topics.sources import importing
from medsift.topics.sources.importing import ImportReport
from medsift.topics.sources.requests import ImportOptions
from web.common import CurrentLibrary, streamed

router = APIRouter(tags=["topics"])


def _without(model: type[Request], in_path: list[str], **more: Any) -> type[Request]:
    """A request's options, less those that the address gives."""
    fields: dict[str, Any] = {n: (f.annotation, f) for n, f in model.model_fields.items() if n not in in_path}
    return create_model(model.__name__, __base__=Request, **fields, **more)


def _serve(task: Any, method: str, path: str, status: str = "200") -> None:
    """A route with the task's name and description, whose options are those of the task's request."""
    model: type[Request] = task.request
    path, in_query = path.rstrip("/?"), path.endswith("?")
    in_path = re.findall(r"{(\w+)}", path)
    options = _without(model, in_path)
    answer = inspect.signature(task).return_annotation
    is_file = issubclass(answer, Download)

    def route(library: Library, given: Request | None = None, **address: str) -> Any:
        chosen = {name: getattr(given, name) for name in given.model_fields_set} if given else {}
        result = task.run(library, request_of(model, chosen | address))
        return streamed(result) if is_file else result

    def parameter(name: str, kind: Any, **default: Any) -> inspect.Parameter:
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, **default)

    if method == "GET" or in_query:
        given = parameter("given", Annotated[options, Query()])
    elif any(field.is_required() for field in options.model_fields.values()):
        given = parameter("given", options)
    else:
        given = parameter("given", Annotated[options | None, Body()], default=None)
    address = [
        parameter(n, Annotated[str, Path(description=model.model_fields[n].description)]) for n in in_path
    ]
    signature = inspect.Signature(
        [parameter("library", CurrentLibrary), *address, given],
        return_annotation=StreamingResponse if is_file else answer,
    )
    route.__name__, route.__doc__ = task.__name__, task.__doc__.partition("\n")[0]
    vars(route).update(request=model, __signature__=signature)
    router.add_api_route(f"/api/topics{path}", route, methods=[method], status_code=int(status))


_VocabularyOptions = _without(VocabularyOptions, ["topic"])
_UploadOptions = _without(
    ImportOptions,
    ["topic"],
    label_column=(str | None, Field(default=None, description="The table's column of labels.")),
)


@router.post("/api/topics/{topic}/import")
def import_references(
    library: CurrentLibrary,
    topic: str,
    file: UploadFile,
    given: Annotated[_UploadOptions, Query()],  # type: ignore[valid-type]
) -> ImportReport:
    """Import a file of references, with its labels or to be screened."""
    options = dict[str, Any](given)
    column = options.pop("label_column") or None
    resolution = resolve(library, file.file.read(), file.filename or "the file", label_column=column)
    return importing.import_references(library, topic, resolution, **options)


@router.post("/api/topics/unpack", status_code=201)
def unpack_topic(
    library: CurrentLibrary, file: UploadFile, given: Annotated[UnpackOptions, Query()]
) -> TopicView:
    """Make a new topic from a packed one."""
    return transfer.unpack_topic(library, file.file.read(), file.filename or "the file", **dict(given))


@router.post("/api/topics/{topic}/vocabulary")
def load_vocabulary(
    library: CurrentLibrary,
    topic: str,
    file: UploadFile,
    given: Annotated[_VocabularyOptions, Query()],  # type: ignore[valid-type]
) -> TopicNames:
    """Give a topic a table of identifiers, names and synonyms, in place of any that it has."""
    return vocabulary.load_vocabulary(
        library, topic, file.file.read(), file.filename or "the file", **dict(given)
    )


@router.get("/api/topics-backup")
def back_up_topics(library: CurrentLibrary) -> StreamingResponse:
    """Give an administrator a consistent copy of the SQLite file that holds all topics."""
    return streamed(download_backup(library))


# A fixed address, such as the tray's, goes before those that any topic fits.
for _task, _offer in sorted(topic_tasks(), key=lambda each: "{" in each[1].route):
    if _offer.route:
        _serve(_task, *_offer.route.split())
