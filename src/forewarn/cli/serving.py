"""The `serve` command."""

from pathlib import Path
from typing import Annotated

import typer

import forewarn
from forewarn.cli.options import AllowMismatch, Language, Reading, Reviewing
from forewarn.errors import InputError
from forewarn.server.settings import Settings
lazy from forewarn.cli.terminal import say, show_notes
lazy from forewarn.reports.translation import Translator
lazy from forewarn.workflows.scoring import score


def serve(
    reading: Reading,
    reviewing: Reviewing,
    model: Annotated[Path | None, typer.Argument(help="A model for the API to score with.")] = None,
    data: Annotated[list[Path] | None, typer.Argument(help="Statements to report on.")] = None,
    host: Annotated[
        str, typer.Option(help="Any but this machine's needs a token.")
    ] = Settings.host,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="0 picks a free one.")
    ] = Settings.port,
    token: Annotated[
        str | None, typer.Option(envvar="FOREWARN_TOKEN", help="A secret that every caller sends.")
    ] = None,
    max_upload: Annotated[
        int, typer.Option(min=1, help="The largest request, in megabytes.")
    ] = Settings.upload_megabytes,
    jobs: Annotated[int | None, typer.Option(help="Processes for a job.")] = None,
    allow_mismatch: AllowMismatch = False,
    lang: Language = "en",
) -> None:
    """Upload statements and read the report in a browser, or score over HTTP."""
    settings, _ = Settings(host, port, token, max_upload, lang, jobs), Translator(lang)
    try:
        from forewarn.server import app
    except ModuleNotFoundError as error:
        raise InputError(f'serve needs {error.name}. In a clone: pip install ".[server]"') from None
    if not data and (given := [name for name, x in (reading | reviewing).items() if x]):
        raise InputError(f"--{given[0].replace('_', '-')} needs statements: serve MODEL DATA...")
    fitted, result = forewarn.load(model) if model else None, None
    if fitted and data:
        options = reviewing | {
            "allow_mismatch": allow_mismatch,
            "encoding": reading.get("encoding"),
        }
        result = score(fitted, forewarn.read(*data, **reading), **options)
        show_notes(result.notes, lang)

    def announce(address: str) -> None:
        say(_("Open {path}", path=address + ("?token=TOKEN" if token else "")))
        say(_("The API is described at {path}. Ctrl+C stops the server.", path=f"{address}docs"))

    app.serve(app.create_app(settings, fitted, result), settings, announce)
