"""What one query may cost. It is worked out from the index's counts, before any of the work is done.

The limits grow with the index, so that a query which runs on a sample also runs on all of PubMed.
"""

from dataclasses import dataclass

from indexer.search.engine import TooComplex
from indexer.turns import pace

# Word positions that are compared, for each record of the index.
POSITIONS_IN_QUERY = 60
POSITIONS_IN_SECOND_WILDCARD = 2  # of a phrase, so that "hepatitis c*" runs and "s* c*" does not
POSTINGS_IN_QUERY = 30  # records listed under the words that are truncated, for each record of the index
_SMALL_INDEX = 50_000  # any smaller one has this one's budget
# Records that are read and checked, where the index cannot tell how near words are.
RECORDS_READ = 100_000
SHARE_READ = 0.02
MEMORY = 256 * 2**20  # of the compiled terms
# In the time that Tantivy takes for one position:
_LISTING_A_HIT, READING_A_RECORD = 10, 5_000
_HEAVY_WORK, _HEAVY_MEMORY = 5_000_000, 16 * 2**20  # past either, a request first waits for its turn


@dataclass
class Cost:
    positions: int = 0
    records: int = 0
    memory: int = 0
    second_wildcard: int = 0  # the most positions of any phrase's second widest word
    postings: int = 0
    listed: int = 0  # the records of the single words that only Tantivy can find

    @property
    def work(self) -> int:
        """What Tantivy has to do, in the time that it takes for one position."""
        return self.positions + _LISTING_A_HIT * self.listed + READING_A_RECORD * self.records

    def add(self, other: "Cost") -> None:
        self.positions += other.positions
        self.records += other.records
        self.memory += other.memory
        self.postings += other.postings
        self.listed += other.listed


class Budget:
    def __init__(self, records: int) -> None:
        size = max(records, _SMALL_INDEX)
        read = max(RECORDS_READ, int(SHARE_READ * size))
        self.most = Cost(POSITIONS_IN_QUERY * size, read, MEMORY, POSITIONS_IN_SECOND_WILDCARD * size)
        self.most.postings = POSTINGS_IN_QUERY * size
        self.positions_in_term = self.most.positions // 2  # past this, a term's records are read instead
        self.spent = Cost()

    def spend(self, cost: Cost) -> None:
        """Raises TooComplex for the term that is too costly alone, or that takes the query over."""
        self.spent.add(cost)
        if cost.second_wildcard > self.most.second_wildcard:
            fix = "Put more letters before them."
            raise TooComplex("The wildcards in this phrase stand for too many common words", fix)
        if self.spent.positions > self.most.positions:
            problem = "This term takes the query over its budget for phrases and proximity of common words"
            raise TooComplex(problem, "Use fewer of them, or split the search.")
        if self.spent.postings > self.most.postings:
            problem = "This term takes the query over its budget for truncated words"
            raise TooComplex(problem, "Put more letters before the wildcards, or split the search.")
        if self.spent.records > self.most.records:
            problem = f"Wide proximity can be checked on at most {self.most.records:,} records for one query"
            raise TooComplex(problem, "Use rarer words, or two words within 10, or three within 5.")
        if self.spent.memory > self.most.memory:
            problem = "This term takes the query over its budget for wildcards inside words"
            raise TooComplex(problem, "Put three letters or more before each, or spell the words out.")
        pace(heavy=self.spent.work > _HEAVY_WORK or self.spent.memory > _HEAVY_MEMORY)
