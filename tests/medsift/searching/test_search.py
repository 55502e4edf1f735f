import pytest

from indexer.errors import UserError
from medsift.library import Library
from medsift.ranking.rank import rank
from medsift.searching.search import search, search_pmids
from medsift.topics.screening.judging import judge
from tests.support.records import pmids_of


def test_a_page_of_hits_with_their_matches(small_library):
    answer = search(small_library, "tumour[ti]  OR cancers", limit=5, offset=5)
    assert pmids_of(answer) == search_pmids(small_library, answer.details).pmids[5:10].tolist()
    assert [hit.rank for hit in answer.results] == [6, 7, 8, 9, 10]
    marked = {hit.title[a:b].lower() for hit in answer.results for a, b in hit.title_matches}
    marked |= {hit.snippet[a:b].lower() for hit in answer.results for a, b in hit.snippet_matches}
    assert marked and marked <= {"tumour", "cancer", "cancers"}


def test_each_line_has_its_count_and_a_history_gives_the_same_hits(small_library):
    lines = ["cancer*[tiab]", "2021[dp]", "#1 NOT #2"]
    answer = search(small_library, "\n".join(f"#{n} {line}" for n, line in enumerate(lines, 1)))
    counts = [search(small_library, line, history=lines, limit=0).count for line in lines]
    assert [line.count for line in answer.lines] == counts
    assert len(set(counts)) == 3
    assert search(small_library, "#3", history=lines).query == "cancer*[tiab] NOT 2021[dp]"


def test_examples_reorder_the_hits_and_lose_none(small_library):
    plain = search(small_library, "cancer", limit=None)
    example = pmids_of(plain)[-1]
    answer = search(small_library, "cancer", limit=None, examples=[example, 7])
    ranked = rank(small_library, [example], query="cancer", limit=None)
    assert pmids_of(answer) == [example, *pmids_of(ranked)]
    assert (sorted(pmids_of(answer)), answer.count, answer.missing) == (
        sorted(pmids_of(plain)),
        plain.count,
        [7],
    )
    assert search(small_library, "zzzzqq", examples=[example]).results == []


@pytest.mark.parametrize(
    "options",
    [{"limit": -1}, {"offset": -1}, {"order": "size"}, {"examples": []}, {"examples": [1], "order": "date"}],
)
def test_bad_options(small_library, options):
    with pytest.raises(UserError):
        search(small_library, "cancer", **options)


def test_an_offset_past_the_end_still_counts(small_library):
    answer = search(small_library, "cancer", offset=10**12, limit=10**12)
    assert (answer.results, answer.count) == ([], search(small_library, "cancer").count)


def test_an_empty_folder_says_how_to_get_records(tmp_path):
    with pytest.raises(UserError, match="medsift"):
        search(Library(tmp_path), "cancer")


def test_a_topic_orders_the_hits_and_its_rejects_come_last(library):
    first, *_, last = pmids_of(search(library, "cancer", limit=None))
    judge(library, "tray", [last], "relevant")
    judge(library, "tray", [first], "irrelevant")
    ordered = pmids_of(search(library, "cancer", topic="tray", limit=None))
    assert (ordered[0], ordered[-1]) == (last, first)
    assert ordered == pmids_of(search(library, "cancer", examples=[last], irrelevant=[first], limit=None))


def test_no_examples_may_be_written_as_none(small_library):
    assert search(small_library, "patients", examples=None) == search(small_library, "patients")
