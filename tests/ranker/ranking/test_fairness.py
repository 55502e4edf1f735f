"""Twins of real records, each with one part taken away or repeated, are ranked beside their originals."""

import numpy as np
import pytest

from indexer.pmids import pmid_set
from indexer.search.hits import matching_pmids
from ranker.models.settings import Settings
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
        why = [reason.term for record in snapshot.records(twins) for reason in reasons(ranking.model, record)]
        return np.flatnonzero(np.isin(ranking.pmids, twins)) + 1, why

    return ranked


@pytest.mark.parametrize("kind", ["no MeSH", "no abstract", "long"])
def test_a_record_keeps_its_place(places, kind):
    assert np.median(places(kind)[0]) <= 1.3 * np.median(places("same")[0])


@pytest.mark.parametrize("kind", ["No MeSH", "No abstract"])
def test_the_allowance_is_among_the_reasons(places, kind):
    assert kind in places("n" + kind[1:])[1]
    assert kind not in places("same")[1]


@pytest.mark.parametrize(("title_candidates", "is_weighed"), [(0, False), (5, True)])
def test_a_bare_title_is_weighed_although_full_records_fill_the_top(tmp_path, title_candidates, is_weighed):
    abstract = " ".join(f"finding{n}" for n in range(40))
    articles = [article(n, "Colchicine for gout" if n < 5 else "Arthritis", abstract) for n in range(1, 30)]
    articles += [article(30, "Colchicine for gout"), *(article(n, "Asthma") for n in range(31, 300))]
    settings = Settings(candidates=20, title_candidates=title_candidates)
    snapshot = library_of(tmp_path / "data", articles).snapshot()
    ranking = rank(snapshot, [1, 2, 3, 4], options=RankOptions(second_stage=settings))
    assert (30 in ranking.model.second.pmids) == is_weighed
