import json

import pytest
from typer.testing import CliRunner

from indexer.errors import UserError
from medsift.cli.references import app
from medsift.ranking.citations import citations, record_citations
from tests.support.browser import client_for
from tests.support.records import article, library_of, pmids_of


def citing(pmid, title, *cited):
    identifier = (
        '<Reference><ArticleIdList><ArticleId IdType="pubmed">{}</ArticleId></ArticleIdList></Reference>'
    )
    return article(
        pmid, title, in_data=f"<ReferenceList>{''.join(map(identifier.format, cited))}</ReferenceList>"
    )


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    return library_of(
        tmp_path_factory.mktemp("citations") / "data",
        [
            article(1, "Tables of logarithms."),
            article(2, "Seasickness among ferry passengers."),
            citing(10, "Seasickness in ferry crews.", 1, 99, 2, 11),
            article(11, "Ginger against seasickness on a ferry."),
            citing(20, "Preventing seasickness in crews.", 10, 11, 98),
            citing(21, "Harbour dredging.", 10),
            *(article(pmid, f"Tides of coast {pmid}.") for pmid in range(30, 50)),
        ],
    )


def test_both_directions_are_ranked_and_what_is_lacking_is_said(papers):
    assert pmids_of(citations(papers, [10, 11], direction="backward")) == [2, 1]
    assert pmids_of(citations(papers, [10, 11], direction="forward")) == [20, 21]
    answer = citations(papers, [10, 11])
    assert {(r.pmid, r.cited_by, r.cites) for r in answer.results} == {
        (1, 1, 0),
        (2, 1, 0),
        (20, 0, 2),
        (21, 0, 1),
    }
    assert (answer.studies, answer.with_references, answer.not_indexed) == (2, 1, [99])
    assert "1 of 2" in answer.notices[0]


def test_a_limit_is_reported_and_irrelevant_examples_are_not_found_again(papers):
    answer = citations(papers, [10, 11], irrelevant=[21], limit=2)
    assert (sorted(pmids_of(answer)), answer.count) == ([2, 20], 3)
    assert "first 2 of 3" in answer.notices[-1]


def test_an_example_that_the_index_lacks_can_still_be_cited(papers):
    answer = citations(papers, [98])
    assert (pmids_of(answer), answer.missing) == ([20], [98])


def test_no_citations_and_no_examples(papers):
    assert citations(papers, [30]).results == []
    with pytest.raises(UserError, match="at least one"):
        citations(papers)


def test_the_command_and_the_api_give_the_same(papers):
    arguments = [
        "citations",
        "--examples",
        "-",
        "--direction",
        "forward",
        "--format",
        "json",
        "--data",
        papers.path,
    ]
    printed = json.loads(CliRunner().invoke(app, list(map(str, arguments)), input="10\n11").stdout)
    assert [result["pmid"] for result in printed["results"]] == [20, 21]
    request = {"examples": [10, 11], "direction": "forward"}
    assert client_for(papers).post("/api/citations", json=request).json() == printed


def test_one_records_citations(papers):
    found = record_citations(papers.snapshot(), 10)
    assert ([r.pmid for r in found.references], found.not_indexed) == ([1, 2, 11], [99])
    assert ([r.pmid for r in found.citing], found.citing_count) == ([21, 20], 2)
    assert not record_citations(papers.snapshot(), 11).has_reference_list
