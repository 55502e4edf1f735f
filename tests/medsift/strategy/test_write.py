import pytest

from indexer.errors import UserError
from indexer.query import parse
from indexer.search import hits
from medsift.strategy.write import write_strategy
from ranker.strategy.corpus import Corpus
from tests.support.records import article, library_of
from tests.support.strategy import EXAMPLES, NOISE, RELEVANT


def found_by(library, query):
    return set(hits.matching_pmids(library.snapshot(), query).tolist())


def blocks_of(version):
    return {block.name: {term.clause for term in block.terms} for block in version.blocks}


def test_blocks_are_named_concepts_that_reach_past_the_examples(review):
    answer = write_strategy(review, [*EXAMPLES, 7])
    balanced = answer.versions[1]
    assert blocks_of(balanced) == {
        "Asthma": {"Asthma[mh]", "asthma*[tiab]"},
        "Antiplatelets": {
            '"Platelet Aggregation Inhibitors"[mh]',
            '"Platelet Aggregation Inhibitors"[pa]',
            "antiplatelet*[tiab]",
            "aspirin*[tiab]",  # by MeSH's pharmacological action
            "ticagrelor[tiab]",  # by its stem
            "clopidogrel[tiab]",
            "prasugrel[tiab]",
        },
    }
    assert (answer.query, answer.missing) == (balanced.query, [7])
    assert found_by(review, answer.query) >= set(RELEVANT)
    assert balanced.held_out is None


def test_without_mesh_it_says_so_and_still_has_stems_and_the_records_headings(review_without_mesh):
    answer = write_strategy(review_without_mesh, EXAMPLES)
    blocks = blocks_of(answer.versions[1])
    assert blocks["Asthma"] == {"Asthma[mh]", "asthma*[tiab]"}
    assert {"ticagrelor[tiab]", "clopidogrel[tiab]"} <= blocks["Antiplatelets"]
    assert any(notice.startswith("MeSH is not loaded") for notice in answer.notices)


@pytest.mark.parametrize("subject", ["hypertension[ti]", "covid[ti]", "liver[ti] AND rats[mh]"])
def test_versions_of_real_topics_are_valid_nested_and_counted_truly(real_library, subject):
    snapshot = real_library.snapshot()
    examples = snapshot.sample(6, among=hits.matching_pmids(snapshot, subject))
    versions = write_strategy(real_library, examples).versions
    narrow, balanced, broad = found = [found_by(real_library, version.query) for version in versions]
    assert narrow <= balanced <= broad
    assert set(examples.tolist()) <= broad
    for version, pmids in zip(versions, found, strict=True):
        assert parse(version.query).notices == ()
        assert version.count == len(pmids) == len(found_by(real_library, version.numbered))
        assert version.missed == sorted(set(examples.tolist()) - pmids)
        assert all("[ti" in block.query for block in version.blocks)


def library_about(folder, titles, others=()):
    """Records 1, 2, … have the titles. Each of `others` is the title of thirty more."""
    padding = [*(title for title in others for _ in range(30)), *(f"Birds of place {n}" for n in range(600))]
    return library_of(folder / "data", [article(n, t) for n, t in enumerate([*titles, *padding], 1)])


def names_of(answer):
    return {block.name for block in answer.versions[1].blocks}


def test_a_concept_is_the_most_specific_phrase_that_the_examples_share(tmp_path):
    places = ["towns", "ports", "schools", "farms", "camps", "mines", "wards", "homes", "ships", "parks"]
    titles = [f"Traffic noise and {'severe ' * (n < 4)}insomnia in {place}" for n, place in enumerate(places)]
    library = library_about(tmp_path, titles, ["Noise in amplifiers", "Traffic in vesicles"])
    answer = write_strategy(library, range(1, 11))
    assert names_of(answer) == {"Traffic noise", "Insomnia"}
    assert found_by(library, answer.query) == set(range(1, 11))


def test_a_brand_in_brackets_and_a_hyphenated_prefix_are_names_too(tmp_path):
    titles = ["Photodensitometry (Bonoscope) in posttraumatic osteopenia"] * 8
    titles += ["Bonoscope in posttraumatic osteopenia", "Photodensitometry in post-traumatic osteopenia"]
    library = library_about(tmp_path, titles)
    assert found_by(library, write_strategy(library, range(1, 11)).query) == set(range(1, 11))


def test_a_question_leads_and_a_block_that_loses_examples_is_left_out_unless_the_user_insists(review):
    def read(**options):
        answer = write_strategy(review, EXAMPLES, **options)
        return {each.text: (each.role, each.searched, each.reason) for each in answer.concepts}

    assert read(question="Do antiplatelets improve survival in asthma, compared with xyzzy?") == {
        "antiplatelets": ("intervention", True, ""),
        "survival": ("outcome", False, "Abstracts often leave outcomes out."),
        "asthma": ("population", True, ""),
        "xyzzy": ("comparator", False, "Abstracts often leave the comparator out."),
    }
    lossy = read(question="Prasugrel for asthma")["Prasugrel"]
    assert lossy == ("intervention", False, "It would lose 5 of the 10 examples.")
    assert read(concepts=["on intervention: prasugrel", "off condition: asthma"]) == {
        "prasugrel": ("intervention", True, "It loses 5 of the 10 examples."),
        "asthma": ("population", False, "You switched it off."),
    }
    assert write_strategy(review, EXAMPLES, question="Is it?").query == write_strategy(review, EXAMPLES).query


def test_a_question_alone_is_enough_and_offers_records_to_tick(review):
    answer = write_strategy(review, question="Antiplatelets for asthma")
    assert found_by(review, answer.query) == set(RELEVANT)
    assert len(answer.likeliest) == 20
    unrelated = write_strategy(review, NOISE, question="Pollen and asthma")
    assert unrelated.query == write_strategy(review, question="Pollen and asthma").query
    assert "another subject" in unrelated.notices[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"question": "Is it?"}, "names nothing"),
        ({"concepts": ["off population: asthma"]}, "at least one concept on"),
        ({"concepts": ["asthma"]}, "with its role"),
        ({"concepts": ["people: asthma"]}, "population"),
    ],
)
def test_nothing_to_search_for_is_refused(review, options, message):
    with pytest.raises(UserError, match=message):
        write_strategy(review, **options)


def test_recall_is_that_of_the_very_strategy_on_examples_that_had_no_say_in_it(tmp_path):
    """Each example names a statin of its own, and nothing else that the others have."""
    drugs = [f"{a}{b}vastatin" for a in ("lo", "si", "pra", "ato", "flu", "pi") for b in "bcdfg"]
    articles = [article(n, f"Use of {drug}") for n, drug in enumerate(drugs, 1)]
    for n, drug in enumerate(drugs * 3, 100):  # unlike any example, but enough to show that the name is real
        articles.append(article(n, "Other things", " ".join([drug, *(f"w{n}x{i}" for i in range(40))])))
    library = library_of(tmp_path / "data", [*articles, *(article(n, f"Birds {n}") for n in range(200, 500))])
    for version in write_strategy(library, range(1, 31)).versions:
        assert version.examples_found == len(found_by(library, version.query) & set(range(1, 31)))
        assert 15 < version.examples_found <= 20
        assert (version.held_out.found, version.held_out.examples) == (0, 10)


def test_records_added_by_hand_do_not_inflate_a_share_of_pubmed(review, small_library):
    term = parse("clopidogrel[tiab] OR asthma[tiab]").tree
    plain, mixed = Corpus(small_library.snapshot()), Corpus(review.snapshot())
    assert mixed.count(term) > plain.count(term) + 100
    assert mixed.share(term) == plain.share(term) > 0


def test_the_searches_are_few_however_many_the_examples(real_library, monkeypatch):
    searched = []
    search = Corpus._search
    monkeypatch.setattr(Corpus, "_search", lambda self, query: searched.append(query) or search(self, query))
    write_strategy(real_library, hits.matching_pmids(real_library.snapshot(), "cancer[ti]"))
    assert 0 < len(searched) < 200


def test_one_example_gives_a_strategy_but_no_recall(review):
    answer = write_strategy(review, EXAMPLES[1:2], width="broad")
    assert answer.query == answer.versions[2].query
    assert [version.held_out for version in answer.versions] == [None] * 3
    assert EXAMPLES[1] in found_by(review, answer.query)


def test_examples_that_name_no_subject_are_refused(tmp_path):
    library = library_of(tmp_path / "data", [article(1, "Good results in April"), article(2, "")])
    with pytest.raises(UserError, match="name no subject"):
        write_strategy(library, [1, 2])


@pytest.mark.parametrize(
    ("examples", "width", "message"),
    [
        ([], "balanced", "at least one"),
        ([7], "broad", "None of"),
        (range(1, 20_002), "broad", "at most 20,000"),
        (EXAMPLES, "wide", "will not do for 'width'"),
    ],
)
def test_bad_requests_are_refused(review, examples, width, message):
    with pytest.raises(UserError, match=message):
        write_strategy(review, examples, width=width)
