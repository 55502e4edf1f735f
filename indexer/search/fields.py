"""The fields of words that each tag covers, smallest first."""

from indexer.query.tags import JOINED_TAGS

_TITLE_AND_ABSTRACT = ("title", "keyword", "abstract")
_TEXT_WORDS = ("title", "keyword", "group", "indexing", "abstract")

TAG_FIELDS: dict[str, tuple[str, ...]] = {
    "ti": ("title",),
    "ab": ("abstract",),
    "ot": ("keyword",),
    "wk": ("keyword",),
    "tiab": _TITLE_AND_ABSTRACT,
    "tw": _TEXT_WORDS,
    "all": (*_TEXT_WORDS, "source", "vernacular", "grant", "conflict", "affiliation"),
    "ad": ("affiliation",),
    "cn": ("group",),
    "tt": ("vernacular",),
    "gr": ("grant",),
    "cois": ("conflict",),
    "hw": ("indexing",),
    "jw": ("source",),
}
TAG_FIELDS |= {tag: tuple(TAG_FIELDS[part][0] for part in tag.split("+")) for tag in JOINED_TAGS}
