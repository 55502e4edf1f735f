"""The ranking view as HTML, checked against the use cases that it shows."""

from urllib.parse import parse_qs, urlsplit

import pytest

from indexer.search.hits import matching_pmids
from medsift.library import Library
from medsift.ranking.rank import rank
from medsift.searching.search import search_pmids
from medsift.topics.screening.judging import judge, judged_pmids
from medsift.workspace import example_sets
from tests.support.browser import client_for
from tests.support.pages import listed, open_html
from tests.support.records import pmids_of


@pytest.mark.parametrize(
    ("view", "arguments"),
    [
        ({"q": "rats"}, {}),
        ({"q": "rats", "scope": "within"}, {"query": "rats"}),
        ({"q": "insulin", "scope": "outside"}, {"outside": "insulin"}),
        ({"model": "mscanner", "feature_types": "MQ"}, {"model": "mscanner", "feature_types": "MQ"}),
        ({"limit": 7, "from_date": "2020", "min_score": ""}, {"limit": 7, "from_date": "2020"}),
    ],
)
def test_a_ranking_is_the_one_that_the_api_gives(reader, small_library, examples, like, view, arguments):
    expected = rank(small_library, examples, **arguments)
    page = open_html(reader, "/", like=like, **view)
    assert listed(page) == pmids_of(expected)[:25] != []
    assert len(page.xpath("//button[@name='add']")) == len(expected.keywords) > 0
    assert open_html(reader, page.xpath("//li//details/@hx-get")[0]).xpath("//dl//mark[@class='for']")


@pytest.mark.parametrize("options", [{}, {"model": "mscanner", "feature_types": "MQIA"}])
def test_each_keyword_finds_the_examples_that_have_it(reader, small_library, examples, like, options):
    for row in open_html(reader, "/", like=like, **options).xpath("//tr[td/button[@name='add']]"):
        clause = row.xpath("td/button/@value")[0]
        found = matching_pmids(small_library.snapshot(), clause, among=examples)
        assert len(found) >= int(row[1].text), clause


def test_pubmed_links_hold_the_top_records_in_batches(reader, small_library, examples, like):
    menu = open_html(reader, "/pubmed-links", like=like, limit=450)
    batches = [parse_qs(urlsplit(link).query)["term"][0].split() for link in menu.xpath("//a/@href")]
    assert [len(batch) for batch in batches] == [200, 200, 50]
    assert [int(pmid) for batch in batches for pmid in batch] == pmids_of(
        rank(small_library, examples, limit=450)
    )
    assert "its own order" in menu.text_content()


@pytest.mark.parametrize("count", [2, example_sets.MOST_SPELLED_OUT + 1])
def test_a_ranking_holds_still_while_the_tray_changes(library, count):
    client = client_for(library)
    judge(library, "tray", search_pmids(library, "cancer", limit=count).pmids, "relevant")
    address = str(client.get("/rank").url)
    before = listed(open_html(client, address))
    judge(library, "tray", before[:1], "relevant")
    judge(library, "tray", before[1:2], "irrelevant")
    again = open_html(client_for(Library(library.path)), address)  # as after a restart
    assert listed(again) == before
    assert (
        len(again.xpath("//input[@data-tick][@checked]"))
        == len(again.xpath("//*[@aria-pressed='true']"))
        == 1
    )
    judged = judged_pmids(library)
    expected = rank(library, judged.relevant, irrelevant=judged.irrelevant)
    assert listed(open_html(client, "/rank")) == pmids_of(expected)[:25]
