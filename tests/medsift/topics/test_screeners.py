import gzip
import zipfile
from io import BytesIO

import pytest
from sklearn.metrics import cohen_kappa_score

from indexer.errors import NotFoundError, UserError
from medsift.accounts import GUEST, ForbiddenError
from medsift.accounts.people import add_account
from medsift.data.backups import download_backup
from medsift.references.resolve import resolve
from medsift.topics.keeping import transfer
from medsift.topics.keeping.managing import change_members, create_topic, get_topic, list_topics
from medsift.topics.keeping.settings import change_settings, unblind
from medsift.topics.log.examples import judged_examples
from medsift.topics.log.undoing import topic_history, undo
from medsift.topics.news.digest import digest
from medsift.topics.news.upkeep import check_upkeep
from medsift.topics.reading import next_records
from medsift.topics.reports import saved_runs
from medsift.topics.reports.exporting import export_topic
from medsift.topics.reports.progress import topic_progress
from medsift.topics.screening.conflicts import list_conflicts
from medsift.topics.screening.judging import (
    judge,
    judged_pmids,
    judgements_of,
    list_judgements,
    tags_on_offer,
)
from medsift.topics.sources.duplicates import list_duplicates
from medsift.topics.sources.importing import import_references
from medsift.topics.sources.searches import add_search, chase_citations
from tests.support.records import add
from tests.support.topics import ASTHMA, GOUT, asthma_article, content, labels, queue

REVIEW = "Review"


@pytest.fixture
def team(subjects):
    """Ana owns a review of all the records whose conflicts are shut, and Ben is its other screener."""
    for name in ("root", "ana", "ben", "cy"):  # the first is the administrator
        add_account(subjects, name)
    ana, ben = subjects.for_account("ana"), subjects.for_account("ben")
    create_topic(ana, REVIEW)
    change_members(ana, REVIEW, add=["Ben"], role="arbiter")
    change_settings(ana, REVIEW, screeners=2, stages=2, blind="abstract")
    add_search(ana, REVIEW, "asthma OR gout")
    return ana, ben


def test_only_members_find_a_topic_and_each_account_has_a_tray(subjects, team):
    ana, ben = team
    cy, root, guest = map(subjects.for_account, ("cy", "root", GUEST))

    def names(library):
        return [topic.name for topic in list_topics(library).topics]

    assert [names(each) for each in (ben, cy, root, guest)] == [[REVIEW], [], ["Asthma"], ["Asthma"]]
    for key in (REVIEW, 2, "Asthma"):
        with pytest.raises(NotFoundError):
            judge(cy, key, [101], "seen")
    assert create_topic(cy, REVIEW).members == ["cy"]
    with pytest.raises(UserError, match="Give its number: 2 or 3"):
        get_topic(subjects, REVIEW)
    change_members(root, "Asthma", add=["cy"])
    assert (names(guest), labels(cy, "Asthma")) == ([], {101: "relevant", 102: "relevant"})
    for refused in (lambda: change_members(ben, 2, add=["cy"]), lambda: unblind(ben, 2)):
        with pytest.raises(ForbiddenError):
            refused()
    change_members(ana, 2, remove=["ben"])
    assert names(ben) == []

    judge(ana, "tray", [103], "relevant", by="ben")
    assert [j.judge for j in list_judgements(ana).results] == ["ana"]
    assert labels(ben, "tray") == labels(ben, 0) == labels(subjects, "tray") == {}
    with pytest.raises(NotFoundError):
        get_topic(ben, get_topic(ana, "tray").id)


def seen_by(library):
    """Every answer that a screener can get."""
    topic, resolution = REVIEW, resolve(library, "103\n104\n201")
    tasks = (get_topic, list_judgements, topic_history, topic_progress, check_upkeep, list_duplicates)
    answers = [task(library, topic) for task in (*tasks, saved_runs.list_runs, judged_pmids, judged_examples)]
    answers += [list_topics(library), tags_on_offer(library, topic), judgements_of(library, topic, ASTHMA)]
    answers += [list_judgements(library, topic, **{key: value}) for key, value in FILTERS]
    answers += [next_records(library, topic, source, limit=9) for source in ("ranking", "new")]
    answers += [import_references(library, topic, resolution, label="seen", dry_run=True)]
    answers += [topic_history(library, topic, pmid=103), saved_runs.get_run(library, topic, 1)]
    answers += [content(export_topic(library, topic, "jsonl")), content(digest(library, topic, "atom"))]
    archive = zipfile.ZipFile(BytesIO(content(saved_runs.download_run(library, topic, 1))))
    return list(map(repr, [*answers, *map(archive.read, archive.namelist())]))


FILTERS = [("label", "relevant"), ("tag", "adults"), ("text", "secret"), ("stage", "full_text")]


def test_nothing_that_a_blind_screener_sees_depends_on_the_others_votes(subjects, team):
    ana, ben = team
    add(subjects, [asthma_article(300)], deleted=[105])
    judge(ben, REVIEW, [103, 110], "relevant")
    saved_runs.save_run(ben, REVIEW)
    judge(ana, REVIEW, [103, 104, 105, 201], "irrelevant")
    before = seen_by(ben)
    hidden = judge(ana, REVIEW, [103, 105, 201], "relevant", note="Secret", tags=["adults"]).change
    judge(ana, REVIEW, [104], "irrelevant", reason="Secret")
    judge(ana, REVIEW, [103], None)
    import_references(ana, REVIEW, resolve(ana, "103", "includes.txt"), label="relevant")
    run = saved_runs.save_run(ana, REVIEW).number
    assert seen_by(ben) == before

    for refused in (list_conflicts, transfer.pack_topic, transfer.copy_topic, chase_citations):
        with pytest.raises(UserError, match="Unblind"):
            refused(ana, REVIEW)
    for options in ({"agreed": True}, {"stage": "full_text"}):
        with pytest.raises(UserError, match="Unblind"):
            judge(ben, REVIEW, [103], "relevant", **options)
    with pytest.raises(UserError, match="blind topic"):
        download_backup(subjects.for_account("root"))
    with pytest.raises(ForbiddenError):
        download_backup(ben)
    for refused in (lambda: undo(ben, REVIEW, hidden), lambda: saved_runs.get_run(ben, REVIEW, run)):
        with pytest.raises(NotFoundError):
            refused()
    saved = judge(ben, REVIEW, [201], "irrelevant")
    assert (saved.overruled, saved.current[0].note, len(saved.current[0].votes)) == ([], "", 1)
    assert undo(ana, REVIEW, hidden).kept == 1  # her own import, and not Ben's vote


def test_the_queue_gives_both_screeners_the_same_records_and_a_third_none_of_them(subjects, team):
    ana, ben = team
    cy = subjects.for_account("cy")
    change_members(ana, REVIEW, add=["cy"])
    judge(ana, REVIEW, GOUT[:6], "relevant")
    judge(ben, REVIEW, ASTHMA[:2], "relevant")
    assert (set(queue(ana, REVIEW, limit=2)), queue(ana, REVIEW)[2] in GOUT) == (set(ASTHMA[:2]), True)
    assert (set(queue(ben, REVIEW, limit=6)), queue(ben, REVIEW)[6] in ASTHMA) == (set(GOUT[:6]), True)
    judge(ben, REVIEW, GOUT[:6], "irrelevant")
    assert sorted(queue(cy, REVIEW)) == ASTHMA + GOUT[6:]
    assert [next_records(each, REVIEW).count for each in (ana, ben, cy)] == [94, 92, 94]


def test_a_review_from_the_first_votes_to_the_included_studies(team):
    ana, ben = team
    yes, no = "relevant", "irrelevant"
    votes = {ana: [yes, yes, yes, yes, no, no, "maybe", no], ben: [yes, yes, yes, no, no, no, "maybe", yes]}
    for screener, cast in votes.items():
        for pmid, label in zip(ASTHMA, cast, strict=False):
            judge(screener, REVIEW, [pmid], label)
    own = topic_history(ana, REVIEW).changes[0].id
    judge(ana, REVIEW, [150], yes)
    assert unblind(ana, REVIEW).settings.blind == unblind(ana, REVIEW).settings.blind == "full_text"
    conflicts = list_conflicts(ben, REVIEW)
    assert ([j.id for j in conflicts.results], conflicts.waiting) == ([104, 107, 108], 1)
    assert (conflicts.agreement, conflicts.kappa) == (0.75, pytest.approx(cohen_kappa_score(*votes.values())))
    with pytest.raises(UserError, match="Only ana can undo"):
        undo(ben, REVIEW, own)
    judge(ben, REVIEW, [104], yes, agreed=True)
    judge(ben, REVIEW, [107, 108], no, agreed=True)
    assert (list_conflicts(ana, REVIEW).count, list_conflicts(ana, REVIEW).kappa) == (0, conflicts.kappa)
    assert sorted(queue(ben, REVIEW, stage="full_text")) == [101, 102, 103, 104]
    with pytest.raises(UserError, match="105 is not relevant"):
        judge(ana, REVIEW, [105], yes, stage="full_text")

    for screener, reason in ((ana, "Children"), (ben, "No control group")):
        assert len(queue(screener, REVIEW, stage="full_text")) == 4
        assert topic_progress(screener, REVIEW).prisma.full_text.not_assessed == 4
        judge(screener, REVIEW, [101], yes, stage="full_text")
        judge(screener, REVIEW, [102], "not retrieved", stage="full_text")
        judge(screener, REVIEW, [103], no, stage="full_text", reason="Children")
        judge(screener, REVIEW, [104], no, stage="full_text", reason=reason)
    assert b"No control" not in content(export_topic(ana, REVIEW, "csv"))
    change_settings(ana, REVIEW, blind="none")
    with pytest.raises(UserError, match="Settle the conflicts"):
        change_settings(ana, REVIEW, screeners=1)
    assert [j.id for j in list_conflicts(ana, REVIEW, stage="full_text").results] == [104]
    judge(ana, REVIEW, [104], no, stage="full_text", reason="children", agreed=True)
    counts = topic_progress(ben, REVIEW).prisma
    assert (counts.screened, counts.excluded, counts.undecided, counts.not_screened) == (9, 4, 1, 91)
    assert list(vars(counts.full_text).values()) == [4, 1, 0, 3, 2, 0, 1, {"Children": 2}]
    (row,) = content(export_topic(ben, REVIEW, "csv", label=yes, stage="full_text")).splitlines()[1:]
    assert b"ana; ben" in row
    assert b"ben: relevant by full text, 20" in row
    with pytest.raises(ForbiddenError, match="still wait for a second"):
        transfer.pack_topic(ben, REVIEW)
    assert b"No control group" in gzip.decompress(content(transfer.pack_topic(ana, REVIEW)))
    assert change_settings(ana, REVIEW, screeners=1, confirm=True).counts.relevant == 5


def test_what_one_screener_decided_stays_decided_with_two(subjects):
    change_settings(subjects, 1, screeners=2)
    assert [get_topic(subjects, 1, by=name).counts.relevant for name in ("Ana", "Ben")] == [2, 2]
    assert not {101, 102} & set(queue(subjects, by="Ben"))
