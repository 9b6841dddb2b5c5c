"""Forecasts beside what came of them: the table that every metric and test reads.

It has a line for each method, horizon and row: `method`, `horizon`, `pd`, `alert`, `outcome`,
`position` (the row), `cluster` (its firm), `cohort` (its year or fold), and `loss`,
`years_to_event` and `event_year`, which may be null.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from forewarn.evaluation.metrics import Forecasts
from forewarn.indicators.catalogue import FORMULAS
from forewarn.indicators.formulas import Calculator
from forewarn.panel.grouping import groups
from forewarn.panel.panel import UNKNOWN, Panel
from forewarn.panel.timeline import NEVER


def with_outcomes(lines: pl.DataFrame, panel: Panel) -> pl.DataFrame:
    """Add to predictions what came of each row, and what it is grouped by."""
    rows, horizons = lines["position"].to_numpy(), lines["horizon"].to_numpy()
    outcome = np.full(len(rows), UNKNOWN, dtype=np.int8)
    for horizon in np.unique(horizons):
        outcome = np.where(horizons == horizon, panel.labels(int(horizon))[rows], outcome)
    loss = Calculator(panel, FORMULAS | {"lost": "first(net_income, roa) < 0"})["lost"]
    cohort = next((x for x in ("year", "fold") if x in lines.columns), None)
    return lines.with_columns(
        outcome=pl.Series(outcome).replace(UNKNOWN, None),
        cluster=groups(panel)[rows],
        cohort=pl.col(cohort) if cohort else pl.lit(0),
        loss=pl.Series(loss[rows], nan_to_null=True).cast(pl.Boolean),
        years_to_event=pl.Series(panel.timeline.years_to_event[rows]).replace(NEVER, None),
        event_year=pl.Series(panel.timeline.event_year[rows]).replace(NEVER, None),
    )


def by_horizon(lines: pl.DataFrame) -> Iterator[tuple[int, pl.DataFrame]]:
    """The shortest first."""
    for (horizon,), table in sorted(lines.partition_by("horizon", as_dict=True).items()):
        yield horizon, table


def shared_by_all(table: pl.DataFrame) -> pl.DataFrame:
    """Of one horizon's lines, those of the rows that every method forecast."""
    return table.filter(pl.len().over("position") == table["method"].n_unique())


def as_forecasts(table: pl.DataFrame, score: str = "pd") -> Forecasts:
    return Forecasts(*(table[x].to_numpy() for x in (score, "alert", "outcome", "cohort")))


def first_warnings(table: pl.DataFrame) -> pl.DataFrame:
    """For each event within the horizon, how many `years` ahead its first alert came, or 0."""
    ahead = pl.col("years_to_event")
    events = table.filter(pl.col("outcome") == 1).group_by("cluster", "event_year")
    return events.agg(years=(ahead * pl.col("alert")).max()).sort("cluster", "event_year")
