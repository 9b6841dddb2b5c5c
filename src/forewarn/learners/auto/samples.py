"""What the ensemble's members learn from: one target for all horizons, on fewer healthy rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewarn.learners.arrays import Flags, Floats, Integers, logit
from forewarn.learners.cross_fitting import Lesson
from forewarn.learners.parts.preparation import Rescale
from forewarn.learners.scaling import fit_scaling
from forewarn.learners.splitting import Splitter

_FADE = 0.5
_HEALTHY_ROWS = 24_000
_HEALTHY_PER_EVENT = 3
_EVENTS_OF_PRIOR = 3


@dataclass(frozen=True)
class Sample:
    X: Floats
    rescale: Rescale
    labels: Floats
    """`(rows, horizons)`, NaN where unknown."""
    futures: Floats
    splitter: Splitter
    views: tuple[str, ...]
    """What each column is: a `level`, `category`, `change`, `rank` or `further` level."""

    @classmethod
    def of(
        cls, lesson: Lesson, rows: Integers, known_at: int | None, views: tuple[str, ...]
    ) -> Sample:
        """`rows` of the lesson, without the outcomes that come after `known_at`."""
        splitter, labels = lesson.splitter.take(rows), []
        for horizon, y in lesson.labels.items():
            known = y[rows] >= 0
            if known_at is not None and splitter.times is not None:
                known &= splitter.times + lesson.gaps[horizon] <= known_at
            labels.append(np.where(known, y[rows], np.nan))
        X = lesson.X[rows]
        futures = np.empty((len(rows), 0)) if lesson.futures is None else lesson.futures[rows]
        if not {"level", "category"}.intersection(views):
            views = ("level",) * X.shape[1]
        return cls(X, fit_scaling(X, "normal"), np.column_stack(labels), futures, splitter, views)

    def columns(self, *views: str) -> Integers:
        """The levels and categories, and the columns of these other views."""
        return np.flatnonzero(np.isin(self.views, ["level", "category", *views]))

    @cached_property
    def scaled(self) -> Floats:
        return self.rescale(self.X)

    @property
    def target(self) -> Floats:
        """1 for an event within the shortest horizon, halving with each further horizon.

        Every year before an event then teaches one score, and the latest rows, whose longer
        horizons are still open, count too.
        """
        fading = _FADE ** np.arange(self.labels.shape[1])
        return np.nan_to_num(self.labels * fading).max(axis=1)

    @property
    def learnable_labels(self) -> Floats:
        """`labels`, where a horizon that knows only one class yet borrows the shared target."""
        has_both = (self.labels == 1).any(axis=0) & (self.labels == 0).any(axis=0)
        return np.where(has_both, self.labels, self.target[:, None])


def thinned(lesson: Lesson, seed: int) -> Flags:
    """Every row that precedes an event and a share of the rest, which add little but time."""
    distressed = np.any([y == 1 for y in lesson.labels.values()], axis=0)
    healthy = (lesson.labels[min(lesson.labels)] == 0) & ~distressed
    wanted = max(_HEALTHY_ROWS, _HEALTHY_PER_EVENT * int(distressed.sum()))
    share = wanted / max(int(healthy.sum()), 1)
    return distressed | (np.random.default_rng(seed).random(len(healthy)) < share)


def events_end_reporting(lesson: Lesson) -> bool:
    """Nearly every firm with an event leaves, as do many more without one."""
    if lesson.futures is None:
        return False
    left, y = lesson.futures[:, -1] == 1, lesson.labels[min(lesson.labels)]
    return bool(left[y == 1].mean() > 0.9 and left[y == 0].sum() > 2 * (y == 1).sum())


def yearly_log_odds(target: Floats, times: Integers | None) -> Floats:
    """Each row's year's base rate. Starting from it, a member can't learn to recognise years."""
    if times is None:
        return np.full(len(target), logit(target.mean()))
    _, year = np.unique(times, return_inverse=True)
    rows = np.bincount(year) + _EVENTS_OF_PRIOR / target.mean()
    return logit((np.bincount(year, target) + _EVENTS_OF_PRIOR) / rows)[year]
