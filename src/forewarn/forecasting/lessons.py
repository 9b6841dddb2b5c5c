"""A panel as the arrays that learners take."""

from typing import Any

import numpy as np
from sklearn.base import clone

from forewarn.indicators.catalogue import CATALOGUE
from forewarn.indicators.formulas import Calculator
from forewarn.indicators.inputs import Input, InputSet
from forewarn.indicators.selection import is_further
from forewarn.learners.arrays import Floats
from forewarn.learners.base import Learner
from forewarn.learners.cross_fitting import Lesson
from forewarn.learners.scaling import fit_scaling
from forewarn.learners.splitting import Splitter
from forewarn.panel.grouping import canonical_order, groups
from forewarn.panel.panel import Panel

_WATCHED_NEXT_YEAR = (
    *("roa", "recurring_roa", "loss", "debt_to_assets", "revenue_growth"),
    *("market_leverage", "market_value_growth"),
)


def build_lesson(panel: Panel, inputs: InputSet, labels: dict[int, Any]) -> Lesson:
    order = canonical_order(panel)
    order = order[panel.timeline.at_risk[order]]
    calculator = inputs.calculator(panel)
    X = inputs.matrix(calculator, order)
    labels = {horizon: y[order] for horizon, y in labels.items()}
    gaps = {horizon: panel.years_until_known(horizon) for horizon in labels}
    if panel.is_cross_section:
        return Lesson(X, labels, Splitter(groups(panel)[order]), gaps)
    years = panel.years[order]
    unlabelled = np.all([y < 0 for y in labels.values()], axis=0)
    latest = np.flatnonzero(unlabelled & (years >= panel.last_reported_year))
    return Lesson(
        X,
        labels,
        Splitter(groups(panel)[order], years),
        gaps,
        latest,
        _futures(inputs, calculator)[order],
    )


def told_of_columns(learner: Learner, inputs: InputSet) -> Learner:
    """A copy of `learner` with those of its fields set that describe the columns."""
    columns = inputs.columns()
    returns = (Input("market_free_return"), 0)
    known = {
        "window": inputs.window,
        "return_column": columns.index(returns) if returns in columns else -1,
        "directions": tuple(0 if x.own else CATALOGUE[x.indicator].risk for x, _ in columns),
        "views": tuple(_view_of(one) for one, _ in columns),
    }
    wanted = known.keys() & learner.get_params().keys()
    return clone(learner).set_params(**{name: known[name] for name in wanted})


def _view_of(one: Input) -> str:
    return "further" if one.view == "level" and is_further(one) else one.view


def _futures(inputs: InputSet, calculator: Calculator) -> Floats:
    """What each row's firm shows a year on, and whether it has left by then."""
    panel = calculator.panel
    watched = [calculator[name] for name in _WATCHED_NEXT_YEAR if Input(name) in inputs.inputs]
    now = np.column_stack([*watched, np.zeros(len(panel.rows))])
    now = np.where(np.isnan(now), np.nan, fit_scaling(now, "normal")(now))
    before = panel.history.earlier(panel.history.per_year)
    futures = np.full(now.shape, np.nan, dtype=np.float32)
    futures[panel.years < panel.last_reported_year, -1] = 1
    futures[before[before >= 0]] = now[before >= 0]
    return futures
