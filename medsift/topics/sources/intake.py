"""Bringing many records into a topic as one change: from a file, a search, citations or the tray."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from indexer.errors import UserError
from indexer.records.record import Record, is_local
from indexer.snapshot.snapshot import Snapshot
from medsift.references.reference import Label
from medsift.topics.log import editing, merging
from medsift.topics.log.grouping import Papers
from medsift.topics.store import (
    catalogue,
    history,
    judgements,
    merges,
    own_records,
    settling,
    sources,
    titles,
)
from medsift.topics.store.history import Change, Entry
from medsift.topics.store.judgements import Counts, Judgement
from medsift.topics.store.merges import Likeness
from medsift.topics.store.own_records import OwnRecord
from medsift.topics.store.sources import UNUSABLE, TopicSource
from medsift.topics.store.user_text import clean_note, phrases
from medsift.topics.store.view import View


@dataclass(slots=True)
class Incoming:
    """One entry. With neither a PMID nor a record there is nothing to screen."""

    pmid: int = 0
    record: Record | None = None  # for the topic to keep, unless the PMID says all
    label: Label | None = None
    note: str = ""
    tags: Sequence[str] = ()
    place: str = ""
    title: str = ""
    judged: Judgement | None = None  # whose signature and time the label keeps


@dataclass(kw_only=True)
class Conflict:
    id: int
    pmid: int | None
    title: str
    earlier: Label
    judge: str
    judged_at: str
    imported: Label


@dataclass(kw_only=True)
class Intake:
    """What a change brings, or would bring. Each of its papers is in one of the first six."""

    added: Counts = field(default_factory=Counts)
    unscreened: int = 0  # new to the topic, and to be screened
    unchanged: int = 0  # already judged the same way, or already in the topic
    conflicts: list[Conflict] = field(default_factory=list)  # already judged another way
    unlabelled: list[int] = field(default_factory=list)  # the file gives no label, so they stay as they are
    contradictory: list[int] = field(default_factory=list)  # the file gives two, so they stay as they are
    entries: int = 0  # the papers, and these two
    repeated: int = 0  # the same paper as another of its entries
    unusable: int = 0
    uncertain: int = 0  # doubtful pairs of duplicates that wait in the topic
    source: str | None = None  # the name under which it is counted
    is_register: bool = False
    change: int | None = None  # pass it to `undo`; none in a preview, or if nothing changed


@dataclass
class IntakePlan:
    """Making one changes nothing."""

    snapshot: Snapshot
    view: View
    incoming: Sequence[Incoming]
    source: TopicSource | None = None
    overwrite: bool = False
    ids: list[int] = field(init=False)  # the record of each entry
    refused: set[int] = field(
        init=False, default_factory=set
    )  # places in `incoming` whose label is not taken
    _new: list[OwnRecord] = field(init=False, default_factory=list)
    _likenesses: list[Likeness] = field(init=False)
    _papers: Papers = field(init=False)

    def __post_init__(self) -> None:
        view, source = self.view, self.source
        editing.check_size(len(self.incoming))
        self.ids = self._earlier_ids() or list(self._new_ids())
        references = own_records.present(view) | own_records.outlines(view, filter(is_local, self.ids))
        references |= {own.record.pmid: own_records.outline(own) for own in self._new}
        to_screen = [record for record in self.ids if record] if source and source.unscreened else []
        if to_screen or any(map(is_local, self.ids)):
            self._likenesses = merging.find_likenesses(self.snapshot, view, references, self._new, to_screen)
        else:
            self._likenesses = merges.likenesses(view)
        self._papers = Papers(references, self._likenesses, merges.verdicts(view))

    def preview(self) -> Intake:
        return self._against_stored()[0]

    def has_unread(self) -> bool:
        """Whether it brings a paper that is new to the topic, and of which the file says nothing."""
        entries = list(zip(self.ids, self.incoming, strict=True))
        if not (bare := [record for record, e in entries if record and not (e.label or e.note or e.tags)]):
            return False
        known = [*sources.members(self.view).tolist(), *judgements.every(self.view).tolist()]
        known += [record for record, each in entries if each.label]
        return not set(map(self._papers.of, known)).issuperset(map(self._papers.of, bare))

    def carry_out(self, change: Change, request: str = "") -> Intake:
        """For the holder of the topic's lock. The change may already hold entries."""
        view, snapshot = self.view, self.snapshot
        history.begin(view, change)
        intake, entries = self._against_stored()
        editing.mark_late(view, entries, "abstract")
        change.entries += entries
        if self.source and not self._is_repeat() and (self.source.counted or change.entries):
            change.source, change.sightings = self.source, self.ids
        if change.entries or change.source:
            catalogue.make_room(view.db, view.topic)
            own_records.add(view, self._new)
            if any(not own.pmid for own in self._new):
                own_records.set_matched_in(view, snapshot.name)
            settling.mark_unsettled(view)
            merges.set_likenesses(view, self._likenesses)
            pmids = sorted({self._papers.of(entry.record) for entry in entries})
            titles.keep(view.db, ((r.pmid, r.display_title) for r in snapshot.records(pmids)))
            stated = ((each.pmid, each.title) for each in self.incoming if each.pmid and each.title)
            titles.keep(view.db, stated, from_index=False)
        intake.change = editing.commit(view, change, request, regroup=True)
        return intake

    def _twins(self, *, undone_too: bool) -> list[sources.Added]:
        digest = self.source and self.source.digest
        return [
            each for each in sources.every(self.view, undone_too=undone_too) if each.source.digest == digest
        ]

    def _is_repeat(self) -> bool:
        new = self.source
        return new is not None and any(
            not new.counted or (old.counted and old.name == new.name and old.unscreened >= new.unscreened)
            for _, _, old in self._twins(undone_too=False)
        )

    def _earlier_ids(self) -> list[int]:
        """Entries that came before keep their records, and with them their judgements and merges."""
        twins = self._twins(undone_too=True) if self.source else []
        return sources.sightings(self.view, twins[-1].change).tolist() if twins else []

    def _new_ids(self) -> Iterator[int]:
        first = own_records.next_id(self.view)
        for each in self.incoming:
            if each.record is not None:
                self._new.append(OwnRecord(replace(each.record, pmid=first + len(self._new)), each.pmid))
            yield each.pmid if each.record is None else self._new[-1].record.pmid

    def _against_stored(self) -> tuple[Intake, list[Entry]]:
        view, paper_of = self.view, self._papers.of
        places: dict[int, list[int]] = defaultdict(list)
        for place, record in enumerate(self.ids):
            if record != UNUSABLE:
                places[paper_of(record)].append(place)
        stored: dict[int, Judgement] = {}
        judged = [record for record in judgements.every(view.own).tolist() if paper_of(record) in places]
        for record, each in judgements.of_records(view.own, judged).items():
            if each.label or paper_of(record) not in stored:
                stored[paper_of(record)] = each
        if view.is_double:  # a file must not turn the team's decision into a conflict unasked
            decided = judgements.judged(view.decisions).all.tolist()
            for record, each in judgements.of_records(
                view, (r for r in decided if paper_of(r) in places)
            ).items():
                own = stored.setdefault(paper_of(record), judgements.unjudged(record))
                if not own.label:
                    own.label, own.judge, own.judged_at = each.label, each.judge, each.judged_at
        known = set(map(paper_of, (*sources.members(view).tolist(), *stored)))
        unusable = self.ids.count(UNUSABLE)
        intake = Intake(
            entries=len(self.ids),
            repeated=len(self.ids) - unusable - len(places),
            unusable=unusable,
            uncertain=len(self._papers.doubtful()),
            source=self.source.name if self.source and self.source.counted else None,
            is_register=bool(self.source and self.source.is_register),
        )
        added: Counter[str] = Counter()
        entries: list[Entry] = []
        overruling: dict[int, Entry] = {}
        for paper, at in places.items():
            earlier = stored.get(paper) or judgements.unjudged(paper)
            labelled = {self.incoming[place].label: place for place in at if self.incoming[place].label}
            if view.topic.is_tray:  # it holds only examples
                labelled = {
                    each: place for each, place in labelled.items() if each in ("relevant", "irrelevant")
                }
            label = next(iter(labelled), None)
            takes_label = False
            if len(labelled) > 1:
                self.refused.update(at)
                intake.contradictory.append(paper)
                continue
            if label is None and not intake.source:
                intake.unlabelled.append(paper)
            elif label is None and paper not in known:
                intake.unscreened += 1
            elif label is not None and earlier.label is None:
                added[label], takes_label = added[label] + 1, True
            elif earlier.label is None or label is None or label in ("seen", earlier.label):
                intake.unchanged += 1  # whatever was judged has been seen
            else:
                intake.conflicts.append(_conflict(paper, earlier, earlier.label, label, self.incoming[at[0]]))
                if not (takes_label := self.overwrite):
                    self.refused.update(at)
                    continue
            if takes_label:
                entries.append(_label_entry(self.ids[labelled[label]], self.incoming[labelled[label]]))
                if earlier.label or earlier.undecided:
                    overruling[earlier.id] = entries[-1]
            entries += _remarks(self.ids[at[0]], earlier, [self.incoming[place] for place in at])
        intake.added = Counts(**added)
        return intake, entries + history.on_other_copies(view, overruling)


def _conflict(paper: int, earlier: Judgement, old: Label, new: Label, stated: Incoming) -> Conflict:
    return Conflict(
        id=paper,
        pmid=judgements.pmid_of(paper),
        title=earlier.title or stated.title,
        earlier=old,
        judge=earlier.judge,
        judged_at=earlier.judged_at,
        imported=new,
    )


def _label_entry(record: int, stated: Incoming) -> Entry:
    if old := stated.judged:
        return Entry(
            record, "abstract", stated.label or "", old.reason, old.judge, old.judged_at, old.imported
        )
    return Entry(record, "abstract", stated.label or "", imported=True)


def _remarks(record: int, earlier: Judgement, stated: list[Incoming]) -> list[Entry]:
    """Their notes and tags are added to the user's, and never replace them."""
    note, tags = earlier.note, list[str]()
    for each in stated:
        try:
            if each.note and (more := clean_note(each.note)) not in note:
                note = clean_note(f"{note}\n{more}")
            tags = phrases([*tags, *each.tags], "tags") if each.tags else tags
        except UserError as error:
            raise UserError(f"Nothing was imported, because of {each.place}: {error}") from error
    noted = [Entry(record, "note", note)] if note != earlier.note else []
    return noted + editing.tag_entries(record, earlier.tags, tags) if tags else noted
