"""A PD's log-odds, shared out among the indicators."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.forecasting.explanations.coalitions import WALKS
from forewarn.forecasting.explanations.players import (
    Figures,
    Player,
    figures_of,
    median_firm,
    players_of,
)
from forewarn.forecasting.explanations.reasons import NO_THEME, Reason, reasons_of
from forewarn.forecasting.explanations.shapley import share_out
from forewarn.forecasting.explanations.themes import themes_of
from forewarn.forecasting.model import Model
from forewarn.forecasting.subjects import explained_rows
from forewarn.forecasting.watchlist import described
from forewarn.indicators.catalogue import Indicator
from forewarn.indicators.formulas import Calculator
from forewarn.learners.arrays import Floats, Integers, logit, sigmoid
from forewarn.notes import Note
from forewarn.panel.history import Rows

HELD_OUT_FIT = Player(
    Indicator("held_out_fit", "model", "Held-out model less final model", "留出模型与最终模型之差")
)


@dataclass(frozen=True, repr=False)
class Explanation:
    """For each row, `base + contributions.sum(axis=1)` is the log-odds of its PD."""

    keys: pl.DataFrame
    """`firm, name, year` (and `period_end`, `industry` where known), or `row`. Riskiest first."""
    horizon: int
    """In years; 0 for a cross-section."""
    players: tuple[Player, ...]
    contributions: Floats
    """`(rows, players)`: Shapley values, in log-odds. Above 0 raises the PD."""
    base: Floats
    """`(rows,)`: the log-odds of the median firm of the row's period."""
    figures: Figures
    themes: Integers
    """`(players,)`: near-duplicates share a number."""
    notes: tuple[Note, ...] = ()

    @property
    def log_odds(self) -> Floats:
        return self.base + self.contributions.sum(axis=1)

    @property
    def pds(self) -> Floats:
        return sigmoid(self.log_odds)

    def reasons(self, count: int = 5, direction: int = 0) -> list[list[Reason]]:
        """Each row's strongest reasons: that raise its PD (1), lower it (-1), or do either (0)."""
        return reasons_of(
            self.players, self.themes, self.contributions, self.figures, count, direction
        )

    def table(self) -> pl.DataFrame:
        """A line for each row and player: the keys, then `indicator, ago, contribution, value,
        median, rank, change`."""
        rows, players = np.divmod(np.arange(self.contributions.size), len(self.players))
        figures = self.figures
        numbers = {
            "contribution": self.contributions,
            "value": figures.values,
            "median": figures.medians,
            "rank": figures.ranks,
            "change": figures.changes,
        }
        flat = pl.DataFrame({name: x.ravel() for name, x in numbers.items()}, nan_to_null=True)
        return self.keys[rows].hstack(self._named()[players]).hstack(flat)

    def importance(self) -> pl.DataFrame:
        """`indicator, ago, player` (its position), `importance` (the mean absolute contribution).

        The most important first."""
        means = np.abs(self.contributions).sum(axis=0) / max(len(self.base), 1)
        table = self._named().with_columns(player=np.arange(len(means)), importance=means)
        return table.sort("importance", descending=True, maintain_order=True)

    def take(self, rows: Sequence[int] | Integers) -> Self:
        """The same explanation of the rows at these positions."""
        rows = np.asarray(rows, dtype=np.int64)
        return replace(
            self,
            keys=self.keys[rows],
            contributions=self.contributions[rows],
            base=self.base[rows],
            figures=self.figures.take(rows),
        )

    def adding_up_to(self, pds: Floats) -> Self:
        """For PDs from other fits of the method: the gap becomes a player, `HELD_OUT_FIT`."""
        padded = partial(np.pad, pad_width=((0, 0), (0, 1)), constant_values=np.nan)
        return replace(
            self,
            players=(*self.players, HELD_OUT_FIT),
            contributions=np.column_stack([self.contributions, logit(pds) - self.log_odds]),
            figures=self.figures.mapped(padded, self.figures.categories),
            themes=np.append(self.themes, NO_THEME),
        )

    def to_shap(self) -> Any:
        """A `shap.Explanation` of shape `(rows, players)`, for shap's own plots."""
        try:
            import shap
        except ImportError:
            raise InputError("to_shap needs the shap package: pip install shap") from None
        return shap.Explanation(
            self.contributions,
            base_values=self.base,
            data=self.figures.values,
            feature_names=[player.name for player in self.players],
        )

    def _named(self) -> pl.DataFrame:
        pairs = [(player.indicator.name, player.ago) for player in self.players]
        return pl.DataFrame(pairs, ["indicator", "ago"], orient="row")

    def __repr__(self) -> str:
        return f"<Explanation: {len(self.base):,} rows, {len(self.players)} players>"


def explain(
    model: Model,
    calculator: Calculator,
    firm: str | None = None,
    *,
    row: int | None = None,
    year: int | None = None,
    horizon: int | None = None,
    walks: int = WALKS,
) -> Explanation:
    """Explain one firm (or one `row` of a cross-section), or every firm that has a forecast.

    By default: the latest statement and the shortest horizon. `walks` is how many orders of the
    players are sampled for the parts of a model that have no exact formula.
    """
    rows, notes = explained_rows(model, calculator, firm, row, year)
    explanation = explain_rows(model, calculator, rows, horizon=horizon, walks=walks)
    riskiest_first = np.argsort(-explanation.log_odds.round(9), kind="stable")
    return replace(explanation.take(riskiest_first), notes=tuple(notes))


def explain_rows(
    model: Model,
    calculator: Calculator,
    rows: Rows,
    *,
    against: Rows | None = None,
    horizon: int | None = None,
    walks: int = WALKS,
) -> Explanation:
    """Explain the panel's `rows` in that order, from the median firm or from the rows `against`."""
    inputs, horizon = model.inputs, model.horizons[0] if horizon is None else horizon
    if horizon not in model.horizons:
        known = ", ".join(map(str, model.horizons))
        raise InputError(f"The model has no horizon {horizon}. It has: {known}.")
    players, owners = players_of(inputs)
    X = inputs.matrix(calculator, rows)
    if against is None:
        references = median_firm(inputs, calculator, rows)
    else:
        references = inputs.matrix(calculator, against)
    forecasters = model.forecasters[: model.horizons.index(horizon) + 1]
    base, contributions = share_out(forecasters, X, references, owners, walks)
    return Explanation(
        described(calculator.panel, rows).drop("position"),
        horizon,
        players,
        contributions,
        base,
        figures_of(inputs, calculator, rows),
        themes_of(players, calculator),
    )
