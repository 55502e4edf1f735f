"""The workspace in a real Chromium."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from medsift.ranking.rank import rank
from medsift.searching.search import search, search_pmids
from medsift.topics.screening.judging import judge, judged_pmids
from tests.support.browser import client_for
from tests.support.records import article


def listed(page):
    return page.locator(".record").evaluate_all("rows => rows.map(row => Number(row.dataset.pmid))")


def top(library, examples, **arguments):
    return [result.pmid for result in rank(library, examples, **arguments).results]


def navigate(page, action):
    with page.expect_navigation():
        action()


def search_for(page, text):
    page.locator("#query").fill(text)
    navigate(page, lambda: page.keyboard.press("Enter"))


def find_more(page):
    navigate(page, page.get_by_role("button", name="Find more like these").click)


def test_search_tick_rank_and_open_in_pubmed(open_page, library):
    page = open_page(library)
    page.goto("/")
    ticks = page.get_by_role("checkbox")
    search_for(page, "insulin[ti]")
    examples = listed(page)[:2]
    ticks.nth(0).check()
    ticks.nth(1).check()
    search_for(page, "glucose[ti] NOT insulin[ti]")
    examples.append(listed(page)[0])
    ticks.first.check()
    find_more(page)
    first_ranking = listed(page)
    assert first_ranking == top(library, examples)[:25]

    opened = page.locator(".record").first
    opened.locator(".record-title").click()
    expect(opened.locator(".record-detail mark.for").first).to_be_visible()

    ticks.first.check()
    page.get_by_role("button", name="Irrelevant", exact=True).nth(1).click()
    find_more(page)
    examples.append(first_ranking[0])
    expected = top(library, examples, irrelevant=first_ranking[1:2])
    assert listed(page) == expected[:25]

    page.get_by_text("Open in PubMed").click()
    expect(page.get_by_text("PubMed applies its own order.")).to_be_visible()
    for name, pmids in [("Ticked records 1–4", examples[::-1]), ("Top records 1–200", expected[:200])]:
        link = urlsplit(page.get_by_role("link", name=name).get_attribute("href"))
        assert link.netloc == "pubmed.ncbi.nlm.nih.gov"
        assert parse_qs(link.query)["term"] == [" ".join(map(str, pmids))]
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="PMIDs").click()
    assert Path(download.value.path()).read_text().split() == list(map(str, expected))

    page.go_back()
    assert listed(page) == first_ranking
    expect(ticks.first).to_be_checked()
    expect(page.locator("#tray-count")).to_have_text("4")

    keyword = page.locator("button[name=add]").first
    clause = keyword.get_attribute("value")
    navigate(page, keyword.click)
    expect(page.locator("#query")).to_have_value(f"glucose[ti] NOT insulin[ti] AND {clause}")


def test_quick_ticks_all_count_and_a_failed_one_is_taken_back(open_page, library):
    page = open_page(library)
    page.goto("/?q=cancer")
    hits = listed(page)
    page.route("**/tray/judgements", lambda route: route.abort(), times=1)
    page.get_by_role("checkbox").first.click()
    expect(page.locator(".toast")).to_contain_text("not saved")
    expect(page.get_by_role("checkbox").first).not_to_be_checked()

    all_at_once = """() => {
        const ticks = [...document.querySelectorAll("[data-tick]")];
        for (const place of [0, 1, 2, 3, 1]) ticks[place].click();
        document.getElementById("find-more").click();
    }"""
    navigate(page, lambda: page.evaluate(all_at_once))
    assert listed(page) == top(library, [hits[0], hits[2], hits[3]])[:25]

    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page.locator("#tray-count")).to_have_text("0")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#tray-count")).to_have_text("3")


def test_completion_and_history(open_page, small_library):
    page = open_page(small_library)
    page.goto("/")
    box = page.locator("#query")
    box.press_sequentially("rats AND (insuli")
    expect(page.get_by_role("option").first).to_contain_text("Insulin")
    box.press("ArrowDown")
    box.press("Enter")
    expect(box).to_have_value("rats AND (Insulin[mh]")

    search_for(page, "insulin")
    search_for(page, "rats")
    page.get_by_text("History", exact=True).click()
    page.get_by_role("button", name="#1").click()
    page.get_by_role("button", name="#2").click()
    navigate(page, lambda: box.press("Enter"))
    both = search(small_library, "insulin AND rats").count
    expect(page.locator("#history tbody tr").first.locator("td")).to_have_text(["#3", "#1 AND #2", str(both)])

    search_for(page, "#1 cancer\n#3 #1 AND #2")
    expect(page.get_by_role("alert")).to_contain_text("There is no search #2")


def test_by_keyboard_on_a_narrow_dark_screen_behind_a_password(open_page, library):
    page = open_page(library, "a long password", viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.goto("/?q=hypertension")
    page.get_by_label("Password").fill("a long password")
    navigate(page, lambda: page.keyboard.press("Enter"))
    hits = listed(page)
    for key in "jyjjnk":
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.locator(f"#record-{hits[1]} .abstract")).to_be_visible()
    expect(page.locator("#find-more")).to_be_in_viewport()
    navigate(page, lambda: page.keyboard.press("r"))
    assert listed(page) == top(library, hits[:1], irrelevant=hits[2:3])[:25]

    page.get_by_text("Filters", exact=True).click()
    navigate(page, page.get_by_role("region", name="Species").get_by_role("button", name="Humans").click)
    expect(page.get_by_role("link", name="Remove the filter Humans")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", dark)


def test_examples_that_the_index_lacks_can_be_fetched(open_page, library, nlm):
    nlm.records[999_000_111] = article(999_000_111, "Insulin in fetched rats")
    judge(library, "tray", [999_000_222], "irrelevant")
    page = open_page(library)
    page.goto("/")
    page.get_by_text("Paste or import examples").click()
    page.get_by_label("PMIDs, DOIs, references or a text").fill("999000111")
    page.get_by_role("button", name="Add examples").click()
    page.get_by_role("button", name="Fetch them from PubMed").click()
    expect(page.locator("#tray")).to_contain_text("Insulin in fetched rats")
    expect(page.locator("#tray")).to_contain_text("Not in the index: 999000222.")
    assert judged_pmids(library).relevant.tolist() == [999_000_111]


def test_what_was_previewed_is_added_and_a_double_click_removes_one_example(open_page, library):
    records = library.snapshot().records(search_pmids(library, "covid").pmids)
    first, second, third = [record for record in records if record.doi][:3]
    judge(library, "tray", [first.pmid], "relevant")
    page = open_page(library)
    page.goto("/")
    page.get_by_text("Paste or import examples").click()
    box = page.locator("[name=pasted]")
    box.fill(f"{first.doi}\n{second.doi}")
    page.get_by_role("button", name="Add examples").click()
    expect(page.locator(".previewed li")).to_contain_text(["(already in the tray)", second.title[:50]])
    box.fill(third.doi)
    page.get_by_role("button", name="Add 1 record").click()
    expect(page.locator("#tray-count")).to_have_text("2")
    assert set(judged_pmids(library).relevant.tolist()) == {first.pmid, second.pmid}

    page.reload()
    page.locator("[data-remove]").first.dblclick(delay=100)
    expect(page.locator("#tray")).to_contain_text("Removed 1 example")
    assert len(judged_pmids(library).relevant) == 1
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#tray-count")).to_have_text("2")


def test_an_abstract_that_fails_to_load_says_so_and_is_tried_again(open_page, small_library):
    page = open_page(small_library)
    page.goto("/?q=cancer")
    page.route("**/detail*", lambda route: route.abort(), times=1)
    row = page.locator(".record").first
    row.locator("h3").click()
    row.get_by_role("button", name="Try again").click()
    expect(row.locator(".abstract")).to_be_visible()
    row.get_by_text("References and cited by").click()
    expect(row.get_by_role("region", name="Cited by")).to_be_visible()


def test_a_mistake_far_down_a_strategy_is_scrolled_to(open_page, small_library):
    page = open_page(small_library)
    page.goto("/")
    search_for(page, "\n\n".join(f"#{n} rats[{'tiabb' if n == 25 else 'tiab'}]" for n in range(1, 31)))
    rows = "box => [box.scrollTop, box.scrollTop + box.clientHeight].map(y => y / box.scrollHeight * 59)"
    first_visible, last_visible = page.locator("#query").evaluate(rows)
    assert first_visible < 48 < 49 < last_visible
    expect(page.get_by_role("alert")).to_contain_text("Line 25:")


def test_a_dropped_file_is_previewed_and_keeps_its_labels(open_page, library):
    yes, no, blank = (hit.pmid for hit in search(library, "insulin", limit=3).results)
    page = open_page(library)
    page.goto("/")
    make_file = """text => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], "screened.csv"));
        return transfer;
    }"""
    dropped = page.evaluate_handle(make_file, f"pmid,included\n{yes},1\n{no},0\n{blank},\n")
    page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    expect(page.locator("#tray")).to_contain_text("3 entries: 3 matched")
    assert not len(judged_pmids(library).all)
    page.get_by_role("button", name="Add 2 records").click()
    expect(page.locator("#tray")).to_contain_text("1 relevant, 1 irrelevant")
    expect(page.locator("#add-examples")).to_be_hidden()
    judged = judged_pmids(library)
    assert (judged.relevant.tolist(), judged.irrelevant.tolist()) == ([yes], [no])


def test_a_text_stays_an_example_beside_a_ticked_paper(open_page, library):
    page, text = open_page(library), "insulin and blood glucose in diabetic rats"
    address = client_for(library).post("/like-text", data={"text": text}).url
    page.goto(f"/?{address.query.decode()}")
    ticked = listed(page)[:1]
    page.get_by_role("checkbox").first.check()
    find_more(page)
    assert listed(page) == top(library, ticked, texts=[text])[:25]


def test_years_with_no_hits_can_be_changed(open_page, library):
    page = open_page(library)
    page.goto("/?q=insulin[ti]&filter=1850:1851[dp]")
    expect(page.get_by_label("From year")).to_have_value("1850")


def test_bare_numbers_offer_the_lines_of_the_history(open_page, library):
    page = open_page(library)
    page.goto("/")
    for query in ("insulin.ti.", "glucose.ti.", "1 or 2"):
        search_for(page, query)
    navigate(page, page.get_by_role("link", name="#1 OR #2").click)
    assert listed(page) == [
        hit.pmid for hit in search(library, "insulin[ti] OR glucose[ti]", limit=25).results
    ]


def test_the_list_of_examples_empties_with_the_tray(open_page, library, examples):
    judge(library, "tray", examples, "irrelevant")
    page = open_page(library)
    page.goto("/?tray=irrelevant")
    expect(page.locator(".record")).to_have_count(len(examples))
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page.locator(".record")).to_have_count(0)


def test_a_click_before_the_scripts_have_loaded_counts(open_page, library):
    page, held = open_page(library), []
    page.route("**/tray.js*", lambda route: held.append(route))
    page.goto("/?q=insulin[ti]", wait_until="commit")
    page.locator(".record input[type=checkbox]").first.click()
    held[0].continue_()
    expect(page.locator("#tray-count")).to_have_text("1")
    assert judged_pmids(library).relevant.tolist() == listed(page)[:1]
