"""The fields of words that each tag covers, smallest first."""

_TITLE_AND_ABSTRACT = ("title", "keyword", "abstract")
_TEXT_WORDS = ("title", "keyword", "group", "indexing", "abstract")

TAG_FIELDS = {
    "ti": ("title",),
    "ab": ("abstract",),
    "ot": ("keyword",),
    "tiab": _TITLE_AND_ABSTRACT,
    "tw": _TEXT_WORDS,
    "all": (*_TEXT_WORDS, "source", "vernacular", "grant", "conflict", "affiliation"),
    "ad": ("affiliation",),
    "cn": ("group",),
    "tt": ("vernacular",),
    "gr": ("grant",),
    "cois": ("conflict",),
}
