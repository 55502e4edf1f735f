"""Facets, filters and orders, in a search and in a ranking."""

import csv
import io
from urllib.parse import parse_qs, urlsplit

import pytest

from medsift.ranking.rank import rank
from medsift.searching.search import search_pmids
from medsift.topics.screening.judging import judge
from tests.support.browser import client_for
from tests.support.pages import listed, open_html, text_of
from tests.support.records import article, library_of, pmids_of


@pytest.mark.parametrize("view", [{"q": "cancer OR rats"}, {"limit": 200}])
def test_every_facet_keeps_the_records_that_it_counted(reader, like, view):
    view = view if "q" in view else {**view, "like": like}
    panel = open_html(reader, open_html(reader, "/", **view).xpath("//*[@id='filters']/div/@hx-get")[0])
    titles = {heading.text for heading in panel.iter("h2")}
    assert titles >= {"Year", "Article type", "Language", "Species", "Journal", "MeSH"}
    for button in panel.xpath("//section/button[last()]"):
        page = open_html(reader, "/", **view, filter=button.get("value"))
        assert text_of(page, "//*[@id='count']").split()[0] == button[1].text
    bar = panel.xpath("//svg/a")[-1]
    year, count = text_of(bar, "title").split()[:2]
    page = open_html(reader, bar.get("href"))
    assert text_of(page, "//*[@id='count']").split()[0] == count
    assert text_of(page, "//a[@class='chip active']") == year.rstrip(":")


def test_a_sorted_and_filtered_ranking_keeps_its_ranks(reader, small_library, examples, like):
    ranks = {result.pmid: result.rank for result in rank(small_library, examples).results}
    by_title = search_pmids(small_library, "humans[mh]", order="title").pmids.tolist()
    expected = [(pmid, ranks[pmid]) for pmid in by_title if pmid in ranks]
    view = {"like": like, "filter": "humans[mh]", "sort": "title"}
    page = open_html(reader, "/", **view)
    assert (
        list(zip(listed(page), map(int, page.xpath("//*[@class='rank']/text()")), strict=True))
        == expected[:25]
    )
    rows = csv.DictReader(
        io.StringIO(reader.get("/download", params={**view, "format": "csv"}).content.decode("utf-8-sig"))
    )
    rows = [{name.lower(): value for name, value in row.items()} for row in rows]
    assert [(int(row["pmid"]), int(row["rank"])) for row in rows] == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"q": "a OR b", "add": "x[tiab]"}, {"q": ["(a OR b) AND x[tiab]"], "scope": ["within"]}),
        ({"exclude": "Rats[mh]"}, {"q": ["all[sb] NOT Rats[mh]"], "scope": ["within"]}),
        ({"q": "a", "scope": "outside", "add": "x[tiab]"}, {"q": ["a OR x[tiab]"], "scope": ["outside"]}),
        ({"filter": ["1999[dp]", "eng[la]"], "first_year": "2001"}, {"filter": ["eng[la]", "2001:3000[dp]"]}),
        ({"only": "1999[dp]", "last_year": "2001"}, {"only": ["1000:2001[dp]"]}),
        ({"first_year": "2021", "last_year": "2019", "page": 3}, {"filter": ["2019:2021[dp]"]}),
    ],
)
def test_refining_a_view(reader, given, expected):
    address = reader.get("/refine", params={"like": "1", **given}, follow_redirects=False).headers["Location"]
    assert parse_qs(urlsplit(address).query) == {"like": ["1"], **expected}


def test_changing_one_end_of_the_years_keeps_the_other(reader):
    (form,) = open_html(reader, "/facets", q="rats", filter="1979:2020[dp]").xpath(
        "//form[@action='/refine']"
    )
    page = open_html(reader, "/refine", **dict(form.form_values()) | {"last_year": "2019"})
    assert text_of(page, "//a[@class='chip active']") == "1979–2019"


def test_a_row_shows_the_date_that_a_filter_or_an_order_counted(tmp_path):
    online = "<ArticleDate><Year>2020</Year><Month>12</Month><Day>03</Day></ArticleDate>"
    client = client_for(library_of(tmp_path / "data", [article(1, "Zebras", date=2021, in_article=online)]))
    assert "2021 (online 2020)" in open_html(client, "/", q="zebras", filter="2020[dp]").text_content()
    assert "(online 2020 Dec 3)" in open_html(client, "/", q="zebras", sort="date").text_content()


def test_a_searchs_filters_hold_in_the_ranking_that_follows(library, examples):
    judge(library, "tray", examples, "relevant")
    page = open_html(client_for(library), "/rank", q="insulin", filter="2020:3000[dp]")
    assert listed(page) == pmids_of(rank(library, examples, query="2020:3000[dp]"))[:25]
    assert text_of(page, "//a[@class='chip active']") == "From 2020"
    assert page.get_element_by_id("query").text == "insulin"
