"""The classic back-propagation (BP) network, with five full-batch trainers."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import ceil, inf, sqrt
from typing import Any, ClassVar, Literal

import numpy as np

from forewarn.errors import InputError
from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.base import Limits
from forewarn.learners.nets.holding import HoldingLearner, thin_fold, weights_for_shares
from forewarn.learners.nets.least_squares import LeastSquares, as_network, nguyen_widrow
from forewarn.learners.nets.schedule import History, Schedule
from forewarn.learners.nets.trainers import TRAINERS
from forewarn.learners.parts.part import Part
from forewarn.learners.splitting import Fold, Splitter
from forewarn.notes import info
from forewarn.tasks.parallel import run_tasks

_EPOCHS_TO_STALL = 5
_MOST_WEIGHTS_FOR_LM = 12_000


@dataclass(kw_only=True, eq=False, repr=False)
class Backprop(HoldingLearner):
    """One tanh layer and a linear output, fitted to outcomes of 0 and 1 by squared error.

    With `search`, `units` is the best on held-out rows of sqrt(inputs + 1) + 1 to + 10, and
    `size_errors_` holds each size's error. `history_` has the mean squared error of every epoch.
    """

    trainer: Literal["gd", "gdm", "gda", "rprop", "lm"] = "lm"
    units: int = 3
    search: bool = False
    rate: float = 0.0
    epochs: int = 1000
    goal: float = 1e-4
    tolerance: float = 1e-4
    patience: int = 0
    l2: float = 0.05
    balanced: bool = True
    most_rows: int = 5000

    limits: ClassVar[Limits] = {
        **HoldingLearner.limits,
        **dict.fromkeys(("units", "epochs"), (1, inf)),
        **dict.fromkeys(("rate", "goal", "tolerance", "patience", "l2", "most_rows"), (0, inf)),
    }
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": {
            "inputs": "lm-bp",
            "scaling": "minmax-signed",
            "screen": "factor",
            "units": 10,
            "tolerance": 0.0,
            "l2": 0.0,
            "balanced": False,
            "most_rows": 0,
        }
    }

    def settled(self) -> Backprop | None:
        return replace(self, units=self.units_, search=False) if self.search else None

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Part:
        fold = Fold(np.arange(len(y)), np.arange(0))
        self.units_ = self._search(X, y, splitter) if self.search else self.units
        if self.patience:
            fold = self._hold_out(y, splitter, self.random_state)
        vector, self.history_, _ = self._train(*self._rows(X, y, splitter, fold), self.units_)
        return as_network(vector, self.units_)

    def _search(self, X: Floats, y: Integers, splitter: Splitter) -> int:
        rows = self._rows(X, y, splitter, self._hold_out(y, splitter, self.random_state))
        sizes = [ceil(sqrt(X.shape[1] + 1)) + extra for extra in range(1, 11)]
        fits = run_tasks([partial(self._train, *rows, units) for units in sizes])
        self.size_errors_ = {units: fit[2] for units, fit in zip(sizes, fits, strict=True)}
        best = min(sizes, key=self.size_errors_.__getitem__)
        self.notes_.append(
            info(
                "Of {low} to {high} hidden units, {units} had the least error.",
                low=sizes[0],
                high=sizes[-1],
                units=best,
            )
        )
        return best

    def _rows(
        self, X: Floats, y: Integers, splitter: Splitter, fold: Fold
    ) -> tuple[Floats, Integers, Floats, Fold]:
        X, y, (fold,) = self._resample_folds(X, y, splitter, [fold])
        X, y, weights, fold = thin_fold(X, y, fold, self.most_rows, self.random_state)
        if self.balanced:
            weights[fold.train] = weights_for_shares(y[fold.train], np.array([0.5, 0.5]))
        return X, y, self._row_weights(y, [fold], weights), fold

    def _rebalances(self) -> bool:
        return self.balanced or super()._rebalances()

    def _train(
        self, X: Floats, y: Integers, weights: Floats, fold: Fold, units: int
    ) -> tuple[Floats, History, float]:
        """The weights, their history, and their error on the held-out rows if there are any."""
        problem, check = (LeastSquares(X[at], y[at], weights[at], units, self.l2) for at in fold)
        kept = nguyen_widrow(X.shape[1], units, np.random.default_rng(self.random_state))
        self._check_size(len(kept), problem.rows)
        trainer, usual_rate = TRAINERS[self.trainer]
        schedule = Schedule(self.rate or usual_rate, self.epochs, self.patience)
        recent: deque[float] = deque([inf], _EPOCHS_TO_STALL + 1)
        with np.errstate(over="ignore", invalid="ignore"):
            for point, rate in trainer(problem, problem.at(kept), schedule.rate):
                if not np.isfinite(point.loss):
                    raise InputError(
                        f"trainer={self.trainer} diverged. Give a rate under {rate:g}."
                    )
                held_out = check.at(point.vector).mse if check.rows else None
                if schedule.close_epoch(point.mse, held_out):
                    kept = point.vector
                schedule.rate = rate
                recent.append(point.loss)
                has_stalled = max(recent) - min(recent) < self.tolerance
                if schedule.finished or has_stalled or point.mse <= self.goal:
                    break
        return kept, schedule.history, (check if check.rows else problem).at(kept).mse

    def _check_size(self, weights: int, rows: int) -> None:
        if self.trainer == "lm" and min(weights, rows) > _MOST_WEIGHTS_FOR_LM:
            raise InputError(
                f"trainer=lm would need a matrix of {min(weights, rows):,} squared. "
                "Give fewer units, or a screen, or trainer=rprop."
            )
