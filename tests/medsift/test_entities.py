import csv
import gzip
import io

import openpyxl
import orjson
import pytest
from bioc import pubtator
from typer.testing import CliRunner

import medsift
from medsift import UserError
from medsift.cli.main import build_app
from tests.support.entities import ABSTRACT, HGNC, PAPER
from tests.support.records import add, article
from tests.support.topics import content, import_papers, outside_paper, queue, ris

FLIES = "id,name,synonyms\nFBgn0004647,Notch,split|for\nFBgn1,eiger,IL-6\n"


def found(library, **options):
    (record,) = medsift.entities(library, [PAPER], **options).results
    return [(each.kind, each.id, each.text) for each in record.mentions]


def command(library, *words):
    arguments = [*map(str, words), "--data", str(library.path)]
    return CliRunner().invoke(build_app(), arguments, catch_exceptions=False).stdout


def test_each_kind_is_found_with_its_identifier_place_and_sentence(named):
    assert found(named) == [
        ("gene", "1548", "CYP2A6"),
        ("chemical", "D001241", "aspirin"),
        ("disease", "D001249", "asthma"),
        ("chemical", "D001241", "acetylsalicylic acid"),
        ("chemical", "D001241", "ASA"),
        ("variant", "rs28399433", "rs28399433"),
        ("chemical", "D001241", "ASA"),
        ("gene", "673", "BRAF"),
        ("variant", "p.V600E", "p.Val600Glu"),
        ("gene", "3569", "IL-6"),
        ("disease", "D009203", "heart attack"),
    ]
    (record,) = medsift.entities(named, [PAPER]).results
    assert all(getattr(record, m.field)[m.start : m.end] == m.text for m in record.mentions)
    assert record.mentions[0].hgnc == "HGNC:2610"
    assert [m.sentence for m in record.mentions[4:6]] == [
        "We gave acetylsalicylic acid (ASA) to 40 adults, e.g. smokers.",
        "Carriers of rs28399433 cleared ASA slowly.",
    ]


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("V600E", "p.V600E"),
        ("Val600Glu", "p.V600E"),
        ("c.35G > A", "c.35G>A"),
        ("CYP2D6*4", "CYP2D6*4"),
        ("rs4680", "rs4680"),
    ],
)
def test_variants_need_no_vocabulary_and_what_is_missing_is_said(subjects, text, form):
    add(subjects, [article(PAPER, f"Aspirin and the {text} mutation of BRAF")])
    assert found(subjects) == [("variant", form, text)]
    notices = " ".join(medsift.entities(subjects, [PAPER]).notices)
    assert "medsift genes" in notices
    assert "medsift mesh" in notices


@pytest.mark.parametrize(
    ("title", "form"),
    [
        ("Sotorasib for tumours with mutant KRAS G12C", "p.G12C"),
        ("G12C and G12D among the genotypes", "p.G12C"),
        ("The G12C polymorphism of the promoter", "c.12G>C"),
    ],
)
def test_the_text_tells_bases_from_amino_acids_and_a_filter_finds_both(subjects, title, form):
    add(subjects, [article(PAPER, title)])
    assert found(subjects)[0] == ("variant", form, "G12C")
    assert medsift.search(subjects, "G12C", naming="G12C").count == 1


def test_an_abbreviation_follows_its_name_into_a_vocabulary_and_when_it_is_struck(named):
    medsift.load_vocabulary(named, 1, b"id,name\nDB00945,acetylsalicylic acid\n", kind="chemical")
    assert [id for _, id, text in found(named, topic=1) if text == "ASA"] == ["DB00945"] * 2
    medsift.strike_name(named, 1, "acetylsalicylic acid")
    assert [text for kind, _, text in found(named, topic=1) if kind == "chemical"] == ["aspirin"]


def test_an_export_of_nothing_leaves_the_earlier_file(subjects, tmp_path):
    for _ in range(2):
        command(subjects, "topic", "export", "asthma", "--since", "last", "-o", tmp_path / "week.txt")
        assert (tmp_path / "week.txt").read_text() == "101\n102\n"


def test_a_bad_file_of_genes_leaves_the_loaded_one(named, tmp_path):
    path = tmp_path / "genes.txt"
    for data, cause in [
        (b"pmid\n1\n", "not HGNC's"),
        (HGNC.replace("\tIL6\t", "\t1-Mar\t").encode(), "spreadsheet"),
        (HGNC.encode()[:-30], "cut short"),
        (gzip.compress(HGNC.encode())[:-30], "cut short"),
    ]:
        path.write_bytes(data)
        with pytest.raises(UserError, match=cause):
            medsift.load_genes(named, path)
    assert command(named, "genes") == "3 genes are loaded.\n"
    saved_by_pandas = "\r\n".join(HGNC.splitlines()[:2]) + ".0"
    path.write_bytes(gzip.compress(saved_by_pandas.encode("utf-8-sig")))
    assert medsift.load_genes(named, path).genes == 1
    assert [id for kind, id, _ in found(named) if kind == "gene"] == ["1548"]


def test_bioc_reads_the_pubtator_format_and_a_reference_needs_no_pmid(named, tmp_path):
    (listed := tmp_path / "papers.ris").write_text(
        ris({"TI": "CYP2A6 and aspirin in asthma", "AN": PAPER, "DB": "PubMed"}, outside_paper(1))
    )
    paper, outside = pubtator.loads(command(named, "entities", "--examples", listed, "--format", "pubtator"))
    assert (paper.pmid, paper.abstract, len(paper.annotations)) == ("901", ABSTRACT.replace("|", "¦"), 11)
    assert all(paper.text[each.start : each.end] == each.text for each in paper.annotations)
    assert [(each.type, each.id) for each in outside.annotations] == [("Disease", "MESH:D001249")]
    command(named, "entities", "--examples", listed, "-o", tmp_path / "mentions.csv")
    rows = list(csv.DictReader((tmp_path / "mentions.csv").read_text("utf-8-sig").splitlines()))
    assert [row["pmid"] for row in rows] == ["901"] * 11 + [""]


def test_exports_have_a_column_for_each_kind(named):
    (row,) = csv.DictReader(
        io.StringIO(content(medsift.export(named, query="CYP2A6", format="csv")).decode())
    )
    assert row["genes"] == "CYP2A6 [1548, HGNC:2610]; BRAF [673, HGNC:1097]; IL6 [3569, HGNC:6018]"
    assert (row["chemicals"], row["variants"]) == ("Aspirin [D001241]", "rs28399433; p.V600E")
    line = orjson.loads(content(medsift.export(named, query="CYP2A6", format="jsonl")))
    assert [each["id"] for each in line["diseases"]] == ["D001249", "D009203"]


@pytest.mark.parametrize("wanted", ["Aspirin", "acetylsalicylic acid", "d001241", "HGNC:2610", "Val600Glu"])
def test_every_list_is_filtered_by_a_name_a_synonym_or_an_identifier(named, wanted):
    both = [wanted, "asthma"]
    assert [hit.pmid for hit in medsift.search(named, "asthma", naming=both).results] == [PAPER]
    assert medsift.search(named, "gout OR trial", naming=both).count == 0
    assert queue(named, naming=both) == queue(named, 1, "new", naming=both) == [PAPER]
    assert queue(named, naming=both, skip=[PAPER]) == []
    medsift.judge(named, 1, [PAPER], "relevant")
    assert medsift.list_judgements(named, 1, naming=both).count == 1
    assert content(medsift.export_topic(named, 1, "pmid", naming=both)) == b"901\n"


def test_the_commonest_are_counted_by_record_and_cover_imported_references(named):
    import_papers(named, 1, "Embase", outside_paper(1), label="relevant")
    medsift.judge(named, 1, [PAPER], "relevant")
    counts = {each.name: each.count for each in medsift.entities(named, topic=1).commonest}
    assert (counts["Asthma"], counts["Aspirin"]) == (4, 1)
    assert medsift.list_judgements(named, 1, naming="asthma").count == 4


def test_a_topics_vocabulary_wins_and_its_struck_names_go_there_alone(named):
    plain = found(named)
    medsift.load_vocabulary(named, 1, FLIES.encode(), "flies.csv")
    medsift.strike_name(named, 1, "Heart-Attack")
    own = found(named, topic=1)
    assert own == [*plain[:-2], ("gene", "FBgn1", "IL-6"), ("gene", "FBgn0004647", "Notch")]
    assert (found(named), queue(named, naming="split")) == (plain, [PAPER])
    moved = medsift.unpack_topic(named, content(medsift.pack_topic(named, 1)), "asthma.medsift")
    assert found(named, topic=moved.id) == own
    medsift.strike_name(named, 1, "heart attack", back=True)
    medsift.remove_vocabulary(named, 1)
    assert found(named, topic=1) == plain


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        'Gene ID;Symbol;Aliases\r\n7;Notch;"spl; 2,4-D"\r\n;;\r\n'.encode("utf-16"),
        b"\xef\xbb\xbfExported in May\n#identifier\tname\tsynonym(s)\n7\t Notch \tspl, 2,4-D\n",
        b'name,id,synonym\nNotch,7.0,spl\nNotch,7,"2,4-D"\n',
        workbook(["ID", "Name", "Synonym 1", "Synonym 2", "Kind"], [7, "Notch", "spl", "2,4-D", "Genes"]),
    ],
    ids=["utf-16", "tabs", "a row each", "workbook"],
)
def test_a_vocabulary_is_read_as_users_save_it_and_as_it_is_downloaded(subjects, data):
    for _ in range(2):
        medsift.load_vocabulary(subjects, 1, data)
        data = content(medsift.download_vocabulary(subjects, 1))
        assert data.decode("utf-8-sig").splitlines()[1:] == ['gene,7,Notch,"spl|2,4-D|"']


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("7,Notch,spl\n", "no header"),
        ("id,name\n", "no rows"),
        ("id,name\n7,Notch\n,eiger\n", "row 3 of the table has no identifier"),
        ("id,name,synonyms\n7,Notch,spl,Ax\n", "more cells than the header"),
        ("id,name\n7,2-Sep\n", "spreadsheet"),
        ("id,name,kind\n7,Notch,species\n", "Write gene, chemical"),
    ],
)
def test_a_bad_vocabulary_is_refused_with_its_cause_and_the_old_one_stays(subjects, text, cause):
    medsift.load_vocabulary(subjects, 1, FLIES.encode(), "flies.csv")
    with pytest.raises(UserError, match=cause):
        medsift.load_vocabulary(subjects, 1, text.encode())
    assert medsift.get_vocabulary(subjects, 1).entries == {"gene": 2}


def test_a_class_a_month_a_unit_or_a_scale_is_no_gene_or_drug(subjects, shared):
    medsift.load_mesh(subjects, [shared / "data" / "mesh" / "descriptors.xml.gz"])
    medsift.load_genes(subjects, shared / "data" / "entities" / "hgnc_complete_set.txt.gz")
    abstract = (
        "Since April a transcription factor and the γ subunit bound COX-2 or p65 protein at 9 mg L-1 of CO2. "
        "We counted antibiotic resistance genes (ARGs) by the Cell Counting Kit-8 (CCK-8)."
    )
    add(subjects, [article(PAPER, "Gene expression", abstract)])
    assert found(subjects) == [("gene", "5743", "COX-2"), ("gene", "5970", "p65")]
