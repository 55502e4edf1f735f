import pytest
from lxml import etree

from medsift.topics.news import line as news
from medsift.topics.news.digest import digest
from medsift.topics.news.marking import mark_delivered, mark_read
from medsift.topics.reading import next_records, whats_new
from medsift.topics.screening.judging import judge
from tests.support.records import add, article
from tests.support.topics import ASTHMA, GOUT, asthma_article, content, queue

LIKELY, UNLIKELY = list(range(300, 310)), list(range(400, 430))


@pytest.fixture
def week(subjects):
    judge(subjects, 1, ASTHMA[:25], "relevant")
    judge(subjects, 1, GOUT[:25], "irrelevant")
    gout = [article(pmid, f"Gout cohort c{pmid}", "Urate in the joints of rats.") for pmid in UNLIKELY]
    add(subjects, [*map(asthma_article, LIKELY), *gout])
    return subjects


def test_the_line_parts_the_likely_from_the_rest_once_enough_is_judged(week):
    new = whats_new(week, 1)
    assert [each.below_line for each in new.results] == [False] * 10 + [True] * 30
    assert sorted(each.id for each in new.results[:10]) == LIKELY
    assert (new.line.above, 0.8 < new.line.recall < 1) == (10, True)
    judge(week, 1, GOUT[:6], None)
    assert whats_new(week, 1).line is None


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
    monkeypatch.setattr(news, "MOST_DECIDED", triaged)
    assert mark_delivered(week, 1, [], week.snapshot().latest_arrival).left == left
