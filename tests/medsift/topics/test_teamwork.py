"""A review whose work rolls: blindness by record, roles, and what each change does to decisions."""

import orjson
import pytest

import medsift
from indexer.errors import UnconfirmedError, UserError
from medsift.accounts import ForbiddenError
from medsift.accounts.people import add_account
from medsift.references.resolve import read_examples, resolve
from tests.support.browser import client_for
from tests.support.topics import ASTHMA, content, import_papers, outside_paper, queue

REVIEW, YES, NO = "Review", "relevant", "irrelevant"


@pytest.fixture
def team(subjects):
    """Olga owns it. Ana and Ben screen, Cy is the arbiter and Di a reader."""
    names = ("olga", "ana", "ben", "cy", "di")
    for name in ("root", *names):
        add_account(subjects, name)
    olga, *others = map(subjects.for_account, names)
    medsift.create_topic(olga, REVIEW)
    medsift.change_members(olga, REVIEW, add=["ana", "ben"])
    medsift.change_members(olga, REVIEW, add="cy", role="arbiter")
    medsift.change_members(olga, REVIEW, add="di", role="reader")
    medsift.change_settings(olga, REVIEW, screeners=2, stages=2)
    medsift.add_search(olga, REVIEW, "asthma")
    return olga, *others


def both(team, pmids, label, **options):
    for screener in team[1:3]:
        medsift.judge(screener, REVIEW, pmids, label, **options)


def seen(library, pmid):
    return next((j for j in medsift.list_judgements(library, REVIEW).results if j.id == pmid), None)


def prisma(library):
    return medsift.topic_progress(library, REVIEW).prisma


def test_a_record_is_blind_until_its_votes_are_in_and_its_full_text_is_blind_again(team):
    olga, ana, ben, cy, _ = team
    medsift.set_field(olga, REVIEW, "Size", type="number")
    medsift.judge(ana, REVIEW, [103, 104], YES, note="Check the dose")
    assert [seen(each, 103) for each in (olga, ben)] == [None, None]
    with pytest.raises(UserError, match="waits for a second vote"):
        medsift.judge(cy, REVIEW, [103], YES, agreed=True)
    medsift.judge(ben, REVIEW, [103], NO)
    assert [each.id for each in medsift.list_conflicts(cy, REVIEW).results] == [103]
    medsift.judge(cy, REVIEW, [103], YES, agreed=True)
    assert queue(ben, REVIEW, stage="full_text") == [103]

    medsift.annotate(ana, REVIEW, 103, note="Check the dose. Too low, so out", add_tags="low")
    medsift.annotate(ana, REVIEW, 103, note="Check the dose. Too low, so out!", stage="abstract")
    medsift.fill_fields(ana, REVIEW, 103, {"Size": 12})
    medsift.judge(ana, REVIEW, [103], NO, stage="full_text", reason="Dose")
    before = seen(ben, 103)
    assert (before.note, before.tags, before.fields, before.full_text) == (
        "ana: Check the dose",
        [],
        {},
        None,
    )
    assert "low" not in repr(medsift.topic_history(ben, REVIEW))
    medsift.judge(ben, REVIEW, [103], YES, stage="full_text")
    after = seen(olga, 103)
    assert (after.note[-4:], after.tags, after.fields) == ("out!", ["low"], {"Size": "12"})
    medsift.judge(cy, REVIEW, [103], NO, stage="full_text", agreed=True)
    assert prisma(olga).full_text.reasons == {"Dose": 1}
    medsift.annotate(cy, REVIEW, 103, remove_tags="low")
    assert seen(ana, 103).tags == []


def test_a_settled_exclusion_needs_one_reason(team):
    _, ana, ben, cy, _ = team
    both(team, [103], YES)
    medsift.judge(ana, REVIEW, [103], NO, stage="full_text", reason="Rats")
    medsift.judge(ben, REVIEW, [103], NO, stage="full_text", reason="Children")
    with pytest.raises(UserError, match="'Rats' and 'Children'"):
        medsift.judge(cy, REVIEW, [103], NO, stage="full_text", agreed=True)


def test_each_role_does_its_own_part(team):
    olga, ana, _, cy, di = team
    both(team, [103], "maybe")
    source = medsift.list_sources(di, REVIEW).sources[0].change
    owners = [
        lambda who: medsift.undo(who, REVIEW, source),
        lambda who: medsift.add_search(who, REVIEW, "gout"),
        lambda who: medsift.rerun_searches(who, REVIEW),
        lambda who: medsift.chase_citations(who, REVIEW),
        lambda who: medsift.start_round(who, REVIEW),
        lambda who: import_papers(who, REVIEW, "Embase", outside_paper(1)),
        lambda who: medsift.change_settings(who, REVIEW, query="wheeze"),
        lambda who: medsift.archive_topic(who, REVIEW),
    ]
    settled = medsift.judge(cy, REVIEW, [103], YES, agreed=True).change
    arbiters = [
        lambda who: medsift.judge(who, REVIEW, [103], NO, agreed=True),
        lambda who: medsift.undo(who, REVIEW, settled),
    ]
    screeners = [
        lambda who: medsift.judge(who, REVIEW, [104], NO),
        lambda who: medsift.set_field(who, REVIEW, "Size"),
        lambda who: medsift.group_reports(who, REVIEW, [103]),
    ]
    for who, refused in ((cy, owners), (ana, owners + arbiters), (di, owners + arbiters + screeners)):
        for action in refused:
            with pytest.raises(ForbiddenError):
                action(who)
    assert prisma(di) == prisma(olga)


def test_the_owner_sees_what_waits_for_whom(team):
    olga, ana, ben, *_ = team
    medsift.judge(ana, REVIEW, ASTHMA[:10], YES)
    medsift.judge(ben, REVIEW, ASTHMA[:3], YES)
    medsift.judge(ben, REVIEW, ASTHMA[3:5] + ASTHMA[20:21], NO)
    progress = medsift.team_progress(olga, REVIEW)
    assert [list(vars(each).values())[1:] for each in progress.stages] == [
        [60, 49, 6, 0, 2, 3],
        [3, 3, 0, 0, 0, 0],
    ]
    people = {each.name: (each.judged["abstract"], each.awaited["abstract"]) for each in progress.people}
    assert people == {"olga": (0, 6), "ana": (10, 1), "ben": (6, 5), "cy": (0, 6), "di": (0, 0)}


def test_shutting_the_conflicts_leaves_earlier_decisions_in_view(team):
    olga, *_ = team
    both(team, [103], YES)
    both(team, [103], YES, stage="full_text")
    medsift.change_settings(olga, REVIEW, blind="abstract")
    both(team, [104], YES)
    assert (prisma(olga).reports, prisma(olga).screened, seen(olga, 104)) == (1, 1, None)
    assert medsift.team_progress(olga, REVIEW).stages[0].shut == 1
    medsift.unblind(olga, REVIEW)
    assert queue(olga, REVIEW, stage="full_text") == [104]


def test_what_would_take_decided_papers_out_says_so_first(team):
    olga, ana, *_ = team
    both(team, [103, 104], YES)
    both(team, [103], YES, stage="full_text")
    vote = medsift.topic_history(ana, REVIEW, pmid=104).changes[-1].id
    for action in (
        lambda **yes: medsift.change_settings(olga, REVIEW, stages=1, **yes),
        lambda **yes: medsift.judge(ana, REVIEW, [103, 104], NO, **yes),
        lambda **yes: medsift.undo(ana, REVIEW, vote, **yes),
    ):
        with pytest.raises(UnconfirmedError, match="1 paper "):
            action()
    assert prisma(olga).full_text.included == 1


def test_a_sample_is_of_what_nobody_has_judged_and_its_bound_says_what_it_waits_for(team):
    olga, ana, ben, cy, _ = team
    both(team, ASTHMA[:20], YES)
    medsift.judge(ana, REVIEW, ASTHMA[20:26], NO)
    assert medsift.draw_sample(olga, REVIEW, 30, based_on=0).bound.rest == 34
    with pytest.raises(UserError, match="newer sample"):
        medsift.draw_sample(olga, REVIEW, 5, based_on=0)
    first, *rest = queue(ana, REVIEW, "sample")
    both(team, rest, NO)
    both(team, [first], "maybe")
    bound = medsift.topic_progress(ana, REVIEW).bound
    assert (bound.waits_for, bound.recall_at_least) == (["6 for a second vote", "1 for an arbiter"], None)
    medsift.judge(ben, REVIEW, ASTHMA[20:26], NO)
    medsift.judge(cy, REVIEW, [first], NO, agreed=True)
    bounds = [medsift.topic_progress(each, REVIEW).bound for each in team]
    assert bounds[0].recall_percent > 80 and bounds == bounds[:1] * 5


def test_a_query_narrows_the_sources_and_a_tag_is_no_reason(team):
    olga, ana, *_ = team
    import_papers(olga, REVIEW, "Embase", outside_paper(1), outside_paper(2, "gout"))
    both(team, [101], NO, tags=["check later"])
    before = prisma(olga)
    medsift.change_settings(olga, REVIEW, query="budesonide OR rats", reasons="Adults, over 65; Rats")
    assert sorted(queue(ana, REVIEW)) == [*ASTHMA[1::6], 10**9, 10**9 + 1]
    assert (prisma(olga), before.reasons) == (before, {})
    assert medsift.get_topic(olga, REVIEW).settings.reasons == ["Adults, over 65", "Rats"]


def test_a_vote_is_never_saved_under_anothers_name(subjects, team):
    ben, vote = client_for(subjects, account="ben"), {"pmids": [103], "label": YES}
    assert ben.post("/api/topics/2/judgements", json=vote | {"by": "ana"}).status_code == 403
    assert (
        ben.post("/api/topics/tray/judgements", json=vote, headers={"Medsift-Account": "ana"}).status_code
        == 403
    )
    assert seen(team[2], 103) is None


def test_two_screeners_on_a_shared_password_must_sign(subjects):
    medsift.change_settings(subjects, 1, screeners=2)
    client = client_for(subjects, "a shared password", headers={"Authorization": "Bearer a shared password"})
    vote = {"pmids": [103], "label": YES}
    assert "two names" in client.post("/api/topics/1/judgements", json=vote).json()["error"]
    assert client.post("/api/topics/1/judgements", json=vote | {"by": "Ana"}).status_code == 200


def test_a_partly_screened_file_is_a_source(subjects, shared):
    topic, file = (
        medsift.create_topic(subjects, REVIEW).id,
        read_examples(subjects, shared / "data/exports/rayyan.ris"),
    )
    assert medsift.import_references(subjects, topic, file).unscreened == len(queue(subjects, topic)) == 4
    assert [each.entries for each in medsift.list_sources(subjects, topic).sources] == [10]
    assert medsift.import_references(subjects, topic, file).change is None
    exported = resolve(subjects, content(medsift.export_topic(subjects, topic, "ris")))
    medsift.import_references(subjects, topic, exported)
    assert prisma(subjects).identified == 10


@pytest.mark.parametrize("removed", ["lens", "scopus", "pubmed"])
def test_removing_a_real_source_spares_the_papers_that_others_found(shared, tmp_path, removed):
    library, changes = medsift.Library(tmp_path), {}
    medsift.create_topic(library, REVIEW)
    for file in sorted((shared / "data/searches/gambling").glob("*.ris")):
        listed = read_examples(library, file)
        changes[file.stem] = medsift.import_references(library, REVIEW, listed, source=file.stem).change
    papers = queue(library, REVIEW)
    medsift.judge(library, REVIEW, papers[::2], YES)
    medsift.judge(library, REVIEW, papers[1::2], NO)

    def exported():
        rows = map(orjson.loads, content(medsift.export_topic(library, REVIEW, "jsonl")).splitlines())
        return [(row["title"], row["authors"], row["judgement"], row["sources"]) for row in rows]

    before = exported()
    kept = [row[:3] for row in before if row[3] != [removed]]
    with pytest.raises(UnconfirmedError, match=f"found {len(before) - len(kept)} judged"):
        medsift.undo(library, REVIEW, changes[removed])
    medsift.undo(library, REVIEW, changes[removed], confirm=True)
    assert ([row[:3] for row in exported()], queue(library, REVIEW)) == (kept, [])
    counts = prisma(library)
    assert counts.identified - counts.duplicates_removed == counts.screened == len(kept)
    copy = medsift.unpack_topic(library, content(medsift.pack_topic(library, REVIEW))).id
    assert medsift.topic_progress(library, copy).prisma == counts
    medsift.undo(library, REVIEW, changes[removed], redo=True)
    assert exported() == before


def test_a_third_vote_can_leave_a_decision_alone(team):
    olga, ana = team[:2]
    both(team, [103], YES)
    late = medsift.judge(olga, REVIEW, [103, 104], NO, unless_decided=True)
    assert (late.too_late, late.changed, seen(olga, 103).label) == ([103], 1, YES)
    assert medsift.judge(ana, REVIEW, [103], NO, unless_decided=True).too_late == []


def test_one_undo_brings_back_a_source_with_its_judged_papers(team):
    olga = team[0]
    import_papers(olga, REVIEW, "Lens", outside_paper(1))
    both(team, [10**9], YES)
    before, source = prisma(olga), medsift.list_sources(olga, REVIEW).sources[-1].change
    medsift.undo(olga, REVIEW, source, confirm=True)
    without = prisma(olga)
    removal = medsift.undo(olga, REVIEW).change.id
    assert prisma(olga) == before != without
    medsift.undo(olga, REVIEW, removal, redo=True, confirm=True)
    assert prisma(olga) == without


def test_a_merge_names_the_fields_that_differ_and_rests_a_full_texts_conflict(team):
    olga, ana, ben, *_ = team
    medsift.set_field(olga, REVIEW, "Size", type="number")
    import_papers(olga, REVIEW, "Lens", outside_paper(1))
    both(team, [103], YES)
    both(team, [10**9], NO)
    for paper, size in ((103, 10), (10**9, 20)):
        medsift.fill_fields(olga, REVIEW, paper, {"Size": size})
    medsift.judge(ana, REVIEW, [103], YES, stage="full_text")
    medsift.judge(ben, REVIEW, [103], NO, stage="full_text", reason="Mice")
    assert medsift.merge_records(olga, REVIEW, [103, 10**9]).differing_fields == ["Size"]
    assert medsift.list_conflicts(olga, REVIEW, stage="full_text").count == 0
    assert len(content(medsift.export_table(olga, REVIEW)).splitlines()) == 1
