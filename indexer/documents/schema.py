"""What Tantivy holds for a record. Nothing is stored: the record store has the text.

Fields of words get folded text, which Tantivy splits. Whole values, such as names and identifiers,
share the one field `key`, because every field costs a byte a record even where it is empty.
"""

from typing import Any

import orjson
import tantivy
from tantivy import TextAnalyzerBuilder, Tokenizer

from indexer.documents.content import indexed_keys, word_values
from indexer.documents.lookup_keys import TITLE_HASH, title_hashes
from indexer.records.record import Record
from indexer.text import fold

# Queries name fields by number. Up to `key` those are the same in every version, so an older index serves.
SCHEMA_VERSION = 3

PROXIMITY_FIELDS = ("title", "abstract", "keyword", "affiliation")
WORD_FIELDS = (*PROXIMITY_FIELDS, "indexing", "group", "source", "vernacular", "grant", "conflict")

# The widest proximity that cannot reach from one value of a field to the next.
VALUE_GAP = 10
_NEXT = "\0"  # which XML cannot hold
_GAP = _NEXT * (VALUE_GAP + 1)  # Tantivy adds a position of its own after each value, even an empty one


def _build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("pmid", "generation"):
        builder.add_integer_field(name, indexed=True, fast=True)
    for name in WORD_FIELDS:
        builder.add_text_field(name, tokenizer_name="words")
    builder.add_text_field("key", tokenizer_name="whitespace", index_option="basic")
    builder.add_integer_field(TITLE_HASH, indexed=True)
    return builder.build()


SCHEMA = _build_schema()


def register_tokenizers(index: tantivy.Index) -> None:
    """Call this on every index that is opened, for reading or for writing."""
    index.register_tokenizer("words", TextAnalyzerBuilder(Tokenizer.simple()).build())
    # Schemas 1 and 2 name this one, for fields that are now left empty.
    index.register_tokenizer("column_only", TextAnalyzerBuilder(Tokenizer.raw()).build())
    index.register_fast_field_tokenizer("column_only", TextAnalyzerBuilder(Tokenizer.raw()).build())


def document(record: Record) -> bytes:
    """One line of JSON for `IndexWriter.add_json`."""
    fields: dict[str, Any] = {
        "pmid": record.pmid,
        "key": indexed_keys(record),
        TITLE_HASH: title_hashes(record),
    }
    for name, texts in word_values(record).items():
        if len(texts) > 1:
            separator = _GAP if name in PROXIMITY_FIELDS else _NEXT
            fields[name] = fold(separator.join(texts)).split(_NEXT)
        elif texts and texts[0]:
            fields[name] = fold(texts[0])
    return orjson.dumps(fields)
