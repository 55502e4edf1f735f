"""Check a strategy against examples, and offer edits to it."""

from dataclasses import dataclass

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set
from indexer.query import Notice, to_text
from indexer.query.messages import excerpt
from indexer.query.translation import to_pubmed
from indexer.query.tree import terms
from indexer.search.compile import compile_query
from indexer.search.index_lookups import index_lookups
from indexer.snapshot.snapshot import Snapshot
from medsift.examples import Examples, gather_examples
from medsift.library import Library
from medsift.plurals import counted
from medsift.references.pubmed_links import query_url
from medsift.strategy.blocks import BlockChange, BlockEditor, CheckedBlock, drafter_for, found_by
from medsift.strategy.requests import MAX_EXAMPLES, CheckStrategyRequest, SearchRecordRequest
from medsift.summaries import RecordSummary, summarise
from medsift.tasks import task
from ranker.strategy.checking import Check
from ranker.strategy.corpus import Corpus
from ranker.strategy.editing import text_with, text_without
from ranker.strategy.lines import LABEL_LENGTH, NumberedLines
from ranker.strategy.structure import Matches, excluded, required
from ranker.strategy.subjects import is_limit

MAX_LISTED = 1_000  # missed records that are given with their titles and clauses
_MOST_NAMED = 100


@dataclass(kw_only=True)
class Clause:
    text: str
    depth: int  # 0 directly within its line
    count: int
    examples_found: int
    found: list[int]  # the first hundred of them


@dataclass(kw_only=True)
class CheckedLine:
    number: int
    text: str
    count: int
    examples_found: int
    found: list[int]  # the first hundred of them
    clauses: list[Clause]  # without the lines that it refers to


@dataclass(kw_only=True)
class DroppedBy:
    line: int
    clause: str  # shortened
    excludes: bool  # the record matches this clause after a NOT; otherwise it fails to match it

    def __str__(self) -> str:
        return f"{'excluded by' if self.excludes else 'does not match'} #{self.line}: {self.clause}"


@dataclass(kw_only=True)
class MissedRecord(RecordSummary):
    dropped_by: list[DroppedBy]


@dataclass(kw_only=True)
class Suggestion:
    """To accept it, check its `query`."""

    number: int
    action: str  # add or remove
    clause: str
    reason: str
    line: int
    block: str  # shortened
    examples: int  # gained
    likely: int  # gained
    extra_hits: int  # negative for a removal
    query: str  # the strategy after this edit


@dataclass(kw_only=True)
class Outline:
    """The part of a check that is quick enough to follow every edit."""

    query: str
    exact_line: str  # one line that medsift reads as it does the strategy, which PubMed may not
    syntax: str  # pubmed or ovid
    one_line: str  # as PubMed takes it
    pubmed_url: str | None  # None if it is too long for a link
    count: int
    projected: int | None  # its hits in all of PubMed, if the index is a sample of it
    examples: int
    examples_found: int
    blocks: list[CheckedBlock]
    exclusions: list[str]  # what stands after NOT, and so in no block
    other_concepts: list[BlockChange]
    missed_examples: list[MissedRecord]
    missing: list[int]
    notices: list[str]
    query_notices: list[Notice]


@dataclass(kw_only=True)
class CheckAnswer(Outline):
    likely: int  # records that the ranking puts near the examples
    likely_found: int
    lines: list[CheckedLine]
    missed_likely: list[MissedRecord]  # best first
    suggestions: list[Suggestion]  # terms to add
    noise: list[Suggestion]  # terms to remove


@task(CheckStrategyRequest)
def check_strategy(library: Library, request: CheckStrategyRequest) -> CheckAnswer:
    """Count each line and clause, explain what is missed, and suggest edits. Examples are optional."""
    corpus, lines, known = strategy_inputs(library, request)
    outlined = _outline(corpus, lines, known, request)
    check = Check(corpus, lines.parsed, known.relevant, known.irrelevant, request.question.strip())
    suggestions = _additions(check, lines)
    listed = MAX_LISTED if request.limit is None else min(request.limit, MAX_LISTED)
    return CheckAnswer(
        **vars(outlined),
        likely=len(check.likely.pmids),
        likely_found=len(check.likely.pmids) - len(check.missed_likely),
        lines=_checked_lines(corpus, check, lines),
        missed_likely=missed_records(corpus.snapshot, lines, check.missed_likely[:listed]),
        suggestions=suggestions,
        noise=_removals(check, lines, len(suggestions) + 1),
    )


def outline(library: Library, request: CheckStrategyRequest) -> Outline:
    return _outline(*strategy_inputs(library, request), request)


def strategy_inputs(library: Library, request: SearchRecordRequest) -> tuple[Corpus, NumberedLines, Examples]:
    corpus, lines = Corpus(library.require_records()), NumberedLines(request.query, request.syntax)
    return (
        corpus,
        lines,
        gather_examples(library, request, fewest=int(request.has_examples), most=MAX_EXAMPLES),
    )


def _outline(corpus: Corpus, lines: NumberedLines, known: Examples, request: CheckStrategyRequest) -> Outline:
    snapshot, parsed, examples = corpus.snapshot, lines.parsed, known.relevant
    corpus.count_lines(parsed)
    query_notices = compile_query(snapshot, parsed, check_hits=True).notices
    has_subject = len(examples) or request.question.strip() or request.concepts
    drafter = drafter_for(corpus, request, examples, known.irrelevant) if has_subject else None
    editor, found = BlockEditor(corpus, lines, examples, drafter), found_by(corpus, parsed.tree, examples)
    return Outline(
        query=parsed.text,
        exact_line=to_text(parsed.tree),
        syntax=parsed.syntax,
        one_line=(one_line := to_pubmed(parsed.tree, index_lookups(snapshot))),
        pubmed_url=query_url(one_line),
        count=corpus.count(parsed.tree),
        projected=corpus.projected(parsed.tree),
        examples=len(examples),
        examples_found=len(found),
        blocks=editor.blocks(),
        exclusions=[excerpt(lines.spelt(clause), 4 * LABEL_LENGTH) for clause in excluded(parsed.tree)],
        other_concepts=editor.other_concepts(),
        missed_examples=missed_records(snapshot, lines, examples[~is_member(examples, found)][:MAX_LISTED]),
        missing=known.missing.tolist(),
        notices=[*known.notices, *_limit_notices(corpus, lines, examples), *scope_notices(snapshot)],
        query_notices=query_notices,
    )


def _limit_notices(corpus: Corpus, lines: NumberedLines, examples: Pmids) -> list[str]:
    limits = filter(is_limit, required(lines.parsed.tree))
    return [
        f"The limit {lines.label(limit)} in #{lines.number_of(limit)} loses {counted(lost, 'example')}."
        + " Records that are not yet indexed have no headings." * any(t.tag == "mh" for t in terms(limit))
        for limit in limits
        if (lost := len(examples) - len(found_by(corpus, limit, examples)))
    ]


def scope_notices(snapshot: Snapshot) -> list[str]:
    return (
        [f"This copy of PubMed holds only the records that match: {snapshot.scope}"] if snapshot.scope else []
    )


def accepted(answer: CheckAnswer, number: int) -> Suggestion:
    offered = [*answer.suggestions, *answer.noise]
    if not 1 <= number <= len(offered):
        raise UserError(f"There is no suggestion {number}; this check made {len(offered)}.")
    return offered[number - 1]


def missed_records(snapshot: Snapshot, lines: NumberedLines, pmids: Pmids) -> list[MissedRecord]:
    dropped = Matches(snapshot, pmid_set(pmids)).drops(lines.parsed.tree, pmids)
    return [
        MissedRecord(
            **vars(summarise(record)),
            dropped_by=[
                DroppedBy(line=lines.number_of(clause), clause=lines.label(clause), excludes=excludes)
                for clause, excludes in drops
            ],
        )
        for record, drops in zip(snapshot.records(pmids), dropped, strict=True)
    ]


def _checked_lines(corpus: Corpus, check: Check, lines: NumberedLines) -> list[CheckedLine]:
    nodes = [node for line in lines.lines for node in (line.tree, *(node for node, _ in line.clauses))]
    counts = dict(zip(nodes, corpus.counts(nodes), strict=True))
    return [
        CheckedLine(
            number=number,
            text=text,
            count=counts[tree],
            examples_found=len(found := check.examples_found_by(tree)),
            found=found[:_MOST_NAMED].tolist(),
            clauses=[
                Clause(
                    text=excerpt(lines.text_of(node), 4 * LABEL_LENGTH),
                    depth=depth,
                    count=counts[node],
                    examples_found=len(own := check.examples_found_by(node)),
                    found=own[:_MOST_NAMED].tolist(),
                )
                for node, depth in clauses
            ],
        )
        for number, text, tree, clauses in lines.lines
    ]


def _additions(check: Check, lines: NumberedLines) -> list[Suggestion]:
    edits = [
        (a, query) for a in check.additions() if (query := text_with(lines.parsed, a.block, a.choice.term))
    ]
    return [
        Suggestion(
            number=number,
            action="add",
            clause=lines.spelt(addition.choice.term),
            reason=addition.choice.reason,
            line=lines.number_of(addition.block),
            block=lines.label(addition.block),
            examples=addition.examples,
            likely=addition.likely,
            extra_hits=addition.extra_hits,
            query=query,
        )
        for number, (addition, query) in enumerate(edits, 1)
    ]


def _removals(check: Check, lines: NumberedLines, first_number: int) -> list[Suggestion]:
    edits = [
        (r, query) for r in check.removals() if (query := text_without(lines.parsed, r.holder, r.clause))
    ]
    return [
        Suggestion(
            number=number,
            action="remove",
            clause=lines.label(removal.clause),
            reason="finds no example or likely record that the other terms miss",
            line=lines.number_of(removal.holder),
            block=lines.label(removal.holder),
            examples=0,
            likely=0,
            extra_hits=-removal.saved_hits,
            query=query,
        )
        for number, (removal, query) in enumerate(edits, first_number)
    ]
