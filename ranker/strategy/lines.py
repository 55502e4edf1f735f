"""A strategy as numbered lines, which is how it is read, checked and published."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from indexer.errors import UserError
from indexer.query import Boolean, Node, Syntax, Term, parse, to_text
from indexer.query.messages import excerpt
from indexer.query.printer import as_operand
from indexer.query.translation import write_for
from indexer.query.tree import walk
from ranker.strategy.structure import blocks_of, flattened

LABEL_LENGTH = 60
MAX_CLAUSES = 2_000
_MAX_WITH_REFERENCES = 40_000  # clauses of all lines, once the lines that each refers to are put in


class StrategyLine(NamedTuple):
    number: int
    text: str
    tree: Node
    clauses: list[tuple[Node, int]]  # with their depths, and without the lines that it refers to


def _block_lines(tree: Node) -> list[tuple[int, str, Node]]:
    """A line for each block and each exclusion, then the lines that combine them."""
    lines: list[tuple[int, str, Node]] = []

    def add(node: Node) -> str:
        if isinstance(node, Term) or blocks_of(node) == [node]:
            text = to_text(node)
        else:
            text = f" {node.operator} ".join([add(operand) for operand in node.operands])
        lines.append((len(lines) + 1, text, node))
        return f"#{len(lines)}"

    add(flattened(tree))
    return lines


def numbered_text(tree: Node) -> str:
    return "\n".join(f"#{number} {text}" for number, text, _ in _block_lines(tree))


class NumberedLines:
    """A strategy's own lines or, if it has none, a line for each of its blocks."""

    def __init__(self, query: str, syntax: Syntax = "auto") -> None:
        self.parsed = parsed = parse(query, syntax=syntax)
        own = [(line.number, line.text, line.tree) for line in parsed.lines]
        self.lines: list[StrategyLine] = []
        self._own: dict[int, int] = {}  # the number of each line, by the identity of its tree
        clauses = expanded = 0
        for number, text, tree in own if parsed.numbered else _block_lines(parsed.tree):
            within = [] if id(tree) in self._own else list(_clauses(tree, lambda node: id(node) in self._own))
            clauses, expanded = clauses + len(within) + 1, expanded + sum(1 for _ in walk(tree))
            if clauses > MAX_CLAUSES or expanded > _MAX_WITH_REFERENCES:
                raise UserError(f"A strategy to check may have at most {MAX_CLAUSES:,} terms and groups.")
            self.lines.append(StrategyLine(number, text, tree, within))
            self._own.setdefault(id(tree), number)
        self._by_identity = {id(node): line.number for line in self.lines[::-1] for node in _nodes(line)}
        self._by_meaning = {flattened(line.tree): line.number for line in self.lines[::-1]}

    def spelt(self, clause: Node) -> str:
        """In the strategy's own syntax, and bracketed if it is a group."""
        text = write_for("ovid", clause).text if self.parsed.syntax == "ovid" else ""
        if not text or "\n" in text:  # a limit takes Ovid several lines
            return as_operand(clause)
        return text if isinstance(clause, Term) else f"({text})"

    def label(self, clause: Node) -> str:
        text = self.spelt(clause)
        return excerpt(text if isinstance(clause, Term) else text[1:-1], LABEL_LENGTH)

    def text_of(self, clause: Node) -> str:
        """With references in place of the lines that it uses."""
        if isinstance(clause, Term):
            return self.spelt(clause)
        return f" {clause.operator} ".join(map(self._as_operand, clause.operands))

    def _as_operand(self, clause: Node) -> str:
        if id(clause) in self._own:
            return f"#{self._own[id(clause)]}"
        return self.spelt(clause) if isinstance(clause, Term) else f"({self.text_of(clause)})"

    def number_of(self, clause: Node) -> int:
        """The line that is the clause, or holds it."""
        number = self._by_identity.get(id(clause)) or self._by_meaning.get(flattened(clause))
        return number or (self.number_of(clause.operands[0]) if isinstance(clause, Boolean) else 0)


def _nodes(line: StrategyLine) -> list[Node]:
    return [line.tree, *(node for node, _ in line.clauses)]


def _clauses(node: Node, is_line: Callable[[Node], bool], depth: int = 0) -> Iterator[tuple[Node, int]]:
    for operand in node.operands if isinstance(node, Boolean) else ():
        if not is_line(operand):
            yield operand, depth
            yield from _clauses(operand, is_line, depth + 1)
