"""Ovid MEDLINE's field codes, and the tags that mean the same."""

from indexer.query.tags import Tag, joined_tag

# Fields of words. Ovid's .tw. is only the title and abstract, and its .ot. is the original title.
_PARTS = {"ti": "ti", "ab": "ab", "tw": "ti ab", "kf": "ot", "kw": "wk", "ot": "tt"}
_PARTS |= dict.fromkeys(("hw", "fx", "ox", "px", "rx"), "hw")
_TAGS = {
    "mp": Tag("tw"),
    "af": Tag("all"),
    "in": Tag("ad"),
    "ci": Tag("cois"),
    "no": Tag("gr"),
    "gi": Tag("gr"),
    "sh": Tag("mh", explode=False),
    "fs": Tag("sh", explode=False),
    "xs": Tag("sh"),
    "pt": Tag("pt", explode=False),
    **dict.fromkeys(("nm", "rs", "ps", "os"), Tag("nm")),
    "rn": Tag("rn"),
    "au": Tag("au"),
    "fa": Tag("fau"),
    "pa": Tag("1au"),
    "ir": Tag("ir"),
    "pn": Tag("ps"),
    **dict.fromkeys(("jn", "ja"), Tag("ta")),
    "jw": Tag("jw"),
    "is": Tag("is"),
    "jc": Tag("jid"),
    "vo": Tag("vi"),
    "ip": Tag("ip"),
    "pg": Tag("pg"),
    "cp": Tag("pl"),
    **dict.fromkeys(("lg", "la"), Tag("la")),
    "sy": Tag("nm"),
    "ui": Tag("pmid"),
    "do": Tag("aid"),
    "st": Tag("sb"),
    "dz": Tag("sb"),
}
DATE_CODES = {"yr": "dp", "ed": "dcom", "dt": "crdt", "ez": "edat", "da": "mhda", "rd": "lr", "ep": "epdat"}
_TAGS |= {code: Tag(tag) for code, tag in (DATE_CODES | {"dp": "dp", "up": "lr"}).items()}
CODES = (*_PARTS, *_TAGS)
# [tw], less publication types. It is slower, and so is kept for the words that those have.
MULTI_PURPOSE = Tag("ti+ab+ot+hw")

# The codes that medsift can only come near.
NEAREST = {
    "fx": "the words of all headings, and not only of subheadings",
    **dict.fromkeys(("ox", "px", "rx"), "the words of all headings and supplementary concepts"),
    "sy": "a whole name or synonym of a substance or a supplementary concept",
    "up": "the date on which NLM last revised the record, since Ovid's own dates are not known here",
}

# Where medsift reads a code and a tag alike, but Ovid and PubMed themselves do not.
DIFFERENCES = {
    "tw": "Only Ovid's .mp. has original titles, and only PubMed's [tw] has publication types.",
    "all": "Ovid's .af. and PubMed's [all] differ in a few small fields.",
    "nm": "Ovid's .nm. also finds this within longer names, and PubMed's [nm] knows synonyms.",
    "ta": "Ovid needs the journal's exact title or abbreviation, and PubMed also knows other forms.",
    **dict.fromkeys(
        ("au", "fau", "1au", "lastau", "ir", "fir", "ps"),
        "Ovid and PubMed match people's names by different rules. Check this one.",
    ),
}


def tags_of(codes: tuple[str, ...]) -> list[Tag]:
    """The fields of words share one tag."""
    parts = {part for code in codes for part in _PARTS.get(code, "").split()}
    others = [_TAGS[code] for code in codes if code in _TAGS]
    return list(dict.fromkeys([Tag(joined_tag(parts)), *others] if parts else others))


def codes_of(tag: str) -> str | None:
    """The reverse, for any tag but those of headings and filters."""
    if tag in ("tiab", "ot", "wk", "tt", "hw", "ti", "ab") or "+" in tag:
        if tag == MULTI_PURPOSE.name:
            return "mp"
        parts = tag.replace("tiab", "ti+ab+ot").split("+")
        return ",".join({"ot": "kf", "wk": "kw", "tt": "ot"}.get(part, part) for part in parts)
    return next((code for code, known in _TAGS.items() if known.name == tag), None)
