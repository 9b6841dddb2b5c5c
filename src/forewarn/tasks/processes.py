"""Worker processes, through joblib: its own on this machine, or those of a Dask cluster."""

import ctypes
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from joblib.externals.loky import process_executor
from joblib.parallel import LokyBackend

from forewarn.errors import InputError
lazy from forewarn.tasks.cluster import Backend


def in_processes[Result](
    tasks: Sequence[Callable[[], Result]], jobs: int, client: Any
) -> Iterator[Result]:
    """The results, as they come."""
    _release_memory()
    pool = Parallel(jobs, _backend(client), "generator_unordered", batch_size=1, **_sharing())
    try:
        yield from pool(delayed(_then_release_memory)(task) for task in tasks)
    except BrokenExecutor as error:
        raise InputError(
            "A worker process ended in mid-task, most often for lack of memory. Try fewer --jobs."
        ) from error


def _then_release_memory[Result](task: Callable[[], Result]) -> Result:
    result = task()
    _release_memory()
    return result


def _release_memory() -> None:
    """glibc keeps what has been freed, so a process that only waits would sit on gigabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _backend(client: Any) -> Any:
    if client:
        return Backend(client=client)
    return LokyBackend(inner_max_num_threads=1, initializer=_prepare_worker)


def _sharing() -> dict[str, Any]:
    """joblib fails on a temporary folder whose path isn't ASCII, as a Chinese user's is on Windows.

    Large arrays are then copied to the workers. The folder that joblib is given is never made.
    """
    folder = os.environ.get("JOBLIB_TEMP_FOLDER") or tempfile.gettempdir()
    return {} if folder.isascii() else {"max_nbytes": None, "temp_folder": Path(folder).anchor}


def _prepare_worker() -> None:
    # Where psutil is installed, loky takes JAX's 300 MB for a leak, and restarts the worker.
    process_executor._USE_PSUTIL = False
    # XLA sizes its thread pools from these when JAX starts.
    os.environ.update(NPROC="1", PJRT_NPROC="1", XLA_PYTHON_CLIENT_PREALLOCATE="false")
