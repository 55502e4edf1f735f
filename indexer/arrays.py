"""Array routines that PMIDs and feature keys share."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Scalar = TypeVar("Scalar", bound=np.generic)


def without_repeats(ordered: NDArray[Scalar]) -> NDArray[Scalar]:
    """Each value of a sorted array, once."""
    return ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))] if len(ordered) else ordered
