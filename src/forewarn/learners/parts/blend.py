"""Parts made of other parts."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np

from forewarn.learners.arrays import Floats, logit, sigmoid
from forewarn.learners.parts.part import Part, in_blocks

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Chain(Part):
    """Each step's output is the next one's input."""

    steps: tuple[Part, ...]

    def __call__(self, X: Floats) -> Floats:
        for step in self.steps:
            X = step(X)
        return X


@dataclass(frozen=True, eq=False)
class SideBySide(Part):
    """The members' outputs as the columns of a new matrix.

    This is the way to run several scorers on the same rows: whatever they have in common, at any
    depth, is computed once, and the rows go through in blocks, so that memory stays flat.
    """

    members: tuple[Part, ...]

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(lambda block: _Outputs().of(self, block), X, _ROWS_AT_ONCE)


@dataclass(frozen=True, eq=False)
class Blend(Part):
    """A weighted sum of the members' log-odds, or a vote on their probabilities."""

    members: tuple[Part, ...]
    weights: Floats
    space: Literal["log-odds", "probability"] = "log-odds"

    def __call__(self, X: Floats) -> Floats:
        return self.combined(SideBySide(self.members)(X))

    def combined(self, scores: Floats) -> Floats:
        """From the members' scores, which lie along the last axis."""
        if self.space == "probability":
            return logit(sigmoid(scores) @ self.weights)
        return scores @ self.weights


class _Outputs:
    """What each part gave for each array. The arrays are kept, so that no `id` is used again."""

    def __init__(self) -> None:
        self._known: dict[tuple[bytes, int], tuple[Floats, Floats]] = {}

    def of(self, part: Part, X: Floats) -> Floats:
        key = part.fingerprint, id(X)
        if key not in self._known:
            self._known[key] = X, self._computed(part, X)
        return self._known[key][1]

    def _computed(self, part: Part, X: Floats) -> Floats:
        match part:
            case Chain():
                return reduce(lambda inputs, step: self.of(step, inputs), part.steps, X)
            case SideBySide():
                return np.column_stack([self.of(member, X) for member in part.members])
            case Blend():
                return part.combined(self.of(SideBySide(part.members), X))
        return part(X)
