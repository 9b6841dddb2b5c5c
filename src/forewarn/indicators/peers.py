"""Tables of the market by period, kept in a model so that no PD depends on who else is scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from forewarn.indicators.formulas import Values
from forewarn.interpolation import interpolate
from forewarn.panel.history import History, Rows

SHARES = np.array(
    [0.005, *np.arange(1, 5) / 100, *np.arange(1, 20) / 20, *np.arange(96, 100) / 100, 0.995]
)
_MEDIAN = len(SHARES) // 2
_FEWEST_PEERS = 10


@dataclass(frozen=True)
class PeerTables:
    names: tuple[str, ...]
    periods: Values
    quantiles: Values
    """`(names, periods, SHARES)`. A period with few values repeats the one before."""
    totals: Values

    @classmethod
    def of(cls, values: Mapping[str, Values], history: History) -> Self:
        moments = history.moments
        periods = np.unique(moments)
        members = [np.flatnonzero(moments == period) for period in periods]
        quantiles = np.full((len(values), len(periods), len(SHARES)), np.nan)
        totals = np.full(quantiles.shape[:2], np.nan)
        for name, column in enumerate(values.values()):
            most = 0
            for period, rows in enumerate(members):
                present = np.sort(column[rows])
                present = present[: np.searchsorted(present, np.nan)]
                # The first few filers of a new period are not the market.
                if len(present) >= max(_FEWEST_PEERS, most // 4):
                    positions = SHARES * (len(present) - 1)
                    ranks = np.arange(len(present))
                    quantiles[name, period:] = np.interp(positions, ranks, present)
                    totals[name, period:] = present.sum()
                most = len(present)
        return cls(tuple(values), periods, quantiles, totals)

    def ranks(self, names: Sequence[str], values: Values, moments: Values) -> Values:
        """`(names, rows)`: the share of the period's firms with a lower value, and half of ties."""
        ranks, lines, used = np.empty(values.shape), self.lines_of(names), self._table_of(moments)
        for period in np.unique(used):
            tables, rows = self.quantiles[lines, period], np.flatnonzero(used == period)
            shares, own = np.broadcast_to(SHARES, tables.shape), values.T[rows]
            from_above = interpolate(own, tables, shares)
            from_below = interpolate(-own, -tables[:, ::-1], shares[:, ::-1])
            ranks.T[rows] = np.where(np.isnan(tables[:, 0]), np.nan, (from_above + from_below) / 2)
        return ranks

    def medians(self, names: Sequence[str], moments: Values) -> Values:
        """`(names, rows)`."""
        return self.quantiles[self.lines_of(names), :, _MEDIAN][:, self._table_of(moments)]

    def total(self, name: str, moments: Values) -> Values:
        return self.totals[self.names.index(name), self._table_of(moments)]

    def lines_of(self, names: Sequence[str]) -> Rows:
        """Where `names` are in `quantiles`."""
        line = {name: position for position, name in enumerate(self.names)}
        return np.array([line[name] for name in names], dtype=np.int64)

    def _table_of(self, moments: Values) -> Rows:
        return (np.searchsorted(self.periods, moments, side="right") - 1).clip(0)
