"""A query is read with single spaces, so that no rule depends on how many were typed or pasted."""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

from indexer.query.messages import Mistake, Notice
from indexer.query.tree import Node, Span, Term

_SURPLUS = re.compile(r"(?<= ) +")


class SingleSpaced:
    """`text`, and the way from places in it back to those in the original."""

    def __init__(self, original: str) -> None:
        self.text = _SURPLUS.sub("", original)
        cuts = list(_SURPLUS.finditer(original))
        self._removed = [0, *accumulate(len(cut[0]) for cut in cuts)]
        self._cut_at = [cut.start() - before for cut, before in zip(cuts, self._removed, strict=False)]
        # Lines share the trees of those that they refer to. Each node is kept, so that its id stays its own.
        self._moved: dict[int, tuple[Node, Node]] = {}

    def span(self, span: Span) -> Span:
        return Span(*(place + self._removed[bisect_right(self._cut_at, place)] for place in span))

    def mistake(self, mistake: Mistake) -> Mistake:
        return Mistake(mistake.problem, self.span(mistake.span), mistake.fix, mistake.replacement)

    def notice(self, notice: Notice) -> Notice:
        position, end = self.span(Span(notice.position, notice.end))
        return replace(notice, position=position, end=end)

    def tree(self, node: Node) -> Node:
        if not self._cut_at:
            return node
        if id(node) not in self._moved:
            moved = replace(node, span=self.span(node.span))
            if not isinstance(moved, Term):
                moved = replace(moved, operands=tuple([self.tree(operand) for operand in moved.operands]))
            self._moved[id(node)] = node, moved
        return self._moved[id(node)][1]
