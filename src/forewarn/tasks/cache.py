"""Keep finished tasks on disk, so that work that was killed resumes where it stopped."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from forewarn.errors import InputError
from forewarn.tasks.atomic import staged_file
from forewarn.tasks.parallel import run_tasks
from forewarn.version import __version__

FORMAT = 1
_HEADER = "header.json"


@dataclass(frozen=True)
class Record:
    """What a kept task returns: plain arrays, and facts that JSON can hold."""

    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    cpu_seconds: float = 0.0


@dataclass(frozen=True)
class Failure:
    reason: str


def fingerprint(*parts: Any) -> str:
    """A key for JSON values, which changes with the release."""
    text = json.dumps([FORMAT, __version__, *parts], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Cache:
    """One file per key in `folder`; with no folder, nothing is kept."""

    folder: Path | None = None

    def run(
        self, tasks: Mapping[str, Callable[[], Record]], title: str = ""
    ) -> dict[str, Record | Failure]:
        """Run the tasks that aren't kept yet. One that fails is tried again on the next call."""
        found: dict[str, Record | Failure] = {key: x for key in tasks if (x := self.get(key))}
        due = [key for key in tasks if key not in found]

        def keep(position: int, result: Record | Failure) -> None:
            found[due[position]] = result
            if isinstance(result, Record):
                self.put(due[position], result)

        run_tasks([partial(_attempt, tasks[key]) for key in due], title, keep)
        return found

    def get(self, key: str) -> Record | None:
        """A damaged file counts as missing."""
        if self.folder is None:
            return None
        try:
            with (self.folder / f"{key}.npz").open("rb") as file:
                arrays = dict(np.load(file, allow_pickle=False))
            header = json.loads(arrays.pop(_HEADER).tobytes())
            return Record(arrays, header["facts"], header["cpu_seconds"])
        except OSError, ValueError, KeyError, EOFError, BadZipFile:
            return None

    def put(self, key: str, record: Record) -> None:
        if self.folder is None:
            return
        header = {"format": FORMAT, "facts": record.facts, "cpu_seconds": record.cpu_seconds}
        arrays = {**record.arrays, _HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8)}
        with staged_file(self.folder / f"{key}.npz") as path:
            np.savez(path, allow_pickle=False, **arrays)


def _attempt(task: Callable[[], Record]) -> Record | Failure:
    started = time.process_time()
    try:
        return replace(task(), cpu_seconds=time.process_time() - started)
    except InputError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")
