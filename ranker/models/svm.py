"""A linear SVM with squared hinge loss, by dual coordinate descent (Hsieh et al. 2008).

liblinear solves the same problem, but it shuffles with one random generator for the whole process, so
rankings made at the same time would not be repeatable.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from indexer.kernels import kernel

PASSES = 8  # the order of the scores settles long before the weights do
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def fit_svm(
    rows: csr_array, is_relevant: NDArray[np.bool_], costs: NDArray[np.float64], passes: int = PASSES
) -> NDArray[np.float64]:
    """A weight for each column. `costs` gives each row its own C, and 0 leaves the row out."""
    used = np.flatnonzero(costs > 0)
    order = used[np.argsort(used * _GOLDEN_RATIO % 1, kind="stable")]  # mixes the classes evenly
    weights = np.zeros(rows.shape[1])
    signs = np.where(is_relevant, 1.0, -1.0)
    _descend(rows.indptr, rows.indices, rows.data, signs, costs, order, passes, weights)
    return weights


@kernel
def _descend(
    offsets: NDArray[np.int32],
    columns: NDArray[np.int32],
    values: NDArray[np.float64],
    signs: NDArray[np.float64],
    costs: NDArray[np.float64],
    order: NDArray[np.intp],
    passes: int,
    weights: NDArray[np.float64],
) -> None:
    """Solve for one row's multiplier at a time. The intercept is the weight of a column of ones."""
    multipliers = np.zeros(len(signs))
    intercept = 0.0
    for _ in range(passes):
        for row in order:
            score, squares, damping = intercept, 1.0, 0.5 / costs[row]
            for at in range(offsets[row], offsets[row + 1]):
                score += weights[columns[at]] * values[at]
                squares += values[at] * values[at]
            gradient = signs[row] * score - 1 + damping * multipliers[row]
            change = max(-gradient / (squares + damping), -multipliers[row])
            if change:
                multipliers[row] += change
                intercept += change * signs[row]
                for at in range(offsets[row], offsets[row + 1]):
                    weights[columns[at]] += change * signs[row] * values[at]
