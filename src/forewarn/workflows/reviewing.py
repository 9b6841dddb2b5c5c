"""A model's view of a file: the watchlist, and what a holder and a returning reader add to it."""

from pathlib import Path

import polars as pl

from forewarn.errors import InputError
from forewarn.forecasting.mismatch import check_match
from forewarn.forecasting.model import Model
from forewarn.forecasting.model_file import load
from forewarn.forecasting.portfolio import Holdings, holdings_of
from forewarn.forecasting.previous import Moves, moves_since
from forewarn.forecasting.review import Review
from forewarn.forecasting.watchlist import watchlist, with_held_out_pds
from forewarn.notes import Note, info
from forewarn.panel.panel import Panel
from forewarn.reading.codes import match_codes
from forewarn.reading.options import ReadOptions
from forewarn.reading.sources import Source
from forewarn.reports.tables import read_as_text
lazy from forewarn.reading.portfolio import read_portfolio

_WATCHLIST_COLUMNS = {"firm", "name", "status", "grade", "alert"}


def review(
    model: Model,
    panel: Panel,
    *,
    portfolio: Source | None = None,
    previous: str | Path | None = None,
    allow_mismatch: bool = False,
    tested: pl.DataFrame | None = None,
    loss_rate: float | None = None,
    encoding: str | None = None,
) -> Review:
    """Rank the panel's firms.

    `portfolio` is a table of firm, exposure and perhaps loss rate, in `encoding`; `loss_rate`
    stands in where it has none. `previous` is an earlier run's folder, or a watchlist as CSV.
    `tested` is a backtest's predictions: a cross-section then takes its PDs from those folds.
    """
    calculator = model.calculator(panel)
    notes = check_match(model, calculator, allow_mismatch)
    listed = watchlist(model, calculator)
    held_out = tested is not None and panel.is_cross_section
    if tested is not None and held_out:
        listed = with_held_out_pds(listed, model, tested)
        notes.append(_held_out_note())
    holdings: Holdings | None = None
    moves: Moves | None = None
    if previous is not None:
        moves = moves_since(*read_previous(previous, panel), listed, model, panel)
        notes += moves.notes
    if portfolio is not None:
        held = read_holdings(portfolio, panel, encoding)
        holdings = holdings_of(held, listed, model.horizons[0], loss_rate)
        amounts = holdings.positions.select("firm", "exposure", "expected_loss")
        listed = listed.join(amounts, on="firm", how="left", maintain_order="left")
        notes += holdings.notes
    return Review(model, panel, calculator, listed, tuple(notes), holdings, moves, held_out)


def read_holdings(portfolio: Source, panel: Panel, encoding: str | None = None) -> pl.DataFrame:
    """`run` can call this and `read_previous` first, so that a bad file fails before the fit."""
    return read_portfolio(portfolio, ReadOptions(encoding=encoding), _firms(panel, "--portfolio"))


def read_previous(previous: str | Path, panel: Panel) -> tuple[pl.DataFrame, Model | None]:
    """An earlier watchlist with the panel's spelling of codes, and its model if a folder has it."""
    firms, previous = _firms(panel, "--previous"), Path(previous)
    file = previous / "watchlist.csv" if previous.is_dir() else previous
    if not file.is_file():
        raise InputError(f"There is no {file}. --previous is the folder that `run` wrote.")
    try:
        table = read_as_text(file).with_columns(
            pl.col(r"^(pd|pd_\d+y)$").cast(pl.Float64),
            pl.col("^(year|grade|alert)$").cast(pl.Int32),
        )
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{file} is not a watchlist as forewarn wrote it ({cause}).") from error
    if lacking := _WATCHLIST_COLUMNS - set(table.columns):
        raise InputError(f"{file} is not a watchlist of forecasts: it has no {min(lacking)}.")
    table = table.with_columns(match_codes(table["firm"], firms))
    if table["firm"].is_duplicated().any():
        raise InputError(f"{file} lists a firm more than once, so it can't be compared.")
    saved = previous / "model.forewarn"
    # A cross-section's run lists held-out PDs, which are not those of the model beside them.
    return table, load(saved) if saved.is_file() and "row" not in table.columns else None


def _firms(panel: Panel, option: str) -> pl.Series:
    if "firm" not in panel.rows.columns:
        raise InputError(f"{option} needs the firms' codes. Name their column with --firm-column.")
    firms = panel.rows["firm"]
    if panel.is_cross_section and firms.drop_nulls().is_duplicated().any():
        raise InputError(
            f"{option} needs one row a firm, or else their periods (--period-column), and "
            f"{firms.filter(firms.is_duplicated()).drop_nulls()[0]} has several."
        )
    return firms


def _held_out_note() -> Note:
    return info(
        "Each row's PD is from the fold of the backtest that never saw it. The reasons are the "
        "final model's, which did; the gap between the two is shown as a step of its own."
    )
