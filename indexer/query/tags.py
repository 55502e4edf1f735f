"""PubMed's search tags, in all their spellings."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import combinations

from indexer.query.limits import MAX_DISTANCE
from indexer.query.messages import Mistake, excerpt
from indexer.query.tree import Span

SPELLINGS = {
    "all": ("All Fields",),
    "ti": ("Title",),
    "ab": ("Abstract",),
    "tiab": ("Title/Abstract",),
    "tw": ("Text Word", "Text Words", "Text", "word"),
    "ot": ("Other Term", "Keyword"),
    "hw": (),  # Ovid's heading words and journal words, which PubMed has no tags for
    "jw": (),
    "wk": (),  # and Ovid's whole keywords
    "tt": ("Transliterated Title",),
    "ad": ("Affiliation", "affl"),
    "cn": ("Corporate Author", "Author - Corporate"),
    "cois": ("Conflict of Interest Statement", "Conflict of Interest Statements"),
    "gr": ("Grants and Funding", "Grant Number"),
    "mh": ("MeSH Terms", "MeSH", "MeSH Term"),
    "majr": ("MeSH Major Topic",),
    "sh": ("MeSH Subheading", "Subheading"),
    "pt": ("Publication Type", "ptyp"),
    "nm": ("Supplementary Concept", "Substance Name"),
    "pa": ("Pharmacological Action",),
    "rn": ("EC/RN Number",),
    "au": ("Author", "auth", "Author Name"),
    "1au": ("First Author Name", "Author - First", "First Author"),
    "lastau": ("Last Author Name", "Author - Last", "Last Author"),
    "fau": ("Full Author Name", "Author - Full"),
    "auid": ("Author Identifier",),
    "ir": ("Investigator",),
    "fir": ("Full Investigator Name", "Investigator - Full"),
    "ed": ("Editor",),
    "ps": ("Personal Name as Subject", "Subject - Personal Name"),
    "ta": ("Journal", "jour", "jo"),
    "jid": ("NLM Unique ID", "nlmid"),
    "is": ("ISSN",),
    "vi": ("Volume",),
    "ip": ("Issue",),
    "pg": ("Pagination", "Page"),
    "pl": ("Place of Publication",),
    "la": ("Language", "lang"),
    "book": (),
    "isbn": (),
    "pubn": ("Publisher",),
    "si": ("Secondary Source ID",),
    "aid": ("Article Identifier", "doi"),
    "lid": ("Location ID",),
    "pmid": ("uid",),
    "sb": ("Subset", "Filter"),
    "dp": ("pdat", "Publication Date", "Date - Publication"),
    "epdat": ("Electronic Publication Date",),
    "ppdat": ("Print Publication Date",),
    "edat": ("Entry Date", "Date - Entry", "Entrez Date", "Date - Entrez"),
    "crdt": ("Create Date", "Date - Create"),
    "mhda": ("MeSH Date", "Date - MeSH"),
    "dcom": ("Completion Date", "Date - Completion"),
    "lr": ("Modification Date", "Date - Modification"),
}
_JOINABLE = ("ti", "ab", "ot", "wk", "tt", "hw")  # as in [ti+ab], for the fields that Ovid lists
JOINED_TAGS = frozenset("+".join(parts) for size in range(2, 7) for parts in combinations(_JOINABLE, size))
TEXT_TAGS = JOINED_TAGS | {"", "all", "tiab", "tw", "ad", "cn", "cois", "gr", "jw", *_JOINABLE}
DATE_TAGS = frozenset({"dp", "epdat", "ppdat", "edat", "crdt", "mhda", "dcom", "lr"})
EXPLODING_TAGS = frozenset({"mh", "majr", "sh", "pt"})
PROXIMITY_TAGS = frozenset({"ti", "ab", "tiab", "ad"})

# Other databases' habits, and what PubMed calls them.
_FOREIGN = {"tiabkw": "tiab", "mp": "tw", "kw": "ot", "kf": "ot", "py": "dp", "year": "dp", "date": "dp"}


def _letters(spelling: str) -> str:
    return "".join(filter(str.isalnum, spelling.lower()))


_TAGS = {_letters(spelling): tag for tag, others in SPELLINGS.items() for spelling in (tag, *others)}
_TAGS = {f"{letters}s": tag for letters, tag in _TAGS.items() if len(letters) > 5} | _TAGS
_DISTANCE = re.compile(r"~([0-9]{1,9})")


@dataclass(frozen=True)
class Tag:
    name: str = ""
    explode: bool = True
    distance: int | None = None
    ovid: bool = False


def joined_tag(parts: Collection[str]) -> str:
    tag = "+".join(part for part in _JOINABLE if part in parts and not (part == "wk" and "ot" in parts))
    return "tiab" if tag == "ti+ab+ot" else tag


def within_keywords(tag: str) -> str:
    """The tag, with the words of keywords in place of whole ones."""
    return joined_tag(tag.replace("wk", "ot").split("+")) if "wk" in tag.split("+") else tag


def _name(spelling: str) -> str | None:
    return joined_tag(spelling.split("+")) if spelling in JOINED_TAGS else _TAGS.get(_letters(spelling))


def is_tag(content: str) -> bool:
    """Whether the text between two square brackets starts like a tag."""
    return bool(_name(re.split("[:~]", content, maxsplit=1)[0]))


def read_tag(content: str, span: Span) -> Tag:
    """Read the text between square brackets; `span` includes them."""
    spelling, colon, option = content.partition(":")
    name = _name(spelling)
    if not name:
        raise _unknown(content, span)
    option = "".join(option.lower().split())
    if not colon:
        return Tag(name)
    if option == "noexp":
        if name not in EXPLODING_TAGS:
            fix = "It works with [mh], [majr], [sh] and [pt]; leave it out here."
            raise Mistake(f"[{name}] has no :noexp", span, fix, f"[{name}]")
        return Tag(name, explode=False)
    if option == "ovid" and (name in TEXT_TAGS or name in ("mh", "majr")):
        return Tag(name, ovid=True)
    if distance := _DISTANCE.fullmatch(option):
        return _proximity(name, int(distance[1]), span)
    fix = "The options are :noexp and, for proximity, :~N as in [tiab:~2]."
    guess = ":noexp" if option.startswith("no") and name in EXPLODING_TAGS else ""
    guess = f":~{option}" if option.isdecimal() and name in PROXIMITY_TAGS else guess
    raise Mistake("The tag has an unknown option", span, fix, f"[{name}{guess}]")


def _proximity(name: str, distance: int, span: Span) -> Tag:
    if name not in PROXIMITY_TAGS:
        fix = "It works with [ti], [ab], [tiab] and [ad]."
        raise Mistake(f"[{name}] has no proximity search", span, fix, f"[tiab:~{distance}]")
    if distance > MAX_DISTANCE:
        fix = "Use a smaller distance, or join the words with AND."
        raise Mistake(f"The distance is over the limit of {MAX_DISTANCE:,} words", span, fix)
    return Tag(name, distance=distance)


def _unknown(content: str, span: Span) -> Mistake:
    problem = f"[{excerpt(content)}] is not a search tag"
    spelling, option = re.match(r"([^:~]*):?(.*)", content, re.DOTALL).groups()  # type: ignore[union-attr]
    letters = _letters(spelling)[:40]
    near = get_close_matches(letters, _TAGS, n=1, cutoff=0.7)
    if guess := _FOREIGN.get(letters) or (near and _TAGS[near[0]]):
        tag = f"[{guess}:{excerpt(option)}]" if option else f"[{guess}]"
        return Mistake(problem, span, f"Did you mean {tag}?", tag)
    fix = "Use a tag such as [tiab], [mh], [au] or [dp], or put text that has square brackets in quotes."
    return Mistake(problem, span, fix)
