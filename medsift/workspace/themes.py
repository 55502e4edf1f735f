"""Follow one theme from a set of examples to the next, in which it may have another number."""

from medsift.examples import gather_examples
from medsift.library import Library
from medsift.ranking.requests import RankRequest
from medsift.workspace.example_sets import named_examples
from ranker.models.examples import ExampleSet
from ranker.ranking.themes import themes_of


def followed_theme(library: Library, before: str, theme: str, now: str) -> int | None:
    """The theme of `now` that has most of the examples of that theme of `before`. Both count from 1."""
    if not theme.isdecimal() or not 1 <= int(theme) <= len(earlier := _themes(library, before)):
        return None
    shared = [len(each & earlier[int(theme) - 1]) for each in _themes(library, now)]
    return shared.index(max(shared)) + 1 if len(shared) > 1 and max(shared) else None


def _themes(library: Library, name: str) -> list[set[int | str]]:
    found = gather_examples(library, RankRequest(**vars(named_examples(library, name))))
    snapshot = library.snapshot()
    examples = ExampleSet(found.relevant, found.texts).with_questions_read(snapshot)
    return [
        {*each.pmids.tolist(), *(text.title for text in each.texts)} for each in themes_of(snapshot, examples)
    ]
