"""Each firm's latest statement, with its status and its forecast."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.forecasting.flags import flags_of
from forewarn.forecasting.model import Model, pd_column
from forewarn.forecasting.predictions import is_sufficient
from forewarn.indicators.formulas import Calculator
from forewarn.learners.arrays import Flags
from forewarn.panel.history import ABSENT, Rows
from forewarn.panel.panel import Panel
from forewarn.panel.timeline import NEVER

STATUSES = ("triggered", "forecast", "event", "insufficient", "stale")
_KEYS = ("row", "firm", "name", "year", "period_end")


def watchlist(model: Model, calculator: Calculator) -> pl.DataFrame:
    """`firm, name, year` (or `row`), `status`, the PDs, `grade, rank, alert`, and then:

    - `industry`, where it is known;
    - on a panel, `pd_before` and `grade_before`, from this model on the statement of a year
      earlier, and `move`: `new` (an alert or triggered, and neither a year ago), `cleared` (the
      reverse), else `worse`, `better` or `same` by grade, or null with nothing to compare;
    - `flags`: those of `forewarn.forecasting.flags.FLAGS` that apply, parted by ", ", or null.
    """
    panel = calculator.panel
    rows, sufficient = panel.history.latest(), is_sufficient(model, calculator)
    status = statuses(panel, sufficient)[rows]
    listed = described(panel, rows)
    if panel.is_cross_section:
        listed = listed.hstack(forecasts_of(model, calculator, rows, status))
    else:
        listed = listed.hstack(_with_moves(model, calculator, rows, status, sufficient))
    listed = listed.with_columns(flags=flags_of(model, calculator, rows, status))
    return ranked(listed, [pd_column(horizon) for horizon in model.horizons])


def with_held_out_pds(listed: pl.DataFrame, model: Model, tested: pl.DataFrame) -> pl.DataFrame:
    """A cross-section's watchlist with each row's PD from the fold that never trained on it."""
    held_out = tested.filter(pl.col("method") == model.provenance.method).select(
        "row", "pd", "alert"
    )
    held_out = held_out.join(listed.filter(pl.col("status") == "forecast"), on="row", how="semi")
    held_out = held_out.with_columns(
        grade=model.grades(held_out.select("pd").to_numpy()).astype(np.int8)
    )
    return ranked(listed.update(held_out, on="row").with_columns(position="row"), ["pd"])


def statuses(panel: Panel, sufficient: Flags) -> NDArray[np.str_]:
    """Each row's status, if it is its firm's latest."""
    timeline = panel.timeline
    happened = timeline.in_event
    if panel.outcomes.events is not None:
        restored = panel.rows["firm"].is_in(timeline.restored_firms).to_numpy()
        happened = (happened | (timeline.years_to_event != NEVER)) & ~restored
    tests = [happened, is_stale(panel), timeline.triggered, ~sufficient]
    return np.select(tests, ["event", "stale", "triggered", "insufficient"], "forecast")


def past_statuses(panel: Panel, sufficient: Flags) -> NDArray[np.str_]:
    """Each row's status when it was new."""
    tests = [panel.timeline.in_event, panel.timeline.triggered, ~sufficient]
    return np.select(tests, ["event", "triggered", "insufficient"], "forecast")


def is_stale(panel: Panel) -> Flags:
    if panel.is_cross_section:
        return np.zeros(len(panel.rows), dtype=bool)
    return panel.years < panel.last_reported_year - 1


def described(panel: Panel, rows: Rows) -> pl.DataFrame:
    """The keys, name and industry of `rows`, with their `position` in the panel."""
    table = panel.keys()[rows].with_columns(position=rows)
    if "firm" not in panel.rows.columns:
        return table
    table = table.with_columns(panel.rows["firm"].gather(rows))
    table = table.join(panel.statements.firms, on="firm", how="left", maintain_order="left")
    if "name" not in table.columns:
        table = table.with_columns(name=pl.lit(None, pl.String))
    leading = [x for x in _KEYS if x in table.columns]
    return table.select(*leading, pl.col("^(position|industry)$"))


def ranked(listed: pl.DataFrame, pd_columns: list[str]) -> pl.DataFrame:
    """Triggered firms first, then forecasts from the riskiest, with the columns in their order."""
    order = [
        pl.col("status").cast(pl.Enum(STATUSES)),
        *(-pl.col(x) for x in pd_columns),
        "position",
    ]
    listed = listed.sort(order).with_columns(
        rank=pl.when(pl.col("status") == "forecast").then(pl.col(pd_columns[0]).cum_count())
    )
    keys = [x for x in _KEYS if x in listed.columns]
    leading = [*keys, "status", *pd_columns, "grade", "rank", "alert"]
    return listed.select(*leading, *listed.drop(*leading, "position").columns)


def forecasts_of(
    model: Model, calculator: Calculator, rows: Rows, status: NDArray[np.str_]
) -> pl.DataFrame:
    """Each row's `status`, and its PDs, `grade` and `alert` if that is `forecast`."""
    wanted = status == "forecast"
    pds = np.full((len(rows), len(model.horizons)), np.nan)
    pds[wanted] = model.pds(model.inputs.matrix(calculator, rows[wanted]))

    def small(numbers: np.ndarray) -> pl.Series:
        return pl.Series(np.where(wanted, numbers, np.nan), nan_to_null=True).cast(pl.Int8)

    table = {
        "status": pl.Series(status, dtype=pl.String),
        **{pd_column(horizon): pds[:, at] for at, horizon in enumerate(model.horizons)},
        "grade": small(model.grades(pds)),
        "alert": small(model.alerts(pds)[:, 0]),
    }
    return pl.DataFrame(table, nan_to_null=True)


def _with_moves(
    model: Model,
    calculator: Calculator,
    rows: Rows,
    status: NDArray[np.str_],
    sufficient: Flags,
) -> pl.DataFrame:
    """The forecasts of `rows`, beside those of the same firms a year earlier."""
    panel = calculator.panel
    earlier = panel.history.earlier(panel.history.per_year)[rows]
    is_current = np.isin(status, ["forecast", "triggered"])
    then = np.where(is_current & (earlier != ABSENT), past_statuses(panel, sufficient)[earlier], "")
    both = forecasts_of(model, calculator, np.append(rows, earlier), np.append(status, then))
    now, before = both.head(len(rows)), both.tail(len(rows))
    is_listed, was_listed = (
        x["status"].is_in(["triggered", "event"]) | x["alert"].eq_missing(1) for x in (now, before)
    )
    severity, earlier_severity = (
        x["grade"].clone().scatter((x["status"] == "triggered").arg_true(), 11)
        for x in (now, before)
    )
    tests = {
        "new": is_listed & ~was_listed & pl.Series(is_current),
        "cleared": ~is_listed & was_listed,
        "worse": severity > earlier_severity,
        "better": severity < earlier_severity,
        "same": severity == earlier_severity,
    }
    return now.with_columns(
        pd_before=before[pd_column(model.horizons[0])],
        grade_before=before["grade"],
        move=pl.coalesce(pl.when(test).then(pl.lit(move)) for move, test in tests.items()),
    )
