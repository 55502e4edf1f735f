"""Text with some of its stretches highlighted."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup, escape


class Named(NamedTuple):
    """A stretch that names a gene, chemical, disease or variant."""

    start: int
    end: int
    kind: str
    form: str  # the same for all its spellings
    label: str


Spans = Iterable[Sequence[int | str]]


def highlighting(spans_of: Callable[[str], Spans] = lambda _: ()) -> Callable[..., Markup]:
    """A template's `mark`, which highlights a passage and underlines any names that are given with it."""

    def mark(text: str, names: Iterable[Named] = ()) -> Markup:
        spans, parts, done = list(spans_of(text)), [], 0

        def piece(start: int, end: int) -> Markup:
            clipped = [(max(int(s[0]), start) - start, min(int(s[1]), end) - start, *s[2:]) for s in spans]
            return marked(text[start:end], clipped)

        for name in names:
            around = Markup('<span class="named {}" data-name="{}" title="{}">{}</span>')
            parts += [piece(done, name.start), around.format(*name[2:], piece(name.start, name.end))]
            done = name.end
        return Markup("").join([*parts, piece(done, len(text))])

    return mark


def marked(text: str, spans: Spans = (), kind: str = "") -> Markup:
    """Wrap each `(start, end)` or `(start, end, kind)` in a mark. Where two overlap, the earlier one wins."""
    parts, done = [], 0
    for span in sorted(spans, key=lambda span: span[0]):
        start, end, name = max(int(span[0]), done), int(span[1]), span[2] if len(span) > 2 else kind
        if start < end:
            opening = Markup('<mark class="{}">').format(name) if name else Markup("<mark>")
            parts += [escape(text[done:start]), opening, escape(text[start:end]), Markup("</mark>")]
            done = end
    return Markup("").join([*parts, text[done:]])


def with_code(message: object) -> Markup:
    """Messages are written for the command line too, where commands stand in backticks."""
    return Markup(re.sub(r"`(medsift [^`]*)`", r"<code>\1</code>", str(escape(message))))
