import pytest

from indexer.errors import NotFoundError, UserError
from medsift.data.index import reindex
from medsift.topics.keeping import managing
from medsift.topics.keeping.settings import change_settings
from medsift.topics.keeping.tray import add_tray, clear_tray, read_tray
from medsift.topics.log.undoing import topic_history, undo
from medsift.topics.screening.highlights import OwnWords
from medsift.topics.screening.judging import annotate, judge, list_judgements, tags_on_offer
from medsift.topics.store.judgements import Counts
from tests.support.records import add, article
from tests.support.topics import labels


def test_the_tray_becomes_a_topic_with_its_judges(subjects):
    judge(subjects, "tray", [103, 104], "relevant", by="Ana")
    judge(subjects, "tray", [201], "irrelevant", by="Ben")
    judge(subjects, "tray", [104], None)
    topic = managing.create_topic(subjects, from_tray=True, by="Cy")
    assert [(j.pmid, j.label, j.judge) for j in list_judgements(subjects, topic.name).results] == [
        (201, "irrelevant", "Ben"),
        (103, "relevant", "Ana"),
    ]
    assert "salbutamol" in topic.name.lower()
    assert read_tray(subjects).counts == Counts()
    with pytest.raises(UserError, match="tray is empty"):
        managing.create_topic(subjects, from_tray=True)


def test_clearing_the_tray_can_be_undone(subjects):
    judge(subjects, "tray", [103], "relevant", note="Good")
    undo(subjects, "tray", clear_tray(subjects).change)
    assert [(j.pmid, j.note) for j in read_tray(subjects).relevant] == [(103, "Good")]


def test_what_a_topic_judged_otherwise_stays_in_the_tray(subjects):
    judge(subjects, "tray", [101, 201], "irrelevant")
    assert add_tray(subjects, "asthma").left == 1
    assert labels(subjects) == {101: "relevant", 102: "relevant", 201: "irrelevant"}
    assert labels(subjects, "tray") == {101: "irrelevant"}


def test_a_record_judged_before_it_is_indexed_gets_its_title_later(subjects):
    assert judge(subjects, "tray", [900], "relevant").not_indexed == [900]
    add(subjects, [article(900, "Late")])
    assert read_tray(subjects).relevant[0].title == "Late"


def test_names(subjects):
    assert managing.rename_topic(subjects, 1, "  HIV/AIDS\u00a0 à Genève ").name == "HIV/AIDS à Genève"
    assert managing.get_topic(subjects, "hiv/aids A\u0300 GENÈVE").id == 1
    for name, cause in [
        ("hiv/aids à genève", "taken"),
        ("Tray", "taken"),
        ("2024", "letter"),
        ("x" * 201, "200"),
    ]:
        with pytest.raises(UserError, match=cause):
            managing.create_topic(subjects, name)
    with pytest.raises(NotFoundError):
        managing.get_topic(subjects, "Asthma")


def test_an_archived_topic_is_read_only_until_restored(subjects):
    managing.archive_topic(subjects, 1)
    assert [len(managing.list_topics(subjects, archived=flag).topics) for flag in (False, True)] == [0, 1]
    with pytest.raises(UserError, match="archived"):
        judge(subjects, 1, [103], "seen")
    managing.restore_topic(subjects, 1)
    assert judge(subjects, 1, [103], "seen").counts == Counts(relevant=2, seen=1)


@pytest.mark.parametrize(
    "bad", [{"query": "(asthma"}, {"model": "best"}, {"from_date": "May"}, {"highlight_for": "*"}]
)
def test_a_bad_setting_changes_nothing(subjects, bad):
    before = managing.get_topic(subjects, 1)
    with pytest.raises(UserError):
        change_settings(subjects, 1, tags="animals", **bad)
    assert managing.get_topic(subjects, 1) == before


def test_settings_from_an_older_tab_change_only_what_was_changed_there(subjects):
    seen = vars(change_settings(subjects, 1, query="gout", tags="old, kept").settings) | {"name": "Asthma"}
    change_settings(subjects, 1, query="asthma", tags="old, kept, theirs")
    for _ in range(2):
        topic = change_settings(subjects, 1, **seen | {"tags": "kept, mine", "name": "Wheeze"}, based_on=seen)
        assert (topic.name, topic.settings.query) == ("Wheeze", "asthma")
        assert topic.settings.tags == ["kept", "theirs", "mine"]
    with pytest.raises(UserError, match="query has meanwhile been changed to 'asthma'"):
        change_settings(subjects, 1, query="urate", based_on=seen)


def test_own_words_match_as_in_a_query(subjects):
    words = {
        "highlight_for": 'RANDOMI*; "double-blind"\nbeta blocker, a OR (b',
        "highlight_against": ["rats"],
    }
    text = "Randomized, double blind: β-blocker in rats, not in apparats."
    spans = OwnWords(change_settings(subjects, 1, **words).settings).spans(text)
    assert [(text[start:end], kind) for start, end, kind in spans] == [
        ("Randomized", "for"),
        ("double blind", "for"),
        ("β-blocker", "for"),
        ("rats", "against"),
    ]


@pytest.mark.parametrize(
    ("pmids", "label", "note"),
    [([103, 0], "seen", ""), ([103, 10**20], "seen", ""), ([103], "good", ""), ([103], "seen", "x" * 20_001)],
    ids=["zero", "huge", "label", "note"],
)
def test_a_bad_judgement_changes_nothing(subjects, pmids, label, note):
    with pytest.raises(UserError):
        judge(subjects, 1, pmids, label, note=note)
    assert topic_history(subjects, 1).count == 1


def test_judgements_are_found_by_label_tag_and_text(subjects):
    change_settings(subjects, 1, tags="too small")
    judge(subjects, 1, [201, 202], "irrelevant", tags=["Animals; old", "animals"])
    annotate(subjects, 1, 101, note="100% ÜBER\r\nsure")

    def found(**filters):
        return [j.pmid for j in list_judgements(subjects, 1, **filters).results]

    assert found(label="relevant") == [101, 102]
    assert found(tag="animals") == found(text="GOUT") == [202, 201]
    assert found(text="%") == found(text="101") == found(text="über") == [101]
    assert found(limit=1, offset=1) == [202]
    assert tags_on_offer(subjects, 1) == ["too small", "Animals", "old"]


def test_undo_takes_back_ones_own_latest_change(subjects):
    judge(subjects, 1, [103], "maybe", by="Ana")
    saved = judge(subjects, 1, [101], "irrelevant", by="Ben")
    assert [(j.label, j.judge) for j in saved.overruled] == [("relevant", "Ana")]
    undone = undo(subjects, 1, by="Ana")
    assert labels(subjects) == {101: "irrelevant", 102: "relevant"}
    assert undo(subjects, 1, undone.change.id, redo=True).current[0].label == "maybe"


def test_judgements_survive_a_rebuild_of_the_index(subjects):
    before = list_judgements(subjects, 1)
    reindex(subjects)
    assert list_judgements(subjects, 1) == before
