"""A small library with two clear subjects, for the tests of topics."""

import shutil
from hashlib import sha256

import pytest
from lxml import etree

from medsift.library import Library
from medsift.references.resolve import resolve
from medsift.topics.keeping.managing import create_topic
from medsift.topics.reading import next_records
from medsift.topics.reports.flow_diagram import flow_diagram
from medsift.topics.screening.judging import judge, list_judgements
from medsift.topics.sources.importing import import_references
from tests.support.records import article, library_of

ASTHMA = list(range(101, 161))
GOUT = list(range(201, 241))
_DRUGS = ["budesonide", "salbutamol", "montelukast", "tiotropium", "omalizumab", "formoterol"]


def asthma_article(pmid, title="", **fields):
    drug = _DRUGS[pmid % len(_DRUGS)]
    abstract = (
        f"A randomised trial of {drug} for wheeze. " + "Airway function was measured. " * (pmid % 7) ** 2
    )
    return article(pmid, title or f"Asthma trial t{pmid} of {drug}", abstract, authors=["Okafor N"], **fields)


def two_subjects(folder):
    gout = [article(p, f"Gout cohort c{p}", "Urate in the joints of rats.", date="2010") for p in GOUT]
    return library_of(folder, [*map(asthma_article, ASTHMA), *gout])


@pytest.fixture
def subjects(built_once, tmp_path):
    """The two subjects, with a topic "Asthma" (number 1) that holds 101 and 102 as relevant."""

    def build(library):
        two_subjects(library.path)

    library = Library(shutil.copytree(built_once("subjects", build).path, tmp_path / "subjects"))
    create_topic(library, "Asthma")
    judge(library, "Asthma", [101, 102], "relevant", by="Ana", imported=True)
    return library


def labels(library, topic=1):
    return {j.id: j.label for j in list_judgements(library, topic, limit=None).results}


def ris(*papers):
    """Each paper is a dict of RIS tags."""
    entries = ("".join(f"{tag}  - {value}\n" for tag, value in paper.items()) for paper in papers)
    return "".join(f"TY  - JOUR\n{entry}ER  - \n\n" for entry in entries)


def outside_paper(number, subject="asthma", **tags):
    """One that PubMed lacks. Papers with different numbers are plainly different."""
    word = "".join(chr(ord("a") + byte % 26) for byte in sha256(b"%d" % number).digest()[:24])
    return {
        "TI": f"{word[:8]} and {word[8:16]} in {subject} clinics",
        "AU": f"{word[16:].title()}, A.",
        "PY": 2000 + number % 20,
        "JO": "Regional Practice",
        "VL": number,
        "SP": 3 * number + 1,
        "DO": f"10.5555/outside.{number}",
        "AB": "A trial of budesonide for wheeze." if subject == "asthma" else "Urate in the joints of rats.",
    } | tags


def import_papers(library, topic, source, *papers, **options):
    resolution = resolve(library, ris(*papers), f"{source}.ris")
    return import_references(
        library, topic, resolution, **{"label": "unscreened", "source": source} | options
    )


def queue(library, topic=1, source="ranking", **options):
    return [r.id for r in next_records(library, topic, source, **{"limit": None} | options).results]


def content(download):
    return b"".join(download.chunks)


def diagram_text(library, topic, **options):
    texts = etree.XML(content(flow_diagram(library, topic, **options))).findall("{*}text")
    return " ".join(each.text for each in texts).replace("\xa0", " ")
