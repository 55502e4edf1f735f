"""Trial registrations, and other entries that must not be taken for one paper."""

import pytest

from indexer.records.record import LOCAL_IDS
from medsift.exporting.export import export
from medsift.references.duplicates import find_duplicates
from medsift.references.entry import ExportEntry
from medsift.references.resolve import resolve
from tests.support.references import read

TITLE = "Cold water swimming for harbour pilots with anaemia"


def central(number, title=TITLE):
    return f"TY  - JOUR\nAU  - {number},\nTI  - {title}\nJA  - https://x.example/{number}\nER  - \n"


def records(*files):
    found = [each for text in files for each in read(text)]
    return [each.paper.record(LOCAL_IDS[n]) for n, each in enumerate(found)]


def outcome(*files):
    found = find_duplicates(records(*files))
    return "merged" if found.groups else "doubtful" if found.doubtful else "apart"


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (f"NCT Number,Study Title,Study Status\nNCT01234567,{TITLE},COMPLETED", "merged"),
        (f"Study Title,Year,NCT Number\n{TITLE},2020,NCT01234567", "apart"),
        (f"Title,Authors,Study Status,Trial ID\n{TITLE},Okafor C,done,NCT01234567", "apart"),
        (f"Title,URL\n{TITLE},https://clinicaltrials.gov/study/NCT01234567", "apart"),
        (central("NCT01234567", "Sea baths against tiredness"), "merged"),
        (central("NCT07654321"), "apart"),
        (central("ISRCTN01234567"), "doubtful"),
        (f"Title,Journal,Year,NCT Number\n{TITLE},Tide Med,2020,NCT01234567", "apart"),
    ],
)
def test_a_registration_is_known_by_its_number(other, expected):
    assert outcome(central("NCT01234567"), other) == expected


def test_a_european_trial_is_one_in_every_country():
    assert outcome(central("EUCTR2020-000111-22-DE"), central("EUCTR2020-000111-22-FR")) == "merged"


def test_a_registration_does_not_become_its_results_paper(small_library):
    pmid = small_library.snapshot().sample(1)[0]
    row = f"DRKS00012345,{TITLE},Cold baths,https://pubmed.ncbi.nlm.nih.gov/{pmid}/"
    [entry] = resolve(small_library, f"TrialID,Scientific_title,Intervention,results_url_link\n{row}").entries
    assert (entry.pmid, entry.paper.trial, entry.title, entry.paper.abstract) == (
        None,
        "DRKS00012345",
        TITLE,
        "Cold baths",
    )


@pytest.mark.parametrize("format", ["ris", "csv", "pubmed", "bibtex", "jsonl"])
def test_the_number_survives_an_export(small_library, format):
    [record] = records(central("ChiCTR-IOR-17012345"))
    data = b"".join(export(small_library, [ExportEntry(record.pmid, record=record)], format).chunks)
    assert [each.paper.trial for each in read(data)] == ["ChiCTR-IOR-17012345"]
    assert format != "pubmed" or data.startswith(b"PMID- ")  # by which Zotero knows the format


def test_a_doi_alone_does_not_outweigh_another_title(small_library):
    snapshot = small_library.snapshot()
    record = next(r for r in snapshot.records(snapshot.sample(200)) if r.doi and r.title and r.authors)
    rows = [f"{title},{record.doi}" for title in (TITLE, f"{record.authors[0].last} {record.year}")]
    entries = resolve(small_library, "\n".join(["Title,DOI", *rows])).entries
    assert [entry.pmid for entry in entries] == [None, record.pmid]
