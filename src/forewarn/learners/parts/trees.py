"""Decision trees from any library, as flat arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from forewarn.learners.arrays import Flags, Floats, Integers, logit
from forewarn.learners.parts.part import Part
lazy from forewarn.learners.parts.tree_sieve import sieve_of, sift
lazy from forewarn.learners.parts.tree_walk import sum_leaves

LEAF = -1
FOREST_MARGIN = 1e-4


@dataclass(frozen=True, eq=False)
class Trees(Part):
    """The sum of one leaf per tree and `bias`: log-odds, or a probability to turn into them.

    A row goes to node `left` if its input, as a 32-bit float, is at most `threshold`, and to
    `left + 1` otherwise. At a leaf, `feature` is `LEAF`.
    """

    roots: Integers  # (trees,); the other arrays are (nodes,)
    feature: Integers
    threshold: Floats
    left: Integers
    missing_goes_right: Flags
    value: Floats
    bias: float = 0.0
    space: Literal["log-odds", "probability"] = "log-odds"

    def __post_init__(self) -> None:
        # The compiled walk checks no bounds, so a damaged file must not reach it.
        nodes = len(self.feature)
        splits = np.flatnonzero(self.feature != LEAF)
        if not (
            all(array.shape == (nodes,) for array in self.nodes)
            and all(array.dtype.kind == "i" for array in (self.roots, self.feature, self.left))
            and self.missing_goes_right.dtype == bool
            and np.all(self.feature >= LEAF)
            and np.all((self.left[splits] > splits) & (self.left[splits] < nodes - 1))
            and np.all((self.roots >= 0) & (self.roots < nodes))
        ):
            raise ValueError("the trees' nodes don't form trees")

    def __call__(self, X: Floats) -> Floats:
        if self.feature.max() >= X.shape[1]:
            raise ValueError("the trees use more inputs than they were given")
        inputs = np.ascontiguousarray(X, dtype=np.float32)
        if self._sieve:
            return self.log_odds_of(sift(inputs, *self._sieve))
        return self.log_odds_of(sum_leaves(inputs, self.roots, self.value, *self._steps))

    @property
    def nodes(self) -> tuple[np.ndarray, ...]:
        return self.feature, self.threshold, self.left, self.missing_goes_right, self.value

    def log_odds_of(self, sums_of_leaves: Floats) -> Floats:
        total = self.bias + sums_of_leaves
        if self.space == "log-odds":
            return total
        # Shrunk, not clipped, so that the safest rows keep their order.
        return logit(FOREST_MARGIN + total * (1 - 2 * FOREST_MARGIN))

    @cached_property
    def _sieve(self) -> tuple[np.ndarray, ...] | None:
        """None if some tree is too large for one."""
        return sieve_of(self.roots, self.value, *self._steps)

    @cached_property
    def _steps(self) -> tuple[Integers, Floats, Integers]:
        """Each node's column, threshold and left branch, with no special case left for the walk.

        A leaf leads to itself. Each input has two columns: one whose gaps go left, and one right.
        """
        splits = self.feature != LEAF
        columns = 2 * self.feature.astype(np.int64) + self.missing_goes_right
        return (
            np.where(splits, columns, 0).astype(np.uint32),
            np.where(splits, np.minimum(self.threshold, np.finfo(np.float32).max), np.inf),
            np.where(splits, self.left, np.arange(len(splits))).astype(np.uint32),
        )
