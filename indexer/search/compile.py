"""From a tree to a Tantivy query, with an account of what will run."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from tantivy import Query

from indexer.pmids import Pmids
from indexer.query import Boolean, Node, Notice, Operator, ParsedQuery, Term, parse, to_text
from indexer.query.edit import literal
from indexer.query.messages import NoticeKind, excerpt
from indexer.query.tree import NOWHERE, terms, walk
from indexer.search.bitsets import lighten
from indexer.search.compiler import COSTLY_WORK, AnyQuery, Compiler, is_one_pmid
from indexer.search.engine import count_hits
from indexer.snapshot.snapshot import Snapshot

_MAX_SUGGESTED = 5  # near matches take a few hundredths of a second for each heading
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
    query: Query
    tree: Node  # explicit terms only: nothing in it is mapped any further
    notices: list[Notice]
    translations: list[Translation]
    # For a costly query: call it with all the hits, and paging, facets and ranking need not find them again.
    remember: Callable[[Pmids], None] | None

    @property
    def details(self) -> str:
        """Exactly what runs. As a query, it has the same hits."""
        return to_text(self.tree)


def compile_query(snapshot: Snapshot, query: AnyQuery, *, check_hits: bool = False) -> CompiledQuery:
    """Raises QueryError. With `check_hits`, a term that finds nothing on its own gets a notice."""
    parsed = parse(query) if isinstance(query, str) else query
    tree, compiler = parsed.tree if isinstance(parsed, ParsedQuery) else parsed, Compiler(snapshot)
    compiler.plan([tree], parsed)
    explicit = compiler.explicit(tree)
    lighten(compiler, tree, parsed)
    report = _Report(compiler, check_hits, tree)
    for term in dict.fromkeys(terms(tree)):
        report.add(term)
    notices = report.notices
    if isinstance(parsed, ParsedQuery):
        notices = parsed.placed([*parsed.notices, *notices])
        uses = Counter(map(id, walk(tree)))
        for line in parsed.lines:
            if uses[id(line.tree)] > 1:
                compiler.work_out(compiler.explicit(line.tree))
    if check_hits:  # so the query is about to be run
        compiler.work_out_in_pieces(explicit)
    is_new = not compiler.known(explicit) and compiler.work(explicit) >= COSTLY_WORK
    remember = partial(compiler.remember, explicit) if is_new else None
    return CompiledQuery(compiler.query(explicit), explicit, notices, report.translations, remember)


def count_lines(snapshot: Snapshot, parsed: ParsedQuery) -> list[int]:
    """The hits of each line. A costly line is worked out once, for all that refer to it and for later use."""
    compiler = Compiler(snapshot)
    compiler.plan([line.tree for line in parsed.lines], parsed)
    counts = []
    for line in parsed.lines:
        lighten(compiler, line.tree, parsed)
        explicit = compiler.explicit(line.tree)
        count = compiler.work_out(explicit)
        counts.append(count_hits(snapshot.searcher, compiler.query(explicit)) if count is None else count)
    return counts


def spelt_out(snapshot: Snapshot, term: Term) -> Node:
    """What untagged words or a stored filter stand for."""
    return Compiler(snapshot).translate(term)[0]


class _Report:
    """The notices and translations of one query."""

    def __init__(self, compiler: Compiler, check_hits: bool, tree: Node) -> None:
        self._compiler, self._check_hits = compiler, check_hits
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
        explicit, left_out = self._compiler.translate(term)
        subjects = [subject for inner in terms(explicit) if (subject := self._compiler.leaf(inner).subject)]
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
        if explicit == term and subjects and not subjects[0].known:
            self._notice_unknown(term, bool(subjects[0].missing))
        elif self._check_hits:
            self._notice_no_hits(term, explicit)

    def _notice(self, kind: NoticeKind, message: str, term: Term, *suggestions: str) -> None:
        self.notices.append(Notice(kind, message, *term.span, suggestions))

    def _notice_unknown(self, term: Term, lacks_vocabulary: bool) -> None:
        self._unknown += 1
        names = self._compiler.subjects.near_matches(term) if self._unknown <= _MAX_SUGGESTED else []
        kind, name = _KIND_NAMES.get(term.tag, "MeSH heading"), excerpt(term.text, 80)
        message = (
            f"No record has the {kind} “{name}”." if lacks_vocabulary else f"“{name}” is not a known {kind}."
        )
        tag = term.tag if term.explode else f"{term.tag}:noexp"
        clauses = [to_text(literal(near, tag)) for near in names]
        advice = f" Did you mean {' or '.join(clauses)}?" if clauses else ""
        self._notice(NoticeKind.UNKNOWN_HEADING, message + advice, term, *clauses)

    def _notice_no_hits(self, term: Term, explicit: Node) -> None:
        """Of untagged words, name the very one that no record has."""
        if variant := self._spellings.get(term):
            if term == variant.operands[0] and not self._compiler.has_hits(self._compiler.explicit(variant)):
                self._notice(NoticeKind.NO_HITS, f"{to_text(term)} has no hits, in any spelling.", term)
            return
        is_many = not term.tag and isinstance(explicit, Boolean) and explicit.operator is Operator.AND
        for part in explicit.operands if is_many and isinstance(explicit, Boolean) else [explicit]:
            if not self._compiler.has_hits(part):
                shown = f"“{terms(part)[0].text}”" if is_many else to_text(term)
                self._notice(NoticeKind.NO_HITS, f"{excerpt(shown, 80)} has no hits.", term)
