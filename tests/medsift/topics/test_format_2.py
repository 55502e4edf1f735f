"""Release 0.2.0 wrote these files, from random votes, notes, merges and undos, and gave these answers."""

import gzip
import shutil
from dataclasses import asdict
from pathlib import Path

import orjson
import pytest

import medsift
from medsift.topics.store.topics_file import FILE_NAME, TopicsFile

STORED = Path(__file__).parent / "stored"
ANSWERS = orjson.loads(gzip.decompress((STORED / "format-2-answers.json.gz").read_bytes()))


def check(library, name):
    then, topic = ANSWERS[name], medsift.get_topic(library, name, by="ana")
    assert (asdict(topic.counts), topic.settings.blind) == (then["counts"], then["blind"])
    prisma = asdict(medsift.topic_progress(library, name, by="ana").prisma)
    assert {key: prisma[key] for key in then["prisma"]} == then["prisma"]
    listed = medsift.list_judgements(library, name, by="ana").results
    assert then["judged"] == {
        str(j.id): [j.label, j.full_text and j.full_text.label, j.full_text and j.full_text.reason]
        for j in listed
        if j.label or j.full_text
    }
    # A note on a record that waits for a vote is now its writer's alone.
    said = [j for by in ("ana", "ben") for j in medsift.list_judgements(library, name, by=by).results]
    for record, (note, tags) in then["notes"].items():
        now = [each for each in said if each.id == int(record)]
        assert set(tags) <= {tag for each in now for tag in each.tags}
        assert all(
            line.rpartition(": ")[2] in "\n".join(each.note for each in now) for line in note.splitlines()
        )
    assert len(medsift.list_runs(library, name, by="ana").runs) == 1


@pytest.fixture
def library(subjects, tmp_path):
    folder = shutil.copytree(subjects.path, tmp_path / "stored")
    (folder / FILE_NAME).write_bytes(gzip.decompress((STORED / "format-2.sqlite.gz").read_bytes()))
    return medsift.Library(folder)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_stored_topic_has_the_same_decisions_and_counts(library, name):
    check(library, name)
    assert TopicsFile(library.path).problems() == []
    assert (library.path / "topics.format-2.sqlite").exists()


@pytest.mark.parametrize("number", [1, 2])
def test_a_stored_pack_has_them_too(subjects, number):
    check(subjects, medsift.unpack_topic(subjects, (STORED / f"format-2-{number}.medsift").read_bytes()).name)


def test_what_was_blind_stays_so_until_it_is_unblinded(library):
    for name, stage in (("Blind", "abstract"), ("Blind on full texts", "full_text")):
        listed = medsift.list_judgements(library, name, by="ana").results
        assert {vote.judge for each in listed for vote in each.votes if vote.stage == stage} == {"ana"}
        assert not any(f"ben {stage}" in each.note for each in listed)
        medsift.change_settings(library, name, blind="none")
        assert medsift.list_conflicts(library, name, stage=stage, by="ana").count
