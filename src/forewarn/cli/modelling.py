"""The commands that fit and backtest."""

from pathlib import Path
from typing import Annotated

import typer

import forewarn
from forewarn.cli.options import (
    Data,
    Folder,
    Forecasting,
    Language,
    Methods,
    Reading,
    Running,
    Testing,
)
from forewarn.cli.overwriting import refuse_to_overwrite
from forewarn.tasks.atomic import check_file, staged_folder
lazy from forewarn.cli.terminal import (
    say_written,
    show_metrics,
    show_notes,
    show_table,
    showing_progress,
)
lazy from forewarn.forecasting.points import is_scorecard
lazy from forewarn.reports.tables import BACKTEST_TABLES, paths_of, write_tables
lazy from forewarn.tasks.parallel import workers
lazy from forewarn.workflows.inspection import notes_on


def backtest(
    data: Data,
    folder: Folder,
    reading: Reading,
    forecasting: Forecasting,
    testing: Testing,
    running: Running,
    methods: Methods = "auto",
    lang: Language = "en",
) -> None:
    """Test methods on years that they haven't seen, beside dumb baselines."""
    refuse_to_overwrite(paths_of(BACKTEST_TABLES, folder), *data, *reading.values())
    panel = forewarn.read(*data, **reading)
    show_notes(notes_on(panel), lang)
    with showing_progress(lang):
        tested = forewarn.backtest(panel, methods, **forecasting, **testing, **running)
    with workers(running.get("jobs")), staged_folder(folder) as stage:
        write_tables(tested, BACKTEST_TABLES, stage)
    show_notes(tested.notes, lang)
    show_metrics(tested.metrics, lang)
    say_written(folder, lang)


def fit(
    data: Data,
    output: Annotated[Path, typer.Option("-o", "--output", help="The model file to write.")],
    reading: Reading,
    forecasting: Forecasting,
    running: Running,
    method: Methods = "auto",
    origin: Annotated[
        int | None, typer.Option(help="Know only up to this year; by default the latest.")
    ] = None,
    lang: Language = "en",
) -> None:
    """Fit a model and save it."""
    refuse_to_overwrite([check_file(output)], *data, *reading.values())
    panel = forewarn.read(*data, **reading)
    show_notes(notes_on(panel), lang)
    with showing_progress(lang):
        model = forewarn.fit(panel, method, origin=origin, **forecasting, **running)
    model.save(output)
    if is_scorecard(model):
        show_table(model.points())
    show_notes(model.notes, lang)
    say_written(output, lang)
