"""How a field has grown: its records by year, and the terms that are rising in it."""

from dataclasses import dataclass
from itertools import islice

from indexer.columns.facets import YEAR
from indexer.query.edit import clause
from indexer.search.facets import count_facets
from medsift.overview.field import Field, remembered, sample_of

RISING_TERMS = 12
_LEAST_EVIDENCE = 15.1  # which one phrase in 10,000 reaches by chance, and titles have thousands
_FEWEST_IN_A_YEAR = 100


@dataclass(kw_only=True)
class Year:
    year: int
    count: int  # as in [dp], a record counts in its print and its online year
    share: float  # of all the index's records of that year
    clause: str

    @property
    def has_telling_share(self) -> bool:
        """Not if the index has only a few stray records of the year."""
        return self.count >= _FEWEST_IN_A_YEAR * self.share


@dataclass(kw_only=True)
class RisingTerm:
    term: str
    recent: float  # the share of the recent titles that have it
    earlier: float
    clause: str


@remembered
def years_of(field: Field) -> list[Year]:
    snapshot = field.snapshot
    everything = snapshot.cached(
        "years", lambda: tuple(count_facets(snapshot, snapshot.live, [YEAR], None)[0])
    )
    totals = dict(everything)
    return [
        Year(year=int(year), count=count, share=count / totals[year], clause=f"{year}[dp]")
        for year, count in sorted(count_facets(snapshot, field.rows, [YEAR], None)[0])
    ]


@remembered
def rising_terms_of(field: Field) -> list[RisingTerm]:
    sample = sample_of(field)
    if not sample.recent_from:
        return []
    recent = sample.years >= sample.recent_from
    earlier = (sample.years > 0) & ~recent
    return [
        RisingTerm(
            term=phrase.text,
            recent=phrase.inside / int(recent.sum()),
            earlier=phrase.outside / int(earlier.sum()),
            clause=clause(phrase.text, "ti"),
        )
        for phrase in islice(sample.titles.distinctive(recent, earlier, _LEAST_EVIDENCE), RISING_TERMS)
    ]
