"""Add a term to a block or take one out, leaving the rest of the strategy as its author typed it.

Each edit of the text is parsed again and compared with the tree that was meant. Only if none agrees is the
strategy printed afresh.
"""

import re
from collections.abc import Iterable, Iterator

from indexer.query import Boolean, Node, Operator, ParsedQuery, QueryError, parse, to_text
from indexer.query.tree import joined
from ranker.strategy.lines import numbered_text
from ranker.strategy.structure import flattened, is_a, swapped

_OR_BEFORE = re.compile(r"\s*(?:\bOR\b|\|)\s*$", re.IGNORECASE)
_OR_AFTER = re.compile(r"\s*(?:OR\b|\|)\s*", re.IGNORECASE)


def tree_with(tree: Node, block: Node, term: Node) -> Node:
    return swapped(tree, block, Boolean(Operator.OR, (block, term)))


def tree_without(tree: Node, holder: Boolean, clause: Node) -> Node:
    return swapped(
        tree, holder, joined(Operator.OR, [part for part in holder.operands if part is not clause])
    )


def text_with(parsed: ParsedQuery, block: Node, term: Node) -> str:
    text, (start, end) = parsed.text, block.span
    added = f"{text[start:end]} OR {to_text(term)}"
    is_line = any(line.tree is block for line in parsed.lines)
    is_bracketed = text[:start].rstrip().endswith("(") and text[end:].lstrip().startswith(")")
    ways = [added] if is_line or is_bracketed or is_a(block, Operator.OR) else []
    edits = (text[:start] + way + text[end:] for way in [*ways, f"({added})"])
    return _first_that_means(parsed, edits, tree_with(parsed.tree, block, term))


def text_without(parsed: ParsedQuery, holder: Boolean, clause: Node) -> str:
    return _first_that_means(
        parsed, _removals(parsed, holder, clause), tree_without(parsed.tree, holder, clause)
    )


def _removals(parsed: ParsedQuery, holder: Boolean, clause: Node) -> Iterator[str]:
    text = parsed.text
    line = next((line for line in parsed.lines if line.tree is clause), None)
    if line is None:
        yield from _cuts(text, *clause.span)
        return
    for reference in re.compile(rf"#{line.number}\b").finditer(text, *holder.span):
        for cut in _cuts(text, *reference.span()):
            if line.span.end <= reference.start():  # the line goes too, unless another one uses it
                yield cut[: cut.rfind("\n", 0, line.span.start) + 1] + cut[line.span.end :].partition("\n")[2]
            yield cut


def _cuts(text: str, start: int, end: int) -> Iterator[str]:
    """The text without this part, the brackets round it, and one OR."""
    while text[:start].rstrip().endswith("(") and text[end:].lstrip().startswith(")"):
        start, end = text.rindex("(", 0, start), text.index(")", end) + 1
    if before := _OR_BEFORE.search(text, max(start - 100, 0), start):
        yield text[: before.start()] + text[end:]
    if after := _OR_AFTER.match(text, end):
        yield text[:start] + text[after.end() :]


def _first_that_means(parsed: ParsedQuery, edits: Iterable[str], meant: Node) -> str:
    meant = flattened(meant)
    for edit in edits:
        try:
            if flattened(parse(edit).tree) == meant:
                return edit
        except QueryError:
            continue
    return numbered_text(meant) if parsed.numbered else to_text(meant)
