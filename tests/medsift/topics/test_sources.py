import csv
import io
import random
from itertools import permutations

import pytest

from indexer.errors import NotFoundError, UserError
from medsift.library import Library
from medsift.references.resolve import read_examples, resolve
from medsift.topics.keeping.managing import create_topic, get_topic
from medsift.topics.keeping.settings import change_settings
from medsift.topics.keeping.transfer import pack_topic, unpack_topic
from medsift.topics.keeping.tray import add_tray, clear_tray, read_tray
from medsift.topics.log.examples import judged_examples
from medsift.topics.log.undoing import undo
from medsift.topics.reading import next_records
from medsift.topics.reports.exporting import export_topic
from medsift.topics.reports.progress import draw_sample, topic_progress
from medsift.topics.reports.saved_runs import get_run, save_run
from medsift.topics.screening.conflicts import list_conflicts
from medsift.topics.screening.judging import annotate, judge, judged_pmids, list_judgements, topic_pmids
from medsift.topics.screening.texts import add_texts, list_texts, remove_texts
from medsift.topics.sources.duplicates import list_duplicates, merge_records, separate_records
from medsift.topics.sources.importing import import_references
from medsift.topics.sources.rounds import list_sources
from medsift.topics.sources.searches import add_search, chase_citations
from tests.support.records import add, article
from tests.support.topics import ASTHMA, GOUT, content, import_papers, labels, outside_paper, queue, ris


def prisma(library, topic=1):
    return topic_progress(library, topic).prisma


def entries(groups):
    return [[(copy.source, copy.entry) for copy in group] for group in groups]


def test_an_entry_with_no_pmid_is_a_full_member_of_its_topic_alone(subjects, tmp_path):
    papers = [outside_paper(1, "gout"), outside_paper(2), outside_paper(3, "gout")]
    assert import_papers(subjects, 1, "Embase", *papers).unscreened == 3
    first, *others = sorted(next_records(subjects, 1).results, key=lambda r: r.title != papers[1]["TI"])
    assert (first.title, first.pmid, first.score > 0, len(others)) == (papers[1]["TI"], None, True, 2)
    assert queue(subjects, 1, "search", query="clinics AND budesonide") == [first.id]
    assert get_run(subjects, 1, save_run(subjects, 1).number).results[first.rank - 1].title == first.title
    assert draw_sample(subjects, 1, 3).bound.unread == len(queue(subjects, 1, "sample")) == 3
    judge(subjects, 1, [first.id], "relevant")
    assert [record.title for record in judged_examples(subjects, 1).texts] == [first.title]
    assert judged_pmids(subjects, 1).relevant.tolist() == topic_pmids(subjects).tolist() == [101, 102]

    exported = content(export_topic(subjects, 1, "csv")).decode("utf-8-sig")
    rows = [(r["pmid"], r["judgement"], r["sources"]) for r in csv.DictReader(io.StringIO(exported))]
    assert rows[2:] == [("", "", "Embase"), ("", "relevant", "Embase"), ("", "", "Embase")]
    assert str(first.id) not in exported
    elsewhere = Library(tmp_path / "empty")
    unpack_topic(elsewhere, content(pack_topic(subjects, 1)))
    assert (prisma(elsewhere), sorted(queue(elsewhere))) == (prisma(subjects), sorted(r.id for r in others))

    other = create_topic(subjects, "Other").id
    assert queue(subjects, other, "search", query="clinics") == []
    with pytest.raises(NotFoundError):
        judge(subjects, other, [first.id], "relevant")


def test_a_pmid_that_the_index_lacks_is_screened_as_the_file_gives_it(subjects):
    stated = outside_paper(1, UR="https://pubmed.ncbi.nlm.nih.gov/555/")
    import_papers(subjects, 1, "Scopus", outside_paper(1))
    import_papers(subjects, 1, "PubMed", stated)
    import_references(subjects, 1, resolve(subjects, "556"), label="unscreened")
    listed = next_records(subjects, 1)
    assert [(r.pmid, r.title) for r in listed.results] == [(555, stated["TI"]), (556, "[No title]")]
    assert listed.count == prisma(subjects).not_screened == 2


def test_a_reference_joins_its_record_once_pubmed_has_it(subjects):
    paper = outside_paper(1)
    import_papers(subjects, 1, "Embase", paper, outside_paper(2))
    (own,) = queue(subjects, 1, "search", query=paper["TI"].split()[0])
    change = judge(subjects, 1, [own], "relevant", note="Good").change
    before = prisma(subjects)
    add(subjects, [article(700, paper["TI"], authors=[paper["AU"].replace(",", "")[:-1]], date="2001")])
    (joined,) = list_judgements(subjects, 1, text="good").results
    assert (joined.pmid, joined.label, prisma(subjects)) == (700, "relevant", before)
    assert queue(subjects, 1, "new") == []
    assert undo(subjects, 1, change).current[0].label is None


def test_a_merge_keeps_each_source_and_can_be_undone(subjects):
    import_papers(subjects, 1, "Embase", outside_paper(1), outside_paper(2), outside_paper(1))
    assert import_papers(subjects, 1, "Scopus", outside_paper(1)).unchanged == 1
    (group,) = list_duplicates(subjects, 1).merged
    assert entries([group]) == [[("Embase", 1), ("Embase", 3), ("Scopus", 1)]]
    judge(subjects, 1, [group[2].id], "irrelevant")
    parted = separate_records(subjects, 1, [group[0].id])
    assert entries(list_duplicates(subjects, 1).merged) == [[("Embase", 3), ("Scopus", 1)]]
    assert (len(queue(subjects)), prisma(subjects).duplicates_removed) == (2, 1)
    import_papers(subjects, 1, "Lens", outside_paper(3))
    assert prisma(subjects).duplicates_removed == 1
    undo(subjects, 1, parted.change)
    assert list_duplicates(subjects, 1).merged == [group]


def test_a_wrong_match_to_a_pmid_can_be_undone(subjects):
    import_papers(
        subjects, 1, "Embase", {"TI": "Asthma trial t103 of salbutamol", "AU": "Okafor, N", "PY": 2020}
    )
    import_references(subjects, 1, resolve(subjects, "103"), label="unscreened", source="PubMed")
    assert queue(subjects) == [103]
    ((matched, _),) = list_duplicates(subjects, 1).merged
    separate_records(subjects, 1, [matched.id])
    add(subjects, [article(700, "Another update")])
    assert sorted(queue(subjects)) == [103, matched.id]


@pytest.mark.parametrize(("decide", "papers"), [(merge_records, 1), (separate_records, 2)])
def test_a_doubtful_pair_stays_two_papers_until_someone_decides(subjects, decide, papers):
    import_papers(subjects, 1, "Embase", outside_paper(1), outside_paper(1, DO="10.5555/another"))
    (pair,) = list_duplicates(subjects, 1).uncertain
    for copy in pair:
        annotate(subjects, 1, copy.id, note=f"Entry {copy.entry}")
    assert (len(queue(subjects)), bool(pair[0].doubt)) == (2, True)
    assert decide(subjects, 1, [copy.id for copy in pair]).current[0].note.count("Entry") == 3 - papers
    assert decide(subjects, 1, [copy.id for copy in pair]).change is None
    assert (len(queue(subjects)), list_duplicates(subjects, 1).uncertain) == (papers, [])
    assert annotate(subjects, 1, pair[0].id, note="Only this").current[0].note == "Only this"


def test_importing_again_changes_nothing_and_an_update_brings_only_what_is_new(subjects):
    papers = [outside_paper(n) for n in range(4)]
    change = import_papers(subjects, 1, "Embase", *papers[:3]).change
    add_search(subjects, 1, "t103 OR t104")
    judge(subjects, 1, queue(subjects), "irrelevant")
    assert import_papers(subjects, 1, "Embase", *papers[:3]).change is None
    assert add_search(subjects, 1, "t103 OR t104").change is None
    undo(subjects, 1, change, confirm=True)
    import_papers(subjects, 1, "Embase", *papers[:3])
    undo(subjects, 1, change, redo=True)
    assert (queue(subjects), prisma(subjects).identified_by_source["Embase"]) == ([], 3)

    add(subjects, [article(700, "A later trial t104")])
    assert (queue(subjects), list_sources(subjects, 1).sources[1].entries) == ([], 2)
    assert import_papers(subjects, 1, "Embase", *papers).unscreened == 1
    assert add_search(subjects, 1, "t103 OR t104").unscreened == 1
    assert {r.title for r in next_records(subjects, 1).results} == {"A later trial t104", papers[3]["TI"]}


def test_citations_are_chased_from_the_included_studies(subjects):
    def citing(pmid, *cited):
        ids = (
            f'<ArticleIdList><ArticleId IdType="pubmed">{each}</ArticleId></ArticleIdList>' for each in cited
        )
        listed = "".join(f"<Reference><Citation>x</Citation>{each}</Reference>" for each in ids)
        return article(pmid, f"Wheeze {pmid}", in_data=f"<ReferenceList>{listed}</ReferenceList>")

    add(subjects, [citing(101, 102, 201, 110, 999), citing(700, 102), citing(701, 103)])
    chased = chase_citations(subjects, 1)
    assert (chased.studies, chased.with_references, chased.not_indexed) == (2, 1, [999])
    assert sorted(queue(subjects)) == [110, 201, 700, 999]
    assert prisma(subjects).identified_by_source["Citation searching"] == 4


def test_texts_and_references_pass_from_the_tray_to_a_topic(subjects):
    question = "Does urate harm the joints of rats?"
    add_texts(subjects, "tray", [question, question])
    import_references(subjects, "tray", resolve(subjects, ris(outside_paper(1, "gout"))), label="relevant")
    undo(subjects, "tray", clear_tray(subjects).change)
    tray = read_tray(subjects)
    assert ([text.text for text in tray.texts], [j.pmid for j in tray.relevant]) == ([question], [None])
    topic = create_topic(subjects, from_tray=True)
    assert (topic.texts, topic.counts.total, prisma(subjects, topic.id).identified) == (1, 1, 1)
    assert (read_tray(subjects).texts, labels(subjects, "tray")) == ([], {})
    judge(subjects, topic.id, list(labels(subjects, topic.id)), None)
    assert queue(subjects, topic.id, limit=5)[0] in GOUT
    assert add_texts(subjects, topic.id, [question]).change is None
    remove_texts(subjects, topic.id, [list_texts(subjects, topic.id).texts[0].id])
    assert judged_examples(subjects, topic.id).texts == []
    add_texts(subjects, "tray", ["Wheeze"])
    add_tray(subjects, 1)
    assert get_topic(subjects, 1).texts == 1
    with pytest.raises(UserError, match="no word that the index knows"):
        add_texts(subjects, 1, ["zzyzx"])


def check_sums(counts):
    assert counts.identified == sum(counts.identified_by_source.values())
    assert counts.identified == counts.identified_by_query + counts.identified_otherwise
    removed = (counts.duplicates_removed, counts.unmatched_removed, counts.not_screened)
    assert (counts.identified - sum(removed), min(removed) >= 0) == (counts.screened, True)
    assert counts.screened == counts.excluded + counts.undecided + counts.seen_only + counts.included
    full = counts.full_text
    assert counts.included == full.sought == full.not_retrieved + full.not_assessed + full.assessed
    assert full.assessed == full.excluded + full.undecided + full.included
    assert full.excluded == sum(full.reasons.values())


@pytest.mark.parametrize("seed", range(4))
def test_the_counts_add_up_whatever_the_order_of_imports_merges_and_undos(subjects, seed):
    chance, changes, sizes = random.Random(seed), [], {}
    change_settings(subjects, 1, stages=2, query="t104 OR t105 OR t106" * (seed % 2))
    pool = [outside_paper(n) for n in range(8)] + [outside_paper(0, DO="10.5555/doubt"), {"PY": 2001}]
    pool += [{"TI": f"Asthma trial t{p}", "UR": f"https://pubmed.ncbi.nlm.nih.gov/{p}/"} for p in ASTHMA[1:5]]
    undone = set()
    for step in range(45):
        waiting, judged = queue(subjects), [i for i, label in labels(subjects).items() if label]
        known = waiting + judged + [c.id for group in list_duplicates(subjects, 1).merged for c in group]
        action = chance.choice(
            ["import", "search", "judge", "judge", "full", "merge", "part", "undo", "undo"]
        )
        made = None
        if action == "import":
            papers = [*chance.choices(pool, k=4), chance.choice(pool[:8])]
            label = chance.choice(["unscreened", "unscreened", "relevant"])
            made = import_papers(subjects, 1, f"Source {step}", *papers, label=label).change
            sizes[made] = f"Source {step}", 5
        elif action == "search":
            made = add_search(subjects, 1, f"t{chance.choice(ASTHMA[2:7])}", source=f"Search {step}").change
            sizes[made] = f"Search {step}", 1
        elif action == "judge" and known:
            label = chance.choice(["relevant", "relevant", "irrelevant", "maybe", "seen", None])
            made = judge(subjects, 1, [chance.choice(known[:30] + judged)], label, confirm=True).change
        elif action == "full" and (sought := queue(subjects, stage="full_text")):
            label = chance.choice(["relevant", "irrelevant", "maybe", "not_retrieved"])
            made = judge(subjects, 1, [chance.choice(sought)], label, stage="full_text").change
        elif action in ("merge", "part") and len(known) > 1:
            decide, count = (
                (merge_records, 2) if action == "merge" else (separate_records, chance.randint(1, 2))
            )
            made = decide(subjects, 1, chance.sample(known, count)).change
        elif action == "undo" and changes:
            undone ^= {(number := chance.choice(changes))}
            undo(subjects, 1, number, redo=number not in undone, confirm=True)
        changes += [made] if made else []
        counts = prisma(subjects)
        check_sums(counts)
        standing = dict(size for number, size in sizes.items() if number not in undone)
        assert {n: c for n, c in counts.identified_by_source.items() if n[0] == "S"} == standing
        if get_topic(subjects, 1).is_review or seed % 2:
            assert counts.not_screened == next_records(subjects, 1).count == len(set(queue(subjects)))
    copy = unpack_topic(subjects, content(pack_topic(subjects, 1))).id
    assert (prisma(subjects, copy), labels(subjects, copy)) == (counts, labels(subjects))


def test_every_entry_of_a_real_search_is_accounted_for_in_any_order(shared, tmp_path):
    library, files = Library(tmp_path), sorted((shared / "data" / "searches" / "gambling").glob("*.ris"))
    lists, outcomes = [read_examples(library, file) for file in files], []
    for number, order in enumerate(list(permutations(lists))[::59]):
        topic = create_topic(library, f"Order {number}").id
        for each in order:
            import_references(library, topic, each, label="unscreened", source=each.name)
        counts, merged = prisma(library, topic), entries(list_duplicates(library, topic).merged)
        assert (counts.identified, counts.unmatched_removed) == (645, 0)
        assert counts.duplicates_removed == sum(len(group) - 1 for group in merged)
        assert len(queue(library, topic)) == counts.not_screened == 645 - counts.duplicates_removed
        outcomes.append((counts, sorted(map(sorted, merged))))
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert 265 < counts.not_screened < 285


@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_of_copies_that_differ_is_a_conflict_that_any_judgement_settles(subjects, order):
    import_papers(subjects, 1, "Embase", outside_paper(1), outside_paper(2))
    ids = sorted(queue(subjects))[::order]
    judge(subjects, 1, ids[:1], "relevant")
    judge(subjects, 1, ids[1:], "irrelevant")
    assert merge_records(subjects, 1, ids).in_conflict == [min(ids)]
    (conflict,) = list_conflicts(subjects, 1).results
    assert ([vote.label for vote in conflict.votes], get_topic(subjects, 1).clashes) == (
        ["irrelevant", "relevant"],
        1,
    )
    for label in ("irrelevant", None, "maybe"):
        assert judge(subjects, 1, ids[:1], label).current[0].label == label
    import_papers(subjects, 1, "Lens", outside_paper(1, AB="Other"), label="irrelevant", overwrite=True)
    assert [labels(subjects).get(each) for each in ids if each in labels(subjects)] == ["irrelevant"]
