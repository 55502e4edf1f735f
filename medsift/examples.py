"""The examples for any task: PMIDs, texts, a topic's judgements or a labelled list of references."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from pydantic import Field, field_validator

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set, some
from indexer.records.record import Record
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library
from medsift.references.listed import ListedExamples
from medsift.tasks import PmidList, Request
from ranker.models.examples import has_known_feature, text_record

MAX_EXAMPLES = 200_000  # of both kinds together
MAX_TEXTS = 10_000  # of each kind
MAX_TEXT_LENGTH = 100_000  # characters
MAX_TOTAL_LENGTH = 20_000_000


class ExamplesRequest(Request):
    examples: PmidList = Field(default=(), kw_only=False, description="The relevant examples.")
    irrelevant: PmidList = Field(default=(), description="Irrelevant examples. Near misses teach most.")
    topic: str | int | None = Field(
        default=None, description="A topic, or `tray`, whose judgements serve as examples."
    )

    @property
    def has_examples(self) -> bool:
        return self.topic is not None or len(pmid_set(self.examples)) > 0


class TextExamplesRequest(ExamplesRequest):
    """For the tasks that can learn from text. Others refuse texts, and report a topic's as left out."""

    texts: list[str] = Field(
        default=[], description="A relevant text, such as a question or an abstract. It is never indexed."
    )
    irrelevant_texts: list[str] = Field(default=[], description="An irrelevant text.")

    @property
    def has_examples(self) -> bool:
        return super().has_examples or bool(self.texts)

    @field_validator("texts", "irrelevant_texts", mode="before")
    @classmethod
    def _one_or_many(cls, texts: object) -> object:
        return ([texts] if texts else []) if isinstance(texts, str) else texts

    @field_validator("texts", "irrelevant_texts")
    @classmethod
    def _within_limits(cls, texts: list[str]) -> list[str]:
        if len(texts) > MAX_TEXTS or sum(map(len, texts)) > MAX_TOTAL_LENGTH:
            raise UserError(f"Give at most {MAX_TEXTS:,} texts, of {MAX_TOTAL_LENGTH:,} characters in all.")
        if (longest := max(map(len, texts), default=0)) > MAX_TEXT_LENGTH:
            raise UserError(f"A text may have {MAX_TEXT_LENGTH:,} characters, not {longest:,}. Shorten it.")
        return texts


@dataclass(frozen=True, kw_only=True)
class Examples:
    name: str  # where they came from, for a report's title
    relevant: Pmids  # these two are in the snapshot
    irrelevant: Pmids
    missing: Pmids  # of either kind, which the snapshot lacks
    texts: Sequence[Record] = ()  # these two are not in the snapshot
    irrelevant_texts: Sequence[Record] = ()
    unused_texts: int = 0  # a topic's, where the task cannot learn from text

    @property
    def all(self) -> Pmids:
        return _joined(self.relevant, self.irrelevant)

    @property
    def notices(self) -> list[str]:
        notices = []
        if len(self.missing):
            notices.append(f"Examples that are not in the index are left out: {some(self.missing)}.")
        if self.unused_texts:
            notices.append(_left_out(self.unused_texts))
        return notices


def gather_examples(
    library: Library, request: ExamplesRequest, *, fewest: int = 1, most: int = MAX_EXAMPLES
) -> Examples:
    """`fewest` counts the relevant ones that can be used, and `most` all that are given."""
    name, relevant, irrelevant = "the examples", pmid_set(request.examples), pmid_set(request.irrelevant)
    texts: Sequence[Record] = ()
    irrelevant_texts: Sequence[Record] = ()
    if request.topic is not None:
        judged = topic_examples(library, request.topic)
        name, texts, irrelevant_texts = judged.name, judged.texts, judged.irrelevant_texts
        relevant, irrelevant = _joined(relevant, judged.relevant), _joined(irrelevant, judged.irrelevant)
    if len(relevant) + len(irrelevant) > most:
        raise UserError(f"This takes at most {most:,} examples, not {len(relevant) + len(irrelevant):,}.")
    if len(both := relevant[is_member(relevant, irrelevant)]):
        raise UserError(f"Given as both relevant and irrelevant: {some(both)}.")
    snapshot = library.require_records()
    has_relevant, has_irrelevant = snapshot.contains(relevant), snapshot.contains(irrelevant)
    if isinstance(request, TextExamplesRequest):
        texts = [*usable_texts(snapshot, texts), *text_records(snapshot, request.texts)]
        irrelevant_texts = [*irrelevant_texts, *map(text_record, request.irrelevant_texts)]
        unused = 0
    else:
        texts, irrelevant_texts, unused = (), (), len(texts) + len(irrelevant_texts)
    found = int(has_relevant.sum()) + len(texts)
    if fewest and not found and not len(relevant):
        raise UserError("Give at least one relevant example." + (f" {_left_out(unused)}" if unused else ""))
    if fewest and not found:
        raise UserError(
            f"None of the examples is in the index: {some(relevant)}. `medsift fetch` can add them."
        )
    if found < fewest:
        raise UserError(
            f"Too few examples: this needs at least {fewest} relevant ones, "
            f"and the index has {found} of those given." + (f" {_left_out(unused)}" if unused else "")
        )
    return Examples(
        name=name,
        relevant=relevant[has_relevant],
        irrelevant=irrelevant[has_irrelevant],
        missing=_joined(relevant[~has_relevant], irrelevant[~has_irrelevant]),
        texts=texts,
        irrelevant_texts=irrelevant_texts,
        unused_texts=unused,
    )


def text_records(snapshot: Snapshot, texts: Sequence[str]) -> list[Record]:
    """The texts as examples for the ranker. One that it could learn nothing from is refused."""
    records = [text_record(text) for text in texts]
    for text, is_known in zip(texts, has_known_feature(snapshot, records), strict=True):
        if not is_known:
            raise UserError(
                f"The text {' '.join(text.split())[:60]!r} has no word that the index knows, apart from "
                "numbers and words such as 'the'. Describe the subject in English."
            )
    return records


def usable_texts(snapshot: Snapshot, records: Sequence[Record]) -> list[Record]:
    return list(compress(records, has_known_feature(snapshot, records)))


def _left_out(texts: int) -> str:
    return f"This learns only from indexed records, so examples given as text ({texts:,}) are left out."


def as_texts(snapshot: Snapshot, records: Sequence[Record]) -> list[str]:
    """References as a request's texts, less those that would be refused."""
    return [
        "\n".join([" ".join(record.title.split()), record.abstract_body, *record.keywords])[:MAX_TEXT_LENGTH]
        for record in usable_texts(snapshot, records)
    ]


def topic_examples(library: Library, topic: str | int) -> ListedExamples:
    from medsift.topics.log.examples import judged_examples  # most commands need no topic

    return judged_examples(library, topic)


def _joined(*parts: Pmids) -> Pmids:
    return pmid_set(np.concatenate(parts))
