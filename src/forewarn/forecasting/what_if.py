"""Change the latest statement of one firm, or of all, and see what follows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.forecasting.explanations.players import indicator_of
from forewarn.forecasting.ledger import posted
from forewarn.forecasting.model import Model, pd_column
from forewarn.forecasting.predictions import is_sufficient
from forewarn.forecasting.shocks import Shock, read_shocks
from forewarn.forecasting.subjects import find_row
from forewarn.forecasting.watchlist import described, forecasts_of, is_stale, statuses
from forewarn.indicators.formulas import Calculator
from forewarn.indicators.inputs import level_of
from forewarn.learners.arrays import Floats
from forewarn.notes import Note, warning
from forewarn.panel.history import Rows
from forewarn.panel.panel import Panel

_COMPARED = {"before": pl.Float64, "after": pl.Float64}


@dataclass(frozen=True, repr=False)
class WhatIf:
    """For many firms, `before` and `after` are medians over those whose figure moved."""

    shocks: tuple[Shock, ...]
    firms: pl.DataFrame
    """The keys (`firm, name, year` or `row`), then `status`, each PD, `grade` and `alert`, each
    followed by its `_after`. The riskiest afterwards first, with the newly triggered on top."""
    items: pl.DataFrame
    """`item, before, after, linked`: what moved, and whether it only followed what was set."""
    indicators: pl.DataFrame
    """`indicator, own, before, after` for the model's indicators that moved."""
    panel: Panel
    """The changed statements (of the one firm, if one was named), to explain or review."""
    notes: tuple[Note, ...] = ()

    @property
    def grades(self) -> pl.DataFrame:
        """`grade, firms, firms_after`: how many firms are in each grade that has any."""
        before, after = (
            self.firms.select(grade=f"grade{when}")
            .drop_nulls()
            .group_by("grade")
            .len(f"firms{when}")
            for when in ("", "_after")
        )
        return before.join(after, on="grade", how="full", coalesce=True).fill_null(0).sort("grade")

    def __repr__(self) -> str:
        return f"<WhatIf: {', '.join(map(str, self.shocks))} for {len(self.firms):,} firms>"


def what_if(
    model: Model,
    panel: Panel,
    changes: Mapping[str, str | float],
    firm: str | None = None,
    *,
    row: int | None = None,
    linked: bool = True,
) -> WhatIf:
    """`changes` maps an item to a new value, or to a change such as `"-20%"`.

    Unless `linked` is false, the items that must move with it do, so that the accounts still add
    up. Peers stay as the model knows them, even when every firm is shocked.
    """
    shocks = read_shocks(changes, panel)
    rows, stale = panel.history.latest(), is_stale(panel)
    if one_firm := firm is not None or row is not None:
        rows = np.array([find_row(panel, firm, row)])
    keys, stale = described(panel, rows).drop("position"), stale[rows]
    if one_firm:
        panel = panel.where(panel.history.firm == panel.history.firm[rows[0]])
        rows = panel.history.latest()
    before = model.calculator(panel)
    now = _standing(model, before, rows, stale)
    kept = now["status"].is_in(["forecast", "triggered"]).to_numpy() | one_firm
    if not kept.any():
        raise InputError("No firm has a forecast to change.")
    rows, keys, stale, now = rows[kept], keys.filter(kept), stale[kept], now.filter(kept)
    changed, notes = posted(panel, rows, shocks, linked)
    after = model.calculator(changed)
    then = _standing(model, after, rows, stale)
    pairs = [x for name in now.columns for x in (now[name], then[name].alias(f"{name}_after"))]
    indicators = _moved_indicators(model, before, after, rows)
    if indicators.is_empty():
        notes.append(warning("This changes nothing that the model reads, so no PD moves."))
    return WhatIf(
        shocks,
        _riskiest_first(keys.hstack(pairs), pd_column(model.horizons[0])),
        _moved_items(panel, changed, rows, shocks),
        indicators,
        changed,
        tuple(notes),
    )


def _standing(model: Model, calculator: Calculator, rows: Rows, stale: np.ndarray) -> pl.DataFrame:
    """Staleness is given, since one firm's rows can't say what the others have reported."""
    status = statuses(calculator.panel, is_sufficient(model, calculator))[rows]
    status = np.where(stale & (status != "event"), "stale", status)
    return forecasts_of(model, calculator, rows, status)


def _riskiest_first(firms: pl.DataFrame, pd: str) -> pl.DataFrame:
    newly_triggered = (pl.col("status_after") == "triggered") & (pl.col("status") != "triggered")
    order = [newly_triggered, pl.col(f"{pd}_after"), pl.col(pd)]
    return firms.sort(order, descending=True, nulls_last=True, maintain_order=True)


def _moved_items(
    panel: Panel, changed: Panel, rows: Rows, shocks: tuple[Shock, ...]
) -> pl.DataFrame:
    named = [shock.item for shock in shocks]
    lines = []
    for item in dict.fromkeys([*named, *changed.statements.items]):
        if item in changed.rows.columns and changed.rows[item].dtype.is_numeric():
            before, after = (_column(x, item)[rows] for x in (panel, changed))
            if medians := _medians(before, after):
                lines.append((item, *medians, item not in named))
    schema = {"item": pl.String, **_COMPARED, "linked": pl.Boolean}
    return pl.DataFrame(lines, schema, orient="row")


def _column(panel: Panel, name: str) -> Floats:
    if name not in panel.rows.columns:
        return np.full(len(panel.rows), np.nan)
    return panel.rows[name].cast(pl.Float64).to_numpy()


def _moved_indicators(
    model: Model, before: Calculator, after: Calculator, rows: Rows
) -> pl.DataFrame:
    lines = [
        (indicator_of(one).name, one.own, *medians)
        for one in model.inputs.levels
        if (medians := _medians(level_of(one, before)[rows], level_of(one, after)[rows]))
    ]
    return pl.DataFrame(
        lines, {"indicator": pl.String, "own": pl.Boolean, **_COMPARED}, orient="row"
    )


def _medians(before: Floats, after: Floats) -> tuple[float | None, ...]:
    """Over the rows that moved; empty if none did."""
    moved = ~np.isclose(before, after, rtol=1e-9, atol=1e-12, equal_nan=True)
    known = [x[moved & ~np.isnan(x)] for x in (before, after)]
    return tuple(float(np.median(x)) if len(x) else None for x in known) if moved.any() else ()
