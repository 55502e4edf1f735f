"""Write a strategy for another database, line by line, and mark whatever cannot carry over exactly."""

from indexer.query.lines import Line, ParsedQuery
from indexer.query.translation.elsewhere import Cinahl, Cochrane, Embase, Scopus, WebOfScience
from indexer.query.translation.ovid import Ovid
from indexer.query.translation.pubmed import PubMed
from indexer.query.translation.writer import Lookups, QueryWriter, WrittenStrategy
from indexer.query.tree import NOWHERE, Node

_WRITERS: dict[str, type[QueryWriter]] = {
    "pubmed": PubMed,
    "ovid": Ovid,
    "embase": Embase,
    "cochrane": Cochrane,
    "cinahl": Cinahl,
    "scopus": Scopus,
    "wos": WebOfScience,
}
DATABASES = {key: writer.name for key, writer in _WRITERS.items()}


def write_for(database: str, query: ParsedQuery | Node, lookups: Lookups | None = None) -> WrittenStrategy:
    """A tree becomes one line, unless the database needs more, as Ovid does for a date."""
    lines = query.lines if isinstance(query, ParsedQuery) else (Line(1, "", query, NOWHERE),)
    is_from_ovid = isinstance(query, ParsedQuery) and query.syntax == "ovid"
    return _WRITERS[database](lookups or Lookups(), is_from_ovid).write(lines)


def to_pubmed(tree: Node, lookups: Lookups | None = None) -> str:
    """One line in PubMed's own spelling, as near in meaning as PubMed allows."""
    return write_for("pubmed", tree, lookups).text
