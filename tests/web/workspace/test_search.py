"""The search view as HTML, checked against the use cases that it shows."""

import json

import pytest
from lxml import html

from indexer.errors import NotFoundError
from medsift.library import Library
from medsift.ranking.rank import rank
from medsift.searching.search import search, search_pmids
from medsift.workspace import example_sets
from tests.support.browser import client_for
from tests.support.pages import listed, open_html, text_of
from tests.support.records import pmids_of


@pytest.mark.parametrize("sort", ["best_match", "date", "journal", "first_author", "title"])
def test_a_search_is_paged_and_downloaded_in_the_chosen_order(reader, small_library, sort):
    expected = search_pmids(small_library, "insulin", order=sort).pmids.tolist()
    first = open_html(reader, "/", q="insulin", sort=sort)
    second = open_html(reader, first.xpath("//a[@rel='next']/@href")[0])
    assert text_of(first, "//*[@id='count']") == f"{len(expected)} results"
    assert listed(first) + listed(second) == expected[:50]
    assert "insulin" in {mark.text.lower() for mark in first.iter("mark")}
    assert reader.get(first.xpath("//a[.='PMIDs']/@href")[0]).text.split() == list(map(str, expected))


def test_a_page_past_the_end_leads_to_the_last(reader):
    assert (
        listed(open_html(reader, "/", q="asthma", page=9)) == listed(open_html(reader, "/", q="asthma")) != []
    )


@pytest.mark.parametrize(
    "text",
    [
        "Does insulin lower blood glucose in diabetic zebras?",
        "insulin and blood glucose in diabetic zebras",
        "We gave insulin to 12 diabetic rats (6 male; see 1) and 2) below, and measured the glucose in their "
        'blood for a week. It fell by a "third in all of them, which is more than we had hoped for.',
    ],
)
def test_prose_gets_an_offer_that_ranks_by_it_for_this_account_alone(library, text):
    client = client_for(library)
    page = open_html(client, "/", q=text)
    assert not page.xpath("//*[@role='alert']")
    (offer,) = page.xpath("//form[@action='/like-text']")
    reply = client.post("/like-text", data=dict(offer.form_values()))
    assert listed(html.fromstring(reply.text)) == pmids_of(rank(library, texts=[text]))[:25]
    with pytest.raises(NotFoundError):
        example_sets.named_examples(library.for_account("other"), reply.url.params["like"])
    assert not open_html(client, "/", q="zebras[ti] AND insulin").xpath("//form[@action='/like-text']")


def test_an_error_points_at_the_place_and_its_fix_runs(reader):
    page = open_html(reader, "/", 400, q="#1 rats\r\n#2 insulin[tiabb]\r\n#3 #1 AND #2")
    assert text_of(page, "//mark[@class='mistake']") == "[tiabb]"
    start, end = json.loads(page.xpath("//@data-mistake")[0])
    assert page.get_element_by_id("query").text[start:end] == "[tiabb]"
    mended = open_html(reader, page.xpath("//*[@role='alert']//a/@href")[0])
    assert listed(mended) == listed(open_html(reader, "/", q="rats AND insulin[tiab]")) != []


def test_a_pasted_strategy_has_line_counts_notices_and_details(reader, small_library):
    strategy = "#1 insulin[tiab] or glucose[tiab]\n#2 rats\n#3 #1 AND #2"
    answer, page = search(small_library, strategy), open_html(reader, "/", q=strategy)
    counts = page.xpath("//details[contains(@class, 'lines')]//td[last()]/text()")
    assert list(map(int, counts)) == [line.count for line in answer.lines]
    assert answer.notices[0].message in text_of(page, "//*[@class='notice warning']")
    assert text_of(page, "//*[@id='what-ran']") == answer.details


def test_an_ovid_strategy_is_recognised_and_can_be_filtered(reader):
    page = open_html(reader, "/", q="1 insulin.ti,ab.\n2 exp Rats/\n3 1 or 2", filter="eng[la]")
    assert "Ovid" in text_of(page, "//*[@class='notice info']")
    same = open_html(reader, "/", q="(insulin[tiab] OR Rats[mh]) AND eng[la]")
    assert text_of(page, "//*[@id='count']") == text_of(same, "//*[@id='count']")


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("/rank", 400, "Tick at least one"),
        ("/?like=999000111", 400, "None of the examples"),
        ("/?like=set-unknown", 404, "Rank again"),
        ("/?like=0", 400, "PMID"),
        ("/?similar=-4", 404, "Rank again"),
        ("/?like=1&model=nonesuch", 400, "nonesuch"),
        ("/?q=rats&sort=nonesuch", 422, "best_match"),
        ("/?q=rats&page=0", 422, "page"),
        ("/?q=rats&filter=(", 400, "bracket"),
        ("/?q=%239", 400, "no search #9"),
        ("/?q=qqqzzz", 200, "No record matches"),
        ("/download?q=rats&format=doc", 400, "export format"),
        ("/records/999000111", 404, "not in the index"),
        (f"/records/{'9' * 30}", 400, "pmid"),
    ],
)
def test_a_bad_address_is_explained(reader, address, status, words):
    assert words in open_html(reader, address, status).text_content()


def test_an_empty_folder_leads_to_getting_records(tmp_path):
    client = client_for(Library(tmp_path / "nothing"))
    for address in ["/", "/?q=rats", "/?like=1"]:
        assert client.get(address, follow_redirects=False).headers["Location"] == "/data"


def test_the_sample_says_so_and_its_searches_find_records(real_library, reader):
    client = client_for(real_library)
    page = open_html(client, "/")
    assert "A sample of 50,783 records, current to 7 Jun 2021" in text_of(page, "//footer")
    assert "National Library of Medicine" in text_of(page, "//footer")
    searches = page.xpath("//a[@class='chip']/@href")
    assert min(len(listed(open_html(client, address))) for address in searches) >= 5
    for address in open_html(client, "/help").xpath("//td/a/@href"):
        assert listed(open_html(client, address)), address
    assert "sample" not in open_html(reader, "/").text_content()
