"""The one way to run work in parallel: on this machine's cores, or on a Dask cluster.

Every task runs single-threaded, here or in a worker, so results don't depend on where it ran.
"""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from contextvars import ContextVar
from functools import partial
from threading import Event
from typing import Any, NamedTuple

lazy from threadpoolctl import threadpool_limits

from forewarn.errors import InputError
from forewarn.tasks.progress import tracking
lazy from forewarn.tasks.cluster import connected
lazy from forewarn.tasks.processes import in_processes

# Python's lock is held between the calls that free it, so more would only wait and take memory.
_MOST_THREADS = 8


class _Place(NamedTuple):
    jobs: int | None = None
    """None until someone chooses."""
    client: Any = None
    in_threads: bool = False
    is_limited: bool = False
    given_up: Event | None = None
    """In one of our threads. It can't be killed, so it looks at this between its own tasks."""


_place: ContextVar[_Place] = ContextVar("place", default=_Place())  # noqa: B039 (immutable)


@contextmanager
def workers(
    jobs: int | None = None, scheduler: str | None = None, *, brief: bool = False
) -> Iterator[None]:
    """Run the tasks inside this block on `jobs` processes, or on a Dask `scheduler`'s workers.

    With neither, an enclosing block decides. By default there is a process for each core, or a
    thread if the work is too `brief` to repay their start. Such work must be safe in threads.
    """
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"--jobs must be at least 1, or -1 for every core, not {jobs}.")
    with ExitStack() as stack:
        place = _place.get()
        if scheduler:
            place = _Place(-1, stack.enter_context(connected(scheduler)))
        elif jobs is not None:
            place = place._replace(jobs=jobs, client=None, in_threads=False)
        elif brief and place.jobs is None:
            place = _Place(in_threads=True)
        with _at(place):
            yield


@contextmanager
def _at(place: _Place) -> Iterator[None]:
    token = _place.set(place)
    try:
        yield
    finally:
        _place.reset(token)


@contextmanager
def one_thread() -> Iterator[None]:
    """So that sums come out the same in a worker and outside one."""
    # Finding the libraries to limit takes longer than a small fit.
    if (place := _place.get()).is_limited:
        yield
        return
    with _limit_libraries(), _at(place._replace(is_limited=True)):
        yield


def _limit_libraries() -> AbstractContextManager[Any]:
    return threadpool_limits(limits=1)


def run_tasks[Result](
    tasks: Sequence[Callable[[], Result]],
    title: str = "",
    on_finish: Callable[[int, Result], None] | None = None,
) -> list[Result]:
    """Results in the tasks' order. Tasks that a task starts run where that task does.

    `on_finish` is called here with each task's position and result, as soon as it has one.
    """
    results: dict[int, Result] = {}
    with tracking(title, len(tasks)) as advance, closing(_as_they_finish(tasks)) as finished:
        for position, result in finished:
            results[position] = result
            if on_finish:
                on_finish(position, result)
            advance()
    return [results[position] for position in range(len(tasks))]


def run_in_threads[Result](tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """For short tasks on arrays that are already here, which leave Python's lock free."""
    if len(tasks) < 2 or _place.get().jobs == 1:
        return [task() for task in tasks]
    results = dict(_in_threads(tasks))
    return [results[position] for position in range(len(tasks))]


def _as_they_finish[Result](tasks: Sequence[Callable[[], Result]]) -> Generator[tuple[int, Result]]:
    place = _place.get()
    if len(tasks) < 2 or place.jobs == 1:
        with one_thread():
            for position, task in enumerate(tasks):
                if place.given_up and place.given_up.is_set():
                    raise CancelledError
                yield position, task()
    elif place.in_threads:
        yield from _in_threads(tasks)
    else:
        alone = [partial(_run_alone, *numbered) for numbered in enumerate(tasks)]
        yield from in_processes(alone, place.jobs or -1, place.client)


def _in_threads[Result](tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
    jobs, given_up = _place.get().jobs or -1, Event()
    threads = min(jobs if jobs > 0 else os.process_cpu_count() or 1, _MOST_THREADS)
    # Some libraries keep one limit for the process, and others one for each thread.
    with one_thread(), ThreadPoolExecutor(threads, initializer=_limit_libraries) as pool:
        try:
            started = [pool.submit(_run_alone, at, x, given_up) for at, x in enumerate(tasks)]
            yield from (future.result() for future in as_completed(started))
        finally:
            given_up.set()
            pool.shutdown(cancel_futures=True)


def _run_alone[Result](
    position: int, task: Callable[[], Result], given_up: Event | None = None
) -> tuple[int, Result]:
    with _at(_Place(1, is_limited=given_up is not None, given_up=given_up)):
        return position, task()
