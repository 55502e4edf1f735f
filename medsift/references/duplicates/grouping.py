"""From references to groups: find the pairs worth comparing, then join those that are surely one paper."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import msgspec

from indexer.records.record import Record, is_local
from medsift.references.duplicates.profile import Profile, profile_of
from medsift.references.duplicates.verdicts import Certainty, objection, verdict

NEIGHBOURS = 12  # in a larger block, a reference is compared with only this many, which keeps time linear
KEY_LETTERS = 24

Pair = tuple[int, int]


@dataclass(frozen=True)
class DoubtfulPair:
    first: int
    second: int
    reason: str


@dataclass(frozen=True)
class Duplicates:
    """By position in the input. A group has at most one PMID, and two groups have at most one pair."""

    groups: list[list[int]]
    doubtful: list[DoubtfulPair]


def find_duplicates(records: Sequence[Record]) -> Duplicates:
    """The result does not depend on the order of `records`, nor on their local ids."""
    copies: dict[Profile, list[int]] = defaultdict(list)
    for position, record in enumerate(records):
        copies[profile_of(record)].append(position)
    profiles: list[Profile] = []
    positions: list[list[int]] = []
    for profile in sorted(copies):
        # Two entries that both say only `Editorial, 2020` need not be one paper.
        is_one = len(copies[profile]) == 1 or _are_copies(profile)
        for together in [copies[profile]] if is_one else [[position] for position in copies[profile]]:
            profiles.append(profile)
            positions.append(together)
    groups = _Groups(profiles)
    doubts = groups.join_sure_pairs()
    merged = (
        sorted(p for member in members for p in positions[member]) for members in groups.members.values()
    )
    return Duplicates(
        groups=sorted(group for group in merged if len(group) > 1),
        doubtful=[DoubtfulPair(positions[a][0], positions[b][0], reason) for (a, b), reason in doubts],
    )


def fullest(records: Iterable[Record]) -> Record:
    """The copy that best stands for a group, whatever their order."""

    def fullness(record: Record) -> tuple[object, ...]:
        content = msgspec.msgpack.encode(msgspec.structs.replace(record, pmid=0))
        has = (not is_local(record.pmid), bool(record.abstract), bool(record.title), bool(record.doi))
        return *has, len(content), content

    return max(records, key=fullness)


def _are_copies(profile: Profile) -> bool:
    """Entries that agree in everything need less to confirm it: a title and an author will do."""
    found = verdict(profile, profile)
    return bool(
        found and (found.tie < Certainty.DOUBTFUL or (profile.title and profile.authors and profile.year))
    )


class _Groups:
    def __init__(self, profiles: list[Profile]) -> None:
        self._profiles = profiles
        self._group = list(range(len(profiles)))
        self.members = {number: [number] for number in self._group}
        self._pmids = [profile.pmid for profile in profiles]

    def join_sure_pairs(self) -> list[tuple[Pair, str]]:
        """Join from the surest ties down, and return the doubts that are left."""
        ties: dict[Certainty, list[Pair]] = {tie: [] for tie in Certainty}
        doubts: list[tuple[Pair, str]] = []
        for a, b in _candidates(self._profiles):
            if found := verdict(self._profiles[a], self._profiles[b]):
                ties[found.tie].append((a, b))
                if found.tie is Certainty.DOUBTFUL:
                    doubts.append(((a, b), found.reason))
        for a, b in ties[Certainty.PMID]:
            self._join(a, b)
        for tie in (Certainty.IDENTIFIER, Certainty.PLACE, Certainty.DESCRIPTION):
            torn = self._torn(ties[tie])
            for a, b in ties[tie]:
                if self._group[a] == self._group[b]:
                    continue
                if a in torn or b in torn:
                    doubts.append(((a, b), "one of them also fits another paper"))
                elif reason := self._objection(self._group[a], self._group[b]):
                    doubts.append(((a, b), f"their other copies have {reason}"))
                else:
                    self._join(a, b)
        return self._one_for_each_two_groups(doubts)

    def _torn(self, pairs: list[Pair]) -> set[int]:
        """The references that fit two papers, as one with no pages fits a paper and its reprint."""
        fits: dict[int, set[int]] = defaultdict(set)
        for a, b in pairs:
            if self._group[a] != self._group[b]:
                fits[a].add(self._group[b])
                fits[b].add(self._group[a])
        return {
            number
            for number, groups in fits.items()
            if any(self._objection(*two) for two in combinations(sorted(groups)[:NEIGHBOURS], 2))
        }

    def _objection(self, first: int, second: int) -> str:
        if self._pmids[first] and self._pmids[second]:
            return "different PMIDs"
        samples = ([self._profiles[n] for n in self.members[group][:NEIGHBOURS]] for group in (first, second))
        reasons = [objection(a, b) for a, b in product(*samples)]
        # One copy with a slip in its pages does not part two groups, but an identifier does.
        firm = (reason for reason in reasons if reason.endswith(("IDs", "DOIs", "trial numbers")))
        return next(firm, reasons[0] if all(reasons) else "")

    def _join(self, a: int, b: int) -> None:
        small, large = sorted((self._group[a], self._group[b]), key=lambda group: len(self.members[group]))
        if small != large:
            self._pmids[large] = self._pmids[large] or self._pmids[small]
            for member in self.members.pop(small):
                self._group[member] = large
                self.members[large].append(member)

    def _one_for_each_two_groups(self, doubts: list[tuple[Pair, str]]) -> list[tuple[Pair, str]]:
        kept: dict[frozenset[int], tuple[Pair, str]] = {}
        for (a, b), reason in doubts:
            groups = frozenset((self._group[a], self._group[b]))
            if len(groups) == 2 and not all(self._pmids[group] for group in groups):
                kept.setdefault(groups, ((a, b), reason))
        return list(kept.values())


def _candidates(profiles: list[Profile]) -> list[Pair]:
    blocks: dict[str, list[int]] = defaultdict(list)
    for number, profile in enumerate(profiles):
        for key in set(_keys(profile)):
            blocks[key].append(number)
    pairs = {
        (a, b)
        for block in blocks.values()
        for i, a in enumerate(block)
        for b in block[i + 1 : i + 1 + NEIGHBOURS]
    }
    return sorted(pairs)


def _keys(profile: Profile) -> Iterator[str]:
    """Copies of a paper share at least one of these, whichever of their parts is wrong or missing."""
    author = profile.authors[0] if profile.authors else ""
    title, other_title = "".join(profile.title), "".join(profile.other_title)
    keys: dict[str, list[object]] = {
        "pmid": [profile.pmid],
        "doi": [profile.doi],
        "pmcid": [profile.pmcid],
        "trial": [profile.trial],
        "place": [profile.volume, profile.first_page, profile.year],
        "page": [author, profile.first_page],
        "start": [author, title[:KEY_LETTERS]],
        "end": [author, title[-KEY_LETTERS:]],
        "abstract": ["".join(profile.abstract[10:20])],
    }
    yield from (f"{name} {parts}" for name, parts in keys.items() if all(parts))
    yield from filter(None, (title, other_title))
