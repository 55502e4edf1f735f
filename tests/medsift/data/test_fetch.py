import re

import pytest
from lxml import etree

import medsift
from indexer.errors import UserError
from indexer.nlm.eutils import FETCH_BATCH
from indexer.progress import Cancelled
from indexer.records.pubmed_xml import read_pubmed_xml
from medsift.cli.main import main
from medsift.data import fetch as fetch_module
from medsift.data.fetch import fetch
from medsift.data.requests import MAX_FETCHED
from medsift.library import Library
from tests.support.records import add, article, library_of


@pytest.fixture
def library(tmp_path):
    library = library_of(tmp_path / "data", [article(1), article(2)])
    add(library, deleted=[2])
    return library


def asked(nlm):
    return [int(pmid) for _, _, form, _ in nlm.requests if "id" in form for pmid in form["id"].split(",")]


def test_only_missing_records_are_asked_for_and_every_pmid_is_accounted_for(nlm, library):
    nlm.records = {3: article(3, "Fetched")}
    report = fetch(library, [4, 3, 2, 1, 3])
    assert report.summary == "Added 1 of 4; 1 already in the index; 1 not given by PubMed; 1 deleted by NLM."
    assert (report.missing, report.deleted, asked(nlm)) == ([4], [2], [3, 4])
    assert library.snapshot().record(3).title == "Fetched"
    assert library.snapshot().arrivals(0).tolist() == []
    assert list(library.folder.scratch.iterdir()) == []


def test_real_replies_are_stored_as_index_would_store_them(nlm, shared, tmp_path):
    expected = {}
    for path in sorted((shared / "data/nlm/efetch").glob("pubmed?.xml")):
        expected |= {record.pmid: record for record in read_pubmed_xml(path)}
        for entry in etree.parse(path).getroot():
            nlm.records[int(entry.findtext("*/PMID"))] = etree.tostring(entry, encoding="unicode")
    library = Library(tmp_path / "data")
    assert fetch(library, expected).added == len(expected) > 5
    assert list(library.snapshot().records(list(expected))) == list(expected.values())


def test_a_failure_keeps_what_came_and_the_same_call_resumes(nlm, library, monkeypatch):
    monkeypatch.setattr(fetch_module, "_RECORDS_A_FILE", 2 * FETCH_BATCH)
    wanted = range(100, 100 + 4 * FETCH_BATCH)
    nlm.records = {pmid: article(pmid) for pmid in wanted}
    nlm.misbehave("efetch.fcgi", None, "cut", None, None, 403)
    with pytest.raises(UserError, match="403"):
        fetch(library, wanted)
    nlm.requests.clear()
    report = fetch(library, wanted)
    assert (report.present, report.added, asked(nlm)) == (
        3 * FETCH_BATCH,
        FETCH_BATCH,
        list(wanted[-FETCH_BATCH:]),
    )


def test_a_search_past_the_cap_is_asked_for_in_full(nlm, library):
    nlm.hits = {pmid: f"{1900 + pmid % 126}/06/15" for pmid in range(10, 10_500)}
    nlm.records = {10: article(10), 10_499: article(10_499)}
    nlm.search_extra = "<QueryTranslation>asthma[All Fields]</QueryTranslation>"
    report = fetch(library, query="asthma")
    assert (report.added, asked(nlm)) == (2, list(nlm.hits))
    assert report.notices == ["PubMed searched for: asthma[All Fields]"]


def test_a_search_that_lists_fewer_than_it_counts_says_so(nlm, library):
    nlm.misbehave(
        "esearch.fcgi", b"<eSearchResult><Count>3</Count><IdList><Id>1</Id></IdList></eSearchResult>"
    )
    assert fetch(library, query="asthma").notices == ["PubMed counted 3 records, but listed only 1."]


def test_too_broad_a_search_is_refused_after_one_request(nlm, library):
    nlm.misbehave("esearch.fcgi", b"<eSearchResult><Count>%d</Count></eSearchResult>" % (MAX_FETCHED + 1))
    with pytest.raises(UserError, match="medsift update"):
        fetch(library, query="cancer")
    assert len(nlm.requests) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either"),
        (["3", "--query", "asthma"], "either"),
        (["PMC123"], "not a PMID"),
        (["0"], "not a PMID"),
    ],
)
def test_a_bad_request_is_one_line_and_asks_nothing(nlm, capsys, arguments, message):
    with pytest.raises(SystemExit, match="1"):
        main(["fetch", *arguments])
    assert re.fullmatch(f"medsift: .*{message}.*\n", capsys.readouterr().err)
    assert nlm.requests == []


def test_the_command_lists_what_did_not_come(nlm, library, capsys, tmp_path):
    nlm.records = {3: article(3), 5: article(5)}
    (tmp_path / "more.txt").write_text("5\n6\n")
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "fetch",
                "3,4",
                "--examples",
                str(tmp_path / "more.txt"),
                "--data",
                str(library.path),
                "--format",
                "pmid",
            ]
        )
    assert capsys.readouterr().out == "4\n6\n"
    assert library.snapshot().pmids().tolist() == [1, 3, 5]


@pytest.mark.parametrize("stop", [Cancelled, KeyboardInterrupt])
def test_a_stopped_fetch_keeps_what_came(nlm, library, stop):
    wanted = range(100, 100 + 3 * FETCH_BATCH)
    nlm.records = {pmid: article(pmid) for pmid in wanted}

    class StopsAfterTwoReplies:
        def update(self, done, total=None, note=""):
            if done >= 2 * FETCH_BATCH:
                raise stop

    with pytest.raises(stop):
        fetch(library, wanted, progress=StopsAfterTwoReplies())
    assert library.snapshot().pmids().tolist() == [1, *wanted[: 2 * FETCH_BATCH]]


def test_a_topic_gets_the_records_that_it_lacks(nlm, library, capsys):
    nlm.records = {7: article(7), 8: article(8)}
    medsift.create_topic(library, "Review")
    medsift.judge(library, "Review", [1, 7], "relevant")
    medsift.judge(library, "Review", [8], "irrelevant")
    with pytest.raises(SystemExit, match="0"):
        main(["fetch", "--topic", "Review", "--data", str(library.path)])
    assert (capsys.readouterr().out, asked(nlm)) == ("Added 2 of 3; 1 already in the index.\n", [7, 8])


def test_the_records_of_a_citation_chase_get_their_titles_by_a_fetch(nlm, library):
    cited = '<Reference><ArticleIdList><ArticleId IdType="pubmed">{}</ArticleId></ArticleIdList></Reference>'
    references = "".join(map(cited.format, (1, 7, 8, 9)))
    add(library, [article(5, in_data=f"<ReferenceList>{references}</ReferenceList>")])
    nlm.records = {7: article(7, "Zinc in gout", "An abstract."), 8: article(8, "Urate")}
    medsift.create_topic(library, "Review")
    medsift.judge(library, "Review", [5], "relevant")
    assert medsift.chase_citations(library, "Review").not_indexed == [7, 8, 9]

    def titles():
        return {each.id: each.title for each in medsift.next_records(library, "Review").results}

    assert titles() == {1: "A title", 7: "[No title]", 8: "[No title]", 9: "[No title]"}
    fetch(library, topic="Review")
    assert asked(nlm) == [7, 8, 9]
    assert titles() == {1: "A title", 7: "Zinc in gout", 8: "Urate", 9: "[No title]"}
