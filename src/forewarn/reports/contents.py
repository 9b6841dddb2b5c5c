"""What a report or a workbook is about."""

from dataclasses import dataclass, field

import polars as pl

from forewarn.forecasting.model import Model
from forewarn.forecasting.review import Review
from forewarn.notes import Note
from forewarn.panel.panel import Panel
from forewarn.reports.reasons import Reasons, worded_reasons
lazy from forewarn.evaluation.backtest import Backtest

# A dataclass evaluates its fields' types but not an alias, and this one would load scikit-learn.
type _Backtest = Backtest


@dataclass(frozen=True, repr=False)
class Contents:
    """Without outcomes there is no review and no backtest, and `watchlist` is a screening list."""

    panel: Panel
    watchlist: pl.DataFrame
    notes: tuple[Note, ...]
    review: Review | None = None
    backtest: _Backtest | None = None
    simulated: bool = False
    _worded: dict[str, Reasons] = field(default_factory=dict, init=False)

    def reasons(self, lang: str) -> Reasons:
        if lang not in self._worded:
            self._worded[lang] = (
                worded_reasons(self.review, lang) if self.review else Reasons({}, {})
            )
        return self._worded[lang]

    @property
    def model(self) -> Model | None:
        return self.review.model if self.review else None

    @property
    def key(self) -> str:
        """The column that names a line of the watchlist."""
        return "row" if self.panel.is_cross_section else "firm"

    @property
    def ranked(self) -> pl.DataFrame:
        """The lines that have a forecast or were screened, the riskiest first."""
        return self.watchlist.filter(pl.col("status").is_in(["forecast", "screened"]))
