"""The small language in which indicators are written, and which model files store.

A formula is arithmetic, `<`, `>` and the functions of `Calculator`. It is parsed, never executed.
A missing input gives a missing result, and no function looks at a later row.
"""

import ast
from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.panel.history import Rows, at
from forewarn.panel.panel import Panel
from forewarn.reading.tables import Statements

Values = NDArray[np.float64]

WORST = 1000.0
"""Ratios stay within plus and minus this, and take it where the denominator is not positive."""

_OPERATORS: dict[type, Callable[[Values, Values], Values]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Lt: lambda a, b: np.heaviside(b - a, 0),
    ast.Gt: lambda a, b: np.heaviside(a - b, 0),
}


@cache
def _parsed(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


def _names(formula: str) -> set[str]:
    return {node.id for node in ast.walk(_parsed(formula)) if isinstance(node, ast.Name)}


def needed_formulas(names: Iterable[str], formulas: Mapping[str, str]) -> dict[str, str]:
    """The formulas of `names` and of all that they refer to."""
    needed: dict[str, str] = {}
    queue = list(names)
    for name in queue:
        if name in formulas and name not in needed:
            needed[name] = formulas[name]
            queue += _names(formulas[name])
    return dict(sorted(needed.items()))


def mentioned_names(formulas: Mapping[str, str]) -> set[str]:
    return set().union(*map(_names, formulas.values()))


def check_formulas(formulas: Mapping[str, str]) -> None:
    """Raise if a formula is not in this language."""
    calculator = Calculator(Panel(Statements(pl.DataFrame({"firm": [""]}))), formulas)
    for name in formulas:
        calculator[name]


class Calculator:
    """Evaluates formulas on every row of a panel, each once."""

    def __init__(
        self,
        panel: Panel,
        formulas: Mapping[str, str],
        market_total: Callable[[str], Values] | None = None,
    ) -> None:
        self.panel, self._formulas, self._market_total = panel, formulas, market_total
        self._values: dict[str, Values] = {}
        self._given: dict[str, Values] = {}
        self._earlier: dict[int, Rows] = {}
        self._missing = np.full(len(panel.rows), np.nan)

    def __getitem__(self, name: str) -> Values:
        if name not in self._formulas:
            return self.given(name)
        if (values := self._values.get(name)) is None:
            with np.errstate(all="ignore"):
                result = self._evaluate(_parsed(self._formulas[name]))
            values = self._values[name] = np.where(np.isfinite(result), result, self._missing)
        return values

    def forget(self) -> None:
        """Free the memory of the values so far. Any that is asked for again is computed again."""
        self._values = {}

    def given(self, item: str) -> Values:
        if item not in self.panel.statements.items:
            return self._missing
        if item not in self._given:
            self._given[item] = self.panel.rows[item].to_numpy().astype(np.float64, copy=False)
        return self._given[item]

    def earlier(self, values: Values, periods: int) -> Values:
        if periods not in self._earlier:
            self._earlier[periods] = self.panel.history.earlier(periods)
        return at(values, self._earlier[periods]) if periods else values

    def years_ago(self, values: Values, years: int = 1) -> Values:
        return self.earlier(values, years * self.panel.history.per_year)

    def _evaluate(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() as number):
                return np.float64(number)
            case ast.Name("WORST"):
                return np.float64(WORST)
            case ast.Name(name):
                return self[name]
            case ast.UnaryOp(ast.USub(), operand):
                return -self._evaluate(operand)
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                result = _OPERATORS[type(operator)](self._evaluate(left), self._evaluate(right))
                return np.where(np.isinf(result), np.nan, result)
            case ast.Call(ast.Name("given"), [ast.Name(item)]):
                return self.given(item)
            case ast.Call(ast.Name("market_total"), [ast.Name(name)]):
                return self._market_total(name) if self._market_total else self._own_total(name)
            case ast.Call(ast.Name(function), arguments) if function in _FUNCTIONS:
                return _FUNCTIONS[function](self, *map(self._evaluate, arguments))
        raise ValueError(f"not a formula: {ast.unparse(node)}")

    def _own_total(self, name: str) -> Values:
        _, period = np.unique(self.panel.history.period, return_inverse=True)
        return np.bincount(period, np.nan_to_num(self[name])).astype(np.float64)[period]

    def recent(self, values: Values, years: float) -> Values:
        """`(years, rows)`: this year's value and those before, all missing if this year's is."""
        stacked = np.stack([self.years_ago(values, ago) for ago in range(int(years))])
        return np.where(np.isnan(values), np.nan, stacked)


def _ratio(top: Values, bottom: Values) -> Values:
    """Without a positive denominator, only the numerator's sign is left to go by."""
    # The absolute value, since dividing by a negative zero would reverse that sign.
    return (top / np.abs(np.maximum(bottom, 0))).clip(-WORST, WORST)


def _mean(recent: Values) -> Values:
    return np.nansum(recent, axis=0) / (~np.isnan(recent)).sum(axis=0)


def _spread(recent: Values) -> Values:
    enough = (~np.isnan(recent)).sum(axis=0) > 1
    return np.where(enough, np.sqrt(_mean((recent - _mean(recent)) ** 2)), np.nan)


def _events_so_far(calculator: Calculator) -> Values:
    outcomes = calculator.panel.outcomes
    counted = calculator.panel.timeline.past_events.astype(np.float64)
    return counted if outcomes.exist and outcomes.label_horizon is None else counted * np.nan


_FUNCTIONS: dict[str, Callable[..., Values]] = {
    "abs": lambda _, x: np.abs(x),
    "log": lambda _, x: np.log(np.where(x > 0, x, np.nan)),
    "max": lambda _, x, y: np.maximum(x, y),
    "zero": lambda _, x: np.nan_to_num(x),
    "first": lambda _, *options: reduce(lambda x, y: np.where(np.isnan(x), y, x), options),
    "where": lambda _, test, yes, no: np.where(np.isnan(test), np.nan, np.where(test, yes, no)),
    "ratio": lambda _, top, bottom: _ratio(top, bottom),
    "lag": lambda rows, x: rows.years_ago(x),
    # Over the size of the base, so that a deepening loss is a fall.
    "growth": lambda rows, x: _ratio(x - rows.years_ago(x), np.abs(rows.years_ago(x))),
    "index": lambda rows, x: _ratio(x, rows.years_ago(x)),
    "mean": lambda rows, x, years: _mean(rows.recent(x, years)),
    "spread": lambda rows, x, years: _spread(rows.recent(x, years)),
    "lowest": lambda rows, x, years: np.fmin.reduce(rows.recent(x, years)),
    "highest": lambda rows, x, years: np.fmax.reduce(rows.recent(x, years)),
    "events_so_far": _events_so_far,
}
