"""The tray of examples: what may go in, and who may see it."""

import json

import pytest
from lxml import html

from medsift.ranking.rank import rank
from medsift.topics.keeping.tray import read_tray
from medsift.topics.screening.judging import judge, judged_pmids
from tests.support.browser import client_for
from tests.support.pages import listed, open_html, text_of
from tests.support.records import pmids_of


def test_open_in_pubmed_gives_the_part_of_the_tray_on_screen(library, examples):
    judge(library, "tray", examples[:2], "relevant")
    judge(library, "tray", examples[2:], "irrelevant")
    (link,) = open_html(client_for(library), "/pubmed-links", tray="irrelevant").xpath("//a/@href")
    assert str(examples[2]) in link
    assert str(examples[0]) not in link


def test_pasted_examples_are_accounted_for_and_can_be_undone(library, examples):
    client = client_for(library)
    pasted = "\n".join(map(str, [*examples, examples[0], 999_000_111, "10.1000/nowhere"]))
    preview = html.fromstring(client.post("/tray/references", data={"pasted": pasted}).text)
    assert "6 entries: 3 matched, 1 not in the index, 1 repeated, 1 unmatched" in preview.text_content()
    assert not len(judged_pmids(library).all)
    panel = html.fromstring(
        client.post("/tray/previewed", data=dict(preview.xpath("//form")[0].form_values())).text
    )
    assert panel.xpath("//input[@name='pmids']/@value") == ["999000111"]
    assert sorted(listed(open_html(client, "/", tray="relevant"))) == sorted([*examples, 999_000_111])
    client.post("/tray/undo", data=json.loads(panel.xpath("//@hx-vals")[0]))
    assert not len(judged_pmids(library).all)


@pytest.mark.parametrize(
    "text",
    [
        "insulin and blood glucose in diabetic rats",
        "Does insulin lower glucose?",
        "Insulin in rats\n\nWe gave insulin, glucose, or saline to 1234567 rats in 2019, and measured the "
        "glucose in their blood for a week.\nIt fell in all of them, which is more than we had hoped for. "
        "doi:10.1000/none",
    ],
)
def test_a_pasted_text_joins_the_ticked_records(library, examples, text):
    client = client_for(library)
    judge(library, "tray", examples[:1], "relevant")
    panel = html.fromstring(client.post("/tray/references", data={"pasted": text}).text)
    assert "Added 1 text" in panel.text_content()
    assert listed(open_html(client, "/rank")) == pmids_of(rank(library, examples[:1], texts=[text]))[:25]
    client.post("/tray/texts/remove", data={"id": panel.xpath("//@data-remove-text")[0]})
    assert listed(open_html(client, "/rank")) == pmids_of(rank(library, examples[:1]))[:25]


def test_a_reference_that_the_index_lacks_serves_by_its_words(library):
    client = client_for(library)
    file = {
        "file": ("own.ris", b"TY  - JOUR\nTI  - Insulin in zebras\nAB  - Their blood glucose fell.\nER  - \n")
    }
    preview = html.fromstring(client.post("/tray/references", files=file).text)
    assert "Insulin in zebras (not in the index)" in preview.text_content()
    client.post("/tray/previewed", data=dict(preview.xpath("//form")[0].form_values()))
    assert listed(open_html(client, "/rank")) == pmids_of(rank(library, topic="tray"))[:25] != []
    tray = open_html(client, "/", tray="relevant")
    assert "PMID" not in text_of(tray, "//ol")
    assert "glucose fell" in client.get(tray.xpath("//li//details/@hx-get")[0]).text
    assert "Insulin in zebras" in client.get("/download?tray=relevant&format=ris").text


@pytest.mark.parametrize(
    ("upload", "words"),
    [(b"%PDF-1.4 cut short", "the PDF is damaged"), (b"qqqzzz xxxyyy", "no word that the index")],
)
def test_a_file_that_can_teach_nothing_is_refused(library, upload, words):
    reply = client_for(library).post("/tray/references", files={"file": ("paper", upload)})
    assert (reply.status_code, words in reply.text) == (400, True)


def test_another_account_reads_neither_the_tray_nor_a_stored_ranking_nor_a_preview(library):
    own, other = (client_for(library, account=name) for name in ("first", "second"))
    own.post("/tray/references", data={"pasted": "insulin in diabetic zebras"})
    address = str(own.get("/rank").url)
    assert (own.get(address).status_code, other.get(address).status_code) == (200, 404)
    assert "zebras" not in other.get("/").text
    preview = html.fromstring(own.post("/tray/references", files={"file": ("list.txt", b"33915000")}).text)
    assert (
        other.post("/tray/previewed", data=dict(preview.xpath("//form")[0].form_values())).status_code == 404
    )


def import_file(client, text):
    preview = html.fromstring(
        client.post("/tray/references", files={"file": ("list.csv", text.encode())}).text
    )
    return client.post("/tray/previewed", data=dict(preview.xpath("//form")[0].form_values())).text


@pytest.mark.parametrize("action", ["/tray/clear", "/topics/from-tray"])
def test_imported_references_leave_the_tray_too(library, examples, action):
    client = client_for(library)
    rows = [f'{r.pmid},"{r.title}",{r.year}' for r in library.snapshot().records(examples)]
    import_file(client, "\n".join(["PMID,Title,Year", *rows, ",A paper that PubMed lacks,2020"]))
    assert read_tray(library).counts.relevant == len(examples) + 1
    told = client.post(action).text
    assert read_tray(library).counts.total == 0
    assert action != "/tray/clear" or f"Cleared {len(examples) + 1} examples" in told


def test_an_undecided_entry_stays_out_of_the_tray(library, examples):
    told = import_file(client_for(library), f"PMID,decision\n{examples[0]},include\n{examples[1]},maybe")
    assert "neither clearly relevant nor irrelevant: 1" in told
    assert judged_pmids(library).all.tolist() == examples[:1]


@pytest.mark.parametrize(
    ("text", "is_offered"),
    [("zzqx lowers yyqx [ref] in rats", True), ("(insulin or glucose.ti,ab. and rats/", False)],
)
def test_a_draft_is_offered_as_a_text_and_a_strategy_is_not(library, text, is_offered):
    assert (
        "Find papers like this text" in client_for(library).get("/", params={"q": text}).text
    ) is is_offered


def test_pasted_titles_are_not_taken_for_one_text(library):
    titles = "Zinc and the gouty toe.\nUrate in the joints of rats\nA trial of colchicine in the elderly"
    told = html.fromstring(client_for(library).post("/tray/references", data={"pasted": titles}).text)
    assert "3 entries" in told.text_content() and "Added 1 text" not in told.text_content()
