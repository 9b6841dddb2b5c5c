"""Fit the maps that put inputs on one scale. Gaps get the column's median."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, ndtri

from forewarn.learners.arrays import Floats
from forewarn.learners.parts.preparation import Rescale

_SHARES = ndtr(np.linspace(-3, 3, 65))
_FARTHEST = 3.25


def _normal(ordered: Floats) -> tuple[Floats, Floats]:
    """Quantiles to a normal distribution, with knots closer in the tails, where distress is."""
    knots = ordered[np.concatenate([[0], (_SHARES * len(ordered)).astype(int), [-1]])]
    # Tied values share their middle rank.
    ranks = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")
    return knots, ndtri(ranks / (2 * len(ordered))).clip(-_FARTHEST, _FARTHEST)


def _min_max(low: float) -> Callable[[Floats], tuple[Floats, Floats]]:
    def ends(ordered: Floats) -> tuple[Floats, Floats]:
        knots = ordered[[0, -1]]
        return knots, np.array([low, 1.0 if knots[0] < knots[1] else low])

    return ends


SCALINGS = {"normal": _normal, "minmax": _min_max(0.0), "minmax-signed": _min_max(-1.0)}


def fit_scaling(X: Floats, scaling: str) -> Rescale:
    knots, levels, fill = [], [], []
    for column in X.T:
        ordered = np.sort(column)
        present = np.searchsorted(ordered, ordered.dtype.type(np.nan))
        ordered = ordered[:present] if present else np.zeros(1)
        at, level = SCALINGS[scaling](ordered)
        knots.append(at)
        levels.append(level)
        fill.append(np.interp(ordered[len(ordered) // 2], at, level))
    return Rescale(*(np.array(part, dtype=np.float32) for part in (knots, levels, fill)))
