import pytest
from lxml import etree

from indexer.build.writer import Writer
from indexer.pmids import pmid_set
from indexer.search.hits import matching_pmids
from indexer.snapshot.sources import Source, SourceKind
from medsift.data.index import reindex
from medsift.ranking.rank import rank
from medsift.topics.keeping.managing import create_topic, rename_topic
from medsift.topics.keeping.settings import change_settings
from medsift.topics.news import record_changes
from medsift.topics.news.digest import digest
from medsift.topics.news.marking import mark_read
from medsift.topics.news.upkeep import check_upkeep, dismiss_notices
from medsift.topics.reading import export_next, next_records
from medsift.topics.screening.judging import judge, list_judgements
from tests.support.records import add, article, write_xml
from tests.support.topics import ASTHMA, GOUT, asthma_article, content, labels

ATOM = "{http://www.w3.org/2005/Atom}"
RETRACTED = """<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"><RefSource>J</RefSource>
<PMID>777</PMID></CommentsCorrections></CommentsCorrectionsList>"""


def pmids(library, source="ranking", topic=1, **options):
    return [r.pmid for r in next_records(library, topic, source, **{"limit": None} | options).results]


def test_a_topics_ranking_is_that_of_its_judgements_and_holds_none_of_them(subjects):
    for pmid, label in [(201, "irrelevant"), (103, "maybe"), (104, "seen")]:
        judge(subjects, 1, [pmid], label)
    expected = [r.pmid for r in rank(subjects, [101, 102], irrelevant=[201], exclude=[103, 104]).results]
    assert pmids(subjects) == expected
    assert next_records(subjects, 1).count == len(expected) == 95
    assert set(pmids(subjects, skip=expected[:3])) == set(expected[3:])
    assert content(export_next(subjects, 1, format="pmid")).split() == [b"%d" % pmid for pmid in expected]


@pytest.mark.parametrize("settings", [{"query": "gout"}, {"to_date": "2015"}])
def test_the_query_and_dates_bound_the_ranking_but_not_a_search(subjects, settings):
    change_settings(subjects, 1, **settings)
    assert sorted(pmids(subjects)) == GOUT
    assert sorted(pmids(subjects, "search", query="asthma")) == ASTHMA[2:]


def test_with_nothing_relevant_a_query_is_read_by_best_match(subjects):
    topic = create_topic(subjects, "Fresh").id
    assert pmids(subjects, topic=topic) == []
    change_settings(subjects, topic, query="gout or t150")
    assert len(next_records(subjects, topic).notices) == 1
    assert pmids(subjects, topic=topic, limit=1) == [150]
    judge(subjects, topic, [150], "irrelevant")
    assert sorted(pmids(subjects, topic=topic)) == GOUT


def test_news_goes_by_arrival_not_by_publication(subjects, tmp_path):
    create_topic(subjects, "Blank")
    assert pmids(subjects, "new") == []
    add(
        subjects, [article(50, "Gout again"), asthma_article(51, date="1950"), asthma_article(103, "Revised")]
    )
    with Writer(subjects.folder) as writer:
        for pmid, kind, name in [
            (52, SourceKind.FETCHED, "f.xml"),
            (53, SourceKind.BASELINE, "pubmed26n0001.xml"),
        ]:
            writer.apply([Source(write_xml(tmp_path / name, [asthma_article(pmid)]), kind)])
    reindex(subjects)
    assert pmids(subjects, "new") == [51, 50]
    judge(subjects, create_topic(subjects, "Later").id, [101], "relevant")
    assert pmids(subjects, "new", "Later") == pmids(subjects, "new", "Blank") == []
    change_settings(subjects, 1, query="asthma")
    assert pmids(subjects, "new") == [51]
    judge(subjects, 1, [51], "seen")
    assert pmids(subjects, "new") == []


def test_what_arrives_while_one_reads_stays_new(subjects):
    start = next_records(subjects, 1, "new").up_to
    add(subjects, [asthma_article(300)])
    shown = next_records(subjects, 1, "new")
    add(subjects, [asthma_article(301)])
    mark_read(subjects, 1, shown.up_to)
    mark_read(subjects, 1, start)  # from an old tab
    assert pmids(subjects, "new") == [301]
    mark_read(subjects, 1, start, back=True)
    assert sorted(pmids(subjects, "new")) == [300, 301]


def test_digests_keep_text_as_text_and_entries_keep_their_ids(subjects):
    title = "Asthma <script> & p<0.05"
    add(subjects, [article(300, title, authors=["<i>Ng A"]), asthma_article(101, in_citation=RETRACTED)])
    before = etree.fromstring(content(digest(subjects, 1, "atom")))
    rename_topic(subjects, 1, "<b>Wheeze")
    feed = etree.fromstring(content(digest(subjects, 1, "atom")))
    assert [e.text for e in feed.iter(f"{ATOM}id")] == [e.text for e in before.iter(f"{ATOM}id")]
    assert [e.text for e in feed.iter(f"{ATOM}title")] == [
        "New in <b>Wheeze",
        "[Retracted] Asthma trial t101 of formoterol",
        title,
    ]
    for element in (feed, *feed.iter(f"{ATOM}entry")):
        assert [len(element.findall(ATOM + name)) for name in ("id", "title", "updated")] == [1, 1, 1]
    page = etree.HTML(content(digest(subjects, 1, "html")))
    assert (page.findtext(".//h3/a"), page.xpath("//script | //b | //i")) == (title, [])
    assert f"1. {title}" in content(digest(subjects, 1, "txt")).decode()


def test_upkeep_names_retracted_deleted_and_duplicated_records(subjects):
    judge(subjects, 1, [103, 104, 900], "irrelevant")
    assert check_upkeep(subjects, 1).notices == []
    changed = [
        asthma_article(101, in_citation=RETRACTED),
        asthma_article(300, "ASTHMA TRIAL T102 OF BUDESONIDE."),
        asthma_article(301, "Asthma trial t103 of salbutamol"),
        asthma_article(302, "Asthma trial t104 of montelukast", date="1999"),  # another paper
    ]
    add(subjects, changed, deleted=[103])
    checked = check_upkeep(subjects, 1)
    assert [(n.pmid, n.kind, n.related) for n in checked.notices] == [
        (101, "retracted", [777]),
        (102, "duplicated", [300]),
        (103, "deleted", [301]),
    ]
    assert checked.not_indexed == [900]
    (deleted,) = list_judgements(subjects, 1, text="103").results
    assert (deleted.title, deleted.label) == ("Asthma trial t103 of salbutamol", "irrelevant")
    assert [n.pmid for n in dismiss_notices(subjects, 1, [101, 103]).open] == [102]
    assert len(labels(subjects)) == 5


def test_a_record_indexed_after_its_judgement_keeps_its_title_too(subjects):
    judge(subjects, 1, [900], "relevant")
    add(subjects, [article(900, "Brief life")])
    check_upkeep(subjects, 1)
    add(subjects, deleted=[900])
    assert [(n.title, n.kind) for n in check_upkeep(subjects, 1).notices] == [("Brief life", "deleted")]


def test_upkeep_finds_every_retraction_among_real_records(real_library):
    snapshot = real_library.snapshot()
    records = list(snapshot.records(matching_pmids(snapshot, "retract* OR duplicate* OR hasretractionin")))
    titles = {record.pmid: record.display_title for record in records}
    findings = record_changes.of_indexed(snapshot, pmid_set(titles), lambda _: titles)
    retracted = {pmid for pmid, found in findings.items() if found[0].kind == "retracted"}
    assert retracted == {record.pmid for record in records if record.is_retracted} != set()
