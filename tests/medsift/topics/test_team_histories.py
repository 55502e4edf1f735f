"""Random histories of a team's review, against a plain model that replays its log for every question."""

import random
from collections import Counter

import pytest

import medsift
from indexer.errors import UnconfirmedError
from medsift.topics.log.requests import TopicRequest
from medsift.topics.reports.prisma import reading_flow
from tests.support.topics import ASTHMA, content

PEOPLE, POOL, STAGES = ("ana", "ben", "cy"), ASTHMA[10:20], ("abstract", "full_text")
VERDICTS = ("relevant", "irrelevant", "not_retrieved")


class Model:
    def __init__(self):
        self.labels, self.merges, self.sources, self.out = {}, {}, {}, {}
        self.undone, self.screeners = set(), 2

    def standing(self, changes):
        return [(number, each) for number, each in changes.items() if number not in self.undone]

    def copies(self, record):
        found = {record}
        for _ in POOL:
            found = found.union(*(joined for _, joined in self.standing(self.merges) if joined & found))
        return sorted(found)

    def papers(self):
        return {self.copies(record)[0] for _, found in self.standing(self.sources) for record in found}

    def judge(self, number, paper, stage, seat, label, reason, is_final):
        """It is about the paper's first record, and any other that has had such a label."""
        had = {
            r
            for said in self.labels.values()
            for r, s, by, *_ in said
            if s == stage and (is_final or by == seat)
        }
        records = [record for record in self.copies(paper) if record == paper or record in had]
        self.labels[number] = [(r, stage, seat, label, reason, self.screeners == 1) for r in records]

    def opinions(self, record, stage):
        seats = {}
        for _, said in self.standing(self.labels):
            for seat, label, reason, alone in (each[2:] for each in said if each[:2] == (record, stage)):
                seats = ({} if alone else seats) | {
                    seat: (record, seat, label, reason, alone or seat == "team")
                }
        held = [each for each in seats.values() if each[2]]
        return [each for each in held if each[1] == "team"] or held

    def outcome(self, paper, stage):
        """The label and its reason, or else `waiting`, `conflict` or None."""
        copies = self.copies(paper)
        judged = max(
            (n for n, said in self.standing(self.labels) if {e[0] for e in said} & set(copies)), default=0
        )
        outs = [(number, out) for number, out in self.standing(self.out) if set(copies) & out]
        labelled = {
            e[0] for _, said in self.standing(self.labels) for e in said if e[1] == "abstract" and e[3]
        }
        is_out = outs and outs[-1][0] > judged and labelled & set(copies) <= set().union(*dict(outs).values())
        opinions = [each for record in copies for each in self.opinions(record, stage)]
        if not opinions or (is_out and paper not in self.papers()):
            return None
        finals = [each for each in opinions if each[4]]
        if not finals and len({each[1] for each in opinions}) == 1:
            return "waiting"
        said = {each[2:4] for each in opinions}
        if finals == opinions:
            said = {each for each in said if each[0] in VERDICTS} or said
        elif {label for label, _ in said} == {"maybe"}:
            return "conflict"
        return said.pop() if len(said) == 1 else "conflict"

    def outcomes(self):
        papers = {self.copies(record)[0] for record in POOL}
        return {(p, s): outcome for p in papers for s in STAGES if (outcome := self.outcome(p, s))}

    def decisions(self):
        """A full text counts only while its abstract is open."""
        every = self.outcomes()
        return {
            (paper, stage): outcome
            for (paper, stage), outcome in every.items()
            if isinstance(outcome, tuple)
            and (self.screeners == 1 or every.get((paper, "abstract"), "waiting") != "waiting")
        }


def decisions_of(library, topic, by):
    found = {}
    for each in medsift.list_judgements(library, topic, by=by).results:
        for stage, vote in zip(STAGES, (each, each.full_text), strict=True):
            found |= {(each.id, stage): (vote.label, vote.reason)} if vote and vote.label else {}
    return found


class Team:
    def __init__(self, library, chance):
        self.library, self.chance, self.model, self.made = library, chance, Model(), {}
        self.topic = medsift.create_topic(library, "Review").id
        self.run(medsift.change_settings, screeners=2, stages=2)

    def run(self, task, *arguments, **options):
        return task(self.library, self.topic, *arguments, **{"by": "ana"} | options)

    def search(self):
        found = self.chance.sample(POOL, 5)
        query, name = " OR ".join(f"{pmid}[pmid]" for pmid in found), f"Source {len(self.model.sources)}"
        self.model.sources[self.run(medsift.add_search, query, source=name).change] = found

    def vote(self, settles=False):
        model, chance, by = (
            self.model,
            self.chance,
            self.chance.choice(PEOPLE[: 2 + (self.chance.random() < 0.2)]),
        )
        outcomes = model.outcomes()
        sought = [
            (p, "full_text") for p in model.papers() if outcomes.get((p, "abstract")) == ("relevant", "")
        ]
        places = sought * 2 + [(paper, "abstract") for paper in model.papers()]
        if not (places := sorted(p for p in places if not settles or outcomes.get(p) == "conflict")):
            return
        paper, stage = chance.choice(places)
        label = chance.choice(["relevant"] * 6 + ["irrelevant"] * 2 + ["maybe", None] * (not settles))
        reason = chance.choice(["Rats", "Children"]) if (stage, label) == ("full_text", "irrelevant") else ""
        agreed = settles and model.screeners == 2
        options = {"stage": stage, "reason": reason, "agreed": agreed, "confirm": True, "by": by}
        if number := self.run(medsift.judge, [paper], label, **options).change:
            model.judge(
                number, paper, stage, "team" if agreed else by, label, reason, agreed or model.screeners == 1
            )
            self.made[number] = by

    def settle(self):
        self.vote(settles=True)

    def undo(self):
        if self.made:
            number = self.chance.choice(list(self.made)[-8:])
            self.run(
                medsift.undo, number, redo=number in self.model.undone, confirm=True, by=self.made[number]
            )
            self.model.undone ^= {number}

    def merge(self):
        if len(papers := sorted(self.model.papers())) > 5:
            pair, before = self.chance.sample(papers, 2), self.model.decisions()
            number = self.run(medsift.merge_records, pair).change
            self.model.merges[number], self.made[number] = (
                {r for p in pair for r in self.model.copies(p)},
                "ana",
            )
            for (paper, stage), decision in before.items():
                if paper in pair and decision[0] in VERDICTS:
                    assert self.model.outcome(min(pair), stage) in (decision, "conflict")

    def remove(self):
        model = self.model
        number = self.chance.choice(list(model.sources))
        if number in model.undone:
            self.run(medsift.undo, number, redo=True)
            model.undone.remove(number)
            return
        held, before = model.papers(), model.decisions()
        model.undone.add(number)
        first = {}
        for change, said in model.standing(model.labels):
            for record in (each[0] for each in said if each[3]):
                first.setdefault(model.copies(record)[0], change)
        found_in = {model.copies(r)[0]: n for n, found in reversed(model.sources.items()) for r in found}
        if going := {paper for paper in held - model.papers() if first.get(paper, 0) > found_in[paper]}:
            with pytest.raises(UnconfirmedError, match=f"found {len(going)} judged"):
                self.run(medsift.undo, number)
        self.run(medsift.undo, number, confirm=bool(going))
        model.out[self.run(medsift.topic_history).changes[0].id] = {r for p in going for r in model.copies(p)}
        assert model.decisions() == {key: each for key, each in before.items() if key[0] not in going}

    def change_screeners(self):
        model, before = self.model, self.model.decisions()
        waiting = [key for key, outcome in model.outcomes().items() if outcome == "waiting"]
        if model.screeners == 2 and "conflict" in model.outcomes().values():
            return
        model.screeners = 3 - model.screeners
        if will_decide := model.screeners == 1 and bool(waiting):
            with pytest.raises(UnconfirmedError, match="will decide"):
                self.run(medsift.change_settings, screeners=1)
        self.run(medsift.change_settings, screeners=model.screeners, confirm=will_decide)
        if model.screeners == 1:
            model.labels[self.run(medsift.topic_history).changes[0].id] = [
                (record, stage, seat, label, reason, True)
                for paper, stage in waiting
                for copy in model.copies(paper)
                for record, seat, label, reason, _ in model.opinions(copy, stage)
            ]
        assert all(model.outcome(*key) == decision for key, decision in before.items())

    def new_round(self):
        if self.model.papers():
            self.run(medsift.start_round)
            self.search()


def check_diagram(team):
    with reading_flow(team.library, TopicRequest(topic=team.topic, by="ben")) as (_, flow):
        parts = flow.up_to(len(flow.rounds))
    whole, columns = flow.counts(parts), [flow.counts([part]) for part in parts]
    for each in (whole, *columns):
        full = each.full_text
        before = [each.duplicates_removed, each.unmatched_removed, each.not_screened, each.screened]
        assert sum(before) == each.identified == sum(each.identified_by_source.values())
        assert each.excluded + each.undecided + each.included == each.screened
        assert full.not_retrieved + full.not_assessed + full.assessed == full.sought == each.included
        assert (sum(full.reasons.values()), full.included) == (full.excluded, each.reports)
        assert min(*before, each.undecided, full.not_assessed, full.undecided) >= 0
    assert sum(each.reports for each in columns) == whole.reports
    outcomes = team.model.outcomes()
    screened = {paper for paper, stage in outcomes if stage == "abstract"}
    assert (whole.screened, whole.not_screened) == (len(screened), len(team.model.papers() - screened))
    assessed = [
        outcomes.get((p, "full_text")) for p in screened if outcomes[p, "abstract"] == ("relevant", "")
    ]
    assert whole.reports == assessed.count(("relevant", ""))
    assert whole.full_text.reasons == Counter(e[1] for e in assessed if e and e[0] == "irrelevant")


def check_blindness(team):
    waiting = {key for key, outcome in team.model.outcomes().items() if outcome == "waiting"}
    for each in team.run(medsift.list_judgements, by="reader").results:
        assert not {(each.id, vote.stage) for vote in each.votes} & waiting
    for change in team.run(medsift.topic_history, by="reader", limit=10).changes:
        assert (
            team.model.screeners == 1 or not {(entry.id, entry.aspect) for entry in change.entries} & waiting
        )


@pytest.mark.parametrize("seed", range(4))
def test_decisions_stand_and_the_diagram_adds_up(subjects, seed):
    team = Team(subjects, chance := random.Random(seed))
    team.search()
    team.search()
    weights = {
        "vote": 30,
        "settle": 8,
        "undo": 4,
        "merge": 2,
        "search": 1,
        "remove": 3,
        "change_screeners": 3,
    }
    for action in chance.choices([*weights, "new_round"], [*weights.values(), 1], k=160):
        getattr(team, action)()
        assert decisions_of(subjects, team.topic, chance.choice(PEOPLE)) == team.model.decisions(), action
        check_diagram(team)
        check_blindness(team)
    copy = medsift.unpack_topic(subjects, content(team.run(medsift.pack_topic))).id
    assert decisions_of(subjects, copy, "ana") == team.model.decisions()
    assert medsift.topic_progress(subjects, copy).rounds == team.run(medsift.topic_progress).rounds
