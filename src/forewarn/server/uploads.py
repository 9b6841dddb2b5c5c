"""From the upload form to a panel."""

import re
import shutil
from dataclasses import fields
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from starlette.datastructures import FormData, UploadFile

from forewarn.errors import InputError
from forewarn.reading.options import ReadOptions
from forewarn.server.jobs import Job
from forewarn.workflows.panels import read

_OUTCOME_OPTIONS = {
    **dict.fromkeys(("rule", "label_means")),
    "first_event_only": False,
    "observed_from": 0,
    "observed_until": 0,
}
"""Each with a value of its type."""


def job_of(form: FormData) -> Job:
    """Only what was uploaded is read: no field of the form names a path on this machine."""
    kept = TemporaryDirectory(prefix="forewarn-", ignore_cleanup_errors=True)
    try:
        folder, options = Path(kept.name), _options(form)
        statements = _saved(form, "statements", folder)
        for field in ("events", "prices", "index", "portfolio"):
            options[field] = next(iter(_saved(form, field, folder)), None)
        portfolio = options.pop("portfolio")
        return Job(read(*statements, **options), portfolio, options.get("encoding"), folder=kept)
    except BaseException:
        kept.cleanup()
        raise


def _saved(form: FormData, field: str, folder: Path) -> list[Path]:
    paths = []
    for number, upload in enumerate(form.getlist(field)):
        if isinstance(upload, UploadFile) and upload.filename:
            # The name is kept, since notes quote it and a file may be named for its firm.
            name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(upload.filename).name)
            path = folder / f"{field}-{number}" / (name[-80:].strip(". ") or field)
            path.parent.mkdir()
            with path.open("wb") as file:
                shutil.copyfileobj(upload.file, file)
            paths.append(path)
    return paths


def _options(form: FormData) -> dict[str, Any]:
    samples = _OUTCOME_OPTIONS | {
        x.name: getattr(ReadOptions(), x.name) for x in fields(ReadOptions)
    }
    typed = {name: text.strip() for name, text in form.items() if isinstance(text, str)}
    return {x: _parsed(x, typed[x], sample) for x, sample in samples.items() if typed.get(x)}


def _parsed(name: str, text: str, sample: Any) -> Any:
    parts = [part.strip() for part in re.split("[;；]", text) if part.strip()]
    match sample:
        case bool():
            return text not in ("false", "0")
        case int() if not text.isdecimal():
            raise InputError(f"--{name.replace('_', '-')} is a year, not {text!r}.")
        case int():
            return int(text)
        case tuple():
            return parts
        case dict() if not all("=" in part for part in parts):
            raise InputError(f"--{name} takes pairs like Sales=revenue, parted by semicolons.")
        case dict():
            return dict(part.rsplit("=", 1) for part in parts)
    return text
