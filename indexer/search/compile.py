"""Spell a query out, with an account of what will run."""

import re
from dataclasses import dataclass, replace

from indexer.query import Boolean, Node, Notice, Operator, ParsedQuery, Term, parse, to_text
from indexer.query.edit import literal
from indexer.query.messages import NoticeKind, excerpt
from indexer.query.tree import NOWHERE, terms, walk
from indexer.search.evaluator import AnyQuery, Evaluator, is_one_pmid
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from indexer.text import name_key

_MAX_SUGGESTED = 5  # unknown headings of one query that get near matches
_NEEDS_QUOTES = re.compile(r"[^\w ,'-]|\b(?:and|or|not)\b", re.IGNORECASE)  # in Ovid
_KIND_NAMES = {
    "sh": "subheading",
    "pt": "publication type",
    "nm": "substance",
    "pa": "pharmacological action",
}


@dataclass(frozen=True)
class Translation:
    """How one term was understood."""

    typed: str
    searched: str
    note: str = ""


@dataclass(frozen=True)
class CompiledQuery:
    tree: Node  # explicit terms only: nothing in it is mapped any further
    notices: list[Notice]
    translations: list[Translation]
    among: RowSet | None = None  # no other record is a hit

    @property
    def details(self) -> str:
        """Exactly what runs. As a query, it has the same hits."""
        return to_text(self.tree)


def compile_query(snapshot: Snapshot, query: AnyQuery, *, check_hits: bool = False) -> CompiledQuery:
    """Raises QueryError. With `check_hits`, a term that finds nothing on its own gets a notice."""
    parsed = parse(query) if isinstance(query, str) else query
    tree, evaluator = parsed.tree if isinstance(parsed, ParsedQuery) else parsed, Evaluator(snapshot)
    explicit = evaluator.planned(parsed)
    if check_hits:  # the query is about to be run, and that tells of most terms
        evaluator.hits(explicit)
    report = _Report(evaluator, check_hits, tree, parsed if isinstance(parsed, ParsedQuery) else None)
    for term in dict.fromkeys(terms(tree)):
        report.add(term)
    notices = report.notices
    if isinstance(parsed, ParsedQuery):
        notices = parsed.placed([*parsed.notices, *notices])
    return CompiledQuery(explicit, notices, report.translations)


def count_lines(snapshot: Snapshot, parsed: ParsedQuery) -> list[int]:
    """The hits of each line. A line is worked out once, for all that refer to it."""
    evaluator = Evaluator(snapshot)
    evaluator.plan([line.tree for line in parsed.lines], parsed)
    trees = [evaluator.explicit(line.tree) for line in parsed.lines]
    evaluator.prepare(trees)
    return [len(evaluator.hits(tree)) for tree in trees]


def spelt_out(snapshot: Snapshot, term: Term) -> Node:
    """What untagged words or a stored filter stand for."""
    return Evaluator(snapshot).translate(term)[0]


class _Report:
    """The notices and translations of one query."""

    def __init__(
        self, evaluator: Evaluator, check_hits: bool, tree: Node, parsed: ParsedQuery | None
    ) -> None:
        self._evaluator, self._check_hits = evaluator, check_hits
        self._typed, self._is_ovid = (parsed.text, parsed.syntax == "ovid") if parsed else ("", False)
        # The parser gives all the spellings of a variant the place of what was typed.
        self._spellings = {
            spelling: node
            for node in walk(tree)
            if isinstance(node, Boolean) and node.span != NOWHERE
            if all(isinstance(o, Term) and o.quoted and o.span == node.span for o in node.operands)
            for spelling in node.operands
        }
        self.notices: list[Notice] = []
        self.translations: list[Translation] = []
        self._missing: set[str] = set()
        self._unknown = 0

    def add(self, term: Term) -> None:
        if is_one_pmid(term) and not self._check_hits:
            return
        explicit, left_out = self._evaluator.translate(term)
        subjects = [subject for inner in terms(explicit) if (subject := self._evaluator.leaf(inner).subject)]
        note = "; ".join(subject.note for subject in subjects if subject.note) if term.tag != "sb" else ""
        if explicit != term or (note and note.casefold() != term.text.casefold()):
            self.translations.append(Translation(to_text(term), to_text(explicit), note))
        if left_out:
            listed = excerpt(", ".join(dict.fromkeys(left_out)), 80)
            self._notice(NoticeKind.IGNORED, f"Common words were left out: {listed}. Quotes keep them.", term)
        if term.tag or isinstance(explicit, Term):  # mapping alone is no reason to ask for more files
            for missing in (message for subject in subjects for message in subject.missing):
                if missing not in self._missing:
                    self._missing.add(missing)
                    self._notice(NoticeKind.NO_VOCABULARY, missing, term)
        if term.tag in ("mh", "majr") and not self._is_ovid:
            self._notice_old_name(term)
        if explicit == term and subjects and not subjects[0].known:
            self._notice_unknown(term, bool(subjects[0].missing))
        elif self._check_hits:
            self._notice_no_hits(term, explicit)

    def _notice(self, kind: NoticeKind, message: str, term: Term, *suggestions: str) -> None:
        self.notices.append(Notice(kind, message, *term.span, suggestions))

    def _notice_old_name(self, term: Term) -> None:
        if not self._typed[slice(*term.span)].startswith(('"', "“")) or "*" in term.text:
            return
        name, subheading = self._evaluator.subjects.split_pair(term.text) or (term.text, "")
        if name_key(current := self._evaluator.subjects.own_name(name)) != name_key(name):
            clause = to_text(replace(term, text="/".join(filter(None, (current, subheading)))))
            message = f"PubMed may find nothing for an entry term in quotes. MeSH's own name is in {clause}."
            self._notice(NoticeKind.REINTERPRETED, message, term, clause)

    def _notice_unknown(self, term: Term, lacks_vocabulary: bool) -> None:
        self._unknown += 1
        names = self._evaluator.subjects.near_matches(term) if self._unknown <= _MAX_SUGGESTED else []
        kind, name = _KIND_NAMES.get(term.tag, "MeSH heading"), excerpt(term.text, 80)
        message = (
            f"No record has the {kind} “{name}”." if lacks_vocabulary else f"“{name}” is not a known {kind}."
        )
        tag = term.tag if term.explode else f"{term.tag}:noexp"
        clauses = [to_text(literal(near, tag)) for near in names]
        if self._is_ovid:
            clauses = _respelt(self._typed[slice(*term.span)], term.text, names)
        advice = f" Did you mean {' or '.join(clauses)}?" if clauses else ""
        self._notice(NoticeKind.UNKNOWN_HEADING, message + advice, term, *clauses)

    def _notice_no_hits(self, term: Term, explicit: Node) -> None:
        """Of untagged words, name the very one that no record has."""
        if variant := self._spellings.get(term):
            if term == variant.operands[0] and not self._evaluator.has_hits(
                self._evaluator.explicit(variant)
            ):
                self._notice(NoticeKind.NO_HITS, f"{to_text(term)} has no hits in its usual spellings.", term)
            return
        is_many = not term.tag and isinstance(explicit, Boolean) and explicit.operator is Operator.AND
        for part in explicit.operands if is_many and isinstance(explicit, Boolean) else [explicit]:
            if not self._evaluator.has_hits(part):
                shown = f"“{terms(part)[0].text}”" if is_many else to_text(term)
                self._notice(NoticeKind.NO_HITS, f"{excerpt(shown, 80)} has no hits.", term)


def _respelt(typed: str, name: str, others: list[str]) -> list[str]:
    """An Ovid clause with each of the other names in it, and all else as it was typed."""
    old = re.search(f'"?{re.escape(name.partition("/")[0])}"?', typed, re.IGNORECASE)
    headings = (other.partition("/")[0] for other in others)
    spelt = (f'"{each}"' if _NEEDS_QUOTES.search(each) else each for each in headings)
    return [typed[: old.start()] + each + typed[old.end() :] for each in spelt] if old else []
