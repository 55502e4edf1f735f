"""What an opened record shows of the genes, chemicals, diseases and variants that it names."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from indexer.entities.kinds import Kind, struck_form
from medsift.annotating.annotator import Annotator, Mention
from medsift.searching.show import RecordDetail
from web.marks import Named

_ADDRESSES = {
    (Kind.GENE, r"[0-9]+"): "https://www.ncbi.nlm.nih.gov/gene/{}",
    (Kind.CHEMICAL, r"[CD][0-9]{6,9}"): "https://meshb.nlm.nih.gov/record/ui?ui={}",
    (Kind.DISEASE, r"[CD][0-9]{6,9}"): "https://meshb.nlm.nih.gov/record/ui?ui={}",
    (Kind.VARIANT, r"rs[0-9]+"): "https://www.ncbi.nlm.nih.gov/snp/{}",
}


class RecordNames:
    def __init__(self, annotator: Annotator, record: RecordDetail) -> None:
        self._mentions, self._abstract = annotator.mentions(record.title, record.abstract), record.abstract

    @property
    def in_title(self) -> list[Named]:
        return _named([each for each in self._mentions if each.field == "title"], 0)

    def within(self, passage: str) -> list[Named]:
        """Of one section of the abstract."""
        start = self._abstract.find(passage)
        inside = [m for m in self._mentions if m.field == "abstract" and 0 <= m.start - start < len(passage)]
        return _named(inside, start) if start >= 0 else []

    def by_kind(self) -> dict[Kind, list[tuple[Mention, str, str]]]:
        """Each name once, with its form for striking and the address of its entry, if it has one."""
        first = {struck_form(each.text): each for each in reversed(self._mentions)}
        ordered = sorted(first.items(), key=lambda item: (item[1].name.casefold(), item[0]))
        listed = {kind: [(m, form, _address(m)) for form, m in ordered if m.kind is kind] for kind in Kind}
        return {kind: names for kind, names in listed.items() if names}


def _named(mentions: Sequence[Mention], shift: int) -> list[Named]:
    return [
        Named(
            m.start - shift, m.end - shift, m.kind, struck_form(m.text), f"{m.kind.capitalize()}: {_label(m)}"
        )
        for m in mentions
    ]


def _label(mention: Mention) -> str:
    return ", ".join(filter(None, dict.fromkeys((mention.name, mention.id, mention.hgnc))))


def _address(mention: Mention) -> str:
    """A number in the user's own vocabulary need not be NCBI's."""
    if mention.kind is Kind.GENE and not mention.hgnc:
        return ""
    fitting = (
        to
        for (kind, form), to in _ADDRESSES.items()
        if kind is mention.kind and re.fullmatch(form, mention.id)
    )
    return next(fitting, "").format(quote(mention.id))
