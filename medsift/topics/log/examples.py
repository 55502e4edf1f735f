"""A topic's judgements and texts as examples, for tasks that work on the shared index."""

from indexer.pmids import Pmids, is_member, pmid_set
from indexer.records.record import MAX_PMID, Record
from medsift.library import Library
from medsift.references.listed import ListedExamples
from medsift.topics.log.access import reading_topic
from medsift.topics.log.records import own_copies
from medsift.topics.store import judgements, own_records
from medsift.topics.store.catalogue import TopicKey
from medsift.topics.store.view import View


def judged_examples(library: Library, topic: TopicKey, by: str = "") -> ListedExamples:
    snapshot = library.snapshot()
    with reading_topic(library, topic, by, at_length=True) as view:

        def split(papers: Pmids) -> tuple[Pmids, list[Record]]:
            own = list(own_copies(view, papers[~snapshot.contains(papers)].tolist()))
            return papers[(papers <= MAX_PMID) & ~is_member(papers, pmid_set(r.pmid for r in own))], own

        judged = judgements.examples(view)
        (relevant, references), (irrelevant, rejected) = split(judged.relevant), split(judged.irrelevant)
        return ListedExamples(
            name="the tray" if view.topic.is_tray else view.topic.name,
            relevant=relevant,
            irrelevant=irrelevant,
            notices=[],
            texts=text_records(view) + references,
            irrelevant_texts=rejected,
        )


def text_records(view: View) -> list[Record]:
    """Latest first."""
    ids = judgements.texts(view)
    found = {own.record.pmid: own.record for own in own_records.read(view, ids)}
    return [found[number] for number in ids]
