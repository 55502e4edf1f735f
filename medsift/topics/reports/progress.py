"""When to stop: the curve of finds, a bound on recall from a random sample, and PRISMA's counts."""

import secrets
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log.access import request_name, working_on
from medsift.topics.log.offering import offered
from medsift.topics.log.requests import TopicRequest
from medsift.topics.reports import recall
from medsift.topics.reports.prisma import Prisma, reading_flow
from medsift.topics.reports.requests import SampleRequest
from medsift.topics.screening import scope
from medsift.topics.screening.scope import Holdings, count_among, united
from medsift.topics.sources.rounds import ShownSource, source_list
from medsift.topics.store import judgements, receipts, samples
from medsift.topics.store.database import now
from medsift.topics.store.judgements import Judged
from medsift.topics.store.samples import Sample
from medsift.topics.store.view import View

MAX_SAMPLED_HITS = 500_000


@dataclass(kw_only=True)
class FindsCurve:
    """Imported judgements are left out, since they were not found by reading."""

    read: int
    finds: list[int]  # how many records had been read at each relevant one
    since_last_find: int


@dataclass(kw_only=True)
class RecallBound:
    """It is about the hits of the query and sources on the day of the draw, and not about what they miss."""

    number: int  # of this sample within the topic
    drawn_at: str
    query: str
    outdated: bool  # the topic's hits have changed since
    hits: int
    rest: int  # unjudged hits at the draw
    size: int
    unread: int  # of the sample. There is no bound until this and the next three are 0
    waiting: int  # of the sample and the hits read before it, for a second vote
    conflicts: int  # of those, to be settled
    shut: int  # of those, to be unblinded
    relevant: int  # in the sample, counting those left as maybe or seen, or deleted before they were read
    found: int  # relevant hits, so far
    no_verdict: int  # hits outside the sample's reach that are maybe, seen or taken back; all count as missed
    confidence: float
    missed_at_most: int | None
    recall_at_least: float | None

    @property
    def waits_for(self) -> list[str]:
        needs = {
            "a first judgement": self.unread,
            "a second vote": self.waiting,
            "an arbiter": self.conflicts,
            "the owner to unblind them": self.shut,
        }
        return [f"{count:,} for {what}" for what, count in needs.items() if count]

    @property
    def recall_percent(self) -> int | None:
        """Rounded down, so that 94.6% is never shown as 95%."""
        if self.recall_at_least is None or self.missed_at_most is None:
            return None
        return 100 * self.found // (self.found + self.missed_at_most)


@dataclass(kw_only=True)
class TopicProgress:
    curve: FindsCurve
    prisma: Prisma  # of all the rounds together
    rounds: list[Prisma]  # of the papers that each found first, if there are several
    sources: list[ShownSource]
    bound: RecallBound | None
    unjudged: int | None  # hits that a sample could be drawn from; none without a query or a source
    no_verdict: int  # hits left as maybe or seen, which any bound must count as missed
    suggested_sample: int | None  # shows the target recall if none of it is relevant, and all have a verdict
    target_recall: float = recall.TARGET_RECALL


class _State(NamedTuple):
    """By title and abstract, and the same for every member."""

    judged: Judged
    touched: Pmids  # by anyone's vote
    waiting: Pmids
    conflicts: Pmids
    shut: Pmids


@offered("GET /{topic}/progress", "progress")
@task(TopicRequest)
def topic_progress(library: Library, request: TopicRequest) -> TopicProgress:
    """Give the finds against the records read, the recall bound and the PRISMA counts."""
    snapshot = library.snapshot()
    with reading_flow(library, request) as (view, flow):
        holdings, state = scope.holdings_of(snapshot, view), _state(view)
        read, found = judgements.reading_order(view), judgements.labelled(view, "abstract", "relevant")
        sample, drawn, listed = samples.latest(view), samples.count(view), source_list(view).sources
    hits, judged = scope.fixed_scope(library, view.topic, holdings), state.judged
    finds = (np.flatnonzero(is_member(read, found)) + 1).tolist()
    unjudged = None if hits is None else len(hits) - count_among(state.touched, hits)
    suggested = None
    if hits is not None and unjudged and len(hits) <= MAX_SAMPLED_HITS:
        suggested = _suggested(hits, unjudged, judged, drawn + 1)
    return TopicProgress(
        curve=FindsCurve(read=len(read), finds=finds, since_last_find=len(read) - max(finds, default=0)),
        prisma=flow.counts(flow.up_to(len(flow.rounds))),
        rounds=[flow.counts(routes) for routes in flow.rounds] if flow.rounds[1:] else [],
        sources=listed,
        bound=_bound(snapshot, sample, drawn, state, hits, holdings) if sample else None,
        unjudged=unjudged,
        no_verdict=0 if hits is None else count_among(judged.other, hits),
        suggested_sample=suggested,
    )


@offered("POST /{topic}/sample 201")
@task(SampleRequest)
def draw_sample(library: Library, request: SampleRequest) -> TopicProgress:
    """Draw a random sample of what is still unjudged, for a bound on recall. Judge it as the source `sample`.

    Asking again before anything more is judged gives the same sample, since each new one weakens the bound.
    """
    name = request_name(library, request)
    with working_on(library, request.topic, request.by) as view:
        if receipts.find(view.db, name) is None:
            if request.based_on not in (None, samples.count(view)):
                raise UserError("Nothing was drawn: there is a newer sample than this page knew of. Reload.")
            sample = _drawn(library, view, request.size)
            with view.db.step():
                if sample:
                    samples.add(view, sample)
                receipts.add(view.db, name, samples.count(view))
    return topic_progress(library, view.id, by=request.by)


def _state(view: View) -> _State:
    complete, waiting = judgements.by_votes_in(view, "abstract")
    opened = judgements.labelled(view.decisions, "abstract")
    return _State(
        judged=judgements.judged(view.decisions),
        touched=united(complete, waiting),
        waiting=waiting,
        conflicts=judgements.labelled(view.decisions, "abstract", "conflict"),
        shut=complete[~is_member(complete, opened)],
    )


def _drawn(library: Library, view: View, size: int | None) -> Sample | None:
    snapshot = library.snapshot()
    hits = scope.fixed_scope(library, view.topic, scope.holdings_of(snapshot, view))
    if hits is None:
        raise UserError(
            "A recall bound needs a fixed set of records. Give the topic a query first, or a source."
        )
    if len(hits) > MAX_SAMPLED_HITS:
        raise UserError(f"The topic has {len(hits):,} hits; a sample can stand for {MAX_SAMPLED_HITS:,}.")
    state, latest = _state(view), samples.latest(view)
    is_read = is_member(hits, state.touched)
    rest = hits[~is_read]
    if not len(rest):
        raise UserError("Every hit is judged, so there is nothing to sample.")
    if latest and latest.rest == rest.tolist() and size in (None, len(latest.drawn)):
        return None
    if size is None:
        size = _suggested(hits, len(rest), state.judged, samples.count(view) + 1)
    if not 1 <= size <= len(rest):
        raise UserError(f"The sample's size must be from 1 to {len(rest):,}, the unjudged hits.")
    seed = secrets.randbits(32)  # never the user's: a chosen seed would not be random
    return Sample(
        drawn_at=now(),
        drawn_by=view.judge,
        query=view.topic.settings.query,
        snapshot=snapshot.name,
        seed=seed,
        read=hits[is_read].tolist(),
        rest=rest.tolist(),
        drawn=np.random.default_rng(seed).choice(rest, size, replace=False).tolist(),
    )


def _suggested(hits: Pmids, unread: int, judged: Judged, number: int) -> int:
    return recall.sample_size_for(unread, count_among(judged.relevant, hits), recall.risk_of_sample(number))


def _bound(
    snapshot: Snapshot, sample: Sample, number: int, state: _State, hits: Pmids | None, holdings: Holdings
) -> RecallBound:
    judged, parts = state.judged, (sample.read, sample.rest, sample.drawn)
    read, rest, drawn = (holdings.merged.papers_of(np.array(part, np.uint32)) for part in parts)
    everything, with_verdict = united(read, rest), united(judged.relevant, judged.irrelevant)
    unread = len(drawn) - count_among(
        drawn, united(state.touched, deleted := drawn[snapshot.is_deleted(drawn)])
    )
    relevant = count_among(drawn, united(judged.all, deleted)) - count_among(drawn, judged.irrelevant)
    waiting, conflicts, shut = (count_among(ids, united(read, drawn)) for ids in state[2:])
    found, missed = count_among(everything, judged.relevant), None
    # The sample stands only for the rest. Of the others, each that has no verdict may be relevant.
    no_verdict = len(pmid_set(read[~is_member(read, with_verdict)]))
    if not (unread or waiting or conflicts or shut):
        most = recall.most_relevant(len(rest), len(drawn), relevant, recall.risk_of_sample(number))
        # Finding more than `most` shows that this was one of the few samples that mislead.
        if (left := most - count_among(rest, judged.relevant)) >= 0:
            missed = min(left, len(rest) - count_among(rest, with_verdict)) + no_verdict
    return RecallBound(
        number=number,
        drawn_at=sample.drawn_at,
        query=sample.query,
        outdated=hits is None or not np.array_equal(hits, everything),
        hits=len(everything),
        rest=len(rest),
        size=len(drawn),
        unread=unread,
        waiting=waiting,
        conflicts=conflicts,
        shut=shut,
        relevant=relevant,
        found=found,
        no_verdict=no_verdict,
        confidence=recall.CONFIDENCE,
        missed_at_most=missed,
        recall_at_least=found / (found + missed) if missed is not None and found + missed else None,
    )
