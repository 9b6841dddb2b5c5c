"""Parts made of other parts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Literal

import numpy as np

from forewarn.learners.arrays import Floats, logit, sigmoid
from forewarn.learners.parts.network import FeedForward, exact
from forewarn.learners.parts.part import Part, in_blocks

_ROWS_AT_ONCE = 2048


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
        return self._once(part.fingerprint, partial(self._computed, part), X)

    def _once(self, name: bytes, function: Callable[[Floats], Floats], X: Floats) -> Floats:
        if (name, id(X)) not in self._known:
            self._known[name, id(X)] = X, function(X)
        return self._known[name, id(X)][1]

    def _computed(self, part: Part, X: Floats) -> Floats:
        match part:
            case Chain():
                return reduce(lambda inputs, step: self.of(step, inputs), part.steps, X)
            case SideBySide():
                return np.column_stack([self.of(member, X) for member in part.members])
            case Blend():
                return part.combined(self.of(SideBySide(part.members), X))
            case FeedForward():
                # The horizons are different heads on the same layers.
                inputs = self._once(b"exact", exact, X)
                return self.of(Chain((*part.layers, part.head)), inputs)[:, 0]
        return part(X)
