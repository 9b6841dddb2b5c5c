"""The settings that a search varies, and how each choice of them is judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from forewarn.learners.arrays import Floats
from forewarn.learners.nets.engine import train
from forewarn.learners.nets.learner import NetworkLearner
from forewarn.learners.nets.losses import Examples
from forewarn.learners.splitting import Fold

FEWEST_UNITS = 8
_RATES = (1e-3, 1e-2)
_MOST_DROPOUT = 0.5
# Above 0, so that every candidate runs the same compiled code.
_LEAST_DROPOUT = 0.01


class Settings(NamedTuple):
    hidden: tuple[int, ...]
    rate: float
    dropout: float
    event_weight: float

    def __str__(self) -> str:
        """As options of `attention-lstm`."""
        options = self._asdict() | {"hidden": "-".join(map(str, self.hidden))}
        return ":".join(f"{name}={value}" for name, value in options.items())


class Candidate(NamedTuple):
    """Settings, and how they did on the held-out rows at a threshold of 0.5."""

    settings: Settings
    recall: float
    precision: float

    @property
    def f1(self) -> float:
        return self._f(1)

    @property
    def f2(self) -> float:
        return self._f(2)

    def _f(self, beta: float) -> float:
        product = (1 + beta**2) * self.precision * self.recall
        return product and product / (beta**2 * self.precision + self.recall)


@dataclass(frozen=True)
class Space:
    """Settings as points of the unit cube. Each layer is half as wide as the one before."""

    most_units: int
    most_layers: int
    most_event_weight: float

    def decode(self, point: Floats) -> Settings:
        low, high = self.ends()
        units, layers, rate, dropout, weight = low + point * (high - low)
        depth = min(int(layers), self.most_layers)
        hidden = tuple(max(round(np.exp(units)) >> layer, 1) for layer in range(depth))
        return Settings(
            hidden, *(float(f"{x:.3g}") for x in (np.exp(rate), dropout, np.exp(weight)))
        )

    def encode(self, settings: Settings) -> Floats:
        hidden, rate, dropout, weight = settings
        low, high = self.ends()
        values = [np.log(hidden[0]), len(hidden) + 0.5, np.log(rate), dropout, np.log(weight)]
        return ((values - low) / (high - low).clip(1e-9)).clip(0, 1)

    def ends(self) -> Floats:
        units, weights = (
            np.log([FEWEST_UNITS, self.most_units]),
            np.log([1, self.most_event_weight]),
        )
        layers, dropout = (1, self.most_layers + 1), (_LEAST_DROPOUT, _MOST_DROPOUT)
        return np.column_stack([units, layers, np.log(_RATES), dropout, weights])


@dataclass
class Trial:
    """Trains every candidate on one fold with one seed, and none of them twice."""

    learner_for: Callable[[Settings], NetworkLearner]
    pool: Examples
    fold: Fold
    true_weights: Floats
    """Of the held-out rows, for precision at the true base rate whatever their loss weighs."""
    tried: dict[Settings, Candidate] = field(default_factory=dict)

    def imbalance(self) -> float:
        """Healthy training rows for each event."""
        _, targets, weights = (array[self.fold.train, :1] for array in self.pool)
        return float(weights[targets == 0].sum() / weights[targets == 1].sum())

    def judge(self, candidates: Sequence[Settings]) -> list[Candidate]:
        new = [settings for settings in dict.fromkeys(candidates) if settings not in self.tried]
        runs = [self.learner_for(settings)._runs(self.pool, [self.fold])[0] for settings in new]
        inputs, targets, _ = (array[self.fold.held_out] for array in self.pool)
        weights = self.true_weights.astype(np.float32)
        events = weights * targets[:, 0]
        for settings, (network, _) in zip(new, train(self.pool, runs), strict=True):
            alerts = network(inputs) > 0
            caught = float(events[alerts].sum())
            recall = caught and caught / float(events.sum())
            precision = caught and caught / float(weights[alerts].sum())
            self.tried[settings] = Candidate(settings, recall, precision)
        return [self.tried[settings] for settings in candidates]
