import random
from io import BytesIO

from lxml import etree
from PIL import Image

from indexer.pmids import pmid_set
from medsift.topics.keeping.managing import create_topic
from medsift.topics.keeping.settings import change_settings
from medsift.topics.log.access import working_on
from medsift.topics.log.requests import TopicRequest
from medsift.topics.reports.flow_diagram import _listed, flow_diagram
from medsift.topics.reports.flow_diagram_layout import Column, Included, Step, TextLine, lay_out, text_width
from medsift.topics.reports.prisma import reading_flow
from medsift.topics.reports.progress import topic_progress
from medsift.topics.screening.judging import judge
from medsift.topics.sources.duplicates import merge_records
from medsift.topics.sources.searches import _add, add_search
from medsift.topics.store.sources import TopicSource
from tests.support.topics import ASTHMA, GOUT, content, diagram_text, import_papers, outside_paper


def add_citations(library, topic, pmids):
    with working_on(library, topic) as view:
        source = TopicSource(name="Citation searching", kind="citations", detail="both", entries=0)
        _add(library, view, source, pmid_set(pmids), "")


def test_the_diagram_gives_both_columns_and_both_stages(subjects):
    topic = create_topic(subjects, "Review").id
    change_settings(subjects, topic, stages=2)
    import_papers(subjects, topic, "Embase <&>", outside_paper(1), outside_paper(2), outside_paper(1))
    add_search(subjects, topic, "t103 OR t104")
    assert "other methods" not in diagram_text(subjects, topic)
    add_citations(subjects, topic, [104, 105, 106])
    judge(subjects, topic, [103, 104, 105], "relevant")
    judge(subjects, topic, [106], "irrelevant")
    judge(subjects, topic, [103, 105], "relevant", stage="full_text")
    judge(subjects, topic, [104], "irrelevant", stage="full_text", reason="Âge ≥ 65")
    text = diagram_text(subjects, topic)
    for expected in (
        "Records identified (n = 5) from: Databases (n = 5): Embase <&> (n = 3) PubMed (n = 2)",
        "Duplicate records removed (n = 1) Records not screened (n = 2)",
        "Records identified (n = 3) from: Citation searching (n = 3)",
        "Reports excluded (n = 1): Âge ≥ 65 (n = 1)",
        "included in review (n = 2)",
        "BMJ 2021;372:n71",
    ):
        assert expected in text
    svg = etree.XML(content(flow_diagram(subjects, topic)))
    picture = Image.open(BytesIO(content(flow_diagram(subjects, topic, "png"))))
    assert picture.size == (3 * float(svg.get("width")), 3 * float(svg.get("height")))


def test_each_column_adds_up_whatever_is_done(subjects):
    chance, pool = random.Random(5), ASTHMA[:14] + GOUT[:6]
    change_settings(subjects, 1, stages=2)
    for _ in range(40):
        some = chance.sample(pool, 3)
        chance.choice(
            [
                lambda ids: add_citations(subjects, 1, ids),
                lambda ids: add_search(subjects, 1, f"{ids[0]}[pmid]", source=chance.choice("AB")),
                lambda ids: judge(subjects, 1, ids, chance.choice(["relevant", "irrelevant", "maybe", None])),
                lambda ids: merge_records(subjects, 1, ids[:2]),
                lambda ids: change_settings(subjects, 1, query=chance.choice(["", "gout"])),
            ]
        )(some)
        with reading_flow(subjects, TopicRequest(topic=1)) as (_, flow):
            routes = [flow.counts([found]) for found in flow.up_to(len(flow.rounds))]
        for each in routes:
            parts = (each.duplicates_removed, each.unmatched_removed, each.not_screened, each.screened)
            assert (sum(parts), min(parts) >= 0) == (sum(each.identified_by_source.values()), True)
            assert each.full_text.sought == each.included
        whole = topic_progress(subjects, 1).prisma
        assert sum(each.identified for each in routes) == whole.identified


def test_long_names_and_many_reasons_stay_inside_their_boxes():
    names = ["W" * 200, "Cochrane Central Register of Controlled Trials " * 4, "中国知网" * 30]
    sources = [TextLine(name, 1_234_567, indent=1) for name in names]
    reasons = _listed("Excluded", 1000, {f"Reason {number}": 2 for number in range(500)})
    figure = lay_out("Title", [Column("Heading", [Step(sources, reasons), Step([], [])])], Included([]), [])
    boxes = [each for each in figure.rectangles if not each.fill]
    for label in (each for each in figure.labels if not each.is_title):
        right = label.x + text_width(label.text)
        assert any(
            box.x < label.x
            and right < box.x + box.width
            and box.y < label.y - 13 < label.y < box.y + box.height
            for box in boxes
        ), label
    assert "460 others (n\xa0=\xa0920)" in [label.text for label in figure.labels]
