import io

import msgspec
import orjson
import pandas
import pyarrow.parquet
import pytest
from typer.testing import CliRunner

import medsift
from indexer.records.dates import iso_date
from indexer.records.record import Person, Record
from medsift.cli.main import build_app
from medsift.exporting.requests import MOST_MARKED_BY_DEFAULT
from medsift.references import writing
from medsift.references.particulars import particulars
from medsift.references.styles import in_each_style
from tests.support.browser import client_for
from tests.support.entities import PAPER


def exported(library, format, **options):
    return b"".join(medsift.export(library, format=format, **options).chunks)


def leaves(value):
    if isinstance(value, dict | list | tuple):
        return [
            leaf for each in (value.values() if isinstance(value, dict) else value) for leaf in leaves(each)
        ]
    return [value]


def test_show_and_json_lines_hold_every_stored_value(real_library):
    pmids = real_library.snapshot().sample(2_000)
    lines = exported(real_library, "jsonl", pmids=pmids).splitlines()
    shown = map(orjson.dumps, medsift.show_many(real_library, pmids).results)
    for record, *texts in zip(real_library.snapshot().records(pmids), lines, shown, strict=True):
        stored = {leaf for leaf in leaves(msgspec.to_builtins(record)) if leaf and leaf is not True} - {"0"}
        for text in texts:
            given = "\n".join(map(str, leaves(orjson.loads(text))))
            lost = [
                v for v in stored if str(v) not in given and not (isinstance(v, int) and iso_date(v) in given)
            ]
            assert lost == [], record.pmid


@pytest.mark.parametrize(
    ("given", "orcid"),
    [
        ("http://orcid.org/0000-0002-7399-682x", "0000-0002-7399-682X"),
        ("0000000265650181", "0000-0002-6565-0181"),
        ("grid.4514.4", None),
    ],
)
def test_an_orcid_has_one_form(given, orcid):
    assert particulars(Record(1, authors=[Person(identifiers=[given])])).author_details[0].orcid == orcid


def test_pandas_reads_from_parquet_what_json_lines_holds(real_library):
    options = {"query": "patients", "limit": 4_500, "sort": "cited"}
    content, lines = exported(real_library, "parquet", **options), exported(real_library, "jsonl", **options)
    stored = pyarrow.parquet.ParquetFile(io.BytesIO(content))
    assert stored.num_row_groups > 1
    assert stored.read().to_pylist() == list(map(orjson.loads, lines.splitlines()))
    table = pandas.read_parquet(io.BytesIO(content))
    assert table.cited_by.is_monotonic_decreasing and table.cited_by[0] > 0
    assert any(author["affiliations"].size for author in table.author_details.explode().dropna())
    empty = pandas.read_parquet(io.BytesIO(exported(real_library, "parquet", query="zzyzx")))
    assert empty.empty and list(empty.columns) == list(table.columns)


def test_parquet_without_its_extra_is_refused_before_any_output(small_library, monkeypatch):
    monkeypatch.setattr(writing, "find_spec", lambda _: None)
    with pytest.raises(medsift.UserError, match=r"medsift\[parquet\]"):
        medsift.export(small_library, query="cells", format="parquet")
    assert "format=parquet" not in client_for(small_library).get("/?q=cells").text


def test_a_bulk_export_marks_names_only_when_asked_and_says_so(named):
    def genes(times, **options):
        download = medsift.export(named, [PAPER] * times, "jsonl", **options)
        found = orjson.loads(b"".join(download.chunks).splitlines()[0])["genes"]
        return found and len(found), len(download.remarks)

    assert genes(MOST_MARKED_BY_DEFAULT) == genes(MOST_MARKED_BY_DEFAULT + 1, entities=True) == (3, 0)
    assert genes(MOST_MARKED_BY_DEFAULT + 1) == (None, 1)
    assert genes(1, entities=False) == (None, 0)


def test_show_takes_many_pmids_typed_or_in_a_file(sailing):
    def shown(*words, **options):
        arguments = ["show", *words, "--format", "json", "--data", str(sailing.path)]
        return orjson.loads(
            CliRunner().invoke(build_app(), arguments, catch_exceptions=False, **options).stdout
        )

    many = shown("101,7", "100")
    assert ([each["pmid"] for each in many["results"]], many["missing"]) == ([101, 100], [7])
    assert many == shown("-", input="101\n7\n100\n")
    assert many == client_for(sailing).post("/api/records", json={"pmids": [101, 7, 100]}).json()
    assert shown("101") == many["results"][0] and many["results"][0]["references"] == [2, 1, 3]


def test_a_record_is_cited_in_four_styles():
    people = [
        Person("Okafor", "Ngozi A", "NA"),
        Person("Lind", "James", "J"),
        Person(collective="Tide Group"),
    ]
    source = {"journal_title": "Journal of tides", "journal_abbreviation": "J Tides", "date_text": "2020 Jun"}
    place = {"volume": "7", "issue": "2", "pages": "123-33", "print_date": 20200601, "doi": "10.1/x"}
    assert in_each_style(Record(5, title="Why tides?", authors=people, **source, **place)) == {
        "AMA": "Okafor NA, Lind J, Tide Group. Why tides? J Tides. 2020;7(2):123-133. doi:10.1/x",
        "APA": "Okafor, N. A., Lind, J., & Tide Group. (2020). Why tides? Journal of tides, 7(2), 123–133. "
        "https://doi.org/10.1/x",
        "MLA": "Okafor, Ngozi A, et al. “Why tides?” Journal of tides, vol. 7, no. 2, 2020, pp. 123-33, "
        "https://doi.org/10.1/x.",
        "NLM": "Okafor NA, Lind J, Tide Group. Why tides? J Tides. 2020 Jun;7(2):123-33. "
        "doi: 10.1/x. PMID: 5.",
    }
    assert list(in_each_style(Record(5, title="Tides")).values()) == [
        *("Tides.", "Tides. (n.d.).", "“Tides.”", "Tides. PMID: 5.")
    ]
