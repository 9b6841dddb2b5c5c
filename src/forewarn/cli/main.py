"""The `forewarn` command. Commands import their work when they run, so `--help` is quick."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from forewarn.cli import (
    explaining,
    inspecting,
    modelling,
    running,
    scoring,
    serving,
    studying,
    validating,
)
from forewarn.cli.help import SectionedCommand
from forewarn.cli.options import with_groups
from forewarn.errors import InputError
from forewarn.version import __version__

COMMANDS = (
    running.demo,
    inspecting.inspect,
    running.run,
    modelling.backtest,
    modelling.fit,
    scoring.score,
    explaining.explain,
    validating.validate,
    studying.study,
    serving.serve,
)


def forewarn(
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Forecast which companies will be marked ST, go bankrupt or default, and say why."""
    if version:
        print(f"forewarn {__version__}")
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        _collect_rarely()
        # We share the work out ourselves, and BLAS's idle threads spin on the cores that it needs.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A console that can't show a firm's name must not end the job.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _app_for(arguments or sys.argv[1:])(arguments, prog_name="forewarn")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def _app_for(arguments: list[str]) -> typer.Typer:
    """Typer builds every option of every command on each start, so it gets only those in use."""
    app = typer.Typer(
        no_args_is_help=True,
        epilog="To try it: forewarn demo. For a command's options: forewarn run --help.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback(invoke_without_command=True)(forewarn)
    for command in COMMANDS:
        name = command.__name__
        body: Callable[..., None] = with_groups(command) if name in arguments else lambda: None
        summary = command.__doc__
        app.command(name, cls=SectionedCommand, help=summary, short_help=summary)(body)
    return app


def _collect_rarely() -> None:
    """Libraries and reports make millions of lasting objects, which each collection would visit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
