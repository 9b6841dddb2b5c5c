"""A model's inputs: which views of which indicators, and how to compute them for any panel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.indicators.formulas import Calculator, Values
from forewarn.indicators.peers import PeerTables
from forewarn.panel.history import ABSENT, Rows
from forewarn.panel.panel import Panel

View = Literal["level", "change", "two-year change", "rank", "category"]
_OWN = "own:"
_LARGEST = 1e30
_CELLS_AT_ONCE = 1 << 20
_INPUTS_IN_A_CACHE_LINE = 16
_YEARS_SPANNED = {"change": 1, "two-year change": 2}


@dataclass(frozen=True)
class Input:
    indicator: str
    view: View = "level"
    own: bool = False
    """The indicator is one of the user's columns, not a formula."""
    category: str = ""

    @property
    def key(self) -> str:
        """The indicator's name in the peer tables, where a user's header can't clash with ours."""
        return _OWN + self.indicator if self.own else self.indicator

    @property
    def years(self) -> int:
        """How far back a change looks, and 0 for any other view."""
        return _YEARS_SPANNED.get(self.view, 0)


@dataclass(frozen=True)
class InputSet:
    inputs: tuple[Input, ...]
    formulas: Mapping[str, str]
    peers: PeerTables
    window: int = 1
    fill: Literal["none", "firm-mean"] = "none"

    @cached_property
    def levels(self) -> tuple[Input, ...]:
        """The inputs that the others are views of. A text column has one for each category."""
        return tuple(one for one in self.inputs if one.view in ("level", "category"))

    def calculator(self, panel: Panel) -> Calculator:
        moments = panel.history.moments
        return Calculator(panel, self.formulas, lambda name: self.peers.total(name, moments))

    def matrix(self, calculator: Calculator, rows: Rows) -> NDArray[np.float32]:
        """`(rows, window x inputs)`, oldest period first. An absent period is all NaN."""
        history, count = calculator.panel.history, len(self.inputs)
        steps = [history.earlier(ago)[rows] for ago in range(self.window - 1, 0, -1)] + [rows]
        needed = np.concatenate(steps)
        X = np.empty((len(rows), self.window, count), dtype=np.float32)
        at_once = max(_CELLS_AT_ONCE // max(len(needed), 1), _INPUTS_IN_A_CACHE_LINE)
        for start in range(0, count, at_once):
            some = slice(start, start + at_once)
            values = self._values(self.inputs[some], calculator, needed).clip(-_LARGEST, _LARGEST)
            X[:, :, some] = values.reshape(len(values), self.window, len(rows)).T
        return X.reshape(len(rows), self.window * count)

    def columns(self) -> list[tuple[Input, int]]:
        """Each column of `matrix`: its input, and how many periods ago."""
        return [(one, ago) for ago in reversed(range(self.window)) for one in self.inputs]

    def _values(self, inputs: Sequence[Input], calculator: Calculator, rows: Rows) -> Values:
        """`(inputs, rows)`."""
        series = (unranked(one, calculator) for one in inputs)
        if self.fill == "firm-mean":
            series = (_filled_from_the_past(values, calculator) for values in series)
        values = np.array([whole[rows] for whole in series])
        values[:, rows == ABSENT] = np.nan
        if ranked := [line for line, one in enumerate(inputs) if one.view == "rank"]:
            keys, moments = [inputs[line].key for line in ranked], calculator.panel.history.moments
            values[ranked] = self.peers.ranks(keys, values[ranked], moments[rows])
        return values


def level_of(one: Input, calculator: Calculator) -> Values:
    if not one.own:
        return calculator[one.indicator]
    rows = calculator.panel.rows
    if one.indicator not in rows.columns:
        return np.full(len(rows), np.nan)
    column = rows[one.indicator]
    if one.view == "category":
        # A file whose categories happen all to be digits is read as numbers.
        category = pl.Series([one.category]).cast(column.dtype, strict=False)
        column = column.eq_missing(category).set(column.is_null(), None)
    values = column.cast(pl.Float64, strict=False).to_numpy()
    return np.where(np.isinf(values), np.nan, values)


def unranked(one: Input, calculator: Calculator) -> Values:
    """An input's values, with a rank left as the level that it ranks."""
    level = level_of(one, calculator)
    return level - calculator.years_ago(level, one.years) if one.years else level


def _filled_from_the_past(values: Values, calculator: Calculator) -> Values:
    history, missing = calculator.panel.history, np.isnan(values)
    if not missing.any():
        return values
    seen = history.running_total(1.0 - missing)
    with np.errstate(invalid="ignore"):
        return np.where(missing, history.running_total(np.nan_to_num(values)) / seen, values)
