"""A ranking follows what the examples mean: their names, their synonyms and their references."""

import pytest

from indexer.pmids import is_member
from indexer.search.hits import matching_pmids
from medsift.ranking.rank import explain, rank
from ranker.models.model import Part
from ranker.questions.question import read_question
from tests.support.mesh import with_mesh
from tests.support.records import article, library_of, pmids_of, reference_list

FILLING = [article(n, f"Soil sample {n}00", "Nitrogen in the fields.") for n in range(100, 200)]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("type 1 diabetes", '"type 1"[tiab] OR "type i"[tiab]'),
        ("hepatitis C", '"hepatitis c"[tiab]'),
        ("vitamin a", '"vitamin a"[tw]'),
        ("IL-6", '"il 6"[tiab] OR il6[tiab] OR "interleukin 6"[tiab]'),
    ],
)
def test_a_label_tells_a_name_from_its_fellows(real_library, text, meant):
    having = matching_pmids(real_library.snapshot(), meant)
    assert set(pmids_of(rank(real_library, texts=[text], limit=10))) <= set(having.tolist())


def test_papers_on_type_1_diabetes_lead_to_more_of_them(real_library):
    snapshot = real_library.snapshot()
    examples = snapshot.sample(3, among=matching_pmids(snapshot, '"type 1 diabetes"[ti]'))
    meant = matching_pmids(snapshot, '"type 1"[tiab] AND diabet*[tiab]')
    assert len(set(pmids_of(rank(real_library, examples, limit=10))) & set(meant.tolist())) >= 7


def test_the_scan_itself_tells_labels_apart(tmp_path):
    kinds = [article(n, f"Hepatitis {'BC'[n % 2]} in prisons") for n in range(1, 21)]
    library = library_of(tmp_path / "data", kinds + FILLING)
    assert set(pmids_of(rank(library, [1, 3], second_stage=False, limit=8))) == set(range(5, 21, 2))


def test_a_question_finds_synonyms_and_other_forms(tmp_path):
    articles = [
        article(1, "Myocardial infarction in athletes"),
        article(2, "Panic attack in athletes"),
        article(3, "Heart size in athletes"),
        article(4, "Chest pain in athletes", mesh=["Myocardial Infarction"]),
        article(5, "Prevention of falls"),
    ]
    library = with_mesh(library_of(tmp_path / "data", articles + FILLING))
    assert pmids_of(rank(library, texts=["heart attack"], limit=2)) == [1, 4]
    assert pmids_of(rank(library, texts=["preventing"], limit=1)) == [5]
    assert explain(library, 1, texts=["heart attack"]).reasons[0].term == "myocardial infarction"


def test_an_abbreviation_finds_what_the_records_mean_by_it(real_library):
    [term] = read_question(real_library.snapshot(), "COPD")
    assert "chronic obstructive pulmonary disease" in term.wordings


def test_shared_references_count_and_a_record_with_no_list_loses_nothing(tmp_path):
    def paper(pmid, *cited):
        return article(pmid, "Gout flares", "Urate crystals.", in_data=reference_list(*cited))

    sharing, others = [paper(n, 901, 902, 903) for n in (1, 2, 3)], [paper(n, n + 950) for n in (4, 5, 6)]
    library = library_of(tmp_path / "data", [*sharing, *others, paper(7), *FILLING])
    order = pmids_of(rank(library, [1], limit=6))
    assert set(order[:2]) == {2, 3} and order[2] == 7
    for pmid, part in ((2, Part.REFERENCES), (7, Part.NO_REFERENCES)):
        assert part.term in [reason.term for reason in explain(library, pmid, [1]).reasons]


def test_keywords_and_reasons_are_whole_names_once_each(real_library):
    snapshot = real_library.snapshot()
    about = matching_pmids(snapshot, '"short chain fatty acids"[tiab]')
    examples = snapshot.sample(5, among=about)
    answer = rank(real_library, examples, limit=20)
    best = next(pmid for pmid in pmids_of(answer) if is_member([pmid], about)[0])
    for named in (answer.keywords, explain(real_library, best, examples).reasons):
        terms = [each.term.lower().replace("-", " ") for each in named]
        assert terms.count("short chain fatty acids") == 1 and "scfas" not in terms
    assert not {"short", "chain", "studies", "effect"} & {keyword.term for keyword in answer.keywords}
    [keyword] = [each for each in answer.keywords if each.term.startswith("short")]
    assert (keyword.examples, keyword.records, keyword.is_exact) == (5, len(about) - 5, True)


def test_a_reason_does_not_name_a_sibling_that_the_examples_lack(tmp_path):
    examples = [article(n, f"Hepatitis A in {place}") for n, place in enumerate(("Oslo", "Lima", "Rome"), 1)]
    library = library_of(tmp_path / "data", [*examples, article(4, "Hepatitis B"), *FILLING])
    assert explain(library, 4, [1, 2, 3], second_stage=False).reasons[0].term == "hepatitis"
