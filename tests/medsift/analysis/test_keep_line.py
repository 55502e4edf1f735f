import pytest

from medsift.examples import ExamplesRequest, gather_examples
from medsift.topics.news.keep_line import keep_line
from medsift.topics.news.requests import FEWEST_JUDGED
from ranker.triage.training import Trainer
from tests.support.analysis import paper
from tests.support.records import library_of

ZEBRAS, HORSES, OTHERS = range(1, 41), range(101, 141), range(201, 401)


@pytest.fixture
def zoo(tmp_path):
    markers = dict.fromkeys(ZEBRAS, "hoof mane zebra stripe") | dict.fromkeys(
        HORSES, "hoof mane horse saddle"
    )
    return library_of(tmp_path / "data", [paper(n, markers.get(n, "")) for n in [*ZEBRAS, *HORSES, *OTHERS]])


def line(library, relevant, irrelevant, batch):
    examples = gather_examples(library, ExamplesRequest(examples=relevant, irrelevant=irrelevant))
    return keep_line(library, examples, batch)


def test_the_line_parts_a_batch_in_its_order_once_there_are_enough_judgements(zoo):
    batch = [40, 140, 39, 400, 399, 999]
    assert line(zoo, ZEBRAS[: FEWEST_JUDGED - 1], HORSES[:30], batch) is None
    drawn = line(zoo, ZEBRAS[:30], HORSES[:30], batch)
    assert (drawn.above.tolist(), drawn.below.tolist()) == ([40, 39], [140, 400, 399])
    assert drawn.recall_interval[0] < 0.9 < drawn.recall


def test_it_is_learnt_again_only_when_a_judgement_is_taken_back_or_many_are_added(zoo, monkeypatch):
    trainings, train = [], Trainer.train
    monkeypatch.setattr(Trainer, "train", lambda self: trainings.append(1) or train(self))
    for relevant, batch, expected in [
        (ZEBRAS[:25], [40, 140], 1),
        (ZEBRAS[:27], [39, 140], 1),
        (ZEBRAS[1:27], [39], 2),
        (ZEBRAS[:35], [39], 3),
    ]:
        assert line(zoo, relevant, HORSES[:30], batch).above.tolist() == batch[:1]
        assert len(trainings) == expected
