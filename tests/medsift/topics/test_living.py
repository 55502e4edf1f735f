"""A review that is updated: reruns, rounds, registers, studies and fields."""

import csv
import io

import openpyxl
import pytest

import medsift
from indexer.errors import UserError
from medsift.topics.sources.searches import rerun_living_reviews
from tests.support.records import add
from tests.support.topics import (
    ASTHMA,
    asthma_article,
    content,
    diagram_text,
    import_papers,
    outside_paper,
    queue,
)


@pytest.fixture
def review(subjects):
    topic = medsift.create_topic(subjects, "Review").id
    medsift.add_search(subjects, topic, "asthma")
    return topic


def rounds(library, topic):
    return [(each.round, each.entries) for each in medsift.list_sources(library, topic).sources]


def test_a_search_that_is_added_again_brings_only_its_new_hits(subjects, review):
    add(subjects, [asthma_article(300), asthma_article(301)])
    assert medsift.add_search(subjects, review, " asthma\r\n").unscreened == 2
    counts = medsift.topic_progress(subjects, review).prisma
    assert (counts.identified_by_source, counts.duplicates_removed) == ({"PubMed": 62}, 0)
    assert rounds(subjects, review) == [(1, 60), (1, 2)]


def test_a_sources_name_is_one_whatever_its_capitals(subjects, review):
    import_papers(subjects, review, "Pubmed", outside_paper(1))
    assert medsift.topic_progress(subjects, review).prisma.identified_by_source == {"PubMed": 61}


def test_a_rerun_begins_a_round_and_the_diagram_is_that_of_an_update(subjects, review):
    medsift.judge(subjects, review, ASTHMA[:3], "relevant")
    medsift.judge(subjects, review, ASTHMA[3:], "irrelevant")
    assert not medsift.rerun_searches(subjects, review).began_round
    add(subjects, [asthma_article(pmid) for pmid in (300, 301, 302)])
    assert medsift.rerun_searches(subjects, review).round == 2
    import_papers(subjects, review, "ClinicalTrials.gov", outside_paper(1))
    import_papers(subjects, review, "Embase", {"TI": "Asthma trial", "AN": 101, "DB": "PubMed"})
    assert sorted(queue(subjects, review)) == [300, 301, 302, 10**9]
    medsift.judge(subjects, review, [300, 301], "relevant")
    medsift.group_reports(subjects, review, [101, 300])
    text = diagram_text(subjects, review)
    for expected in (
        "Databases (n = 4): PubMed (n = 3) Embase (n = 1) Registers (n = 1): ClinicalTrials.gov (n = 1)",
        "Duplicate records removed (n = 1) Records not screened (n = 2)",
        "Studies included in previous version of review (n = 3)",
        "New studies included in review (n = 1) Reports of new included studies (n = 2)",
        "Total studies included in review (n = 4) Reports of total included studies (n = 5)",
    ):
        assert expected in text
    assert "Records screened (n = 60)" in diagram_text(subjects, review, round=1)
    assert "Previous" not in diagram_text(subjects, review, round="all")
    medsift.undo(subjects, review, *medsift.list_sources(subjects, review).rounds[1].changes)
    assert {number for number, _ in rounds(subjects, review)} == {1}
    medsift.start_round(subjects, review, source=medsift.list_sources(subjects, review).sources[-1].change)
    assert [number for number, _ in rounds(subjects, review)] == [1, 1, 1, 2]


def test_updates_rerun_only_a_living_review_and_share_one_round(subjects, review):
    frozen = medsift.copy_topic(subjects, review).id
    medsift.change_settings(subjects, review, living=True)
    for pmid in (300, 301):
        medsift.judge(subjects, review, queue(subjects, review), "irrelevant")
        add(subjects, [asthma_article(pmid)])
        assert rerun_living_reviews(subjects) == ["Living reviews have 1 new record to screen."]
    assert (rounds(subjects, review), rounds(subjects, frozen)) == ([(1, 60), (2, 1), (2, 1)], [(1, 60)])


def test_shared_numbers_and_acronyms_suggest_studies_and_a_person_decides(subjects, review):
    said = [
        "Registered as NCT01234567.",
        "Two years on (ClinicalTrials.gov, NCT 01234567).",
        "In the WHEEZE-2 randomised controlled trial, wheeze fell.",
        "Costs in a pragmatic trial (WHEEZE-2).",
        "The RCT study design suits HIV and COPD.",
        "In the RCT study of HIV and COPD, all were well.",
        "We pooled NCT01234567, NCT00000001, NCT00000002 and NCT00000003.",
    ]
    import_papers(subjects, review, "Embase", *(outside_paper(n, AB=text) for n, text in enumerate(said)))
    ids = [10**9 + number for number in range(len(said))]
    medsift.judge(subjects, review, ids, "relevant")

    def state():
        listed = medsift.list_studies(subjects, review)
        return listed.count, {
            each.shared[0]: [report.id for report in each.reports] for each in listed.suggested
        }

    assert state() == (7, {"NCT01234567": ids[:2], "WHEEZE-2": ids[2:4]})
    grouped = medsift.group_reports(subjects, review, ids[:2], name="=Dose trial").change
    medsift.ungroup_reports(subjects, review, ids[2:4])
    assert state() == (6, {})
    download = medsift.export_topic(subjects, review, "csv", label="relevant")
    assert download.remarks == ["These are 7 reports of 6 studies."]
    names = [row["study"] for row in csv.DictReader(io.StringIO(content(download).decode("utf-8-sig")))]
    assert (len(set(names)), names[:2]) == (6, ["'=Dose trial"] * 2)
    assert (
        "Left out 7 of the 7" in medsift.export_topic(subjects, review, "pmid", label="relevant").remarks[0]
    )
    medsift.undo(subjects, review, grouped)
    assert state() == (7, {"NCT01234567": ids[:2]})


@pytest.fixture
def fields(subjects, review):
    medsift.set_field(subjects, review, "Size", type="number")
    medsift.set_field(subjects, review, "Design", choices="Trial; Cohort, prospective")
    medsift.set_field(subjects, review, "Funded", type="yes or no")
    medsift.set_field(subjects, review, "Outcome")
    medsift.judge(subjects, review, [101, 102, 103], "relevant")
    return lambda *values, pmid=101, **options: medsift.fill_fields(subjects, review, pmid, values, **options)


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("size= 120 ", "120"),
        ("Size=1,234,567", "1234567"),
        ("Size=\N{MINUS SIGN}.50", "-0.5"),
        ("Design=cohort, Prospective", "Cohort, prospective"),
        ("Funded=Y", "yes"),
        ("Outcome=a=b", "a=b"),
    ],
)
def test_a_value_has_one_stored_form(fields, given, stored):
    assert list(fields(given).current[0].fields.values()) == [stored]


@pytest.mark.parametrize(
    "given", ["Size=1,234", "Size=3,5", "Size=nan", "Design=Survey", "Funded=?", "Sise=1", "Size"]
)
def test_a_value_that_does_not_fit_is_refused_with_all_beside_it(subjects, review, fields, given):
    with pytest.raises(UserError):
        fields("Outcome=Wheeze", given)
    assert not any(each.fields for each in medsift.list_judgements(subjects, review).results)


def test_fields_have_a_history_and_a_second_tab_loses_nothing(subjects, review, fields):
    first = fields("Size=10", "Outcome=Wheeze").change
    with pytest.raises(UserError, match="meanwhile been changed to '10'"):
        fields("Size=12", based_on={"Size": ""})
    assert fields("Outcome=Cough", based_on={"Outcome": ""}).current[0].fields["Outcome"] == "Wheeze\nCough"
    medsift.set_field(subjects, review, "Size", rename="People")
    with pytest.raises(UserError, match="in 1 record"):
        medsift.set_field(subjects, review, "Outcome", type="number")
    medsift.set_field(subjects, review, "Outcome", remove=True)
    assert fields("Funded=no").current[0].fields == {"People": "10", "Funded": "no"}
    medsift.set_field(subjects, review, "outcome")
    assert medsift.undo(subjects, review, first).current[0].fields == {
        "Funded": "no",
        "Outcome": "Wheeze\nCough",
    }


def test_the_table_has_a_row_for_each_study_and_text_stays_text(subjects, review, fields):
    fields("Size=-3", "Outcome==1+1")
    fields("Size=-3", "Design=Trial", pmid=102)
    fields("Outcome=#N/A", pmid=103)
    fields("Size=9", pmid=104)
    medsift.judge(subjects, review, [104], "irrelevant")
    medsift.group_reports(subjects, review, [101, 102], name="A trial")
    copy = medsift.unpack_topic(subjects, content(medsift.pack_topic(subjects, review))).id
    sheet = openpyxl.load_workbook(io.BytesIO(content(medsift.export_table(subjects, copy, "xlsx")))).active
    assert [[cell.value for cell in (*row[:3], *row[-4:])] for row in sheet] == [
        ["study", "reports", "pmid", "Size", "Design", "Funded", "Outcome"],
        ["A trial", 2, "101; 102", -3, "Trial", None, "=1+1"],
        ["Okafor 2020", 1, "103", None, None, None, "#N/A"],
    ]
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    rows = csv.DictReader(
        io.StringIO(content(medsift.export_table(subjects, review, rows="record")).decode())
    )
    assert [(row["Size"], row["Outcome"]) for row in rows] == [("-3", "'=1+1"), ("-3", ""), ("", "#N/A")]
