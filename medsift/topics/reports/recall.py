"""How many relevant records can be left among the unread ones, given a random sample of them.

The count of relevant records in a sample drawn without replacement is hypergeometric, so inverting its
test gives an exact one-sided bound. It assumes nothing about the ranking, only that the sample's size was
fixed before it was read.
"""

import math
from bisect import bisect_left

CONFIDENCE = 0.95
TARGET_RECALL = 0.95
_FIRST_SHARE = 0.8


def risk_of_sample(number: int) -> float:
    """The chance of a wrong bound allowed to a topic's `number`th sample.

    These add up to 1 - CONFIDENCE, so drawing again until a sample looks good cannot cheat the confidence.
    """
    share = _FIRST_SHARE if number == 1 else (1 - _FIRST_SHARE) / (number * (number - 1))
    return (1 - CONFIDENCE) * share


def most_relevant(population: int, drawn: int, found: int, risk: float) -> int:
    """The most relevant records that `population` can hold, if `drawn` of them held only `found`."""
    possible = range(found, population - (drawn - found) + 1)
    too_many = bisect_left(possible, True, key=lambda held: _at_most(found, population, held, drawn) <= risk)
    return possible[too_many - 1]


def sample_size_for(population: int, found: int, risk: float, target: float = TARGET_RECALL) -> int:
    """The smallest sample that shows `target` recall, provided that it holds nothing relevant."""
    too_many = math.floor(found * (1 - target) / target + 1e-9) + 1
    if too_many > population:
        return min(1, population)
    sizes = range(1, population + 1)
    return sizes[bisect_left(sizes, True, key=lambda size: _at_most(0, population, too_many, size) <= risk)]


def _at_most(found: int, population: int, held: int, drawn: int) -> float:
    """The hypergeometric distribution function. Importing SciPy's would take longer than a whole page."""
    counts = range(max(0, drawn - (population - held)), min(found, held, drawn) + 1)
    ways = (_log_choose(held, count) + _log_choose(population - held, drawn - count) for count in counts)
    return math.fsum(math.exp(each - _log_choose(population, drawn)) for each in ways)


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
