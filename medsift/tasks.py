"""How a task is declared: one request model, which Python, the command line, the API and the page share."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Concatenate, ParamSpec, Protocol, Self, TypeVar, cast, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    model_validator,
)

from indexer.errors import UserError
from indexer.pmids import PmidsLike, pmid_array
from medsift.library import Library

MAX_COUNT = 10**12


class Request(BaseModel):
    """A task's options. Give each field a description; `kw_only=False` lets Python pass it by position."""

    model_config = ConfigDict(
        extra="forbid",  # a misspelt option must not pass for a default
        frozen=True,
        defer_build=True,  # a command uses one model of many
        coerce_numbers_to_str=True,
        arbitrary_types_allowed=True,
    )

    @model_validator(mode="wrap")
    @classmethod
    def _refuse_in_plain_words(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Self:
        if isinstance(given, dict):
            given = {name: value for name, value in given.items() if not cls._is_blank(name, value)}
        try:
            return validate(given)
        except ValidationError as error:
            # A misspelt option also shows as a missing one, but is the cause.
            first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
            known = [str(field.validation_alias or name) for name, field in cls.model_fields.items()]
            raise UserError(_complaint(first, known)) from None

    @classmethod
    def _is_blank(cls, name: str, value: object) -> bool:
        """A form sends its empty boxes too. They mean the default, unless the option is free text."""
        if value is None and name in cls.model_fields:  # as scripts write an empty list
            return cls.model_fields[name].default in ((), [])
        if not isinstance(value, str) or value or name not in cls.model_fields:
            return False
        annotation = cls.model_fields[name].annotation
        return str not in (annotation, *get_args(annotation))


def unknown_option(name: str, known: list[str]) -> str:
    if close := get_close_matches(name[:40], known, 1):
        return f"There is no option {name[:40]!r}. Did you mean {close[0]!r}?"
    return f"There is no option {name[:40]!r}. " + (f"Choose from {', '.join(known)}." if known else "")


def _complaint(error: Mapping[str, Any], known: list[str]) -> str:
    name = str(error["loc"][0]) if error["loc"] else "request"
    if error["type"] == "extra_forbidden":
        return unknown_option(name, known)
    if error["type"] == "missing":
        return f"The option {name!r} is required."
    rule = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{str(error['input'])[:40]!r} will not do for {name!r}: {rule[0].lower()}{rule[1:]}."


def _all_as_none(value: object) -> object:
    return None if isinstance(value, str) and value.lower() == "all" else value


Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]
Limit = Annotated[
    Count | None,
    BeforeValidator(_all_as_none),
    WithJsonSchema({"anyOf": [{"type": "integer", "minimum": 0}, {"const": "all"}]}),
]
PmidList = Annotated[
    PmidsLike,
    PlainValidator(lambda pmids: pmid_array(pmids), json_schema_input_type=list[int]),
]

Options = ParamSpec("Options")
R = TypeVar("R", bound=Request)
Answer = TypeVar("Answer")
Answer_co = TypeVar("Answer_co", covariant=True)


class Task(Protocol[Options, R, Answer_co]):
    """Call it with a request's options, or give `run` the request itself."""

    request: type[R]

    def run(self, library: Library, request: R, **extras: Any) -> Answer_co: ...

    def __call__(self, library: Library, /, *args: Options.args, **kwargs: Options.kwargs) -> Answer_co: ...


def task(
    request: Callable[Options, R],
) -> Callable[[Callable[Concatenate[Library, R, ...], Answer]], Task[Options, R, Answer]]:
    """Make `work(library, request)` a public function whose arguments are the request's fields.

    The work sees one snapshot throughout. Its further keywords, such as `progress`, are passed through.
    """
    model = cast(type[R], request)

    def declare(work: Callable[..., Answer]) -> Task[Options, R, Answer]:
        declared = inspect.signature(work)
        library_parameter, _, *others = declared.parameters.values()
        fields = _parameters(model)
        positional = [each.name for each in fields if each.kind is each.POSITIONAL_OR_KEYWORD]

        def run(library: Library, request: R, **extras: Any) -> Answer:
            return work(library.for_request(), request, **extras)

        def call(library: Library, /, *args: Any, **options: Any) -> Answer:
            if len(args) > len(positional) or options.keys() & positional[: len(args)]:
                raise TypeError(f"{work.__name__}() takes by position only: {['library', *positional]}")
            extras = {each.name: options.pop(each.name) for each in others if each.name in options}
            options.update(zip(positional, args, strict=False))
            return run(library, request_of(model, options), **extras)

        call.__name__, call.__qualname__, call.__module__ = work.__name__, work.__name__, work.__module__
        call.__doc__ = "\n".join([inspect.getdoc(work) or "", "", *_descriptions(model)])
        signature = declared.replace(parameters=[library_parameter, *fields, *others])
        vars(call).update(request=model, run=run, __signature__=signature)
        return cast(Task[Options, R, Answer], call)

    return declare


def request_of(model: type[R], options: dict[str, Any]) -> R:
    """From options under their Python names, where a few have another name over HTTP."""
    aliases = {name: str(field.validation_alias or name) for name, field in model.model_fields.items()}
    return model.model_validate({aliases.get(name, name): value for name, value in options.items()})


def _parameters(model: type[Request]) -> list[inspect.Parameter]:
    parameters = [
        inspect.Parameter(
            name,
            inspect.Parameter.POSITIONAL_OR_KEYWORD
            if field.kw_only is False
            else inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty
            if field.is_required()
            else field.get_default(call_default_factory=True),
        )
        for name, field in model.model_fields.items()
    ]
    return sorted(parameters, key=lambda each: (each.kind, each.default is not each.empty))


def _descriptions(model: type[Request]) -> list[str]:
    return [
        textwrap.fill(f"{name}: {field.description}", 100, subsequent_indent="    ")
        for name, field in model.model_fields.items()
    ]
