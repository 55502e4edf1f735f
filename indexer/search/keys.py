"""The spelling of whole values in the index, shared by those who write it and those who search it.

A key is a term `kind:value` of the field `key`. The kind is usually the search tag.
"""

from functools import lru_cache

from indexer.records.record import Heading, Person, Record, Substance, Term
from indexer.text import fold, name_key, words

FIRST, LAST = "f", "l"  # an author's place in the list
PMID_SPAN = 1_000_000_000
_AFTER_ALL_TEXT = "\U0010ffff"

# For the values that recur from record to record.
common_key = lru_cache(maxsize=1 << 16)(name_key)


def identifier_key(value: str) -> str:
    """A DOI or publisher's identifier. Punctuation tells DOIs apart, so it stays."""
    return "".join(fold(value).split())


def orcid_key(identifier: str) -> str:
    """An author's identifier, without the address that some publishers put in front."""
    return "".join(words(identifier.rstrip("/").rpartition("/")[2]))


def person_keys(role: str, person: Person, place: str = "") -> str:
    """`au:smith,ja/` and, where the forename is spelt out, `au+:smith,john_a/`, each followed by `place`."""
    last = name_key(person.last)
    initials, fore = _given_names(person.initials, person.fore, person.suffix)
    short = f"{role}:{last},{initials}/{place}"
    return f"{short} {role}+:{last},{fore}/{place}" if fore else short


@lru_cache(maxsize=1 << 16)
def _given_names(initials: str, fore: str, suffix: str) -> tuple[str, str]:
    initials, fore = "".join(words(initials)), name_key(fore)
    if fore.replace("_", "") == initials:
        fore = ""
    return f"{initials},{name_key(suffix)}" if suffix else initials, fore


def heading_keys(heading: Heading) -> list[str]:
    """Headings go by identifier, which outlasts a change of name. `name:` finds it without a vocabulary."""
    name = common_key(heading.name)
    identifier = heading.ui or name
    keys = [f"name:{name}:{identifier}", f"mh:{identifier}"]
    if heading.major:
        keys.append(f"majr:{identifier}")
    for qualifier in heading.qualifiers:
        subheading = common_key(qualifier.name)
        keys += (f"sh:{subheading}", f"mh:{identifier}/{subheading}")
        if qualifier.major or heading.starred:
            keys.append(f"majr:{identifier}/{subheading}")
    return keys


def term_keys(kind: str, term: Term | Substance) -> str:
    return (
        f"{kind}:{common_key(term.name)} {kind}:{term.ui}" if term.ui else f"{kind}:{common_key(term.name)}"
    )


def date_order(record: Record) -> int:
    return record.date * PMID_SPAN + record.pmid


def text_orders(record: Record) -> dict[str, str]:
    """Sort keys that end in the PMID, so that no two records tie. A record without the value comes last."""
    first_author = record.authors[0].name if record.authors else ""
    tie = f" {record.pmid:09}"  # the space sorts before "!", and that before digits and letters
    return {
        "journal_order": (common_key(record.journal).replace("_", "!") or _AFTER_ALL_TEXT) + tie,
        "author_order": ("!".join(words(first_author)) or _AFTER_ALL_TEXT) + tie,
        "title_order": ("!".join(words(record.title or record.vernacular_title)) or _AFTER_ALL_TEXT) + tie,
    }
