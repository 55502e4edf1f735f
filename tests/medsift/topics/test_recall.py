from math import comb

import pytest

from medsift.topics.reports.recall import CONFIDENCE, most_relevant, risk_of_sample, sample_size_for


def chance(found, population, held, drawn):
    return comb(held, found) * comb(population - held, drawn - found) / comb(population, drawn)


@pytest.mark.parametrize(("population", "drawn"), [(1, 1), (40, 40), (60, 7), (200, 30)])
def test_the_bound_fails_no_more_often_than_its_risk_and_could_not_be_tighter(population, drawn):
    bounds = [most_relevant(population, drawn, found, 0.04) for found in range(drawn + 1)]
    for held in range(population + 1):
        failing = [found for found, bound in enumerate(bounds) if bound < held]
        assert sum(chance(found, population, held, drawn) for found in failing) <= 0.04
    for found, bound in enumerate(bounds):
        assert sum(chance(fewer, population, bound, drawn) for fewer in range(found + 1)) > 0.04


def test_any_number_of_samples_keeps_the_confidence():
    assert 0.0499 < sum(risk_of_sample(number) for number in range(1, 1000)) <= 1 - CONFIDENCE


@pytest.mark.parametrize(("population", "found"), [(1000, 100), (5000, 19), (300, 1), (20_000, 1600)])
def test_the_suggested_size_is_the_least_that_can_show_the_target(population, found):
    def recall(size):
        return found / (found + most_relevant(population, size, 0, 0.04))

    size = sample_size_for(population, found, 0.04)
    assert recall(size - 1) < 0.95 <= recall(size)
