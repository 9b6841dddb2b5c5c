"""What the browser asks for: the upload page, a job's progress, and its report and files."""

import shutil
from dataclasses import fields
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse, Response

import forewarn
from forewarn.forecasting.methods import METHODS
from forewarn.reading.options import ReadOptions
from forewarn.reports.pages import render_page
from forewarn.reports.translation import Translator
from forewarn.server.api import answered
from forewarn.server.jobs import SERVED, Here, Job
from forewarn.server.schemas import Language, Question, Running
from forewarn.server.uploads import job_of
from forewarn.workflows.scoring import score

router = APIRouter(include_in_schema=False)


@router.get("/")
def home(here: Here) -> Response:
    place = f"/jobs/{SERVED}/report" if SERVED in here.jobs else "/start"
    return RedirectResponse(f"{place}?lang={here.settings.lang}")


@router.get("/start")
def start(here: Here, lang: Language = "en") -> Response:
    page = render_page(
        "start.html",
        lang,
        styles=["report.css", "start.css"],
        scripts=["elements.js", "start.js"],
        options=[option for option in fields(ReadOptions) if option.name != "label"],
        methods=list(METHODS),
        model=here.model,
        megabytes=here.settings.upload_megabytes,
    )
    return HTMLResponse(page)


@router.post("/jobs")
async def upload(here: Here, request: Request, lang: Language = "en") -> dict[str, str]:
    async with request.form() as form:
        job = await run_in_threadpool(job_of, form)
    name = here.add(job)
    return {"job": name, "understood": await run_in_threadpool(_understood, job, lang)}


@router.post("/jobs/demo")
def start_demo(here: Here, lang: Language = "en") -> dict[str, str]:
    here.start(job := Job(), forewarn.demo, lang)
    # Added only once it has started, since adding pushes an older job out.
    return {"job": here.add(job)}


@router.post("/jobs/{name}/run")
def start_job(here: Here, name: str, asked: Running, lang: Language = "en") -> dict[str, str]:
    job = here.job(name)
    if job.panel is None:
        raise HTTPException(409, "This job has no upload to run on.")
    held: dict[str, Any] = {"portfolio": job.portfolio, "encoding": job.encoding}
    if asked.method is not None:
        settings = asked.model_dump(exclude={"method"})
        work = partial(forewarn.run, job.panel, asked.method, **held, **settings)
    elif here.model:
        work = partial(score, here.model, job.panel, **held)
    else:
        raise HTTPException(409, "No model is served, so choose a method.")
    here.start(job, work, lang)
    return {"job": name}


@router.get("/jobs/{name}")
def progress(here: Here, name: str, lang: Language = "en") -> dict[str, Any]:
    job, _ = here.job(name), Translator(lang)
    step, done, total = job.progress
    return {
        "state": job.state,
        "step": _(step),
        "done": done,
        "total": total,
        "error": _(job.error),
    }


@router.get("/jobs/{name}/report")
def report(here: Here, name: str, lang: Language = "en") -> Response:
    return HTMLResponse(here.job(name).page(lang))


@router.post("/jobs/{name}/what-if")
def what_if(here: Here, name: str, asked: Question, lang: Language = "en") -> Response:
    return HTMLResponse(render_page("what_if.html", lang, what_if=answered(here, name, asked)))


@router.get("/jobs/{name}/files/{file}")
def download(
    here: Here,
    name: str,
    file: Literal["report.html", "watchlist.xlsx", "results.zip"],
    lang: Language = "en",
) -> Response:
    result = here.job(name).finished
    with TemporaryDirectory(prefix="forewarn-") as folder:
        path = Path(folder, file)
        if path.suffix == ".zip":
            result.save(path.with_suffix(""), lang)
            shutil.make_archive(str(path.with_suffix("")), "zip", path.with_suffix(""))
        else:
            result.write(path, lang)
        disposition = {"Content-Disposition": f'attachment; filename="{file}"'}
        return Response(path.read_bytes(), 200, disposition, "application/octet-stream")


def _understood(job: Job, lang: str) -> str:
    assert job.panel
    notes, columns = forewarn.inspect(job.panel).notes, job.panel.statements.columns
    return render_page("understood.html", lang, notes=notes, columns=columns)
