"""A learner that holds rows out to watch its own training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from forewarn.errors import TooLittleData
from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.base import Learner, Limits
from forewarn.learners.splitting import Fold, Splitter
from forewarn.notes import warning


@dataclass(kw_only=True, eq=False, repr=False)
class HoldingLearner(Learner):
    validation_share: float = 0.2

    limits: ClassVar[Limits] = {"validation_share": (0, 0.5)}

    def _hold_out(self, y: Integers, splitter: Splitter, seed: int) -> Fold:
        if self.validation_share:
            try:
                return splitter.holdout(y, seed, self.validation_share)
            except TooLittleData:
                note = warning("Too few firms to hold any out, so the network had no early stop.")
                if note not in self.notes_:
                    self.notes_.append(note)
        return Fold(np.arange(len(y)), np.arange(0))

    def _resample_folds(
        self, X: Floats, y: Integers, splitter: Splitter, folds: Sequence[Fold]
    ) -> tuple[Floats, Integers, list[Fold]]:
        """One pool of rows: the originals, then each fold's resampled training rows."""
        if self.sampler == "none":
            return X, y, list(folds)
        inputs, outcomes, moved = [X], [y], []
        for fold in folds:
            first = sum(map(len, outcomes))
            drawn_inputs, drawn = self._resample(
                X[fold.train], y[fold.train], splitter.take(fold.train)
            )
            inputs.append(drawn_inputs)
            outcomes.append(drawn)
            moved.append(Fold(first + np.arange(len(drawn)), fold.held_out))
        return np.concatenate(inputs), np.concatenate(outcomes), moved

    def _rebalances(self) -> bool:
        return self.sampler != "none"

    def _row_weights(
        self, y: Integers, folds: Sequence[Fold], given: Floats | float = 1.0
    ) -> Floats:
        """The `given` weights, but with held-out classes in the shares that training gives them.

        At their true shares, their loss would rise while a network learns the balanced classes,
        and it would be slowed or stopped before it had begun.
        """
        weights = np.full(len(y), given)
        for train, held_out in folds if self._rebalances() else ():
            taught = np.bincount(y[train], weights[train], minlength=2)
            weights[held_out] = weights_for_shares(y[held_out], taught / taught.sum())
        return weights


def weights_for_shares(y: Integers, shares: Floats) -> Floats:
    """Weights with a mean of 1, under which each class has its share."""
    return shares[y] * len(y) / np.bincount(y)[y]


def thin_fold(
    X: np.ndarray, y: Integers, fold: Fold, most: int, seed: int
) -> tuple[np.ndarray, Integers, Floats, Fold]:
    """At most `most` rows a side (all, with 0), with weights that restore the classes' shares.

    The commoner class is thinned first. The fold that is returned indexes the new arrays.
    """
    rng = np.random.default_rng(seed)
    (train, train_weights), (held_out, weights) = (_thin(y, rows, most, rng) for rows in fold)
    kept = np.concatenate([train, held_out])
    sides = np.split(np.arange(len(kept)), [len(train)])
    return X[kept], y[kept], np.concatenate([train_weights, weights]), Fold(*sides)


def _thin(y: Integers, rows: Integers, most: int, rng: Generator) -> tuple[Integers, Floats]:
    most = most and max(most, 2)
    if not 0 < most < len(rows):
        return rows, np.ones(len(rows))
    classes = sorted((rows[y[rows] == label] for label in (0, 1)), key=len)
    rare = min(len(classes[0]), most // 2)
    quotas = [rare, most - rare]
    kept = [rng.choice(*pair, replace=False) for pair in zip(classes, quotas, strict=True)]
    stands_for = np.divide(list(map(len, classes)), np.maximum(quotas, 1))
    return np.concatenate(kept), np.repeat(stands_for * most / len(rows), quotas)
