"""Themes, closest papers and suggestions, in a real Chromium."""

import numpy as np
from playwright.sync_api import expect

from indexer.search.hits import matching_pmids
from medsift.ranking.rank import rank
from medsift.searching.search import search
from medsift.topics.screening.judging import judge
from tests.support.records import pmids_of
from tests.web.workspace.test_browser import find_more, listed, navigate, search_for


def test_a_theme_is_shown_alone_and_back_returns_to_all(open_page, library):
    snapshot = library.snapshot()
    subjects = [matching_pmids(snapshot, f"{word}[ti] AND hasabstract") for word in ("covid", "insulin")]
    examples = np.concatenate([snapshot.sample(6, among=hits) for hits in subjects])
    judge(library, "tray", examples.tolist(), "relevant")
    page = open_page(library)
    page.goto("/")
    find_more(page)
    together = listed(page)
    assert together == pmids_of(rank(library, examples, limit=25))

    navigate(page, page.get_by_role("navigation", name="Themes").get_by_role("link").nth(2).click)
    assert listed(page) == pmids_of(rank(library, examples, theme=2, limit=25)) != together
    page.reload()
    expect(page.locator(".themes [aria-current]")).to_contain_text("2")
    page.go_back()
    assert listed(page) == together

    page.go_forward()
    theme = set(rank(library, examples).themes[1].examples)
    ticked = listed(page)[0]
    page.get_by_role("checkbox").first.check()
    find_more(page)
    themes = rank(library, [*examples, ticked]).themes
    assert theme < set(themes[0].examples)  # it has become the larger one
    assert listed(page) == pmids_of(rank(library, [*examples, ticked], theme=1, limit=25))


def test_a_slip_is_corrected_and_the_closest_papers_can_be_ticked(open_page, library):
    page = open_page(library)
    page.goto("/")
    search_for(page, "insuline secretoin glucagon")
    expect(page.get_by_role("heading", name="Closest papers")).to_be_visible()
    navigate(page, page.locator(".suggestion a").first.click)
    expect(page.locator("#query")).to_have_value("insulin secretion glucagon")

    answer = search(library, "insulin secretion glucagon", limit=25)
    assert listed(page) == [hit.pmid for hit in (*answer.results, *answer.closest)]
    page.get_by_role("button", name="Tick all on this page").click()
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(answer.count)
    page.get_by_role("checkbox").last.check()
    find_more(page)
    examples = [*pmids_of(answer), answer.closest[-1].pmid]
    assert listed(page) == pmids_of(rank(library, examples, limit=25))
