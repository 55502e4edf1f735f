"""Every route of the application, as a stranger, as a member of another topic and as a blind screener.

Two worlds differ only in what Ana has voted and noted. Whoever may not know that must get the same answer
in both, from every route. The routes come from the application, so that a new one is walked too.
"""

import re
import secrets
import shutil
from io import BytesIO
from typing import get_args, get_origin
from zipfile import ZipFile

import httpx
import pytest
from fastapi import params
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import iter_route_contexts

from indexer.errors import UserError
from medsift.accounts.people import add_account
from medsift.jobs import jobs_of
from medsift.library import Library
from medsift.topics.keeping.managing import change_members, create_topic, get_topic
from medsift.topics.keeping.settings import change_settings
from medsift.topics.log.undoing import topic_history
from medsift.topics.reports.saved_runs import save_run
from medsift.topics.screening.fields import fill_fields, set_field
from medsift.topics.screening.judging import judge
from medsift.topics.sources.searches import add_search
from tests.support.browser import client_for
from tests.support.records import add
from tests.support.topics import ASTHMA, GOUT, asthma_article, import_papers, outside_paper, ris, two_subjects

NAME = "Quokka review"
SECRET = "xylophone"  # in Ana's notes, tags and reasons
SHARED = [*ASTHMA[:12], *GOUT[:12]]  # both have judged these
HERS = [*ASTHMA[12:16], *GOUT[12:16], 1_000_000_000]
PUBLIC = ("/sign-in", "/invitation")
LAST = ("archive", "restore", "withdraw", "sign-out")  # they would close the way to other routes

# For any parameter of this name. A route that needs a new one fails the walk until it is here.
VALUES = {
    "topic": "1", "pmid": 101, "pmids": [101, 113], "ids": [1_000_000_000, 1_000_000_001], "id": 1,
    "label": "relevant", "query": "asthma", "q": "asthma", "text": "budesonide for wheeze",
    "texts": ["budesonide for wheeze"], "name": "Mine", "number": 1, "earlier": 1, "size": 3, "up_to": 0,
    "note": "My own", "source": "ranking", "view": "list", "blind": "none", "was": "abstract",
    "to": "ovid", "key": 1, "question": "Budesonide for asthma",
    "part": "report", "action": "write", "negatives": 30, "candidates": GOUT[20:],
    "values": {"Mine": "My own"}, "together": True, "at": 114, "changes": 1,
    "table": "0" * 20, "change": 1, "rows": "study", "chart": "years",
}  # fmt: skip
ONLY_IF_REQUIRED = {"pmid", "pmids", "texts", "text", "name", "label", "source", "blind", "earlier"}
VARIANTS = {
    "stage": ["full_text"],
    "format": ["ris", "jsonl", "png", "atom", "xlsx"],
    "label": ["relevant", "irrelevant"],
    "by": ["ana"],
    "tag": [SECRET],
    "text": [SECRET, "wheeze"],
    "query": [None],
    "pmid": [113, 114],
    "rows": ["record"],
    "since": ["last"],
    "confirm": [True],
    "agreed": [True],
    "view": ["read"],
    "source": ["new"],
    "step": ["import"],
    "screeners": [1],
    "blind": ["none"],
    "sort": ["examples"],
}
_CHANCE = re.compile(
    r"\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\d\d:\d\d(:\d\d)?|[\w-]{22,}|\b[0-9a-f]{16}\b"
    r"|seconds\": ?[\d.e-]+|[\d.]+\s(ms|s|seconds?)\b|free\w*\": ?\d+|[\d.,]+\s[kMGT]B"
)


@pytest.fixture(autouse=True)
def offline_and_repeatable(monkeypatch):
    def refuse(*_):
        raise UserError("The tests are offline.")

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", refuse)
    monkeypatch.setattr(secrets, "randbits", lambda _: 7)


@pytest.fixture(scope="module")
def before_her_votes(tmp_path_factory):
    library = two_subjects(tmp_path_factory.mktemp("privacy") / "data")
    for name in ("ana", "ben", "cara"):
        add_account(library, name)
    ana = library.for_account("ana")
    create_topic(ana, NAME)
    change_members(ana, 1, add="ben")
    change_settings(ana, 1, screeners=2, stages=2, blind="abstract", criteria="Quokka criteria")
    set_field(ana, 1, "Mine")
    add_search(ana, 1, "asthma OR gout")
    import_papers(ana, 1, "Quokka base", outside_paper(1), outside_paper(2))
    create_topic(library.for_account("cara"), "Another")
    judge(library.for_account("ben"), 1, SHARED[:12], "relevant")
    judge(library.for_account("ben"), 1, SHARED[12:], "irrelevant")
    judge(library.for_account("ben"), "tray", [101], "relevant")
    add(library, [asthma_article(300), asthma_article(301)])
    return library


def world(base, folder, stage, is_first):
    """The library, and what of Ana's a request could name: her latest change and her job."""
    library = Library(shutil.copytree(base.path, folder))
    ana, voted = library.for_account("ana"), SHARED + HERS
    stage, _, is_rolling = stage.partition(" ")
    if stage == "full_text" or is_rolling:
        judge(ana, 1, SHARED[:12], "relevant")
        judge(ana, 1, SHARED[12:], "irrelevant")
        change_settings(ana, 1, blind="none" if is_rolling else stage)
    if stage == "full_text":
        voted = SHARED[1:12] if is_rolling else SHARED[:12]
        judge(library.for_account("ben"), 1, SHARED[: 1 if is_rolling else 6], "relevant", stage=stage)
    elif is_rolling:
        voted = HERS[1:-1]  # the walk gives the first and the last their second votes
    yes, no = (voted[::2], voted[1::2]) if is_first else (voted[1::2], voted[::2])
    remark = f"{SECRET} {is_first}"
    judge(ana, 1, yes, "relevant", stage=stage, note=remark)
    judge(ana, 1, no, "irrelevant", stage=stage, reason=remark, tags=[SECRET, remark])
    for pmid in voted[-2:]:
        fill_fields(ana, 1, pmid, {"Mine": remark})
    change = topic_history(ana, 1).changes[0].id
    save_run(ana, 1, limit=20)
    job = jobs_of(ana).start("evaluate", f"{NAME} {remark}", lambda _: remark)
    jobs_of(ana).wait(job.id)
    return library, {"change": change, "job_id": job.id}


def requests_of(app, known):
    """Reads, then writes, then the reads again, as a write may bring something to light."""
    routes = [route for route in iter_route_contexts(app.routes) if getattr(route, "dependant", None)]
    assert len(routes) > 150
    calls = [(method, route) for route in routes for method in sorted(route.methods)]
    reads = [call for call in calls if call[0] == "GET"]
    last = [call for word in LAST for call in calls if word in call[1].path]
    writes = [call for call in calls if call not in reads + last]
    for method, route in reads + writes + [call for call in reads if "{topic}" in call[1].path] + last:
        places = parameters_of(route)
        values = {
            name: (VALUES | known)[name]
            for name, (_, is_required) in places.items()
            if name != "file" and (is_required or (name in VALUES | known and name not in ONLY_IF_REQUIRED))
        }
        changes = [{name: value} for name in VARIANTS if name in places for value in VARIANTS[name]]
        for change in [{}, *(changes if "topic" in places else [])]:
            yield route.path, request_for(method, route.path, places, values | change)


def parameters_of(route):
    """Each parameter's place, and whether it is required."""
    places = {
        each.validation_alias or each.alias: ("query", each.field_info.is_required())
        for each in get_flat_params(route.dependant)
    } | dict.fromkeys(re.findall(r"{(\w+)}", route.path), ("path", True))
    if body := route.body_field:
        place = "form" if isinstance(body.field_info, params.Form) else "json"
        kind = body.field_info.annotation
        fields = getattr(get_args(kind)[0] if get_origin(kind) else kind, "model_fields", {})
        places |= {each.validation_alias or n: (place, each.is_required()) for n, each in fields.items()}
    return places


def request_for(method, path, places, values):
    def at(place):
        return {
            name: value for name, value in values.items() if places[name][0] == place and value is not None
        }

    request = {"method": method, "url": path.format(**at("path")), "params": at("query")}
    if any(place == "json" for place, _ in places.values()):
        return request | {"json": at("json")}
    form = {name: " ".join(map(str, v)) if isinstance(v, list) else v for name, v in at("form").items()}
    has_file = "file" in places and places.get("topic", ("path",))[0] == "path"
    file = ("mine.ris", ris(outside_paper(1), {"TI": "Asthma trial", "AN": 113, "DB": "PubMed"}))
    return request | {"data": form, "files": {"file": file} if has_file else None}


def text_of(response):
    content = response.content
    if content.startswith(b"PK"):
        archive = ZipFile(BytesIO(content))
        content = b"".join(archive.read(name) for name in archive.namelist() if "docProps" not in name)
    sent_to = response.headers.get("location", "") + response.headers.get("content-disposition", "")
    return f"{sent_to}\n{content.decode(errors='replace')}"


def walk(library, account, known):
    """Each request's route, status and text, with the results of the jobs that it started."""
    client = client_for(library, account=account, follow_redirects=False)
    jobs, answers, collected = jobs_of(library.for_account(account)), [], set()
    for path, request in requests_of(client.app, known):
        response = client.request(**request)
        started = [job.id for job in jobs.statuses() if job.id not in collected] if account else []
        collected.update(started)
        # How far a job had got when its first answer was written is a matter of chance.
        text = "" if started else text_of(response)
        for job in started:
            jobs.wait(job)
            text += text_of(client.get(f"/api/jobs/{job}/result"))
        assert response.status_code < 500, request
        if SECRET not in str(request):
            assert SECRET not in text, request
        text = re.sub(r"(data[/\\]+)(first|other)", r"\1", text)  # the two worlds' folders
        answers.append((path, request, response.status_code, _CHANCE.sub("~", text)))
    return answers


def walk_both_worlds(base, folder, stage, account):
    walks = []
    for is_first in (True, False):
        library, known = world(base, folder / ("first" if is_first else "other"), stage, is_first)
        walks.append(walk(library, account, known))
    differing = [
        (one[1], set(re.split("[\n,]", one[3])) ^ set(re.split("[\n,]", other[3])))
        for one, other in zip(*walks, strict=True)
        if one[2:] != other[2:]
    ]
    assert differing == []
    return library, walks[0]


def test_a_stranger_is_only_asked_to_sign_in(before_her_votes, tmp_path):
    library, known = world(before_her_votes, tmp_path / "data", "abstract", True)
    for path, request, status, text in walk(library, None, known):
        assert path in PUBLIC or status == 401 or (status, text[:8]) == (303, "/sign-in"), request
        assert "Quokka" not in text, request


def test_a_member_of_another_topic_learns_and_changes_nothing(before_her_votes, tmp_path):
    library, answers = walk_both_worlds(before_her_votes, tmp_path / "data", "abstract", "cara")
    for path, request, status, text in answers:
        assert "Quokka" not in text, request
        assert "{topic}" not in path or status >= 400, request
    refused = {path for path, _, status, _ in answers if status == 404}
    assert {path for path, *_ in answers if "{topic}" in path} <= refused
    untouched, _ = world(before_her_votes, tmp_path / "untouched", "abstract", False)
    assert get_topic(library, 1) == get_topic(untouched, 1)
    assert topic_history(library, 1).count == topic_history(untouched, 1).count


@pytest.mark.parametrize("stage", ["abstract", "full_text", "abstract rolling", "full_text rolling"])
def test_a_blind_screener_gets_the_same_answers_whatever_the_other_voted(before_her_votes, tmp_path, stage):
    library, answers = walk_both_worlds(before_her_votes, tmp_path / "data", stage, "ben")
    assert get_topic(library, 1).settings.blind == ("none" if "rolling" in stage else stage)
    answered = {path for path, _, status, _ in answers if status < 400}
    assert {"/api/rank", "/api/evaluate", "/api/triage", "/api/strategy", "/api/citations"} <= answered
    assert len([path for path in answered if "{topic}" in path]) > 55
    assert {path for path, _, status, _ in answers if status == 422} <= answered


def test_the_walk_sees_the_votes_once_they_are_no_secret(before_her_votes, tmp_path):
    library, known = world(before_her_votes, tmp_path / "data", "abstract", True)
    change_settings(library, 1, blind="none")
    with pytest.raises(AssertionError, match=SECRET):
        walk(library, "ben", known)


def test_an_administrator_who_screens_gets_no_backup_while_blind(before_her_votes):
    response = client_for(Library(before_her_votes.path), account="ana").get("/api/topics-backup")
    assert (response.status_code, "blind" in response.text.lower()) == (403, True)
