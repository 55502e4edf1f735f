"""What Ovid's fields find, where PubMed's nearest tag finds something else."""

import pytest

from indexer.query import parse
from indexer.search.hits import matching_pmids
from tests.support.records import article, library_of

CASE_REPORT = (
    '<PublicationTypeList><PublicationType UI="D002363">Case Reports</PublicationType></PublicationTypeList>'
)


def keyword(text):
    return f"<KeywordList><Keyword>{text}</Keyword></KeywordList>"


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    records = [
        article(1, "Gout: a case report", in_citation=keyword("Cancer")),
        article(2, "Gout in a child", in_article=CASE_REPORT, in_citation=keyword("breast cancer")),
        article(3, "The risk of developing gout"),
        article(4, "The risk for developing gout"),
        article(5, "The risk in developing countries"),
        article(6, "Cancer of the breast"),
        article(7, "Cancer and the breast"),
        article(8, "Cancer in the breast of type 2"),
    ]
    return library_of(tmp_path_factory.mktemp("ovid"), records).snapshot()


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("case report*.mp.", [1]),
        ("case report*[tw]", [1, 2]),
        ("case reports.hw.", []),
        ("case reports.pt.", [2]),
        ("cancer.kw.", [1]),
        ("cancer.kf.", [1, 2]),
        ("cancer*.kw.", [1, 2]),
        ("risk for developing.tw.", [3, 4]),
        ("(risk of developing adj2 gout).ti.", [3, 4]),
        ("risk in developing.tw.", [5]),
        ("cancer of the breast.tw.", [6, 7]),
        ("of the breast.tw.", [6, 7]),
        ("countries. mp.", [5]),
        ("(type adj 2).tw.", [8]),
        ('"risk for developing"[tiab]', [4]),
        ("gout.ti. and 2020.dp.", [1, 2, 3, 4]),
    ],
)
def test_hits(snapshot, query, found):
    assert matching_pmids(snapshot, query).tolist() == found


@pytest.mark.parametrize("query", ["gout.fx.", "gout.ox.", "gout.px.", "gout.rx.", "gout.sy.", "2020*.up."])
def test_a_field_that_is_only_near_is_marked(query):
    assert any("was searched as" in notice.message for notice in parse(query).notices)


@pytest.mark.parametrize("name", ["reviews", "therapy", "diagnosis", "prognosis"])
def test_a_balanced_filter_says_what_it_searched(name):
    parsed = parse(f'1 gout.ti.\n2 limit 1 to "{name} (best balance of sensitivity and specificity)"')
    assert any("McMaster" in notice.message for notice in parsed.notices)
