import pytest

from medsift.references.resolve import resolve
from tests.support.records import add, article, library_of

WALKING = "Walking and the β-cells of the ageing pancreas."
TWICE = "One study that was published in two journals."
PMCID = '<ArticleIdList><ArticleId IdType="pmc">PMC77</ArticleId></ArticleIdList>'


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    online = "<ArticleDate><Year>2019</Year></ArticleDate>"
    library = library_of(
        tmp_path_factory.mktemp("papers") / "data",
        [
            article(
                20000001, WALKING, doi="10.1000/Walk", authors=["Müller A"], in_article=online, in_data=PMCID
            ),
            article(
                20000002, "Running against time in laboratory rats.", doi="10.1000/run", authors=["Roe B"]
            ),
            article(20000003, TWICE, doi="10.1000/meeting"),
            article(20000004, TWICE),
            article(20000005, "Editorial.", doi="10.1000/meeting", authors=["Poe C"]),
            article(20000006, "A title that was later put right by the journal."),
            article(20000007, "A record that was withdrawn."),
            article(20000008, "Cold water swimming.", authors=["Doe D"]),
            article(20100000, "Tides of the northern seas.", doi="10.1000//tide"),
        ],
    )
    add(library, [article(20000006, "The corrected title of the very same paper.")], deleted=[20000007])
    return library


def outcome(library, **cells):
    text = "\t".join([*cells, "other"]) + "\n" + "\t".join(map(str, cells.values()))
    [entry] = resolve(library, text).entries
    return (entry.pmid, entry.matched_by) if entry.pmid else entry.reason


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"pmid": 20000001, "doi": "10.1000/walk"}, (20000001, "pmid")),
        ({"doi": "https://doi.org/10.1000/WALK"}, (20000001, "doi")),
        ({"doi": "10.1000/unknown", "pmcid": "pmc77"}, (20000001, "pmcid")),
        ({"pmid": "2.00E+07", "doi": "10.1000/run"}, (20000002, "doi")),
        ({"doi": "10.1000/meeting", "title": TWICE}, (20000003, "doi")),
        (
            {"title": "WALKING and the <i>beta</i> cells of the ageing pancreas", "year": 2020},
            (20000001, "title"),
        ),
        ({"title": WALKING, "year": 2019, "authors": "Muller, Anna"}, (20000001, "title")),
        ({"title": "The corrected title of the very same paper", "year": 2020}, (20000006, "title")),
        ({"title": "Cold water swimming", "year": 2020, "authors": "D. Doe"}, (20000008, "title")),
        ({"doi": "10.1000//run"}, (20000002, "doi")),
        ({"doi": "10.1000/tide"}, (20100000, "doi")),
        ({"accession": 20000002, "database": "PubMed", "title": "[Not Available]"}, (20000002, "pmid")),
        ({"accession number": 20000003, "title": TWICE}, (20000003, "pmid")),
        ({"accession": 123456, "database": "MEDLINE", "doi": "10.1000/run"}, (20000002, "doi")),
        ({"accession": 123456, "database": "MEDLINE", "doi": "10.1000/unknown"}, (123456, "pmid")),
        ({"pmid": 20000000, "doi": "10.1000/run"}, (20000002, "doi")),
        ({"id": 20000002, "title": WALKING, "year": 2020}, (20000001, "title")),
    ],
)
def test_matches(papers, cells, expected):
    assert outcome(papers, **cells) == expected


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"title": WALKING}, "needs its year"),
        ({"title": WALKING, "year": 2018}, "is from 2020"),
        ({"title": WALKING, "year": 2020, "doi": "10.1101/preprint"}, "has another DOI"),
        ({"title": WALKING, "year": 2020, "authors": "Smith J"}, "has other authors"),
        ({"title": TWICE, "year": 2020}, "20000003 and 20000004 both"),
        ({"title": "Editorial", "year": 2020, "authors": "Poe C"}, "too short"),
        ({"title": "Cold water swimming", "year": 2020}, "too short"),
        ({"title": "A title that was later put right by the journal", "year": 2020}, "no record"),
        ({"doi": "10.1000/meeting"}, "several records"),
        (
            {"doi": "10.1000/run", "title": "Poster about something else", "authors": "Smith J"},
            "another title",
        ),
        ({"pmid": 20000001, "doi": "10.1000/run"}, "its DOI is that of PMID 20000002"),
        ({"pmid": 20100000, "title": "Some paper whose number was rounded"}, "another title"),
        ({"accession": 20000002, "title": "Dinosaurs found lately"}, "no record"),
        ({"accession": 20000002, "database": "MEDLINE", "title": "Dinosaurs found lately"}, "another title"),
    ],
)
def test_doubt_leaves_an_entry_unmatched(papers, cells, reason):
    assert reason in outcome(papers, **cells)


def test_a_stated_pmid_with_another_title_is_kept_and_pointed_out(papers):
    resolution = resolve(papers, "PMID,Title\n20000002,Laufen gegen die Zeit bei Ratten")
    assert resolution.pmids == [20000002]
    assert resolution.notices[0].startswith("Check the match at row 2: PMID 20000002 has another title")


def test_pasted_citations_match_by_title(papers):
    text = f"""References
    Müller A. {WALKING} J Test. 2020;1:2-3.
    Roe, B. (2020). Running against time in laboratory rats. Journal of Tests, 1(2), 1999-2001.
    Smith J. Running against time in laboratory rats. J Other. 2020;4:5."""
    assert [entry.pmid for entry in resolve(papers, text).entries] == [20000001, 20000002, None]


def test_every_entry_is_accounted_for(papers):
    rows = ["20000002,,yes", "20000007,,", "30000000,,", ",10.1000/run,no", "2E+07,,", "30000000,,"]
    resolution = resolve(papers, "\n".join(["pmid,doi,include", *rows]))
    assert [(entry.status, entry.reason.split(" to ")[0]) for entry in resolution.entries] == [
        ("matched", ""),
        ("not_indexed", "NLM has deleted this record"),
        ("not_indexed", "not in the index"),
        ("repeated", "the same record as row 2, which has the label relevant"),
        ("unmatched", "a spreadsheet has rounded the PMID"),
        ("repeated", "the same record as row 4"),
    ]
    assert resolution.pmids == [20000002, 20000007, 30000000]
    assert resolution.not_indexed == [20000007, 30000000]
    assert resolution.summary == "6 entries: 1 matched, 2 not in the index, 2 repeated, 1 unmatched"
    assert resolution.notices[0].startswith("Labels conflict at row 5")


def test_real_records_are_found_by_title_and_never_mistaken(small_library):
    snapshot = small_library.snapshot()
    records = list(snapshot.records(snapshot.pmids()))
    text = "".join(f"TY  - JOUR\nTI  - {record.title}\nPY  - {record.year}\nER  - \n" for record in records)
    found = [entry.pmid for entry in resolve(small_library, text).entries]
    assert all(pmid in (record.pmid, None) for pmid, record in zip(found, records, strict=True))
    assert found.count(None) < 0.1 * len(records)


def test_real_exports(shared, small_library):
    from benchmarks.references import check_exports

    checks = check_exports(small_library)
    assert len(checks) > 40
    assert [check for check in checks if not check.passed] == []
