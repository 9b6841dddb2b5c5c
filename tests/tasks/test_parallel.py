import os
import socket
import time
from functools import partial

import numpy as np
import pytest

from forewarn.errors import InputError
from forewarn.tasks import cluster
from forewarn.tasks.parallel import run_tasks, workers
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
