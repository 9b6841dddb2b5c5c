"""The one way to run work in parallel: on this machine's cores, or on a Dask cluster.

Every task runs single-threaded, here or in a worker, so results don't depend on where it ran.
"""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from forewarn.errors import InputError
from forewarn.tasks.progress import tracking

Result = TypeVar("Result")


class _Place(NamedTuple):
    jobs: int
    client: Any = None


_place: ContextVar[_Place] = ContextVar("place", default=_Place(-1))  # noqa: B039 (immutable)


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Run the tasks inside this block on `jobs` processes, or on a Dask `scheduler`'s workers.

    With neither, an enclosing block decides, and by default there is one process per core.
    """
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"--jobs must be at least 1, or -1 for every core, not {jobs}.")
    with ExitStack() as stack:
        place = _place.get() if jobs is None else _Place(jobs)
        if scheduler:
            from forewarn.tasks.cluster import connected

            place = _Place(-1, stack.enter_context(connected(scheduler)))
        stack.callback(_place.reset, _place.set(place))
        yield


def one_thread() -> AbstractContextManager[Any]:
    """So that sums come out the same in a worker and outside one."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(limits=1)


def run_tasks(
    tasks: Sequence[Callable[[], Result]],
    title: str = "",
    on_finish: Callable[[int, Result], None] | None = None,
) -> list[Result]:
    """Results in the tasks' order. Tasks that a task starts run in that task's process.

    `on_finish` is called here with each task's position and result, as soon as it has one.
    """
    results: dict[int, Result] = {}
    with tracking(title, len(tasks)) as advance:
        for position, result in _as_they_finish(tasks):
            results[position] = result
            if on_finish:
                on_finish(position, result)
            advance()
    return [results[position] for position in range(len(tasks))]


def _as_they_finish(tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
    place = _place.get()
    if len(tasks) < 2 or place.jobs == 1:
        with one_thread():
            yield from ((position, task()) for position, task in enumerate(tasks))
        return
    from joblib import Parallel, delayed

    pool = Parallel(place.jobs, _backend(place), "generator_unordered", batch_size=1, **_sharing())
    try:
        yield from pool(delayed(_run_alone)(*numbered) for numbered in enumerate(tasks))
    except BrokenExecutor as error:
        raise InputError(
            "A worker process ended in mid-task, most often for lack of memory. Try fewer --jobs."
        ) from error


def _backend(place: _Place) -> Any:
    if place.client:
        from forewarn.tasks.cluster import Backend

        return Backend(client=place.client)
    from joblib.parallel import LokyBackend

    return LokyBackend(inner_max_num_threads=1, initializer=_prepare_worker)


def _sharing() -> dict[str, Any]:
    """joblib fails on a temporary folder whose path isn't ASCII, as a Chinese user's is on Windows.

    Large arrays are then copied to the workers. The folder that joblib is given is never made.
    """
    folder = os.environ.get("JOBLIB_TEMP_FOLDER") or tempfile.gettempdir()
    return {} if folder.isascii() else {"max_nbytes": None, "temp_folder": Path(folder).anchor}


def _prepare_worker() -> None:
    from joblib.externals.loky import process_executor

    # Where psutil is installed, loky takes JAX's 300 MB for a leak, and restarts the worker.
    process_executor._USE_PSUTIL = False
    # XLA sizes its thread pools from these when JAX starts.
    os.environ.update(NPROC="1", PJRT_NPROC="1", XLA_PYTHON_CLIENT_PREALLOCATE="false")


def _run_alone(position: int, task: Callable[[], Result]) -> tuple[int, Result]:
    with workers(1):
        return position, task()
