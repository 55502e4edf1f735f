"""A small field with two parts, a classic of its own, and a method that every paper cites."""

import shutil

import pytest

from medsift.library import Library
from tests.support.records import article, library_of, reference_list

CLASSIC, METHOD, MISSING = 1, 2, 3
SAILING = list(range(100, 140))
_REVIEW = '<PublicationTypeList><PublicationType UI="D016454">Review</PublicationType></PublicationTypeList>'


def sailing_paper(pmid):
    is_early = pmid < 120
    return article(
        pmid,
        f"{'Ginger root' if is_early else 'Virtual reality headsets'}: seasickness on voyage v{pmid}",
        "Capsules of the spice were swallowed." if is_early else "A simulated <b>horizon</b> was displayed.",
        date="2000" if is_early else "2020",
        authors=["Okafor N", "Lind J"] if is_early else ["Wang Y", f"Sailor{pmid} A"],
        mesh=["Humans"] if is_early else (),
        in_article=_REVIEW * (pmid == 100),
        in_data=reference_list(METHOD, *[CLASSIC] * is_early, *[MISSING] * (pmid < 110)),
    ).replace('Status="MEDLINE"', 'Status="MEDLINE"' if is_early else 'Status="Publisher"')


@pytest.fixture
def sailing(built_once, tmp_path):
    def build(library):
        others = [
            article(p, f"Dredging d{p}", date="2000", in_data=reference_list(METHOD)) for p in range(500, 700)
        ]
        cited = [article(CLASSIC, "On seasickness", date="2000"), article(METHOD, "Logarithms", date="2000")]
        library_of(library.path, [*cited, *map(sailing_paper, SAILING), *others])

    return Library(shutil.copytree(built_once("sailing", build).path, tmp_path / "sailing"))
