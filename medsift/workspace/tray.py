"""The tray as the workspace shows it, beside a page of results."""

from collections.abc import Iterable
from dataclasses import dataclass

from indexer.errors import NotFoundError
from indexer.records.record import is_local
from medsift.library import Library
from medsift.references.reference import Label
from medsift.searching.show import RecordDetail, detail, show
from medsift.summaries import RecordSummary, summarise
from medsift.topics.keeping.tray import read_tray
from medsift.topics.log.records import records_of, topic_snapshot
from medsift.topics.screening.judging import judged_pmids, judgements_of, list_judgements
from medsift.topics.screening.texts import TextExample
from medsift.topics.store.catalogue import TRAY
from medsift.topics.store.judgements import Counts, Judgement

LATEST_SHOWN = 30


@dataclass(kw_only=True)
class TrayPanel:
    counts: Counts
    relevant: list[Judgement]  # the latest few
    irrelevant: list[Judgement]
    labels: dict[int, str]  # of the records on the page
    missing: list[int]  # not in the index, though PubMed may have them
    texts: list[TextExample]

    @property
    def examples(self) -> int:
        return self.counts.relevant + len(self.texts)

    @property
    def is_empty(self) -> bool:
        return not self.counts.total and not self.texts


@dataclass(kw_only=True)
class TrayPage:
    count: int
    results: list[RecordSummary]


def tray_panel(library: Library, shown: Iterable[int] = ()) -> TrayPanel:
    snapshot, tray, held = library.snapshot(), read_tray(library, LATEST_SHOWN), judged_pmids(library).all
    latest = {judgement.id: judgement for judgement in tray.relevant + tray.irrelevant}
    for record in snapshot.records([pmid for pmid, judgement in latest.items() if not judgement.title]):
        latest[record.pmid].title = record.display_title  # it was fetched after it was added
    absent = held[~snapshot.contains(held)]
    return TrayPanel(
        counts=tray.counts,
        relevant=tray.relevant,
        irrelevant=tray.irrelevant,
        labels={pmid: each.label for pmid, each in judgements_of(library, TRAY, shown).items() if each.label},
        missing=absent[~snapshot.is_deleted(absent)].tolist(),
        texts=tray.texts,
    )


def tray_page(library: Library, label: Label, offset: int, limit: int) -> TrayPage:
    """The examples of one kind, latest first, including those that the index lacks."""
    found = list_judgements(library, label=label, offset=offset, limit=limit)
    ids = [each.id for each in found.results]
    records = records_of(library, TRAY, ids)
    return TrayPage(count=found.count, results=[summarise(records[each]) for each in ids])


def tray_pmids(library: Library, label: Label = "relevant", limit: int | None = None) -> list[int]:
    """In the order of `tray_page`."""
    return [judgement.id for judgement in list_judgements(library, label=label, limit=limit).results]


def listed_record(library: Library, pmid: int) -> RecordDetail:
    """A record of the index, or one of the tray's own references."""
    record = None if library.snapshot().record(pmid) else topic_snapshot(library, TRAY).record(pmid)
    if not record and is_local(pmid):
        raise NotFoundError("That reference is not in your tray.")
    return detail(record) if record else show(library, pmid)
