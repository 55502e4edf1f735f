import pytest

from medsift.library import Library
from tests.support.records import article


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "data")


@pytest.fixture
def site(nlm):
    nlm.add("baseline", "26n0001", [10, 11])
    nlm.add("baseline", "26n0002", [20, 21])
    nlm.add("baseline", "26n0003", [30, 31])
    nlm.add("updatefiles", "26n0004", [article(10, "Revised", revised="2026-02-01"), 40], deleted=[11])
    nlm.add("updatefiles", "26n0005", [50])
    return nlm
