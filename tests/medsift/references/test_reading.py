# ruff: noqa: E501 (the sample files keep their own line breaks)
import io
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from indexer.errors import BadFileError
from medsift.references import reading
from medsift.references.readers import workbook
from medsift.references.reading import read_references
from tests.support.references import A, B, C, identifiers, read


def xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{A}\n\n {B} \n{C}", [A, B, C]),
        (f"{A}, {B};{C}", [A, B, C]),
        (f"{A} {B}\n{C} {A}", [A, B, C, A]),
        (f"PMIDs: {A}, {B} and {C}.", [A, B, C]),
        (f"({A}[pmid] OR {B}[pmid]) OR {C} [uid]", [A, B, C]),
        (f"[{A}, {B}]", [A, B]),
        (f"['{A}', '{B}']", [A, B]),
        (f"1. {A}\n2. {B}\n- {C}", [A, B, C]),
        (f"My review, March 2024\n\nPMID\n{A}\n# a comment\n{B} # and another 12345", [A, B]),
        (f"{A}\nnonsense\n{B}, oops, {C}\n0", [A, None, B, None, C, None]),
        (f"{A}\n1.23E+07\n1,23E+07\n{B}.0", [A, None, None, B]),
        ("31,988,092\n399,296\n", [A, None]),
        (f"https://pubmed.ncbi.nlm.nih.gov/{A}/?from_pos=1\nwww.ncbi.nlm.nih.gov/pubmed/{B},{C}", [A, B, C]),
        (f"https://pubmed.ncbi.nlm.nih.gov/?term={A}+{B}%2C{C}&size=200", [A, B, C]),
        (f"https://pubmed-ncbi-nlm-nih-gov.proxy.example/{A}/\nhttp://europepmc.org/article/MED/{B}", [A, B]),
        (
            f"https://pubmed.ncbi.nlm.nih.gov/?term={A}+asthma\nhttps://www.ncbi.nlm.nih.gov/gene/{B}",
            [None] * 2,
        ),
        ("10.1000/a,10.1000/b; doi:10.1000/c", ["10.1000/a", "10.1000/b", "10.1000/c"]),
        ("PMC12\nPMC 34\nhttps://pmc.ncbi.nlm.nih.gov/articles/PMC56/", ["PMC12", "PMC34", "PMC56"]),
        (f"PMCID\n{B}\nPMC56", [f"PMC{B}", "PMC56"]),
        (f"See PMID {A} and, in 2019, PMID: {B}.", [A, B]),
        (f"{A} Smith 2020\n{B} Jones et al. 1977", [A, B]),
        (f"We treated {A} patients in 2020\nEMBASE {C}\nWOS:000{B}", [None] * 3),
        (f"1\nCite\nShare\nA title\nPMID: {A}", [None, None, None, None, A]),
        # With no header, the other columns are not PMIDs.
        (f"1,{A},2020\n2,{B},1977", [A, B]),
        (f"12.5\t{A}\n-3.25\t{B}", [A, B]),
        (f"{A},1", [A, None]),
        (f"{A},1\n{B}\n{C},2020,0.5", [A, None, B, None]),
        (f"{A}, PMID 1\n2 3", [A, 1, 2, 3]),
        (f"```\n{A},1\n---\n{B},0\n```\n", [A, B]),
        (f"PMID\n#N/A\nn/a\n{A}", [None, None, A]),
        (f"PMID {A} 123.456\nPMID {B}", [A, B]),
        ("PMID\n", []),
        ("", []),
    ],
)
def test_pasted_text(text, expected):
    assert identifiers(text) == expected


SUMMARY = f"""1: Smith J, Jones K, Brown L, White M. Walking and the heart in people born before
1950. J Walk. 2020 Oct 7;41(38):3753-3761. doi: 10.1000/walk. Erratum in: J Walk.
2021;1:1. doi: 10.1000/erratum. PMID:
{A}; PMCID: PMC12.

2: Green A. A second paper that has quite a long title too. J Run. 1977;1:
2. PubMed PMID: {B}; PubMed Central PMCID: PMC34."""

ABSTRACTS = f"""1. J Walk. 2020 Oct;41:1. doi: 10.1000/walk.

Walking.

Smith J.

Comment in
    J Walk. 2021;1:1. doi: 10.1000/comment.

1. We counted
{C}
steps.

2. That is all (PMID: {C}).

DOI: 10.1000/walk
PMID: {A} [Indexed for MEDLINE]

Conflict of interest statement: None.


2. J Run. 1977;1:2.

Running.

Green A.

PMID: {B}

Conflict of interest statement: Paid 50000 in
2019.
"""

CLEAN = {
    "list": f"{A}\n{B}\n",
    "summary": SUMMARY,
    "abstracts": ABSTRACTS,
    "pubmed": f"PMID- {A}\nTI  - Walking.\nCIN - J. 2021. PMID: {C}\n\nPMID- {B}\nTI  - Run\n      ning.\n",
    "ris": f"TY  - JOUR\nAN  - {A}\nDB  - PubMed\nER  - \n\n"
    f"TY  - JOUR\nC3  -  PUBMED {B},EMBASE {C}\nER  - \n",
    "bibtex": f"@article{{a,\n pmid = {{{A}}}}}\n"
    f'@ARTICLE{{a, eprint="{B}", eprinttype={{pubmed}}, x=1, x=2}}',
    "csl": f'[{{"id": {C}, "PMID": "{A}"}},\n{{"id": "x", "note": "PMID: {B}\\nPMCID: PMC1"}}]',
    "jsonl": f'{{"pmid": {A}}}\n{{"pmid": "{B}"}}\n',
    "answer": f'{{"count": 2, "results": [{{"pmid": {A}}}, {{"pmid": {B}}}]}}',
    "csv": f'Id,Title,PubMed ID\n{C},"Walking, and\nTY  - JOUR",{A}\n2,Running,{B}.0\n',
    "tsv": f'Title\tPMID\n"Walking" again\t{A}\nRunning\t{B}\n',
    "endnote": f"""<xml><records><record><rec-number>{C}</rec-number>
        <accession-num><style>{A}</style></accession-num>
        <remote-database-provider>NLM</remote-database-provider>
        </record><record><accession-num>{C}</accession-num><urls><related-urls>
        <url>https://www.ncbi.nlm.nih.gov/pubmed/{B}</url></related-urls></urls></record></records></xml>""",
    "ris, type not first": f"DB  - PubMed\nAN  - {A}\nTY  - JOUR\nER  - \nDB  - PubMed\nAN  - {B}\nTY  - JOUR\nER  -",
    "ris, no type": f'C1  - 1\nTI  - Walk, "now"\nU1  - {A} [PMID]\nER  - \n\nC1  - 2\nC8  - PMID: {B}\nER  - \n',
    "ris, neither type nor end": f"TI  - Walking\nPM  - {A}\n\nTI  - Running\nPM  - {B}\n",
    "ris from ovid": f"1.\nTY  - JOUR\nDB  - Ovid MEDLINE(R)\nID  - {A}\nT1  - Walking\nER  - \nNL  - {C}\n\n"
    f"2.\nTY  - JOUR\nER  - \n\nLink to the Ovid Full Text or citation: \nhttp://ovidsp.example/?D=med1&AN={B}\n",
    "ovid csv": f"ORN,DB,UI,TI,PM\n1,Embase,{C},Walking,{A} [https://proxy.example/?term={A}]\n"
    f"2,Ovid MEDLINE(R) ALL,{B},Running,",
    "old pubmed csv": f"Title,URL,Description,Identifiers\nWalking,/pubmed/{A},Roe B.,\nRun,,,PMID:{B} | PMCID:PMC1",
    "zotero csv": f"Title,Extra\nWalking,Place: Peru PMID: {A}  PMCID: PMC1\nRunning,Number: 2 PMID: {B} Publisher: X",
    "own heading": f"Title,Cited PMID,PMID of the study\nWalking,{C},{A}\nRunning,{C},{B}",
    "stray quotes": f'Title;PMID;x\n"Fast" walking;{A};"a;b"\n"On "slow" running";{B};',
    "open quote": f'Title,PMID\n"Fast walking,{A}\nRunning,{B}',
    "ovid fields": f"Database: Ovid MEDLINE(R)\n1 exp Walking/ ({C})\n\n<1>\nUnique Identifier\n  {A}\nTitle\n  Walking\n"
    f"NLM Journal Code\n  {C}\n\n<2>\nUnique Identifier\n  {B}\nTitle\n  Running\n",
    "ovid tags": f"<1. >\nVN  - Ovid Technologies\nDB  - Embase\nUI  - {C}\nTI  - Walking\nPM  - {A}\n\n"
    f"<2. >\nUI  - {B}\nTI  - Running\nCM  - Comment in: J Run. 1978; PMID: {C}\n",
    "cochrane text": f"Record #1 of 2\nID: CN-1\nTI: Walking\nPM: PUBMED {A}\n\nRecord #2 of 2\nTI: Running\nPM: PUBMED {B}",
    "named fields": f"Title: Walking\nAuthor: Roe, B\nPMID: {A}\n\nTitle: Running\nAuthor: Poe, C\nPMID: {B}",
    "web of science": f"FN Clarivate Analytics\nVR 1.0\nPT J\nTI Walking\nCR Roe B, PMID {C}\nPM {A}\nER\n\n"
    f"PT J\nTI Running\nUT MEDLINE:{B}\nER\n\nEF",
    "endnote tagged": f"%0 Journal Article\n%M {A}\n%~ PubMed\n\n%0 Book\n%M {C}\n%U https://pubmed.gov/{B}\n",
    "refworks": f"RT Journal Article\nID {C}\nPMID {A}\n\nRT Journal Article\nT1 Running\nNO PMID: {B}\n",
    "books": "<PubmedBookArticleSet>"
    + "".join(
        f"<PubmedBookArticle><BookDocument><PMID>{n}</PMID></BookDocument></PubmedBookArticle>"
        for n in (A, B)
    )
    + "</PubmedBookArticleSet>",
    "efetch": f"""<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>{A}</PMID>
        <CommentsCorrectionsList>
        <CommentsCorrections><PMID>{C}</PMID></CommentsCorrections>
        </CommentsCorrectionsList></MedlineCitation>
        </PubmedArticle><PubmedBookArticle><BookDocument><PMID>{B}</PMID></BookDocument></PubmedBookArticle>
        </PubmedArticleSet>""",
}
SAVED = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-break spaces": lambda text: (
        text if "<" in text[:1] or "{" in text else text.replace(" ", "\xa0")
    ).encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
}


@pytest.mark.parametrize("format", CLEAN)
def test_each_format_however_it_was_saved(format):
    results = {how: identifiers(save(CLEAN[format])) for how, save in SAVED.items()}
    assert results == dict.fromkeys(SAVED, [A, B])  # noqa: RUF024


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_messy_table_equals_a_clean_one(separator):
    lines = ["My search,,", "Title,asthma,", "-----", ",,", " pmid ,Year,Decision", f"{A},2020,Include", ",,"]
    lines += ["papers found by hand", " pmid ,Year,Decision", f" {B} ,1977,no", ""]
    found = read_references("\r\n".join(lines).replace(",", separator), "file")
    assert [(r.place, r.pmid, r.label) for r in found.references] == [
        ("row 6", A, "relevant"),
        ("row 10", B, "irrelevant"),
    ]
    assert found.notices == ["Skipped as a remark: row 8 ('papers found by hand')."]


def test_a_rounded_pmid_is_refused_by_row():
    good, rounded = read(f"PMID,Title\n{A},Walking\n3.19881E+07,Running")
    assert (good.pmid, rounded.pmid, rounded.place) == (A, 0, "row 3")
    assert "rounded" in rounded.problem


def test_a_shifted_row_does_not_give_its_year_as_a_pmid():
    assert identifiers(f"Title,Year,PMID\nWalking, again,2020,{A}\nRunning,1977,{B}") == [None, B]


@pytest.mark.parametrize(
    ("tags", "pmid"),
    [
        (f"DB  - Scopus\nC2  - {A}", A),
        (f"DB  - Embase\nDB  - Medline\nC5  - {A}\nU2  - L{C}", A),
        (f"ID  - 7\nL2  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=med17&NEWS=N&AN={A}", A),
        (f"N1  - Times cited: 3\nPMID: {A}", A),
        (f"AN  - MEDLINE:{A}", A),
        (f"C2  - {A}", 0),
        (f"DB  - Medline\nID  - {A}", 0),
        (f"AN  - {A}", 0),
        (f"DB  - Embase\nMedline\nAN  - {A}", 0),
        (f"DB  - PubMed\nAN  - rayyan-{A}", 0),
        (f"L2  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=emed21&NEWS=N&AN={A}", 0),
        (f"M1  - A cited paper. https://pubmed.ncbi.nlm.nih.gov/{A}", 0),
        (f"N1  - Comment in: Lancet. 2020; PMID: {A}", 0),
        (f"N1  - Aim: to repeat the work of PMID: {A}", 0),
        (f"N1  - medsift note: PMID: {A}", 0),
        (f"AB  - We repeat PMID: {A}", 0),
    ],
)
def test_a_number_in_ris_needs_evidence_of_origin(tags, pmid):
    assert [reference.pmid for reference in read(f"TY  - JOUR\n{tags}\nER  - ")] == [pmid]


def test_damaged_entries_are_still_accounted_for():
    ris = read_references(
        f"TY  - JOUR\nPM  - {A}\nTY  - JOUR\nPM  - {B}\nER  -\nPM  - 5\nER  -\nTY  - JOUR\nTI  - Cu", ""
    )
    assert [r.pmid for r in ris.references] == [A, B, 5, 0]
    assert "cut short" in ris.notices[0]
    assert identifiers(f"@article{{a, title={{Open,\n@article{{b, pmid={B}}}") == [None, B]
    assert identifiers(f'{{"pmid": {A}}}\n{{"pmid": \n{{"pmid": {B}}}') == [A, None, B]
    assert identifiers(f"PMID- {A}\n\nTI  - Walking\nPMID- {B}\nTI  - Running") == [A, B]


TITLE, ABSTRACT, JOURNAL = "Walking and vitamin D", "We walked. It helped.", "Journal of Walking"
DESCRIBED = {
    "ris": f"""TY  - JOUR\nT1  - Walking and\nvitamin D\nN2  - <p>{ABSTRACT}</p>\nA1  - Roe, Bea A.\nA1  - de Poe, C.
JF  - {JOURNAL}\nY1  - 2020//\nVL  - 4\nIS  - 2\nSP  - 101\nEP  - 109\nDO  - 10.1000/w\nKW  - gait\nsun\nER  -""",
    "pubmed": f"""PMID- 5\nVI  - 4\nIP  - 2\nDP  - 2020 May\nTI  - {TITLE}\nPG  - 101-9\nAB  - We walked.
      It helped.\nAU  - Roe BA\nAU  - de Poe C\nJT  - {JOURNAL}\nMH  - gait\nOT  - sun\nAID - 10.1000/w [doi]""",
    "bibtex": f"""@article{{a, title={{Walking and vitamin {{D}}}}, abstract={{{ABSTRACT}}}, journal={{{JOURNAL}}},
author={{Bea A. Roe and C. de Poe}}, year=2020, volume=4, number=2, pages={{101--109}}, doi={{10.1000/w}},
keywords={{gait, sun}}}}""",
    "csv": f"""Title,Abstract,Authors,Source title,Year,Volume,Issue,Page start,Page end,DOI,Author Keywords
{TITLE},{ABSTRACT},"Roe B.A., de Poe C.",{JOURNAL},2020,4,2,101,109,10.1000/w,gait; sun""",
    "csl": f"""[{{"title": "{TITLE}", "abstract": "{ABSTRACT}", "container-title": "{JOURNAL}", "volume": 4,
"author": [{{"given": "Bea A.", "family": "Roe"}}, {{"family": "Poe", "non-dropping-particle": "de", "given": "C"}}],
"issued": {{"date-parts": [[2020, 5]]}}, "issue": "2", "page": "101-109", "DOI": "10.1000/w", "keyword": "gait,sun"}}]""",
    "ovid": f"""<1>\nTitle\n  {TITLE}\nSource\n  {JOURNAL}. 4(2):101-9, 2020 May.\nAuthors\n  Roe BA; de Poe C
Abstract\n  {ABSTRACT}\nKeyword Heading\n  gait\n  sun\nDigital Object Identifier\n  https://dx.doi.org/10.1000/w""",
    "web of science": f"""PT J\nAU Roe, BA\n   de Poe, C\nTI Walking and\n   vitamin D\nSO {JOURNAL}\nDE gait; sun
AB {ABSTRACT}\nPY 2020\nVL 4\nIS 2\nBP 101\nEP 109\nDI 10.1000/w\nER""",
    "endnote tagged": f"""%0 Journal Article\n%A Roe, Bea A.\n%A de Poe, C\n%T {TITLE}\n%J {JOURNAL}\n%D 2020\n%V 4
%N 2\n%P 101-9\n%R 10.1000/w\n%K gait\nsun\n%X {ABSTRACT}""",
    "endnote": f"""<xml><records><record><contributors><authors><author>Roe, B. A.</author><author>de Poe, C.</author>
</authors></contributors><titles><title>{TITLE}</title><secondary-title>{JOURNAL}</secondary-title></titles>
<pages>101-9</pages><volume>4</volume><number>2</number><keywords><keyword>gait</keyword><keyword>sun</keyword>
</keywords><dates><year>2020</year></dates><abstract>{ABSTRACT}</abstract>
<electronic-resource-num>10.1000/w</electronic-resource-num></record></records></xml>""",
    "efetch": f"""<PubmedArticle><MedlineCitation><PMID>5</PMID><Article><Journal><JournalIssue><Volume>4</Volume>
<Issue>2</Issue><PubDate><Year>2020</Year></PubDate></JournalIssue><Title>{JOURNAL}</Title></Journal>
<ArticleTitle>{TITLE}</ArticleTitle><Pagination><MedlinePgn>101-9</MedlinePgn></Pagination><Abstract>
<AbstractText>We walked.</AbstractText><AbstractText>It helped.</AbstractText></Abstract><AuthorList><Author>
<LastName>Roe</LastName><Initials>BA</Initials></Author><Author><LastName>de Poe</LastName><Initials>C</Initials>
</Author></AuthorList></Article><KeywordList><Keyword>gait</Keyword><Keyword>sun</Keyword></KeywordList>
</MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.1000/w</ArticleId></ArticleIdList>
</PubmedData></PubmedArticle>""",
}
CITED = [
    f"Roe BA, de Poe C. {TITLE}. {JOURNAL}. 2020 May 3;4(2):101-9. doi: 10.1000/w.",
    f"Roe, B. A., & de Poe, C. (2020). {TITLE}. {JOURNAL}, 4(2), 101–109. https://doi.org/10.1000/w",
]


@pytest.mark.parametrize("text", [*DESCRIBED.values(), *CITED], ids=[*DESCRIBED, "nlm", "apa"])
def test_every_format_gives_the_whole_reference(text):
    [reference] = read(text)
    record = reference.paper.record(1)
    assert (record.title.rstrip("."), record.doi) == (TITLE, "10.1000/w")
    assert record.citation == f"{JOURNAL}. 2020;4(2):101-109"
    assert [author.name for author in record.authors] == ["Roe BA", "de Poe C"]
    assert (record.abstract, record.keywords) == (("", []) if text in CITED else (ABSTRACT, ["gait", "sun"]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("note", ["TüY", "±", "Müller – 5 µg “ok”", "x" * 300_000 + "é"], ids=range(4))
def test_a_note_is_read_in_each_encoding(encoding, note):
    assert read(f"PMID,Note\n{A},{note}\n".encode(encoding))[0].note == note


def test_the_cells_of_all_sheets_count_together(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_CELLS", 5)
    with pytest.raises(BadFileError, match="more than 5 cells"):
        read(xlsx(A=[[1, 2, 3]], B=[[1, 2, 3]]))


def test_latex_in_a_title_is_read_as_text():
    [reference] = read(r"@article{a, title = {{DNA} in {\"U}ber-$\beta$ cells: 5\% \& \emph{more}}}")
    assert reference.paper.title == "DNA in Über-β cells: 5% & more"


def test_workbooks():
    rows = [["My review"], [], [None, "PMID", "include"], [None, A, True], [], [None, float(B), False]]
    found = read_references(xlsx(About=[["Made in 2024"]], Papers=rows), "file")
    assert [(r.place, r.pmid, r.label) for r in found.references] == [
        ("row 4", A, "relevant"),
        ("row 6", B, "irrelevant"),
    ]
    assert "Only the sheet 'Papers' was read, not 'About'" in found.notices[0]
    assert identifiers(xlsx(Bare=[[A], [f"{B}"]])) == [A, B]


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return file.getvalue()


ENTITIES = '<!DOCTYPE xml [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><xml><record>&b;</record></xml>'


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (ENTITIES, "declares entities"),
        (archive({"xl/workbook.xml": ENTITIES}), "declares entities"),
        (archive({"word/document.xml": "<a/>"}), "not an Excel workbook"),
        (xlsx(A=[[1]])[:-200], "damaged workbook"),
        ("<xml><records><record>", "cut or malformed"),
        ("<!DOCTYPE html><html></html>", "a web page"),
        ('[{"PMID": "1"},', "JSON is broken"),
        (f'PMID,Title\n{A},"Open\n{B},Running', "line 2 is out of place or never closed"),
        (f"Embase ID\n{C}", "names no PMID"),
        (f"id,score\n{C},0.5\n{A},0.2", "names no PMID"),
        (CLEAN["ris"] + CLEAN["pubmed"], "mixes RIS with PubMed format"),
        (
            "".join(f"~{tag} some words\n" for tag in "ABCDEFGHIJKL") + str(C),
            "neither identifiers nor citations",
        ),
        (b"%PDF-1.7", "a PDF"),
        (bytes(range(1, 256)) + b"\0", "not text"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_unreadable_files_are_refused_with_the_cause(data, cause):
    with pytest.raises(BadFileError, match=f"^Cannot read file: .*{cause}"):
        read(data)


def test_limits(monkeypatch):
    with pytest.raises(BadFileError, match="more than 104,857,600 bytes"):
        read(bytes(reading.MAX_FILE_BYTES + 1))
    with pytest.raises(BadFileError, match="more than 1,000,000 entries"):
        read("1\n" * 1_000_001)
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(BadFileError, match="more than 10,000 bytes unpacked"):
        read(archive({"xl/workbook.xml": " " * 10_001}))


def test_a_list_of_pmids_loads_no_format_library():
    script = (
        "import sys; from medsift.references.reading import read_references; read_references(b'1\\n2', '');"
        "print({'bibtexparser', 'openpyxl', 'lxml', 'pylatexenc'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "line",
    [
        f"UR  - PM:{A}",
        f"UR  - <Go to ISI>://MEDLINE:{A}",
        f"UR  - https://www.ncbi.nlm.nih.gov/sites/entrez?Db=pubmed&Cmd=ShowDetailView&TermToSearch={A}",
        f"UR  - https://pesquisa.bvsalud.org/portal/resource/pt/mdl-{A}",
        f"ID  - mdl-{A}",
        f"N1  - {A}[pmid]",
        f"N1  - [PubMed: {A}]",
        f"KW  - gout\nKW  - PMID:{A}",
        f"M3  - PUBMED {A},EMBASE 123456",
    ],
)
def test_ris_states_a_pmid_in_many_ways(line):
    assert identifiers(f"TY  - JOUR\nTI  - Gout\n{line}\nER  - \n") == [A]


@pytest.mark.parametrize(
    "text",
    [
        f"Title,MEDLINE ID\nGout,{A}\nDiet,{B}",
        f"Title,Notes\nGout,PMID: {A}\nDiet,PMID: {B}",
        f"SOURCE,EXTERNAL_ID,TITLE\nMED,{A},Gout\nMED,{B},Diet",
        f'"TITLE","Gout"\n"AUTHOR NAMES","Roe A.","Poe B."\n"MEDLINE PMID","{A}"\n\n"TITLE","Diet"\n"MEDLINE PMID","{B}"',
        f"Title,Gout,Diet\nYear,2020,1979\nPMID,{A},{B}",
        f"P1\tGO:0003674\tPMID:{A}\t20200101\nP2\tGO:0003674\tPMID:{B}|GO_REF:0000024\t20200102",
        f'{{"header": {{}}, "esearchresult": {{"count": "2", "idlist": ["{A}", "{B}"]}}}}',
        f'{{"resultList": {{"result": [{{"pmid": "{A}"}}, {{"pmid": "{B}"}}]}}}}',
        f'{{"data": [{{"externalIds": {{"PubMed": "{A}"}}}}, {{"ids": {{"pmid": "https://pubmed.gov/{B}"}}}}]}}',
        f'[{{"data": {{"title": "Gout", "extra": "PMID: {A}"}}}}, {{"extra": "PMID: {B}"}}]',
        f"%A Roe, A\n%A Poe, B\n%T Gout\n%M {A}\n%W NLM\n\n%A Roe, A\n%T Diet\n%M {B}\n%W NLM\n",
        "".join(
            f"Reference Type:  Journal Article\nAuthor: Roe, A\nTitle: Gout\nAccession Number: {pmid}\nDatabase Provider: NLM\n\n"
            for pmid in (A, B)
        ),
        "".join(
            f"{n}\nCite\nShare\nGout and diet.\nRoe A, Poe B.\nJ Gout. 2020 Jan;4(2):1-9.\nPMID: {pmid} Free PMC article.\n"
            for n, pmid in enumerate((A, B), 1)
        ),
        "".join(
            f"Roe A.\n57200000001\nGout and diet\nDOI: 10.5555/{pmid}\nPUBMED ID: {pmid}\nDOCUMENT TYPE: Article\nSOURCE: Scopus\n\n"
            for pmid in (A, B)
        ),
    ],
)
def test_other_programs_layouts_give_one_entry_for_each_paper(text):
    assert identifiers(text) == [A, B]


def test_columns_that_were_not_read_are_named():
    two_judges = read_references(f"PMID,Ann,Bo\n{A},include,exclude", "file")
    assert "'Ann' and 'Bo'" in two_judges.notices[0]
    assert "'pmid_x'" in read_references(f"Title,pmid_x,pmid_y\nGout,{A},{B}", "file").notices[0]


def test_an_abstract_loses_nlms_markup():
    text = 'TY  - JOUR\nAB  - <AbstractText Label="AIM" NlmCategory="OBJECTIVE">Gout.</AbstractText>\nER  - '
    assert read(text)[0].paper.abstract == "Gout."


def test_the_year_of_a_search_is_no_pmid():
    assert identifiers("Title,Found in\nGout,PubMed 2021\nDiet,PubMed: 2022") == [None, None]


def test_a_locked_workbook_is_named_as_one(shared):
    with pytest.raises(BadFileError, match="password"):
        read((shared / "cases" / "workbook-closed.xlsx").read_bytes())
