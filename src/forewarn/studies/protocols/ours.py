"""A cell under our protocol: one trial of a backtest, by the product's own fit and forecast."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from forewarn.evaluation.trials import Trial
from forewarn.forecasting.alerts import AlertPolicy
from forewarn.forecasting.fitting import FitSettings, fit_model
from forewarn.forecasting.methods import Method
from forewarn.forecasting.model import Model
from forewarn.forecasting.predictions import predictions
from forewarn.learners.arrays import logit
from forewarn.learners.base import Learner
from forewarn.learners.cross_fitting import Lesson, Trained
from forewarn.panel.panel import UNKNOWN, Panel
from forewarn.studies.protocols import records
from forewarn.studies.protocols.members import member_for
from forewarn.tasks.cache import Record
lazy from forewarn.forecasting.explanations.explanation import explain_rows
lazy from forewarn.studies.explanations import as_plain

_PROFILE_FOR = {"recall": "cautious", "g_mean": "balanced", "precision": "precise"}
_ROWS_EXPLAINED = 200


@dataclass(kw_only=True, eq=False, repr=False)
class _Member(Learner):
    """Hands `fit_model` a member of an ensemble that it has fitted, to calibrate like any other."""

    trained: Callable[[Lesson], dict[int, Trained]]

    shares_horizons: ClassVar[bool] = True

    def fit_horizons(self, lesson: Lesson) -> dict[int, Trained]:
        return self.trained(lesson)


def our_cell(
    panel: Panel,
    trial: Trial,
    method: Method,
    settings: FitSettings,
    takes: Sequence[str],
    explained: bool,
) -> Record:
    known = trial.training_panel(panel)
    model = fit_model(known, method, settings, trial.origin)
    (horizon,) = model.horizons
    names = [member_for(take, model.learners[horizon]) for take in takes]
    models = [
        fit_model(known, _member(method, model, name), _alerting(settings, take), trial.origin)
        for name, take in zip(names, takes, strict=True)
    ]
    labels = panel.labels(horizon)
    wanted = trial.forecast & (labels != UNKNOWN)
    lines = [predictions(x, x.calculator(panel), wanted) for x in models or [model]]
    position = lines[0]["position"].to_numpy()
    pds, alerts = (np.array([table[name] for table in lines]) for name in ("pd", "alert"))
    return records.merged(
        records.tested(position, labels[position], logit(pds, margin=0), alerts),
        _training(model, known if trial.origin is None else known.as_of(trial.origin)),
        members=names,
        explanation=_explanation(model, panel, position, pds[0]) if explained else None,
    )


def _member(method: Method, model: Model, name: str) -> Method:
    ((horizon, ensemble),) = model.learners.items()

    def trained(lesson: Lesson) -> dict[int, Trained]:
        scores = np.full(len(lesson.X), np.nan)
        scores[lesson.labelled(horizon)] = ensemble.held_out_scores_of(name)
        return {horizon: Trained(ensemble.scorer_of(name), scores)}

    return replace(method, learner=_Member(trained=trained))


def _alerting(settings: FitSettings, take: str) -> FitSettings:
    """A vote that was chosen for a measure alerts by that measure's profile."""
    profile = _PROFILE_FOR.get(take.partition(":")[2])
    return replace(settings, alerts=AlertPolicy(profile)) if profile else settings


def _training(model: Model, known: Panel) -> Record:
    ((horizon, learner),) = model.learners.items()
    labels = known.labels(horizon)
    rows = np.flatnonzero(labels != UNKNOWN)
    counted = records.sizes(training=labels[rows])
    if not hasattr(learner, "scorer_"):
        return counted
    rows = rows[records.spread_rows(len(rows))]
    X = model.inputs.matrix(model.calculator(known), rows)
    return records.merged(counted, records.trained(learner, X, labels[rows]))


def _explanation(model: Model, panel: Panel, rows: np.ndarray, pds: np.ndarray) -> dict[str, Any]:
    """Of rows from all along the ranking, the riskiest first."""
    chosen = rows[np.argsort(-pds, kind="stable")][records.spread_rows(len(rows), _ROWS_EXPLAINED)]
    return as_plain(explain_rows(model, model.calculator(panel), chosen))
