"""Public data sets of bankruptcies, fetched from their publisher once and checked by SHA-256.

    panels = forewarn.datasets.load("polish")      # {"polish-1year": <Panel>, ...}

Both are from the UCI Machine Learning Repository, under CC BY 4.0: cite `SOURCES[name].credit`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

lazy import platformdirs
lazy import pooch

from forewarn.errors import InputError
lazy from forewarn.panel.panel import Panel
lazy from forewarn.workflows.panels import read

_PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Source:
    url: str
    sha256: str
    tables: Mapping[str, str]
    """By each table's name, a pattern for its file in the archive."""
    label: str
    credit: str


SOURCES = {
    "polish": Source(
        "https://archive.ics.uci.edu/static/public/365/polish+companies+bankruptcy+data.zip",
        "17377929aa0b204bbf957e56462cf827c19fe4e2ce89f27dfbc77f9ea2bb16c9",
        {f"polish-{years}year": f"{years}year.arff" for years in range(1, 6)},
        "class",
        "Tomczak (2016), UCI Machine Learning Repository, doi 10.24432/C5F600",
    ),
    "taiwan": Source(
        "https://archive.ics.uci.edu/static/public/572/taiwanese+bankruptcy+prediction.zip",
        "c346f5ad2618cb198e7ed8306cf2f31fe3bb2ec60acdbbe1736788d50f269aac",
        {"taiwan": "[!.]*.csv"},
        "Bankrupt?",
        "Liang, Lu, Tsai and Shih (2016), UCI Machine Learning Repository, doi 10.24432/C5004D",
    ),
}


def fetch(name: str, folder: str | Path | None = None) -> dict[str, Path]:
    """The files of a whole set, or of one of its tables, by name.

    They are kept in `folder`, by default the user's cache, and a second call needs no network.
    """
    key, source = source_of(name)
    files = _unpacked(key, source, folder)
    patterns = source.tables if name == key else {name: source.tables[name]}
    return {
        table: next(file for file in files if fnmatch(file.name, pattern))
        for table, pattern in patterns.items()
    }


def load(name: str, folder: str | Path | None = None) -> dict[str, Panel]:
    """What `fetch` gives, read with the publisher's label."""
    label = source_of(name)[1].label
    return {table: read(file, label=label) for table, file in fetch(name, folder).items()}


def source_of(name: str) -> tuple[str, Source]:
    for key, source in SOURCES.items():
        if name == key or name in source.tables:
            return key, source
    known = dict.fromkeys(x for key, source in SOURCES.items() for x in (key, *source.tables))
    raise InputError(f"There is no data set {name!r}. Known: {', '.join(known)}.")


def _unpacked(key: str, source: Source, folder: str | Path | None) -> list[Path]:
    folder = Path(folder or platformdirs.user_cache_path("forewarn") / "datasets")
    download = pooch.HTTPDownloader(timeout=_PATIENCE_SECONDS)
    try:
        files = pooch.retrieve(
            source.url, source.sha256, f"{key}.zip", folder, pooch.Unzip(), download
        )
    except OSError as error:
        raise InputError(
            f"Could not fetch {source.url} ({type(error).__name__}). Check the network, or "
            f"download it elsewhere and save it as {folder / f'{key}.zip'}."
        ) from error
    except ValueError as error:
        raise InputError(
            f"{source.url} is not the file that this release knows: its SHA-256 differs, so it "
            "was discarded. Try again; if the publisher has changed it, read your own copy."
        ) from error
    return sorted(map(Path, files))
