"""The examples for a task, from a topic or from a list of references."""

from dataclasses import dataclass, field

from indexer.pmids import Pmids, pmid_set
from medsift.library import Library
from medsift.references.resolution import Resolution
from medsift.topics.catalogue import TRAY_ID, TopicKey
from medsift.usecases.topic_judging import judged_pmids
from medsift.usecases.topics import get_topic

UNMATCHED_SHOWN = 5


@dataclass(kw_only=True)
class Examples:
    name: str
    relevant: Pmids
    irrelevant: Pmids
    notices: list[str] = field(default_factory=list)


def topic_examples(library: Library, topic: TopicKey) -> Examples:
    found = get_topic(library, topic)
    judged = judged_pmids(library, found.id)
    name = "the tray" if found.id == TRAY_ID else found.name
    return Examples(name=name, relevant=judged.relevant, irrelevant=judged.irrelevant)


def listed_examples(resolution: Resolution) -> Examples:
    """Every identified entry is relevant, unless the list has labels of its own."""
    wanted = "relevant" if resolution.label_column else None
    entries = [entry for entry in resolution.entries if entry.pmid and entry.status != "repeated"]
    relevant = pmid_set(e.pmid for e in entries if e.pmid and e.label in (wanted, "relevant"))
    irrelevant = pmid_set(e.pmid for e in entries if e.pmid and e.label == "irrelevant")
    notices = list(resolution.notices)
    if undecided := len(entries) - len(relevant) - len(irrelevant):
        notices.append(f"Left out {undecided:,} that the list labels neither relevant nor irrelevant.")
    if unmatched := resolution.unmatched:
        notices.append(f"{resolution.summary}.")
        notices += [f"{entry.place.capitalize()}: {entry.reason}" for entry in unmatched[:UNMATCHED_SHOWN]]
    return Examples(name=resolution.name, relevant=relevant, irrelevant=irrelevant, notices=notices)
