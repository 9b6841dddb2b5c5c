"""The uploads and results that the server holds, and the one job that it runs at a time."""

import logging
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import Depends, HTTPException, Request

from forewarn.errors import InputError
from forewarn.forecasting.model import Model
from forewarn.panel.panel import Panel
from forewarn.reports.translation import phrase
from forewarn.server.settings import Settings
from forewarn.tasks.parallel import workers
from forewarn.tasks.progress import reporting_to, tracking
from forewarn.workflows.results import Run

SERVED = "served"
"""The name of the result that the server was started with."""
_MOST_JOBS = 5


@dataclass
class Job:
    panel: Panel | None = None
    portfolio: Path | None = None
    encoding: str | None = None
    state: Literal["read", "running", "done", "failed"] = "read"
    progress: tuple[str, int, int] = ("", 0, 0)
    error: str = ""
    result: Run | None = None
    pages: dict[str, bytes] = field(default_factory=dict)
    folder: TemporaryDirectory[str] | None = None
    """Of its uploads."""

    @property
    def finished(self) -> Run:
        if self.result is None:
            raise HTTPException(409, "This job has no result yet.")
        return self.result

    def delete_uploads(self) -> None:
        if self.folder:
            self.folder.cleanup()

    def page(self, lang: str) -> bytes:
        if lang not in self.pages:
            self.pages[lang] = self.finished.report(lang, served=True).encode()
        return self.pages[lang]


class Workspace:
    def __init__(self, settings: Settings, model: Model | None, result: Run | None) -> None:
        self.settings, self.model = settings, model
        self.jobs = {SERVED: Job(state="done", result=result)} if result else {}
        self._lock, self._latest = threading.Lock(), Job()

    def add(self, job: Job) -> str:
        """Only the latest few are kept, since each holds its statements in memory."""
        name = secrets.token_hex(12)
        with self._lock:
            idle = [x for x, old in self.jobs.items() if x != SERVED and old.state != "running"]
            # Uploads that were never run go before results do.
            idle.sort(key=lambda x: self.jobs[x].state == "done")
            for old in idle[: 1 - _MOST_JOBS]:
                self.jobs.pop(old).delete_uploads()
            self.jobs[name] = job
        return name

    def job(self, name: str) -> Job:
        if name not in self.jobs:
            raise HTTPException(404, "There is no such job any more. Upload the files again.")
        return self.jobs[name]

    def start(self, job: Job, work: Callable[[], Run], lang: str) -> None:
        with self._lock:
            if self._latest.state == "running":
                raise HTTPException(409, "Another job is running. Try again when it has finished.")
            self._latest, job.state, job.progress = job, "running", (phrase("Starting"), 0, 0)
        # A daemon, so that stopping the server doesn't wait for a long fit.
        threading.Thread(target=self._run, args=(job, work, lang), daemon=True).start()

    def close(self) -> None:
        for job in self.jobs.values():
            job.delete_uploads()

    def _run(self, job: Job, work: Callable[[], Run], lang: str) -> None:
        def listen(title: str, done: int, total: int) -> None:
            job.progress = title, done, total

        job.error = ""
        try:
            # Always processes: the server answers meanwhile, and can end them when it stops.
            jobs = -1 if self.settings.jobs is None else self.settings.jobs
            with workers(jobs), reporting_to(listen):
                job.result, job.pages = work(), {}
                with tracking("Writing the report", 0):
                    job.page(lang)
        except InputError as error:
            job.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            job.error = phrase("The job failed unexpectedly. The server's terminal says why.")
        job.state = "failed" if job.error else "done"


async def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


Here = Annotated[Workspace, Depends(_workspace)]
