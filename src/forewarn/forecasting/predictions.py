"""A model's forecasts for a panel's rows."""

import numpy as np
import polars as pl

from forewarn.forecasting.model import Model
from forewarn.indicators.formulas import Calculator
from forewarn.indicators.inputs import level_of
from forewarn.learners.arrays import Flags

_FEWEST_FIGURES = 3
_SUFFICIENT_SHARE = 0.1


def predictions(model: Model, calculator: Calculator, wanted: Flags | None = None) -> pl.DataFrame:
    """A line for each horizon of each `wanted` row at risk, with the row's `position`."""
    scored = calculator.panel.timeline.at_risk & is_sufficient(model, calculator)
    rows = np.flatnonzero(scored if wanted is None else scored & wanted)
    pds = model.pds(model.inputs.matrix(calculator, rows))
    repeated = rows.repeat(len(model.horizons))
    return calculator.panel.keys()[repeated].with_columns(
        horizon=np.tile(model.horizons, len(rows)),
        method=pl.lit(model.provenance.method),
        pd=pds.ravel(),
        alert=model.alerts(pds).ravel().astype(np.int8),
        position=repeated,
    )


def is_sufficient(model: Model, calculator: Calculator) -> Flags:
    """False for a row that is all but blank, whose PD would be that of a typical firm."""
    statements, levels = calculator.panel.statements, model.inputs.levels
    columns = [*statements.items, *statements.own]
    if sum(not statements.rows[x].has_nulls() for x in columns) >= _FEWEST_FIGURES:
        return np.ones(len(statements.rows), dtype=bool)
    filled = statements.rows.select(pl.sum_horizontal(pl.col(x).is_not_null() for x in columns))
    has_figures = filled.to_series().to_numpy() >= _FEWEST_FIGURES
    if has_figures.all():
        return has_figures
    present = sum(~np.isnan(level_of(one, calculator)) for one in levels)
    return has_figures | (present / len(levels) >= _SUFFICIENT_SHARE)
