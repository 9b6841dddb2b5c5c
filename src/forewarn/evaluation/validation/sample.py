"""The forecasts that a validation may test: those that the model made without hindsight."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.evaluation.lines import with_outcomes
from forewarn.forecasting.model import Model
from forewarn.forecasting.predictions import predictions
from forewarn.indicators.catalogue import FORMULAS
from forewarn.indicators.formulas import Calculator
from forewarn.learners.arrays import Flags
from forewarn.notes import Note, info, warning
from forewarn.panel.panel import Panel

SIZES = ("small", "medium", "large")


@dataclass(frozen=True)
class Sample:
    lines: pl.DataFrame
    """The columns of `Backtest.lines`, and `grade`, `baseline`, `industry`, `size` and `profit`.
    The latest have no `outcome` yet."""
    rows: Flags
    """The panel's rows of the years tested, at risk or not."""
    in_sample: bool
    notes: tuple[Note, ...]


def sample_of(model: Model, calculator: Calculator) -> Sample:
    panel = calculator.panel
    rows, notes = np.ones(len(panel.rows), dtype=bool), []
    if panel.is_quarterly:
        rows = (panel.rows["quarter"] == 4).to_numpy()
        notes.append(info("Only annual statements are tested, so that a firm counts once a year."))
    labelled = {horizon: rows & (panel.labels(horizon) >= 0) for horizon in model.horizons}
    known = np.any(list(labelled.values()), axis=0)
    if not known.any():
        raise InputError(
            "No statement has an outcome at the model's horizons yet. Add later years, or say "
            "with --observed-from and --observed-until which years the events cover."
        )
    unseen, in_sample = _unseen(model, panel, known, notes)
    notes += [
        warning(
            "No {horizon}-year outcomes are known yet, so that PD is untested.", horizon=horizon
        )
        for horizon, have in labelled.items()
        if not (have & unseen).any()
    ]
    lines = with_outcomes(predictions(model, calculator, rows & unseen), panel)
    if lines["outcome"].is_null().all():
        raise InputError("The statements with outcomes have too few figures to be scored.")
    return Sample(_described(lines, model, panel), rows & unseen, in_sample, tuple(notes))


def _unseen(model: Model, panel: Panel, known: Flags, notes: list[Note]) -> tuple[Flags, bool]:
    """The rows to test, and whether the model has seen them after all."""
    made, everything = model.provenance, np.ones(len(panel.rows), dtype=bool)
    if made.origin is None:
        if same := bool(set(made.hashes.values()) & set(panel.statements.hashes.values())):
            notes.append(
                warning(
                    "The model was trained on this very data, so these results are in sample and "
                    "flatter it. Validate on other rows, or use `forewarn backtest`."
                )
            )
        return everything, same
    later = panel.years >= made.origin
    if not (later & known).any():
        notes.append(
            warning(
                "The model was trained on the years before {origin}, and no later statement has an "
                "outcome yet. These results are in sample and flatter it. Add later years, or fit "
                "with an earlier --origin.",
                origin=made.origin,
            )
        )
        return everything, True
    if not later.all():
        notes.append(
            info(
                "The model was trained on the years before {origin}, so the {rows:,} statements "
                "from then are left out of the tests.",
                origin=made.origin,
                rows=int((~later).sum()),
            )
        )
    return later, False


def _described(lines: pl.DataFrame, model: Model, panel: Panel) -> pl.DataFrame:
    rows, calculator = lines["position"].to_numpy(), Calculator(panel, FORMULAS)
    pds = lines["pd"].to_numpy().reshape(-1, len(model.horizons))
    facts, industry = panel.statements.firms, pl.lit(None, pl.String)
    if "industry" in facts.columns and "firm" in panel.rows.columns:
        firms = pl.lit(panel.rows["firm"].gather(rows))
        industry = firms.replace_strict(facts["firm"], facts["industry"], default=None)
    lines = lines.with_columns(
        grade=model.grades(pds).repeat(len(model.horizons)).astype(np.int8),
        baseline=pl.Series(-calculator["roa"][rows], nan_to_null=True),
        size=pl.Series(calculator["total_assets"][rows], nan_to_null=True),
        industry=industry,
        profit=pl.col("loss").replace_strict(
            {True: "loss-making", False: "profitable"}, default=None
        ),
    )
    size = pl.col("size")
    third = ((size.rank() - 0.5) * 3 / size.count()).floor().over("cohort", "horizon")
    return lines.with_columns(
        size=third.cast(pl.Int8).replace_strict(dict(enumerate(SIZES)), default=None)
    )
