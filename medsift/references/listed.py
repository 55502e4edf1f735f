"""The examples that a list of references gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from indexer.pmids import Pmids, pmid_set
from indexer.records.record import Record
from medsift.references.reference import Label
from medsift.references.resolution import Resolution

_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class ListedExamples:
    """What a list of references or a topic gives a request."""

    name: str
    relevant: Pmids
    irrelevant: Pmids
    notices: list[str]
    texts: Sequence[Record] = ()  # a topic's texts, and references that the index lacks
    irrelevant_texts: Sequence[Record] = ()


def listed_examples(resolution: Resolution, unlabelled: Label = "relevant") -> ListedExamples:
    """Every identified entry counts as `unlabelled`, unless the list has labels of its own."""
    default = None if resolution.label_column else unlabelled
    entries = [entry for entry in resolution.entries if entry.pmid and entry.status != "repeated"]
    relevant = pmid_set(e.pmid for e in entries if e.pmid and (e.label or default) == "relevant")
    irrelevant = pmid_set(e.pmid for e in entries if e.pmid and (e.label or default) == "irrelevant")
    notices = list(resolution.notices)
    if undecided := len(entries) - len(relevant) - len(irrelevant):
        notices.append(f"Left out {undecided:,} that the list labels neither relevant nor irrelevant.")
    if unmatched := resolution.unmatched:
        notices.append(f"{resolution.summary}.")
        notices += [f"{entry.place.capitalize()}: {entry.reason}" for entry in unmatched[:_NAMED]]
    texts: dict[Label | None, list[Record]] = {"relevant": [], "irrelevant": []}
    for entry in resolution.entries:
        if entry.status in ("not_indexed", "unmatched") and entry.paper.text:
            texts.setdefault(entry.label or default, []).append(entry.paper.record(0))
    return ListedExamples(
        name=resolution.name,
        relevant=relevant,
        irrelevant=irrelevant,
        notices=notices,
        texts=texts["relevant"],
        irrelevant_texts=texts["irrelevant"],
    )
