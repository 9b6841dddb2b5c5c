"""Fit voters: once on all rows for scoring, and once per fold for validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from forewarn.errors import TooLittleData
from forewarn.learners.arrays import Floats, Integers, logit, sigmoid
from forewarn.learners.cross_fitting import aligned
from forewarn.learners.ensembles.members import Bagged, Stacked
from forewarn.learners.ensembles.pool import Voter
from forewarn.learners.ensembles.ranking import Confusion
from forewarn.learners.ensembles.second_level import TOPS
from forewarn.learners.parts.blend import Blend, Chain, SideBySide
from forewarn.learners.parts.part import Part
from forewarn.learners.splitting import Fold, Splitter
from forewarn.notes import Note
from forewarn.tasks.parallel import run_tasks, workers

_SECOND_LEVEL_FOLDS = 3
_LEAST_WEIGHT = 0.05
_CELLS_WORTH_WORKERS = 200_000


@dataclass(frozen=True)
class Training:
    """Prepared rows and the folds that every voter shares."""

    X: Floats
    y: Integers
    splitter: Splitter
    folds: Sequence[Fold]
    seed: int

    @property
    def latest(self) -> Floats:
        """The rows on which the folds' scores are put on the final members' scale."""
        return self.X[:0] if self.splitter.latest is None else self.splitter.latest

    @property
    def validation(self) -> Integers:
        return np.concatenate([fold.held_out for fold in self.folds])

    def members(self, groups: Sequence[Bagged | Stacked], notes: list[Note]) -> list[list[Voter]]:
        """Each group's members. The largest fits start first, so that workers finish together."""
        stages = [None, *reversed(range(len(self.folds)))]
        tasks = [partial(self._fit_group, group, stage) for group in groups for stage in stages]
        with workers(None if self.X.size > _CELLS_WORTH_WORKERS else 1):
            results = iter(run_tasks(tasks, "Fitting the ensemble"))
        voters = []
        for _ in groups:
            (parts, said), *by_fold = (next(results) for _ in stages)
            final = SideBySide(tuple(parts))(self.latest).T
            scores = np.hstack([[*map(aligned, *x, final, strict=True)] for x in by_fold[::-1]])
            voters.append([Voter(*pair) for pair in zip(parts, scores, strict=True)])
            notes += [note for note in said if note not in notes]
        return voters

    def _fit_group(self, group: Bagged | Stacked, fold: int | None) -> Any:
        """The members and notes; or, for a fold, their scores of its rows and of the latest."""
        if fold is None:
            notes: list[Note] = []
            return group.fit(self.X, self.y, self.splitter, notes), notes
        train, held_out = self.folds[fold]
        try:
            parts = group.fit(self.X[train], self.y[train], self.splitter.take(train), [])
        except TooLittleData as error:
            raise TooLittleData(f"In fold {fold + 1} of {len(self.folds)}: {error}") from None
        return [SideBySide(tuple(parts))(X).T for X in (self.X[held_out], self.latest)]

    def voter(self, fit: Callable[[Floats, Integers], Part]) -> Voter:
        """For a learner too cheap to be worth a task."""
        scores = [fit(self.X[train], self.y[train])(self.X[rest]) for train, rest in self.folds]
        return Voter(fit(self.X, self.y), np.concatenate(scores))

    def stacks(self, first_level: Sequence[Voter]) -> dict[str, Voter]:
        """A stack under each second-level learner, whose scores are cross-fitted by firm."""
        shared = SideBySide(tuple(voter.part for voter in first_level))
        X, y = np.column_stack([voter.scores for voter in first_level]), self.y[self.validation]
        folds = self.splitter.take(self.validation).grouped_folds(y, _SECOND_LEVEL_FOLDS, self.seed)
        second = replace(self, X=X, y=y, folds=folds)
        in_order = np.argsort(second.validation)
        tops = {name: second.voter(fit) for name, fit in TOPS.items()}
        return {
            name: Voter(Chain((shared, top.part)), top.scores[in_order])
            for name, top in tops.items()
        }

    def weighted_vote(self, voters: Sequence[Voter]) -> Voter:
        """A voter's weight is the log-odds of its validation G-mean."""
        y = self.y[self.validation]
        g_means = np.array([Confusion.at(0.0, voter.scores, y).g_mean for voter in voters])
        weights = np.maximum(logit(g_means, margin=0.01), _LEAST_WEIGHT)
        weights /= weights.sum()
        scores = np.column_stack([voter.scores for voter in voters])
        return Voter(
            Blend(tuple(voter.part for voter in voters), weights, "probability"),
            logit(sigmoid(scores) @ weights),
        )
