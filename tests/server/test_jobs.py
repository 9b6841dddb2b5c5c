import io
import subprocess
import sys
import threading
import time
import zipfile
from pathlib import Path

import pytest

import forewarn as fw
from forewarn.errors import InputError
from forewarn.tasks.progress import tracking

SMALL = b"firm,year,total_assets,net_income,Owed\nA,2020,100,5,40\nB,2020,200,-5,190\n"


def uploaded(client, name="a.csv", **data):
    return client.post("/jobs", files={"statements": (name, SMALL)}, data=data)


def outcome(client, job):
    while (state := client.get(f"/jobs/{job}").json())["state"] == "running":
        time.sleep(0.05)
    return state


def test_a_job_fits_on_an_upload_and_leaves_the_served_model_alone(client, market):
    files = {
        "statements": ("statements.csv", market.statements.write_csv()),
        "events": ("events.csv", market.events.write_csv()),
        "portfolio": ("held.csv", "firm,exposure\n000002,5\n"),
    }
    job = client.post("/jobs", files=files).json()["job"]
    assert client.get(f"/jobs/{job}/report").status_code == 409
    client.post(f"/jobs/{job}/run", json={"method": "roa", "budget": 0.05})
    assert outcome(client, job)["error"] == ""
    assert 'data-view="portfolio"' in client.get(f"/jobs/{job}/report").text
    methods = [client.get(f"/api/model{x}").json()["method"] for x in ("", f"?job={job}")]
    assert methods == ["logit", "roa"]


def test_a_screening_job_downloads_as_a_zip(client):
    job = uploaded(client).json()["job"]
    client.post(f"/jobs/{job}/run", json={})
    assert outcome(client, job)["state"] == "done"
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"/jobs/{job}/files/results.zip").content))
    assert sorted(archive.namelist()) == ["report.html", "watchlist.csv", "watchlist.xlsx"]
    assert b"files/results.zip" not in archive.read("report.html")


def test_the_forms_options_reach_the_reader(client):
    assert (
        "Total liabilities" in uploaded(client, map="Owed=total_liabilities").json()["understood"]
    )
    assert "pairs" in uploaded(client, map="Owed").json()["detail"]


def test_only_uploads_are_read_and_only_in_the_jobs_folder(client, tmp_path):
    (tmp_path / "local.csv").write_bytes(SMALL)
    answer = client.post("/jobs", data={"statements": str(tmp_path / "local.csv")})
    assert "No statements" in answer.json()["detail"]
    job = client.app.state.workspace.job(uploaded(client, "../../b.csv").json()["job"])
    assert [path.name for path in Path(job.folder.name).rglob("*.csv")] == ["b.csv"]


def test_old_uploads_are_deleted_and_the_rest_when_the_server_stops(connect):
    with connect() as client:
        first = uploaded(client).json()["job"]
        jobs = client.app.state.workspace.jobs
        folder = Path(jobs[first].folder.name)
        for _ in range(5):
            uploaded(client)
        assert (client.get(f"/jobs/{first}").status_code, folder.exists()) == (404, False)
    assert not any(Path(job.folder.name).exists() for job in jobs.values())


@pytest.mark.parametrize(
    ("fault", "told"), [(InputError("Too few events."), "Too few"), (KeyError("x"), "unexpectedly")]
)
def test_one_job_runs_at_a_time_with_progress_and_a_failure_is_told(
    connect, monkeypatch, fault, told
):
    halfway, may_end = threading.Event(), threading.Event()

    def work():
        with tracking("Backtesting", 2) as advance:
            advance()
            halfway.set()
            may_end.wait(60)
            raise fault

    monkeypatch.setattr(fw, "demo", work, raising=False)
    with connect() as client:
        job = client.post("/jobs/demo").json()["job"]
        halfway.wait(60)
        state = client.get(f"/jobs/{job}?lang=zh").json()
        assert (state["step"], state["done"], state["total"]) == ("正在回测", 1, 2)
        assert client.post("/jobs/demo").status_code == 409
        assert list(client.app.state.workspace.jobs) == [job]
        may_end.set()
        assert told in outcome(client, job)["error"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_a_server_that_is_told_to_stop_takes_its_workers_along():
    script = (
        "from forewarn.cli.main import main; from forewarn.tasks import parallel\n"
        "with parallel.workers(2): parallel.run_tasks([int, int])\n"
        "main(['serve', '--port', '0'])"
    )
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as server:
        server.stdout.readline()
        server.terminate()
        # The pipes stay open for as long as any worker lives.
        assert b"leaked" not in server.communicate(timeout=60)[1]
