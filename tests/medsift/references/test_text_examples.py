import zlib

import pytest

from indexer.errors import BadFileError
from medsift.references import text_examples
from medsift.references.text_examples import read_text_example


def pdf(*pages: bytes, trailer: bytes = b"") -> bytes:
    """A PDF whose pages have these deflated content streams."""
    kids = b" ".join(b"%d 0 R" % (3 + 2 * i) for i in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages))]
    font = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for content in pages:
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]%s/Contents %d 0 R>>" % (font, len(objects) + 2)
        )
        objects.append(b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(content), content))
    body, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    end = b"trailer<</Root 1 0 R/Size %d%s>>\nstartxref\n%d\n%%%%EOF" % (len(objects) + 1, trailer, len(body))
    return body + table + end


def page(*lines: bytes) -> bytes:
    return zlib.compress(b"BT /F 12 Tf 14 TL 50 700 Td %s ET" % b" ".join(b"(%s) Tj T*" % x for x in lines))


def set_in(*lines: tuple[int, bytes]) -> bytes:
    """A page whose lines are in these sizes of type."""
    shown = b" ".join(b"/F %d Tf (%s) Tj 0 -30 Td" % line for line in lines)
    return zlib.compress(b"BT 50 750 Td %s ET" % shown)


TITLE = [(16, b"Ketogenic diets in children with drug-"), (16, b"resistant seizures")]
ABSTRACT = b"We fed forty children a diet that was rich in fat."
METHODS = [(12, b"2. Materials and methods"), (10, b"Samples were spun in a centrifuge for an hour.")]
AUTHORS = [(10, b"Ann Smith, Bo Li"), (8, b"From the department of neurology at a university hospital")]


def test_words_that_are_split_at_the_end_of_a_line_are_joined():
    data = pdf(page(b"Ketogenic diets in epi-", b"lepsy"))
    assert read_text_example(data, "a.pdf") == "Ketogenic diets in epilepsy"


@pytest.mark.parametrize(
    "pages",
    [
        [[*TITLE, *AUTHORS, (12, b"Abstract"), (10, ABSTRACT), *METHODS]],
        [[(24, b"Journal of Fat Research"), *TITLE, (10, b"A B S T R A C T"), (10, ABSTRACT), *METHODS]],
        [[(20, b"ORIGINAL ARTICLE"), *TITLE, *AUTHORS, (10, ABSTRACT), (10, b"Keywords: diet"), *METHODS]],
        [[(9, b"Downloaded from a library")], [*TITLE, (10, b"Summary: " + ABSTRACT), *METHODS]],
    ],
    ids=["plain", "banner", "no heading", "cover sheet"],
)
def test_a_pdf_gives_its_title_and_abstract_alone(pages):
    title, abstract = read_text_example(pdf(*(set_in(*lines) for lines in pages)), "a.pdf").splitlines()
    assert title.startswith("Ketogenic diets in children") and title.endswith("resistant seizures")
    assert abstract == ABSTRACT.decode()


def test_a_journals_name_in_larger_type_is_not_the_title():
    abstract = b"Ketogenic diets halved the seizures of forty children."
    lines = [
        (28, b"Brain Diseases and Sciences"),
        *TITLE,
        *AUTHORS,
        (12, b"Abstract"),
        (10, abstract),
        *METHODS,
    ]
    assert read_text_example(pdf(set_in(*lines)), "a.pdf").startswith("Ketogenic diets in children")


def test_a_structured_abstract_ends_after_its_conclusions():
    parts = [b"Background", b"Fits are common.", b"Methods", b"We fed fat.", b"Conclusions", b"It works."]
    lines = [*TITLE, (12, b"Abstract"), *((10, part) for part in parts), (12, b"Introduction"), *METHODS]
    abstract = read_text_example(pdf(set_in(*lines)), "a.pdf").splitlines()[1]
    assert abstract == "Fits are common. We fed fat. Conclusions It works."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_as_it_was_saved(encoding):
    text = "Sjögren’s syndrome\r\nin children\r\n"
    assert read_text_example(text.encode(encoding), "a.txt") == "Sjögren’s syndrome\nin children"


LOCK = b"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>" % (b"11" * 32, b"22" * 32)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf(page()), "no text"),
        (pdf(page(b"Secret"), trailer=LOCK), "encrypted"),
        (pdf(page(b"Cut"))[:60], "damaged"),
        (b" \n", "no text"),
        (b"PK\x03\x04word", "neither plain text nor a PDF"),
        (b"word " * 300_000, "larger than 1 MB"),
    ],
    ids=range(6),
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(BadFileError, match=f"Cannot read mine: .*{cause}"):
        read_text_example(data, "mine")


def test_a_pdf_that_unpacks_without_bound_is_stopped(monkeypatch):
    monkeypatch.setattr(text_examples, "MAX_PDF_MEMORY", 80 * 2**20)
    with pytest.raises(BadFileError, match="too large to unpack"):
        read_text_example(pdf(zlib.compress(b"0 0 9 9 re f\n" * 3_000_000, 1)), "bomb.pdf")
