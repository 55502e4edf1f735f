import pytest
from playwright.sync_api import expect

from medsift import get_vocabulary, judge
from tests.support.browser import ready
from tests.support.entities import PAPER
from tests.support.records import add, article
from tests.support.topics import ASTHMA, GOUT, asthma_article, labels, queue

LIKELY = range(300, 320)


def button(page, name):
    return ready(page.get_by_role("button", name=name))


@pytest.fixture
def new(subjects, open_page):
    judge(subjects, 1, ASTHMA[:25], "relevant")
    judge(subjects, 1, GOUT[:25], "irrelevant")
    gout = [article(pmid, f"Gout cohort c{pmid}", "Urate in the joints of rats.") for pmid in range(400, 430)]
    add(subjects, [*map(asthma_article, LIKELY), *gout], deleted=ASTHMA[25:])
    page = open_page(subjects, viewport={"width": 1100, "height": 600})
    page.clock.install()
    page.goto("/topics/1/new")
    expect(page.locator(".toolbar")).to_contain_text("20 above the line, of 50 new")
    return ready(page.locator(".record.current")).page


def test_only_what_was_read_is_marked_and_it_can_be_found_again(subjects, new):
    expect(new.locator(".record:not(.below)")).to_have_count(20)
    new.keyboard.press("y")
    expect(new.locator(".toolbar")).to_contain_text("19 above the line, of 49 new")
    new.clock.run_for(3_000)
    read = new.locator(".record.read").evaluate_all("all => all.map(each => Number(each.dataset.pmid))")
    button(new, "Mark as read").click()
    expect(new.get_by_text("that you have not seen may be relevant")).to_be_visible()
    new.keyboard.press("y")
    assert 1 < len(read) < 10
    assert set(queue(subjects, 1, "new")) == set(LIKELY) - set(read)
    button(new, "Undo").click()
    expect(new.locator(".toolbar")).to_contain_text("19 above the line, of 49 new")
    new.on("dialog", lambda dialog: dialog.accept())
    button(new, "Mark everything read").click()
    new.get_by_role("link", name="Find them again").click()
    new.get_by_role("link", name="Week of").click()
    expect(new.locator(".record").first).to_contain_text("Asthma trial")
    expect(new.get_by_role("button", name="Mark as read")).to_have_count(0)


def test_mark_as_read_waits_for_a_judgement_that_was_not_saved(subjects, new):
    new.route("**/judgements", lambda route: route.abort())
    first = int(new.locator(".record.current").get_attribute("data-pmid"))
    new.keyboard.press("y")
    expect(new.locator(".alarm")).to_be_visible()
    new.unroute("**/judgements")
    button(new, "Mark as read").click()
    expect(new.locator(".toast")).to_contain_text("not saved yet")
    assert len(queue(subjects, 1, "new")) == 50
    button(new, "Try again").click()
    button(new, "Mark as read").click()
    expect(new.get_by_text("Marked as read")).to_be_visible()
    assert labels(subjects)[first] == "relevant"


def test_ticked_records_are_judged_and_undone_together_and_every_count_follows(subjects, new):
    new.locator("[data-new-facets] a.facet").first.click()
    chosen = ready(new.locator("[data-new-facets] .chosen"))
    ticks = new.locator("[data-tick]")
    ticks.nth(0).check()
    ticks.nth(3).click(modifiers=["Shift"])
    expect(new.locator("[data-ticked]")).to_contain_text("4 ticked")
    button(new, "Accept them").dblclick()
    for count in (
        chosen.locator("span").last,
        new.locator("[data-badge-of=new]"),
        new.locator("[data-left]"),
    ):
        expect(count).to_have_text("46")
    assert [labels(subjects).get(pmid) for pmid in LIKELY].count("relevant") == 4
    new.keyboard.press("u")
    expect(new.locator("[data-left]")).to_have_text("50")
    expect(new.locator(".record [aria-pressed=true]")).to_have_count(0)


def test_the_line_is_moved_and_drawn_again(new):
    button(new, "Find 50%").click()
    expect(new.locator("[data-line] .chosen")).to_contain_text("Find 50%")
    above = new.locator("strong[data-above]").inner_text()
    expect(new.locator("[data-line] .chosen")).to_contain_text(f"read {above}")
    assert int(above) < 20
    button(new, "Draw a new line").click()
    expect(new.locator("[data-line] .chosen")).to_contain_text("(advised)")


def test_judged_exports_keep_their_filters(subjects, open_page):
    judge(subjects, 1, [103], "relevant", tags=["dosing"])
    page = open_page(subjects)
    page.goto("/topics/1/judged?label=relevant&tag=dosing")
    ready(page.get_by_text("Export these")).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="PMIDs").last.click()
    assert download.value.path().read_text() == "103\n"
    page.goto("/topics/1/judged?label=relevant")
    page.get_by_text("Export only what was accepted lately").click()
    page.locator("#hand-on [name=format]").first.select_option("pmid")
    for _ in range(2):  # a second click gives the same file
        with page.expect_download() as download:
            page.locator("#hand-on button").first.click()
        assert download.value.path().read_text() == "101\n102\n"


def test_names_are_marked_filter_a_search_and_can_be_switched_off(named, open_page):
    page = open_page(named)
    page.goto("/?q=asthma")
    ready(page.get_by_text("Genes, drugs, diseases and variants")).click()
    page.get_by_role("link", name="BRAF").click()
    expect(page.locator("#count")).to_have_text("1 result")
    page.locator(".record summary").first.click()
    gene = page.locator(".abstract .named.gene").first
    expect(gene).to_have_attribute("title", "Gene: BRAF, 673, HGNC:1097")
    expect(gene).to_have_css("text-decoration-line", "underline")
    expect(page.locator(".abstract")).to_contain_text("<b>expression</b>")
    button(page, "Hide the marks").click()
    page.goto(f"/records/{PAPER}")
    expect(gene).to_have_css("text-decoration-line", "none")


def test_a_vocabulary_is_loaded_and_a_name_is_struck_and_brought_back(named, open_page):
    page = open_page(named)
    page.goto("/topics/1/names")
    table = {"name": "flies.csv", "mimeType": "text/csv", "buffer": b"id,name\n<i>1,Notch\n"}
    ready(page.get_by_label("Table")).set_input_files(table)
    button(page, "Load the table").click()
    expect(page.get_by_text("flies.csv has 1 gene.")).to_be_visible()
    page.goto("/topics/1")
    ready(page.get_by_text("Genes, drugs, diseases and variants")).click()
    page.get_by_role("link", name="Notch").click()
    expect(page.locator(".record")).to_have_count(1)
    ready(page.locator(".record summary")).click()
    expect(page.locator(".facts").first).to_contain_text("<i>1")
    expect(page.locator(".named", has_text="ASA")).to_have_count(2)
    button(page, "Strike ASA").click()
    expect(page.locator(".named", has_text="ASA")).to_have_count(0)
    assert get_vocabulary(named, 1).struck == ["ASA"]
    page.goto("/topics/1/names")
    button(page, "Mark ASA again").click()
    expect(page.get_by_text("None yet.")).to_be_visible()
