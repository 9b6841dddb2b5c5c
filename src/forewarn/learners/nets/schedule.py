"""When to slow down and when to stop, judged by the validation loss."""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

import numpy as np

from forewarn.learners.arrays import Floats

# Keras's ReduceLROnPlateau ignores gains under this.
_LEAST_GAIN = 1e-4
_VANISHED_RATE = 0.002


class History(NamedTuple):
    """One value per epoch. Losses leave out the weight penalties; NaN where no row was held out."""

    training: Floats
    validation: Floats
    rate: Floats


@dataclass
class Schedule:
    """`patience` and `plateau` count epochs without gain, and 0 turns either off."""

    rate: float
    epochs: int
    patience: int = 0
    plateau: int = 0
    plateau_factor: float = 0.2
    _record: list[tuple[float, float, float]] = field(default_factory=list)
    _best: float = inf
    _since_best: int = 0
    _level: float = inf
    _at_level: int = 0

    @property
    def finished(self) -> bool:
        if len(self._record) >= self.epochs:
            return True
        return self.patience > 0 and (self._since_best >= self.patience or self._has_stalled)

    @property
    def _has_stalled(self) -> bool:
        """With next to no rate left, the loss still creeps down, so patience never runs out."""
        return bool(self._record) and self.rate < _VANISHED_RATE * self._record[0][2]

    @property
    def history(self) -> History:
        return History(*np.array(self._record, dtype=np.float64).reshape(-1, 3).T)

    def close_epoch(self, training: float, validation: float | None) -> bool:
        """Whether to keep this epoch's weights: the best when stopping early, else the last."""
        self._record.append((training, np.nan if validation is None else validation, self.rate))
        self._watch_plateau(training if validation is None else validation)
        if validation is None or not self.patience:
            return True
        self._since_best = 0 if validation < self._best else self._since_best + 1
        self._best = min(self._best, validation)
        return self._since_best == 0

    def _watch_plateau(self, loss: float) -> None:
        self._at_level += 1
        if loss < self._level - _LEAST_GAIN:
            self._level, self._at_level = loss, 0
        elif self._at_level == self.plateau:
            self.rate, self._at_level = self.rate * self.plateau_factor, 0
