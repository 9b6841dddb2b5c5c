"""Fit a method at an origin. Everything that learns from data happens below this function."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from forewarn.errors import InputError
from forewarn.forecasting.alerts import AlertPolicy
from forewarn.forecasting.calibration import fit_calibrator
from forewarn.forecasting.grades import UPPER_BOUNDS
from forewarn.forecasting.horizons import FEWEST_EVENTS, supported_labels
from forewarn.forecasting.lessons import build_lesson, told_of_columns
from forewarn.forecasting.methods import Method
from forewarn.forecasting.model import LOG_ODDS_LIMIT, Forecaster, Model, Provenance
from forewarn.indicators.formulas import mentioned_names
from forewarn.indicators.inputs import InputSet
from forewarn.indicators.selection import choose_inputs
from forewarn.learners.arrays import Integers, logit, sigmoid
from forewarn.learners.cross_fitting import Lesson, Trained, cross_fit
from forewarn.learners.fixed_score import FixedScore
from forewarn.notes import Note, info, warning
from forewarn.panel.panel import Panel
from forewarn.panel.rules import rule_in_force
from forewarn.version import __version__

_BARELY_ABOVE_CHANCE = 0.55


@dataclass(frozen=True)
class FitSettings:
    horizons: Sequence[int] | None = None
    alerts: AlertPolicy = field(default_factory=AlertPolicy)
    base_rate: float | None = None
    """The population's event rate at the shortest horizon, where the sample's is not that."""
    fewest_events: int = FEWEST_EVENTS

    def __post_init__(self) -> None:
        if self.base_rate is not None and not 0 < self.base_rate < 1:
            raise InputError(f"--base-rate is a share such as 0.02 or 2%, not {self.base_rate:g}.")


def fit_model(
    panel: Panel, method: Method, settings: FitSettings, origin: int | None = None
) -> Model:
    """`origin` is by default the latest year of most firms. A cross-section has none."""
    origin_notes = _origin_notes(panel) if origin is None else []
    if not panel.is_cross_section:
        panel = panel.as_of(panel.latest_year if origin is None else int(origin))
    elif origin is not None:
        raise InputError("A table with no period column has no origin.")
    labels, notes = supported_labels(panel, settings.horizons, settings.fewest_events)
    inputs, input_notes = choose_inputs(panel, labels[min(labels)], method.inputs)
    lesson = build_lesson(panel, inputs, labels)
    trained = cross_fit(told_of_columns(method.learner, inputs), lesson)
    shortest = lesson.labels[min(labels)]
    restatement = 0.0
    if settings.base_rate is not None:
        restatement = float(logit(settings.base_rate) - logit(shortest[shortest >= 0].mean()))
    forecasters = tuple(
        _forecaster(horizon, one, lesson, settings.alerts, restatement)
        for horizon, one in trained.items()
    )
    notes += [*origin_notes, *input_notes, *trained[min(labels)].notes, *_skill_notes(forecasters)]
    notes += [*_calibration_notes(lesson, trained), *_span_notes(panel), *_rule_notes(panel)]
    learners = {horizon: one.learner for horizon, one in trained.items()}
    provenance = _provenance(panel, method, settings, inputs)
    return _with_grade_counts(
        Model(inputs, forecasters, provenance, tuple(notes), learners), lesson
    )


def _forecaster(
    horizon: int, trained: Trained, lesson: Lesson, policy: AlertPolicy, restatement: float
) -> Forecaster:
    labels = lesson.labels[horizon]
    held_out = ~np.isnan(trained.held_out_scores) & (labels >= 0)
    scores, y = trained.held_out_scores[held_out], labels[held_out].astype(int)
    calibrator = fit_calibrator(scores, y, lesson.splitter.take(np.flatnonzero(held_out)).times)
    calibrator = replace(calibrator, intercept=calibrator.intercept + restatement)
    if hasattr(trained.learner, "profile") and policy == AlertPolicy():
        threshold = float(sigmoid(calibrator(np.zeros(1)))[0])
    else:
        budgeted = lesson.latest if policy.budget else lesson.latest[:0]
        pds, latest = (
            sigmoid(calibrator(x).clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT))
            for x in (scores, trained.scorer(lesson.X[budgeted]))
        )
        threshold = policy.threshold(pds, y, latest, np.exp(-restatement))
    development = _training_facts(lesson, lesson.labelled(horizon), labels) | {
        "held_out_rows": len(y),
        "held_out_events": int(y.sum()),
        "held_out_auc": float(roc_auc_score(y, scores)),
    }
    return Forecaster(horizon, trained.scorer, calibrator, threshold, development)


def _training_facts(lesson: Lesson, rows: Integers, labels: Integers) -> dict[str, Any]:
    years = lesson.splitter.take(rows).times
    return {
        "rows": len(rows),
        "events": int(labels[rows].sum()),
        "first_year": None if years is None else int(years.min()),
        "last_year": None if years is None else int(years.max()),
    }


def _skill_notes(forecasters: Sequence[Forecaster]) -> list[Note]:
    auc = min(forecaster.development["held_out_auc"] for forecaster in forecasters)
    note = warning(
        "On held-out rows this model ranks hardly better than chance (AUC {auc:.2f}). "
        "Don't rely on its ranking.",
        auc=auc,
    )
    return [note] if auc < _BARELY_ABOVE_CHANCE else []


def _origin_notes(panel: Panel) -> list[Note]:
    if panel.is_cross_section or panel.latest_year == panel.years.max():
        return []
    note = info(
        "Few firms have a statement after {year}, so the model's origin is {year}.",
        year=panel.latest_year,
    )
    return [note]


def _calibration_notes(lesson: Lesson, trained: dict[int, Trained]) -> list[Note]:
    """Forward folds leave the earliest rows without a score; folds by firm leave none."""
    return [
        info(
            "The history is too short to calibrate the {horizon}-year PD on later years, "
            "so it was calibrated on held-out firms.",
            horizon=horizon,
        )
        for horizon, one in trained.items()
        if lesson.splitter.times is not None
        and not isinstance(one.learner, FixedScore)
        and not np.isnan(one.held_out_scores[lesson.labelled(horizon)]).any()
    ]


def _span_notes(panel: Panel) -> list[Note]:
    """A fit can't look at later events to tell whether the list covers its origin's whole year."""
    origin, outcomes = panel.known_until, panel.outcomes
    if origin is None or panel.is_quarterly or not outcomes.have_dates or outcomes.observed_until:
        return []
    note = info(
        "No event is dated to December {year}, so the model did not learn from that year's "
        "outcomes. If the list covers all of it, say so with --observed-until.",
        year=origin,
    )
    return [note] if panel.observed_span[1] < origin else []


def _rule_notes(panel: Panel) -> list[Note]:
    if panel.known_until is None or panel.outcomes.rule != "st":
        return []
    older, forecast = map(rule_in_force, (int(panel.years.min()), panel.known_until + 1))
    note = warning(
        "The years being forecast fall under the rule {forecast}, but the history was "
        "labelled by the rules of its own years (from {older} on). "
        "--rule {forecast} relabels it.",
        forecast=forecast,
        older=older,
    )
    return [note] if panel.outcomes.from_rule_alone and forecast != older else []


def _provenance(
    panel: Panel, method: Method, settings: FitSettings, inputs: InputSet
) -> Provenance:
    outcomes, mentioned = panel.outcomes, mentioned_names(inputs.formulas)
    source = "label" if panel.statements.label else "rule" if outcomes.from_rule_alone else "events"
    reported = [item for item in panel.statements.items if panel.rows[item].is_not_null().any()]
    options = {name: str(x) for name, x in method.learner.get_params(deep=False).items()}
    libraries = ("numpy", "polars", "scikit-learn", "lightgbm", "jax")
    return Provenance(
        method=method.name,
        origin=panel.known_until,
        outcome_source=source,
        rule=outcomes.rule,
        first_event_only=outcomes.first_event_only,
        quarterly=panel.is_quarterly,
        items=tuple(sorted(mentioned.intersection(reported))),
        grade_counts=(),
        settings=options
        | asdict(method.inputs)
        | asdict(settings.alerts)
        | {"base_rate": settings.base_rate},
        hashes=panel.hashes,
        versions={"forewarn": __version__} | {name: version(name) for name in libraries},
    )


def _with_grade_counts(model: Model, lesson: Lesson) -> Model:
    grades = model.grades(model.pds(lesson.X[lesson.latest] if len(lesson.latest) else lesson.X))
    counts = tuple(np.bincount(grades - 1, minlength=len(UPPER_BOUNDS)).tolist())
    return replace(model, provenance=replace(model.provenance, grade_counts=counts))
