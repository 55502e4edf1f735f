import pytest

from medsift.searching.search import search_pmids
from tests.support.browser import client_for


@pytest.fixture(scope="module")
def reader(small_library):
    return client_for(small_library)


@pytest.fixture(scope="module")
def examples(small_library):
    return search_pmids(small_library, "insulin[ti]", limit=3).pmids.tolist()


@pytest.fixture(scope="module")
def like(examples):
    return ".".join(map(str, examples))
