"""What has moved since an earlier run, and whether the firm or the model moved it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.forecasting.mismatch import check_match
from forewarn.forecasting.model import Model, pd_column
from forewarn.forecasting.watchlist import forecasts_of
from forewarn.notes import Note, info, warning
from forewarn.panel.panel import Panel

MOVES = ("entered", "worse", "exited", "better", "added", "dropped", "same")
_NO_EFFECT = 1e-6


@dataclass(frozen=True)
class Moves:
    table: pl.DataFrame
    """Every firm of either run, in the order of `MOVES`, the riskiest first within each.

    `firm, name, move, cause`; `year, status, pd, grade, alert`, and the same with `_before`; then
    `firm_effect` and `model_effect`, which add up to the change in the PD's log-odds.

    A firm is on the list if it has an alert, is triggered or has had its event. `move` is `entered`
    or `exited` (the list), else `added` or `dropped` (the data, or its forecasts), else `worse`,
    `better` or `same` (its grade or status). `cause` is `firm` or `model`, whichever did more, and
    null where nothing moved or it can't be told.
    """
    horizon: int
    """Of the PDs compared: the shortest that both runs have."""
    notes: tuple[Note, ...] = ()

    @property
    def counts(self) -> dict[str, int]:
        return dict.fromkeys(MOVES, 0) | dict(self.table["move"].value_counts().rows())


def moves_since(
    earlier: pl.DataFrame,
    earlier_model: Model | None,
    listed: pl.DataFrame,
    model: Model,
    panel: Panel,
) -> Moves:
    """From the watchlist `earlier` to `listed`, which is `model`'s on `panel`."""
    horizon = next((h for h in model.horizons if pd_column(h) in earlier.columns), None)
    if horizon is None:
        raise InputError(
            f"The earlier run has no PD in common with this one, such as "
            f"{pd_column(model.horizons[0])}. Use the same --horizon in both."
        )
    before = _standing(earlier, horizon).rename(lambda x: x if x == "firm" else f"{x}_before")
    table = _standing(listed, horizon).join(before, on="firm", how="full", coalesce=True)
    table, notes = _with_effects(table, earlier_model, model, panel, horizon)
    table = table.with_columns(pl.coalesce("name", "name_before"), move=_move())
    compared = [x + y for x in ("year", "status", "pd", "grade", "alert") for y in ("_before", "")]
    table = table.sort(pl.col("move").cast(pl.Enum(MOVES)), -pl.col("pd"), "firm").select(
        "firm", "name", "move", _cause().alias("cause"), *compared, "firm_effect", "model_effect"
    )
    return Moves(table, horizon, tuple(notes))


def _standing(listed: pl.DataFrame, horizon: int) -> pl.DataFrame:
    year = pl.col("year") if "year" in listed.columns else pl.lit(None)
    return listed.select(
        "firm",
        "name",
        "status",
        pl.col("grade", "alert").cast(pl.Int8),
        year=year.cast(pl.Int32),
        pd=pl.col(pd_column(horizon)).cast(pl.Float64),
    )


def _move() -> pl.Expr:
    def severity(when: str) -> pl.Expr:
        """Grades, then the statuses that are worse than any. Null without a forecast."""
        beyond = pl.col(f"status{when}").replace_strict(
            {"triggered": 11, "event": 12}, default=None
        )
        return pl.coalesce(beyond, f"grade{when}")

    def on_list(when: str) -> pl.Expr:
        return ((severity(when) > 10) | (pl.col(f"alert{when}") == 1)).fill_null(False)

    now, before = severity(""), severity("_before")
    tests = {
        "entered": on_list("") & ~on_list("_before"),
        # A firm that stops reporting has not recovered.
        "dropped": now.is_null() & (before.is_not_null() | pl.col("status").is_null()),
        "exited": ~on_list("") & on_list("_before"),
        "added": before.is_null() & (now.is_not_null() | pl.col("status_before").is_null()),
        "worse": now > before,
        "better": now < before,
    }
    return pl.coalesce(
        *(pl.when(x).then(pl.lit(move)) for move, x in tests.items()), pl.lit("same")
    )


def _cause() -> pl.Expr:
    firm, model = pl.col("firm_effect"), pl.col("model_effect")
    way = pl.when(pl.col("move").is_in(["entered", "worse"])).then(1).otherwise(-1)
    return (
        pl.when(pl.col("move").is_in(["same", "added", "dropped"]))
        .then(None)
        .when(pl.col("status") != pl.col("status_before"))
        .then(pl.lit("firm"))
        .when(way * firm > pl.max_horizontal(way * model, _NO_EFFECT))
        .then(pl.lit("firm"))
        # With neither effect that way, it is the model's alert threshold that moved.
        .when(firm.is_not_null())
        .then(pl.lit("model"))
    )


def _with_effects(
    table: pl.DataFrame, earlier_model: Model | None, model: Model, panel: Panel, horizon: int
) -> tuple[pl.DataFrame, list[Note]]:
    """Split each change at a PD in between, where only one of the firm and the model is new."""
    between = _log_odds("between")
    first, second = between - _log_odds("pd_before"), _log_odds("pd") - between
    if earlier_model and _can_score(earlier_model, panel, horizon):
        pds = _pds(earlier_model, panel, horizon, panel.history.latest()).drop("year", strict=False)
        table = table.join(pds, on="firm", how="left").with_columns(
            firm_effect=first, model_effect=second
        )
        return _both_or_neither(table), []
    if panel.is_cross_section or panel.is_quarterly:
        note = warning(
            "Without an earlier model that can score this data, a change in a firm can't be told "
            "from a change of model."
        )
        unknown = pl.lit(None, pl.Float64)
        return table.with_columns(firm_effect=unknown, model_effect=unknown), [note]
    then = table.select("firm", year="year_before")
    rows = panel.keys().with_row_index().join(then, on=["firm", "year"])["index"].to_numpy()
    pds = _pds(model, panel, horizon, rows.astype(np.int64)).drop("year")
    table = table.join(pds, on="firm", how="left").with_columns(
        firm_effect=second, model_effect=first
    )
    note = info(
        "The earlier run has no model that can score this data, so this model rescored the "
        "earlier statements. A restated figure then counts as a change of model."
    )
    return _both_or_neither(table), [note]


def _both_or_neither(table: pl.DataFrame) -> pl.DataFrame:
    effects = pl.col("firm_effect", "model_effect")
    return table.with_columns(pl.when(pl.all_horizontal(effects.is_not_null())).then(effects))


def _can_score(model: Model, panel: Panel, horizon: int) -> bool:
    try:
        check_match(model, model.calculator(panel))
    except InputError:
        return False
    return horizon in model.horizons


def _pds(model: Model, panel: Panel, horizon: int, rows: np.ndarray) -> pl.DataFrame:
    forecasts = forecasts_of(model, model.calculator(panel), rows, np.full(len(rows), "forecast"))
    keys = panel.rows.select(pl.col("^(firm|year)$"))[rows]
    return keys.with_columns(between=forecasts[pd_column(horizon)])


def _log_odds(column: str) -> pl.Expr:
    return pl.col(column).log() - (-pl.col(column)).log1p()
