"""A strategy as blocks to work with: what each finds, and the strategy after each change to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from indexer.errors import UserError
from indexer.pmids import Pmids
from indexer.query import Boolean, Node, Operator, ParsedQuery, to_text
from indexer.query.messages import excerpt
from indexer.query.printer import as_operand
from indexer.query.tree import walk
from indexer.search import hits
from medsift.strategy.requests import AskedConcept, QuestionOption
from ranker.strategy.blocks import Block
from ranker.strategy.corpus import Corpus
from ranker.strategy.drafting import Drafter
from ranker.strategy.editing import text_replacing, text_with_block, text_without, tree_without
from ranker.strategy.lines import NumberedLines
from ranker.strategy.question import Concept, Role
from ranker.strategy.reshaping import broader, concept_of, joins_searches, narrower
from ranker.strategy.structure import anywhere, members, required, swapped

MOST_BLOCKS = 12
_NAME_LENGTH = 40


@dataclass(kw_only=True)
class BlockTerm:
    clause: str
    reason: str  # why it belongs to its block's concept; empty if that is not known


@dataclass(kw_only=True)
class BlockChange:
    """To make it, check its `query`."""

    action: str  # drop, broader, narrower or add
    name: str  # of the concept that is dropped or brought in
    examples_found: int  # by the strategy after it
    query: str


@dataclass(kw_only=True)
class StrategyBlock:
    name: str
    query: str
    count: int
    examples_found: int
    terms: list[BlockTerm]


@dataclass(kw_only=True)
class CheckedBlock(StrategyBlock):
    line: int
    changes: list[BlockChange]


def drafter_for(corpus: Corpus, request: QuestionOption, examples: Pmids, irrelevant: Pmids) -> Drafter:
    asked = (each for each in request.concepts if isinstance(each, AskedConcept) and each.text.strip())
    given = [Concept(" ".join(each.text.split()), Role(each.role), each.use) for each in asked]
    return Drafter(corpus, examples, irrelevant, request.question.strip(), given)


def described(
    corpus: Corpus,
    clause: Node,
    concept: Block | None,
    examples: Pmids,
    spelt: Callable[[Node], str] = as_operand,
) -> StrategyBlock:
    reasons = {choice.term: choice.reason for choice in concept.options[::-1]} if concept else {}
    parts = [part for _, part in members(clause)]
    return StrategyBlock(
        name=concept.name if concept else excerpt(spelt(parts[0]), _NAME_LENGTH),
        query=to_text(clause),
        count=corpus.count(clause),
        examples_found=len(found_by(corpus, clause, examples)),
        terms=[BlockTerm(clause=spelt(part), reason=reasons.get(anywhere(part), "")) for part in parts],
    )


def found_by(corpus: Corpus, clause: Node, examples: Pmids) -> Pmids:
    return hits.matching_pmids(corpus.snapshot, clause, examples) if len(examples) else examples


class BlockEditor:
    """A strategy with more than a dozen blocks is no list of concepts, and is treated as having none."""

    def __init__(
        self, corpus: Corpus, lines: NumberedLines, examples: Pmids, drafter: Drafter | None
    ) -> None:
        self._corpus, self._lines, self._parsed = corpus, lines, lines.parsed
        self._examples, self._drafter = examples, drafter
        clauses = required(lines.parsed.tree)
        self._concepts = {
            clause: concept_of(drafter, clause)
            if drafter and not joins_searches(lines.parsed, clause)
            else None
            for clause in (clauses if len(clauses) <= MOST_BLOCKS else ())
        }

    def blocks(self) -> list[CheckedBlock]:
        self._corpus.counts(list(self._concepts))  # side by side
        found = []
        for clause, concept in self._concepts.items():
            block = described(self._corpus, clause, concept, self._examples, self._lines.spelt)
            changes = list(self._changes(clause, concept, block.name))
            found.append(CheckedBlock(**vars(block), line=self._lines.number_of(clause), changes=changes))
        return found

    def other_concepts(self) -> list[BlockChange]:
        """Those of the question or the examples that no block has."""
        if not self._drafter or not self._concepts:
            return []
        held = {concept.name for concept in self._concepts.values() if concept}
        others = [each.block for each in self._drafter.placed if each.block and each.block.name not in held]
        parsed = self._parsed
        return [
            self._change("add", block.name, Boolean(Operator.AND, (parsed.tree, block.tree)), query)
            for block in others
            if (query := text_with_block(parsed, block.tree))
        ]

    def _changes(self, clause: Node, concept: Block | None, name: str) -> Iterator[BlockChange]:
        parsed = self._parsed
        for action, new in (("broader", broader(concept, clause)), ("narrower", narrower(clause))):
            if (
                new
                and not joins_searches(parsed, clause)
                and (query := text_replacing(parsed, clause, new.clause))
            ):
                yield self._change(action, new.name, swapped(parsed.tree, clause, new.clause), query)
        joins = (
            node for node in walk(parsed.tree) if isinstance(node, Boolean) and node.operator is Operator.AND
        )
        holder = next((node for node in joins if any(part is clause for part in node.operands)), None)
        if holder and (query := text_without(parsed, holder, clause)):
            yield self._change("drop", name, tree_without(parsed.tree, holder, clause), query)

    def _change(self, action: str, name: str, tree: Node, query: str) -> BlockChange:
        found = found_by(self._corpus, tree, self._examples)
        return BlockChange(action=action, name=name, examples_found=len(found), query=query)


def without_term(parsed: ParsedQuery, block: int, term: int) -> str:
    """Both count from 0, in the order of `BlockEditor.blocks`."""
    clauses = required(parsed.tree)
    parts = members(clauses[block]) if 0 <= block < len(clauses) else []
    if len(parts) < 2 or not 0 <= term < len(parts):
        raise UserError("That term cannot be struck. To lose a block's only term, drop the block.")
    if (query := text_without(parsed, *parts[term])) is None:
        raise UserError("That term cannot be struck without changing other lines. Delete it by hand.")
    return query
