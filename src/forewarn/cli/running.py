"""The commands that do the whole job."""

from pathlib import Path

import forewarn
from forewarn.cli.options import (
    Data,
    Folder,
    Forecasting,
    Language,
    Methods,
    Reading,
    Reviewing,
    Running,
    Testing,
)
from forewarn.cli.overwriting import refuse_to_overwrite
lazy from forewarn.cli.terminal import show_result, showing_progress
lazy from forewarn.tasks.parallel import workers
lazy from forewarn.workflows.results import OUTPUTS


def demo(running: Running, folder: Folder = Path("forewarn-demo"), lang: Language = "en") -> None:
    """Do the whole job on a simulated market, offline."""
    with showing_progress(lang), workers(running.get("jobs")):
        result = forewarn.demo(**running)
        result.save(folder, lang)
    show_result(result, folder / "report.html", lang)


def run(
    data: Data,
    folder: Folder,
    reading: Reading,
    forecasting: Forecasting,
    testing: Testing,
    reviewing: Reviewing,
    running: Running,
    methods: Methods = "auto",
    lang: Language = "en",
) -> None:
    """Backtest, fit, score and report."""
    outputs = [folder / name for name in OUTPUTS]
    refuse_to_overwrite(outputs, *data, *reading.values(), reviewing.get("portfolio"))
    panel = forewarn.read(*data, **reading)
    options = forecasting | testing | reviewing | running
    with showing_progress(lang), workers(running.get("jobs")):
        result = forewarn.run(panel, methods, encoding=reading.get("encoding"), **options)
        result.save(folder, lang)
    show_result(result, folder / "report.html", lang)
