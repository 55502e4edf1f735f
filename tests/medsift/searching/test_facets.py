from collections import Counter

import pytest

from indexer.columns.facets import _SEX_AND_AGE
from indexer.search.hits import count, matching_pmids
from medsift.library import Library
from medsift.searching.facets import facets
from tests.support.records import add, article, library_of


def counts(answer):
    return {facet.name: {value.label: value.count for value in facet.values} for facet in answer.facets}


@pytest.mark.parametrize("query", ["all[sb]", "rats[tiab] OR cancer[tiab]"])
def test_counts_equal_a_plain_count(small_library, query):
    snapshot = small_library.snapshot()
    records = list(snapshot.records(matching_pmids(snapshot, query)))
    mesh = Counter(name for record in records for name in {heading.name for heading in record.mesh})
    plain = {
        "type": Counter(name for record in records for name in {t.name for t in record.publication_types}),
        "journal": Counter(record.journal_abbreviation for record in records),
        "sex_and_age": Counter({name: mesh.pop(name) for name in _SEX_AND_AGE if name in mesh}),
        "species": Counter({"Humans": mesh.pop("Humans"), "Other animals": mesh.pop("Animals")}),
        "mesh": mesh,
    }
    for name in [name for name in plain["type"] if name == "Journal Article" or "Research Support" in name]:
        del plain["type"][name]
    answer = facets(small_library, query, limit=12)
    assert answer.count == len(records)
    for name, expected in plain.items():
        found = counts(answer)[name]
        assert found == {label: expected[label] for label in found}
        assert list(found.values()) == [number for _, number in expected.most_common(12)]
    assert counts(answer)["language"]["English"] == sum("eng" in record.languages for record in records)


def test_each_clause_finds_exactly_its_count(small_library):
    answer = facets(small_library, "hasabstract", limit=150)
    values = answer.years + [value for facet in answer.facets for value in facet.values]
    assert len(values) > 300
    snapshot = small_library.snapshot()
    assert [v for v in values if count(snapshot, f"hasabstract AND {v.clause}") != v.count] == []


def test_a_list_counts_only_its_current_records(tmp_path):
    library = library_of(tmp_path / "data", [article(n, date="2001", mesh=["Asthma"]) for n in (1, 2, 3, 4)])
    add(library, [article(2, date="2003", mesh=["Gout/therapy", "Gout/diagnosis"])], deleted=[3])
    answer = facets(library, pmids=[1, 2, 2, 3, 99])
    assert [(year.label, year.count) for year in answer.years] == [("2001", 1), ("2003", 1)]
    assert (answer.count, counts(answer)["mesh"]) == (2, {"Asthma": 1, "Gout": 1})
    assert facets(library, "asthma[mh]", [1, 2]).count == 1
    assert (facets(library).count, facets(library, pmids=[]).count) == (3, 0)
    assert facets(Library(tmp_path / "empty"), "asthma").facets == []
