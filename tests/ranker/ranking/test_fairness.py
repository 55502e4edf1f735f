"""Twins of real records, each with one part taken away or repeated, are ranked beside their originals."""

import numpy as np
import pytest

from indexer.pmids import is_member, pmid_set
from indexer.search.hits import matching_pmids
from ranker.ranking.rank import RankOptions, rank
from ranker.ranking.reasons import reasons
from tests.support.records import article, library_of

TWIN = {"same": 100_000_000, "no MeSH": 200_000_000, "no abstract": 300_000_000, "long": 400_000_000}


def twin(record, kind):
    abstract = {"no abstract": "", "long": " ".join([record.abstract_body] * 4)}.get(
        kind, record.abstract_body
    )
    mesh = [] if kind == "no MeSH" else [heading.name for heading in record.mesh]
    return article(TWIN[kind] + record.pmid, record.title, abstract, mesh=mesh)


@pytest.fixture(scope="module")
def places(real_library, tmp_path_factory):
    """`places(kind)` gives the ranks of 30 twins of that kind, among 3,000 records from the 1970s."""
    real = real_library.snapshot()
    full = "hasabstract AND 1970:1985[dp]"
    subject = list(real.records(matching_pmids(real, f"hypertension[ti] AND {full}")))
    examples, hidden = subject[:10], subject[10:40]
    others = real.sample(3_000, among=matching_pmids(real, f"{full} NOT hypertension[ti]"))
    articles = [twin(record, "same") for record in [*examples, *real.records(others)]]
    articles += [twin(record, kind) for record in hidden for kind in TWIN]
    snapshot = library_of(tmp_path_factory.mktemp("twins") / "data", articles).snapshot()
    assert len(hidden) == 30

    def ranked(kind, **options):
        twins = [TWIN[kind] + record.pmid for record in hidden]
        within = pmid_set([*twins, *(others + TWIN["same"])])
        given = [TWIN["same"] + record.pmid for record in examples]
        ranking = rank(snapshot, given, options=RankOptions(limit=None, **options), within=within)
        why = [
            reason.term
            for record in snapshot.records(twins)
            for reason in reasons(snapshot, ranking.model, record)
        ]
        return np.flatnonzero(np.isin(ranking.pmids, twins)) + 1, why

    return ranked


@pytest.mark.parametrize("second_stage", [True, False])
@pytest.mark.parametrize("kind", ["no MeSH", "no abstract", "long"])
def test_a_record_keeps_its_place(places, kind, second_stage):
    altered, same = (np.median(places(each, second_stage=second_stage)[0]) for each in (kind, "same"))
    assert altered <= 1.3 * same


def test_the_allowance_is_among_the_reasons(places):
    assert "No MeSH" in places("no MeSH")[1]
    assert "No abstract" in places("no abstract")[1]
    assert not {"No MeSH", "No abstract"} & set(places("same")[1])


@pytest.mark.parametrize("second_stage", [True, False])
def test_old_and_recent_records_of_a_broad_subject_are_all_found(real_library, second_stage):
    snapshot = real_library.snapshot()
    files = [
        matching_pmids(snapshot, f"epilepsy[ti] AND {years}[dp]") for years in ("1900:1999", "2000:3000")
    ]
    examples = pmid_set([pmid for pmids in files for pmid in snapshot.sample(30, among=pmids)])
    ranked = rank(snapshot, examples, options=RankOptions(limit=500, second_stage=second_stage)).pmids
    assert all(is_member(pmids, pmid_set([*ranked, *examples])).all() for pmids in files)
    assert 0.2 < is_member(ranked[:50], matching_pmids(snapshot, "hasabstract")).mean() < 0.9
