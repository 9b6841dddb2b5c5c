"""Everything that is said about the firms of one file under one model. Costly pieces are lazy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from forewarn.forecasting.model import Model, pd_column
from forewarn.forecasting.portfolio import Holdings
from forewarn.forecasting.predictions import is_sufficient
from forewarn.forecasting.previous import Moves
from forewarn.indicators.catalogue import CLASSIC_SCORES, FORMULAS
from forewarn.indicators.formulas import Calculator
from forewarn.notes import Note
from forewarn.panel.history import Rows
from forewarn.panel.panel import Panel
lazy from forewarn.forecasting.explanations.explanation import Explanation, explain_rows
lazy from forewarn.forecasting.explanations.players import figures_of, players_of
lazy from forewarn.forecasting.explanations.reasons import Reason
lazy from forewarn.forecasting.watchlist import forecasts_of, past_statuses

REASONS = 5
KEY_RATIOS = (
    *("roa", "net_margin", "retained_earnings_to_assets", "debt_to_assets", "current_ratio"),
    *("cash_to_assets", "interest_cover", "ocf_to_liabilities", "revenue_growth"),
    *("asset_turnover", "market_leverage", "market_value_growth"),
)


@dataclass(frozen=True, repr=False)
class Review:
    """Tables name a firm in the column `key`, and dicts are keyed by its values."""

    model: Model
    panel: Panel
    calculator: Calculator
    watchlist: pl.DataFrame
    """The columns of `forewarn.forecasting.watchlist.watchlist`; with a portfolio, also `exposure`
    and `expected_loss`, null for firms that aren't held."""
    notes: tuple[Note, ...] = ()
    holdings: Holdings | None = None
    moves: Moves | None = None
    held_out: bool = False
    """The PDs are from a backtest's folds, so `explanation` has the player `HELD_OUT_FIT`."""

    @property
    def key(self) -> str:
        return "row" if self.panel.is_cross_section else "firm"

    @property
    def pd_columns(self) -> list[str]:
        """Shortest horizon first. Grades, alerts, moves and explanations are of that one."""
        return [pd_column(horizon) for horizon in self.model.horizons]

    @cached_property
    def explanation(self) -> Explanation:
        """Of the watchlist's `forecast` rows, in its order: position = rank - 1."""
        listed = self.watchlist.filter(pl.col("status") == "forecast")
        explanation = explain_rows(self.model, self.calculator, self._rows_of(listed))
        return explanation.adding_up_to(listed["pd"].to_numpy()) if self.held_out else explanation

    @cached_property
    def reasons(self) -> dict[str | int, list[Reason]]:
        """For each forecast firm, up to five reasons either way, the strongest first."""
        explanation = self.explanation
        return dict(zip(explanation.keys[self.key], explanation.reasons(REASONS), strict=True))

    @cached_property
    def worsening(self) -> dict[str | int, list[Reason]]:
        """For each forecast firm whose `move` is `new` or `worse`, up to three reasons.

        These contributions share out the rise in log-odds from `pd_before`, so `change` is the
        figure to tell.
        """
        if self.panel.is_cross_section:
            return {}
        listed = self.watchlist.filter(
            pl.col("move").is_in(["new", "worse"]),
            pl.col(self.pd_columns[0]) > pl.col("pd_before"),
        )
        rows, history = self._rows_of(listed), self.panel.history
        before = history.earlier(history.per_year)[rows]
        explanation = explain_rows(self.model, self.calculator, rows, against=before)
        return dict(zip(listed["firm"], explanation.reasons(3, direction=1), strict=True))

    @cached_property
    def history(self) -> pl.DataFrame:
        """This model on every statement, by firm and period.

        The panel's keys (`firm, year`, perhaps `period_end`), `status` (`forecast`, `triggered`,
        `event` or `insufficient`), `pd_columns` and `grade` (null unless `forecast`), and
        `trained_on`: the model learned from that year, so the PD has hindsight in it. Empty for a
        cross-section.
        """
        model, calculator = self.model, self.calculator
        rows = np.arange(0 if self.panel.is_cross_section else len(self.panel.rows))
        status = past_statuses(calculator.panel, is_sufficient(model, calculator))[rows]
        forecasts = forecasts_of(model, calculator, rows, status).drop("alert")
        table = self.panel.keys()[rows].hstack(forecasts)
        origin = model.provenance.origin
        return table.with_columns(trained_on=pl.col("year") < origin if origin else False)

    @cached_property
    def ratios(self) -> pl.DataFrame:
        """Each listed firm's latest key ratios against the model's peers, where it has them.

        `key, indicator, value, median, rank, change`, as in `Reason`. `indicator` is a name in the
        catalogue or, for a model with few of `KEY_RATIOS`, may be one of the user's columns.
        """
        players, _ = players_of(self.model.inputs)
        names = [player.indicator.name for player in players if not player.ago]
        shown = [names.index(name) for name in KEY_RATIOS if name in names]
        if len(shown) < len(KEY_RATIOS) // 3:
            telling = self.explanation.importance().filter(pl.col("player") < len(names))
            shown = list(dict.fromkeys([*shown, *telling["player"]]))[: len(KEY_RATIOS)]
        figures = figures_of(self.model.inputs, self.calculator, self._rows_of(self.watchlist))
        table = {
            self.key: self.watchlist[self.key].gather(
                np.arange(len(self.watchlist)).repeat(len(shown))
            ),
            "indicator": [names[player] for player in shown] * len(self.watchlist),
            "value": figures.values[:, shown].ravel(),
            "median": figures.medians[:, shown].ravel(),
            "rank": figures.ranks[:, shown].ravel(),
            "change": figures.changes[:, shown].ravel(),
        }
        return pl.DataFrame(table, nan_to_null=True).drop_nulls("value")

    @cached_property
    def scores(self) -> pl.DataFrame:
        """Each listed firm's classic scores, where its statements give them.

        `key, score` (a name in `CLASSIC_SCORES`), `value`, and `zone`: `distress`, `grey`, `safe`,
        or null for a score with no cut-offs. Beneish's `distress` means suspect statements.
        """
        calculator, rows = Calculator(self.panel, FORMULAS), self._rows_of(self.watchlist)
        tables = []
        for name, score in CLASSIC_SCORES.items():
            values = calculator[name][rows]
            zones = pl.Series(score.zones(values)).replace("", None)
            tables.append(
                self.watchlist.select(self.key, score=pl.lit(name), value=values, zone=zones)
            )
        return pl.concat(tables).drop_nans("value")

    def _rows_of(self, listed: pl.DataFrame) -> Rows:
        """Where the watchlist's lines are in the panel."""
        if self.panel.is_cross_section:
            return listed["row"].to_numpy()
        latest = self.panel.history.latest()
        firms = self.panel.rows["firm"].gather(latest)
        return listed["firm"].replace_strict(firms, pl.Series(latest)).cast(pl.Int64).to_numpy()

    def __repr__(self) -> str:
        return f"<Review of {len(self.watchlist):,} firms by {self.model.provenance.method}>"
