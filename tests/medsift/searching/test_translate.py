import pytest

from medsift.library import Library
from medsift.references.export import pubmed_query_link
from medsift.searching.translate import translate
from tests.support.browser import client_for
from tests.support.mesh import with_mesh
from tests.support.records import article, library_of

STRATEGY = "1. (hip adj2 pain*).tw.\n\n2. h?emorrhag*.ti.\n3. 1 not 2"


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    titles = ["Hip pain", "Pain that is far from the hip", "Haemorrhage and hip pain", "Hemorrhagic shock"]
    records = [article(pmid, title) for pmid, title in enumerate(titles, 1)]
    return library_of(tmp_path_factory.mktemp("translate") / "data", records)


def test_hits_and_examples_gained_and_lost(papers):
    answer = translate(papers, STRATEGY, "pubmed", examples=[1, 2])
    assert answer.query == "#1 hip[tiab] AND pain*[tiab]\n#2 haemorrhag*[ti] OR hemorrhag*[ti]\n#3 #1 NOT #2"
    assert [(line.original_hits, line.hits) for line in answer.lines] == [(2, 3), (2, 2), (1, 2)]
    change = answer.comparison
    assert (change.gained_pmids, change.lost, change.examples_gained, change.examples_lost) == (
        [2],
        0,
        [2],
        [],
    )
    [notice] = [notice for notice in answer.notices if "AND" in notice.message]
    assert (notice.line, STRATEGY[notice.position : notice.end]) == (1, "(hip adj2 pain*).tw.")


def test_a_loss_is_reported(papers):
    change = translate(papers, "hip[ti] NOT hip[ti] OR 2:3[pmid]", "ovid", examples=[2]).comparison
    assert (change.lost_pmids, change.examples_lost, change.translated_hits) == ([3, 2], [2], 0)


def test_it_needs_no_records(tmp_path):
    answer = translate(Library(tmp_path), "wheez*[ti] AND humans[Filter]", "ovid")
    assert (answer.query, answer.comparison) == ("wheez*.ti. and exp humans/", None)


def test_over_http(papers):
    client = client_for(papers)
    answer = client.post("/api/translate", json={"query": STRATEGY, "to": "scopus"}).json()
    assert answer["query"] == translate(papers, STRATEGY, "scopus").query
    assert "wos" in client.post("/api/translate", json={"query": "a", "to": "web"}).json()["error"]


def test_pubmed_gets_a_headings_own_name(library):
    with_mesh(library)
    answer = translate(library, "exp Heart Attack/th", "pubmed")
    assert answer.query == '"Myocardial Infarction/therapy"[mh]'
    assert any("own name" in notice.message for notice in answer.notices)
    assert "Myocardial" in pubmed_query_link(library, "heart attack[mh]")
