"""The command that ranks firms with a saved model."""

from pathlib import Path
from typing import Annotated

import typer

import forewarn
from forewarn.cli.options import AllowMismatch, Data, Language, ModelFile, Reading, Reviewing
from forewarn.cli.overwriting import refuse_to_overwrite
from forewarn.tasks.atomic import check_file
lazy from forewarn.cli.terminal import show_result
lazy from forewarn.workflows.results import check_format
lazy from forewarn.workflows.scoring import score as scored


def score(
    model: ModelFile,
    data: Data,
    output: Annotated[Path, typer.Option("-o", "--output", help=".csv, .xlsx, .parquet or .html")],
    reading: Reading,
    reviewing: Reviewing,
    allow_mismatch: AllowMismatch = False,
    lang: Language = "en",
) -> None:
    """Rank firms with a saved model."""
    check_format(output)
    refuse_to_overwrite([check_file(output)], *data, *reading.values(), reviewing.get("portfolio"))
    fitted, panel = forewarn.load(model), forewarn.read(*data, **reading)
    result = scored(
        fitted, panel, allow_mismatch=allow_mismatch, encoding=reading.get("encoding"), **reviewing
    )
    result.write(output, lang)
    show_result(result, output, lang)
