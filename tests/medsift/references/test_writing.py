import csv
import io
import itertools
import json
import random
import re
from urllib.parse import parse_qs, urlsplit

import bibtexparser
import pytest
import rispy

from indexer.errors import UserError
from indexer.records.record import LOCAL_IDS, Book, Grant, Heading, Identifier, Record, Substance
from medsift.exporting.export import search_entries
from medsift.files import save
from medsift.references import export as exports
from medsift.references.entry import ExportEntry
from medsift.references.paper import Paper, page_range
from medsift.references.resolve import resolve
from medsift.references.writing import BATCH_SIZE, FORMATS
from tests.support.records import article, library_of

GONE = 39_999_999
TEXT_FORMATS = [format for format in FORMATS if format not in ("pmid", "parquet")]


def exported(library, entries, format):
    return b"".join(exports.export_file(library.snapshot(), entries, format).chunks).decode("utf-8-sig")


def squeezed(text):
    return " ".join(text.split())


def medline_fields(entry):
    """By NLM's rule: a tag fills four columns, and six spaces continue its value."""
    fields = {}
    for line in entry.replace("\n      ", " ").split("\n"):
        assert line[4:6] == "- "
        fields[line[:4].strip()] = fields.get(line[:4].strip(), "") + line[6:] + "\n"
    return fields


@pytest.fixture(scope="module")
def records(small_library):
    snapshot = small_library.snapshot()
    return list(snapshot.records(snapshot.sample(300)))


def test_independent_readers_load_real_records(small_library, records):
    def text(format):
        return exported(small_library, exports.listed(record.pmid for record in records), format)

    def read(items, *keys):
        return [tuple(squeezed(str(item.get(key, ""))) for key in keys) for item in items]

    expected = [(str(r.pmid), squeezed(r.title or r.vernacular_title), squeezed(r.abstract)) for r in records]
    assert read(rispy.loads(text("ris")), "accession_number", "title", "abstract") == expected
    assert read(csv.DictReader(io.StringIO(text("csv"))), "pmid", "title", "abstract") == expected
    assert read(map(json.loads, text("jsonl").splitlines()), "pmid", "title", "abstract") == expected
    assert text("pmid").split() == [pmid for pmid, _, _ in expected]

    medline = list(map(medline_fields, text("pubmed").split("\n\n")[:-1]))
    assert read(medline, "PMID", "TI", "AB") == [
        (str(r.pmid), squeezed(r.title), squeezed(r.abstract)) for r in records
    ]
    assert [
        (entry.get("AU", "").splitlines(), len(entry.get("MH", "").splitlines())) for entry in medline
    ] == [([squeezed(author.name) for author in r.authors if author.last], len(r.mesh)) for r in records]

    bibtex = bibtexparser.parse_string(text("bibtex"))
    assert not bibtex.failed_blocks
    assert [entry["pmid"] for entry in bibtex.entries] == [pmid for pmid, _, _ in expected]


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_our_own_export_gives_the_same_judgements_back(small_library, records, format):
    pieces = [
        *("=1+1", "'", '"', "-", "\n", "\n\n", "  ", "\t", "\\", "{", "}", "%", "é", "~", ",", ";", "\u2028"),
        *(
            "\nER  - \nTY  - JOUR\n",
            "\nPMID- 5\n",
            "\n@book{x,",
            "\n@book(x,",
            "PMID: 7",
            "\n% no",
            "<p>",
            "</p>",
        ),
        *(
            "ASReview_relevant",
            "\nASReview_relevant\n",
            "\\textbackslash{}",
            "medsift judgement: seen",
            "word " * 30,
        ),
        'RAYYAN-INCLUSION: {"A"=>"Included"}',
    ]
    draw = random.Random(1)
    entries = [
        ExportEntry(
            pmid,
            rank,
            score=-1.5 * rank,
            judgement=draw.choice(["relevant", "irrelevant", "maybe", "seen", None]),
            note="".join(draw.choices(pieces, k=draw.randrange(4))).strip(),
            tags=tuple(draw.sample(["wrong drug", "=n<10", "50% {lost}", '"odd"'], draw.randrange(3))),
        )
        for rank, pmid in enumerate([GONE, *(record.pmid for record in records)], 1)
    ]
    resolution = resolve(
        small_library, b"".join(exports.export_file(small_library.snapshot(), entries, format).chunks)
    )
    assert [(e.pmid, e.label, e.note, e.tags) for e in resolution.entries] == [
        (e.pmid, e.judgement, e.note, e.tags) for e in entries
    ]
    assert (resolution.not_indexed, resolution.notices) == ([GONE], [])


WHOLE = Paper(
    title="Wagers & {odds} in 50% of β_cells: US$ 5.",
    abstract="AIM: To see if p<0.05 and n>9. We repeat PMID: 31988092 #1 ~ \\ @book{x,",
    authors=("van der Berg, Anne M", "Okafor, J, Jr", "Ferry and Harbour Trial Group,"),
    journal="Journal of Games & Chance",
    year=2021,
    volume="12",
    issue="Suppl 3",
    pages="S101-S109",
    doi="10.1000/a_b<1>",
    keywords=("Gambling, Pathological", "harm"),
    publication_types=("Conference Paper", "Review"),
)


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_a_paper_that_pubmed_lacks_is_written_with_no_pmid_and_read_back_whole(small_library, format):
    review = {"judged_by": "ann", "judged_at": "2026-01-02", "stage": "full text", "reason": "wrong age"}
    papers = [WHOLE, Paper(title="A bare title"), WHOLE]
    entries = [
        ExportEntry(pmid, judgement="irrelevant", note="PMID: 399296", record=paper.record(pmid), **review)
        for pmid, paper in zip(LOCAL_IDS, papers, strict=False)
    ]
    entries[0].sources, entries[0].votes = ["Scopus", "PubMed: 2026"], ["bob: maybe"]
    text = exported(small_library, entries, format)
    assert "pubmed.ncbi" not in text and str(LOCAL_IDS[0]) not in text
    assert all(said in text for said in [*review.values(), "Scopus", "bob: maybe"])
    assert [
        (e.number, e.pmid, e.label, e.note, e.tags, e.paper.record(0))
        for e in resolve(small_library, text).entries
    ] == [
        (number, None, "irrelevant", "PMID: 399296", ("wrong age",), paper.record(0))
        for number, paper in enumerate(papers, 1)
    ]


def test_lists_of_pmids_and_links_leave_out_a_paper_that_has_none(small_library):
    assert exported(small_library, exports.listed([5, LOCAL_IDS[0]]), "pmid") == "5\n"
    links = exports.pubmed_links([5, LOCAL_IDS[0]])
    assert [link.url for link in links.links] == ["https://pubmed.ncbi.nlm.nih.gov/5/"]
    assert "no PMID (1) are left out" in links.notice


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_substances_grants_and_data_banks_are_exported(small_library, format):
    record = Record(
        5,
        substances=[Substance("D1", "Aspirin")],
        grants=[Grant("R01 HL1", agency="NHLBI")],
        data_banks=[Identifier("ClinicalTrials.gov", "NCT01234567")],
    )
    text = exported(small_library, [ExportEntry(5, record=record)], format)
    assert all(name in text for name in ("Aspirin", "R01 HL1/NHLBI", "ClinicalTrials.gov/NCT01234567"))


def test_zotero_gets_pmids_whole_headings_and_books(small_library):
    def text(format, **parts):
        return exported(small_library, [ExportEntry(5, record=Record(5, **parts))], format)

    assert "M2  - PMID: 5\r\n" in text("ris")
    [entry] = bibtexparser.parse_string(
        text("bibtex", mesh=[Heading("D1", "Infant, Newborn")], keywords=["x"])
    ).entries
    assert len(re.split("[,;]", entry["keywords"])) == 2
    book = Book(title="Ferry Medicine")
    assert "PT  - Book\n" in text("pubmed", title=book.title, book=book)
    assert "PT  - Book Chapter\n" in text("pubmed", title="Seasickness", book=book)
    assert text("ris", title=book.title, book=book).startswith("TY  - BOOK")
    assert text("bibtex", title=book.title, book=book).startswith("@book")


def test_rank_score_and_asreviews_labels(small_library):
    entries = [ExportEntry(GONE, 1, 0.0, "irrelevant", "Too small", title="Kept title")]
    [row] = csv.DictReader(io.StringIO(exported(small_library, entries, "csv")))
    assert [row[key] for key in ("rank", "score", "included", "title")] == ["1", "0.0", "0", "Kept title"]
    assert rispy.loads(exported(small_library, entries, "ris"))[0]["notes"] == [
        "ASReview_irrelevant",
        "medsift rank: 1",
        "medsift score: 0.0",
        "medsift judgement: irrelevant",
        "medsift note: Too small",
    ]


def test_text_is_not_a_formula_in_a_spreadsheet(tmp_path):
    library = library_of(tmp_path / "data", [article(5, "=1+1", "@SUM(A1)", journal="+J")])
    [row] = csv.DictReader(io.StringIO(exported(library, [ExportEntry(5, score=-2.5, note=" -x")], "csv")))
    assert [row[key] for key in ("title", "abstract", "journal", "note", "score")] == [
        *("'=1+1", "'@SUM(A1)", "'+J", "' -x", "-2.5")
    ]


def test_an_export_takes_entries_only_as_it_is_read(small_library):
    pmids = itertools.count(1)
    next(exports.export_file(small_library.snapshot(), exports.listed(pmids), "ris").chunks)
    assert next(pmids) == 2 * BATCH_SIZE + 1


def test_a_very_long_search_is_exported_whole(small_library, monkeypatch):
    monkeypatch.setattr("medsift.exporting.export.MOST_SORTED_BY_DEFAULT", 10)
    entries = search_entries(small_library, "all[sb]")
    assert [entry.pmid for entry in entries] == small_library.snapshot().pmids().tolist()[::-1]


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    def chunks():
        yield b"new"
        raise UserError("stopped")

    (path := tmp_path / "papers.csv").write_text("old")
    with pytest.raises(UserError):
        save(chunks(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_page_ranges():
    assert list(map(page_range, ["1234-9", "98-102", "S12-5", "e100", "1-2, 7"])) == [
        *(("1234", "1239"), ("98", "102"), ("S12", "S15"), ("e100", ""), ("1-2, 7", ""))
    ]


def test_links_hold_every_pmid_and_fit_a_browser(small_library):
    pmids = list(range(30_000_450, 30_000_000, -1))
    links = exports.pubmed_links(pmids).links
    assert [(link.first, link.last) for link in links] == [(1, 200), (201, 400), (401, 450)]
    assert max(len(link.url) for link in links) < 2_048
    assert resolve(small_library, "\n".join(link.url for link in links)).pmids == pmids
    with pytest.raises(UserError, match="at most 10,000"):
        exports.pubmed_links(itertools.count(1))


def test_a_query_link_spells_out_numbered_lines(small_library):
    link = exports.pubmed_query_link(small_library, "#1 asthma[ti]\n#2 child[mh]\n#3 #1 AND #2")
    assert parse_qs(urlsplit(link).query) == {"term": ["asthma[ti] AND child[mh]"]}
    assert exports.pubmed_query_link(small_library, "wheeze[ab]").endswith("wheeze%5Btiab%5D")
    assert exports.pubmed_query_link(small_library, " OR ".join(f"word{n}[tiab]" for n in range(500))) is None
