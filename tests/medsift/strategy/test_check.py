import random
import re
from datetime import date

import pytest

from indexer.errors import UserError
from indexer.query import parse
from indexer.search import hits
from medsift.strategy.blocks import without_term
from medsift.strategy.check import accepted, check_strategy
from medsift.strategy.record import record_text, search_record
from tests.support.strategy import EXAMPLES, NOISE, RELEVANT, REVIEW_ARTICLE

STRATEGY = """#1 clopidogrel[Title]
#2 asthma[tiab] OR stroke[tiab]
#3 #1 AND #2 NOT (review[ti] OR letter[ti])"""


def found_by(library, query):
    return set(hits.matching_pmids(library.snapshot(), query).tolist())


def test_lines_and_clauses_have_the_counts_that_a_search_gives(review):
    answer = check_strategy(review, STRATEGY, EXAMPLES)
    assert [clause.text for clause in answer.lines[2].clauses] == [
        "#1 AND #2", "review[ti] OR letter[ti]", "review[ti]", "letter[ti]",
    ]  # fmt: skip
    for part in [part for line in answer.lines for part in (line, *line.clauses)]:
        found = found_by(review, f"{STRATEGY}\n#4 {part.text}")
        assert (part.count, part.found) == (len(found), sorted(found & set(EXAMPLES)))
    assert (answer.count, answer.examples_found) == (44, 4)


def test_each_missed_example_names_the_clause_that_drops_it(review):
    missed = check_strategy(review, STRATEGY, EXAMPLES).missed_examples
    assert {record.pmid: list(map(str, record.dropped_by)) for record in missed} == {
        REVIEW_ARTICLE: ["excluded by #3: review[ti]"],
        **{pmid: ["does not match #1: clopidogrel[ti]"] for pmid in EXAMPLES[1::2]},
    }


def test_missed_likely_records_come_with_terms_that_bring_them_in(review):
    answer = check_strategy(review, STRATEGY, EXAMPLES, limit=None)
    assert {record.pmid for record in answer.missed_likely} == {p for p in RELEVANT if p % 4} - set(EXAMPLES)
    assert [(s.clause, s.line, s.examples, s.likely, s.extra_hits) for s in answer.suggestions] == [
        ("prasugrel[tiab]", 1, 5, 10, 16),  # one is a real record about stroke
        ("aspirin*[tiab]", 1, 0, 15, 15),
        ("ticagrelor[tiab]", 1, 0, 15, 15),
    ]
    assert accepted(answer, 1).query == STRATEGY.replace("[Title]", "[Title] OR prasugrel[tiab]")


def test_a_term_that_brings_only_noise_can_be_taken_out(review):
    (noise,) = check_strategy(review, STRATEGY, EXAMPLES).noise
    assert (noise.clause, noise.line, noise.extra_hits) == ("stroke[tiab]", 2, -len(NOISE))
    assert noise.query == STRATEGY.replace(" OR stroke[tiab]", "")


def test_every_edit_of_random_strategies_does_what_it_promises(review):
    words = ["clopidogrel[ti]", "prasugrel", "stroke[tiab]", "Asthma[mh]", "asthm*", "pollen[ti]", "rats[tw]"]
    choose, edits = random.Random(1), 0

    def query(depth):
        if depth == 0 or choose.random() < 0.2:
            return choose.choice(words)
        operator = choose.choice(["AND", "OR", "OR", "NOT"])
        return f"({query(depth - 1)} {operator} {query(depth - 1)})"

    for _ in range(15):
        answer = check_strategy(review, query(3), EXAMPLES)
        before = found_by(review, answer.query)
        assert {record.pmid for record in answer.missed_examples} == set(EXAMPLES) - before
        assert all(record.dropped_by for record in answer.missed_examples + answer.missed_likely)
        for edit in answer.suggestions + answer.noise:
            after = found_by(review, edit.query)
            assert len(after) - len(before) == edit.extra_hits
            assert len(after & set(EXAMPLES)) - answer.examples_found == edit.examples
            assert edit.line in [line.number for line in answer.lines]
            edits += 1
        for change in [*answer.other_concepts, *(each for block in answer.blocks for each in block.changes)]:
            assert len(found_by(review, change.query) & set(EXAMPLES)) == change.examples_found
    assert edits > 10


def test_without_examples_there_are_only_counts(review):
    answer = check_strategy(review, "clopidogrel[ti] AND (asthma[ti] OR xyzzy[ti])")
    assert [(line.text, line.count) for line in answer.lines][::2] == [
        ("clopidogrel[ti]", 45),
        ("#1 AND #2", 15),
    ]
    assert (answer.suggestions, answer.noise) == ([], [])
    assert [notice.kind for notice in answer.query_notices] == ["no_hits"]


def changes_of(answer):
    return {(block.name, each.action): each for block in answer.blocks for each in block.changes}


def test_blocks_can_be_dropped_added_broadened_and_narrowed_as_they_were_typed(review):
    answer = check_strategy(review, "(clopidogrel[Title] OR prasugrel[tiab]) AND asthma[ti]", EXAMPLES)
    changes = changes_of(answer)
    assert changes["Asthma", "broader"].query == "(clopidogrel[Title] OR prasugrel[tiab]) AND (asthma[tiab])"
    assert changes["Antiplatelets", "narrower"].query == "(clopidogrel[ti] OR prasugrel[ti]) AND asthma[ti]"
    assert changes["Antiplatelets", "broader"].query.startswith("(clopidogrel[Title] OR prasugrel[tiab] OR ")
    assert changes["Antiplatelets", "drop"].query == "asthma[ti]"
    assert without_term(parse(answer.query), 0, 1) == "(clopidogrel[Title]) AND asthma[ti]"
    with pytest.raises(UserError, match="only term"):
        without_term(parse(answer.query), 1, 0)
    (concept,) = check_strategy(review, "asthma[ti]", EXAMPLES).other_concepts
    assert (concept.name, concept.examples_found) == ("Antiplatelets", 10)
    assert found_by(review, concept.query) == set(RELEVANT)


def test_an_ovid_strategy_is_checked_and_edited_in_its_own_syntax(review):
    ovid = "1. clopidogrel.ti.\n2. warfarin.ti,ab.\n3. or/1-2\n4. (asthma$ or stroke).ti.\n5. 3 and 4"
    answer = check_strategy(review, ovid, EXAMPLES)
    assert (answer.syntax, answer.examples_found) == ("ovid", 5)
    assert found_by(review, answer.one_line) == found_by(review, ovid)
    assert list(map(str, answer.missed_examples[0].dropped_by)) == [
        "does not match #3: clopidogrel.ti. or warfarin.ti,ab."
    ]
    added = accepted(answer, 1)
    assert added.query == ovid.replace("clopidogrel.ti.", f"clopidogrel.ti. or {added.clause}")
    assert len(found_by(review, added.query)) == answer.count + added.extra_hits
    assert answer.noise[0].query == ovid.replace(" or stroke", "")
    assert answer.blocks[0].changes[-1].query == ovid.replace("3 and 4", "4")
    (concept,) = check_strategy(review, "1. asthma.ti.\n2. review.ti.\n3. 1 not 2", EXAMPLES).other_concepts
    assert concept.query.splitlines()[3].startswith("4. 3 and (exp Platelet")
    assert search_record(review, ovid).lines[2].text == "or/1-2"


def test_limits(review):
    long = check_strategy(review, " OR ".join(f"word{number}[tiab]" for number in range(500)))
    assert long.pubmed_url is None
    with pytest.raises(UserError, match="at most 2,000"):
        check_strategy(review, " OR ".join(f"word{number}[tiab]" for number in range(2_001)))
    with pytest.raises(UserError, match="no suggestion 1"):
        accepted(long, 1)


def test_the_search_record_has_what_a_methods_section_needs(review):
    record = search_record(review, STRATEGY, [*EXAMPLES, 7])
    text = record_text(record)
    for expected in (
        f"Date searched: {date.today()}",
        f"Snapshot: {review.snapshot().name}",
        "MeSH: desc2026.xml",
        "#1\tclopidogrel[Title]\t45\n",
        "#3\t#1 AND #2 NOT (review[ti] OR letter[ti])\t44\n",
        "The strategy finds 4 of 10.",
        f"{REVIEW_ARTICLE}\tA review of clopidogrel in asthma\texcluded by #3: review[ti]",
        "Not in the snapshot, so not tested: 7",
        "They are not PubMed's",
        "Run the final search in PubMed",
    ):
        assert expected in text
    assert list(map(int, text.split()[-44:])) == record.pmids == sorted(found_by(review, STRATEGY))


def test_a_limit_is_named_and_dropped_in_its_own_line_and_takes_no_suggestion(review):
    ovid = "1. clopidogrel.ti.\n2. asthma.ti.\n3. 1 and 2\n4. limit 3 to humans"
    answer = check_strategy(review, ovid, EXAMPLES)
    assert re.match(r"The limit Humans/ in #4 loses 10 examples. Records that", answer.notices[0])
    (drop,) = answer.blocks[-1].changes
    assert drop.query == ovid.replace("limit 3 to humans", "3")
    assert answer.suggestions == []
