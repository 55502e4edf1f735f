"""From a page's form to a task's request: its examples, and its other options."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar, get_origin

from fastapi import Depends, Form, Request, UploadFile
from starlette.datastructures import FormData

from indexer.errors import UserError
from medsift.library import Library
from medsift.references.listed import listed_examples
from medsift.references.resolution import Resolution
from medsift.references.resolve import resolve
from medsift.tasks import Request as TaskRequest
from medsift.tasks import request_of
from web.common import CurrentLibrary

R = TypeVar("R", bound=TaskRequest)


def resolve_input(
    library: Library, pasted: str, file: UploadFile | None, label_column: str | None = None
) -> Resolution:
    """The references in a form's text box or its file."""
    if file and file.filename:
        if pasted.strip():
            raise UserError("There is both pasted text and a file. Use one at a time.")
        return resolve(library, file.file.read(), file.filename, label_column=label_column)
    if not pasted.strip():
        raise UserError("Paste some PMIDs, or choose a file of references.")
    return resolve(library, pasted, label_column=label_column)


@dataclass(frozen=True)
class ExampleFields:
    """What the fields of the `examples_input` macro hold. All is empty if no examples were given."""

    options: Mapping[str, Any] = field(default_factory=dict)  # for an `ExamplesRequest`
    name: str = ""  # of a pasted list or a file
    notices: list[str] = field(default_factory=list)


def example_fields(
    library: CurrentLibrary,
    topic: Annotated[str, Form()] = "",
    pasted: Annotated[str, Form()] = "",
    file: UploadFile | None = None,
) -> ExampleFields:
    if topic:
        return ExampleFields({"topic": topic})
    if not is_given(pasted, file):
        return ExampleFields()
    listed = listed_examples(resolve_input(library, pasted, file))
    options = {"examples": listed.relevant, "irrelevant": listed.irrelevant}
    return ExampleFields(options, listed.name, listed.notices)


def is_given(pasted: str, file: UploadFile | None) -> bool:
    return bool(pasted.strip() or (file and file.filename))


def form_request(model: type[R], form: FormData, /, **given: Any) -> R:
    """The request whose options are the form's filled fields of the same names, and `given`."""
    options: dict[str, Any] = {}
    for name, declared in model.model_fields.items():
        if typed := [
            text.replace("\r\n", "\n") for text in form.getlist(name) if text and isinstance(text, str)
        ]:
            options[name] = typed if get_origin(declared.annotation) in (list, tuple) else typed[-1]
    return request_of(model, options | given)


async def _form(request: Request) -> FormData:
    return await request.form()


FormExamples = Annotated[ExampleFields, Depends(example_fields)]
WholeForm = Annotated[FormData, Depends(_form)]
