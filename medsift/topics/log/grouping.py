"""From what is known of pairs of records to the papers that they make up.

People's verdicts come first, the latest before the earlier. Then come stated PMIDs, and last the finder's
likenesses, beginning with those of judged papers. Nothing later may join what something earlier kept apart,
and only a person may join two PMIDs.
"""

from collections.abc import Iterable, Mapping

from indexer.records.record import is_local
from medsift.topics.store.merges import Likeness, Verdict
from medsift.topics.store.own_records import RecordOutline


class Papers:
    def __init__(
        self,
        references: Mapping[int, RecordOutline],
        likenesses: Iterable[Likeness],
        verdicts: Iterable[Verdict],
    ) -> None:
        self._references = references
        self._leaders: dict[int, int] = {}
        self._apart: dict[int, set[int]] = {}  # for each leader, records that its paper is not
        for first, second, same in verdicts:
            if self._has(first) and self._has(second):
                self._join(first, second, by_person=True) if same else self._part(first, second)
        for record, outline in references.items():
            if outline.pmid:
                self._join(record, outline.pmid)
        likenesses = sorted(each for each in likenesses if self._has(each.first) and self._has(each.second))
        for each in sorted(likenesses, key=lambda each: not each.kept):
            if not each.doubt:
                self._join(each.first, each.second)
        self._doubts = [each for each in likenesses if each.doubt]

    def of(self, record: int) -> int:
        """The paper's PMID if it has one, or else the id of its fullest record."""
        while (leader := self._leaders.get(record, record)) != record:
            self._leaders[record] = self._leaders.get(leader, leader)
            record = leader
        return record

    def merged(self) -> dict[int, int]:
        return {record: self.of(record) for record in list(self._leaders)}

    def doubtful(self) -> list[Likeness]:
        """One for each two papers that nobody has decided on."""
        found: dict[frozenset[int], Likeness] = {}
        for each in self._doubts:
            first, second = self.of(each.first), self.of(each.second)
            if first != second and not self._are_apart(first, second):
                found.setdefault(frozenset((first, second)), each)
        return list(found.values())

    def _has(self, record: int) -> bool:
        return not is_local(record) or record in self._references

    def _are_apart(self, first: int, second: int) -> bool:
        return any(self.of(other) == second for other in self._apart.get(first, ()))

    def _part(self, first: int, second: int) -> None:
        self._apart.setdefault(self.of(first), set()).add(second)
        self._apart.setdefault(self.of(second), set()).add(first)

    def _join(self, first: int, second: int, by_person: bool = False) -> None:
        leader, other = sorted((self.of(first), self.of(second)), key=self._precedence)
        if leader != other and (by_person or is_local(other)) and not self._are_apart(leader, other):
            self._leaders[other] = leader
            if other in self._apart:
                self._apart.setdefault(leader, set()).update(self._apart.pop(other))

    def _precedence(self, record: int) -> tuple[bool, int, int]:
        return (True, -self._references[record].length, record) if is_local(record) else (False, 0, record)
