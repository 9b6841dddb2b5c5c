"""Kernel machines and density voters."""

from dataclasses import dataclass

import numpy as np

from forewarn.learners.arrays import Floats
from forewarn.learners.parts.part import Part, in_blocks

_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Kernel(Part):
    """`bias` plus a weighted sum of Gaussian bumps, `exp(-gamma * distance ** 2)` from `points`."""

    points: Floats  # (points, inputs)
    weights: Floats  # (points,)
    gamma: float
    bias: float

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(self._bumps, X, _ROWS_AT_ONCE) + self.bias

    def _bumps(self, X: Floats) -> Floats:
        rows, points = X.astype(np.float64), self.points
        closeness = 2 * rows @ points.T - (points**2).sum(axis=1) - (rows**2).sum(axis=1)[:, None]
        return np.exp(self.gamma * closeness) @ self.weights


@dataclass(frozen=True, eq=False)
class DensityRatio(Part):
    """How much commoner one input's value was among events than among the rest, as log-odds.

    The table is read by straight lines between its knots. The vote is 0, an abstention, on a gap
    or on `filled`, the value that the preparation gives to one.
    """

    column: int
    knots: Floats  # (points,), increasing
    log_ratios: Floats  # (points,)
    filled: float

    def __call__(self, X: Floats) -> Floats:
        values = X[:, self.column]
        absent = np.isnan(values) | (values == self.filled)
        return np.where(absent, 0.0, np.interp(values, self.knots, self.log_ratios))
