"""Where the user's own words stand in a text. They match as they would in a query, so `*` works."""

from collections.abc import Sequence

from indexer.errors import UserError
from indexer.query import Operator, QueryError, parse
from indexer.query.edit import literal
from indexer.query.tree import joined
from indexer.search.highlight import Highlighter
from indexer.text import patterns
from medsift.topics.store.topic import TopicSettings


class OwnWords:
    def __init__(self, settings: TopicSettings, keywords: Sequence[str] = ()) -> None:
        """`keywords` stand in, as neither for nor against, until the user has chosen words."""
        lists = {"for": settings.highlight_for, "against": settings.highlight_against}
        self._highlighters = {kind: _highlighter(phrases) for kind, phrases in lists.items() if phrases}
        if keywords and not self._highlighters:
            self._highlighters[""] = Highlighter(joined(Operator.OR, [literal(k, "tiab") for k in keywords]))

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Each match's start and end, and whether it speaks `for` or `against` the record."""
        return [(*span, kind) for kind, each in self._highlighters.items() for span in each.spans(text)]


def _highlighter(phrases: Sequence[str]) -> Highlighter:
    for phrase in phrases:
        if not any(character.isalnum() for character in phrase):
            raise UserError(f'Cannot highlight "{phrase}": it has no letter or digit.')
    try:
        return Highlighter(parse(" OR ".join(f'"{" ".join(patterns(p))}"[tiab]' for p in phrases)).tree)
    except QueryError as error:
        raise UserError(f"Cannot highlight those words: {error.problem}.") from error
