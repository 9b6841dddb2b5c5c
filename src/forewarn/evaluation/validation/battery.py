"""Every test, on every horizon and group."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple
from typing import Any

import polars as pl

from forewarn.errors import InputError
from forewarn.evaluation.lines import by_horizon
from forewarn.evaluation.validation.calibration import RATES, apart, by_grade, calibration, rates
from forewarn.evaluation.validation.discrimination import FEWEST_EVENTS, discrimination
from forewarn.evaluation.validation.lights import Limits, Result
from forewarn.evaluation.validation.sample import SIZES, Sample, sample_of
from forewarn.evaluation.validation.stability import drift, grade_shares, grade_stability, migration
from forewarn.evaluation.validation.validation import Validation
from forewarn.forecasting.mismatch import check_match
from forewarn.forecasting.model import Model
from forewarn.learners.arrays import Flags
from forewarn.notes import Note, info, warning
from forewarn.panel.panel import Panel
from forewarn.version import __version__

DEFAULT_CORRELATION = 0.05
_SPLITS = ("all", "year", "industry", "size", "profit")
_FEWEST_IN_INDUSTRY = 30
_CELL = {"horizon": pl.Int64, "by": pl.String, "group": pl.String}
_TESTS = {
    **_CELL,
    **dict.fromkeys(("rows", "events"), pl.Int64),
    "test": pl.String,
    **dict.fromkeys(("value", "low", "high", "p_value"), pl.Float64),
    "light": pl.String,
}

Cell = tuple[int, str, str]


def run_validation(
    model: Model, panel: Panel, limits: Limits, correlation: float, seed: int, allow_mismatch: bool
) -> Validation:
    if not 0 <= correlation < 1:
        raise InputError(f"--correlation is at least 0 and under 1, not {correlation:g}.")
    calculator = model.calculator(panel)
    notes = [*check_match(model, calculator, allow_mismatch), *_outcome_notes(model, panel)]
    sample = sample_of(model, calculator)
    lines = sample.lines.drop_nulls("outcome")
    graded = sample.lines.filter(pl.col("horizon") == model.horizons[0])
    cohorts: dict[int | None, Flags] = {None: sample.rows}
    if panel.is_cross_section:
        graded = graded.with_columns(year=pl.lit(None, pl.Int64))
    else:
        cohorts = {year: sample.rows & (panel.years == year) for year in graded["year"].unique()}
    tests, groups = _outcome_tests(lines, model, limits, correlation, seed)
    for cell, table in _cells(graded, ("all", "year")):
        results = grade_stability(table["grade"], model, limits)
        tests += [(*cell, len(table), None, *astuple(result)) for result in results]
    table = pl.DataFrame(tests, _TESTS, orient="row").fill_nan(None)
    table = table.sort("horizon", pl.col("by").cast(pl.Enum(_SPLITS)), maintain_order=True)
    return Validation(
        table.select(*_CELL, "test", pl.exclude(*_CELL, "test")),
        pl.DataFrame(groups, _CELL | RATES, orient="row").drop("p_value"),
        by_grade(lines, limits),
        grade_shares(graded, model),
        drift(model, calculator, cohorts, limits),
        migration(graded, calculator),
        lines,
        _card(model, panel, lines, limits, correlation),
        limits,
        sample.in_sample,
        (*sample.notes, *notes, *_size_notes(sample)),
    )


def _outcome_tests(
    lines: pl.DataFrame, model: Model, limits: Limits, correlation: float, seed: int
) -> tuple[list[tuple[Any, ...]], list[tuple[Any, ...]]]:
    """Lines of `Validation.tests`, and of `Validation.groups`."""
    developed = {x.horizon: x.development["held_out_auc"] for x in model.forecasters}
    tests, groups = [], []
    for cell, table in _cells(lines, _SPLITS):
        horizon, by, _ = cell
        # A part of the market is easier or harder than the whole, which development measured.
        comparable = developed[horizon] if by in ("all", "year") else None
        tests += _lines(cell, table, discrimination(table, comparable, limits, seed))
        independent = apart(table, horizon)
        tests += _lines(cell, independent, calibration(independent, limits, correlation))
        groups.append((*cell, *rates(independent)))
    return tests, groups


def _lines(cell: Cell, table: pl.DataFrame, results: Iterable[Result]) -> list[tuple[Any, ...]]:
    return [(*cell, len(table), table["outcome"].sum(), *astuple(result)) for result in results]


def _cells(lines: pl.DataFrame, splits: Sequence[str]) -> Iterator[tuple[Cell, pl.DataFrame]]:
    for horizon, table in by_horizon(lines):
        table = table.with_columns(all=pl.lit("all"))
        for by in (x for x in splits if x in table.columns):
            parts = table.drop_nulls(by).partition_by(by, as_dict=True)
            order = [(x,) for x in SIZES if (x,) in parts] if by == "size" else sorted(parts)
            for key in order:
                if by != "industry" or len(parts[key]) >= _FEWEST_IN_INDUSTRY:
                    yield (horizon, by, str(key[0])), parts[key]


def _outcome_notes(model: Model, panel: Panel) -> list[Note]:
    made, outcomes = model.provenance, panel.outcomes
    if not outcomes.exist and made.outcome_source != "rule":
        raise InputError("There are no outcomes to test against. Give --events or --label.")
    if made.origin is None and not panel.is_cross_section:
        raise InputError(
            "This model was fitted on a cross-section, so it has no horizon to test on a panel. "
            "Give one period's rows, without their period column."
        )
    by_rule = made.outcome_source == "rule"
    if outcomes.exist and (
        by_rule != outcomes.from_rule_alone or (by_rule and made.rule != outcomes.rule)
    ):
        note = warning(
            "These outcomes are not defined as those that the model learned from, which were: "
            "{source}. A failed test may mean no more than that.",
            source=f"--rule {made.rule}" if by_rule else f"--{made.outcome_source}",
        )
        return [note]
    return []


def _size_notes(sample: Sample) -> list[Note]:
    notes, lines = [], sample.lines.drop_nulls("outcome")
    events = lines.group_by("horizon").agg(pl.col("outcome").sum()).sort("horizon")
    for horizon, count in events.filter(pl.col("outcome") < FEWEST_EVENTS).rows():
        notes.append(
            warning(
                "Horizon {horizon} has {events} events, too few to test the ranking.",
                horizon=horizon,
                events=count,
            )
        )
    first = lines.filter(pl.col("horizon") == pl.col("horizon").min()).drop_nulls("industry")
    if small := int((first["industry"].unique_counts() < _FEWEST_IN_INDUSTRY).sum()):
        notes.append(
            info(
                "{count} industries have under {fewest} statements, and get no tests of their own.",
                count=small,
                fewest=_FEWEST_IN_INDUSTRY,
            )
        )
    return notes


def _card(
    model: Model, panel: Panel, lines: pl.DataFrame, limits: Limits, correlation: float
) -> dict[str, Any]:
    made = model.provenance
    return {
        "method": made.method,
        "origin": made.origin,
        "horizons": model.horizons,
        "outcome_source": made.outcome_source,
        "rule": made.rule,
        "inputs": list(dict.fromkeys(one.indicator for one in model.inputs.inputs)),
        "development": [
            {"horizon": x.horizon, **x.development, "threshold": x.threshold}
            for x in model.forecasters
        ],
        "settings": dict(made.settings),
        "versions": dict(made.versions),
        "development_data": dict(made.hashes),
        "validation_data": panel.hashes,
        "validated_years": []
        if panel.is_cross_section
        else lines["year"].unique().sort().to_list(),
        "validated_with": __version__,
        "limits": asdict(limits),
        "correlation": correlation,
    }
