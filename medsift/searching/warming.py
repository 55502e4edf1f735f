"""Get a server ready for its first search."""

from indexer.columns.catalogue import SEARCH_COLUMNS
from medsift.library import Library
from medsift.searching.facets import facets
from medsift.searching.search import search

_OF_EVERY_KIND = '(zinc[tiab] OR zinc[ti+ab] OR "zinc oxide"[ti] OR 1900[dp]) AND english[la]'


def warm_up_searches(library: Library) -> None:
    """Verify the columns or build any that are missing, and load every kernel."""
    snapshot = library.snapshot()
    if snapshot.size:
        snapshot.require_columns(SEARCH_COLUMNS)
        search(library, _OF_EVERY_KIND, sort="date")
        facets(library, _OF_EVERY_KIND)
