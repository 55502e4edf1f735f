"""A systematic review in the browser."""

import re

from playwright.sync_api import expect

from medsift.accounts.people import add_account
from medsift.topics.keeping.managing import get_topic
from medsift.topics.keeping.settings import change_settings
from medsift.topics.reports.progress import topic_progress
from medsift.topics.screening.conflicts import list_conflicts
from medsift.topics.screening.judging import judge, list_judgements
from medsift.topics.screening.texts import list_texts
from medsift.topics.sources.duplicates import list_duplicates
from tests.support.browser import ready
from tests.support.topics import ASTHMA, import_papers, outside_paper, queue, ris
from tests.web.topics.test_pages import press, wait_until_saved


def button(page, name):
    return ready(page.get_by_role("button", name=name, exact=True))


def test_two_screeners_take_a_review_from_its_files_to_its_diagram(subjects, open_page):
    for name in ("ana", "ben"):
        add_account(subjects, name)
    page, ben = open_page(subjects, account="ana"), subjects.for_account("ben")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/topics")
    page.get_by_label("Name of the new topic").fill("Wheeze")
    button(page, "Start a systematic review").dblclick()
    button(page, "Add member").click()
    expect(page.locator(".members")).to_contain_text("ben")
    page.get_by_label("Two for each record").check()
    button(page, "Start the review").click()

    files = {"embase.ris": (1, 2, 3), "scopus.ris": (3, 4)}
    ready(page.get_by_label("A file of references")).set_input_files(
        [
            {"name": name, "mimeType": "text/plain", "buffer": ris(*map(outside_paper, numbers)).encode()}
            for name, numbers in files.items()
        ]
    )
    button(page, "Import 3 records").dblclick()
    button(page, "Import 1 record").click()
    expect(page.locator("#sources")).to_contain_text(
        re.compile(r"Embase.*3.*Scopus.*2.*In all\s*5", re.DOTALL)
    )

    page.goto("/topics/2?view=read")
    *wanted, disputed = press(page, "yyyn")
    wait_until_saved(page)
    expect(page.locator("[data-left]")).to_have_text("0")
    judge(ben, 2, [*wanted, disputed], "relevant")
    page.get_by_role("link", name="See what waits for whom").click()
    page.get_by_role("link", name="See the conflicts").click()
    expect(page.locator(".stats")).to_contain_text("75%")
    expect(page.locator(".current .votes")).to_contain_text(re.compile(r"ana\s+Irrelevant\s+ben\s+Relevant"))
    press(page, "y")
    wait_until_saved(page)

    page.get_by_role("link", name="Go on to the full texts").click()
    expect(page.locator(".current [data-full-text]")).to_have_attribute("href", re.compile("doi.org/10.5555"))
    included, lost, excluded, same, other = press(page, "yrn2n")
    assert excluded == same
    page.keyboard.type("A protocol\n")
    wait_until_saved(page)
    judge(ben, 2, [included], "relevant", stage="full_text")
    judge(ben, 2, [lost], "not_retrieved", stage="full_text")
    judge(ben, 2, [excluded, other], "irrelevant", stage="full_text", reason="A protocol")
    page.get_by_role("link", name="See what waits for whom").click()
    page.get_by_role("link", name="See the conflicts").click()
    expect(page.locator(".record.current")).to_contain_text("Wrong intervention")
    button(page, "Exclude").click()
    expect(page.locator(".toast")).to_have_text("Choose the reason.")
    assert list_conflicts(subjects, 2, stage="full_text").count == 1
    assert press(page, "1") == [excluded]
    wait_until_saved(page)

    full = topic_progress(subjects, 2).prisma.full_text
    assert (full.included, full.not_retrieved) == (1, 1)
    assert full.reasons == {"A protocol": 1, "Wrong population": 1}
    page.get_by_role("link", name="See the flow diagram").click()
    with page.expect_download() as picture:
        page.get_by_role("link", name="PNG").click()
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")


def test_duplicates_are_decided_side_by_side_and_every_decision_can_be_undone(subjects, open_page):
    preprint = outside_paper(1, DO="10.5555/preprint", JO="Preprints", VL="", SP="")
    import_papers(subjects, 1, "Embase", outside_paper(1), preprint, outside_paper(2))
    import_papers(subjects, 1, "Scopus", outside_paper(2, AB="Another abstract."))

    def counts():
        listed = list_duplicates(subjects, 1)
        return listed.merged_count, listed.uncertain_count

    page = open_page(subjects)
    page.goto("/topics/1/duplicates")
    expect(page.locator(".pair mark", has_text="10.5555/preprint")).to_be_visible()
    button(page, "Same paper").dblclick()
    expect(page.get_by_text("Merged into one paper")).to_be_visible()
    assert counts() == (2, 0)
    button(page, "Undo").click()
    button(page, "Different papers").click()
    expect(page.get_by_text("Kept as different papers")).to_be_visible()
    assert counts() == (1, 0)
    page.get_by_role("link", name="merged paper").click()
    button(page, "Not a duplicate").last.click()
    expect(page.get_by_text("Kept as different papers")).to_be_visible()
    assert counts() == (0, 0)


def test_a_topic_shows_a_reviews_steps_only_once_it_uses_them(subjects, open_page):
    page = open_page(subjects)
    page.goto("/topics/1/texts")
    expect(page.locator(".topic-tabs a")).to_have_text(
        ["Judge", "New", "Import", "Judged", "Progress", "Settings"]
    )
    page.get_by_label("A text to rank by").fill("Does budesonide help wheeze?")
    button(page, "Add this text").dblclick()
    expect(page.locator(".record")).to_have_count(1)
    button(page, "Remove").click()
    expect(page.locator(".record")).to_have_count(0)
    assert list_texts(subjects, 1).texts == []
    page.get_by_role("link", name="Make it a systematic review").click()
    button(page, "Start the review").click()
    expect(page.locator(".topic-tabs a")).to_contain_text(["Sources", "Screen", "Full text"])
    page.get_by_label("Query").fill("gout")
    button(page, "Add its hits").click()
    expect(page.locator("#sources")).to_contain_text(re.compile(r"PubMed.*gout.*40", re.DOTALL))
    button(page, "Chase citations").click()
    expect(page.locator("#chased")).to_contain_text("0 of the 2 included studies had a reference list")
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Remove PubMed").click()
    expect(page.locator("#sources")).to_be_hidden()
    assert not get_topic(subjects, 1).is_review


def test_a_reason_is_one_key_in_a_review_of_one_stage(subjects, open_page):
    change_settings(subjects, 1, reasons="Animals, Children")
    page = open_page(subjects)
    page.goto("/topics/1")
    (pmid,) = press(page, "2")
    wait_until_saved(page)
    (stored,) = list_judgements(subjects, 1, label="irrelevant").results
    assert (stored.id, stored.reason) == (pmid, "Children")


def test_fields_are_filled_in_by_keyboard_and_reports_are_grouped(subjects, open_page):
    change_settings(subjects, 1, screeners=2)
    page = open_page(subjects)
    page.goto("/topics/1/fields")
    for number, (name, kind) in enumerate([("Size", "Number"), ("Funded", "Yes or no"), ("Outcome", "Text")]):
        expect(page.locator(".field-form")).to_have_count(number + 1)
        form = ready(page.locator("#new-field"))
        form.get_by_label("Name").fill(name)
        form.get_by_label("Type").select_option(label=kind)
        button(page, "Add the field").click()
    expect(page.locator(".field-form")).to_have_count(4)
    page.goto("/topics/1/fill")
    ready(page.locator(".sheet.current"))
    page.keyboard.type("e120\ny\n=Wheeze\nje7\n")
    page.keyboard.press("Escape")
    wait_until_saved(page)
    page.reload()
    expect(page.locator(".sheet.current").get_by_label("Size")).to_have_value("7")
    filled = {each.id: each.fields for each in list_judgements(subjects, 1).results}
    assert filled == {101: {"Size": "120", "Funded": "yes", "Outcome": "=Wheeze"}, 102: {"Size": "7"}}

    page.goto("/topics/1/studies")
    for tick in ready(page.locator(".study input")).all():
        tick.check()
    button(page, "Make the ticked one study").dblclick()
    expect(page.get_by_text("1 study in 2 reports")).to_be_visible()


def test_removing_a_source_says_first_how_many_judged_papers_go(subjects, open_page):
    import_papers(subjects, 1, "Embase", outside_paper(1))
    import_papers(subjects, 1, "Lens", outside_paper(1), outside_paper(2))
    judge(subjects, 1, queue(subjects), "relevant")
    page, asked = open_page(subjects), []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    page.goto("/topics/1/import")
    button(page, "Remove Lens").click()
    expect(page.locator("#sources")).not_to_contain_text("Lens")
    assert len(asked) == 2 and "1 judged paper, with 1 included" in asked[1]
    assert get_topic(subjects, 1).counts.relevant == 3


def test_next_passes_over_no_conflict_once_a_page_is_settled(subjects, open_page):
    change_settings(subjects, 1, screeners=2)
    for name, label in (("Ana", "relevant"), ("Ben", "irrelevant")):
        judge(subjects, 1, ASTHMA[2:], label, by=name)
    page = open_page(subjects)
    page.goto("/topics/1/conflicts")
    judge(subjects, 1, ASTHMA[2:52], "relevant", agreed=True)
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".record")).to_have_count(8)


def test_a_page_that_is_behind_does_not_overrule_another_arbiter(subjects, open_page):
    change_settings(subjects, 1, screeners=2)
    for name, label in (("Ana", "relevant"), ("Ben", "irrelevant")):
        judge(subjects, 1, [103], label, by=name)
    page = open_page(subjects)
    page.goto("/topics/1/conflicts")
    judge(subjects, 1, [103], "relevant", agreed=True, by="Cy")
    press(page, "n")
    expect(page.locator(".toast")).to_contain_text("Others have decided")
    assert get_topic(subjects, 1).counts.relevant == 3
    press(page, "n")
    expect(page.locator("[data-count=irrelevant]").first).to_have_text("1")


def test_unsaved_criteria_are_not_left_without_a_question(subjects, open_page):
    page, asked = open_page(subjects), []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.goto("/topics/1/review")
    ready(page.get_by_label("Criteria")).press_sequentially("Adults")
    page.get_by_role("link", name="Judged").click(no_wait_after=True)
    button(page, "Start the review").click()
    page.wait_for_url("**/import")
    assert (asked, get_topic(subjects, 1).settings.criteria) == (["beforeunload"], "Adults")
