import re

from lxml import etree
from playwright.sync_api import expect

from medsift.topics.keeping.managing import archive_topic, get_topic, rename_topic
from medsift.topics.keeping.settings import change_settings
from medsift.topics.reports.progress import draw_sample
from medsift.topics.reports.saved_runs import save_run
from medsift.topics.screening.judging import judge, list_judgements
from medsift.topics.store import database
from medsift.topics.store.topics_file import TopicsFile
from tests.support.browser import client_for, ready
from tests.support.records import add, article
from tests.support.topics import GOUT, asthma_article, labels, outside_paper, ris

IMPORTED = {101: "relevant", 102: "relevant"}


def current(page):
    return int(ready(page.locator("[data-records] > .current")).get_attribute("data-pmid"))


def press(page, keys):
    """Returns the record that each key acted on."""
    pmids = []
    for key in keys:
        pmids.append(current(page))
        page.keyboard.press(key)
    return pmids


def wait_until_saved(page):
    expect(page.locator("[data-status]")).to_have_text("Saved")


def places(page, selector):
    return page.eval_on_selector_all(
        selector, "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )


def test_reading_with_the_keys(subjects, open_page):
    change_settings(subjects, 1, highlight_for="randomi*", tags="adults, children")
    page = open_page(subjects)
    page.goto("/topics/1?view=read")
    expect(page.locator(".current mark.for")).to_have_text("randomised")
    buttons = places(page, ".verdicts button")
    yes, no, maybe, passed, mistake = press(page, "ynmjy")
    press(page, "u")
    assert current(page) == mistake
    press(page, "2c")
    page.keyboard.type("why not? my note")
    page.keyboard.press("Escape")
    page.keyboard.down("n")
    page.keyboard.down("n")  # held down
    page.keyboard.up("n")
    page.get_by_role("button", name="Maybe").click()
    page.keyboard.press("Space")
    wait_until_saved(page)
    judged = labels(subjects)
    assert (len(judged), passed in judged) == (7, False)
    assert [judged[pmid] for pmid in (yes, no, maybe, mistake)] == [
        "relevant",
        "irrelevant",
        "maybe",
        "irrelevant",
    ]
    (noted,) = list_judgements(subjects, 1, tag="children").results
    assert (noted.pmid, noted.note) == (mistake, "why not? my note")
    assert places(page, ".verdicts button") == buttons
    expect(page.locator("[data-count=irrelevant]")).to_have_text("2")


def test_a_sample_is_read_to_its_end_with_no_record_twice(subjects, open_page):
    change_settings(subjects, 1, query="gout")
    draw_sample(subjects, 1, 28)
    page = open_page(subjects)
    page.goto("/topics/1/sample")
    assert len(set(press(page, "n" * 28)) & set(GOUT)) == 28
    wait_until_saved(page)
    page.get_by_role("link", name="See your progress").click()
    expect(page.get_by_text("With 95% confidence")).to_be_visible()


def test_the_list_is_ranked_again_only_below_the_screen(subjects, open_page):
    page = open_page(subjects, viewport={"width": 1100, "height": 600})
    page.goto("/topics/1")
    rows = page.locator("[data-records] > li")

    def order():
        return rows.evaluate_all("all => all.map(each => Number(each.dataset.pmid))")

    before, boxes = order(), places(page, "[data-records] > li")
    shown = sum(box["top"] < 600 for box in boxes)
    judge(subjects, 1, GOUT[:20], "relevant")  # from another tab
    judge(subjects, 1, [101, 102, before[-1]], "irrelevant")
    rows.nth(1).get_by_role("button", name="No", exact=True).click()
    expect(page.locator("[data-left]")).to_have_text("76")
    after = order()
    assert (after[:shown], places(page, "[data-records] > li")[:shown]) == (before[:shown], boxes[:shown])
    assert (after[shown] in GOUT, before[-1] in after, len(set(after))) == (True, False, len(after))
    rows.nth(shown).locator("summary").click()
    expect(rows.nth(shown)).to_contain_text("Urate in the joints")


def test_a_failed_save_is_shown_stops_the_judging_and_can_be_retried(subjects, open_page, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
    page = open_page(subjects)
    page.goto("/topics/1?view=read")
    with TopicsFile(subjects.path).writing():
        (first,) = press(page, "y")
        expect(page.get_by_role("alert")).to_contain_text("Your last change was not saved")
        assert len(set(press(page, "nn"))) == 1
    assert labels(subjects) == IMPORTED
    page.get_by_role("button", name="Try again").click()
    wait_until_saved(page)
    assert labels(subjects) == IMPORTED | {first: "relevant"}
    page.context.set_offline(True)
    press(page, "n")
    expect(page.locator("[data-alarm]")).to_contain_text("Cannot reach medsift")


def test_two_tabs_lose_nothing_and_say_when_they_disagree(subjects, open_page):
    one = open_page(subjects)
    two = one.context.new_page()
    for page in (one, two):
        page.goto("/topics/1?view=read")
    (shared,) = press(one, "y")
    wait_until_saved(one)
    assert press(two, "n") == [shared]
    expect(two.locator(".toast")).to_contain_text("had judged that relevant")
    *_, other = press(two, "ujm")
    wait_until_saved(two)
    assert labels(subjects) == IMPORTED | {shared: "relevant", other: "maybe"}


def test_two_tabs_keep_both_notes_and_tags_and_show_what_is_stored(subjects, open_page):
    change_settings(subjects, 1, tags="adults, children")
    one = open_page(subjects)
    two = one.context.new_page()
    for page in (one, two):
        page.goto("/topics/1?view=read")
    for page, tag, note in ((one, "1", "First"), (two, "2", "Second")):
        (pmid,) = press(page, "c")
        page.keyboard.type(note)
        page.keyboard.press("Escape")
        press(page, tag)
        wait_until_saved(page)
    expect(two.locator(".current [name=note]")).to_have_value("First\nSecond")
    expect(two.locator(".current [name=tags]")).to_have_value("adults, children")
    for page, keys in ((one, "y"), (two, "n"), (one, "ky")):
        press(page, keys)
        wait_until_saved(page)
    (stored,) = list_judgements(subjects, 1, text=str(pmid)).results
    assert (stored.label, stored.note, stored.tags) == ("relevant", "First\nSecond", ["adults", "children"])


def test_a_judgement_whose_reply_was_lost_can_still_be_undone(subjects, open_page):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page = open_page(subjects)
    page.goto("/topics/1?view=read")
    page.route("**/judgements", lose_the_reply, times=1)
    press(page, "y")
    page.get_by_role("button", name="Try again").click()
    wait_until_saved(page)
    press(page, "u")
    expect(page.locator("[data-count=relevant]")).to_have_text("2")
    assert labels(subjects) == IMPORTED


def test_settings_and_the_name_are_saved_together_and_spare_another_tabs(subjects, open_page):
    page = open_page(subjects)
    page.goto("/topics/1/settings")
    change_settings(subjects, 1, query="gout")
    page.get_by_label("Topic name").fill("Wheeze")
    page.get_by_label("Tags to offer").fill("adults")
    page.get_by_role("button", name="Save settings").click()
    expect(page.locator("h1")).to_have_text("Wheeze")
    settings = get_topic(subjects, 1).settings
    assert (settings.query, settings.tags) == ("gout", ["adults"])


def test_references_with_no_pmid_are_imported_and_screened(subjects, open_page):
    change_settings(subjects, 1, criteria="Adults only")
    page = open_page(subjects)
    page.goto("/topics/1/import")
    page.get_by_label("Or paste").fill(ris(outside_paper(1), outside_paper(2, "gout"), outside_paper(1)))
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("To be screened").check()
    page.locator("#source").fill("Embase")
    page.get_by_role("button", name="Import 2 records").click()
    page.get_by_role("link", name="Screen them").click()
    page.locator(".record summary").first.click()
    expect(page.locator(".record").first).to_contain_text("budesonide for wheeze")
    expect(page.locator("[data-records]")).not_to_contain_text("PMID")
    page.get_by_role("link", name="Read one at a time").click()
    expect(page.locator(".current")).to_contain_text("Adults only")
    press(page, "yn")
    wait_until_saved(page)
    page.get_by_role("link", name="See your progress").click()
    page.get_by_role("link", name="Flow diagram").click()
    expect(page.locator(".flow")).to_have_attribute("alt", re.compile("1 duplicates removed"))


def test_a_dropped_file_is_previewed_imported_and_undone(subjects, open_page):
    page = open_page(subjects)
    page.goto("/topics/1/import")
    dropped = page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'mine.csv')); return d }",
        "pmid;my call\r\n101;no\r\n103;yes\r\n1.2E+07;yes\r\n",
    )
    page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    preview = page.locator("#preview")
    expect(preview).to_contain_text(re.compile("3 entries in mine.csv.*row 4.*rounded", re.DOTALL))
    page.get_by_label("Column with labels").select_option("my call")
    page.get_by_label("Replace the earlier judgements").check()
    expect(preview).to_contain_text("the import wins")
    with page.expect_download() as account:
        page.get_by_role("button", name="Download this account").click()
    assert len(account.value.path().read_text().splitlines()) == 4
    assert labels(subjects) == IMPORTED
    page.get_by_role("button", name="Import 2 records").click()
    expect(page.locator("[data-count=irrelevant]")).to_have_text("1")
    assert labels(subjects) == {101: "irrelevant", 102: "relevant", 103: "relevant"}
    page.get_by_role("button", name="Undo the import").click()
    expect(page.locator(".change.undone")).to_contain_text("Imported mine.csv")
    assert labels(subjects) == IMPORTED
    page.get_by_role("button", name="Redo").click()
    expect(page.locator("[data-count=irrelevant]")).to_have_text("1")


def test_from_the_tray_to_the_news(subjects, open_page):
    judge(subjects, "tray", [103], "relevant")
    page = open_page(subjects)
    page.goto("/topics")
    page.get_by_label("Name of the new topic").fill("Wheeze")
    page.get_by_role("button", name="Start from the tray").click()
    expect(page.locator("h1")).to_have_text("Wheeze")
    add(subjects, [asthma_article(300)], deleted=[103])
    page.goto("/topics/2/new")
    expect(page.locator("[data-badge-of=new]")).to_have_text("1")
    expect(page.locator("[data-badge-of=upkeep]")).to_have_text("1")
    add(subjects, [asthma_article(301)])
    page.reload()
    page.locator("#record-301").get_by_role("button", name="Seen").click()
    expect(page.locator("[data-badge-of=new]")).to_have_text("1")
    expect(page.locator("#record-300.read")).to_be_visible()
    page.get_by_role("button", name="Mark as read").click()
    expect(page.get_by_text("Nothing new is left")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".record")).to_contain_text("t300")


def test_every_page_keeps_text_as_text(subjects):
    markup = '"><xmp>'
    add(subjects, [article(300, f"Asthma {markup}", markup), article(301, f"Asthma {markup}")])
    rename_topic(subjects, 1, markup)
    change_settings(subjects, 1, query="asthma", highlight_for="xmp", tags=markup)
    save_run(subjects, 1, markup, by=markup)
    judge(subjects, 1, [301], "irrelevant", note=f"</textarea>{markup}", tags=[markup], by=markup)
    add(subjects, deleted=[301])
    client = client_for(subjects)
    tabs = "new new?view=read judged history upkeep progress settings import records/300"
    tabs += " runs runs/1 runs/1/compare review flow texts duplicates"
    paths = ["/topics", "/topics/1", "/topics/1/search?q=xmp", *(f"/topics/1/{tab}" for tab in tabs.split())]
    for archived in (False, True):
        if archived:
            archive_topic(subjects, 1)
        for path in paths:
            text = client.get(path).raise_for_status().text
            assert ("xmp" in text, etree.HTML(text).xpath("//xmp")) == (True, []), path


def test_keywords_are_marked_until_the_user_chooses_words(subjects):
    def marks():
        return set(etree.HTML(client_for(subjects).get("/topics/1?view=read").text).xpath("//mark/text()"))

    assert "budesonide" in marks()
    change_settings(subjects, 1, highlight_against="airway")
    assert marks() == {"Airway"}


def test_the_judges_name_is_kept_by_the_browser(subjects):
    client = client_for(subjects)
    client.post("/topics/judge", data={"name": "Zoë; 李"})
    client.post("/topics/1/import", data={"pasted": "103", "step": "import", "label": "seen"})
    assert list_judgements(subjects, 1).results[0].judge == "Zoë; 李"


def test_a_shared_servers_feed_opens_with_its_key_alone(subjects):
    member, stranger = (client_for(subjects, "a long password") for _ in range(2))
    page = member.get("/topics/1", headers={"Authorization": "Bearer a long password"})
    (address,) = etree.HTML(page.text).xpath("//link[@type='application/atom+xml']/@href")
    assert stranger.get(address).headers["content-type"].startswith("application/atom+xml")
    assert stranger.get("/topics/1/new.atom").status_code == 401
