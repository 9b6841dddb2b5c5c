"""`auto`: a blend of a logit, boosted trees and networks, weighed on forward folds."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from forewarn.errors import InputError
from forewarn.learners.arrays import Flags, Floats, Integers
from forewarn.learners.auto.members import MEMBERS, Effort, probe
from forewarn.learners.auto.samples import Sample, events_end_reporting, thinned
from forewarn.learners.auto.weighing import prior_weights, weigh
from forewarn.learners.base import Learner, Scaling
from forewarn.learners.cross_fitting import Lesson, Trained, aligned
from forewarn.learners.parts.blend import Blend, SideBySide
from forewarn.learners.parts.part import Part
from forewarn.learners.splitting import FEWEST_TO_CHECK_ON, Fold, Splitter
from forewarn.notes import info
from forewarn.tasks.parallel import one_thread, run_tasks

_SWITCHES = ("shared_target", "year_offsets", "futures", "learned_weights")


@dataclass(kw_only=True, eq=False, repr=False)
class Auto(Learner):
    """`without` names members or ingredients to leave out, to measure what each adds."""

    scaling: Scaling = "none"
    without: tuple[str, ...] = ()
    views: tuple[str, ...] = ()

    @property
    def shares_horizons(self) -> bool:
        prepares_as_usual = self.scaling == self.sampler == self.screen == "none"
        return prepares_as_usual and "shared_target" not in self.without

    def fit_horizons(self, lesson: Lesson) -> dict[int, Trained]:
        self.check_options()
        if "futures" in self.without:
            lesson = replace(lesson, futures=None)
        kept, seed = thinned(lesson, self.random_state), self.random_state
        everything = lesson.labelled(min(lesson.labels))
        whole = Sample.of(lesson, everything[kept[everything]], None, self.views)
        effort = probe(whole, Effort(seed, "year_offsets" not in self.without))
        names, folds = self._members(lesson), _shared_folds(lesson, seed)
        finals = [partial(MEMBERS[name].fit, whole, effort) for name in names]
        checks = [partial(self._check_on, lesson, kept, fold, effort) for fold in reversed(folds)]
        results: list = run_tasks([*checks, *finals], "Fitting")
        checked, fitted = results[: len(folds)][::-1], results[len(folds) :]
        scores = _held_out_scores(lesson, fitted, folds, checked)
        return {
            horizon: self._blended(lesson, horizon, [x[at] for x in fitted], scores[..., at])
            for at, horizon in enumerate(lesson.labels)
        }

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Part:
        views = self.views if len(self.views) == X.shape[1] else ()
        if self.sampler == "none":
            lesson = Lesson(X, {1: y}, splitter, {1: splitter.gap})
            trained = replace(self, views=views).fit_horizons(lesson)[1]
            self.held_out_scores_, self.notes_ = trained.held_out_scores, [*trained.notes]
            return trained.scorer
        # Copies of one row would sit on both sides of a fold, so the prior weights stand.
        X, drawn = self._resample(X, y, splitter)
        lesson = Lesson(X, {1: drawn}, Splitter.independent(len(X)), {1: 0})
        sample, names = Sample.of(lesson, np.arange(len(X)), None, views), self._members(lesson)
        effort = Effort(self.random_state, year_offsets=False)
        members = tuple(MEMBERS[name].fit(sample, effort)[0] for name in names)
        return Blend(members, _prior(names, y))

    def check_options(self) -> None:
        super().check_options()
        if unknown := set(self.without) - {*MEMBERS, *_SWITCHES}:
            known = ", ".join([*MEMBERS, *_SWITCHES])
            raise InputError(f"without={min(unknown)} is not one of: {known}.")

    def _members(self, lesson: Lesson) -> list[str]:
        suits = {
            # Out of time, a network with so little restraint only learns the past's accidents.
            "flexible_network": lesson.splitter.times is None,
            "leaving": events_end_reporting(lesson),
        }
        if names := [x for x in MEMBERS if suits.get(x, True) and x not in self.without]:
            return names
        raise InputError("`without` leaves auto no member.")

    def _check_on(self, lesson: Lesson, kept: Flags, fold: Fold, effort: Effort) -> list[Floats]:
        """The scores of the fold's held-out rows, and of the latest rows."""
        known_at = lesson.splitter.known_at(fold)
        sample = Sample.of(lesson, fold.train[kept[fold.train]], known_at, self.views)
        fitted = run_tasks([partial(MEMBERS[x].fit, sample, effort) for x in self._members(lesson)])
        return [_scores(fitted, lesson.X[rows]) for rows in (fold.held_out, lesson.latest)]

    def _blended(
        self, lesson: Lesson, horizon: int, members: list[Part], scores: Floats
    ) -> Trained:
        names, y = self._members(lesson), lesson.labels[horizon]
        weights = _prior(names, lesson.labels[min(lesson.labels)])
        if "learned_weights" not in self.without:
            rows = np.flatnonzero((y >= 0) & ~np.isnan(scores[:, 0]))
            with one_thread():
                weights = weigh(scores[rows], y[rows], lesson.splitter.take(rows).times, weights)
        shares = ", ".join(f"{name} {x:.0%}" for name, x in zip(names, weights, strict=True))
        note = info("The blend's weights at its shortest horizon: {shares}.", shares=shares)
        used = np.flatnonzero(weights)
        blend = Blend(tuple(members[at] for at in used), weights[used])
        return Trained(blend, scores @ weights, (note,))


def _prior(names: list[str], y: Integers) -> Floats:
    weights = np.array([MEMBERS[name].prior for name in names])
    return prior_weights(weights, np.char.endswith(names, "logit"), int((y == 1).sum()))


def _shared_folds(lesson: Lesson, seed: int) -> list[Fold]:
    """The shortest horizon's folds, if they hold out enough events of every horizon."""
    shortest = min(lesson.labels)
    folds = lesson.folds(shortest, seed)
    held_out = np.concatenate([fold.held_out for fold in folds])
    if all((y[held_out] == 1).sum() >= FEWEST_TO_CHECK_ON for y in lesson.labels.values()):
        return folds
    return replace(lesson, splitter=Splitter(lesson.splitter.groups)).folds(shortest, seed)


def _scores(fitted: list[list[Part]], X: Floats) -> Floats:
    """A column for each member's scorer of each horizon."""
    return SideBySide(tuple(*parts for parts in fitted))(X)


def _held_out_scores(
    lesson: Lesson, fitted: list[list[Part]], folds: list[Fold], checks: list[list[Floats]]
) -> Floats:
    """`(rows, members, horizons)`, on the scale of the final members."""
    final = _scores(fitted, lesson.X[lesson.latest])
    scores = np.full((len(lesson.X), final.shape[1]), np.nan)
    for fold, (held_out, latest) in zip(folds, checks, strict=True):
        columns = zip(held_out.T, latest.T, final.T, strict=True)
        scores[fold.held_out] = np.column_stack([aligned(*column) for column in columns])
    return scores.reshape(len(scores), len(fitted), -1)
