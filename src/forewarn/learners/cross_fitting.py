"""Fit a learner for every horizon, together with out-of-fold scores to calibrate it on."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from forewarn.errors import TooLittleData
from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.base import Learner
from forewarn.learners.parts.part import Part
from forewarn.learners.splitting import Fold, Splitter
from forewarn.notes import Note
from forewarn.tasks.parallel import run_tasks

_FOLDS = 3
_MANY_EVENTS = 100
_FEWEST_TO_ALIGN_ON = 30


@dataclass(frozen=True)
class Lesson:
    """All rows that may be learned from, labelled or not."""

    X: Floats
    labels: dict[int, Integers]
    """By horizon: 1, 0, or -1 where the outcome is not known yet."""
    splitter: Splitter
    gaps: dict[int, int]
    """By horizon, the splitter's `gap`."""
    latest: Integers = field(default_factory=lambda: np.empty(0, dtype=int))
    """Recent rows that no horizon has a label for."""
    futures: Floats | None = None
    """`(rows, measures)` of each row's next year, on a scale near 1, or NaN. The last is 1 if
    there is no such row and 0 if there is."""

    def labelled(self, horizon: int) -> Integers:
        return np.flatnonzero(self.labels[horizon] >= 0)

    def splitter_of(self, horizon: int, rows: Integers) -> Splitter:
        return replace(self.splitter, gap=self.gaps[horizon]).take(rows)

    def folds(self, horizon: int, seed: int) -> list[Fold]:
        rows = self.labelled(horizon)
        splitter, y = self.splitter_of(horizon, rows), self.labels[horizon][rows]
        folds = splitter.forward_folds(y, _FOLDS)
        # With few events, a fold can't spare a third of them.
        folds = folds or splitter.grouped_folds(y, _FOLDS if y.sum() >= _MANY_EVENTS else 5, seed)
        return [Fold(rows[fold.train], rows[fold.held_out]) for fold in folds]

    def fitted(self, learner: Learner, horizon: int, rows: Integers) -> Learner:
        fresh: Learner = clone(learner)
        splitter = replace(self.splitter_of(horizon, rows), latest=self.X[self.latest])
        return fresh.fit(self.X[rows], self.labels[horizon][rows], splitter)


@dataclass(frozen=True)
class Trained:
    scorer: Part
    held_out_scores: Floats
    """One for each row of the lesson, or NaN."""
    notes: tuple[Note, ...] = ()
    learner: Any = None


def cross_fit(learner: Any, lesson: Lesson) -> dict[int, Trained]:
    """A learner that `shares_horizons` fits them all at once, in its `fit_horizons`."""
    if getattr(learner, "shares_horizons", False):
        return learner.fit_horizons(lesson)
    fits = [partial(lesson.fitted, learner, h, lesson.labelled(h)) for h in lesson.labels]
    finals = dict(zip(lesson.labels, run_tasks(fits, "Fitting"), strict=True))
    scores = {horizon: np.full(len(lesson.X), np.nan) for horizon in finals}
    pending = []
    for horizon, final in finals.items():
        if hasattr(final, "held_out_scores_"):
            scores[horizon][lesson.labelled(horizon)] = final.held_out_scores_
        else:
            pending += [(horizon, fold) for fold in lesson.folds(horizon, learner.random_state)]
    refits = [
        partial(_fold_scores, lesson, finals[horizon].settled() or learner, horizon, fold)
        for horizon, fold in pending
    ]
    references = {h: final.scorer_(lesson.X[lesson.latest]) for h, final in finals.items()}
    results = run_tasks(refits, "Calibrating")
    for (horizon, fold), (held_out, latest) in zip(pending, results, strict=True):
        scores[horizon][fold.held_out] = aligned(held_out, latest, references[horizon])
    return {
        horizon: Trained(final.scorer_, scores[horizon], tuple(final.notes_), final)
        for horizon, final in finals.items()
    }


def aligned(scores: Floats, own_latest: Floats, final_latest: Floats) -> Floats:
    """A fold's scores on the final fit's scale, judged on rows that neither was trained on.

    An early fold knows fewer events and another base rate, so its raw scores are flatter or
    shifted, and a calibrator fitted on them would be wrong for the final fit.
    """
    if len(own_latest) < _FEWEST_TO_ALIGN_ON:
        return scores
    spreads = own_latest.std(), final_latest.std()
    stretch = spreads[1] / spreads[0] if min(spreads) > 1e-6 else 1.0
    return final_latest.mean() + (scores - own_latest.mean()) * stretch


def _fold_scores(lesson: Lesson, learner: Learner, horizon: int, fold: Fold) -> tuple[Floats, ...]:
    try:
        scorer = lesson.fitted(learner, horizon, fold.train).scorer_
    except TooLittleData as error:
        raise TooLittleData(f"In a calibration fold of {len(fold.train)} rows: {error}") from error
    return tuple(scorer(lesson.X[rows]) for rows in (fold.held_out, lesson.latest))
