"""What PubMed's users reach for: Cite, abstracts, a page size, the ticked alone, and recent years."""

from datetime import date
from pathlib import Path

from playwright.sync_api import expect
from typer.testing import CliRunner

import medsift
from medsift.cli.main import build_app
from medsift.searching.facets import HUMANS
from tests.support.browser import client_for, ready
from tests.support.fields import CLASSIC, SAILING
from tests.support.pages import listed, open_html, text_of
from tests.support.records import add, article


def test_abstracts_and_the_page_size_outlast_a_search_and_a_ranking(open_page, sailing):
    page = open_page(sailing)
    page.goto("/?q=seasickness&sort=cited")
    expect(page.locator(f"#record-{CLASSIC} .byline")).to_contain_text("Cited by 20")
    page.locator(f"#record-{CLASSIC}").get_by_text("Cite", exact=True).click()
    expect(page.locator(f"#cite-{CLASSIC}-NLM")).to_have_text("On seasickness. J Test. 2000. PMID: 1.")
    for choice in ("Show the abstracts", "10 on a page"):
        ready(page.get_by_text("Display", exact=True)).click()
        with page.expect_navigation():
            page.get_by_role("link", name=choice).click()
    ready(page.locator("#query")).fill("horizon")
    page.keyboard.press("Enter")
    expect(page.locator(".listed-abstract")).to_have_text(["A simulated <b>horizon</b> was displayed."] * 10)
    ready(page.get_by_text("Download", exact=True)).click()
    page.get_by_label("Only the ticked").check()
    page.get_by_role("link", name="PMIDs").click()
    expect(page.locator(".toast")).to_have_text("Tick at least one record first.")
    page.get_by_role("checkbox").nth(2).check()
    ticked = page.locator(".record").nth(2).get_attribute("data-pmid")
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as saved:
        page.get_by_role("link", name="PMIDs").click()
    assert Path(saved.value.path()).read_text().split() == [ticked]
    page.get_by_role("button", name="Find more like these").click()
    expect(page.locator(".rank")).to_have_count(10)
    expect(page.locator(".listed-abstract")).to_have_count(10)


def test_humans_says_what_it_hides_and_can_keep_those(sailing):
    client = client_for(sailing)
    for chosen in ({}, {"filter": HUMANS}):
        panel = open_html(client, "/facets", q="seasickness", **chosen)
        assert "Humans hides 20 records that NLM has not indexed" in text_of(panel, ".")
        (address,) = panel.xpath("//a[contains(., 'keep those')]/@href")
        kept = open_html(client, address + "&size=50")
        assert sorted(listed(kept)) == SAILING and "Humans, or not indexed" in text_of(kept, "//main")


def test_the_last_five_years_replace_other_years(sailing):
    this_year = date.today().year
    add(sailing, [article(900 + age, "Seasickness", date=str(this_year - age)) for age in (1, 4, 6)])
    client = client_for(sailing)
    panel = open_html(client, "/facets", q="seasickness", filter="2000[dp]")
    recent = open_html(client, panel.xpath("//a[@aria-label='Last 5 years']/@href")[0])
    assert sorted(listed(recent)) == [901, 904] and "Last 5 years" in text_of(recent, "//main")
    again = open_html(client, recent.xpath("//*[starts-with(@hx-get, '/facets')]/@hx-get")[0])
    assert again.xpath("//input[@name='first_year']/@value") == [""]


def test_an_opened_record_links_its_authors_and_has_their_affiliations(small_library):
    client, records = (
        client_for(small_library),
        medsift.show_many(small_library, small_library.snapshot().pmids()),
    )
    record = next(r for r in records.results if any(a.orcid and a.affiliations for a in r.author_details))
    author = next(a for a in record.author_details if a.orcid and a.affiliations)
    page = open_html(client, f"/records/{record.pmid}")
    assert author.orcid in text_of(page, "//main") and author.affiliations[0] in text_of(page, "//main")
    links = page.xpath("//dt[.='Authors']/following-sibling::dd[1]//a/@href")
    assert len(links) == len(record.authors) and all(
        record.pmid in listed(open_html(client, a)) for a in links
    )


def test_article_types_and_help_leave_out_what_few_need(small_library):
    facets = medsift.facets(small_library, limit=1_000).facets
    types = [value.label for facet in facets if facet.name == "type" for value in facet.values]
    assert "Review" in types and not any(
        each.startswith(("Journal Article", "Research Sup")) for each in types
    )
    for command, option in (("rank", "--min-score"), ("rank", "--smoothing"), ("triage", "--classifier")):
        plain, advanced = CliRunner().invoke(build_app(), [command, "--help"]).stdout.split("Advanced:")
        assert option in advanced and option not in plain and "--examples" in plain
