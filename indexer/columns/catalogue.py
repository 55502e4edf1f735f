"""Every column that a segment can have."""

from indexer.columns.column import Column
from indexer.columns.dates import DATES
from indexer.columns.facets import FACETS, YEAR
from indexer.columns.mscanner import MSCANNER
from indexer.columns.orders import ORDERS
from indexer.columns.references import REFERENCES
from indexer.columns.terms import TERMS

# These are built with the records.
SEARCH_COLUMNS: tuple[Column, ...] = (TERMS, DATES, YEAR, *FACETS, *ORDERS.values(), REFERENCES)
COLUMNS = {column.name: column for column in (*SEARCH_COLUMNS, MSCANNER)}
