"""Care for the user's own files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from forewarn.errors import InputError
from forewarn.tasks.atomic import check_replaceable

_NEVER_READ = (".forewarn", ".html", ".svg", ".png", ".pdf")


def refuse_to_overwrite(outputs: Iterable[Path], *given: Any) -> None:
    """Any path among `given` is a file, or a folder of files, that the user brought."""
    paths = [path.expanduser() for path in given if isinstance(path, Path)]
    for output in outputs:
        if any(_is_read_from(output, path) for path in paths):
            raise InputError(f"{output} is one of the inputs, and would be lost. Change -o.")
        if output.is_file():
            check_replaceable(output)


def _is_read_from(file: Path, given: Path) -> bool:
    """By identity, since on Windows and macOS a name in another case is the same file."""
    if not (file.exists() and given.exists()):
        return file.resolve() == given.resolve()
    folders = () if file.suffix.lower() in _NEVER_READ else file.resolve().parents
    return any(map(given.samefile, (file, *folders)))
