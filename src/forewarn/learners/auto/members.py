"""The ensemble's members. Each returns a scorer of raw inputs for every horizon."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from forewarn.errors import TooLittleData
from forewarn.learners.arrays import Floats, Integers, logit
from forewarn.learners.auto.samples import Sample, yearly_log_odds
from forewarn.learners.boosters import load_booster
from forewarn.learners.linear import Logit, fit_logit
from forewarn.learners.parts.blend import Blend, Chain
from forewarn.learners.parts.part import Part
from forewarn.learners.parts.preparation import Select
from forewarn.learners.parts.trees import Trees
from forewarn.learners.splitting import Fold
from forewarn.learners.tree_export import LIGHTGBM_ALONE, from_lightgbm
from forewarn.tasks.parallel import run_tasks
lazy from forewarn.learners.nets.dense import Mlp, fit_outputs

_BOOSTING = {
    "objective": "cross_entropy",
    "bagging_freq": 1,
    "bin_construct_sample_cnt": 8000,
    "enable_bundle": False,
    **LIGHTGBM_ALONE,
}
_GREEDY = {
    "learning_rate": 0.05,
    "num_leaves": 15,
    "min_data_in_leaf": 20,
    "bagging_fraction": 0.9,
}
_GREEDY_VIEWS = ("change", "further")
_RESTRAINTS = (
    {"feature_fraction": 0.4, "lambda_l2": 10},
    {"feature_fraction": 0.6, "lambda_l2": 1},
)
_RANDOMISED = {
    "extra_trees": True,
    "learning_rate": 0.04,
    "num_leaves": 31,
    "min_data_in_leaf": 15,
    "feature_fraction": 0.2,
    "bagging_fraction": 0.7,
    "lambda_l2": 30,
    "max_bin": 63,
    "min_data_in_bin": 1,
}
_NETWORK: dict[str, Any] = {"hidden": (64, 32), "seeds": 2, "l2": 0.03}
_FEWEST_ROUNDS, _MOST_ROUNDS = 80, 1200
_STEPS_PER_SIGMA, _MIDDLE_STEP = 8, 32
_WEIGHT_OF_FUTURES = 0.03
# The logs of the two chances add up; leaving is common, so its log-odds overstate its log.
_WEIGHTS_OF_STAGES = np.array([0.75, 1.0])


@dataclass(frozen=True)
class Effort:
    seed: int
    year_offsets: bool
    rounds: int = _FEWEST_ROUNDS
    restraint: int = 0


def horizon_logits(sample: Sample, effort: Effort) -> list[Part]:
    """The method `logit`, on each horizon's own labels."""
    steps, X = _scaled(sample, "change")
    pairs = zip(sample.learnable_labels.T, ~np.isnan(sample.learnable_labels.T), strict=True)
    return [Chain((*steps, fit_logit(X[rows], y[rows], Logit.C))) for y, rows in pairs]


def shared_logit(sample: Sample, effort: Effort) -> list[Part]:
    steps, X = _scaled(sample)
    return _for_all(sample, Chain((*steps, fit_logit(X, sample.target, Logit.C))))


def network(sample: Sample, effort: Effort, **settings: Any) -> list[Part]:
    """One output per horizon, and others for what next year's statements will show."""
    (steps, X), horizons = _scaled(sample, "change"), sample.labels.shape[1]
    targets = np.column_stack([sample.learnable_labels, sample.futures])
    is_future = np.arange(targets.shape[1]) >= horizons
    outputs = fit_outputs(
        Mlp(**_NETWORK | settings, random_state=effort.seed),
        X,
        targets,
        sample.splitter,
        continuous=np.flatnonzero(is_future).tolist(),
        importance=np.where(is_future, _WEIGHT_OF_FUTURES, 1.0),
    )
    return [Chain((*steps, output)) for output in outputs[:horizons]]


def flexible_network(sample: Sample, effort: Effort) -> list[Part]:
    """Wider, and trained for longer with little penalty."""
    settings = {"l2": 1e-3, "dropout": 0.1, "patience": 25, "plateau": 10, "epochs": 300}
    return network(sample, effort, hidden=(128, 64), batch=64, **settings)


def boosting(sample: Sample, effort: Effort) -> list[Part]:
    columns = sample.columns(*_GREEDY_VIEWS)
    X, times = sample.X[:, columns], sample.splitter.times
    trees = _boosted(X, sample.target, times, _GREEDY | _RESTRAINTS[effort.restraint], effort)
    return _for_all(sample, Chain((Select(columns), trees)))


def randomised_boosting(sample: Sample, effort: Effort) -> list[Part]:
    """Without one-year changes: they are weak, and random splits would be wasted on them."""
    effort = replace(effort, rounds=int(np.clip(2 * effort.rounds, 400, 600)))
    steps, X = _scaled(sample, "further", "rank", "two-year change")
    trees = _randomised(X, sample.target, sample.splitter.times, effort)
    return _for_all(sample, Chain((*steps, trees)))


def leaving(sample: Sample, effort: Effort) -> list[Part]:
    """Where failed firms stop reporting: who leaves, which is common, and which leavers fail."""
    X, failed, effort = sample.scaled, sample.labels[:, 0], replace(effort, rounds=300)
    left = np.fmax(sample.futures[:, -1], failed)
    leavers = np.flatnonzero(left == 1)
    stages = (
        _randomised(X, left, sample.splitter.times, effort),
        _randomised(X[leavers], failed[leavers], sample.splitter.take(leavers).times, effort),
    )
    return _for_all(sample, Chain((sample.rescale, Blend(stages, _WEIGHTS_OF_STAGES))))


class Member(NamedTuple):
    fit: Callable[[Sample, Effort], list[Part]]
    prior: float
    """Its weight before any evidence."""


MEMBERS = {
    "network": Member(network, 1.0),
    "flexible_network": Member(flexible_network, 0.5),
    "randomised": Member(randomised_boosting, 3.0),
    "leaving": Member(leaving, 1.5),
    "boosting": Member(boosting, 1.0),
    "logit": Member(horizon_logits, 0.5),
    "shared_logit": Member(shared_logit, 0.5),
}
"""The slowest come first, so that no core waits long at the end."""


def probe(sample: Sample, effort: Effort) -> Effort:
    """The greedy settings, and the rounds, with which boosting does best on held-out firms."""
    try:
        fold = sample.splitter.holdout((sample.target > 0).astype(int), effort.seed)
    except TooLittleData:
        return effort
    efforts = [replace(effort, restraint=restraint) for restraint in range(len(_RESTRAINTS))]
    tried = run_tasks([partial(_stopped_early, sample, fold, one) for one in efforts])
    return min(tried, key=itemgetter(0))[1]


def _stopped_early(sample: Sample, fold: Fold, effort: Effort) -> tuple[float, Effort]:
    lightgbm = load_booster("lightgbm")
    X, target = sample.X[:, sample.columns(*_GREEDY_VIEWS)], sample.target
    start = yearly_log_odds(target, sample.splitter.times)
    train, check = (lightgbm.Dataset(X[x], target[x], init_score=start[x]) for x in fold)
    booster = lightgbm.train(
        _BOOSTING | _GREEDY | _RESTRAINTS[effort.restraint] | {"seed": effort.seed},
        train,
        _MOST_ROUNDS,
        valid_sets=[check],
        callbacks=[lightgbm.early_stopping(50, verbose=False)],
    )
    # Log loss turns before the ranking does, and the final fit has a quarter more rows.
    rounds = int(np.clip(2 * booster.best_iteration, _FEWEST_ROUNDS, _MOST_ROUNDS))
    return booster.best_score["valid_0"]["cross_entropy"], replace(effort, rounds=rounds)


def _randomised(scaled: Floats, target: Floats, times: Integers | None, effort: Effort) -> Trees:
    """Splits fall at random on the normal scale, so that many land in the tails."""
    steps = np.round(scaled * _STEPS_PER_SIGMA) + _MIDDLE_STEP
    trees = _boosted(steps, target, times, _RANDOMISED, effort)
    between_steps = (np.floor(trees.threshold) + 0.5 - _MIDDLE_STEP) / _STEPS_PER_SIGMA
    return replace(trees, threshold=between_steps)


def _boosted(
    X: Floats, target: Floats, times: Integers | None, settings: dict[str, Any], effort: Effort
) -> Trees:
    lightgbm = load_booster("lightgbm")
    start = yearly_log_odds(target, times if effort.year_offsets else None)
    rows = lightgbm.Dataset(X, target, init_score=start)
    booster = lightgbm.train(_BOOSTING | settings | {"seed": effort.seed}, rows, effort.rounds)
    return replace(from_lightgbm(booster), bias=float(logit(target.mean())))


def _scaled(sample: Sample, *views: str) -> tuple[tuple[Part, ...], Floats]:
    """The steps that give those columns on the normal scale, and the sample after them."""
    columns = sample.columns(*views)
    return (sample.rescale, Select(columns)), sample.scaled[:, columns]


def _for_all(sample: Sample, scorer: Part) -> list[Part]:
    return [scorer] * sample.labels.shape[1]
