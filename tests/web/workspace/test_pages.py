"""The workspace's pages as HTML, checked against the use cases that they show."""

import csv
import io
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from lxml import html

from indexer.errors import NotFoundError
from indexer.search.hits import matching_pmids
from medsift.library import Library
from medsift.ranking.rank import rank
from medsift.searching.search import search, search_pmids
from medsift.topics.judging import judge, judged_pmids
from medsift.workspace import example_sets
from tests.support.browser import client_for
from tests.support.records import article, library_of

ATTACK = "<script>alert(1)</script>\"'><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def reader(small_library):
    return client_for(small_library)


@pytest.fixture(scope="module")
def examples(small_library):
    return search_pmids(small_library, "insulin[ti]", limit=3).pmids.tolist()


@pytest.fixture(scope="module")
def like(examples):
    return ".".join(map(str, examples))


def open_html(client, address, status=200, **params):
    response = client.get(address, params=params or None)
    assert response.status_code == status
    return html.fromstring(response.text)


def listed(page):
    return [int(pmid) for pmid in page.xpath("//li/@data-pmid")]


def text_of(page, path):
    return " ".join(page.xpath(f"string({path})").split())


def pmids_of(answer):
    return [result.pmid for result in answer.results]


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


@pytest.mark.parametrize("view", [{"q": "cancer OR rats"}, {"limit": 200}])
def test_every_facet_keeps_the_records_that_it_counted(reader, like, view):
    view = view if "q" in view else {**view, "like": like}
    panel = open_html(reader, open_html(reader, "/", **view).xpath("//*[@id='filters']//@hx-get")[0])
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


def test_open_in_pubmed_gives_the_part_of_the_tray_on_screen(library, examples):
    judge(library, "tray", examples[:2], "relevant")
    judge(library, "tray", examples[2:], "irrelevant")
    (link,) = open_html(client_for(library), "/pubmed-links", tray="irrelevant").xpath("//a/@href")
    assert str(examples[2]) in link
    assert str(examples[0]) not in link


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


def test_pasted_examples_are_accounted_for_and_can_be_undone(library, examples):
    client = client_for(library)
    pasted = "\n".join(map(str, [*examples, examples[0], 999_000_111, "10.1000/nowhere"]))
    preview = html.fromstring(client.post("/tray/references", data={"pasted": pasted}).text)
    assert "6 entries: 3 matched, 1 not in the index, 1 repeated, 1 unmatched" in preview.text_content()
    assert not len(judged_pmids(library).all)
    panel = html.fromstring(
        client.post("/tray/previewed", data=dict(preview.xpath("//form")[0].form_values())).text
    )
    assert panel.xpath("//input[@name='pmids']/@value") == ["999000111"]
    assert sorted(listed(open_html(client, "/", tray="relevant"))) == sorted([*examples, 999_000_111])
    client.post("/tray/undo", data=json.loads(panel.xpath("//@hx-vals")[0]))
    assert not len(judged_pmids(library).all)


@pytest.mark.parametrize(
    "text",
    [
        "insulin and blood glucose in diabetic rats",
        "Does insulin lower glucose?",
        "Insulin in rats\n\nWe gave insulin, glucose, or saline to 1234567 rats in 2019, and measured the "
        "glucose in their blood for a week.\nIt fell in all of them, which is more than we had hoped for. "
        "doi:10.1000/none",
    ],
)
def test_a_pasted_text_joins_the_ticked_records(library, examples, text):
    client = client_for(library)
    judge(library, "tray", examples[:1], "relevant")
    panel = html.fromstring(client.post("/tray/references", data={"pasted": text}).text)
    assert "Added 1 text" in panel.text_content()
    assert listed(open_html(client, "/rank")) == pmids_of(rank(library, examples[:1], texts=[text]))[:25]
    client.post("/tray/texts/remove", data={"id": panel.xpath("//@data-remove-text")[0]})
    assert listed(open_html(client, "/rank")) == pmids_of(rank(library, examples[:1]))[:25]


def test_a_reference_that_the_index_lacks_serves_by_its_words(library):
    client = client_for(library)
    file = {
        "file": ("own.ris", b"TY  - JOUR\nTI  - Insulin in zebras\nAB  - Their blood glucose fell.\nER  - \n")
    }
    preview = html.fromstring(client.post("/tray/references", files=file).text)
    assert "Insulin in zebras (not in the index)" in preview.text_content()
    client.post("/tray/previewed", data=dict(preview.xpath("//form")[0].form_values()))
    assert listed(open_html(client, "/rank")) == pmids_of(rank(library, topic="tray"))[:25] != []
    tray = open_html(client, "/", tray="relevant")
    assert "PMID" not in text_of(tray, "//ol")
    assert "glucose fell" in client.get(tray.xpath("//li//details/@hx-get")[0]).text
    assert "Insulin in zebras" in client.get("/download?tray=relevant&format=ris").text


@pytest.mark.parametrize(
    ("upload", "words"),
    [(b"%PDF-1.4 cut short", "the PDF is damaged"), (b"qqqzzz xxxyyy", "no word that the index")],
)
def test_a_file_that_can_teach_nothing_is_refused(library, upload, words):
    reply = client_for(library).post("/tray/references", files={"file": ("paper", upload)})
    assert (reply.status_code, words in reply.text) == (400, True)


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


def test_text_from_records_and_users_stays_text(tmp_path):
    retraction = (
        '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn">'
        "<RefSource>&lt;img src=x&gt;</RefSource></CommentsCorrections></CommentsCorrectionsList>"
    )
    fields = {
        "mesh": [ATTACK.replace("/", "")],
        "authors": [ATTACK],
        "journal": ATTACK,
        "doi": f"10.1/{ATTACK}",
    }
    hostile = [article(pmid, ATTACK, ATTACK, **fields, in_citation=retraction) for pmid in (1, 2)]
    library = library_of(tmp_path / "data", [*hostile, *(article(pmid) for pmid in range(3, 30))])
    judge(library, "tray", [1], "relevant")
    client = client_for(library)
    pages = [
        client.get(path, params=view)
        for path in ["/", "/facets", "/records/2", "/records/2/detail"]
        for view in [{"q": "alert"}, {"like": "1"}, {"q": ATTACK}, {"q": "alert", "sort": ATTACK}]
    ]
    pages += [
        client.get("/completions?text=script"),
        client.post("/tray/references", data={"pasted": f"1\n{ATTACK}"}),
    ]
    for page in pages:
        assert not html.fromstring(page.text).xpath("//script[not(@src)] | //img[@src='x'] | //*[@onerror]")
    record = open_html(client, "/records/2")
    assert record.findtext(".//h1") == ATTACK
    assert "retracted" in text_of(record, "//*[@role='alert']")
    assert record.xpath("//a[starts-with(@href, 'https://doi.org/10.1/%3Cscript')]")


def test_a_record_shows_its_references_citers_substances_grants_and_data_banks(tmp_path):
    def citing(*pmids):
        ids = (f'<ArticleIdList><ArticleId IdType="pubmed">{n}</ArticleId></ArticleIdList>' for n in pmids)
        return f"<ReferenceList>{''.join(f'<Reference>{each}</Reference>' for each in ids)}</ReferenceList>"

    extras = {
        "in_article": "<DataBankList><DataBank><DataBankName>PDB</DataBankName><AccessionNumberList>"
        "<AccessionNumber>1ZEB</AccessionNumber></AccessionNumberList></DataBank></DataBankList>"
        "<GrantList><Grant><GrantID>R01 42</GrantID><Agency>NIH</Agency></Grant></GrantList>",
        "in_citation": '<ChemicalList><Chemical><NameOfSubstance UI="D1">Zebrin</NameOfSubstance></Chemical>'
        "</ChemicalList>",
    }
    papers = [article(1), article(2, in_data=citing(77, 1), **extras), article(3, in_data=citing(2))]
    client = client_for(library_of(tmp_path / "data", papers))
    page = open_html(client, "/records/2")
    assert text_of(page, "//dt[.='Grants']/following-sibling::dd") == "R01 42 NIH"
    assert text_of(page, "//dt[.='Data banks']/following-sibling::dd") == "PDB 1ZEB"
    assert listed(open_html(client, page.xpath("//a[.='Zebrin']/@href")[0])) == [2]
    assert "Zebrin" in open_html(client, "/facets", q="title").text_content()
    cites, cited_by = open_html(client, page.xpath("//details/@hx-get")[0]).xpath("//section")
    assert (cites.xpath(".//li/a/@href"), cites.xpath(".//input/@value")) == (["/records/1"], ["77"])
    assert listed(open_html(client, cited_by.xpath(".//a/@href")[0])) == [3]


def test_another_account_reads_neither_the_tray_nor_a_stored_ranking_nor_a_preview(library):
    own, other = (client_for(library, account=name) for name in ("first", "second"))
    own.post("/tray/references", data={"pasted": "insulin in diabetic zebras"})
    address = str(own.get("/rank").url)
    assert (own.get(address).status_code, other.get(address).status_code) == (200, 404)
    assert "zebras" not in other.get("/").text
    preview = html.fromstring(own.post("/tray/references", files={"file": ("list.txt", b"33915000")}).text)
    assert (
        other.post("/tray/previewed", data=dict(preview.xpath("//form")[0].form_values())).status_code == 404
    )
