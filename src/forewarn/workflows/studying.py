"""Run a paper's experiment, or a user's own, and write it up."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from forewarn.errors import InputError
from forewarn.panel.panel import Panel
from forewarn.reports.translation import Translator
from forewarn.studies.declaration import declaration_text, read_declaration
from forewarn.studies.experiment import Choices
from forewarn.studies.results import Results, load_results
from forewarn.studies.running import run_study
from forewarn.tasks.atomic import check_replaceable, staged_folder
from forewarn.tasks.cache import Cache
from forewarn.tasks.parallel import workers
lazy from forewarn.reports.studies.report import files_of, write_study


def study(
    name: str | Path,
    data: Panel | Mapping[str, Panel],
    folder: str | Path | None = None,
    *,
    quick: bool = False,
    horizon: int | None = None,
    origins: Sequence[int] | None = None,
    folds: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    lang: str = "en",
) -> Results:
    """Run a built-in study or a TOML file on a panel, or on several, each under its name.

    With a `folder`, the report goes there, and so does each cell as it finishes: the same call
    then resumes a study that was stopped.
    """
    declared, text, _ = read_declaration(name), declaration_text(name), Translator(lang)
    panels = {"data": data} if isinstance(data, Panel) else data
    if not isinstance(panels, Mapping) or not panels:
        raise InputError("A study takes a panel from `forewarn.read`, or a dict of them by name.")
    if seed < 0:
        raise InputError(f"--seed must be 0 or more, not {seed}.")
    cache = Cache(None if folder is None else Path(folder) / "cells")
    with workers(jobs, scheduler):
        results = run_study(declared, panels, Choices(horizon, origins, folds, seed, quick), cache)
    if folder is not None:
        _write(results, text, Path(folder), lang)
    return results


def _write(results: Results, declaration: str, folder: Path, lang: str) -> None:
    """An earlier run's tables and figures go, since one left behind would pass for this run's."""
    earlier: set[str] = set()
    with suppress(InputError):
        earlier = files_of(load_results(folder))
    stale = [folder / name for name in earlier - files_of(results)]
    for path in stale:
        check_replaceable(path)
    with staged_folder(folder) as stage:
        write_study(results, stage, lang)
        (stage / "declaration.toml").write_text(declaration, encoding="utf-8")
    for path in stale:
        path.unlink(missing_ok=True)
