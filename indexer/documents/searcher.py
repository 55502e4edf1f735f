"""Search one Tantivy index, or the shared one together with those of local records."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tantivy
from tantivy import Query

from indexer.damage import ADVICE
from indexer.documents.checksums import verify_index
from indexer.errors import DamagedError
from indexer.pmids import Pmids
from indexer.turns import pace


class TopHits(NamedTuple):
    total: int
    keys: list[Any]  # what they are sorted by
    pmids: Pmids


class IndexView:
    """One index at one commit. It has no path if it is in memory."""

    def __init__(self, index: tantivy.Index, path: Path | None = None) -> None:
        self._searcher, self._path, self.schema = index.searcher(), path, index.schema
        self.num_docs = self._searcher.num_docs

    def doc_freq(self, field: str, value: str | int) -> int:
        try:  # called too often to afford a context manager
            return self._searcher.doc_freq(field, value)
        except BaseException:
            with self._naming_damage():
                raise

    def terms_with_prefix(self, field: str, prefix: str, limit: int | None) -> list[tuple[str, int]]:
        with self._naming_damage():
            return self._searcher.terms_with_prefix(field, prefix, limit=limit)

    def aggregate(self, query: Query, request: dict[str, Any]) -> dict[str, Any]:
        pace()
        with self._naming_damage():
            return self._searcher.aggregate(query, request)

    def top(self, query: Query, limit: int, field: str | None = None) -> TopHits:
        """By falling `field`, or else by score."""
        pace()
        with self._naming_damage():
            limit = max(1, min(limit, self.num_docs))  # Tantivy panics at 0, and allocates for the limit
            result = self._searcher.search(query, limit, True, field)
            hits = result.hits
            keys = pmids = [key for key, _ in hits]
            if field != "pmid":
                found = self._searcher.fast_field_values("pmid", [address for _, address in hits])
                pmids = [pmid or 0 for pmid in found]  # the marker has none
        return TopHits(result.count, keys, np.array(pmids, np.uint32))  # type: ignore[attr-defined]

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # A panic of Tantivy's is no Exception, and its class cannot be imported.
            if self._path and (isinstance(error, ValueError) or type(error).__name__ == "PanicException"):
                try:
                    verify_index(self._path, only_suspects=False)
                except DamagedError as damage:
                    raise DamagedError(f"{damage}; {ADVICE}") from None
            raise


class Searcher:
    """No record is in two of its indexes. Those of local records are built when they are first needed."""

    def __init__(self, shared: IndexView, local: Sequence[Callable[[], IndexView]] = ()) -> None:
        self.shared, self._local, self.has_local = shared, local, bool(local)

    def with_index(self, local: Callable[[], IndexView]) -> "Searcher":
        return Searcher(self.shared, (*self._local, local))

    @property
    def views(self) -> list[IndexView]:
        return [self.shared, *(view() for view in self._local)]

    @property
    def num_docs(self) -> int:
        return sum(view.num_docs for view in self.views)

    def doc_freq(self, field: str, value: str | int) -> int:
        """It also counts replaced records, until Tantivy merges them away."""
        if not self._local:
            return self.shared.doc_freq(field, value)
        return sum(view.doc_freq(field, value) for view in self.views)

    def terms_with_prefix(self, field: str, prefix: str, limit: int | None = None) -> list[tuple[str, int]]:
        """Commonest first."""
        if not self._local:
            return self.shared.terms_with_prefix(field, prefix, limit)
        counts: Counter[str] = Counter()
        for view in self.views:
            counts.update(dict(view.terms_with_prefix(field, prefix, limit)))
        return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:limit]
