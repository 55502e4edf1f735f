"""The query tree. Two trees are equal if they mean the same, wherever in a text they were found."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, TypeAlias


class Span(NamedTuple):
    """The characters `text[start:end]` of the query as it was typed."""

    start: int
    end: int


NOWHERE = Span(0, 0)


class Operator(StrEnum):
    AND = "AND"
    OR = "OR"
    NOT = "NOT"


@dataclass(frozen=True)
class Term:
    """Some text and its tag in short form, such as `tiab`; the tag is empty where there was none."""

    text: str
    tag: str = ""
    quoted: bool = False  # kept only where quotes change the meaning: no tag, [all] and people
    explode: bool = True
    distance: int | None = None  # the N of [tiab:~N]
    span: Span = field(default=NOWHERE, compare=False)
    # Read by Ovid's rules: words are a pattern of `adjacency`, and a heading's subheading is not exploded.
    ovid: bool = False

    def __post_init__(self) -> None:
        if self.tag not in QUOTES_MATTER:
            object.__setattr__(self, "quoted", False)


@dataclass(frozen=True)
class Boolean:
    """Two or more operands. NOT gives the hits of the first that none of the others has.

    The span of a bracketed group leaves out its brackets. An operand that was written `#2` is the tree of
    line 2, with that line's spans.
    """

    operator: Operator
    operands: tuple["Node", ...]
    span: Span = field(default=NOWHERE, compare=False)


Node: TypeAlias = Term | Boolean

QUOTES_MATTER = frozenset({"", "all", "au", "1au", "lastau", "fau", "ir", "fir", "ed", "ps"})
EVERYTHING = Term("all", "sb")


def joined(operator: Operator, operands: Iterable[Node], span: Span = NOWHERE) -> Node:
    """Like `Boolean`, but one operand stands for itself."""
    first, *others = operands
    return Boolean(operator, (first, *others), span) if others else first


def walk(node: Node) -> Iterator[Node]:
    """Every node, each before its operands, in the order of the text."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, Boolean):
            waiting += reversed(node.operands)


def terms(node: Node) -> list[Term]:
    return [found for found in walk(node) if isinstance(found, Term)]


def wanted_terms(node: Node) -> list[Term]:
    """The terms that bring hits, as opposed to those after a NOT."""
    if isinstance(node, Term):
        return [node]
    operands = node.operands[:1] if node.operator is Operator.NOT else node.operands
    return [term for operand in operands for term in wanted_terms(operand)]


def map_terms(node: Node, change: Callable[[Term], Node]) -> Node:
    if isinstance(node, Term):
        return change(node)
    return replace(node, operands=tuple([map_terms(operand, change) for operand in node.operands]))


def placed(node: Node, span: Span) -> Node:
    """The same tree, with every part of it at `span`."""
    if isinstance(node, Term):
        return replace(node, span=span)
    return Boolean(node.operator, tuple([placed(operand, span) for operand in node.operands]), span)
