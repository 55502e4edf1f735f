"""The keys by which a reference finds its record: a DOI, a PMCID or a title."""

import hashlib
from enum import StrEnum

from indexer.documents.keys import identifier_key
from indexer.records.record import Record
from indexer.text import words

TITLE_HASH = "lookup"  # the field


class KeyKind(StrEnum):
    DOI = "doi"
    PMCID = "pmcid"
    TITLE = "title"


_KINDS = KeyKind.DOI, KeyKind.PMCID, KeyKind.TITLE, KeyKind.TITLE


def title_hashes(record: Record) -> list[int]:
    titles = {lookup_key(KeyKind.TITLE, title) for title in (record.title, record.vernacular_title) if title}
    return [key_hash(key) for key in titles if key]


def lookup_key(kind: KeyKind, text: str) -> str:
    """Titles are compared by letters and digits alone: databases differ in spaces, hyphens and case."""
    plain = "".join(words(text)) if kind == "title" else text.strip().lower()
    return kind + ":" + plain if plain else ""


def lookup_keys(record: Record) -> list[str]:
    texts = record.doi, record.pmcid, record.title, record.vernacular_title
    return sorted({lookup_key(kind, text) for kind, text in zip(_KINDS, texts, strict=True) if text} - {""})


def lookup_term(key: str) -> tuple[str, str | int]:
    """The field and term that find the records with this key, and perhaps a few others."""
    kind, _, value = key.partition(":")
    return (TITLE_HASH, key_hash(key)) if kind == KeyKind.TITLE else ("key", "aid:" + identifier_key(value))


def key_hash(key: str) -> int:
    """Five bytes keep the term dictionary small. A lookup checks the record, so a collision is harmless."""
    return int.from_bytes(hashlib.blake2b(key.encode(errors="replace"), digest_size=5).digest())
