"""A backtest is `fit`, then `score`, once for each origin or fold."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import polars as pl

from forewarn.errors import InputError, TooLittleData
from forewarn.evaluation.lines import with_outcomes
from forewarn.evaluation.summary import summarise
from forewarn.evaluation.trials import Plan, Trial
from forewarn.forecasting.fitting import FitSettings, fit_model
from forewarn.forecasting.horizons import FEWEST_EVENTS, supported_labels
from forewarn.forecasting.methods import Method, resolve_method
from forewarn.forecasting.predictions import predictions
from forewarn.indicators.selection import computable
from forewarn.notes import Note, info, warning
from forewarn.panel.panel import Panel

DEFAULT_COST_RATIO = 10.0
_CLASSIC_BASELINES = ("altman", "altman_general", "zmijewski")
_PUBLIC = (
    "firm",
    "year",
    "period_end",
    "horizon",
    "row",
    "fold",
    "method",
    "pd",
    "alert",
    "outcome",
)


@dataclass(frozen=True, repr=False)
class Backtest:
    lines: pl.DataFrame
    """The predictions, with the further columns of `forewarn.evaluation.lines`."""
    origins: tuple[int, ...] = ()
    notes: tuple[Note, ...] = ()
    cost_ratio: float = DEFAULT_COST_RATIO
    seed: int = 0

    @property
    def predictions(self) -> pl.DataFrame:
        hidden = "horizon" if "row" in self.lines.columns else "fold"
        return self.lines.select(x for x in _PUBLIC if x in self.lines.columns and x != hidden)

    @property
    def metrics(self) -> pl.DataFrame:
        """`method, horizon, group, metric, value, low, high`, with 95% intervals."""
        return self._summary[0]

    @property
    def comparisons(self) -> pl.DataFrame:
        """Paired differences: `method` minus `against`, with an interval and a p-value."""
        return self._summary[1]

    @cached_property
    def _summary(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        return summarise(self.lines, self.seed, self.cost_ratio)

    def __repr__(self) -> str:
        methods = ", ".join(self.lines["method"].unique(maintain_order=True))
        return f"<Backtest of {methods}: {len(self.lines):,} predictions>"


def baselines_for(panel: Panel, methods: Sequence[Method], seed: int) -> list[Method]:
    """`logit`, and `roa` and a classic score where the statements can give them."""
    names = ["logit", *computable(panel, ["roa"]), *computable(panel, _CLASSIC_BASELINES)[:1]]
    names = [name.replace("_", "-") for name in names]
    asked = {method.name for method in methods}
    return [resolve_method(name, seed) for name in names if name not in asked]


Forecast = tuple[pl.DataFrame | None, list[Note]]


@dataclass(frozen=True)
class Schedule:
    """A backtest that is yet to run: `collected(run_tasks(tasks))`, perhaps among other tasks.

    A baseline that some trial can't fit is left out; a method that it can't fit is an error.
    """

    panel: Panel
    methods: Sequence[Method]
    baselines: Sequence[Method]
    plan: Plan
    settings: FitSettings
    seed: int = 0

    @property
    def tasks(self) -> list[Callable[[], Forecast]]:
        """The latest origins have the most to learn from, so they start first."""
        settings, _ = self._supported
        return [
            partial(_forecast, self.panel, method, trial, settings, optional)
            for optional, methods in ((False, self.methods), (True, self.baselines))
            for method in methods
            for trial in reversed(self.plan.trials)
        ]

    def collected(self, results: Sequence[Forecast]) -> Backtest:
        lines = self._lines([table for table, _ in results if table is not None])
        of_trials = {str(note): note for _, some in results for note in some}
        notes = (*self.plan.notes, *self._supported[1], *of_trials.values(), *self._caveats(lines))
        origins = tuple(trial.origin for trial in self.plan.trials if trial.origin is not None)
        cost_ratio = self.settings.alerts.cost_ratio or DEFAULT_COST_RATIO
        return Backtest(lines, origins, notes, cost_ratio, self.seed)

    def _lines(self, tables: list[pl.DataFrame]) -> pl.DataFrame:
        fits = Counter(table["method"].first() for table in tables)
        patchy = [x.name for x in self.baselines if fits[x.name] < fits[self.methods[0].name]]
        order = pl.col("method").cast(pl.Enum([x.name for x in (*self.methods, *self.baselines)]))
        lines = pl.concat(tables).remove(pl.col("method").is_in(patchy))
        return with_outcomes(lines.sort(order, "position", "horizon"), self.panel)

    def _caveats(self, lines: pl.DataFrame) -> Iterator[Note]:
        if not (lines["outcome"] == 1).any():
            yield warning("No event fell in the years tested, so most metrics are undefined.")
        if self.settings.base_rate is not None:
            yield warning(
                "The PDs and alerts are restated for --base-rate, and the outcomes are the "
                "sample's. So trust AUC, KS, recall and specificity, and not the other metrics."
            )

    @cached_property
    def _supported(self) -> tuple[FitSettings, list[Note]]:
        """The settings without the horizons that all the data together can't support, and why."""
        panel, settings = self.panel, self.settings
        if self.plan.trials[0].fold is not None:
            panel = panel if panel.is_cross_section else panel.as_of(panel.latest_year)
            # It is the whole sample that must have enough events: a fold's fit has to spare some.
            settings = replace(settings, fewest_events=FEWEST_EVENTS // 2)
        labels, notes = supported_labels(panel, settings.horizons)
        supported = settings if panel.is_cross_section else replace(settings, horizons=list(labels))
        return supported, notes


def _forecast(
    panel: Panel, method: Method, trial: Trial, settings: FitSettings, optional: bool
) -> Forecast:
    try:
        model = fit_model(trial.training_panel(panel), method, settings, trial.origin)
    except InputError as error:
        if optional:
            return None, [
                info("The early statements can't give the baseline {name}.", name=method.name)
            ]
        if trial.fold is None or not isinstance(error, TooLittleData):
            raise
        raise TooLittleData(f"Without fold {trial.fold} of the backtest: {error}") from error
    lines = predictions(model, model.calculator(panel), trial.forecast)
    notes = [_left_out(trial, h) for h in settings.horizons or () if h not in model.horizons]
    return lines if trial.fold is None else lines.with_columns(fold=trial.fold), notes


def _left_out(trial: Trial, horizon: int) -> Note:
    if trial.origin is None:
        return warning(
            "Fold {fold} has no {horizon}-year forecasts: the others hold too few outcomes.",
            fold=trial.fold or 0,
            horizon=horizon,
        )
    return warning(
        "Origin {origin} has no {horizon}-year forecasts: too few outcomes were known by then.",
        origin=trial.origin,
        horizon=horizon,
    )
