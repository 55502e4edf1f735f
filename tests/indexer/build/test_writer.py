import random
import shutil

import numpy as np
import pytest

from indexer import held_files
from indexer.build import compaction, parts, rebuild
from indexer.build.writer import Writer
from indexer.documents.index import DocumentWriter
from indexer.errors import BusyError, DamagedError, IndexWriteError, UserError
from indexer.progress import Cancelled
from indexer.records.pubmed_xml import read_pubmed_xml
from indexer.search.hits import matching_pmids, page
from indexer.snapshot.folder import FORMAT_VERSION
from indexer.snapshot.sources import Source, SourceKind
from medsift.data.index import check, index, reindex
from medsift.library import Library
from medsift.ranking.rank import rank
from medsift.searching.search import search
from tests.support.records import add, article, library_of, reference_list, sweep, write_xml

WORDS = [f"{a}{b}{c}ine" for a in "bdg" for b in "aeo" for c in "lmnr"]


def titles(library):
    snapshot = library.snapshot()
    found = {record.pmid: record.title for record in snapshot.records(snapshot.pmids())}
    for title in set(found.values()):
        assert matching_pmids(snapshot, f"{title}[ti]").tolist() == [p for p in found if found[p] == title]
    assert snapshot.searcher.num_docs == len(found) + 1
    return found


def apply(library, path, kind, **options):
    with Writer(library.folder) as writer:
        return writer.apply([Source(path, kind, **options)])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def answers(library, examples):
    queries = [WORDS[0], f"{WORDS[1]}[ti] OR {WORDS[2]}[tiab]", f"{WORDS[3]} NOT 2003[dp]", "Asthma[mh]"]
    searches = [search(library, query, limit=None, order="date") for query in queries]
    rankings = [rank(library, examples, limit=None, model=model) for model in ("default", "mscanner")]
    return (
        [(found.count, [hit.pmid for hit in found.results]) for found in searches],
        [(ranking.results, ranking.keywords, ranking.summary.mscanner) for ranking in rankings],
    )


@pytest.mark.parametrize("seed", range(4))
def test_an_updated_index_answers_like_one_built_afresh(tmp_path, monkeypatch, seed):
    """Files come in any order, and small segments make compaction run all the time."""
    monkeypatch.setattr(compaction, "FULL_ROWS", 64)
    monkeypatch.setattr(compaction, "MAX_SMALL_SEGMENTS", 3)
    monkeypatch.setattr(parts, "PART_RECORDS", 25)
    chance, standing, files = random.Random(seed), {}, []
    for number in range(1, 9):
        identities = [(chance.randrange(1, 150), chance.choice([1, 1, 1, 2, 3])) for _ in range(40)]
        articles = [
            article(
                pmid,
                " ".join(chance.sample(WORDS, 3)),
                " ".join(chance.choices(WORDS, k=chance.randrange(12))),
                version=version,
                date=chance.randrange(2000, 2006),
                revised=chance.choice(["", "2019", "2021"]),
                mesh=chance.sample(["Asthma/therapy", "Humans", "Rats"], 2),
            )
            for pmid, version in identities
        ]
        standing |= zip(identities, articles, strict=True)
        deleted = chance.sample(sorted(standing), 8)
        standing = {identity: xml for identity, xml in standing.items() if identity not in deleted}
        files.append(write_xml(tmp_path / f"pubmed26n{number:04}.xml.gz", articles, deleted))
    final = {pmid: xml for (pmid, _), xml in sorted(standing.items())}
    fresh, updated = library_of(tmp_path / "fresh", final.values()), Library(tmp_path / "updated")
    for path in chance.sample(files, len(files)) if seed else files:
        index(updated, [path])

    examples = chance.sample(sorted(final), 5)
    expected = answers(fresh, examples)
    assert expected[0][0][0] > 0
    assert answers(updated, examples) == expected
    assert list(updated.snapshot().records(final)) == list(
        read_pubmed_xml(write_xml(tmp_path / "all.xml", final.values()))
    )
    assert check(updated).ok
    reindex(updated)
    assert answers(updated, examples) == expected
    assert check(updated).ok


def test_deleting_the_highest_version_uncovers_the_one_before(tmp_path):
    library = library_of(tmp_path / "data", [article(1, "second", version=2), article(1, "first")])
    assert titles(library) == {1: "second"}
    reindex(library)
    add(library, deleted=[(1, 2)])
    assert titles(library) == {1: "first"}
    add(library, deleted=[1])
    assert titles(library) == {}
    assert library.snapshot().is_deleted([1, 2]).tolist() == [True, False]


def test_an_old_reply_does_not_replace_a_newer_record_or_undo_a_deletion(tmp_path):
    library = Library(tmp_path / "data")
    add(library, [article(n, "newer", revised="2025") for n in (1, 2, 3)], [2], name="pubmed26n0001.xml")
    add(
        library,
        [article(1, "older", revised="2020"), article(2, "older", revised="2020"), article(3, "edited")],
    )
    assert titles(library) == {1: "newer", 3: "edited"}


def test_indexing_a_file_twice_changes_nothing(tmp_path):
    library, first = Library(tmp_path / "data"), write_xml(tmp_path / "first.xml", [article(1, "first")])
    index(library, [first])
    add(library, [article(1, "second")])
    name = library.snapshot().name
    assert index(library, [first]).skipped == ["first.xml"]
    assert (library.snapshot().name, titles(library)) == (name, {1: "second"})


def test_a_cut_file_changes_nothing_and_the_others_are_applied(tmp_path):
    library = library_of(tmp_path / "data", [article(1, "kept")])
    cut = write_xml(tmp_path / "cut.xml", [article(1, "lost"), article(2, "lost"), article(3)])
    cut.write_bytes(cut.read_bytes()[:-50])
    answer = index(library, [cut, write_xml(tmp_path / "good.xml", [article(4, "good")])])
    assert len(answer.failures) == 1 and "cut.xml" in answer.failures[0]
    assert titles(library) == {1: "kept", 4: "good"}


def test_a_record_with_too_many_features_is_trimmed_and_named(tmp_path):
    path = write_xml(tmp_path / "wide.xml", [article(7, abstract=" ".join(f"w{n}" for n in range(20_001)))])
    library = Library(tmp_path / "data")
    assert "PMID 7 in wide.xml is too large" in index(library, [path]).notices[0]
    assert 10_000 < len(library.snapshot().record(7).abstract.split()) < 20_000
    assert check(library).ok


def test_only_first_sightings_in_updates_and_later_files_are_arrivals(tmp_path):
    library = library_of(tmp_path / "data", [article(1)])
    apply(library, write_xml(tmp_path / "pubmed26n0001.xml", [article(2)]), SourceKind.BASELINE)
    apply(library, write_xml(tmp_path / "fetched.xml", [article(30)]), SourceKind.FETCHED)
    update = write_xml(tmp_path / "pubmed26n0002.xml", [article(n, "new") for n in (1, 2, 3, 30, 40)])
    apply(library, update, SourceKind.UPDATE, arrival_floor=10)
    mark = library.snapshot().latest_arrival
    assert library.snapshot().arrivals(0).tolist() == [40]
    add(library, [article(40, "revised"), article(50)])
    reindex(library)
    assert library.snapshot().arrivals(0).tolist() == [40, 50]
    assert library.snapshot().arrivals(mark).tolist() == [50]


def test_a_new_baseline_is_built_beside_the_old_one(tmp_path):
    library = Library(tmp_path / "data")
    apply(
        library,
        write_xml(tmp_path / "pubmed25n0009.xml", [article(n, "old") for n in (1, 2)]),
        SourceKind.UPDATE,
    )
    apply(library, write_xml(tmp_path / "own.xml", [article(9, "own")]), SourceKind.FETCHED)
    stamp = library.snapshot().latest_arrival
    baseline = Source(
        write_xml(tmp_path / "pubmed26n0001.xml", [article(n, "new") for n in (1, 3)]), SourceKind.BASELINE
    )
    with Writer(library.folder) as writer:
        writer.start_edition("2026")
        writer.apply([baseline])
    add(library, [article(10, "own")])
    assert titles(library) == {1: "old", 2: "old", 9: "own", 10: "own"}
    with Writer(library.folder) as writer:
        writer.start_edition("2026")
        assert writer.apply([baseline]).skipped
        writer.finish_edition()
    assert titles(library) == {1: "new", 3: "new", 9: "own", 10: "own"}
    assert library.snapshot().arrival_stamps([1, 9]).tolist() == [stamp, 0]
    assert library.snapshot().arrivals(stamp).tolist() == [3, 10]
    sweep(library)
    assert len(list(library.folder.search.iterdir())) == 1


def test_a_reader_keeps_its_snapshot_while_the_writer_moves_on(tmp_path):
    library = library_of(tmp_path / "data", [article(1, "before")])
    held = library.snapshot()
    add(library, [article(1, "after")])
    assert (held.record(1).title, matching_pmids(held, "before[ti]").tolist()) == ("before", [1])
    assert titles(library) == {1: "after"}


def test_a_second_writer_is_told_so(library):
    with Writer(library.folder), pytest.raises(BusyError, match="Another medsift process"):
        add(Library(library.path), [article(1)])


def test_a_year_of_updates_keeps_segments_and_dead_rows_bounded():
    random_rows, sizes = np.random.default_rng(0), [(compaction.FULL_ROWS, compaction.FULL_ROWS)] * 77
    for _ in range(365):
        lost = random_rows.multivariate_hypergeometric([kept for kept, _ in sizes], 25_000)
        sizes = [(kept - gone, rows) for (kept, rows), gone in zip(sizes, lost, strict=True)] + [
            (30_000, 30_000)
        ]
        while group := compaction.plan_merge(sizes):
            merged = sum(sizes[number][0] for number in group)
            assert merged <= compaction.FULL_ROWS
            sizes = [size for number, size in enumerate(sizes) if number not in group] + [(merged, merged)]
        assert len(sizes) <= 120
        assert sum(kept for kept, _ in sizes) >= 0.8 * sum(rows for _, rows in sizes)


def test_many_small_updates_leave_few_files(tmp_path):
    library = Library(tmp_path / "data")
    for day in range(30):
        add(library, [article(day + 1), article(100, f"day{day}")])
    assert len(list(library.folder.records.iterdir())) <= 8
    assert len(list(library.folder.search.glob("*/*.idx"))) <= 10


def test_a_folder_from_a_newer_release_is_refused_untouched(library):
    library.folder.pointer.write_text(f'{{"format": {FORMAT_VERSION + 1}}}')
    library.folder.lock.unlink(missing_ok=True)
    before = contents(library.path)
    for use in (Library.snapshot, reindex, check, lambda newer: add(newer, [article(1)])):
        with pytest.raises(UserError, match="newer release"):
            use(Library(library.path))
    assert contents(library.path) == before


@pytest.mark.parametrize("lost", ["search", "stream", "medsift.json"])
def test_losing_a_derived_store_never_costs_the_records(tmp_path, lost):
    library = library_of(tmp_path / "data", [article(1, "kept"), article(2, "kept")])
    add(library, deleted=[2])
    damaged = Library(shutil.copytree(library.path, tmp_path / "copy"))
    path = damaged.path / lost
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    with pytest.raises(DamagedError, match="medsift"):
        add(damaged, [article(3)])
    assert "reindex" in check(damaged).advice
    assert reindex(damaged) == 1
    assert titles(damaged) == {1: "kept"}


def test_files_that_are_not_ours_survive_a_sweep(tmp_path):
    theirs = [tmp_path / "data" / folder / "notes.records" for folder in ("records", "search", "scratch")]
    for path in theirs:
        path.parent.mkdir(parents=True)
        path.write_text("mine")
    library_of(tmp_path / "data", [article(1)])
    assert all(path.exists() for path in theirs)


def test_a_few_recent_records_do_not_make_the_data_look_current(tmp_path):
    library = library_of(tmp_path / "data", [article(1, revised="2024")])
    assert library.snapshot().data_date == 2024_01_01
    add(library, [article(2, revised="2021")], name="pubmed21n0001.xml")
    add(library, [article(3, revised="2025")])
    assert library.snapshot().data_date == 2021_01_01


def authors(count, affiliations):
    def author(number):
        places = (
            f"<Affiliation>Institute {number * n} {'of physics ' * 12}</Affiliation>"
            for n in range(affiliations)
        )
        listed = "".join(f"<AffiliationInfo>{place}</AffiliationInfo>" for place in places)
        return f"<Author><LastName>Name{number}</LastName>{listed}</Author>"

    return "<AuthorList>" + "".join(map(author, range(count))) + "</AuthorList>"


@pytest.mark.parametrize(
    ("parts", "kept_authors"),
    [
        (lambda: {"in_article": authors(2_900, 40)}, 2_900),
        (lambda: {"abstract": "very long " * 2_000_000}, 0),
        (lambda: {"in_data": reference_list(*range(1, 200_000))}, 0),
    ],
    ids=["affiliations", "text", "references"],
)
def test_a_huge_record_is_trimmed_and_named(tmp_path, parts, kept_authors):
    library = Library(tmp_path / "data")
    [notice] = add(
        library, [article(1, "before"), article(2, "huge", **parts()), article(3, "after")]
    ).notices
    assert notice.startswith("PMID 2 in")
    assert titles(library) == {1: "before", 2: "huge", 3: "after"}
    assert len(library.snapshot().record(2).authors) == kept_authors


def test_an_interrupted_reindex_goes_on_where_it_stopped(tmp_path, monkeypatch):
    library = library_of(tmp_path / "data", [article(n, "kept") for n in range(1, 51)])
    add(library, [article(7, "second", version=2)], deleted=[9])
    before, rebuilt, rebuild_rows = titles(library), [], rebuild.rebuild_rows

    def stopping(folder, rows, **others):
        rebuilt.append(len(rows))
        if len(rebuilt) == 3:
            raise Cancelled
        return rebuild_rows(folder, rows=rows, **others)

    monkeypatch.setattr(rebuild, "PART_RECORDS", 10)
    monkeypatch.setattr(rebuild, "rebuild_rows", stopping)
    with pytest.raises(Cancelled):
        reindex(library)
    assert titles(library) == before
    reindex(library)
    assert sum(rebuilt) == 50 + 10
    assert titles(library) == before and check(library).ok
    sweep(library)
    assert len(list(library.folder.search.iterdir())) == 1


def test_a_commit_writes_little_for_segments_that_it_leaves_alone(library):
    add(library, [article(1)])
    [state] = library.folder.state_files()
    assert state.stat().st_size < 5_000


@pytest.mark.parametrize("step", ["remove", "add", "commit"])
def test_a_commit_is_made_again_when_tantivy_gives_up(tmp_path, monkeypatch, step):
    """As it does on Windows, whenever a virus scanner has one of its lists open."""
    library = Library(tmp_path / "data")
    add(library, [article(n, "old") for n in (1, 2, 3)])
    real, refusals = getattr(DocumentWriter, step), [IndexWriteError("Access denied")] * 3

    def refusing(self, argument):
        if refusals:
            raise refusals.pop()
        real(self, argument)

    monkeypatch.setattr(held_files, "_PAUSES", [0] * 5)
    monkeypatch.setattr(DocumentWriter, step, refusing)
    add(library, [article(2, "new"), article(4, "new")], deleted=[3])
    found = {
        word: sorted(page(library.snapshot(), word).pmids.tolist()) for word in ('"old"[ti]', '"new"[ti]')
    }
    assert (refusals, list(found.values())) == ([], [[1], [2, 4]])
    assert check(library).ok
