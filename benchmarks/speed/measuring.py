"""Wall time and the memory of a whole family of processes. It needs psutil."""

import os
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event, Thread

import psutil

FOREWARN = Path(sys.executable).with_name("forewarn")
_SAMPLE_SECONDS = 0.1


class Watched(subprocess.Popen):
    """A process whose `gigabytes` are the peak of its own and its workers' resident memory."""

    def __init__(self, command, **options):
        self.gigabytes, self._ended = 0.0, Event()
        self._last_lap = time.perf_counter()
        super().__init__(command, **options)
        Thread(target=self._sample, args=[psutil.Process(self.pid)], daemon=True).start()

    def lap(self):
        """Seconds since the last lap, or since the start."""
        earlier, self._last_lap = self._last_lap, time.perf_counter()
        return self._last_lap - earlier

    def __exit__(self, *error):
        super().__exit__(*error)
        self._ended.set()

    def _sample(self, process):
        while not self._ended.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                held = sum(member.memory_info().rss for member in family)
                self.gigabytes = max(self.gigabytes, held / 1e9)


def time_command(*arguments, repeats=1, **variables):
    """The median seconds and the peak gigabytes of `forewarn ...`."""
    command, runs = [FOREWARN, *map(str, arguments)], []
    for _ in range(repeats):
        with Watched(command, stdout=subprocess.DEVNULL, env=os.environ | variables) as process:
            if process.wait():
                sys.exit(f"forewarn {arguments[0]} failed")
            runs.append((process.lap(), process.gigabytes))
    return median(seconds for seconds, _ in runs), max(gigabytes for _, gigabytes in runs)


@contextmanager
def serving(*arguments):
    """The process of `forewarn serve` on a free port of this machine, and a client of it."""
    import httpx2

    # Made first, so that loading its certificates is not counted as the server's time.
    client = httpx2.Client(timeout=None, trust_env=False)
    command = [FOREWARN, "serve", *map(str, arguments), "--port", "0"]
    with Watched(command, stdout=subprocess.PIPE, encoding="utf-8") as server, client:
        try:
            client.base_url = server.stdout.readline().split()[-1]
            yield server, client
        finally:
            server.terminate()


@contextmanager
def in_a_folder(name):
    """A temporary one, unless `FOREWARN_KEEP` names where to keep the outputs."""
    with TemporaryDirectory() as temporary:
        folder = Path(os.environ.get("FOREWARN_KEEP", temporary), name)
        folder.mkdir(parents=True, exist_ok=True)
        with chdir(folder):
            yield


def print_header(*titles):
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells):
    texts = (f"{cell:.3g}" if isinstance(cell, float) else cell for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
