"""Parts that turn raw inputs into a learner's inputs, one column at a time."""

from dataclasses import dataclass

import numpy as np

from forewarn.interpolation import interpolate
from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.parts.part import Part


@dataclass(frozen=True, eq=False)
class Select(Part):
    columns: Integers

    def __call__(self, X: Floats) -> Floats:
        return X[:, self.columns]


@dataclass(frozen=True, eq=False)
class Rescale(Part):
    """A piecewise-linear map for each column, flat beyond its ends, that also fills gaps."""

    knots: Floats  # (columns, points), not decreasing
    levels: Floats  # (columns, points)
    fill: Floats  # (columns,), the output for a missing input

    def __call__(self, X: Floats) -> Floats:
        scaled = interpolate(X, self.knots, self.levels).astype(np.float32, copy=False)
        np.copyto(scaled, self.fill, where=np.isnan(X))
        return scaled
