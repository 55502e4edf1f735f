"""What a candidate is given in place of the MeSH or the abstract that it lacks."""

import numpy as np
from numpy.typing import NDArray

from ranker.models.model import Floats

GAP_CLOSED = 0.4  # at most
LEADING_SHARE = 0.02  # of the candidates


def for_mesh(from_text: Floats, from_mesh: Floats, has_mesh: NDArray[np.bool_]) -> Floats:
    """A record without MeSH takes the same standing among those with it as its text has among their texts."""
    if not (has_mesh.any() and from_text.any()):
        return np.zeros(len(has_mesh))
    text, mesh = from_text - from_text[has_mesh].mean(), from_mesh[has_mesh]
    steadying = text.var() / has_mesh.sum() or 1  # for when only a handful have MeSH
    stretch = np.sqrt(((text[has_mesh] + mesh).var() + steadying) / (text[has_mesh].var() + steadying))
    return np.where(has_mesh, 0, mesh.mean() + (stretch - 1) * text)


def for_abstract(scores: Floats, first_scores: Floats, has_abstract: NDArray[np.bool_]) -> Floats:
    """A record without an abstract closes a part of its gap to the leading records that have one.

    The part grows with what its title and headings show, and is nothing if they show nothing. Unlike a fixed
    bonus, this cannot fill the top with bare titles.
    """
    if not has_abstract.any():
        return np.zeros(len(scores))
    leading, shown = (np.quantile(each[has_abstract], 1 - LEADING_SHARE) for each in (scores, first_scores))
    promise = np.minimum(first_scores / (shown or 1), 1)
    return np.where(has_abstract, 0, GAP_CLOSED * promise * np.maximum(leading - scores, 0))
