"""What the pages show of a record."""

from lxml import html

from medsift.topics.screening.judging import judge
from tests.support.browser import client_for
from tests.support.pages import listed, open_html, text_of
from tests.support.records import article, library_of

ATTACK = "<script>alert(1)</script>\"'><img src=x onerror=alert(1)>"


def test_a_record_shows_its_references_citers_substances_grants_and_data_banks(tmp_path):
    def citing(*pmids):
        ids = (f'<ArticleIdList><ArticleId IdType="pubmed">{n}</ArticleId></ArticleIdList>' for n in pmids)
        return f"<ReferenceList>{''.join(f'<Reference>{each}</Reference>' for each in ids)}</ReferenceList>"

    extras = {
        "in_article": "<DataBankList><DataBank><DataBankName>PDB</DataBankName><AccessionNumberList>"
        "<AccessionNumber>1ZEB</AccessionNumber></AccessionNumberList></DataBank></DataBankList>"
        "<GrantList><Grant><GrantID>R01 42</GrantID><Agency>NIH</Agency></Grant></GrantList>",
        "in_citation": '<ChemicalList><Chemical><NameOfSubstance UI="D1">Zebrin</NameOfSubstance></Chemical>'
        "</ChemicalList>",
    }
    papers = [article(1), article(2, in_data=citing(77, 1), **extras), article(3, in_data=citing(2))]
    client = client_for(library_of(tmp_path / "data", papers))
    page = open_html(client, "/records/2")
    assert text_of(page, "//dt[.='Grants']/following-sibling::dd") == "R01 42 NIH"
    assert text_of(page, "//dt[.='Data banks']/following-sibling::dd") == "PDB 1ZEB"
    assert listed(open_html(client, page.xpath("//a[.='Zebrin']/@href")[0])) == [2]
    assert "Zebrin" in open_html(client, "/facets", q="title").text_content()
    cites, cited_by = open_html(client, page.xpath("//details/@hx-get")[0]).xpath("//section")
    assert (cites.xpath(".//li/a/@href"), cites.xpath(".//input/@value")) == (["/records/1"], ["77"])
    assert listed(open_html(client, cited_by.xpath(".//a/@href")[0])) == [3]


def test_text_from_records_and_users_stays_text(tmp_path):
    retraction = (
        '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn">'
        "<RefSource>&lt;img src=x&gt;</RefSource></CommentsCorrections></CommentsCorrectionsList>"
    )
    fields = {
        "mesh": [ATTACK.replace("/", "")],
        "authors": [ATTACK],
        "journal": ATTACK,
        "doi": f"10.1/{ATTACK}",
    }
    hostile = [article(pmid, ATTACK, ATTACK, **fields, in_citation=retraction) for pmid in (1, 2)]
    library = library_of(tmp_path / "data", [*hostile, *(article(pmid) for pmid in range(3, 30))])
    judge(library, "tray", [1], "relevant")
    client = client_for(library)
    pages = [
        client.get(path, params=view)
        for path in ["/", "/facets", "/records/2", "/records/2/detail"]
        for view in [{"q": "alert"}, {"like": "1"}, {"q": ATTACK}, {"q": "alert", "sort": ATTACK}]
    ]
    pages += [
        client.get("/completions?text=script"),
        client.post("/tray/references", data={"pasted": f"1\n{ATTACK}"}),
    ]
    for page in pages:
        assert not html.fromstring(page.text).xpath("//script[not(@src)] | //img[@src='x'] | //*[@onerror]")
    record = open_html(client, "/records/2")
    assert record.findtext(".//h1") == ATTACK
    assert "retracted" in text_of(record, "//*[@role='alert']")
    assert record.xpath("//a[starts-with(@href, 'https://doi.org/10.1/%3Cscript')]")
