import numpy as np
import pytest
from lxml import etree
from typer.testing import CliRunner

import medsift
from indexer.search.hits import count, matching_pmids
from medsift.cli.main import build_app
from medsift.overview import field
from medsift.overview.phrases import Titles
from tests.support.entities import PAPER
from tests.support.fields import CLASSIC, METHOD, MISSING, SAILING
from tests.support.records import add, article, library_of, reference_list
from tests.support.topics import ASTHMA, GOUT, import_papers, outside_paper


def test_a_fields_own_classic_beats_a_method_that_it_cites_more(sailing):
    answer = medsift.overview(sailing, "seasickness")
    assert [(p.pmid, p.cited_here, p.cited_by, p.is_indexed) for p in answer.key_papers] == [
        (CLASSIC, 20, 20, True),
        (MISSING, 10, 10, False),
        (METHOD, 40, 240, True),
    ]
    assert (answer.count, answer.with_references, answer.all_with_references) == (41, 40, 240)
    assert "40 of 41 records" in " ".join(answer.notices)
    assert {p.year for p in answer.recent_papers} == {2020} and [p.pmid for p in answer.reviews] == [100]


def test_citations_follow_revisions_and_deletions(sailing):
    add(sailing, [article(101, "Seasickness again", in_data=reference_list(MISSING))], deleted=[102, METHOD])
    answer = medsift.overview(sailing, "seasickness")
    assert [(p.pmid, p.cited_here) for p in answer.key_papers] == [(CLASSIC, 18), (MISSING, 9)]
    hits = medsift.search(sailing, "seasickness", sort="cited").results
    assert [(hit.pmid, hit.cited_by) for hit in hits[:2]] == [(CLASSIC, 18), (SAILING[-1], 0)]
    ranked = medsift.rank(sailing, [103], limit=None).results
    assert (
        {each.pmid: each.cited_by for each in ranked}[CLASSIC]
        == medsift.show(sailing, CLASSIC).cited_by
        == 18
    )


def test_subtopics_have_names_trends_and_every_record(sailing):
    answer = medsift.overview(sailing, examples=SAILING)
    assert sorted((s.name.lower().split("; ")[0], s.trend, sorted(s.pmids)) for s in answer.subtopics) == [
        ("ginger root", "falling", SAILING[:20]),
        ("virtual reality headsets", "rising", SAILING[20:]),
    ]
    assert [(t.term, t.earlier, t.recent) for t in answer.rising_terms] == [
        ("Virtual reality headsets", 0, 1)
    ]
    assert [(y.year, y.count, y.share) for y in answer.years] == [(2000, 20, 20 / 222), (2020, 20, 1)]


def test_namesakes_with_no_coauthor_in_common_are_no_leader(sailing):
    assert [(a.label, a.count) for a in medsift.overview(sailing, "seasickness").authors] == [
        ("Lind J", 20),
        ("Okafor N", 20),
    ]


def test_four_real_subjects_fall_apart(real_library):
    queries = ["epilepsy[ti]", "melanoma[ti]", "soil[ti]", "covid[ti] AND vaccin*[ti]"]
    subject_of = {p: q for q in queries for p in matching_pmids(real_library.snapshot(), q).tolist()}
    groups = [
        [subject_of[p] for p in s.pmids]
        for s in medsift.overview(real_library, examples=subject_of).subtopics
    ]
    assert sum(max(map(group.count, queries)) for group in groups) > 0.9 * len(subject_of)


def test_a_large_set_is_sampled_and_says_so_but_its_counts_equal_their_links(real_library):
    snapshot, answer = real_library.snapshot(), medsift.overview(real_library, "patients")
    assert answer.sampled == field.SAMPLE < answer.count == count(snapshot, "patients")
    assert f"random sample of 5,000 of these {answer.count:,}" in " ".join(answer.notices)
    assert sum(each.size for each in answer.subtopics) == pytest.approx(answer.count, rel=0.02)
    for values in (answer.years, answer.authors, answer.journals):
        assert values and [v.count for v in values] == [
            count(snapshot, f"patients AND {v.clause}") for v in values
        ]
    assert all(count(snapshot, f"patients AND {each.clause}") for each in answer.rising_terms)
    assert answer.rising_terms[0].term == "COVID-19"


def test_a_topic_a_ranking_and_a_query_within_them(subjects):
    import_papers(subjects, 1, "Base", outside_paper(1))
    medsift.judge(subjects, 1, [GOUT[0], 1_000_000_000], "relevant")
    answer = medsift.overview(subjects, topic="Asthma")
    assert answer.count == 3 and "(1) are left out" in answer.notices[0]
    assert medsift.overview(subjects, "gout", topic="Asthma").count == 1
    ranked = medsift.overview(subjects, examples=[ASTHMA[0], 7], ranked=30)
    assert (ranked.count, [a.count for a in ranked.authors]) == (30, [30]) and ": 7." in ranked.notices[0]
    for options in ({}, {"query": " "}, {"query": "gout", "ranked": 5}):
        with pytest.raises(medsift.UserError, match="topic"):
            medsift.overview(subjects, **options)


@pytest.mark.parametrize("size", [0, 1, 2, 7])
def test_few_alike_or_undated_records_have_an_overview(tmp_path, size):
    papers = [article(1, "Other"), *(article(n + 2, "Tides", date="") for n in range(size))]
    answer = medsift.overview(library_of(tmp_path / "data", papers), "tides")
    assert (answer.count, answer.subtopics, answer.years, answer.key_papers) == (size, [], [], [])


def test_genes_drugs_and_diseases_are_counted(named):
    answer = medsift.overview(named, examples=[PAPER, *ASTHMA[:3]])
    assert {each.name for each in answer.genes} == {"CYP2A6", "BRAF", "IL6"}
    assert [(each.name, each.count) for each in answer.drugs + answer.diseases[:1]] == [
        ("Aspirin", 1),
        ("Asthma", 4),
    ]


def test_phrases_are_whole_and_written_as_titles_write_them():
    inside = [f"{word} Anti-HBs in quality of life (author's transl)" for word in ("Low", "A", "The")]
    inside += ["On anti-HBs, and vitamin A.", "Why anti-HBs needs vitamin A"]
    titles, choice = Titles([*inside, *["Tides"] * 9]), np.arange(14) < 5
    assert [each.text for each in titles.distinctive(choice, ~choice)] == ["anti-HBs", "vitamin A"]


def test_the_command_prints_every_part_and_saves_the_plots(sailing, tmp_path):
    words = ["overview", "seasickness", "--plots", tmp_path / "plots", "--data", sailing.path]
    printed = CliRunner().invoke(build_app(), list(map(str, words)), catch_exceptions=False)
    assert all(part in printed.stdout for part in ("(not in the index)", "inger root", "Okafor N", "2020"))
    assert "reference lists" in printed.stderr
    plots = {path.name: etree.parse(path) for path in (tmp_path / "plots").iterdir()}
    assert set(plots) == {"years.svg", "share.svg", "map.svg"}
    assert len(plots["map.svg"].findall(".//{*}circle")) == 2


def test_no_erratum_is_a_recent_paper_and_one_busy_year_has_no_trends(real_library):
    answer = medsift.overview(real_library, "covid-19")
    papers = medsift.show_many(real_library, [paper.pmid for paper in answer.recent_papers]).results
    assert len(papers) == 5 and not any("Published Erratum" in each.publication_types for each in papers)
    assert answer.recent_from is None and {each.trend for each in answer.subtopics} == {None}
