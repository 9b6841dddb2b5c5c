"""Which rows may check which: folds that keep groups together and go forward in time."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from forewarn.errors import TooLittleData
from forewarn.learners.arrays import Floats, Integers

_FEWEST_TO_TRAIN_ON = 8
FEWEST_TO_CHECK_ON = 10
_FIRST_FOLD_SHARE = 0.2


class Fold(NamedTuple):
    train: Integers
    held_out: Integers


@dataclass(frozen=True)
class Splitter:
    """What a learner must know of its rows to hold some out honestly."""

    groups: Integers
    """Rows of one group are never parted at random."""
    times: Integers | None = None
    gap: int = 0
    """A row's outcome is known `gap` steps after its time."""
    latest: Floats | None = None
    """Inputs with no outcome yet, on which a fold's fit can be compared with the final one."""

    @classmethod
    def independent(cls, rows: int) -> Self:
        return cls(np.arange(rows))

    def take(self, rows: Integers) -> Self:
        times = None if self.times is None else self.times[rows]
        return replace(self, groups=self.groups[rows], times=times)

    def known_at(self, fold: Fold) -> int | None:
        """When a forward fold's forecasts start; None for any other fold."""
        if self.times is None:
            return None
        start = int(self.times[fold.held_out].min())
        return start if self.times[fold.train].max() < start else None

    def folds(self, y: Integers, count: int, seed: int) -> list[Fold]:
        """At most `count` forward folds, or grouped ones where history is too short for that.

        Forward folds hold out only the later rows, oldest block first.
        """
        return self.forward_folds(y, count) or self.grouped_folds(y, count, seed)

    def forward_folds(self, y: Integers, count: int) -> list[Fold]:
        """Blocks of time with equal events, each forecast from outcomes known at its start."""
        if self.times is None:
            return []
        times, event_times = self.times, np.sort(self.times[y == 1])
        needed = max(_FEWEST_TO_TRAIN_ON, int(_FIRST_FOLD_SHARE * len(event_times)))
        if len(event_times) < needed:
            return []
        first = event_times[needed - 1] + max(self.gap, 1)
        later = event_times[event_times >= first]
        if len(later) < max(FEWEST_TO_CHECK_ON, needed):
            return []
        starts = np.unique(later[np.arange(count) * len(later) // count])
        ends = [*starts[1:], times.max() + 1]
        folds = [
            Fold(
                np.flatnonzero(times + max(self.gap, 1) <= start),
                np.flatnonzero((times >= start) & (times < end)),
            )
            for start, end in zip(starts, ends, strict=True)
        ]
        return [] if y[folds[0].train].all() else folds

    def grouped_folds(self, y: Integers, count: int, seed: int) -> list[Fold]:
        """Groups dealt out at random, those with events first, so that each fold gets its share."""
        _, group = np.unique(self.groups, return_inverse=True)
        events, healthy = (np.bincount(group, weights=y == label) > 0 for label in (1, 0))
        count = min(count, int(events.sum()), int(healthy.sum()))
        if count < 2:
            raise TooLittleData(
                f"Too few rows to hold any out: {events.sum()} firms with an event and "
                f"{healthy.sum()} without; each class needs at least 2."
            )
        shuffle = np.random.default_rng(seed).permutation(len(events))
        fold_of = np.empty(len(events), dtype=int)
        fold_of[np.lexsort((shuffle, healthy, ~events))] = np.arange(len(events)) % count
        return [
            Fold(np.flatnonzero(fold_of[group] != fold), np.flatnonzero(fold_of[group] == fold))
            for fold in range(count)
        ]

    def holdout(self, y: Integers, seed: int, share: float = 0.2) -> Fold:
        """A share of the groups from all times: stopping early on it wastes no recent row."""
        return self.grouped_folds(y, round(1 / share), seed)[0]
