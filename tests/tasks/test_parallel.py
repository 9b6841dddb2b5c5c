import os
import socket
import threading
import time
from contextvars import Context
from functools import partial

import numpy as np
import pytest

from forewarn.errors import InputError
from forewarn.tasks import cluster
from forewarn.tasks.parallel import run_in_threads, run_tasks, workers
from forewarn.tasks.progress import reporting_to


def test_results_come_in_order_but_are_announced_as_they_finish(tmp_path):
    def wait_for_the_other():
        deadline = time.monotonic() + 60
        while not (tmp_path / "1").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return "slow"

    announced = []

    def announce(position, result):
        announced.append(result)
        (tmp_path / str(position)).touch()

    with workers(2):
        results = run_tasks([wait_for_the_other, lambda: "quick"], on_finish=announce)
    assert (results, announced) == (["slow", "quick"], ["quick", "slow"])


def test_a_worker_has_one_thread_and_keeps_nested_tasks_to_itself():
    def task():
        limits = [os.environ[name] for name in ("NPROC", "OPENBLAS_NUM_THREADS")]
        return os.getpid(), set(run_tasks([os.getpid, os.getpid])), limits

    with pytest.MonkeyPatch.context() as patch, workers(2):
        patch.delenv("OPENBLAS_NUM_THREADS", raising=False)
        results = run_tasks([task, task])
    for worker, nested, limits in results:
        assert worker != os.getpid()
        assert (nested, limits) == ({worker}, ["1", "1"])


def test_the_temporary_folder_may_have_a_chinese_name(tmp_path, monkeypatch):
    monkeypatch.setenv("JOBLIB_TEMP_FOLDER", str(tmp_path / "张三"))
    with workers(2):
        assert run_tasks([partial(np.sum, np.ones(10**6))] * 2) == [10**6] * 2


def test_progress_counts_every_task():
    seen = []
    with reporting_to(lambda *step: seen.append(step)):
        run_tasks([int, int], "Work")
    assert seen == [("Work", done, 2) for done in range(3)]


def test_a_worker_that_dies_is_a_clear_error():
    with workers(2), pytest.raises(InputError, match="fewer --jobs"):
        run_tasks([partial(os._exit, 1), int])


def test_no_jobs_is_refused():
    with pytest.raises(InputError, match="--jobs"), workers(0):
        pass


def test_a_scheduler_that_does_not_answer_is_a_clear_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match="dask scheduler"), workers(scheduler=address):
            pass


def briefly(tasks):
    def run():
        with workers(brief=True):
            return run_tasks(tasks)

    # Outside the suite's own choice of one job.
    return Context().run(run)


def test_brief_work_goes_to_threads_unless_jobs_were_chosen():
    process, thread = briefly([os.getpid, threading.get_ident])
    assert process == os.getpid() and thread != threading.get_ident()
    with workers(2), workers(brief=True):
        assert os.getpid() not in run_tasks([os.getpid, os.getpid])


def test_a_thread_gives_up_its_own_tasks_once_another_has_failed(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    begun, done = threading.Event(), []

    def step():
        begun.set()
        time.sleep(0.01)
        done.append(True)

    def fail():
        begun.wait(60)
        raise InputError("too few events")

    with pytest.raises(InputError, match="too few"):
        briefly([partial(run_tasks, [step] * 3000), fail])
    assert 0 < len(done) < 3000


def test_threads_keep_the_order_and_one_job_has_none():
    with workers(2):
        assert run_in_threads([partial(int, x) for x in range(50)]) == list(range(50))
    with workers(1):
        assert set(run_in_threads([threading.get_ident] * 9)) == {threading.get_ident()}
