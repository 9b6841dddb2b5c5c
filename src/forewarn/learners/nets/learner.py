"""What the network learners share: checked options, held-out rows and an average over seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from math import inf
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.random import Generator

from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.base import Limits
from forewarn.learners.nets.engine import Recipe, Run, examples, train
from forewarn.learners.nets.holding import HoldingLearner
from forewarn.learners.nets.losses import CrossEntropy, Examples
from forewarn.learners.nets.schedule import History
from forewarn.learners.parts.blend import Blend
from forewarn.learners.parts.network import Network
from forewarn.learners.parts.part import Part
from forewarn.learners.splitting import Fold, Splitter

PAPER_1: Mapping[str, Any] = {
    "scaling": "minmax",
    "fill": "firm-mean",
    "hidden": (32, 16),
    "activation": "relu",
    "optimizer": "adadelta",
    "rate": 0.1,
    "batch": 256,
    "epochs": 300,
    "patience": 0,
    "plateau": 5,
    "plateau_factor": 0.2,
    "l1": 1e-5,
    "l2": 0.0,
    "dropout": 0.0,
    "base_rate_start": False,
    "validation_share": 0.25,
    "seeds": 1,
}


@dataclass(kw_only=True, eq=False, repr=False)
class NetworkLearner(HoldingLearner):
    """A network trained in mini-batches on cross-entropy.

    `l2` is multiplied by the outcome's variance and by the root of inputs per event.
    After `fit`, `networks_` and `histories_` hold one entry per seed, and `history_` the first's.
    """

    hidden: tuple[int, ...] = (32, 16)
    activation: Literal["relu", "tanh"] = "relu"
    optimizer: Literal["adam", "adadelta", "sgd"] = "adam"
    rate: float = 0.003
    batch: int = 256
    epochs: int = 100
    patience: int = 6
    plateau: int = 2
    plateau_factor: float = 0.5
    l1: float = 0.0
    l2: float = 0.1
    clip: float = 1.0
    dropout: float = 0.2
    event_weight: float = 1.0
    base_rate_start: bool = True
    seeds: int = 1

    limits: ClassVar[Limits] = {
        **HoldingLearner.limits,
        **dict.fromkeys(("hidden", "batch", "epochs", "seeds"), (1, inf)),
        **dict.fromkeys(("patience", "plateau", "l1", "l2"), (0, inf)),
        **dict.fromkeys(("rate", "clip", "event_weight"), (1e-9, inf)),
        "plateau_factor": (0, 1),
        "dropout": (0, 0.95),
    }

    def _start(self, inputs: int, outputs: int, rng: Generator) -> Network:
        raise NotImplementedError

    def _room(self, inputs: int) -> Network | None:
        return None

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Part:
        folds = [self._hold_out(y, splitter, seed) for seed in self._seeds()]
        X, y, folds = self._resample_folds(X, y, splitter, folds)
        pool = examples(X, y, self._row_weights(y, folds)[:, None])
        return self._keep(*zip(*train(pool, self._runs(pool, folds)), strict=True))

    def _seeds(self) -> range:
        """Neighbouring values of `random_state` share no network."""
        return range(self.random_state * self.seeds, (self.random_state + 1) * self.seeds)

    def _runs(
        self, pool: Examples, folds: Sequence[Fold], continuous: tuple[int, ...] = ()
    ) -> list[Run]:
        shared = {field.name for field in fields(Recipe)} & {field.name for field in fields(self)}
        settings = {name: getattr(self, name) for name in shared}
        inputs, outputs = pool.inputs.shape[1], pool.targets.shape[1]
        binary = np.delete(np.arange(outputs), list(continuous))
        runs, room = [], self._room(inputs)
        for seed, fold in zip(self._seeds(), folds, strict=True):
            start = self._start(inputs, outputs, np.random.default_rng(seed))
            classes = Classes.of(pool, fold.train, self.event_weight)
            if self.base_rate_start:
                start.head.bias[binary] = classes.log_odds[binary]
            settings["l2"] = self.l2 * float(classes.noise(inputs)[binary].sum())
            recipe = Recipe(loss=CrossEntropy(continuous), **settings)
            runs.append(Run(start, fold.train, fold.held_out, recipe, seed, room))
        return runs

    def _keep(self, networks: Sequence[Any], histories: Sequence[History]) -> Part:
        self.networks_, self.histories_ = list(networks), list(histories)
        self.history_ = self.histories_[0]
        return average(self.networks_)


class Classes(NamedTuple):
    """The mean weight that each output's loss gives to events, and to the other rows."""

    events: Floats
    others: Floats
    rarer_rows: Integers

    @classmethod
    def of(cls, pool: Examples, rows: Integers, event_weight: float = 1.0) -> Self:
        weights, targets = pool.weights[rows], pool.targets[rows]
        events, others = ((weights * side).mean(axis=0) for side in (targets, 1 - targets))
        rarer = np.minimum(*(((weights > 0) & (targets == side)).sum(axis=0) for side in (0, 1)))
        return cls(event_weight * events.clip(1e-7), others.clip(1e-7), rarer.clip(1))

    @property
    def log_odds(self) -> Floats:
        """The best constant outputs. Starting there spares the epochs spent on finding them."""
        return np.log(self.events / self.others)

    def noise(self, inputs: int) -> Floats:
        """About how large a gradient chance alone gives. A fixed penalty would erase the signal
        where events are rare or inputs few, and would not fade as data grows."""
        variance = self.events * self.others / (self.events + self.others)
        return variance * np.sqrt(inputs / self.rarer_rows)


def average(networks: Sequence[Part]) -> Part:
    if len(networks) == 1:
        return networks[0]
    return Blend(tuple(networks), np.full(len(networks), 1 / len(networks)))


def widths(hidden: int | Sequence[int]) -> tuple[int, ...]:
    """`hidden=32` is one layer."""
    return tuple(np.atleast_1d(hidden).tolist())
