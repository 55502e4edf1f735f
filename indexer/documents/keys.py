"""The spelling of whole values in the index, shared by those who write it and those who search it.

A key is a term `kind:value`. The kind is usually the search tag.
"""

from functools import lru_cache

from indexer.records.record import Heading, NamedTerm, Person
from indexer.text import fold, name_key, words

FIRST, LAST = "f", "l"  # an author's place in the list
# The kinds that have postings of our own. Tantivy finds the others.
POSTED_KINDS = frozenset(
    {
        "mh",
        "majr",
        "sh",
        "pt",
        "nm",
        "rn",
        "ta",
        "jid",
        "pl",
        "vi",
        "ip",
        "pg",
        "la",
        "status",
        "flag",
        "subset",
    }
)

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
    last = common_key(person.last)
    initials, fore = _given_names(person.initials, person.fore, person.suffix)
    short = f"{role}:{last},{initials}/{place}"
    return f"{short} {role}+:{last},{fore}/{place}" if fore else short


@lru_cache(maxsize=1 << 16)
def _given_names(initials: str, fore: str, suffix: str) -> tuple[str, str]:
    initials, fore = "".join(words(initials)), name_key(fore)
    if fore.replace("_", "") == initials:
        fore = ""
    return f"{initials},{name_key(suffix)}" if suffix else initials, fore


@lru_cache(maxsize=1 << 16)
def heading_keys(ui: str, name: str, major: bool) -> str:
    """Headings go by identifier, which outlasts a change of name. In old files the name stands in for it."""
    identifier = ui or name_key(name)
    return f"mh:{identifier} majr:{identifier}" if major else f"mh:{identifier}"


@lru_cache(maxsize=1 << 16)
def heading_link(ui: str, name: str) -> str:
    """It finds a heading's identifier without a vocabulary. `mh:` shows that some headings have none."""
    key = name_key(name)
    return f"name:{key}:{ui}" if ui else f"name:{key}:{key} mh:{key}"


def pair_keys(heading: Heading, qualifier: NamedTerm) -> str:
    pair = f"{heading.ui or common_key(heading.name)}/{common_key(qualifier.name)}"
    return f"mh:{pair} majr:{pair}" if qualifier.major or heading.starred else f"mh:{pair}"


@lru_cache(maxsize=1 << 16)
def substance_keys(name: str, registry_number: str) -> str:
    return (
        f"nm:{name_key(name)} rn:{name_key(registry_number)}" if registry_number else f"nm:{name_key(name)}"
    )


@lru_cache(maxsize=1 << 16)
def journal_keys(nlm_id: str, country: str, *names: str) -> str:
    keys = {"ta:" + name_key(name) for name in names if name}
    keys.update(kind + name_key(value) for kind, value in (("jid:", nlm_id), ("pl:", country)) if value)
    return " ".join(keys)
