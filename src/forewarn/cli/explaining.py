"""The `explain` command."""

from pathlib import Path
from typing import Annotated

import typer
lazy import polars as pl

import forewarn
from forewarn.cli.options import (
    REPEATABLE,
    AllowMismatch,
    Data,
    Language,
    ModelFile,
    Reading,
    pairs,
)
from forewarn.cli.overwriting import refuse_to_overwrite
from forewarn.errors import InputError
lazy from forewarn.cli.terminal import as_text, say, say_written, show_notes, show_table
lazy from forewarn.forecasting.explanations.explanation import Explanation
lazy from forewarn.forecasting.explanations.explanation import explain as explained
lazy from forewarn.forecasting.mismatch import check_match
lazy from forewarn.forecasting.what_if import WhatIf, what_if
lazy from forewarn.learners.arrays import sigmoid
lazy from forewarn.reports.explanation import write_explanation
lazy from forewarn.reports.figures import probability
lazy from forewarn.reports.labels import pd_label
lazy from forewarn.reports.sentences import reason_sentence
lazy from forewarn.reports.tables import write_csv
lazy from forewarn.reports.translation import Translator
lazy from forewarn.tasks.atomic import staged_file

_SHOWN = 10


def explain(
    model: ModelFile,
    data: Data,
    reading: Reading,
    firm: Annotated[str | None, typer.Option(help="A code or a name; by default, all.")] = None,
    row: Annotated[int | None, typer.Option(help="In a table with no periods, from 0.")] = None,
    year: Annotated[int | None, typer.Option(help="By default, the latest statement.")] = None,
    horizon: Annotated[int | None, typer.Option(help="By default, the shortest.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar=REPEATABLE, help="What if ITEM=VALUE, or ITEM=-20%."),
    ] = None,
    alone: Annotated[
        bool, typer.Option("--alone", help="Let no other item move with those of --set.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help=".html, .svg, .png, .pdf, .csv or a folder."),
    ] = None,
    allow_mismatch: AllowMismatch = False,
    lang: Language = "en",
) -> None:
    """Say why a firm has its PD, and what would change it."""
    if changes and year is not None:
        raise InputError("--set changes the latest statement, so it can't go with --year.")
    refuse_to_overwrite([output] if output else [], *data, *reading.values())
    fitted, panel = forewarn.load(model), forewarn.read(*data, **reading)
    calculator = fitted.calculator(panel)
    show_notes(check_match(fitted, calculator, allow_mismatch), lang)
    changed = None
    if changes:
        changed = what_if(fitted, panel, pairs(changes), firm, row=row, linked=not alone)
        _show_what_if(changed, lang)
    is_table = output is not None and output.suffix.lower() == ".csv"
    if changed and (output is None or is_table):
        table = changed.firms
    else:
        explanation = explained(fitted, calculator, firm, row=row, year=year, horizon=horizon)
        _show_explanation(explanation, lang)
        table = explanation.table()
    if output is None:
        return
    if is_table:
        with staged_file(output) as staged:
            write_csv(table, staged)
    else:
        write_explanation(explanation, output, lang, changed)
    say_written(output, lang)


def _show_explanation(explanation: Explanation, lang: str) -> None:
    show_notes(explanation.notes, lang)
    _, alone = Translator(lang), len(explanation.base) == 1
    label = pd_label(explanation.horizon, _)
    shown = explanation.take(range(min(len(explanation.base), _SHOWN)))
    keys = shown.keys.select("^(row|firm|name|year)$").rows()
    reasons = shown.reasons(_SHOWN if alone else 3)
    for key, pd, base, found in zip(keys, shown.pds, sigmoid(shown.base), reasons, strict=True):
        who = " ".join(str(part) for part in key if part is not None)
        told = {"who": who, "what": label, "pd": probability(pd), "median": probability(base)}
        say(_("{who}: {what} {pd} (median firm: {median})", **told), "bold")
        for reason in found:
            say(f"  {reason.contribution:+.2f}  {reason_sentence(reason, lang)}")
    say(_("Each figure is what that reason adds to the median firm's log-odds."))
    if not alone:
        weights = explanation.importance().head(_SHOWN).drop("player")
        has_window = any(player.ago for player in explanation.players)
        show_table(weights if has_window else weights.drop("ago"), _("What moves the PDs most"))


def _show_what_if(changed: WhatIf, lang: str) -> None:
    _, firms, alone = Translator(lang), changed.firms, len(changed.firms) == 1
    # The long list first, so that the rest stays on the screen.
    show_table(changed.indicators.drop("own"), _("What moved in the model's indicators"))
    show_table(changed.items, _("What moved in the statements"))
    if not alone:
        say(_("Items and indicators are medians over the firms where they moved."))
    show_notes(changed.notes, lang)
    compared = [name for name in firms.columns if f"{name}_after" in firms.columns]
    if alone:
        sides = {"before": compared, "after": [f"{name}_after" for name in compared]}
        cells = {side: list(map(as_text, firms.select(x).row(0))) for side, x in sides.items()}
        show_table(pl.DataFrame({"result": compared, **cells}), _("Forecast"))
        return
    show_table(changed.grades, _("Firms in each grade"))
    columns = [f"{name}{when}" for name in (compared[1], "grade") for when in ("", "_after")]
    riskiest = firms.select("^(row|firm|name)$", *columns, "status_after").head(_SHOWN)
    show_table(riskiest, _("The riskiest afterwards"))
