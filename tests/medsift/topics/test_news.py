import time
from datetime import date, timedelta

import numpy as np
import pytest
from lxml import etree

from medsift import Library, UserError, change_settings, export_topic, list_weeks, move_line, triage
from medsift.topics.news import keep_line
from medsift.topics.news import line as news
from medsift.topics.news.digest import digest
from medsift.topics.news.marking import mark_delivered, mark_read
from medsift.topics.reading import next_records, whats_new
from medsift.topics.screening.judging import judge
from ranker.triage.line import advised_recall
from tests.support.records import add, article
from tests.support.topics import ASTHMA, GOUT, asthma_article, content, queue

LIKELY, UNLIKELY = list(range(300, 310)), list(range(400, 430))


@pytest.fixture
def week(subjects):
    judge(subjects, 1, ASTHMA[:25], "relevant")
    judge(subjects, 1, GOUT[:25], "irrelevant")
    add(subjects, deleted=ASTHMA[25:])  # they would be learnt from as random records
    gout = [article(pmid, f"Gout cohort c{pmid}", "Urate in the joints of rats.") for pmid in UNLIKELY]
    add(subjects, [*map(asthma_article, LIKELY), *gout])
    return subjects


def above(library):
    return {each.id for each in whats_new(library, 1, limit=None).results if not each.below_line}


def test_the_line_parts_the_likely_from_the_rest_as_triage_does(week):
    new = whats_new(week, 1)
    assert [each.below_line for each in new.results] == sorted(each.below_line for each in new.results)
    assert (above(week), new.line.above, new.line.recall) == (set(LIKELY), 10, 0.95)
    for recall in (None, 0.5, 0.3):
        line, decided = move_line(week, 1, recall=recall), triage(week, topic=1, arrivals=7, recall=recall)
        assert {each.pmid for each in decided.results if each.keep} == above(week)
        assert [place.above for place in line.places if place.recall == line.recall] == [decided.kept]
    assert len(above(week)) < 10


def test_accepted_papers_alone_give_a_line_once_there_are_five(subjects):
    gout = [article(pmid, f"Gout cohort c{pmid}", "Urate in the joints of rats.") for pmid in UNLIKELY]
    add(subjects, [*map(asthma_article, LIKELY), *gout], deleted=ASTHMA[20:])
    with pytest.raises(UserError, match="needs 5 relevant"):
        move_line(subjects, 1)
    judge(subjects, 1, ASTHMA[:20], "relevant")
    assert above(subjects) == set(LIKELY)


def test_the_line_holds_still_until_a_new_one_is_asked_for(week):
    above(week)
    judge(week, 1, ASTHMA[:25], "irrelevant")
    judge(week, 1, GOUT[:25], "relevant")
    add(week, [asthma_article(500), article(501, "Gout cohort", "Urate in the joints of rats.")])
    assert above(Library(week.path)) == {*LIKELY, 500}
    line = move_line(week, 1, redraw=True)
    assert (above(week), line.judged_since) == ({*UNLIKELY, 501}, 0)


def test_a_line_that_was_only_prepared_does_not_hold(week):
    news.prepare_line(week, 1)
    judge(week, 1, LIKELY[:3], "relevant")
    assert whats_new(week, 1).line.relevant == 28


def test_the_next_batch_gets_a_new_line_at_the_chosen_recall(week):
    move_line(week, 1, recall="80%")
    judge(week, 1, LIKELY[:3], "relevant")
    assert (whats_new(week, 1).line.relevant, whats_new(week, 1).line.judged_since) == (25, 3)
    mark_read(week, 1)
    add(week, [asthma_article(500)])
    assert (whats_new(week, 1).line.relevant, whats_new(week, 1).line.recall) == (28, 0.8)


def test_the_advised_line_stops_short_of_a_crowd():
    few = np.linspace(0, 0.9, 27)
    assert advised_recall(few) == 0.95
    assert advised_recall(np.append(few, np.linspace(0.911, 1, 6_000))) == 0.91


def test_a_record_is_new_once_it_matches_however_often_the_mark_has_moved(subjects):
    def arrive(pmids, *mesh):
        add(subjects, [asthma_article(pmid, mesh=mesh) for pmid in pmids])

    change_settings(subjects, 1, query="Asthma[mh]")
    for first in (300, 310):
        arrive([first], "Asthma")
        arrive([first + 1, first + 2])
        mark_read(subjects, 1)
    arrive([300, 301, 311], "Asthma")
    assert sorted(queue(subjects, 1, "new")) == [301, 311]
    marked = mark_delivered(subjects, 1, [301, 311], subjects.snapshot().latest_arrival)
    assert (marked.pmids, queue(subjects, 1, "new")) == ([301, 311], [])
    change_settings(subjects, 1, query="Asthma[mh] OR t312")
    arrive([302], "Asthma")
    assert sorted(queue(subjects, 1, "new")) == [302, 312]
    change_settings(subjects, 1, query="")
    mark_read(subjects, 1)
    assert queue(subjects, 1, "new") == []


def test_each_week_can_be_opened_again(week, monkeypatch):
    today, later = date.today(), time.time_ns() + 7 * 86_400 * 10**9
    judge(week, 1, LIKELY[:2], "relevant")
    mark_read(week, 1)
    monkeypatch.setattr(time, "time_ns", lambda: later)
    add(week, [asthma_article(500)])
    judge(week, 1, [500], "relevant")
    second, first = list_weeks(week, 1).results
    assert first.week == str(today - timedelta(today.weekday()))
    assert [(each.relevant, each.new) for each in (first, second)][1:] == [(1, 0)]
    assert set(queue(week, 1, "new", week=today)) >= {*LIKELY[2:], *UNLIKELY}
    assert (queue(week, 1, "new", week=second.week), first.new) == ([], 0)
    assert content(export_topic(week, 1, "pmid", week=second.week)) == b"500\n"


def test_an_export_holds_what_was_accepted_since_a_day_or_the_last_export_or_with_a_tag(subjects):
    def exported(**options):
        return list(map(int, content(export_topic(subjects, 1, "pmid", **options)).split()))

    judge(subjects, 1, [103], "relevant", tags=["dosing"])
    judge(subjects, 1, [201], "irrelevant", tags=["dosing"])
    export_topic(subjects, 1, "pmid")  # it is never downloaded, and so does not count
    assert exported(tag="Dosing", since="last") == [103]
    assert (exported(since="last"), exported(since="last")) == ([101, 102], [])
    assert "export-1" in export_topic(subjects, 1, since="last").remarks[0]
    judge(subjects, 1, [104], "relevant")
    assert (exported(since="export-1"), exported(tag="dosing")) == ([101, 102, 104], [103, 201])
    assert (len(exported(since=date.today())), exported(since=date.today() + timedelta(1))) == (4, [])
    with pytest.raises(UserError, match="write a date"):
        exported(since="2027")


def test_a_digest_reaches_to_the_line_unless_it_is_limited(week):
    add(week, map(asthma_article, range(600, 660)))
    assert (len(digest(week, 1).shown), len(digest(week, 1, limit=50).shown)) == (70, 50)


def test_a_filter_narrows_the_list_and_leaves_the_line(week):
    found = next_records(week, 1, "new", query="t301 OR c401 OR c402 OR t101", skip=[402])
    assert (found.count, found.line.above) == (3, 1)
    assert [(each.id, each.below_line) for each in found.results] == [(301, False), (401, True)]


def test_every_digest_draws_the_line(week):
    for format in ("txt", "html"):
        above, below = content(digest(week, 1, format, limit=12)).decode().split("Below the line")
        assert (above.count("Asthma trial"), "Gout" in above, below.count("Gout cohort")) == (10, False, 2)
        assert "10 are above the line, where you can expect about" in above
    titles = etree.XML(content(digest(week, 1, "atom", limit=12))).findall("{*}entry/{*}title")
    assert [title.text.startswith("[Below the line]") for title in titles] == [False] * 10 + [True] * 2


def test_a_short_digest_hides_no_likely_record_and_no_later_arrival(week):
    written = digest(week, 1, limit=4)
    add(week, [article(500, "Gout cohort", "Urate in the joints of rats.")])
    marked = mark_delivered(week, 1, written.shown, written.up_to)
    assert (set(queue(week, 1, "new")), marked.left) == ({*LIKELY, 500} - set(written.shown), 7)
    mark_read(week, 1, pmids=marked.pmids, back=True)
    assert len(queue(week, 1, "new")) == 41


@pytest.mark.parametrize(("triaged", "left"), [(20, 10), (10, 40)])
def test_what_ranks_too_low_to_be_triaged_is_read_only_if_the_line_has_dried_up(
    week, monkeypatch, triaged, left
):
    for module in (news, keep_line):
        monkeypatch.setattr(module, "MOST_DECIDED", triaged)
    assert mark_delivered(week, 1, [], week.snapshot().latest_arrival).left == left
