"""The word that a misspelt one was meant to be, from the words of the index."""

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract
from tantivy import Query

from indexer.documents.schema import SCHEMA
from indexer.query import Term
from indexer.search import hits
from indexer.search.engine import any_of
from indexer.search.words import word_count
from indexer.snapshot.snapshot import Snapshot
from indexer.text import words

_SHORTEST, _LONGEST = 4, 40  # letters
_LETTERS_FOR_TWO_SLIPS = 8  # or else unknown brand names are corrected to other words
# Authors misspell too, so a word is suspect if it is this rare and a neighbour is this much commoner.
_RARE_SHARE, _COMMONER = 2e-5, 100
_SLIP_ODDS, _FIRST_LETTER_ODDS = 50, 10  # against one more slip, and against one in the first letter
_RECORDS_READ = 30
_LARGE_INDEX = 1_000_000  # whose titles alone have every word that is worth suggesting


def correction(snapshot: Snapshot, word: str, *, is_known_form: bool = False) -> str | None:
    """Takes a folded word. None if nothing suggests that it is misspelt.

    A small index lacks many sound words. One that is a form of a known word is at most one slip off.
    """
    rare = _RARE_SHARE * snapshot.size
    if not (word.isalpha() and _SHORTEST <= len(word) <= _LONGEST) or word_count(snapshot, word) > rare:
        return None
    if (uses := hits.count(snapshot, Term(word))) > rare:  # as a surname, a place or another form
        return None
    odds: dict[str, float] = {}
    for slips in (2, 1) if len(word) >= _LETTERS_FOR_TWO_SLIPS and not is_known_form else (1,):
        for near in _neighbours(snapshot, word, slips):
            if (count := word_count(snapshot, near)) > _COMMONER * uses:
                odds[near] = count / _SLIP_ODDS**slips / (1 if near[0] == word[0] else _FIRST_LETTER_ODDS)
    return max(sorted(odds), key=odds.__getitem__, default=None)


def _neighbours(snapshot: Snapshot, word: str, slips: int) -> list[str]:
    """Tantivy names no words, only their records. A few of those hold any neighbour that is common."""
    fields = ("title",) if snapshot.size > _LARGE_INDEX else ("title", "abstract")
    query = any_of([Query.fuzzy_term_query(SCHEMA, field, word, distance=slips) for field in fields])
    pmids = [
        pmid for view in snapshot.searcher.views for pmid in view.top(query, _RECORDS_READ, "pmid").pmids
    ]
    used = {each for record in snapshot.records(pmids) for each in words(f"{record.title} {record.abstract}")}
    found = extract(word, sorted(used - {word}), scorer=OSA.distance, score_cutoff=slips, limit=None)
    return [near for near, _, _ in found if near.isalpha()]
