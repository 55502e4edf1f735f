"""Group examples into themes: subjects that have far less in common than the examples of either have."""

from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import ClusterNode, linkage, to_tree

from indexer.features import Stream, key_types
from indexer.pmids import lowest_hashes
from indexer.snapshot.snapshot import Snapshot
from ranker.models import first_stage
from ranker.models.examples import NO_EXAMPLES, ExampleSet
from ranker.models.model import Floats, type_flags
from ranker.models.vectors import tfidf_vectors

FEWEST_EXAMPLES, LEAST_SHARE = 3, 0.04  # of a theme
_MOST_GROUPED = 250  # the others join the theme that scores them highest

Places = NDArray[np.intp]


class Cut(NamedTuple):
    """How finely records are grouped."""

    most: int  # groups
    # Two groups are apart if the mean cosine between them is under this share of that within the looser one.
    apart: float
    # A broad subject has small clumps by chance. So the cosine within the smaller group must also be higher
    # by this much, divided by the root of the number of fellows that each of its examples has.
    beyond_chance: float


THEMES = Cut(most=6, apart=0.36, beyond_chance=0.075)  # each costs a scan


def themes_of(snapshot: Snapshot, examples: ExampleSet) -> list[ExampleSet]:
    """Each example is in just one. The largest comes first."""
    if len(examples) < 2 * FEWEST_EXAMPLES:
        return [examples]
    sample = _sample(examples)
    groups = group(cosines_of(snapshot, examples.only(sample)))
    if len(groups) == 1:
        return [examples]
    rows = examples.features(snapshot, Stream.DEFAULT)
    models = [first_stage.train(snapshot, examples.only(sample[each]), NO_EXAMPLES) for each in groups]
    theme_of = np.argmax([model.weights.score(rows) for model in models], axis=0)
    for number, each in enumerate(groups):
        theme_of[sample[each]] = number
    themes = [examples.only(np.flatnonzero(theme_of == number)) for number in range(len(groups))]
    return sorted(themes, key=len, reverse=True)


def group(cosines: Floats, cut: Cut = THEMES) -> list[Places]:
    """Cut the tree of average linkage wherever it joins two groups that are apart. Strays are in no group."""
    fewest = max(FEWEST_EXAMPLES, ceil(LEAST_SHARE * len(cosines)))
    distances = np.maximum(1 - cosines[np.triu_indices(len(cosines), 1)], 0)
    waiting, whole = [to_tree(linkage(distances, "average"))], list[ClusterNode]()
    while waiting and len(waiting) + len(whole) < cut.most:
        node = waiting.pop(0)
        if parts := _split(node, cosines, fewest, cut):
            waiting += parts
        else:
            whole.append(node)
    return [np.sort(node.pre_order()) for node in (*whole, *waiting)]


def _split(node: ClusterNode, cosines: Floats, fewest: int, cut: Cut) -> list[ClusterNode]:
    """Its first two branches that are apart, looking past strays; or nothing."""
    everyone = node.pre_order()
    while node.count >= 2 * fewest:
        smaller, larger = sorted((node.left, node.right), key=lambda branch: branch.count)
        if smaller.count >= fewest:
            places = smaller.pre_order()
            if _are_apart(cosines, places, np.setdiff1d(everyone, places), cut):
                return [larger, smaller]
            if 3 * smaller.count > node.count:  # too many to be strays
                break
        node = larger
    return []


def _are_apart(cosines: Floats, smaller: Places, rest: Places, cut: Cut) -> bool:
    between = cosines[np.ix_(smaller, rest)].mean()
    within = [_mean_within(cosines, places) for places in (smaller, rest)]
    return (
        between < cut.apart * min(within)
        and (within[0] - between) * sqrt(len(smaller) - 1) > cut.beyond_chance
    )


def _mean_within(cosines: Floats, places: Places) -> float:
    block = cosines[np.ix_(places, places)]
    return float(block.sum() - block.trace()) / (len(places) * (len(places) - 1))


def _sample(examples: ExampleSet) -> Places:
    share = min(_MOST_GROUPED / len(examples), 1)
    records = lowest_hashes(examples.pmids, round(share * len(examples.pmids)), seed=0)
    texts = np.linspace(0, len(examples.texts) - 1, round(share * len(examples.texts))).astype(np.intp)
    return np.concatenate((np.flatnonzero(np.isin(examples.pmids, records)), len(examples.pmids) + texts))


def cosines_of(snapshot: Snapshot, examples: ExampleSet) -> Floats:
    """With rarity counted in full, so that the words of any trial do not join two subjects."""
    rows, keys = tfidf_vectors(snapshot, [examples], Stream.DEFAULT.types, pivot=0)
    rarity = np.log(snapshot.prior_size / np.maximum(snapshot.prior_counts(keys), 1))
    rarity *= type_flags(Stream.DEFAULT.types)[key_types(keys)]
    rows.data *= (rarity / np.sqrt(1 + rarity))[rows.indices]
    products = (rows @ rows.T).toarray()
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    return products / lengths / lengths[:, None]
