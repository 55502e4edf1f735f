"""A search in plain words: its first page, the closest papers, and what else the user may have meant."""

import pytest

from indexer.search.hits import matching_pmids
from medsift.exporting.export import search_entries
from medsift.searching.search import search, search_pmids
from tests.support.records import article, library_of, pmids_of

QUESTION = "Does taking vitamin D supplements protect elderly people from catching covid?"


def closest(answer):
    return [hit.pmid for hit in answer.closest]


def test_a_question_without_hits_gets_the_closest_papers(real_library):
    answer = search(real_library, QUESTION, limit=10)
    assert (answer.count, answer.results, len(answer.closest)) == (0, [], 10)
    about = matching_pmids(real_library.snapshot(), '"vitamin d"[tiab]')
    assert set(closest(answer)) <= set(about.tolist())
    assert any("covid" in hit.title.lower() for hit in answer.closest)


@pytest.mark.parametrize(
    ("question", "meant"),
    [
        ("Is aspirin or the heparin for stroke?", "(aspirin OR heparin) AND stroke"),
        ("Do rats or mice or dogs have insulin?", "(rats OR mice OR dogs) AND insulin"),
        ("Do patients not respond to insulin?", "patients AND not[all] AND respond AND insulin"),
    ],
)
def test_in_a_question_or_and_not_are_english(real_library, question, meant):
    snapshot = real_library.snapshot()
    assert matching_pmids(snapshot, question).tolist() == matching_pmids(snapshot, meant).tolist() != []


def test_the_closest_papers_fill_the_first_page_and_are_no_hits(real_library):
    query = "ivermectin covid trial"
    hits = matching_pmids(real_library.snapshot(), query).tolist()
    answer = search(real_library, query, limit=25)
    assert 0 < answer.count == len(hits) < 25 and sorted(pmids_of(answer)) == hits
    assert len({*hits, *closest(answer)}) == 25
    assert search(real_library, query, limit=25, offset=25).closest == []
    assert sorted(search_pmids(real_library, query).pmids.tolist()) == hits


@pytest.mark.parametrize(
    "query",
    ["ivermectin[tiab] covid trial", "ivermectin AND trial", '"ivermectin trial"', "ivermect* covid trial"],
)
def test_tags_and_operators_get_only_their_hits(real_library, query):
    answer = search(real_library, query, limit=50)
    assert answer.count < 50 and answer.closest == []


def test_pages_pmids_and_exports_agree_on_the_order(real_library):
    query = "lung cancer"
    every = search_pmids(real_library, query).pmids.tolist()
    assert len(every) > 150 and sorted(every) == matching_pmids(real_library.snapshot(), query).tolist()
    paged = [pmids_of(search(real_library, query, limit=30, offset=start)) for start in range(0, 150, 30)]
    assert [pmid for page in paged for pmid in page] == every[:150]
    assert [entry.pmid for entry in search_entries(real_library, query)] == every


def test_a_pasted_title_finds_its_paper_first(real_library):
    snapshot = real_library.snapshot()
    titled = matching_pmids(snapshot, "covid[ti] NOT (or[ti] OR not[ti]) AND hasabstract")
    for record in snapshot.records(snapshot.sample(8, among=titled)):
        assert search(real_library, record.title).results[0].title == record.title


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("diabtes", "diabetes"),
        ("Alzhiemer disease", "Alzheimer disease"),
        ("pnuemonia[ti] AND childrn", "pneumonia[ti] AND children"),
        ("diabetes", None),
        ("BRCA7", None),
        ("eliquis", None),
        ("diabtes[au]", None),
        ("qzxqzxqzx", None),
    ],
)
def test_did_you_mean(real_library, typed, meant):
    assert search(real_library, typed).suggestion == meant


def test_a_misspelt_search_shows_the_papers_of_the_corrected_one(real_library):
    answer = search(real_library, "schizofrenia", limit=5)
    assert (answer.count, answer.suggestion) == (0, "schizophrenia")
    assert ["schizophrenia" in hit.title.lower() for hit in answer.closest] == [True] * 5


@pytest.mark.parametrize(
    ("query", "name"),
    [("COPD", "chronic obstructive pulmonary disease"), ("hepatocellular carcinoma", "HCC"), ("IL6", "il 6")],
)
def test_another_name_is_offered_with_what_it_adds(real_library, query, name):
    answer = search(real_library, query)
    [offered] = [each for each in answer.alternatives if name in each.names]
    assert search(real_library, offered.query).count == answer.count + offered.adds > answer.count


@pytest.fixture(scope="module")
def variants(tmp_path_factory):
    titles = [
        "Irinotecan and UGT1A1*28",
        "Irinotecan and UGT1A1*6 in 28 children",
        "Abacavir and HLA-B*57:01",
        "Abacavir and HLA-B*5701",
        "Allopurinol and HLA-B*58:01",
        "BRAF V600E in melanoma",
        "BRAF p.Val600Glu in colon cancer",
        "BRAF p.V600K in melanoma",
    ]
    folder = tmp_path_factory.mktemp("variants") / "data"
    return library_of(folder, [article(pmid, title) for pmid, title in enumerate(titles, 1)])


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ("UGT1A1*28", [1]),
        ("ugt1a1*28[ti] AND irinotecan", [1]),
        ("HLA-B*57:01", [3, 4]),
        ("p.V600E", [6, 7]),
        ("melanoma with BRAF p.V600E", [6]),
    ],
)
def test_alleles_and_variants_find_their_papers(variants, query, hits):
    answer = search(variants, query)
    assert sorted(pmids_of(answer)) == hits
    assert any("PubMed" in notice.message for notice in answer.notices)
