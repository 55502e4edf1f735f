import re
import shutil
from urllib.parse import parse_qs, quote, urlsplit

from playwright.sync_api import expect

from medsift.library import Library
from medsift.topics.screening.judging import judge
from tests.support.browser import client_for, ready
from tests.support.strategy import EXAMPLES, NOISE

QUERY = "clopidogrel[ti] AND (asthma[ti] OR stroke[ti])"


def own_copy(review, tmp_path):
    return Library(shutil.copytree(review.path, tmp_path / "data"))


def test_edits_keep_what_was_typed_by_hand_and_back_returns_to_the_same_check(review, tmp_path, open_page):
    library = own_copy(review, tmp_path)
    judge(library, "tray", NOISE[:3], "relevant")
    page = open_page(library)
    page.goto("/strategy")
    page.get_by_label("Examples").select_option("")
    page.get_by_label("PMIDs, DOIs").fill(" ".join(map(str, EXAMPLES)))
    field, figures = page.get_by_label("Strategy to check"), page.locator("#summary .stat strong")
    field.fill(QUERY.replace(")", ""))
    page.get_by_role("button", name="Check this strategy").click()
    expect(page.get_by_role("alert")).to_contain_text("never closed")

    field.fill(QUERY)
    field.press("Control+Enter")
    expect(figures).to_have_text(["45", "5 of 10"])
    field.fill(f"{QUERY} NOT review[ti]")
    page.get_by_role("button", name="Add prasugrel[tiab]").click()
    expect(figures).to_have_text(["59", "9 of 10"])
    page.get_by_role("button", name="Strike stroke[ti]").click()
    expect(field).to_have_value("(clopidogrel[ti] OR prasugrel[tiab]) AND (asthma[ti]) NOT review[ti]")
    field.fill(field.input_value().replace("review", "letter"))
    page.get_by_role("button", name="Undo the edit").click()
    expect(figures).to_have_text(["60", "10 of 10"])

    page.get_by_role("link", name="See the hits").click()
    page.wait_for_url("**/?q=*")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.locator("#summary")).to_contain_text("10 of 10examples found, from the pasted list")
    with page.expect_download() as download:
        page.get_by_role("link", name="Search record").click()
    assert "The strategy finds 10 of 10." in download.value.path().read_text()


def test_the_blocks_of_a_written_strategy_change_with_one_click(review, tmp_path, open_page):
    library = own_copy(review, tmp_path)
    judge(library, "tray", EXAMPLES, "relevant")
    page = open_page(library, viewport={"width": 390, "height": 800})
    page.goto("/strategy?topic=tray")
    names, count = page.locator(".blocks h2"), page.locator("#summary .stat strong").first
    expect(count).to_have_text("60")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("listitem", name="Antiplatelets").get_by_role("button", name="Drop this block").click()
    expect(names).to_have_text(["#1 Asthma"])
    expect(page.locator(".version[aria-pressed=true]")).to_have_count(0)
    page.get_by_role("button", name="Add the concept Antiplatelets").click()
    expect(count).to_have_text("60")

    page.get_by_label("question").fill("Clopidogrel or prasugrel in asthma")
    page.get_by_label("question").press("Enter")
    expect(names.first).to_contain_text("Clopidogrel or")
    page.locator(".version").first.click()
    link = page.get_by_role("link", name="Open in PubMed")
    expect(page.locator(".version").first).to_have_attribute("aria-pressed", "true")
    assert parse_qs(urlsplit(link.get_attribute("href")).query)["term"] == [
        page.locator("#one-line").input_value()
    ]


def test_an_ovid_strategy_is_recognised_and_translated(review, open_page):
    page = open_page(review)
    page.goto("/strategy?query=" + quote("1 (clopidogrel adj2 asthma).ti.\n2 review.ti.\n3 1 not 2"))
    expect(page.locator("#outcome")).to_contain_text("read as a strategy for Ovid MEDLINE")
    page.get_by_text("Translate", exact=True).click()
    page.get_by_role("link", name="Scopus").click()
    expect(page.get_by_role("region", name="Translation")).to_contain_text("TITLE(")
    page.get_by_text("Translate", exact=True).click()
    page.get_by_role("link", name="PubMed", exact=True).click()
    expect(page.get_by_role("region", name="Translation")).to_contain_text("the same 14 records")


def test_a_strategy_too_long_for_a_link_is_copied(review, open_page):
    query = " OR ".join(f"word{number}[tiab]" for number in range(420))
    page = open_page(review, permissions=["clipboard-read", "clipboard-write"])
    page.goto(f"/strategy?query={quote(query)}")
    link = page.get_by_role("link", name="Copy and open PubMed")
    link.evaluate("link => link.addEventListener('click', event => event.preventDefault())")
    link.click()
    expect(page.locator(".toast")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == query


def test_a_strategy_stays_text(review):
    client, query = client_for(review), '"</textarea><script>x"[ti] AND asthma[ti]'
    form = {"query": query, "pasted": str(EXAMPLES[0])}
    for response in (
        client.get("/strategy", params={"query": query}),
        client.post("/strategy/check", data=form),
    ):
        assert "&lt;script&gt;x" in response.text
        assert "<script>x" not in response.text
    assert "no longer kept" in client.get("/strategy?sheet=forgotten").text


def test_a_question_alone_then_its_concepts_are_changed_and_records_ticked(review, tmp_path, open_page):
    page = open_page(own_copy(review, tmp_path))
    page.goto("/strategy")
    ready(page.get_by_label("question")).fill("Does clopidogrel improve survival in asthma?")
    page.get_by_role("button", name="Write a strategy").dblclick()
    names = page.locator(".blocks h2")
    expect(names).to_have_text([re.compile("[Cc]lopidogrel"), "#2 Asthma"])
    page.get_by_label("Concept 1").fill("antiplatelets")
    page.get_by_label("Concept 1").press("Enter")
    expect(names).to_have_text(["#1 Antiplatelets", "#2 Asthma"])
    page.get_by_label("Search for survival").check()
    expect(names).to_have_count(3)
    page.get_by_label("Role of survival").select_option("comparator")
    expect(names).to_have_count(2)
    page.get_by_role("button", name="Undo the edit").click()
    expect(page.get_by_label("Search for survival")).to_be_checked()
    page.get_by_label("Search for survival").uncheck()
    page.get_by_label("Another concept", exact=True).press_sequentially("wheezing at night", delay=40)
    expect(names).to_have_count(2)
    expect(page.get_by_label("Another concept", exact=True)).to_have_value("wheezing at night")
    page.get_by_label("Another concept", exact=True).clear()
    page.get_by_role("button", name="Strike Asthma[mh]").click()
    expect(page.get_by_text("has been edited since")).to_be_visible()

    for tick in page.get_by_role("region", name="Likeliest records").get_by_role("checkbox").all()[:3]:
        tick.check()
    page.get_by_role("button", name="Use the ticked").first.click()
    for _ in range(2):
        expect(page.locator("#summary")).to_contain_text("3 of 3examples found, from the ticked records")
        expect(page.get_by_label("Concept 1")).to_have_value("antiplatelets")
        expect(page.get_by_label("Strategy to check")).not_to_have_value(re.compile(r"Asthma\[mh"))
        page.reload()


def test_what_is_taken_away_is_what_is_on_the_screen(review, open_page):
    page = open_page(review, permissions=["clipboard-read", "clipboard-write"])
    page.goto(f"/strategy?query={quote(QUERY)}")
    field = page.get_by_label("Strategy to check")
    expect(page.locator("#summary")).to_be_visible()
    field.fill("asthma[ti]")
    page.get_by_role("button", name="Copy").click()
    expect(page.locator(".toast")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "asthma[ti]"
    field.fill("stroke[ti]")
    with page.expect_download() as download:
        page.get_by_role("link", name="Search record").click()
    assert "#1\tstroke[ti]" in download.value.path().read_text()
    page.get_by_label("question").fill("Clopidogrel for asthma")
    page.get_by_label("question").press("Enter")
    page.get_by_label("Concept 1").fill("prasugrel")
    with page.expect_download() as download:
        page.get_by_role("link", name="Search record").click()
    assert "prasugrel" in download.value.path().read_text()
