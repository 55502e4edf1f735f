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
from medsift.topics import (
    alerts,
    conflicts,
    duplicates,
    exporting,
    importing,
    judging,
    managing,
    progress,
    reading,
    saved_runs,
    settings,
    sources,
    texts,
    transfer,
    tray,
    undoing,
)
from medsift.topics.digest import digest
from medsift.topics.flow_diagram import flow_diagram
from medsift.topics.importing import ImportReport
from medsift.topics.managing import TopicView
from medsift.topics.requests import ImportOptions, UnpackOptions
from web.common import CurrentLibrary, streamed

router = APIRouter(tags=["topics"])


def _without(model: type[Request], in_path: list[str], **more: Any) -> type[Request]:
    """A request's options, less those that the address gives."""
    fields: dict[str, Any] = {n: (f.annotation, f) for n, f in model.model_fields.items() if n not in in_path}
    return create_model(model.__name__, __base__=Request, **fields, **more)


def _serve(method: str, path: str, task: Any, status: int = 200, *, in_query: bool = False) -> None:
    """A route with the task's name and description, whose options are those of the task's request."""
    model: type[Request] = task.request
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
    router.add_api_route(f"/api/topics{path}", route, methods=[method], status_code=status)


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


@router.get("/api/topics-backup")
def back_up_topics(library: CurrentLibrary) -> StreamingResponse:
    """Give an administrator a consistent copy of the SQLite file that holds all topics."""
    return streamed(download_backup(library))


_serve("GET", "", managing.list_topics)
_serve("POST", "", managing.create_topic, 201)
_serve("POST", "/tray/clear", tray.clear_tray, in_query=True)
_serve("GET", "/{topic}", managing.get_topic)
_serve("PATCH", "/{topic}/settings", settings.change_settings)
_serve("POST", "/{topic}/unblind", settings.unblind)
_serve("PATCH", "/{topic}/members", managing.change_members)
_serve("POST", "/{topic}/rename", managing.rename_topic)
_serve("POST", "/{topic}/copy", transfer.copy_topic, 201)
_serve("POST", "/{topic}/archive", managing.archive_topic)
_serve("POST", "/{topic}/restore", managing.restore_topic)
_serve("GET", "/{topic}/export", exporting.export_topic)
_serve("GET", "/{topic}/pack", transfer.pack_topic)

_serve("GET", "/{topic}/judgements", judging.list_judgements)
_serve("POST", "/{topic}/judgements", judging.judge)
_serve("POST", "/{topic}/notes", judging.annotate)
_serve("POST", "/{topic}/add-tray", tray.add_tray, in_query=True)
_serve("GET", "/{topic}/texts", texts.list_texts)
_serve("POST", "/{topic}/texts", texts.add_texts)
_serve("POST", "/{topic}/texts/remove", texts.remove_texts)
_serve("GET", "/{topic}/conflicts", conflicts.list_conflicts)
_serve("GET", "/{topic}/history", undoing.topic_history)
_serve("POST", "/{topic}/undo", undoing.undo)

_serve("GET", "/{topic}/sources", sources.list_sources)
_serve("POST", "/{topic}/sources/search", sources.add_search)
_serve("POST", "/{topic}/sources/citations", sources.chase_citations)
_serve("GET", "/{topic}/duplicates", duplicates.list_duplicates)
_serve("POST", "/{topic}/duplicates/merge", duplicates.merge_records)
_serve("POST", "/{topic}/duplicates/separate", duplicates.separate_records)

_serve("GET", "/{topic}/ranking", reading.next_records)
_serve("GET", "/{topic}/ranking/export", reading.export_next)
_serve("GET", "/{topic}/new", reading.whats_new)
_serve("GET", "/{topic}/digest", digest)
_serve("POST", "/{topic}/mark-read", reading.mark_read)
_serve("GET", "/{topic}/upkeep", alerts.check_upkeep)
_serve("POST", "/{topic}/upkeep/dismiss", alerts.dismiss_notices)
_serve("GET", "/{topic}/progress", progress.topic_progress)
_serve("GET", "/{topic}/flow-diagram", flow_diagram)
_serve("POST", "/{topic}/sample", progress.draw_sample, 201)

_serve("GET", "/{topic}/runs", saved_runs.list_runs)
_serve("POST", "/{topic}/runs", saved_runs.save_run, 201)
_serve("GET", "/{topic}/runs/{number}", saved_runs.get_run)
_serve("GET", "/{topic}/runs/{earlier}/compare", saved_runs.compare_runs)
_serve("GET", "/{topic}/runs/{number}/download", saved_runs.download_run)
