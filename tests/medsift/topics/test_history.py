import random
from dataclasses import dataclass, field

import pytest

from indexer.errors import NotFoundError
from medsift.library import Library
from medsift.topics.log.undoing import topic_history, undo
from medsift.topics.reports.progress import topic_progress
from medsift.topics.screening.judging import annotate, judge, list_judgements
from medsift.topics.store.judgements import LABELS
from tests.support.browser import client_for

PMIDS = (1, 2, 3)


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)


def stored(judgement):
    return judgement["label"], judgement["note"], set(judgement["tags"])


class Model:
    """A list of changes, replayed from the start for every question."""

    def __init__(self):
        self.changes, self.undone = {}, set()

    def state(self, pmid):
        values = {"label": None, "note": ""}
        for number, (changed, key, value) in self.changes.items():
            if changed == pmid and number not in self.undone:
                values[key] = value
        return values.pop("label"), values.pop("note"), {tag for tag, is_on in values.items() if is_on}

    def effect(self, path, body):
        """What a request should change, if anything."""
        pmid = body.get("pmid") or body["pmids"][0]
        label, note, tags = self.state(pmid)
        if path == "judgements":
            return (pmid, "label", body["label"]) if body["label"] != label else None
        if "note" in body:  # a tab only ever adds a line, so every line of either must remain
            lines = note.splitlines()
            wanted = body["note"] if note in (body["note_was"], "") or note in body["note"] else None
            return pmid, "note", wanted or "\n".join([*lines, body["note"].splitlines()[-1]])
        (tag,) = body.get("add_tags") or body["remove_tags"]
        return (pmid, tag, "add_tags" in body) if (tag in tags) != ("add_tags" in body) else None


@dataclass
class Tab:
    """As the judging page behaves: it knows only its own replies, and sends a failed request again."""

    shown: dict = field(default_factory=lambda: dict.fromkeys(PMIDS, (None, "", set())))
    made: list = field(default_factory=list)
    unconfirmed: tuple | None = None

    def act(self, chance, step):
        pmid, kind = chance.choice(PMIDS), chance.choice(["label", "label", "note", "tag", "undo"])
        _, note, tags = self.shown[pmid]
        if kind == "undo" and self.made:
            return "undo", {"change": chance.choice(self.made[-4:]), "redo": chance.random() < 0.4}
        if kind == "note":
            return "notes", {"pmid": pmid, "note": f"{note}\nline {step}.".strip(), "note_was": note}
        if kind == "tag":
            tag = chance.choice("abc")
            return "notes", {"pmid": pmid, "remove_tags" if tag in tags else "add_tags": [tag]}
        return "judgements", {"pmids": [pmid], "label": chance.choice([*LABELS, None])}


@pytest.mark.parametrize("seed", range(3))
def test_two_tabs_with_lost_replies_undo_and_redo_agree_with_a_plain_model(library, seed):
    chance, model, tabs, client = random.Random(seed), Model(), [Tab(), Tab()], client_for(library)
    first_replies = {}
    for step in range(120):
        tab = chance.choice(tabs)
        path, body = tab.unconfirmed or tab.act(chance, step)
        body.setdefault("request_id", str(step))
        if fate := chance.choice([None, None, None, "request lost", "reply lost"]):
            tab.unconfirmed = path, body
        if fate == "request lost":
            continue
        reply = client.post(f"/api/topics/tray/{path}", json=body).raise_for_status().json()
        number = body["change"] if path == "undo" else reply["change"]
        if body["request_id"] in first_replies:
            assert number == first_replies[body["request_id"]]
        elif path == "undo":
            (model.undone.discard if body["redo"] else model.undone.add)(number)
        elif effect := model.effect(path, body):
            model.changes[number] = effect
        else:
            assert number is None
        first_replies[body["request_id"]] = number
        (current,) = reply["current"]
        assert stored(current) == model.state(current["id"])
        assert reply["counts"] == {label: sum(model.state(p)[0] == label for p in PMIDS) for label in LABELS}
        if not fate:
            tab.unconfirmed, tab.shown[current["id"]] = None, stored(current)
            tab.made += [number] * (path != "undo" and number is not None)
    listed = {j.pmid: stored(vars(j)) for j in list_judgements(library).results}
    assert {p: listed.get(p, (None, "", set())) for p in PMIDS} == {p: model.state(p) for p in PMIDS}
    assert [change.id for change in topic_history(library, "tray", limit=None).changes][::-1] == list(
        model.changes
    )


def test_clearing_a_note_that_has_changed_elsewhere_keeps_it(library):
    annotate(library, "tray", 1, note="Mine. And theirs")
    assert annotate(library, "tray", 1, note="", note_was="Mine.").current[0].note == "Mine. And theirs"


def test_undoing_a_list_spares_what_was_judged_after_it(library):
    judge(library, "tray", [1], "maybe")
    listed = judge(library, "tray", PMIDS, "relevant").change
    judge(library, "tray", [3], "irrelevant")
    undone = undo(library, "tray", listed)
    assert (undone.kept, [j.label for j in undone.current]) == (1, ["maybe", None, "irrelevant"])


def test_a_note_does_not_take_over_the_judgement(library):
    judge(library, "tray", [1], "relevant", by="Ana")
    (judgement,) = annotate(library, "tray", 1, note="Check the dose", by="Ben").current
    assert (judgement.label, judgement.judge, judgement.note) == ("relevant", "Ana", "Check the dose")
    assert [change.made_by for change in topic_history(library, "tray", pmid=1).changes] == ["Ben", "Ana"]


def test_a_correction_keeps_its_place_in_the_reading_order(library):
    judge(library, "tray", [9], "relevant", imported=True)
    for pmid, label in [(5, "maybe"), (2, "irrelevant"), (5, "relevant")]:
        judge(library, "tray", [pmid], label)
    assert vars(topic_progress(library, "tray").curve) == {"read": 2, "finds": [1], "since_last_find": 1}


@pytest.mark.parametrize("number", [7, 0, -1, 10**30])
def test_an_unknown_change_cannot_be_undone(library, number):
    judge(library, "tray", [1], "seen")
    with pytest.raises(NotFoundError):
        undo(library, "tray", number)
