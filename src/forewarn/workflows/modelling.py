"""Fitting and backtesting, with the options that users give."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from forewarn.errors import InputError
from forewarn.evaluation.backtest import Backtest, Schedule, baselines_for
from forewarn.evaluation.trials import plan_trials
from forewarn.forecasting.alerts import AlertPolicy
from forewarn.forecasting.fitting import FitSettings, fit_model
from forewarn.forecasting.methods import Method, resolve_methods
from forewarn.forecasting.model import Model
from forewarn.panel.panel import Panel
from forewarn.tasks.parallel import run_tasks, workers

_MOST_ROWS_FOR_THREADS = 50_000


def fit(
    panel: Panel,
    method: Any = "auto",
    *,
    origin: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Model:
    """Fit a method, by name or as a scikit-learn classifier, on what was known at `origin`.

    `settings` are those of `fit_settings`. The origin is by default the latest fiscal year
    that most firms have reached.
    """
    chosen, *others = resolve_methods(method, seed)
    if others:
        raise InputError("A model has one method. `backtest` compares several.")
    with workers(jobs, scheduler, brief=_is_brief(panel, [chosen])):
        return fit_model(panel, chosen, fit_settings(**settings), origin)


def backtest(
    panel: Panel,
    methods: Any = "auto",
    *,
    origins: Sequence[int] | None = None,
    folds: int | None = None,
    baselines: bool = True,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Backtest:
    """Refit at each origin (or without each fold) and forecast the rest, beside dumb baselines."""
    schedule = _scheduled(panel, methods, origins, folds, baselines, seed, **settings)
    with workers(jobs, scheduler, brief=_is_brief(panel, schedule.methods)):
        return schedule.collected(run_tasks(schedule.tasks, "Backtesting"))


def backtest_and_fit(
    panel: Panel,
    methods: Any,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> tuple[Backtest, Model]:
    """`backtest`, and `fit` of the first method, in one batch so that no core waits in between."""
    schedule = _scheduled(panel, methods, **options)
    final = partial(fit_model, panel, schedule.methods[0], schedule.settings)
    tasks: list[Callable[[], Any]] = [final, *schedule.tasks]
    with workers(jobs, scheduler, brief=_is_brief(panel, schedule.methods)):
        model, *results = run_tasks(tasks, "Backtesting and fitting")
    return schedule.collected(results), model


def _is_brief(panel: Panel, methods: Sequence[Method]) -> bool:
    # Where the user has started JAX, its threads would change the last digits.
    if "jax" in sys.modules and "forewarn.learners.nets.runtime" not in sys.modules:
        return False
    return len(panel.rows) <= _MOST_ROWS_FOR_THREADS and all(x.suits_threads for x in methods)


def _scheduled(
    panel: Panel,
    methods: Any,
    origins: Sequence[int] | None = None,
    folds: int | None = None,
    baselines: bool = True,
    seed: int = 0,
    **settings: Any,
) -> Schedule:
    chosen, fitting = resolve_methods(methods, seed), fit_settings(**settings)
    origins = None if origins is None else np.atleast_1d(origins).tolist()
    plan = plan_trials(panel, fitting.horizons, origins, folds, seed)
    extra = baselines_for(panel, chosen, seed) if baselines else []
    return Schedule(panel, chosen, extra, plan, fitting, seed)


def fit_settings(
    horizons: Sequence[int] | int | None = None,
    profile: str | None = None,
    budget: float | None = None,
    cost_ratio: float | None = None,
    base_rate: float | None = None,
) -> FitSettings:
    """Alerts follow a `profile`, a `budget` (a share of firms) or a `cost_ratio`, else best F2."""
    years = None if horizons is None else np.atleast_1d(horizons).tolist()
    return FitSettings(years, AlertPolicy(profile, budget, cost_ratio), base_rate)
