import gzip
import shutil

import orjson
import pytest

from indexer.errors import BadFileError, UserError
from medsift.data.backups import back_up_topics
from medsift.library import Library
from medsift.references.resolve import resolve
from medsift.topics.keeping.managing import create_topic, list_topics
from medsift.topics.keeping.settings import change_settings
from medsift.topics.keeping.transfer import copy_topic, pack_topic, unpack_topic
from medsift.topics.log.records import records_of
from medsift.topics.log.undoing import topic_history, undo
from medsift.topics.reading import next_records
from medsift.topics.reports.exporting import export_topic
from medsift.topics.reports.progress import draw_sample, topic_progress
from medsift.topics.reports.saved_runs import get_run, save_run
from medsift.topics.screening.judging import annotate, judge, list_judgements
from medsift.topics.sources.importing import import_account, import_references
from medsift.topics.sources.searches import add_search
from medsift.topics.store import bundle, database
from medsift.topics.store.judgements import Counts
from tests.support.topics import content, labels

LABELLED = "pmid,label\n101,0\n102,1\n103,1\n103,1\n104,1\n104,0\n105,\n900,0\n1.2E+07,1\n"


def test_a_preview_accounts_for_every_record_and_changes_nothing(subjects):
    resolution = resolve(subjects, LABELLED)
    report = import_references(subjects, 1, resolution, dry_run=True)
    assert (report.added, report.unchanged) == (Counts(relevant=1, irrelevant=1), 1)
    assert (report.unscreened, report.contradictory) == (1, [104])
    assert [(c.pmid, c.earlier, c.judge, c.imported) for c in report.conflicts] == [
        (101, "relevant", "Ana", "irrelevant")
    ]
    assert topic_history(subjects, 1).count == 1
    assert len(content(import_account(resolution)).splitlines()) == 1 + 9


@pytest.mark.parametrize(("overwrite", "first"), [(False, "relevant"), (True, "irrelevant")])
def test_an_import_is_one_change_and_wins_conflicts_only_if_told(subjects, overwrite, first):
    before = list_judgements(subjects, 1)
    report = import_references(subjects, 1, resolve(subjects, LABELLED), overwrite=overwrite)
    assert labels(subjects) == {101: first, 102: "relevant", 103: "relevant", 900: "irrelevant"}
    undo(subjects, 1, report.change)
    assert list_judgements(subjects, 1) == before


def test_a_row_that_loses_its_conflict_changes_nothing(subjects):
    before = list_judgements(subjects, 1)
    refused = resolve(subjects, "pmid,judgement,note,tags\n101,irrelevant,Too small,wrong population\n")
    assert import_references(subjects, 1, refused).change is None
    assert list_judgements(subjects, 1) == before


def test_a_note_is_no_judgement_when_an_import_is_undone_or_redone(subjects):
    change = import_references(subjects, 1, resolve(subjects, "103\n104"), label="relevant").change
    annotate(subjects, 1, 103, note="Before")
    undo(subjects, 1, change)
    assert labels(subjects) == {101: "relevant", 102: "relevant", 103: None}
    annotate(subjects, 1, 104, note="After")
    undo(subjects, 1, change, redo=True)
    found = [(j.pmid, j.label, j.note) for j in list_judgements(subjects, 1, limit=2).results]
    assert found == [(104, "relevant", "After"), (103, "relevant", "Before")]


def test_already_seen_never_replaces_a_verdict(subjects):
    report = import_references(subjects, 1, resolve(subjects, "101\n103"), label="seen", overwrite=True)
    assert (report.conflicts, labels(subjects)) == ([], {101: "relevant", 102: "relevant", 103: "seen"})


def test_imported_notes_join_the_users_own_once(subjects):
    annotate(subjects, 1, 101, note="Mine", tags=["a"])
    for _ in range(2):
        import_references(subjects, 1, resolve(subjects, "pmid,judgement,note,tags\n101,relevant,Theirs,b\n"))
    (found,) = list_judgements(subjects, 1, text="101").results
    assert (found.note, found.tags) == ("Mine\nTheirs", ["a", "b"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("103\n104", "no labels"), (f"pmid,judgement,note\n103,seen,\n104,seen,{'x' * 20_001}\n", "row 3")],
    ids=["labels", "note"],
)
def test_a_refused_import_leaves_nothing(subjects, text, cause):
    with pytest.raises(UserError, match=cause):
        import_references(subjects, 1, resolve(subjects, text))
    assert len(labels(subjects)) == 2


@pytest.fixture
def worked(subjects):
    change_settings(subjects, 1, query="asthma", highlight_for="wheeze")
    judge(subjects, 1, [201, 900], "irrelevant", note='=1+1, {"ß"} 50%\nER  - \n<b>', tags=["animals", "é"])
    judge(subjects, 1, [103], "maybe", by="Ben")
    judge(subjects, 1, [104], "seen")
    annotate(subjects, 1, 105, note="Not judged yet")
    undo(subjects, 1, judge(subjects, 1, [106], "seen").change)
    return subjects


@pytest.mark.parametrize("format", ["csv", "ris", "pubmed", "bibtex", "jsonl"])
def test_our_own_export_gives_the_same_judgements_back(worked, format, monkeypatch):
    def judgements(topic):
        return {j.pmid: (j.label, j.note, j.tags) for j in list_judgements(worked, topic).results}

    monkeypatch.setattr(database, "BATCH", 2)
    exported = content(export_topic(worked, 1, format))
    import_references(worked, create_topic(worked, "Back").id, resolve(worked, exported))
    assert judgements("Back") == judgements(1)
    assert import_references(worked, 1, resolve(worked, exported)).change is None


def test_an_export_of_one_label(worked):
    assert content(export_topic(worked, 1, "pmid", label="irrelevant")) == b"201\n900\n"


def test_a_packed_topic_is_the_same_on_another_machine(worked, tmp_path):
    save_run(worked, 1)
    draw_sample(worked, 1, 5)
    packed, elsewhere = content(pack_topic(worked, 1)), Library(tmp_path / "elsewhere")
    assert unpack_topic(elsewhere, packed).name == "Asthma"
    assert list_judgements(elsewhere, 1) == list_judgements(worked, 1)
    assert content(pack_topic(elsewhere, 1)) == packed
    assert unpack_topic(elsewhere, packed).name == "Asthma 2"


def test_a_pack_brings_whole_references_to_an_empty_folder(library, tmp_path, monkeypatch):
    create_topic(library, "Insulin")
    add_search(library, 1, "insulin[ti] AND hasabstract")
    *waiting, included = [each.id for each in next_records(library, 1, limit=None).results]
    judge(library, 1, [included], "relevant")
    elsewhere = Library(tmp_path / "elsewhere")
    unpack_topic(elsewhere, content(pack_topic(library, 1)))
    for topic in (1, copy_topic(elsewhere, 1).id):
        assert content(export_topic(elsewhere, topic, "ris")) == content(export_topic(library, 1, "ris"))
    queue = next_records(elsewhere, 1, limit=None)
    assert queue.ranked and sorted(each.id for each in queue.results) == sorted(waiting)

    monkeypatch.setattr(bundle, "MAX_UNPACKED_BYTES", 40_000)
    unpack_topic(small := Library(tmp_path / "small"), content(pack_topic(library, 1)))
    records = records_of(small, 1, [included, *waiting])
    assert records[included].abstract and not records[max(waiting)].abstract
    assert all(record.title for record in records.values())


def test_a_copy_has_everything_and_goes_its_own_way(worked):
    save_run(worked, 1)
    draw_sample(worked, 1, 5)
    copy = copy_topic(worked, 1)
    assert topic_progress(worked, copy.id) == topic_progress(worked, 1)
    assert get_run(worked, copy.id, 1) == get_run(worked, 1, 1)
    undo(worked, copy.id, by="Ben")
    assert labels(worked).keys() - labels(worked, copy.id).keys() == {103}


def test_a_copy_that_is_interrupted_never_appears_and_one_sent_twice_is_one(worked, monkeypatch):
    monkeypatch.setattr("medsift.topics.store.settling.settle_all", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        copy_topic(worked, 1, request_id="a")
    monkeypatch.undo()
    assert copy_topic(worked, 1, request_id="a") == copy_topic(worked, 1, request_id="a")
    assert [topic.name for topic in list_topics(worked).topics] == ["Asthma", "Asthma copy"]


def edited(packed, edit):
    whole = orjson.loads(gzip.decompress(packed))
    edit(whole)
    return gzip.compress(orjson.dumps(whole))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda packed: packed[:-20], "cut short"),
        (lambda packed: b"101\n102\n", "not a whole topic"),
        (lambda packed: b"", "no medsift topic"),
        (lambda packed: gzip.compress(b" " * 200_000), "the limit"),
        (
            lambda packed: edited(packed, lambda whole: whole.update(medsift_topic=bundle.FORMAT + 1)),
            "newer medsift",
        ),
        (lambda packed: edited(packed, lambda whole: whole.update(read_up_to=2**63)), "damaged"),
        (lambda packed: edited(packed, lambda whole: whole["changes"][0].update(made_at="soon")), "damaged"),
        (lambda packed: edited(packed, lambda w: w["changes"][0]["entries"][0].update(record=-1)), "damaged"),
        (lambda packed: edited(packed, lambda w: w["changes"][0]["entries"][0].update(value="x")), "damaged"),
        (lambda packed: edited(packed, lambda w: w.update(likenesses=[[101, 10**9, ""]])), "damaged"),
    ],
)
def test_a_bad_pack_is_refused_with_its_cause(subjects, spoil, cause, monkeypatch):
    monkeypatch.setattr(bundle, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(BadFileError, match=cause):
        unpack_topic(subjects, spoil(content(pack_topic(subjects, 1))))


def test_a_backup_put_in_a_data_folder_restores_the_topics(worked, tmp_path):
    (restored := tmp_path / "restored").mkdir()
    shutil.copy(back_up_topics(worked, tmp_path), restored / "topics.sqlite")
    assert list_judgements(Library(restored), 1) == list_judgements(worked, 1)
