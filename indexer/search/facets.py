"""Exact counts of a query's hits by year, article type, language, species, journal, heading and substance."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any

from tantivy import Query

from indexer.documents.facet_fields import JOURNAL, LANGUAGE, MESH, SUBSTANCE, TYPE, YEAR
from indexer.documents.searcher import IndexView
from indexer.search.engine import COUNTING, fingerprint
from indexer.snapshot.snapshot import Snapshot

SPECIES = ("Humans", "Animals")
SEX_AND_AGE = (
    *("Female", "Male", "Infant, Newborn", "Infant", "Child, Preschool", "Child", "Adolescent"),
    *("Young Adult", "Adult", "Middle Aged", "Aged", "Aged, 80 and over"),
)
_CHECK_TAGS = (*SPECIES, *SEX_AND_AGE)
_SPARE_HEADINGS = 5_000
# Tantivy keeps only this many values from each segment, and counts are exact only if that is all of them.
_ALL_VALUES = 1_000_000
_MOST_YEARS = 3_000

Counts = list[tuple[str, int]]


@dataclass
class FacetCounts:
    """Commonest first, and ties by name. Years are in order."""

    total: int
    years: list[tuple[int, int]]
    types: Counts
    languages: Counts
    species: Counts
    sex_and_age: Counts
    journals: Counts
    headings: Counts  # without those of species, sex and age, which would head every list
    substances: Counts  # empty while the snapshot needs a rebuild


def count_facets(snapshot: Snapshot, query: Query, size: int) -> FacetCounts:
    return snapshot.cached(("facets", fingerprint(query), size), lambda: _all_counts(snapshot, query, size))


def _all_counts(snapshot: Snapshot, query: Query, size: int) -> FacetCounts:
    """In two threads, which have about the same work."""
    views = snapshot.searcher.views
    sizes = dict.fromkeys((TYPE, JOURNAL, *([] if snapshot.has_first_schema else [SUBSTANCE])), size)
    with ThreadPoolExecutor(1) as pool:  # not the kernels' pool, where a ranking would have to wait
        beside = {MESH: size + _SPARE_HEADINGS, LANGUAGE: size}
        other_half = pool.submit(copy_context().run, _count, views, query, beside)
        total, counts = _count(views, query, {YEAR: _MOST_YEARS, **sizes})
    counts |= other_half.result()[1]
    headings = counts[MESH]
    return FacetCounts(
        total=total,
        years=sorted((int(year), count) for year, count in counts[YEAR]),
        types=counts[TYPE][:size],
        languages=counts[LANGUAGE][:size],
        species=[pair for pair in headings if pair[0] in SPECIES],
        sex_and_age=[pair for pair in headings if pair[0] in SEX_AND_AGE],
        journals=counts[JOURNAL][:size],
        headings=[pair for pair in headings if pair[0] not in _CHECK_TAGS][:size],
        substances=counts.get(SUBSTANCE, [])[:size],
    )


def _count(views: list[IndexView], query: Query, sizes: dict[str, int]) -> tuple[int, dict[str, Counts]]:
    """The hits, and for each field the values that are commonest in any index, with MeSH's check tags."""
    request = {field: _terms(field, size) for field, size in sizes.items()}
    answers = [view.aggregate(query, {"total": COUNTING, **request}) for view in views]
    counts = {}
    for field, size in sizes.items():
        found = [_buckets(answer[field]) for answer in answers]
        wanted = set(_CHECK_TAGS if field == MESH else ()).union(*found)
        summed: Counter[str] = Counter()
        for view, values in zip(views, found, strict=True):
            if len(values) == size and (missing := list(wanted - values.keys())):
                more = {field: _terms(field, len(missing), include=missing)}
                values.update(_buckets(view.aggregate(query, more)[field]))
            summed.update(values)
        counts[field] = sorted(summed.items(), key=lambda pair: (-pair[1], pair[0]))
    return sum(answer["total"]["doc_count"] for answer in answers), counts


def _terms(field: str, size: int, **options: list[str]) -> dict[str, Any]:
    return {"terms": {"field": field, "size": size, "segment_size": _ALL_VALUES, **options}}


def _buckets(answer: dict[str, Any]) -> dict[str, int]:
    return {bucket["key"]: bucket["doc_count"] for bucket in answer["buckets"]}
