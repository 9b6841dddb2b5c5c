"""The `validate` command."""

from typing import Annotated, Any

import typer

import forewarn
from forewarn.cli.options import (
    REPEATABLE,
    AllowMismatch,
    Data,
    Folder,
    Language,
    ModelFile,
    Reading,
    pairs,
)
from forewarn.cli.overwriting import refuse_to_overwrite
lazy from forewarn.cli.terminal import say, say_written, show_by_horizon, show_notes
lazy from forewarn.reports.labels import LIGHTS
lazy from forewarn.reports.tables import paths_of
lazy from forewarn.reports.translation import Translator
lazy from forewarn.reports.validation import VALIDATION_TABLES, write_validation


def validate(
    model: ModelFile,
    data: Data,
    folder: Folder,
    reading: Reading,
    limits: Annotated[
        list[str] | None,
        typer.Option(
            "--limit",
            metavar=REPEATABLE,
            help="NAME=AMBER,RED for p-value, auc, psi or concentration: psi=0.1,0.25.",
        ),
    ] = None,
    correlation: Annotated[
        float | None, typer.Option(help="Of firms' assets, in the binomial test; by default 0.05.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The seed of the bootstrap.")] = 0,
    allow_mismatch: AllowMismatch = False,
    lang: Language = "en",
) -> None:
    """Test a frozen model against later outcomes."""
    refuse_to_overwrite(paths_of(VALIDATION_TABLES, folder), *data, *reading.values())
    options: dict[str, Any] = {} if correlation is None else {"correlation": correlation}
    validation = forewarn.validate(
        forewarn.load(model),
        forewarn.read(*data, **reading),
        limits=pairs(limits or []),
        allow_mismatch=allow_mismatch,
        seed=seed,
        **options,
    )
    write_validation(validation, folder, lang)
    shown = validation.headline.select("horizon", "test", "events", "value", "p_value", "light")
    _ = Translator(lang)
    show_by_horizon(shown, _("All firms together"))
    show_notes(validation.notes, lang)
    if validation.light:
        say(_("Overall: {light}", light=_(LIGHTS[validation.light]).lower()), "bold")
    say_written(folder, lang)
