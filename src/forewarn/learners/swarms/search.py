"""The loop that every swarm shares. It minimises any objective within a box.

found = search(lambda points: (points**2).sum(axis=1), Whales(), lower, upper, size=30)
found.positions[0], found.costs[0]
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.swarms.pareto import front

Objective = Callable[[Floats], ArrayLike]
"""From the whole swarm `(size, dimensions)` to its costs: `(size,)` or `(size, objectives)`."""

# Stands for a failed evaluation; small enough to take differences of.
_WORST = 1e300


class Solutions(NamedTuple):
    positions: Floats  # (solutions, dimensions)
    costs: Floats  # (solutions, objectives)

    def join(self, other: Solutions) -> Solutions:
        return Solutions(*map(np.concatenate, zip(self, other, strict=True)))

    def take(self, which: Integers) -> Solutions:
        return Solutions(*(array[which] for array in self))


class Found(NamedTuple):
    """The best solution met or, with several objectives, the Pareto set of all that were met."""

    positions: Floats
    costs: Floats
    trace: Floats  # (iterations + 1, objectives): the lowest of each cost so far


class Box(NamedTuple):
    """Where a search takes place, and its source of chance."""

    lower: Floats
    upper: Floats
    rng: Generator

    def scatter(self, count: int) -> Floats:
        return self.rng.uniform(self.lower, self.upper, (count, len(self.lower)))

    def confine(self, positions: Floats) -> Floats:
        return np.minimum(np.maximum(positions, self.lower), self.upper)


class Swarm(Protocol):
    """A swarm remembers its past, so each search needs a new one."""

    def move(self, latest: Solutions, best: Solutions, progress: float, box: Box) -> Floats:
        """The next positions. `progress` runs from 0 towards 1."""
        ...


def search(
    objective: Objective,
    swarm: Swarm,
    lower: Floats,
    upper: Floats,
    size: int = 30,
    iterations: int = 100,
    seed: int = 0,
    guess: Floats | None = None,
) -> Found:
    """Evaluate `size * (iterations + 1)` points. One member starts at `guess`, if it is given."""

    def evaluate(positions: Floats) -> Solutions:
        inside = box.confine(positions)
        costs = np.asarray(objective(inside), dtype=np.float64).reshape(size, -1)
        return Solutions(inside, np.fmin(costs, _WORST))

    box = Box(lower, upper, np.random.default_rng(seed))
    scattered = box.scatter(size)
    if guess is not None:
        scattered[0] = guess
    latest = evaluate(scattered)
    best = latest.take(front(latest.costs))
    trace = [best.costs.min(axis=0)]
    for iteration in range(iterations):
        latest = evaluate(swarm.move(latest, best, iteration / iterations, box))
        met = best.join(latest)
        best = met.take(front(met.costs))
        trace.append(best.costs.min(axis=0))
    return Found(*best, np.array(trace))
