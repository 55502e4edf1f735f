"""From references to PMIDs: by PMID, then DOI or PMCID, then title and year.

A wrong match is worse than none, so the weaker the evidence, the more of the entry must agree.
"""

from collections.abc import Iterator
from typing import NamedTuple

from indexer.documents.lookup_keys import KeyKind, lookup_key
from indexer.records.record import Record
from indexer.search.lookup import Found, look_up
from indexer.snapshot.snapshot import Snapshot
from medsift.references.agreement import (
    another_title,
    names_its_author,
    same_author_and_year,
    same_doi,
    same_title,
    title_match_objection,
)
from medsift.references.identifiers import doi_spellings, quoted
from medsift.references.reference import Reference
from medsift.references.resolution import MatchedBy, ResolvedEntry

BATCH_SIZE = 2_000


class _Attempt(NamedTuple):
    pmid: int = 0
    by: MatchedBy | None = None
    reason: str = ""
    is_final: bool = False  # no lookup could change it


def match_references(snapshot: Snapshot, references: list[Reference]) -> list[ResolvedEntry]:
    outcomes = list(_outcomes(snapshot, references))
    pmids = [outcome.pmid for outcome in outcomes if outcome.pmid]
    absent = [pmid for pmid, held in zip(pmids, snapshot.contains(pmids).tolist(), strict=True) if not held]
    withdrawn = dict(zip(absent, snapshot.is_deleted(absent).tolist(), strict=True))
    entries: list[ResolvedEntry] = []
    firsts: dict[int, ResolvedEntry] = {}
    for number, (reference, (pmid, by, reason, _)) in enumerate(zip(references, outcomes, strict=True), 1):
        entry = ResolvedEntry(
            number=number,
            place=reference.place,
            status="matched" if pmid else "unmatched",
            pmid=pmid or None,
            matched_by=by,
            reason=reason,
            title=reference.paper.title,
            paper=reference.paper,
            label=reference.label,
            note=reference.note,
            tags=reference.tags,
        )
        if pmid and (first := firsts.setdefault(pmid, entry)) is not entry:
            entry.status, entry.reason = "repeated", f"the same record as {first.place}"
            if first.label and entry.label and first.label != entry.label:
                entry.reason += f", which has the label {first.label}"
        elif pmid in withdrawn:
            entry.status = "not_indexed"
            entry.reason = "NLM has deleted this record" if withdrawn[pmid] else "not in the index"
        entries.append(entry)
    return entries


def _outcomes(snapshot: Snapshot, references: list[Reference]) -> Iterator[_Attempt]:
    for start in range(0, len(references), BATCH_SIZE):
        batch = references[start : start + BATCH_SIZE]
        # A bare PMID has nothing to be checked against, so no record is read for it.
        numbers = {n for r in batch if r.stated_title or r.paper.doi for n in (r.pmid, *r.numbers) if n}
        records = {record.pmid: record for record in snapshot.records(sorted(numbers))} if numbers else {}
        outcomes = [_by_pmid(reference, records) for reference in batch]
        pending = (r for r, outcome in zip(batch, outcomes, strict=True) if not outcome.is_final)
        found = look_up(snapshot, (key for reference in pending for key in _keys(reference)))
        for reference, outcome in zip(batch, outcomes, strict=True):
            yield outcome if outcome.is_final else _reconsider(reference, found, outcome)


def _keys(reference: Reference) -> list[str]:
    return [
        *_identifier_keys(KeyKind.DOI, reference.paper.doi),
        *_identifier_keys(KeyKind.PMCID, reference.paper.pmcid),
        *_title_keys(reference),
    ]


def _identifier_keys(kind: KeyKind, value: str) -> list[str]:
    return [
        lookup_key(kind, text) for text in (doi_spellings(value) if kind is KeyKind.DOI else [value]) if text
    ]


def _title_keys(reference: Reference) -> list[str]:
    keys = (
        lookup_key(KeyKind.TITLE, title) for title in (reference.stated_title, *reference.possible_titles)
    )
    return list(filter(None, keys))


def _by_pmid(reference: Reference, records: dict[int, Record]) -> _Attempt:
    pmid, reason = reference.pmid, reference.problem
    if reference.paper.trial:
        return _Attempt(reason=f"it is the registration of the trial {reference.paper.trial}", is_final=True)
    record = records.get(pmid)
    # Final zeros are what is left of a rounded number once its cell is formatted again.
    is_weak = reference.implied or pmid % 1_000 == 0
    if pmid and not record:
        return _Attempt(
            pmid, "pmid", is_final=not (is_weak and (reference.paper.doi or reference.stated_title))
        )
    if record:
        if same_doi(reference, record):
            return _Attempt(pmid, "pmid", is_final=True)
        if another_title(reference, record):
            reason = f"PMID {pmid} has another title, {quoted(record.display_title)}"
            if not is_weak or same_author_and_year(reference, record):
                return _Attempt(pmid, "pmid", reason)
        elif reference.paper.doi and record.doi and not reference.stated_title:
            return _Attempt(pmid, "pmid", f"PMID {pmid} has another DOI, {record.doi}")
        else:
            return _Attempt(pmid, "pmid", is_final=True)
    for number in reference.numbers:
        if number in records and same_title(reference, records[number]):
            return _Attempt(number, "pmid", is_final=True)
    return _Attempt(reason=reason)


def _reconsider(reference: Reference, found: Found, stated: _Attempt) -> _Attempt:
    """A PMID stands, unless the rest of the entry is plainly another record."""
    if not stated.pmid:
        return _by_lookup(reference, found, stated.reason)
    other = _by_lookup(reference, found, "")
    if other.pmid in (0, stated.pmid):
        return stated
    if not stated.reason:  # a weak number, which the index could not confirm
        return other._replace(reason=f"its number {stated.pmid} is not this record's PMID")
    by = "title" if other.by == "title" else str(other.by).upper()
    return _Attempt(reason=f"it gives PMID {stated.pmid}, but its {by} is that of PMID {other.pmid}")


def _by_lookup(reference: Reference, found: Found, refusal: str) -> _Attempt:
    reasons = [refusal] if refusal else []
    for outcome in (
        _by_identifier(reference, found, KeyKind.DOI, reference.paper.doi),
        _by_identifier(reference, found, KeyKind.PMCID, reference.paper.pmcid),
        _by_title(reference, found),
    ):
        if outcome.pmid:
            return outcome._replace(reason=refusal)
        if outcome.reason:
            reasons.append(outcome.reason)
    return _Attempt(reason="; ".join(reasons) or "it has no PMID, DOI, PMCID or title")


def _by_identifier(reference: Reference, found: Found, kind: KeyKind, value: str) -> _Attempt:
    if not value:
        return _Attempt()
    keys, name = _identifier_keys(kind, value), f"the {kind.upper()} {value}"
    records = [record for key in keys for record in found.records.get(key, ())]
    if found.too_common.intersection(keys) or len(records) > 1:
        records = [record for record in records if same_title(reference, record)]
        if len(records) != 1:
            return _Attempt(reason=f"several records have {name}")
    if not records:
        return _Attempt(reason=f"no record in the index has {name}")
    [record] = records
    # The abstracts of a meeting often share one DOI.
    if another_title(reference, record) and not names_its_author(reference, record):
        return _Attempt(reason=f"{name} is that of PMID {record.pmid}, which has another title and authors")
    return _Attempt(record.pmid, "doi" if kind is KeyKind.DOI else "pmcid")


def _by_title(reference: Reference, found: Found) -> _Attempt:
    keys = _title_keys(reference)
    if not keys:
        return _Attempt()
    records = {record.pmid: record for key in keys for record in found.records.get(key, ())}
    if not records:
        too_common = reference.stated_title and found.too_common.intersection(keys)
        return _Attempt(
            reason=f"{'many records have' if too_common else 'no record in the index has'} this title"
        )
    objections = {pmid: title_match_objection(reference, record) for pmid, record in records.items()}
    agreeing = [pmid for pmid, objection in objections.items() if not objection]
    if len(agreeing) == 1:
        return _Attempt(agreeing[0], "title")
    if agreeing:
        return _Attempt(reason=f"PMIDs {agreeing[0]} and {agreeing[1]} both have this title and year")
    pmid, objection = next(iter(objections.items()))
    return _Attempt(reason=f"PMID {pmid} has this title, but {objection}")
