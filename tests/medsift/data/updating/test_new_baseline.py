"""The change from one year's baseline to the next."""

import shutil

import pytest

import medsift
from indexer.errors import UserError
from medsift.data.coverage import coverage
from medsift.data.fetch import fetch
from medsift.data.update import update
from medsift.data.update_plan import plan_update
from medsift.topics.screening.judging import judge
from tests.support.records import article
from tests.support.updates import EVERYTHING, arrivals, numbers_downloaded, pmids


def next_year(site):
    shutil.rmtree(site.root)
    site.add("baseline", "27n0001", [article(10, "Revised again"), 20])
    site.add("baseline", "27n0002", [30, 31])
    site.add("baseline", "27n0003", [40])
    site.add("baseline", "27n0004", [50, 55])
    site.add("updatefiles", "27n0005", [60])


def test_a_new_baseline_replaces_the_old_only_when_it_is_whole(site, library):
    update(library)
    site.records = {5: article(5)}
    fetch(library, [5])
    old = library.snapshot()
    next_year(site)
    site.misbehave("updatefiles/pubmed27n0005.xml.gz", 404)
    with pytest.raises(UserError, match="404"):
        update(library)
    assert pmids(library) == [5, *EVERYTHING]
    assert coverage(library).is_changing_over
    assert (plan_update(library).baseline_files, plan_update(library).update_files) == (0, 1)

    numbers_downloaded(site)
    update(library)
    assert numbers_downloaded(site) == ["27n0005"]
    assert pmids(library) == [5, 10, 20, 30, 31, 40, 50, 55, 60]  # NLM dropped 21
    assert (arrivals(library), arrivals(library, old.latest_arrival)) == ([40, 50, 55, 60], [55, 60])
    assert (old.record(10).title, library.snapshot().record(10).title) == ("Revised", "Revised again")
    assert (coverage(library).year, coverage(library).is_changing_over) == (2027, False)


@pytest.mark.parametrize("allow_gaps", [False, True])
@pytest.mark.parametrize(
    "hidden",
    [["0002", "0003", "0004", "0005"], ["0004", "0005"], ["0003", "0004"], ["0002"], ["0001", "0005"]],
    ids=["first only", "no end, no updates", "no end", "hole", "no start"],
)
def test_a_half_listed_baseline_replaces_nothing_until_it_is_whole(site, library, hidden, allow_gaps):
    update(library)
    next_year(site)
    for number in hidden:
        next(site.root.glob(f"*/pubmed27n{number}.xml.gz")).unlink()
    with pytest.raises(UserError, match=r"lacks .*(27n|2027).*stay in use"):
        update(library, allow_gaps=allow_gaps)
    assert pmids(library) == EVERYTHING
    next_year(site)
    update(library)
    assert (pmids(library), arrivals(library)) == ([10, 20, 30, 31, 40, 50, 55, 60], [40, 50, 55, 60])


def test_a_first_file_that_holds_the_highest_pmid_is_still_no_whole_baseline(site, library):
    update(library)
    site.add("baseline", "27n0001", [10, 50])
    with pytest.raises(UserError, match="the end of the baseline of 2027"):
        update(library)
    assert pmids(library) == EVERYTHING


def test_recent_years_take_no_old_files_from_a_half_listed_baseline(site, library):
    update(library, latest=1)
    site.add("baseline", "27n0001", [10, 20])
    with pytest.raises(UserError, match="the end of the baseline of 2027"):
        update(library)
    next_year(site)
    update(library)
    assert pmids(library) == [30, 31, 40, 50, 55, 60]


def test_a_baseline_file_that_is_listed_after_the_switch_brings_arrivals(site, library):
    update(library)
    shutil.rmtree(site.root)
    site.add("baseline", "27n0001", EVERYTHING)
    update(library)
    assert coverage(library).year == 2027
    site.add("baseline", "27n0002", [55])
    site.add("updatefiles", "27n0003", [60])
    update(library)
    assert arrivals(library) == [40, 50, 55, 60]


def test_a_topic_sees_all_that_came_while_updates_were_skipped_before_a_new_baseline(site, library):
    update(library)
    medsift.create_topic(library, "Watch")
    medsift.judge(library, "Watch", [20], "relevant")
    shutil.rmtree(site.root)
    site.add("baseline", "27n0001", EVERYTHING)
    site.add("baseline", "27n0002", range(100, 201))
    site.add("updatefiles", "27n0003", range(300, 310))
    update(library)
    new = medsift.next_records(library, "Watch", "new", limit=200)
    assert sorted(each.pmid for each in new.results) == [*range(100, 201), *range(300, 310)]


def test_files_that_appear_while_a_new_baseline_builds_are_in_it_at_the_switch(site, library):
    update(library)
    shutil.rmtree(site.root)
    site.add("baseline", "27n0001", EVERYTHING)
    update(library, on_plan=lambda plan: site.add("baseline", "27n0002", [55]))
    assert pmids(library) == [*EVERYTHING, 55]


def test_a_new_baseline_covers_as_much_as_the_old_despite_latest(site, library):
    update(library, latest=1)
    next_year(site)
    assert "cover as much as before" in plan_update(library, latest=1).notices[1]
    update(library, latest=1)
    assert pmids(library) == [30, 31, 40, 50, 55, 60]


def test_an_out_of_date_mirror_is_refused(site, library, tmp_path):
    stale = shutil.copytree(site.root, tmp_path / "stale")
    next_year(site)
    update(library)
    with pytest.raises(UserError, match="out of date"):
        update(library, mirror=stale)


def test_a_judged_record_that_nlm_drops_stays_whole(site, library):
    update(library)
    judge(library, "tray", [21], "relevant")
    before = library.snapshot().record(21)
    next_year(site)
    update(library)
    assert library.snapshot().record(21) == before
