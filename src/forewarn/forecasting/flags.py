"""Why a line of the watchlist should be read with care."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.forecasting.model import Model
from forewarn.indicators.catalogue import CLASSIC_SCORES, FORMULAS
from forewarn.indicators.formulas import Calculator
from forewarn.indicators.inputs import level_of
from forewarn.learners.arrays import Flags, Integers
from forewarn.panel.panel import Panel

FLAGS = {
    "late": "Most firms have reported a later year",
    "thin": "Under half of the model's indicators are there",
    "unusual": "Far outside the data that the model learned from",
    "suspect": "Beneish's M-score says that the statements may be dressed up",
    "undecidable": "The statements lack an item that the rule needs",
    "test_only": "Meets the financial test, but ChiNext had no ST mark before 2020",
}
_THIN_BELOW = 0.5
_UNUSUAL_SHARE = 0.2
_CHINEXT = r"^\D*30[0-2]\d{3}(\D|$)"
_CHINEXT_MARKED_FROM = 2020


def flags_of(
    model: Model, calculator: Calculator, rows: Integers, status: NDArray[np.str_]
) -> pl.Series:
    """For each of `rows`, the names of its flags parted by commas, or null."""
    panel, forecast = calculator.panel, status == "forecast"
    thin, unusual = _thin_and_unusual(model, calculator, rows)
    beneish = Calculator(panel, FORMULAS)["beneish"][rows]
    raised = {
        "thin": forecast & thin,
        "unusual": forecast & unusual,
        "suspect": CLASSIC_SCORES["beneish"].zones(beneish) == "distress",
    }
    if not panel.is_cross_section:
        raised |= {
            "late": panel.years[rows] < panel.last_reported_year,
            "undecidable": panel.timeline.undecidable[rows],
            "test_only": (status == "triggered") & _had_no_mark(panel, rows),
        }
    is_current = ~np.isin(status, ["stale", "event"])
    names = names_raised({name: raised[name] & is_current for name in FLAGS if name in raised})
    return names.replace("", None).alias("flags")


def names_raised(flags: Mapping[str, Flags]) -> pl.Series:
    """For each row, the names of the flags that are true, parted by commas."""
    names = [pl.when(pl.Series(raised)).then(pl.lit(name)) for name, raised in flags.items()]
    return pl.select(pl.concat_str(names, separator=", ", ignore_nulls=True)).to_series()


def _thin_and_unusual(model: Model, calculator: Calculator, rows: Integers) -> tuple[Flags, Flags]:
    """An unusual firm has a fifth of its indicators beyond the outer 0.5% of every year's peers."""
    peers = model.inputs.peers
    levels = [one for one in model.inputs.inputs if one.view == "level"]
    if not levels:
        return np.zeros(len(rows), dtype=bool), np.zeros(len(rows), dtype=bool)
    values = np.column_stack([level_of(one, calculator)[rows] for one in levels])
    tables = peers.quantiles[peers.lines_of([one.key for one in levels])]
    lowest, highest = (
        np.fmin.reduce(tables[..., 0], axis=1),
        np.fmax.reduce(tables[..., -1], axis=1),
    )
    present = (~np.isnan(values)).sum(axis=1)
    beyond = ((values < lowest) | (values > highest)).sum(axis=1)
    return present < _THIN_BELOW * len(levels), beyond >= np.maximum(_UNUSUAL_SHARE * present, 1)


def _had_no_mark(panel: Panel, rows: Integers) -> Flags:
    on_chinext = panel.rows["firm"].gather(rows).str.contains(_CHINEXT).to_numpy()
    return on_chinext & (panel.years[rows] < _CHINEXT_MARKED_FROM)
