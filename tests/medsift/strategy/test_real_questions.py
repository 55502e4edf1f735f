"""Questions and published strategies, on real records with the real MeSH."""

import difflib
import re
import shutil

import orjson
import pytest

import medsift
from indexer.errors import UserError
from medsift.library import Library


@pytest.fixture(scope="module")
def with_real_mesh(real_library, shared, tmp_path_factory):
    library = Library(shutil.copytree(real_library.path, tmp_path_factory.mktemp("real") / "data"))
    medsift.load_mesh(library, [shared / "data/mesh/descriptors.xml.gz"])
    return library


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Hepatitis B vaccination", "+population: Hepatitis B | +intervention: vaccination"),
        (
            "In adults with non-small cell lung cancer, do PD-1 inhibitors improve survival compared with "
            "chemotherapy?",
            "-population: adults | +population: non-small cell lung cancer | +intervention: PD-1 inhibitors"
            " | -outcome: survival | -comparator: chemotherapy",
        ),
        (
            "Hip or knee replacement in obese patients",
            "+intervention: Hip replacement or knee replacement | +population: obese patients",
        ),
        (
            "Prognostic value of troponin in older people: a qualitative synthesis",
            "-outcome: Prognostic value | +intervention: troponin | +population: older people"
            " | -design: qualitative synthesis",
        ),
        ("The effect of yoga on blood pressure", "+intervention: yoga | +outcome: blood pressure"),
        (
            "Accuracy of ultrasound versus MRI for appendicitis",
            "-design: Accuracy | +intervention: ultrasound or MRI | +population: appendicitis",
        ),
        (
            "P: sepsis I: vitamin C C: placebo O: mortality",
            "+population: sepsis | +intervention: vitamin C | -comparator: placebo | -outcome: mortality",
        ),
    ],
)
def test_each_concept_gets_its_role(with_real_mesh, question, expected):
    concepts = medsift.write_strategy(with_real_mesh, question=question).concepts
    assert " | ".join(f"{'-+'[c.searched]}{c.role}: {c.text}" for c in concepts) == expected
    assert all(each.searched or each.reason for each in concepts)


@pytest.mark.parametrize(
    ("concept", "wanted", "unwanted"),
    [
        ("hepatitis B", ['"Hepatitis B"[mh]'], ["hepatitis c", "hepatitis[tiab]"]),
        ("vitamin a", ['"Vitamin A"[mh]', '"vitamin a"'], ["vitamin d", "vitamin[tiab]"]),
        ("type 1 diabetes", ["Type 1", "iddm"], ["type 2", "niddm"]),
        ("older adults", ["Aged[mh]", "elderly", "geriatr"], ["aged[tiab]"]),
        ("lung cancer", ["Lung Neoplasms", "nsclc"], []),
        ("immune checkpoint inhibitors", ["nivolumab", "pembrolizumab", '"pd 1"'], ["cisplatin"]),
        ("tendon tears", ["Tendons[mh]"], ["Tears[mh]"]),
        ("kidney failure", ["renal failure"], ["heart"]),
        ("laparoscopic", ["Laparoscopy[mh]"], ["Laparoscopes"]),
        ("dry mouth", ['"dry mouth'], ["teeth", "enamel"]),
        ("cirrhosis", ['"Liver Cirrhosis"[mh]'], []),
        ("fractures", ['"Fractures, Bone"[mh]'], []),
        ("lactates", ["lactate"], ["lactat*", "lactation"]),
    ],
)
def test_even_a_broad_block_keeps_to_its_concept(with_real_mesh, concept, wanted, unwanted):
    query = medsift.write_strategy(with_real_mesh, concepts=[f"population: {concept}"], width="broad").query
    assert [term for term in wanted if term not in query] == []
    assert [term for term in unwanted if re.search(rf'(^|OR |\()"?{re.escape(term)}', query)] == []


def test_a_qualifier_that_is_not_searched_for_is_named(with_real_mesh):
    concepts = medsift.write_strategy(
        with_real_mesh, question="Laparoscopy for advanced ovarian cancer"
    ).concepts
    assert concepts[1].reason == "A hit need not say “advanced”."


def test_the_main_word_of_a_name_is_suggested_where_the_examples_need_it(with_real_mesh):
    examples = medsift.search(with_real_mesh, "lithium[ti] NOT carbonate[tw]", limit=10).results
    query = '"lithium carbonate"[tiab] NOT rats[mh]'
    answer = medsift.check_strategy(with_real_mesh, query, [each.pmid for each in examples])
    assert (answer.suggestions[0].clause, answer.exclusions) == ("lithium[tiab]", ["rats[mh]"])


def test_each_edit_of_a_published_strategy_changes_one_line(with_real_mesh, shared):
    examples, edits = medsift.search(with_real_mesh, "cancer[ti] AND diagnos*[ti]", limit=10).results, 0
    for row in (shared / "data/queries/ovid.jsonl").read_bytes().splitlines()[::4]:
        query = orjson.loads(row)["query"]
        try:
            answer = medsift.check_strategy(with_real_mesh, query, [each.pmid for each in examples])
        except UserError:  # some have slips
            continue
        for edit in [*answer.suggestions, *answer.noise, *(c for b in answer.blocks for c in b.changes)]:
            marks = [line[0] for line in difflib.ndiff(query.splitlines(), edit.query.splitlines())]
            assert (marks.count("-"), marks.count("+")) == (1, 1)
            edits += 1
        assert all(each.line < answer.lines[-1].number for each in answer.suggestions)
    assert edits > 30
