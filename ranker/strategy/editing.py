"""Change one part of a strategy, leaving the rest as its author typed it.

Each edit of the text is parsed again and compared with the tree that was meant. If none agrees, the one
line is printed afresh. If that does not agree either, the edit gives None.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from indexer.query import Boolean, Node, Operator, ParsedQuery, QueryError, Term, parse, to_text
from indexer.query.edit import add_clause
from indexer.query.translation import write_for
from indexer.query.tree import Span, joined, walk
from ranker.strategy.structure import flattened, is_a, members, swapped

_TOKENS = re.compile(r'\s+|[()]|(?:"[^"\n]*"|[^\s()"])+|"')


def tree_with(tree: Node, block: Node, term: Node) -> Node:
    return swapped(tree, block, Boolean(Operator.OR, (block, term)))


def tree_without(tree: Node, holder: Boolean, clause: Node) -> Node:
    return swapped(tree, holder, _rest(holder, clause))


def _rest(holder: Boolean, clause: Node) -> Node:
    return joined(holder.operator, [part for part in holder.operands if part is not clause])


def text_with(parsed: ParsedQuery, block: Node, term: Node) -> str | None:
    added, term = _in_its_syntax(parsed, term, bracketed=is_a(term, Operator.AND))
    operands = block.operands if isinstance(block, Boolean) else ()
    ranges = [_references(parsed, operands, Operator.OR)] if parsed.syntax == "ovid" else []
    own = [*filter(None, ranges), parsed.text[slice(*_span(parsed, block))]]
    word = _word(parsed, Operator.OR)
    edits = [edit for typed in own for edit in _in_place(parsed, block, f"{typed} {word} {added}")]
    return _edited(parsed, edits, block, Boolean(Operator.OR, (block, term)))


def text_replacing(parsed: ParsedQuery, block: Node, new: Node) -> str | None:
    own, parts = [part for _, part in members(block)], [part for _, part in members(new)]
    if len(parts) > len(own) and parts[: len(own)] == own:
        return text_with(parsed, block, joined(Operator.OR, parts[len(own) :]))
    typed, new = _in_its_syntax(parsed, new)
    return _edited(parsed, _in_place(parsed, block, typed), block, new)


def text_without(parsed: ParsedQuery, holder: Boolean, clause: Node) -> str | None:
    return _edited(parsed, _removals(parsed, holder, clause), holder, _rest(holder, clause))


def text_with_block(parsed: ParsedQuery, block: Node) -> str | None:
    typed, block = _in_its_syntax(parsed, block, bracketed=parsed.syntax == "ovid")
    if parsed.syntax == "ovid":
        last = parsed.lines[-1]
        label = (
            parsed.text[: last.span.start].rpartition("\n")[2].replace(str(last.number), str(last.number + 1))
        )
        edit = f"{parsed.text.rstrip()}\n{label}{last.number} and {typed}"
    else:
        edit = add_clause(parsed.text, typed)
    return _first_that_means(parsed, [edit], Boolean(Operator.AND, (parsed.tree, block)))


def merged(before: str, after: str, typed: str) -> str | None:
    """Make the change from `before` to `after` in `typed`, which is `before` with changes made by hand.

    None if both changed the same words, or both changed the lines, whose numbers might then clash.
    """
    if typed in (before, after):
        return after
    if before.strip().count("\n") not in (after.strip().count("\n"), typed.strip().count("\n")):
        return None
    tokens, result, done = _TOKENS.findall(before), [], 0
    for start, end, new in sorted([*_changes(tokens, after), *_changes(tokens, typed)], key=lambda c: c[:2]):
        if start < done:
            return None
        result += [*tokens[done:start], *new]
        done = end
    return "".join([*result, *tokens[done:]])


def _changes(old: list[str], text: str) -> Iterator[tuple[int, int, list[str]]]:
    new = _TOKENS.findall(text)
    for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield start, end, new[first:last]


def _in_its_syntax(parsed: ParsedQuery, node: Node, bracketed: bool = False) -> tuple[str, Node]:
    """The text of a new clause, and what that text means."""
    text = write_for("ovid", node).text if parsed.syntax == "ovid" else to_text(node)
    meant = parse(text, syntax="ovid").tree if parsed.syntax == "ovid" else node
    return f"({text})" if bracketed and isinstance(node, Boolean) else text, meant


def _word(parsed: ParsedQuery, operator: Operator) -> str:
    return operator.lower() if parsed.syntax == "ovid" else operator


def _references(parsed: ParsedQuery, operands: Sequence[Node], operator: Operator) -> str | None:
    """`1 or 2 or 3`, which can be edited as Ovid's `or/1-3` cannot. None unless all of them are lines."""
    numbers = {id(line.tree): str(line.number) for line in parsed.lines[::-1]}
    found = [numbers.get(id(operand), "") for operand in operands]
    return f" {_word(parsed, operator)} ".join(found) if found and all(found) else None


def _span(parsed: ParsedQuery, node: Node) -> Span:
    """In Ovid, a line's span takes in the suffix after its brackets."""
    lines = parsed.lines if parsed.syntax == "ovid" else ()
    return next((line.span for line in lines if line.tree is node), node.span)


def _in_place(parsed: ParsedQuery, block: Node, typed: str) -> list[str]:
    start, end = _span(parsed, block)
    before, after = parsed.text[:start], parsed.text[end:]
    is_line = any(line.tree is block for line in parsed.lines)
    is_bracketed = before.rstrip().endswith("(") and after.lstrip().startswith(")")
    ways = [typed] if is_line or is_bracketed or is_a(block, Operator.OR) else []
    return [before + way + after for way in [*ways, f"({typed})"]]


def _removals(parsed: ParsedQuery, holder: Boolean, clause: Node) -> Iterator[str]:
    text = parsed.text
    line = next((line for line in parsed.lines if line.tree is clause), None)
    if line is None:
        yield from _cuts(text, *clause.span, holder.operator)
        return
    rest = [part for part in holder.operands if part is not clause]
    if parsed.syntax == "ovid" and (others := _references(parsed, rest, holder.operator)):
        yield from _in_place(parsed, holder, others)
    for reference in re.compile(rf"#{line.number}\b").finditer(text, *holder.span):
        for cut in _cuts(text, *reference.span(), holder.operator):
            if line.span.end <= reference.start():  # the line goes too, unless another one uses it
                yield cut[: cut.rfind("\n", 0, line.span.start) + 1] + cut[line.span.end :].partition("\n")[2]
            yield cut


def _cuts(text: str, start: int, end: int, operator: Operator) -> Iterator[str]:
    """The text without this part, the brackets round it, and one operator."""
    while text[:start].rstrip().endswith("(") and text[end:].lstrip().startswith(")"):
        start, end = text.rindex("(", 0, start), text.index(")", end) + 1
    word = rf"\s*(?:\b{operator}\b|[|&])\s*"
    if before := re.compile(word + "$", re.IGNORECASE).search(text, max(start - 100, 0), start):
        yield text[: before.start()] + text[end:]
    if after := re.compile(word, re.IGNORECASE).match(text, end):
        yield text[:start] + text[after.end() :]


def _line_rewritten(parsed: ParsedQuery, old: Node, new: Node) -> str:
    """With only the line that holds `old` printed afresh, as a limit in Ovid's syntax must be."""
    line = next(line for line in parsed.lines if any(node is old for node in walk(line.tree)))
    mark = "" if parsed.syntax == "ovid" else "#"
    earlier = {
        id(each.tree): f"{mark}{each.number}" for each in parsed.lines[::-1] if each.number < line.number
    }

    def spelt(node: Node, is_new: bool, is_whole: bool = False) -> str:
        if node is old and not is_new:
            return spelt(new, True, is_whole)
        if id(node) in earlier or isinstance(node, Term):
            return earlier.get(id(node)) or _in_its_syntax(parsed, node)[0]
        parts = (
            spelt(each, is_new, node.operator is Operator.OR and is_a(each, Operator.OR))
            for each in node.operands
        )
        text = f" {_word(parsed, node.operator)} ".join(parts)
        return text if is_whole else f"({text})"

    return parsed.text[: line.span.start] + spelt(line.tree, False, True) + parsed.text[line.span.end :]


def _edited(parsed: ParsedQuery, edits: Iterable[str], old: Node, new: Node) -> str | None:
    meant = swapped(parsed.tree, old, new)
    return _first_that_means(parsed, edits, meant) or _first_that_means(
        parsed, [_line_rewritten(parsed, old, new)], meant
    )


def _first_that_means(parsed: ParsedQuery, edits: Iterable[str], meant: Node) -> str | None:
    meant = flattened(meant)
    for edit in edits:
        with suppress(QueryError):
            if flattened(parse(edit, syntax=parsed.syntax).tree) == meant:
                return edit
    return None
