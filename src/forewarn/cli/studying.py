"""The `study` command."""

from pathlib import Path
from typing import Annotated, Any

import typer
lazy import polars as pl

import forewarn
from forewarn.cli.options import REPEATABLE, Folder, Language, Reading, Running, Testing
from forewarn.cli.overwriting import refuse_to_overwrite
from forewarn.errors import InputError
lazy from forewarn.cli.terminal import say, show_notes, show_table, showing_progress
lazy from forewarn.panel.panel import Panel
lazy from forewarn.reports.studies.grids import grid_of
lazy from forewarn.reports.translation import Translator
lazy from forewarn.studies.declaration import read_declaration
lazy from forewarn.studies.results import Results

_NAME = "lstm-smote, mowoa, pso-sdae, sbv, lm-bp, shortcuts, or a .toml file of your own."
_DATASET = "A public data set to fetch and use: polish, polish-5year or taiwan."
_LEFT_TO_THE_REPORT = ("metric", "comparison", "gap_low", "gap_high", "p_value", "ahead", "lacks")


def study(
    name: Annotated[str, typer.Argument(help=_NAME)],
    folder: Folder,
    reading: Reading,
    testing: Testing,
    running: Running,
    data: Annotated[list[Path] | None, typer.Argument(help="Statements, as for `run`.")] = None,
    dataset: Annotated[list[str] | None, typer.Option(metavar=REPEATABLE, help=_DATASET)] = None,
    each: Annotated[bool, typer.Option("--each", help="Each file is its own data set.")] = False,
    quick: Annotated[bool, typer.Option("--quick", help="A small version, to try it.")] = False,
    horizon: Annotated[int | None, typer.Option(help="Years ahead, under our protocol.")] = None,
    lang: Language = "en",
) -> None:
    """Run a paper's experiment under its protocol and ours, and test its claims."""
    read_declaration(name)
    outputs = [folder / "tables.xlsx", *folder.glob("tables/*.csv")]
    refuse_to_overwrite(outputs, *(data or ()), *reading.values())
    panels = _read(data or [], each, reading)
    for panel in panels.values():
        show_notes(forewarn.inspect(panel).notes, lang)
    for public in dataset or ():
        panels |= forewarn.datasets.load(public)
        say(f"{public}: {forewarn.datasets.source_of(public)[1].credit}, CC BY 4.0")
    if not panels:
        raise InputError("Give the statements to study, or a public set such as --dataset polish.")
    with showing_progress(lang):
        results = forewarn.study(
            name, panels, folder, quick=quick, horizon=horizon, lang=lang, **testing, **running
        )
    _show(results, lang)
    say(Translator(lang)("Open {path}", path=folder / "report.html"))


def _read(data: list[Path], each: bool, reading: dict[str, Any]) -> dict[str, Panel]:
    if not each:
        return {"data": forewarn.read(*data, **reading)} if data else {}
    names = [path.name.partition(".")[0] for path in data]
    names = names if len(set(names)) == len(names) else list(map(str, data))
    return {name: forewarn.read(path, **reading) for name, path in zip(names, data, strict=True)}


def _show(results: Results, lang: str) -> None:
    show_notes(results.notes, lang)
    for table in results.tables:
        if table.name in ("verdicts", "failures"):
            brief = table.rows.drop(_LEFT_TO_THE_REPORT, strict=False)
            grid = grid_of(table.model_copy(update={"rows": brief}), Translator(lang))
            show_table(pl.DataFrame(grid.texts(), grid.headers, orient="row"), grid.title)
