"""What Tantivy's dictionary knows of words and keys. Its counts include lately replaced records."""

from tantivy import Query

from indexer.documents.schema import SCHEMA
from indexer.pmids import Pmids
from indexer.search.engine import all_of, any_of, count_hits, one_of
from indexer.search.fields import TAG_FIELDS
from indexer.snapshot.snapshot import Snapshot

_FIELDS = ("title", "abstract")
_MOST_COMPARED = 50_000  # records


def word_count(snapshot: Snapshot, word: str) -> int:
    """How many titles or how many abstracts have the word, whichever is more."""
    return max(snapshot.searcher.doc_freq(field, word) for field in _FIELDS)


def words_starting(snapshot: Snapshot, start: str, limit: int = 40) -> dict[str, int]:
    """The `limit` commonest of each field, counted as by `word_count`."""
    counts: dict[str, int] = {}
    for field in _FIELDS:
        for word, count in snapshot.searcher.terms_with_prefix(field, start, limit):
            counts[word] = max(count, counts.get(word, 0))
    return counts


def is_live(snapshot: Snapshot, key: str) -> bool:
    """Whether a current record has this key. What a query means must not depend on replaced records."""
    searcher = snapshot.searcher
    if not (holders := searcher.doc_freq("key", key)):
        return False
    # Every record has one status, so these add up to the replaced records and the current ones.
    held = snapshot.cached(
        "documents", lambda: sum(n for _, n in searcher.terms_with_prefix("key", "status:"))
    )
    return holders > held - snapshot.size or count_hits(searcher, one_of("key", [key])) > 0


def phrase_counts(snapshot: Snapshot, phrase: list[str], among: Pmids, rarest: int) -> tuple[int, int] | None:
    """How many of `among` have the phrase as `[tiab]` finds it, and how many others do. These are exact.

    None where that would be slow. `rarest` is the number of records with the phrase's rarest word.
    """
    if rarest > _MOST_COMPARED or snapshot.searcher.has_local:
        return None
    query = any_of([Query.phrase_query(SCHEMA, field, [*phrase]) for field in TAG_FIELDS["tiab"]])
    inside = count_hits(snapshot.searcher, all_of([one_of("pmid", among.tolist()), query]))
    return inside, count_hits(snapshot.searcher, query) - inside
