"""A fitted model: inputs, a calibrated scorer for each horizon, and how it came about."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.forecasting.grades import grades_of
from forewarn.indicators.formulas import Calculator
from forewarn.indicators.inputs import InputSet
from forewarn.learners.arrays import Flags, Floats, Integers, sigmoid
from forewarn.learners.parts.blend import Chain, SideBySide
from forewarn.learners.parts.linear import Calibrator
from forewarn.learners.parts.part import Part
from forewarn.notes import Note
from forewarn.panel.outcomes import LABELLED
from forewarn.panel.panel import Panel
lazy from forewarn.forecasting.explanations.explanation import Explanation, explain
lazy from forewarn.forecasting.mismatch import check_match
lazy from forewarn.forecasting.model_file import save_model
lazy from forewarn.forecasting.points import points_table
lazy from forewarn.forecasting.predictions import predictions
lazy from forewarn.forecasting.watchlist import watchlist

LOG_ODDS_LIMIT = 20.0
"""Keeps a PD off 0 and 1."""


@dataclass(frozen=True)
class Forecaster:
    """One horizon of a model."""

    horizon: int
    scorer: Part
    calibrator: Calibrator
    threshold: float
    """A PD at or above this is an alert."""
    development: Mapping[str, Any]
    """Training `rows`, `events`, `first_year` and `last_year`; and `held_out_rows`,
    `held_out_events` and `held_out_auc`."""

    @cached_property
    def calibrated(self) -> Chain:
        return Chain((self.scorer, self.calibrator))

    def log_odds(self, X: Floats) -> Floats:
        return log_odds_of([self], X)[:, 0]


@dataclass(frozen=True)
class Provenance:
    method: str
    origin: int | None
    outcome_source: str
    """`events`, `rule` or `label`."""
    rule: str | None
    first_event_only: bool
    quarterly: bool
    items: tuple[str, ...]
    """The reported items that the inputs were computed from."""
    grade_counts: tuple[int, ...]
    """Firms in each grade in the latest year, or in all of a cross-section."""
    settings: Mapping[str, Any]
    hashes: Mapping[str, str]
    versions: Mapping[str, str]


@dataclass(frozen=True, repr=False)
class Model:
    inputs: InputSet
    forecasters: tuple[Forecaster, ...]
    provenance: Provenance
    notes: tuple[Note, ...] = ()
    learners: Mapping[int, Any] = field(default_factory=dict)
    """The fitted estimators by horizon, with their histories and Pareto sets. Not saved."""

    @property
    def horizons(self) -> list[int]:
        return [forecaster.horizon for forecaster in self.forecasters]

    def score(self, panel: Panel, *, allow_mismatch: bool = False) -> pl.DataFrame:
        """The watchlist: each firm's latest statement, riskiest first."""
        return watchlist(self, self._checked(panel, allow_mismatch))

    def predict(self, panel: Panel, *, allow_mismatch: bool = False) -> pl.DataFrame:
        """The PD and alert of every row at risk, a line for each horizon."""
        return predictions(self, self._checked(panel, allow_mismatch)).drop("position")

    def explain(
        self, panel: Panel, firm: str | None = None, *, allow_mismatch: bool = False, **options: Any
    ) -> Explanation:
        return explain(self, self._checked(panel, allow_mismatch), firm, **options)

    def points(self) -> pl.DataFrame:
        """A scorecard's table of points."""
        return points_table(self)

    def save(self, path: str | Path) -> None:
        save_model(self, path)

    def calculator(self, panel: Panel) -> Calculator:
        """Its `panel` has the model's rule, unless the one given has its own."""
        made = self.provenance
        if made.origin is not None and panel.is_cross_section:
            raise InputError(
                "This model was fitted on firms' years, and these rows have no period. "
                "Name the column with --period-column, or the year with --period."
            )
        if made.rule and not panel.outcomes.rule:
            outcomes = replace(panel.outcomes, rule=made.rule)
            if not panel.outcomes.exist:
                outcomes = replace(outcomes, first_event_only=made.first_event_only)
            panel = replace(panel, outcomes=outcomes)
        return self.inputs.calculator(panel)

    def pds(self, X: Floats) -> Floats:
        """`(rows, horizons)`, never falling along a row."""
        return sigmoid(np.maximum.accumulate(log_odds_of(self.forecasters, X), axis=1))

    def alerts(self, pds: Floats) -> Flags:
        return pds >= np.array([forecaster.threshold for forecaster in self.forecasters])

    def grades(self, pds: Floats) -> Integers:
        # Under a rule alone, no event can fall in the first year.
        years = self.horizons[0] - (self.provenance.outcome_source == "rule")
        return grades_of(pds[:, 0], max(years, 1))

    def _checked(self, panel: Panel, allow_mismatch: bool) -> Calculator:
        calculator = self.calculator(panel)
        for note in check_match(self, calculator, allow_mismatch):
            warnings.warn(str(note), stacklevel=3)
        return calculator

    def __repr__(self) -> str:
        made = self.provenance
        when = f", origin {made.origin}, horizons {self.horizons}" if made.origin else ""
        return f"<Model: {made.method}{when}, {len(self.inputs.inputs)} inputs>"


def log_odds_of(forecasters: Sequence[Forecaster], X: Floats) -> Floats:
    """`(rows, forecasters)`."""
    together = SideBySide(tuple(forecaster.calibrated for forecaster in forecasters))
    return together(X).clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)


def pd_column(horizon: int) -> str:
    return "pd" if horizon == LABELLED else f"pd_{horizon}y"
