"""Keeping a topic's merges in line with its sources and with the index. Only for the holder of its lock."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from indexer.records.record import is_local
from indexer.snapshot.snapshot import Snapshot
from medsift.references.paper import Paper
from medsift.references.reference import Reference
from medsift.topics.log.grouping import Papers
from medsift.topics.store import history, merges, own_records, settling, sources, titles
from medsift.topics.store.database import batches
from medsift.topics.store.merges import Likeness
from medsift.topics.store.own_records import OwnRecord, RecordOutline
from medsift.topics.store.view import View


def find_likenesses(
    snapshot: Snapshot,
    view: View,
    references: Mapping[int, RecordOutline],
    unsaved: Sequence[OwnRecord] = (),
    more_pmids: Iterable[int] = (),
) -> list[Likeness]:
    """The finder sees all the topic's references at once, so that the order of imports does not matter."""
    kept = kept_likenesses(view)
    if all(outline.pmid for outline in references.values()):
        return kept
    from medsift.references.duplicates import find_duplicates  # slow to import

    own = [*own_records.read(view, references), *unsaved]
    sighted = sources.records(view, [added for added in sources.every(view) if added.source.unscreened])
    indexed = list(snapshot.records(sorted(p for p in {*sighted.tolist(), *more_pmids} if not is_local(p))))
    ids = [each.record.pmid for each in own] + [record.pmid for record in indexed]
    found = find_duplicates([replace(e.record, pmid=e.pmid) if e.pmid else e.record for e in own] + indexed)
    sure = (Likeness(ids[group[0]], ids[other], "") for group in found.groups for other in group[1:])
    doubtful = (Likeness(ids[pair.first], ids[pair.second], pair.reason) for pair in found.doubtful)
    return _one_a_pair([*sure, *doubtful, *kept])


def kept_likenesses(view: View, but: int = 0) -> list[Likeness]:
    """What holds together the copies of the papers that have been worked on, leaving aside one change.

    A person's own merges are left to their verdicts, so that they can still be undone.
    """
    references, likenesses = own_records.present(view), merges.likenesses(view)
    if not references:
        return []
    papers, found = Papers(references, likenesses, merges.verdicts(view)), Papers(references, likenesses, [])
    worked = set(map(papers.of, history.worked_on(view, but).tolist()))
    return [Likeness(found.of(r), r, "", kept=True) for r in references if papers.of(r) in worked]


def keep_worked_papers(view: View, removed: int) -> None:
    """Before a source goes, since a paper's judgements, PMID or authors may rest on that source's copy."""
    found = [each for each in merges.likenesses(view) if not each.kept]
    merges.set_likenesses(view, _one_a_pair(found + kept_likenesses(view, but=removed)))


def _one_a_pair(likenesses: list[Likeness]) -> list[Likeness]:
    return list({each[:2]: each for each in likenesses}.values())


def stored_papers(view: View) -> Papers:
    return Papers(own_records.present(view), merges.likenesses(view), merges.verdicts(view))


def regroup(view: View) -> set[int]:
    """Returns the records whose judgements must be settled again."""
    return merges.set_merged(view, stored_papers(view).merged())


def find_again(snapshot: Snapshot, view: View) -> None:
    merges.set_likenesses(view, find_likenesses(snapshot, view, own_records.present(view)))


def recover(snapshot: Snapshot, view: View) -> None:
    """Finish what a long job began: its change is in the log, whole."""
    find_again(snapshot, view)
    regroup(view)
    settling.settle_all(view)
    settling.mark_unsettled(view, False)


def join_indexed(snapshot: Snapshot, view: View) -> None:
    """Give references the PMIDs of papers that have reached the index since they were imported."""
    from medsift.references.matching import match_references  # slow to import

    lacking = own_records.without_pmid(view)
    pmids: dict[int, int] = {}
    for batch in batches(own_records.read(view, lacking)):
        entries = match_references(snapshot, [_as_reference(each) for each in batch])
        pmids |= {
            each.record.pmid: entry.pmid for each, entry in zip(batch, entries, strict=True) if entry.pmid
        }
    if pmids:
        settling.mark_unsettled(view)
        titles.keep(view.db, [(r.pmid, r.display_title) for r in snapshot.records(list(pmids.values()))])
        own_records.set_pmids(view, pmids)
        settling.settle(view, regroup(view))
        settling.mark_unsettled(view, False)
    own_records.set_matched_in(view, snapshot.name if len(pmids) < len(lacking) else "")


def _as_reference(own: OwnRecord) -> Reference:
    record = own.record
    paper = Paper(
        doi=record.doi,
        pmcid=record.pmcid,
        title=record.title,
        year=record.year or 0,
        authors=tuple(author.name for author in record.authors),
        volume=record.volume,
    )
    return Reference(place="", paper=paper)
