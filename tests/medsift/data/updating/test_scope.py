import shutil

import pytest

import medsift
from indexer.errors import UserError
from medsift.cli.main import main
from medsift.data.scope import scope_with_text_words
from medsift.data.update_plan import plan_update
from tests.support.browser import client_for
from tests.support.mesh import write_descriptors
from tests.support.nlm_server import ERROR_PAGE
from tests.support.records import article
from tests.support.updates import arrivals, pmids


@pytest.fixture
def site(nlm):
    nlm.add("baseline", "26n0001", [article(10, "Asthma"), article(11, "Gout")])
    nlm.add(
        "baseline", "26n0002", [article(20, "Asthma"), article(21, "Gout", mesh=["Asthma, Exercise-Induced"])]
    )
    nlm.add("updatefiles", "26n0003", [article(30, "Asthma"), article(31, "Gout")])
    write_descriptors(nlm.root / "mesh/desc2026.xml")
    return nlm


def test_a_scope_is_remembered_stated_and_followed_into_the_next_year(site, library, capsys):
    medsift.update(library, scope="asthma[ti]")
    site.add("updatefiles", "26n0004", [article(10, "Wheeze"), article(40, "Asthma"), article(41, "Gout")])
    assert medsift.update(library).scope == "asthma[ti]"
    assert (pmids(library), arrivals(library)) == ([20, 30, 40], [30, 40])
    with pytest.raises(SystemExit, match="0"):
        main(["status", "--data", str(library.path)])
    assert "Scope       asthma[ti]\n" in capsys.readouterr().out

    shutil.rmtree(site.root)
    site.add("baseline", "27n0001", [article(n, "Asthma" if n % 10 == 0 else "Gout") for n in range(20, 52)])
    site.add("updatefiles", "27n0002", [article(60, "Asthma"), article(61, "Gout")])
    medsift.update(library)
    assert (pmids(library), arrivals(library)) == ([20, 30, 40, 50, 60], [30, 40, 50, 60])


def test_a_scope_changes_without_harm_to_topics_or_false_arrivals(site, library):
    medsift.update(library, scope="asthma[ti]")
    medsift.create_topic(library, "Review")
    medsift.judge(library, "Review", [10], "relevant")
    seen = library.snapshot().latest_arrival
    medsift.update(library, scope="gout[ti]")
    assert (pmids(library), arrivals(library, seen)) == ([10, 11, 21, 31], [])
    medsift.update(library, scope="all")
    assert (pmids(library), arrivals(library, seen)) == ([10, 11, 20, 21, 30, 31], [])
    assert (medsift.status(library).scope, medsift.check(library).ok) == ("", True)


def test_an_unfinished_change_goes_on_or_can_be_taken_back(site, library):
    medsift.update(library, scope="asthma[ti]")
    site.misbehave("updatefiles/pubmed26n0003.xml.gz", 404)
    with pytest.raises(UserError, match="404"):
        medsift.update(library, scope="gout[ti]")
    plan = plan_update(library)
    assert (pmids(library), plan.scope, plan.baseline_files) == ([10, 20, 30], "gout[ti]", 0)
    assert medsift.update(library, scope="asthma[ti]").files == 0
    assert not medsift.coverage(library).is_changing_over


def test_a_mirror_that_is_behind_changes_no_scope(site, library):
    medsift.update(library)
    (site.root / "updatefiles/pubmed26n0003.xml.gz").unlink()
    with pytest.raises(UserError, match=r"lacks pubmed26n0003.*stay in use"):
        medsift.update(library, scope="asthma[ti]")
    assert len(pmids(library)) == 6


def test_a_scope_of_headings_waits_for_mesh_and_gets_an_offer(site, library, capsys):
    site.misbehave("mesh/desc2026.xml", ERROR_PAGE)
    with pytest.raises(UserError, match="The scope needs MeSH"):
        medsift.update(library, scope="asthma[mh]")
    with pytest.raises(SystemExit, match="0"):
        main(["update", "--data", str(library.path)])
    assert "--scope 'asthma[mh] OR asthma*[tiab]'" in capsys.readouterr().err
    assert pmids(library) == [21]
    medsift.update(library, scope=plan_update(library).suggested_scope)
    assert pmids(library) == [10, 20, 21, 30]


def test_a_scope_that_matches_nothing_says_so(site, library):
    assert "No record matches the scope astma[ti]" in medsift.update(library, scope="astma[ti]").notices[-1]


@pytest.mark.parametrize(
    ("scope", "offer"),
    [
        ("asthma", None),
        ("asthma[mh] OR wheez*[tiab]", None),
        ("asthma[tiab] NOT animals[mh]", None),
        ("heart attack[mh]", '"heart attack"[mh] OR "heart attack*"[tiab] OR "myocardial infarction*"[tiab]'),
        ("asthma[mh:noexp] NOT gout[mh]", "(asthma[mh:noexp] OR asthma*[tiab]) NOT gout[mh]"),
        ("Gout, Tophaceous[majr]", '"Gout, Tophaceous"[majr] OR "tophaceous gout*"[tiab]'),
        ("Air[mh] OR Tumors[mh]", "(Air[mh] OR air[tiab]) OR (Tumors[mh] OR tumor*[tiab])"),
        ("HIV/AIDS", None),
        ("injuries/therapy", "injuries/therapy OR injur*[tiab]"),
        ("wheeze[ti] AND humans[mh]", "wheeze[ti] AND (humans[mh] OR (all[sb] NOT medline[sb]))"),
    ],
)
def test_only_a_scope_that_needs_mesh_is_widened(library, tmp_path, scope, offer):
    medsift.load_mesh(library, [write_descriptors(tmp_path / "desc2026.xml")])
    assert scope_with_text_words(library, scope) == offer


def test_a_scope_that_keeps_far_fewer_waits_for_agreement_and_is_not_remembered(site, library):
    medsift.update(library)
    with pytest.raises(UserError, match="only 0, and would replace 6"):
        medsift.update(library, scope="astma[ti]")
    site.add("updatefiles", "26n0004", [article(40, "Gout")])
    assert (medsift.update(library).scope, len(pmids(library))) == ("", 7)
    with pytest.raises(UserError, match="--allow-fewer"):
        medsift.update(library, scope="asthma[ti]")
    assert "only 3" in plan_update(library, scope="asthma[ti]").far_fewer
    assert medsift.update(library, scope="asthma[ti]", allow_fewer=True).files == 0
    assert (pmids(library), medsift.update(library).scope) == ([10, 20, 30], "asthma[ti]")


def test_a_scope_of_headings_is_refused_and_forgotten_where_the_mirror_has_no_mesh(site, library):
    shutil.rmtree(site.root / "mesh")
    medsift.update(library)
    with pytest.raises(UserError, match="The scope needs MeSH"):
        medsift.update(library, scope="asthma[mh]")
    assert (medsift.update(library).scope, len(pmids(library))) == ("", 6)


def test_a_numbered_file_that_was_indexed_by_hand_stays_whatever_the_scope(site, library):
    medsift.index(library, [site.root / "baseline/pubmed26n0001.xml.gz"])
    medsift.update(library, scope="asthma[ti]")
    assert pmids(library) == [10, 11, 20, 30]
    medsift.update(library, scope="gout[ti]")
    assert pmids(library) == [10, 11, 21, 31]


def test_a_first_update_that_was_cut_short_says_so(site, library):
    site.misbehave("baseline/pubmed26n0001.xml.gz", 404)
    with pytest.raises(UserError):
        medsift.update(library)
    assert medsift.status(library).is_unfinished and "only a part" in client_for(library).get("/data").text
    medsift.update(library)
    assert not medsift.status(library).is_unfinished


def test_a_scope_with_a_misspelt_heading_is_refused_and_forgotten(site, library):
    medsift.update(library, scope="asthma[ti]")
    with pytest.raises(UserError, match=r"not taken.*Astma"):
        medsift.update(library, scope="asthma[ti] OR Astma[mh]")
    assert (medsift.update(library).scope, pmids(library)) == ("asthma[ti]", [10, 20, 30])
