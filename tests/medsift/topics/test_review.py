import csv
import io
import zipfile

import orjson
import pytest

from indexer.errors import NotFoundError, UserError
from medsift.references.resolve import resolve
from medsift.topics.keeping.settings import change_settings
from medsift.topics.reading import next_records
from medsift.topics.reports.prisma import Prisma
from medsift.topics.reports.progress import FindsCurve, draw_sample, topic_progress
from medsift.topics.reports.recall import most_relevant
from medsift.topics.reports.saved_runs import compare_runs, download_run, get_run, save_run
from medsift.topics.screening.judging import judge
from medsift.topics.sources.importing import import_references
from tests.support.records import add
from tests.support.topics import ASTHMA, asthma_article, content


def test_the_curve_and_the_prisma_counts(subjects):
    change_settings(subjects, 1, query="asthma")
    import_references(subjects, 1, resolve(subjects, "pmid\n201\n201\n202\n1.2E+07\n"), label="seen")
    for pmid, label in zip(ASTHMA[2:], ["relevant", "irrelevant", "relevant", "maybe"], strict=False):
        judge(subjects, 1, [pmid], label, tags=["adults"])
    progress = topic_progress(subjects, 1)
    assert progress.curve == FindsCurve(read=4, finds=[1, 3], since_last_find=1)
    assert progress.prisma == Prisma(
        identified=64,
        identified_by_source={"The topic's query": 60, "the pasted text": 4},
        identified_by_query=60,
        identified_otherwise=4,
        duplicates_removed=1,
        unmatched_removed=1,
        not_screened=54,
        screened=8,
        excluded=1,
        undecided=1,
        seen_only=2,
        included=4,
        reasons={},
        full_text=None,
        registers=[],
        reports=4,
        studies=4,
    )


@pytest.fixture
def sampled(subjects):
    """Twenty of the query's sixty hits are relevant, and thirty of the other forty are drawn."""
    change_settings(subjects, 1, query="asthma")
    judge(subjects, 1, [*ASTHMA[:20], 201], "relevant")
    draw_sample(subjects, 1, 30)
    return [r.pmid for r in next_records(subjects, 1, "sample", limit=None).results]


def test_the_bound_comes_when_the_whole_sample_is_judged(subjects, sampled):
    assert len(set(sampled) & set(ASTHMA[20:])) == 30
    judge(subjects, 1, sampled[2:], "irrelevant")
    judge(subjects, 1, sampled[1:2], "relevant")
    bound = topic_progress(subjects, 1).bound
    assert (bound.unread, bound.recall_at_least) == (1, None)
    judge(subjects, 1, sampled[:1], "maybe")
    bound, missed = topic_progress(subjects, 1).bound, most_relevant(40, 30, 2, 0.04) - 1
    assert (bound.relevant, bound.found, bound.missed_at_most) == (2, 21, missed)
    assert (bound.recall_at_least, bound.outdated) == (21 / (21 + missed), False)
    add(subjects, [asthma_article(300)])
    assert topic_progress(subjects, 1).bound.outdated


def test_hits_with_no_verdict_count_as_missed(subjects):
    change_settings(subjects, 1, query="asthma")
    for label, pmids in {"relevant": ASTHMA[:6], "maybe": ASTHMA[6:30], "seen": ASTHMA[30:54]}.items():
        judge(subjects, 1, pmids, label)
    draw_sample(subjects, 1, 6)
    judge(subjects, 1, ASTHMA[54:], "irrelevant")
    progress = topic_progress(subjects, 1)
    assert (progress.bound.missed_at_most, progress.bound.recall_percent, progress.no_verdict) == (48, 11, 48)
    judge(subjects, 1, ASTHMA[6:53], "irrelevant")
    assert topic_progress(subjects, 1).bound.missed_at_most == 1


def test_drawing_or_saving_again_makes_no_second_sample_or_run(subjects, sampled):
    assert draw_sample(subjects, 1, 30).bound.number == draw_sample(subjects, 1).bound.number == 1
    assert save_run(subjects, 1).number == save_run(subjects, 1).number == 1
    for pmid in sampled[:2]:  # the reply was lost, and another tab has judged meanwhile
        judge(subjects, 1, [pmid], "irrelevant")
        assert draw_sample(subjects, 1, 5, request_id="a").bound.number == 2
        assert save_run(subjects, 1, request_id="a").number == 2


def test_a_bound_that_later_finds_refute_is_withdrawn(subjects, sampled):
    judge(subjects, 1, sampled, "irrelevant")
    judge(subjects, 1, sorted(set(ASTHMA[20:]) - set(sampled))[:5], "relevant")
    assert topic_progress(subjects, 1).bound.missed_at_most is None


def test_a_second_sample_is_held_to_a_smaller_risk(subjects, sampled):
    first = draw_sample(subjects, 1, 20)
    judge(subjects, 1, [r.pmid for r in next_records(subjects, 1, "sample").results], "irrelevant")
    assert first.bound.number == 2
    assert topic_progress(subjects, 1).bound.missed_at_most > most_relevant(40, 20, 0, 0.04)


def test_a_sample_needs_a_query_and_a_size_that_fits(subjects):
    with pytest.raises(UserError, match="query first"):
        draw_sample(subjects, 1)
    change_settings(subjects, 1, query="gout")
    with pytest.raises(UserError, match="from 1 to 40"):
        draw_sample(subjects, 1, 41)


def test_a_run_stays_as_saved_and_compares_with_a_later_one(subjects):
    heading = save_run(subjects, 1, "First", limit=5)
    first = [r.pmid for r in get_run(subjects, 1, heading.number).results]
    assert first == [r.pmid for r in next_records(subjects, 1, limit=5).results]
    assert heading.snapshot == subjects.snapshot().name
    judge(subjects, 1, first[:1], "irrelevant")
    add(subjects, deleted=first[1:2])
    change_settings(subjects, 1, query="asthma")
    now = compare_runs(subjects, 1, 1)
    second = [r.pmid for r in get_run(subjects, 1, save_run(subjects, 1, limit=5).number).results]
    assert [r.pmid for r in get_run(subjects, 1, 1).results] == first
    for comparison in (now, compare_runs(subjects, 1, 1, 2)):
        assert [m.pmid for m in comparison.entered] == [pmid for pmid in second if pmid not in first]
        assert [m.reason for m in comparison.left[:2]] == ["judged irrelevant", "no longer in the index"]
        assert (comparison.irrelevant.added, comparison.settings) == (first[:1], {"query": ["", "asthma"]})
        assert comparison.shared == len(set(first) & set(second))
    with pytest.raises(NotFoundError):
        get_run(subjects, 1, 3)


def test_one_download_holds_a_whole_run(subjects):
    save_run(subjects, 1, limit=4)
    run = get_run(subjects, 1, 1)
    judge(subjects, 1, [101], "irrelevant")
    archive = zipfile.ZipFile(io.BytesIO(content(download_run(subjects, 1, 1))))

    def columns(name, *headings):
        rows = csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig")))
        return [tuple(row[heading] for heading in headings) for row in rows]

    assert columns("results.csv", "rank", "pmid") == [(str(r.rank), str(r.pmid)) for r in run.results]
    assert columns("examples.csv", "pmid", "judgement") == [("101", "relevant"), ("102", "relevant")]
    assert columns("keywords.csv", "term") == [(keyword.term,) for keyword in run.keywords] != []
    assert orjson.loads(archive.read("summary.json"))["snapshot"] == run.heading.snapshot
