"""From one explicit term to the Tantivy queries that find it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from tantivy import Query

from indexer.documents.keys import PMID_SPAN, identifier_key, orcid_key
from indexer.query import Term
from indexer.query.adjacency import Phrase, read_pattern
from indexer.query.dates import date_range
from indexer.query.filters import SUBSETS, filter_key
from indexer.query.languages import language_code
from indexer.query.tags import DATE_TAGS
from indexer.records.record import Record
from indexer.search.adjacent import plan_pattern
from indexer.search.bitmap import all_hits
from indexer.search.budget import Cost
from indexer.search.engine import (
    between,
    count_hits,
    escaped,
    every_record,
    is_live,
    matching,
    one_of,
    terms_from,
    without,
)
from indexer.search.fields import TAG_FIELDS
from indexer.search.people import ROLES, name_expressions
from indexer.search.phrases import AUTOMATON_BYTES, TERM_BYTES
from indexer.search.proximity import plan_proximity
from indexer.search.subjects import SUBJECT_TAGS, Subject, Subjects
from indexer.search.unions import Clause, Stem, Values, some_of, union
from indexer.snapshot.snapshot import Snapshot
from indexer.text import name_key, patterns

_DATE_FIELDS = {"dp": "print_date", "ppdat": "print_date", "epdat": "electronic_date", "edat": "entered"}
_DATE_FIELDS |= {"crdt": "created", "mhda": "mesh_date", "dcom": "completed", "lr": "revised"}
_KEY_KINDS = {"is": "ta", "lid": "aid"}
_NAME_BYTES = 2**17  # the automaton for one reading of a name
_YEAR = re.compile(r"(?:1[89]|20)[0-9]{2}")
_LIKELY_PMID = re.compile(r"[1-9][0-9]{4,8}")


@dataclass
class Leaf:
    """A term matches if any of its queries does, once `Leaves.finish` has read what must be read."""

    queries: list[Clause] = field(default_factory=list)  # cheapest first
    has_hits: bool | None = None  # None until it is known
    subject: Subject | None = None
    cost: Cost = field(default_factory=Cost)
    unread: tuple[Query, Callable[[Record], bool]] | None = None

    @property
    def bytes(self) -> int:
        keys = len(self.subject.keys) if self.subject else 0
        return self.cost.memory + TERM_BYTES * (10 * (1 + len(self.queries)) + 2 * keys + self.cost.records)


class Leaves:
    def __init__(self, snapshot: Snapshot, subjects: Subjects) -> None:
        self._snapshot, self._searcher, self._subjects = snapshot, snapshot.searcher, subjects

    def build(self, term: Term) -> Leaf:
        """Quick, whatever the term will cost to run."""
        if term.tag in TAG_FIELDS:
            return self._text(term)
        leaf = self._values(term)
        if term.tag in ROLES or ("*" in term.text and term.tag not in SUBJECT_TAGS):
            leaf.cost.memory, leaf.cost.bitsets = _NAME_BYTES * len(leaf.queries), len(leaf.queries)
        return leaf

    def finish(self, leaf: Leaf) -> Leaf:
        if unread := leaf.unread:
            candidates, passes = unread
            hits = [r.pmid for r in self._snapshot.records(all_hits(self._searcher, candidates)) if passes(r)]
            leaf.queries, leaf.unread = [Values("pmid", hits), *leaf.queries], None
        return leaf

    def _values(self, term: Term) -> Leaf:
        tag = term.tag
        if tag in SUBJECT_TAGS:
            subject = self._subjects.resolve(term)
            return Leaf([some_of("key", subject.keys)], self._any_indexed(subject.keys[:20]), subject)
        if tag in ROLES:
            return Leaf(self._people(term.text, tag, term.quoted))
        if tag in DATE_TAGS:
            return Leaf(_dated(term.text, tag))
        if tag == "pmid":
            first, _, last = term.text.partition(":")
            return Leaf([between("pmid", int(first), int(last)) if last else one_of("pmid", [int(first)])])
        if tag in ("", "sb"):  # a flag is the one thing that mapping leaves untagged
            keys = SUBSETS[filter_key(term.text)]
            if not keys:
                return Leaf([every_record()], True)
            return Leaf([some_of("key", keys)], self._any_indexed(keys))
        return Leaf([self._whole_value(term.text, tag)])

    def has_hits(self, leaf: Leaf) -> bool:
        """Drops the queries that find nothing, so that the search proper does not pay for them again."""
        if leaf.has_hits is None:
            queries = self.finish(leaf).queries
            counts = (count_hits(self._searcher, union([query])) for query in queries)
            first = next((n for n, count in enumerate(counts) if count), len(queries))
            leaf.queries, leaf.has_hits = queries[first:], first < len(queries)
        return leaf.has_hits

    def _any_indexed(self, keys: list[str] | tuple[str, ...]) -> bool | None:
        return any(self._searcher.doc_freq("key", key) for key in keys) or None

    def _text(self, term: Term) -> Leaf:
        wanted, fields = patterns(term.text), TAG_FIELDS[term.tag]
        if term.distance is not None:
            plan = plan_proximity(self._searcher, fields, wanted, term.distance)
        else:
            plan = plan_pattern(
                self._searcher, fields, read_pattern(term.text) if term.ovid else Phrase(tuple(wanted))
            )
        leaf = Leaf(plan.queries, cost=plan.cost)
        if plan.candidates and plan.passes:
            candidates = without(union(plan.candidates), [union(plan.queries)])
            leaf.unread, leaf.cost.records = (candidates, plan.passes), count_hits(self._searcher, candidates)
        if plan.queries and len(wanted) == 1 and "*" not in wanted[0][:-1] and not term.ovid:
            leaf.has_hits = True
        if term.tag == "all" and not term.ovid:
            leaf.queries += self._citation(wanted)
            if len(wanted) == 1 and "*" in wanted[0][:-1]:
                leaf.cost.memory += AUTOMATON_BYTES
                leaf.cost.bitsets += 1
        return leaf

    def _citation(self, wanted: list[str]) -> list[Clause]:
        """What [all] covers beyond text: surnames, journals, volume, issue, page, year and PMID."""
        key = "_".join(wanted)
        if "*" in key:
            return _surnames_like(key) if len(wanted) == 1 else []
        prefixes = [f"{role}:{key}," for role in ("au", "ir")]
        if len(wanted) > 1:  # "smith ja"
            surname = "_".join(wanted[:-1])
            prefixes += [f"{role}:{surname},{wanted[-1]}{end}" for role in ("au", "ir") for end in ",/"]
        keys = [found for prefix in prefixes for found in terms_from(self._searcher, "key", prefix)]
        keys += [
            f"{kind}:{key}"
            for kind in ("ta", "vi", "ip", "pg", "rn")
            if self._searcher.doc_freq("key", f"{kind}:{key}")
        ]
        queries = [some_of("key", keys)] if keys else []
        if _YEAR.fullmatch(key):
            queries += _dated(key, "dp")
        if _LIKELY_PMID.fullmatch(key):
            queries.append(one_of("pmid", [int(key)]))
        return queries

    def _people(self, text: str, tag: str, exact: bool) -> list[Clause]:
        return [
            matching("key", found)
            for prefix, found in name_expressions(text, tag, exact)
            if "*" in text or terms_from(self._searcher, "key", prefix, 1)
        ]

    def _whole_value(self, text: str, tag: str) -> Query:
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
        if "*" in value:
            return matching("key", escaped(f"{kind}:{value}").replace("*", ".*"))
        return one_of("key", [f"{kind}:{value}"])

    def _journal_key(self, text: str) -> str:
        """People drop a leading "The", and swap "and" and "&"."""
        keys = [name_key(text), name_key(text.replace("&", " and ")), name_key(text).replace("_and_", "_")]
        keys += [key.removeprefix("the_") if key.startswith("the_") else f"the_{key}" for key in keys]
        return next((key for key in dict.fromkeys(keys) if is_live(self._searcher, f"ta:{key}")), keys[0])


def _surnames_like(pattern: str) -> list[Clause]:
    stem, _, rest = pattern.partition("*")
    if rest:
        return [matching("key", f"(au|ir):{pattern.replace('*', '[^,/]*')},.*")]
    return [Stem("key", f"{role}:{stem}") for role in ("au", "ir")]


def _digits(text: str) -> str:
    return name_key(text).replace("_", "")


def _dated(text: str, tag: str) -> list[Clause]:
    first, last = date_range(text)
    queries: list[Clause] = [between(_DATE_FIELDS[tag], first, last)]
    if tag == "dp":  # the electronic date counts too, unless it is the later one
        queries.append(between("date_order", first * PMID_SPAN, (last + 1) * PMID_SPAN - 1))
    return queries
