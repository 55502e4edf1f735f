"""The overview and the heat map, and the lists that their links open."""

import re
from pathlib import Path

from playwright.sync_api import expect

import medsift
from medsift.jobs import jobs_of
from medsift.overview import field
from tests.support.browser import client_for, ready
from tests.support.fields import CLASSIC, MISSING, SAILING
from tests.support.pages import listed, open_html, text_of
from tests.support.records import add, article


def test_from_a_search_to_a_subtopic_and_on_to_a_ranking(open_page, sailing):
    page = open_page(sailing)
    page.goto("/?q=seasickness")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("heading", name="41 records")).to_be_visible()
    papers = page.get_by_role("region", name="What these papers cite most")
    expect(papers).to_contain_text("Cited by 20 of these")
    expect(papers.locator("[name=pmids]")).to_have_value(str(MISSING))
    headsets = page.get_by_role("listitem").filter(has_text="Tick 10").filter(has_text="headsets")
    headsets.get_by_role("button", name="Tick 10").dblclick()
    expect(headsets).to_contain_text("Ticked 10 examples")
    ticked = medsift.judged_pmids(sailing).relevant.tolist()
    assert len(ticked) == 10 and set(ticked) < set(SAILING[20:])
    headsets.get_by_role("button", name="Undo").click()
    expect(headsets).to_contain_text("Undone")
    assert not len(medsift.judged_pmids(sailing).relevant)
    with page.expect_download() as saved:
        page.get_by_role("link", name="Save the plot: Records by year").click()
    assert "2020: 20" in Path(saved.value.path()).read_text()
    page.locator(".subtopic-name", has_text="headsets").click()
    expect(page.locator("#count")).to_have_text("20 results")
    page.go_back()
    headsets.get_by_role("link", name="Leave out").click()
    page.reload()
    expect(page.get_by_role("heading", name="21 records")).to_be_visible()
    page.get_by_role("link", name="Okafor N").click()
    expect(page.locator("#count")).to_have_text("20 results")


def test_every_link_opens_as_many_records_as_it_says(named):
    client, checked = client_for(named), 0
    for source in ({"q": "asthma OR gout"}, {"like": "101.201", "limit": 70}, {"topic": "1"}):
        parts = [
            open_html(client, f"/overview/{part}", **source) for part in ("subtopics", "growth", "leaders")
        ]
        links = [(a, text_of(a, "../p")) for a in parts[0].find_class("subtopic-name")]
        links += [(a, text_of(a, "title").partition(": ")[2]) for a in parts[1].xpath("//svg/a")]
        links += [(a, text_of(a, "span[2]")) for a in parts[2].find_class("facet")]
        for link, said in links:
            assert (
                text_of(open_html(client, link.get("href")), "//*[@id='count']").split()[0]
                == re.match(r"\d+", said)[0]
            )
        checked += len(links)
    assert checked > 20


def test_a_subtopic_holds_unsampled_records_and_keeps_its_meaning_after_an_update(sailing, monkeypatch):
    monkeypatch.setattr(field, "SAMPLE", 20)
    client = client_for(sailing)
    part = open_html(client, "/overview/subtopics", q="voyage")
    (address,) = [a.get("href") for a in part.find_class("subtopic-name") if "headsets" in a.text]
    assert sorted(listed(open_html(client, address))) == SAILING[20:]
    add(
        sailing,
        [article(900, "Virtual reality headsets on a voyage"), article(901, "Ginger root on a voyage")],
    )
    downloaded = client.get(address.replace("/?", "/download?")).text.split()
    assert sorted(map(int, downloaded)) == [*SAILING[20:], 900]
    assert "another person" in text_of(open_html(client_for(sailing, account="ben"), address, 404), "//main")


def test_mistakes_and_empty_fields_are_explained(sailing):
    client = client_for(sailing)
    assert "bracket" in text_of(open_html(client, "/overview", 400, q="(ginger"), "//main")
    assert "nothing to describe" in text_of(open_html(client, "/overview", q="zzyzx"), "//main")
    assert "nothing to describe" in text_of(open_html(client, "/overview", tray="relevant"), "//main")
    assert client.get("/overview/map.svg", params={"q": f"{CLASSIC}[pmid]"}).status_code == 404


def test_a_heat_map_opens_its_hits_and_outlasts_back_and_a_reload(open_page, sailing):
    page = open_page(sailing)
    page.goto("/overview")
    page.get_by_role("link", name="Counts").click()
    ready(page.get_by_role("textbox", name="Rows")).fill("<b>Spice</b>\tginger OR capsules\n(oops\ndredging")
    page.get_by_role("textbox", name="Columns", exact=True).fill("seasickness OR logarithms\n2000[dp]")
    page.get_by_role("button", name="Count", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("Line 2 of the rows ((oops) was not counted")
    row = page.get_by_role("row", name="<b>Spice</b>")
    row.get_by_role("link").nth(1).click()
    expect(page.locator("#count")).to_have_text("20 results")
    page.go_back()
    page.reload()
    expect(page.get_by_role("textbox", name="Columns", exact=True)).to_have_value(
        "seasickness OR logarithms\n2000[dp]"
    )
    page.get_by_role("link", name="2000[dp]").click()
    expect(page.get_by_role("rowheader")).to_have_text(["All", "dredging", "<b>Spice</b>", "(oops"])
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download as CSV").click()
    assert "dredging,200,0,200" in Path(saved.value.path()).read_text("utf-8")


def test_a_table_is_shown_although_an_update_came_while_it_was_counted(sailing):
    client = client_for(sailing)
    asked = client.post("/count", data={"rows": "ginger"})
    client.get("/count/" + asked.url.params["table"])
    (job,) = jobs_of(client.app.state.library).statuses("count")
    jobs_of(client.app.state.library).wait(job.id)
    add(sailing, [article(900, "Ginger")])
    assert text_of(open_html(client, job.result_url), "//tbody") == "ginger20"
