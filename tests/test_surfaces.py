"""Python, the command line and the API offer the same tasks, with the same options and the same answers."""

import inspect
import re

import orjson
import pytest
import typer
from typer.testing import CliRunner

import medsift
from medsift.cli.main import build_app
from tests.support.browser import client_for

TASKS = {name: task for name in medsift.__all__ if hasattr(task := getattr(medsift, name), "request")}
# These name files of the machine that runs them, or take a file's content, so each surface has its own form.
WITH_FILES = {
    "index",
    "load_mesh",
    "load_genes",
    "load_vocabulary",
    "back_up_topics",
    "restore",
    "resolve",
    "import_references",
    "unpack_topic",
}
# A page's guards against a lost reply or a stale tab, and what a command takes in another way.
NOT_TYPED = {"request_id", "based_on", "note_was", "skip", "history", "full_texts", "ranking"}
# Tasks that a command does when given one of its options.
AS_AN_OPTION = {
    "digest",
    "dismiss_notices",
    "download_run",
    "export_next",
    "export",
    "check_strategy",
    "search_record",
    "show",
    "show_many",
}

COVID = "covid[ti]"
RANKING = {
    "texts": ["Vaccines against a respiratory virus"],
    "irrelevant_texts": ["Rats and their livers"],
    "topic": "tray",
    "irrelevant": "cells[ti]",
    "feature_types": "word,title",
    "second_stage": False,
    "limit": 7,
    "theme": 1,
    "min_score": 0.001,
    "from_date": "1977",
    "to_date": "2021-06",
    "query": "patients OR vaccin*",
    "outside": "cancer[tiab]",
    "among": "hasabstract",
    "exclude": "children[ti]",
}
MSCANNER = {"model": "mscanner", "smoothing": "laplace", "date_field": "completed", "to_date": "2022"}
OVID = {"query": "1. covid*.ti.\n2. patient$1.ab.\n3. 1 and 2", "syntax": "ovid"}
# The task, its command and address, and its options. A query stands for its hits where PMIDs are wanted.
CASES = [
    ("rank", "rank", "/api/rank", {"examples": COVID, **RANKING}),
    ("rank", "rank", "/api/rank", {"examples": COVID, **MSCANNER}),
    ("explain", "explain", "/api/explain", {"pmid": 0, "examples": COVID, **RANKING}),
    ("search", "search", "/api/search", {**OVID, "limit": 3, "offset": 2, "sort": "title"}),
    ("search", "search", "/api/search", {"query": "patients", "examples": COVID, "topic": "tray"}),
    ("search", "search", "/api/search", {"query": "patients", "among": COVID, "sort": "cited"}),
    ("overview", "overview", "/api/overview", {**OVID, "examples": COVID, "topic": "tray", "ranked": 30}),
    ("facets", "facets", "/api/facets", {**OVID, "limit": 2}),
    ("translate", "translate", "/api/translate", {**OVID, "to": "pubmed", "examples": COVID}),
    ("citations", "citations", "/api/citations", {"examples": COVID, "direction": "backward", "limit": 2}),
    (
        "write_strategy",
        "strategy",
        "/api/strategy",
        {"examples": COVID, "width": "broad", "question": "COVID-19"},
    ),
    ("evaluate", "evaluate", "/api/evaluate", {"examples": COVID, "folds": 2, "seed": 3, "negatives": 50}),
    (
        "drift",
        "drift",
        "/api/drift",
        {"examples": "cancer", "split_date": "2000", "seed": 3, "negatives": 50},
    ),
    (
        "triage",
        "triage",
        "/api/triage",
        {"examples": COVID, "irrelevant": "cells[ti]", "query": "virus", "classifier": "tfidf-svm"},
    ),
]
LISTS_OF_PMIDS = ("examples", "irrelevant", "among", "exclude")


@pytest.fixture(scope="module")
def operations(small_library):
    """Each operation of the API, with its method, its path and the names of all its options."""
    schema = client_for(small_library).get("/api/openapi.json").json()
    found = []
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
            named = re.search(r"schemas/([\w-]+)", str(body))
            fields = schema["components"]["schemas"][named[1]]["properties"] if named else None
            options = {each["name"] for each in operation.get("parameters", [])} | set(fields or ())
            found.append(
                operation | {"method": method, "path": path, "options": options, "has_body": bool(named)}
            )
    return found


def commands(app):
    yield from (command.callback for command in app.registered_commands)
    for group in app.registered_groups:
        yield from commands(group.typer_instance)


def http_name(task, name):
    return str(task.request.model_fields[name].validation_alias or name)


@pytest.mark.parametrize("name", sorted(TASKS))
def test_every_option_is_described_and_on_every_surface(name, operations):
    task = TASKS[name]
    fields = task.request.model_fields
    assert set(fields) <= set(inspect.signature(task).parameters)
    assert [
        key for key, field in fields.items() if not field.description or f"{key}: " not in task.__doc__
    ] == []
    if name in WITH_FILES:
        return
    assert any({http_name(task, key) for key in fields} <= each["options"] for each in operations)
    offered = [
        set(inspect.signature(command).parameters)
        for command in commands(build_app())
        if issubclass(getattr(command, "request", object), task.request)
    ]
    assert name in AS_AN_OPTION or any(set(fields) - NOT_TYPED <= options for options in offered)


def test_every_operation_has_a_plain_name_and_a_description(operations):
    names = [operation["operationId"] for operation in operations]
    assert len(set(names)) == len(names)
    assert [name for name in names if "api" in name.split("_") or not re.fullmatch("[a-z_]+", name)] == []
    assert [operation["operationId"] for operation in operations if not operation.get("description")] == []


def test_every_operation_refuses_an_option_that_it_does_not_know(operations, library):
    client, accepted = client_for(library), []
    for operation in operations:
        address = re.sub(r"{\w+}", "1", operation["path"])
        for misspelt in [{"params": {"limt": 1}}, *[{"json": {"limt": 1}}] * operation["has_body"]]:
            if "limt" not in client.request(operation["method"], address, **misspelt).text:
                accepted.append((operation["operationId"], misspelt))
    assert accepted == []


def test_the_cases_try_every_option_of_a_ranking():
    assert {"examples", *RANKING, *MSCANNER} == set(medsift.rank.request.model_fields)


@pytest.mark.parametrize(("name", "command", "address", "options"), CASES)
def test_the_surfaces_give_one_answer(library, tmp_path, name, command, address, options):
    def hits(query, limit):
        return [hit.pmid for hit in medsift.search(library, query, limit=limit).results]

    task, options = TASKS[name], dict(options)
    medsift.judge(library, "tray", hits("influenza[ti]", 2), "relevant")
    options |= {
        key: hits(options[key], 999 if key == "among" else 40) for key in LISTS_OF_PMIDS if key in options
    }
    if "irrelevant" in options:
        options["irrelevant"] = sorted(set(options["irrelevant"]) - set(options["examples"]))
    if "pmid" in options:
        options["pmid"] = hits("pandemic NOT covid[ti]", 1)[0]
    assert [key for key, value in options.items() if value == task.request.model_fields[key].default] == []

    expected = comparable(
        orjson.dumps(task(library, **options), option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    )
    reply = client_for(library).post(address, json={http_name(task, k): v for k, v in options.items()})
    assert comparable(reply.content) == expected
    typed = [
        command,
        *typed_options(command, options, tmp_path),
        "--data",
        str(library.path),
        "--format",
        "json",
    ]
    assert comparable(CliRunner().invoke(build_app(), typed, catch_exceptions=False).stdout) == expected


def comparable(answer):
    """Without what says where the examples came from, or how long it took."""
    return {
        key: value for key, value in orjson.loads(answer).items() if key not in ("examples_name", "seconds")
    }


def typed_options(command, options, folder):
    def saved(key, text):
        (path := folder / f"{key}.txt").write_text(text, newline="")
        return str(path)

    for parameter in typer.main.get_command(build_app()).commands[command].params:
        if (key := parameter.name) not in options:
            continue
        value, flag = options[key], parameter.opts[:1] if parameter.opts[0].startswith("-") else []
        if key in LISTS_OF_PMIDS or key.endswith("texts"):
            yield from [*flag, saved(key, "\n".join(map(str, value)))]
        elif isinstance(value, bool):
            yield from flag if value else parameter.secondary_opts
        else:
            yield from [*flag, saved(key, value) if (command, key) == ("translate", "query") else str(value)]
