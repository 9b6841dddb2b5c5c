"""Outputs appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from forewarn.errors import InputError


@contextmanager
def staged_folder(folder: str | Path) -> Iterator[Path]:
    """Yield an empty folder whose files move into `folder` once all are written."""
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Not tempfile's: on Windows, files made in its folders stay closed to other users.
        stage = folder / f".forewarn-{secrets.token_hex(4)}"
        stage.mkdir()
        try:
            yield stage
            _publish(stage, folder)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
    except OSError as error:
        cause = f"{error.strerror} ({error.filename})" if error.filename else error
        raise InputError(f"Could not write to {folder}: {cause}") from error


@contextmanager
def staged_file(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` when the block succeeds."""
    path = Path(path)
    with staged_folder(path.parent) as stage:
        yield stage / path.name


def check_folder(folder: Path) -> Path:
    """For a command to call before long work, so that a wrong path doesn't cost it."""
    nearest = next((x for x in (folder, *folder.parents) if os.access(x, os.F_OK)), folder)
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is not a folder that can be written to. Change -o.")
    return folder


def check_file(path: Path) -> Path:
    if os.access(path, os.F_OK) and not path.is_file():
        raise InputError(f"{path} is not a file. Give -o the name of the file to write.")
    return check_folder(path.parent) / path.name


def check_replaceable(path: Path) -> None:
    """Windows locks a file that is open in Excel. Find that out before anything is replaced."""
    if not os.access(path, os.F_OK):
        return
    try:
        path.open("r+b").close()
        # A program that only reads the file lets others write to it, but not replace it.
        path.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} can't be replaced ({error.strerror}). If it is open in another program, "
            "such as Excel, close it. Otherwise change -o."
        ) from error


def _publish(stage: Path, folder: Path) -> None:
    moves = {file: folder / file.relative_to(stage) for file in stage.rglob("*") if file.is_file()}
    for file, target in moves.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with file.open("r+b") as written:
            os.fsync(written.fileno())
        check_replaceable(target)
    for file, target in moves.items():
        file.replace(target)
