"""Exact counts of a query's hits by year, article type, language, species, journal and MeSH heading."""

from dataclasses import dataclass
from typing import Any

from tantivy import Query

from indexer.search import finding_aids
from indexer.snapshot.snapshot import Snapshot

SPECIES = ("Humans", "Animals")
SEX_AND_AGE = (
    *("Female", "Male", "Infant, Newborn", "Infant", "Child, Preschool", "Child", "Adolescent"),
    *("Young Adult", "Adult", "Middle Aged", "Aged", "Aged, 80 and over"),
)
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


def count_facets(snapshot: Snapshot, query: Query, size: int) -> FacetCounts:
    """One pass over the hits gives every facet."""
    check_tags = [*SPECIES, *SEX_AND_AGE]
    answer = snapshot.searcher.aggregate(
        query,
        {
            "total": {"value_count": {"field": "pmid"}},
            "years": _terms(finding_aids.YEAR, _MOST_YEARS),
            "types": _terms(finding_aids.TYPE, size),
            "languages": _terms(finding_aids.LANGUAGE, size),
            "journals": _terms(finding_aids.JOURNAL, size),
            "headings": _terms(finding_aids.MESH, size, exclude=check_tags),
            "check_tags": _terms(finding_aids.MESH, len(check_tags), include=check_tags),
        },
    )

    def counts(name: str) -> list[tuple[Any, int]]:
        pairs = [(bucket["key"], bucket["doc_count"]) for bucket in answer[name]["buckets"]]
        return sorted(pairs, key=lambda pair: (-pair[1], pair[0]))

    return FacetCounts(
        total=int(answer["total"]["value"] or 0),
        years=sorted((int(year), count) for year, count in counts("years")),
        types=counts("types"),
        languages=counts("languages"),
        species=[pair for pair in counts("check_tags") if pair[0] in SPECIES],
        sex_and_age=[pair for pair in counts("check_tags") if pair[0] in SEX_AND_AGE],
        journals=counts("journals"),
        headings=counts("headings"),
    )


def _terms(field: str, size: int, **options: list[str]) -> dict[str, Any]:
    return {"terms": {"field": field, "size": size, "segment_size": _ALL_VALUES, **options}}
