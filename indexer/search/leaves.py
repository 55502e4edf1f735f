"""From one explicit term to what finds it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, takewhile

from tantivy import Query

from indexer.columns.terms import TIER_FIELDS, Sought, Tier
from indexer.documents.keys import POSTED_KINDS, identifier_key, orcid_key
from indexer.query import Term
from indexer.query.adjacency import WILDCARD, Phrase, read_pattern, with_any_stop_word
from indexer.query.dates import date_range
from indexer.query.filters import SUBSETS, filter_key
from indexer.query.languages import language_code
from indexer.query.tags import DATE_TAGS
from indexer.records.record import LOCAL_IDS, Record
from indexer.search.adjacent import plan_pattern
from indexer.search.budget import Cost
from indexer.search.engine import (
    any_of,
    count_hits,
    escaped,
    matching,
    one_of,
    starting_with,
    terms_from,
    without,
)
from indexer.search.fields import TAG_FIELDS
from indexer.search.people import ROLES, name_expressions
from indexer.search.phrases import AUTOMATON_BYTES
from indexer.search.proximity import plan_proximity
from indexer.search.subjects import SUBJECT_TAGS, Subject, Subjects
from indexer.search.words import is_live
from indexer.snapshot.snapshot import Snapshot
from indexer.text import name_key, patterns

_DATE_FIELDS = {"ppdat": "print_date", "epdat": "electronic_date", "edat": "entered"}
_DATE_FIELDS |= {"crdt": "created", "mhda": "mesh_date", "dcom": "completed", "lr": "revised"}
_KEY_KINDS = {"is": "ta", "lid": "aid"}
_NAME_BYTES = 2**17  # the automaton for one reading of a name
_QUERY_BYTES = 1_000
_NAMED_KEY = 12  # times the bytes of its hash
_YEAR = re.compile(r"(?:1[89]|20)[0-9]{2}")
_LIKELY_PMID = re.compile(r"[1-9][0-9]{4,8}")


@dataclass
class Leaf:
    """A record matches if any part finds it. Columns answer the first two parts, and Tantivy the others."""

    sought: list[Sought] = field(default_factory=list)
    spans: list[tuple[str, int, int]] = field(default_factory=list)  # a field, its first and its last value
    queries: list[Query] = field(default_factory=list)  # cheapest first
    unread: tuple[Query, Callable[[Record], bool]] | None = None  # candidates, and the test of their text
    is_indexed: bool = False  # some record is known to have it, though perhaps a replaced one
    subject: Subject | None = None
    cost: Cost = field(default_factory=Cost)

    @property
    def nbytes(self) -> int:
        own = sum(keys.nbytes for each in self.sought for keys in each) * (_NAMED_KEY if self.subject else 1)
        return own + (self.cost.memory + _QUERY_BYTES * len(self.queries) if self.queries else 0)


class Leaves:
    def __init__(self, snapshot: Snapshot, subjects: Subjects) -> None:
        self._snapshot, self._searcher, self._subjects = snapshot, snapshot.searcher, subjects

    def build(self, term: Term) -> Leaf:
        """Quick, whatever the term will cost to run."""
        if term.tag in TAG_FIELDS:
            return self._text(term)
        leaf = self._values(term)
        leaf.cost.memory = _NAME_BYTES * len(leaf.queries) if term.tag in ROLES or "*" in term.text else 0
        return leaf

    def _values(self, term: Term) -> Leaf:
        tag = term.tag
        if tag in SUBJECT_TAGS:
            subject = self._subjects.resolve(term)
            return Leaf([Sought.values(subject.keys)], subject=subject)
        if tag in ROLES:
            return Leaf(queries=self._people(term.text, tag, term.quoted))
        if tag in DATE_TAGS:
            return Leaf(spans=_dated(term.text, tag))
        if tag == "pmid":
            first, _, last = term.text.partition(":")
            return Leaf(spans=[("pmid", int(first), int(last or first))])
        if tag in ("", "sb"):  # a flag is the one thing that mapping leaves untagged
            keys = SUBSETS[filter_key(term.text)]
            return Leaf([Sought.values(keys)]) if keys else Leaf(spans=[("pmid", 1, LOCAL_IDS.stop)])
        kind, value = self._whole_value(term.text, tag)
        if "*" in value:
            return Leaf(queries=[matching("key", escaped(f"{kind}:{value}").replace("*", ".*"))])
        keys = (f"{kind}:{value}",)
        return Leaf([Sought.values(keys)]) if kind in POSTED_KINDS else Leaf(queries=[one_of("key", keys)])

    def _text(self, term: Term) -> Leaf:
        wanted, fields = patterns(term.text), TAG_FIELDS[term.tag]
        parts, keywords = term.tag.split("+"), []
        pattern = read_pattern(term.text) if term.ovid else Phrase(tuple(wanted))
        if "wk" in parts and isinstance(pattern, Phrase) and not WILDCARD.search(term.text):
            keywords = [Sought.values(["wk:" + "_".join(pattern.words)])]
            fields = tuple(name for name in fields if name != "keyword")
        posted = list(takewhile(set(fields).issuperset, TIER_FIELDS))
        if term.distance is not None:
            plan = plan_proximity(self._searcher, fields, wanted, term.distance)
        else:
            searched = with_any_stop_word(pattern) if term.ovid else pattern
            plan = plan_pattern(self._searcher, fields, searched, set(chain(*posted)), "hw" not in parts)
        leaf = Leaf(keywords, queries=plan.queries, is_indexed=bool(plan.words), cost=plan.cost)
        if plan.words:
            leaf.sought.append(Sought.words(plan.words, Tier(len(posted) - 1)))
        if plan.candidates and plan.passes:
            candidates = without(any_of(plan.candidates), plan.queries)
            leaf.unread, leaf.cost.records = (candidates, plan.passes), count_hits(self._searcher, candidates)
        if term.tag == "all" and not term.ovid:
            self._add_citation(leaf, wanted)
        return leaf

    def _add_citation(self, leaf: Leaf, wanted: list[str]) -> None:
        """What [all] covers beyond text: surnames, journals, volume, issue, page, year and PMID."""
        key = "_".join(wanted)
        stem, star, rest = key.partition("*")
        if star and len(wanted) > 1:
            return
        if rest:
            leaf.queries.append(matching("key", f"(au|ir):{key.replace('*', '[^,/]*')},.*"))
            leaf.cost.memory += AUTOMATON_BYTES
            return
        names = [stem if star else f"{key},"]
        if len(wanted) > 1:  # "smith ja"
            names += [f"{'_'.join(wanted[:-1])},{wanted[-1]}{end}" for end in ",/"]
        starts = (f"{role}:{name}" for role in ("au", "ir") for name in names)
        leaf.queries += [starting_with("key", s) for s in starts if terms_from(self._searcher, "key", s, 1)]
        if not star:
            leaf.sought.append(Sought.values(f"{kind}:{key}" for kind in ("ta", "vi", "ip", "pg", "rn")))
            leaf.spans += _dated(key, "dp") if _YEAR.fullmatch(key) else []
            leaf.spans += [("pmid", int(key), int(key))] if _LIKELY_PMID.fullmatch(key) else []

    def _people(self, text: str, tag: str, exact: bool) -> list[Query]:
        return [
            matching("key", found)
            for prefix, found in name_expressions(text, tag, exact)
            if "*" in text or terms_from(self._searcher, "key", prefix, 1)
        ]

    def _whole_value(self, text: str, tag: str) -> tuple[str, str]:
        kind = _KEY_KINDS.get(tag, tag)
        if kind == "aid":
            value = identifier_key(text)
        elif kind == "pg":
            value = "_".join(patterns(text.partition("-")[0]))
        elif "*" in text:
            value = ("" if kind in ("isbn", "auid") else "_").join(patterns(text))
        else:
            spell = {"la": language_code, "auid": orcid_key, "isbn": _digits, "ta": self._journal_key}
            value = spell.get(kind, name_key)(text)
        return kind, value

    def _journal_key(self, text: str) -> str:
        """People drop a leading "The", and swap "and" and "&"."""
        keys = [name_key(text), name_key(text.replace("&", " and ")), name_key(text).replace("_and_", "_")]
        keys += [key.removeprefix("the_") if key.startswith("the_") else f"the_{key}" for key in keys]
        return next((key for key in dict.fromkeys(keys) if is_live(self._snapshot, f"ta:{key}")), keys[0])


def _digits(text: str) -> str:
    return name_key(text).replace("_", "")


def _dated(text: str, tag: str) -> list[tuple[str, int, int]]:
    first, last = date_range(text)
    # For [dp] the electronic date counts too, unless it is the later one.
    return [
        (name, max(first, 1), last)
        for name in (("print_date", "date") if tag == "dp" else [_DATE_FIELDS[tag]])
    ]
