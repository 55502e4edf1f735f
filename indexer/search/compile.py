"""From a tree to a Tantivy query, with an account of what will run."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from tantivy import Query

from indexer.mesh import Vocabulary, vocabulary
from indexer.pmids import Pmids
from indexer.query import Boolean, Node, Notice, Operator, ParsedQuery, QueryError, Term, parse, to_text
from indexer.query.edit import literal
from indexer.query.messages import NoticeKind, excerpt
from indexer.query.tree import NOWHERE, map_terms, terms
from indexer.search.engine import TooComplex, all_of, any_of, count_hits, one_of, without
from indexer.search.leaves import Leaves
from indexer.search.mapping import Mapper
from indexer.search.subjects import Subjects
from indexer.snapshot.snapshot import Snapshot

AnyQuery = str | ParsedQuery | Node

_CACHED_TERMS = 4_096
_CACHED_HIT_SETS = 16
_COSTLY_TERMS = 40
_WILDCARD_COST = 8  # in terms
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
    tree, text = (parsed.tree, parsed.text) if isinstance(parsed, ParsedQuery) else (parsed, "")
    loaded = vocabulary(snapshot.folder.path)
    # "last 5 years" moves on at midnight.
    compiler = snapshot.cached(("compiler", loaded, date.today()), lambda: _Compiler(snapshot, loaded))
    report = _Report(compiler, check_hits)
    for term in dict.fromkeys(terms(tree)):
        try:
            report.add(term)
        except TooComplex as error:
            raise QueryError(str(error), text, term.span if text else NOWHERE, error.fix) from None
    explicit = map_terms(tree, lambda term: compiler.translate(term)[0])
    earlier = parsed.notices if isinstance(parsed, ParsedQuery) else ()
    notices = sorted([*earlier, *report.notices], key=lambda notice: notice.position)
    if sum(_WILDCARD_COST if "*" in term.text else 1 for term in terms(explicit)) < _COSTLY_TERMS:
        return CompiledQuery(compiler.query(explicit), explicit, notices, report.translations, None)
    slot: list[Query] = compiler.known_hits(explicit)
    if slot:
        return CompiledQuery(slot[0], explicit, notices, report.translations, None)

    def remember(pmids: Pmids) -> None:
        slot.append(one_of("pmid", pmids.tolist()))

    return CompiledQuery(compiler.query(explicit), explicit, notices, report.translations, remember)


class _Compiler:
    """Lives as long as its snapshot, since facets, paging and strategy checks meet the same terms again."""

    def __init__(self, snapshot: Snapshot, loaded: Vocabulary) -> None:
        self.searcher = snapshot.searcher
        self.subjects = Subjects(snapshot.searcher, loaded)
        # A strong reference would make a cycle, and keep an old snapshot's files open.
        self.leaves = Leaves(weakref.proxy(snapshot), self.subjects)
        self.leaf = lru_cache(_CACHED_TERMS)(self.leaves.build)
        self.translate = lru_cache(_CACHED_TERMS)(Mapper(snapshot.searcher, loaded, self.subjects).translate)
        self.known_hits: Callable[[Node], list[Query]] = lru_cache(_CACHED_HIT_SETS)(lambda _: [])

    def query(self, node: Node) -> Query:
        if isinstance(node, Term) or node.operator is Operator.OR:
            return any_of(self._alternatives(node))
        first, *others = [self.query(operand) for operand in node.operands]
        return all_of([first, *others]) if node.operator is Operator.AND else without(first, others)

    def has_hits(self, node: Node) -> bool:
        if isinstance(node, Term):
            return self.leaves.has_hits(self.leaf(node))
        if node.operator is Operator.OR:
            return any(self.has_hits(operand) for operand in node.operands)
        return count_hits(self.searcher, self.query(node)) > 0

    def _alternatives(self, node: Node) -> list[Query]:
        """One flat union runs faster than nested ones, and one set of PMIDs than a query for each."""
        queries, pmids, seen, waiting = [], [], set(), [node]
        while waiting:
            node = waiting.pop()
            if isinstance(node, Boolean):
                if node.operator is Operator.OR:
                    waiting += node.operands
                else:
                    queries.append(self.query(node))
            elif _is_one_pmid(node):
                pmids.append(int(node.text))
            elif node not in seen:
                seen.add(node)
                queries += self.leaf(node).queries
        return [*queries, one_of("pmid", pmids)] if pmids else queries


def _is_one_pmid(term: Term) -> bool:
    return term.tag == "pmid" and term.text.isdecimal()


class _Report:
    """The notices and translations of one query."""

    def __init__(self, compiler: _Compiler, check_hits: bool) -> None:
        self._compiler, self._check_hits = compiler, check_hits
        self.notices: list[Notice] = []
        self.translations: list[Translation] = []
        self._missing: set[str] = set()
        self._unknown = 0

    def add(self, term: Term) -> None:
        if _is_one_pmid(term) and not self._check_hits:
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
        is_many = not term.tag and isinstance(explicit, Boolean) and explicit.operator is Operator.AND
        for part in explicit.operands if is_many and isinstance(explicit, Boolean) else [explicit]:
            if not self._compiler.has_hits(part):
                shown = f"“{terms(part)[0].text}”" if is_many else to_text(term)
                self._notice(NoticeKind.NO_HITS, f"{excerpt(shown, 80)} has no hits.", term)
