"""Text with some of its stretches highlighted."""

import re
from collections.abc import Iterable, Sequence

from markupsafe import Markup, escape


def marked(text: str, spans: Iterable[Sequence[int | str]] = (), kind: str = "") -> Markup:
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
