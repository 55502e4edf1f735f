import random
from dataclasses import replace

import pytest

from indexer.records.record import LOCAL_IDS
from medsift.references.duplicates import find_duplicates, fullest, grouping
from medsift.references.paper import Paper

TITLE = "Cold water swimming and haemoglobin in harbour pilots"
PAPER = Paper(
    title=TITLE,
    authors=("Müller, Anna", "van der Berg, J", "Okafor, C"),
    journal="Journal of Tidal Medicine",
    year=2020,
    volume="12",
    issue="3",
    pages="101-109",
)
LOCAL = LOCAL_IDS[0]


def record(pmid=LOCAL, **changes):
    return replace(PAPER, **changes).record(pmid)


def outcome(*records):
    found = find_duplicates(records)
    return "merged" if found.groups else "doubtful" if found.doubtful else "apart"


@pytest.mark.parametrize(
    "changes",
    [
        {"title": TITLE.upper() + ".", "authors": ("Muller A", "Berg JVD"), "journal": "J Tid Med"},
        {"title": TITLE.replace("haem", "hem") + ". [Review] [45 refs]", "pages": "101-9"},
        {"title": TITLE + ".[Erratum appears in J Tid Med. 2021;13:5]"},
        {"title": TITLE + ": a cohort study"},
        {"title": "[The blood of pilots who bathe in winter]"},
        {"volume": "", "issue": "", "pages": "1-9", "year": 2019, "doi": "10.1000/a"},
        {"volume": "", "issue": "", "pages": ""},
        {"pages": "01-Sep"},
        {"authors": ()},
    ],
)
def test_copies_as_databases_spell_them_are_merged(changes):
    assert outcome(record(doi=changes.get("doi", "").upper()), record(**changes)) == "merged"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"title": f"Erratum: {TITLE}"}),
        ({}, {"title": f"{TITLE} (vol 12, pg 101, 2020)", "pages": ""}),
        ({}, {"publication_types": ("Erratum",), "pages": ""}),
        ({}, {"title": f"Comment on: {TITLE}", "pages": ""}),
        ({}, {"title": f"{TITLE} - Reply", "pages": "109-110"}),
        ({}, {"title": f"{TITLE}: study protocol", "pages": "", "volume": ""}),
        ({}, {"pages": "S27", "issue": "Suppl 1"}),
        ({}, {"pages": "", "publication_types": ("Conference Abstract",)}),
        ({}, {"journal": "Abstracts of the Polar Congress", "volume": "", "pages": ""}),
        ({}, {"year": 2023, "volume": "", "pages": ""}),
        ({}, {"title": ""}),
        ({"title": f"{TITLE}. Part I"}, {"title": f"{TITLE}. Part II"}),
        ({"title": TITLE}, {"title": f"{TITLE}. Part 2"}),
        ({"title": f"Hepatitis B and {TITLE}"}, {"title": f"Hepatitis C and {TITLE}"}),
        ({"title": f"{TITLE} in men", "pages": "S27"}, {"title": f"{TITLE} in women", "pages": "S27"}),
        ({"title": f"{TITLE} in children"}, {"title": f"{TITLE} in adults"}),
        ({"doi": "10.1000/preprint"}, {"doi": "10.1000/paper"}),
        (
            {"doi": "10.1000/meeting"},
            {"doi": "10.1000/meeting", "title": "Sleep of ferry crews", "pages": "7"},
        ),
        ({"title": "Editorial", "pages": "5"}, {"title": "Editorial", "pages": "5", "issue": "4"}),
        ({"title": "News", "authors": (), "pages": ""}, {"title": "News", "authors": (), "pages": ""}),
        ({"pages": "101"}, {"pages": "101", "authors": ("Jones, K",)}),
    ],
)
def test_other_publications_are_never_merged(first, second):
    assert outcome(record(**first), record(**second)) != "merged"


def test_pmids_decide():
    assert outcome(record(5), record(6)) == "apart"
    assert outcome(record(5), Paper().record(5)) == "merged"
    assert outcome(Paper().record(LOCAL), Paper().record(LOCAL)) == "apart"


def test_a_copy_that_fits_two_papers_joins_neither():
    for first, second in ((record(5), record(6)), (record(), record(pages="S27"))):
        found = find_duplicates([first, second, record(pages="")])
        assert not found.groups
        assert {(0, 2), (1, 2)} <= {tuple(sorted((pair.first, pair.second))) for pair in found.doubtful}


def test_the_order_and_the_local_ids_change_nothing():
    draw = random.Random(1)
    choices = {
        "title": [TITLE, TITLE.upper(), f"{TITLE}: a cohort", f"Erratum: {TITLE}", "Editorial"],
        "pages": ["101-109", "", "S27"],
        "doi": ["", "", "10.1000/a", "10.1000/b"],
        "year": [2020, 2020, 2021],
        "pmid": [LOCAL] * 6 + [5, 6],
    }
    for _ in range(40):
        drawn = [{name: draw.choice(values) for name, values in choices.items()} for _ in range(12)]
        results = []
        for _ in range(3):
            draw.shuffle(drawn)
            records = [
                record(**(each | {"pmid": LOCAL + n} if each["pmid"] == LOCAL else each))
                for n, each in enumerate(drawn)
            ]
            found = find_duplicates(records)
            results.append(
                (sorted(sorted(str(drawn[n]) for n in group) for group in found.groups), len(found.doubtful))
            )
            assert all(len({drawn[n]["pmid"] for n in group} - {LOCAL}) <= 1 for group in found.groups)
        assert results[0] == results[1] == results[2]


def test_comparisons_grow_linearly_even_when_all_share_a_title_and_doi(monkeypatch):
    compared = []
    monkeypatch.setattr(grouping, "verdict", lambda a, b: compared.append(a))
    find_duplicates([record(pages=str(page), doi="10.1000/a") for page in range(1, 1_001)])
    assert 1_000 < len(compared) <= 1_000 * grouping.NEIGHBOURS


def test_the_fullest_copy_stands_for_a_group():
    bare, described, indexed = record(), record(abstract="Pilots swam."), record(5)
    assert fullest([bare, described]) is fullest([described, bare]) is described
    assert fullest([described, indexed]) is indexed


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"pages": "5", "authors": ("Okafor, C",)}, {"pages": "5", "issue": "7"}, "doubtful"),
        ({}, {"issue": "7"}, "merged"),
        (
            {"pages": "", "abstract": "Pilots swam daily through winter."},
            {"pages": "", "abstract": "Ferry crews gave blood samples."},
            "doubtful",
        ),
    ],
)
def test_another_issue_or_abstract_stops_a_merge_unless_the_pages_settle_it(first, second, expected):
    assert outcome(record(**first), record(**second)) == expected
