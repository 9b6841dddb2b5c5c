"""A validation as a page, with its tables as CSV and its model card as JSON."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from forewarn.evaluation.lines import by_horizon
from forewarn.evaluation.validation.validation import TESTS
from forewarn.reports.charts import performance, stability
from forewarn.reports.charts.theme import svg
from forewarn.reports.pages import write_page
from forewarn.reports.tables import write_tables
from forewarn.reports.translation import Translator
from forewarn.tasks.atomic import staged_folder
lazy from forewarn.evaluation.validation.validation import Validation

VALIDATION_TABLES = ("tests", "groups", "grades", "grade_shares", "drift", "migration")
_MOST_DRIFTERS = 15


def write_validation(validation: Validation, folder: str | Path, lang: str = "en") -> None:
    """`validation.html`, `card.json`, and a CSV file for each of the validation's tables."""
    _ = Translator(lang)
    tests = validation.tests.iter_rows(named=True)
    with staged_folder(folder) as stage:
        write_tables(validation, VALIDATION_TABLES, stage)
        card = json.dumps(validation.card, ensure_ascii=False, indent=1)
        (stage / "card.json").write_text(card, encoding="utf-8")
        write_page(
            stage / "validation.html",
            "validation.html",
            lang,
            styles=["report.css"],
            validation=validation,
            names={test: _(name) for test, name in TESTS.items()},
            results={(x["horizon"], x["by"], x["group"], x["test"]): x for x in tests},
            charts={horizon: _charts(lines, _) for horizon, lines in by_horizon(validation.lines)},
            grade_chart=svg(stability.grade_shares(validation.grade_shares, _)),
            drifters=_worst_drift(validation.drift),
            migration=_migration(validation.migration),
        )


def _charts(lines: pl.DataFrame, _: Translator) -> dict[str, str]:
    drawn: dict[str, str] = {_("Calibration"): svg(performance.calibration(lines, _))}
    if lines["outcome"].n_unique() > 1:
        drawn[_("ROC curve")] = svg(performance.roc(lines, [lines["method"][0]], _))
    return drawn


def _worst_drift(drift: pl.DataFrame) -> pl.DataFrame:
    latest = drift.filter(pl.col("year").eq_missing(pl.col("year").max()))
    return latest.head(_MOST_DRIFTERS)


def _migration(moves: pl.DataFrame) -> dict[str, Any]:
    grades = moves["grade"].unique().sort().to_list()
    places = [*map(str, range(1, 11)), "triggered", "event", "exit"]
    return {
        "grades": grades,
        "places": [place for place in places if place.isdigit() or place in moves["to"]],
        "shares": {(grade, to): share for grade, to, share in moves["grade", "to", "share"].rows()},
        "firms": dict(moves.group_by("grade").agg(pl.col("firms").sum()).rows()),
    }
