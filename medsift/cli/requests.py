"""Turn a task's request model into a command's options, so that no option is declared twice."""

import inspect
from collections.abc import Callable, Collection, Mapping
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo
from typer.core import TyperCommand

from indexer.errors import UserError
from indexer.pmids import PmidsLike, pmid_set
from medsift.cli.common import Data, say
from medsift.examples import ExamplesRequest, TextExamplesRequest, as_texts
from medsift.files import read_file
from medsift.library import Library
from medsift.references.listed import listed_examples
from medsift.references.resolution import Resolution
from medsift.tasks import PmidList, Request, request_of

Reader = Callable[[Any], Any]
_FLAGS = {
    "from_date": "--from",
    "to_date": "--to",
    "feature_types": "--features",
    "concepts": "--concept",
    "texts": "--text",
    "irrelevant_texts": "--irrelevant-text",
}
_TEXTS = ("texts", "irrelevant_texts")
_IN_A_FILE = "A file of references, or - for standard input."
_ADVANCED = frozenset(
    ["model", "feature_types", "smoothing", "second_stage", "min_score", "classifier", "tune", "without"]
) | {"leave_out", "compare", "negatives", "folds", "seed"}


class _WithAdvancedOptions(TyperCommand):
    """Its help lists last the options that few people need."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": [], "Advanced": []}
        for parameter in self.get_params(ctx):
            if described := parameter.get_help_record(ctx):
                title = "Advanced" if parameter.name in _ADVANCED else "Options"
                sections["Arguments" if parameter.param_type_name == "argument" else title].append(described)
        for title, entries in sections.items():
            if entries:
                with formatter.section(title):
                    formatter.write_dl(entries)


def command(
    app: typer.Typer,
    name: str,
    *,
    arguments: Collection[str] = (),
    flags: Mapping[str, str] | None = None,
    readers: Mapping[str, Reader] | None = None,
    without: Collection[str] = (),
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Register `run(library, request, ...)`, with `--data` and an option for each field of its request.

    Fields named in `arguments` go by position. `flags` spells an option in another way, `readers` turns
    what was typed into a field's value, and fields in `without` keep their defaults. A list of PMIDs is read
    from a file of references. Further parameters of `run` are Typer's own.
    """

    def register(run: Callable[..., None]) -> Callable[..., None]:
        _, request, *others = inspect.signature(run).parameters.values()
        model: type[Request] = request.annotation
        fields = {key: field for key, field in model.model_fields.items() if key not in without}

        def call(data: Path | None, **values: Any) -> None:
            library = Library(data).for_request()
            given = {key: value for key in fields if (value := values.pop(key)) is not None}
            given |= {key: given[key][0] for key in given if _is_one_text(fields[key], given[key])}
            given |= {key: read(given[key]) for key, read in (readers or {}).items() if key in given}
            files = {key: path for key, path in given.items() if _lists_pmids(fields[key])}
            text_files = {key: given[key] for key in _TEXTS if key in given}
            if [*files.values(), *chain(*text_files.values())].count("-") > 1:
                raise UserError("Only one option can read standard input.")
            given |= {key: [_read_text(path) for path in paths] for key, paths in text_files.items()}
            run(library, request_of(model, _with_lists(library, model, given, files)), **values)

        spellings = _FLAGS | dict(flags or {})
        parameters = [
            _parameter(key, fields[key], key in arguments, spellings.get(key), key in (readers or ()))
            for key in fields
        ]
        places = {key: place for place, key in enumerate(arguments)}
        parameters.sort(key=lambda each: places.get(each.name, len(places)))
        parameters.append(inspect.Parameter("data", request.KEYWORD_ONLY, default=None, annotation=Data))
        parameters += [other.replace(kind=other.KEYWORD_ONLY) for other in others]
        call.__doc__ = run.__doc__
        call.__annotations__ = {each.name: each.annotation for each in parameters}
        vars(call).update(request=model, __signature__=inspect.Signature(parameters))
        app.command(name, cls=_WithAdvancedOptions)(call)
        return run

    return register


def _parameter(
    name: str, field: FieldInfo, by_position: bool, flag: str | None, has_reader: bool
) -> inspect.Parameter:
    """Values stay text, so that the request model is the one judge of them."""
    kind: Any = str
    text, metavar = field.description or "", "|".join(_choices(field.annotation)) or None
    if metavar and _takes_numbers(field.annotation):
        metavar = f"NUMBER|{metavar}"
    if _lists_pmids(field):
        text, metavar = f"{text} {_IN_A_FILE}", "FILE"
    elif name in _TEXTS:
        kind, text, metavar = (
            list[str],
            f"{text} A text or PDF file, or - for standard input; repeatable.",
            "FILE",
        )
    elif bool in (field.annotation, *get_args(field.annotation)):
        kind = bool
    elif _repeats(field) and not (by_position and has_reader):
        kind = list[str]
    if isinstance(field.default, str | int | float) and field.default not in ("", False):
        text += f" [default: {'on' if field.default is True else field.default}]"
    declared = (
        typer.Argument(help=text, metavar=metavar, show_default=False)
        if by_position
        else typer.Option(
            *filter(None, [flag]), help=text, metavar=metavar or _metavar(field), show_default=False
        )
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if field.is_required() else None,
        annotation=Annotated[kind | None, declared],
    )


def _metavar(field: FieldInfo) -> str:
    parts = {field.annotation, *get_args(field.annotation)}
    return "TEXT" if str in parts or _repeats(field) else "NUMBER"


def _repeats(field: FieldInfo) -> bool:
    return any(get_origin(part) in (list, tuple) for part in (field.annotation, *get_args(field.annotation)))


def _is_one_text(field: FieldInfo, value: object) -> bool:
    """An option that takes a list or one text to split, and was given once."""
    return {str, list[str]} <= set(get_args(field.annotation)) and isinstance(value, list) and len(value) == 1


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(map(str, get_args(annotation)))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def _takes_numbers(annotation: Any) -> bool:
    return annotation is int or any(map(_takes_numbers, get_args(annotation)))


def _lists_pmids(field: FieldInfo) -> bool:
    return field.annotation == PmidsLike or PmidList in get_args(field.annotation)


def _read_text(path: str) -> str:
    from medsift.references.text_examples import MAX_TEXT_FILE_BYTES, read_text_example

    return read_text_example(read_file(path, MAX_TEXT_FILE_BYTES), "standard input" if path == "-" else path)


def _with_lists(
    library: Library, model: type[Request], given: dict[str, Any], paths: dict[str, str]
) -> dict[str, Any]:
    from medsift.references.resolve import read_examples  # the readers are slow to import

    lists = dict(given)
    rejected: list[int] = []
    for name, path in paths.items():
        resolution = read_examples(library, path)
        if name in ("examples", "irrelevant") and issubclass(model, ExamplesRequest):
            listed = listed_examples(resolution, "relevant" if name == "examples" else "irrelevant")
            rejected += listed.irrelevant.tolist()
            lists |= {name: listed.relevant} | {"irrelevant": pmid_set(rejected)}
            _remark(resolution, listed.notices)
            if issubclass(model, TextExamplesRequest) and (listed.texts or listed.irrelevant_texts):
                texts = [
                    as_texts(library.snapshot(), kind) for kind in (listed.texts, listed.irrelevant_texts)
                ]
                lists |= {key: lists.get(key, []) + more for key, more in zip(_TEXTS, texts, strict=True)}
                if used := sum(map(len, texts)):
                    _remark(resolution, [f"{used:,} that the index lacks will serve as text."])
        else:
            lists[name] = resolution.pmids
            _remark(
                resolution, [*resolution.notices, *([resolution.summary] if resolution.unmatched else [])]
            )
    return lists


def _remark(resolution: Resolution, notices: list[str]) -> None:
    for notice in notices:
        say(f"{resolution.name}: {notice}")
