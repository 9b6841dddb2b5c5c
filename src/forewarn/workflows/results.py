"""What `run` and `score` found, and the files that it becomes."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from forewarn.errors import InputError
from forewarn.forecasting.points import is_scorecard
from forewarn.reports.contents import Contents
from forewarn.reports.tables import BACKTEST_TABLES, write_csv, write_tables
from forewarn.tasks.atomic import check_replaceable, staged_file, staged_folder
from forewarn.tasks.progress import tracking
lazy from forewarn.reports.report import render_report
lazy from forewarn.reports.workbook import write_workbook

FORMATS = (".csv", ".xlsx", ".parquet", ".html")
_OF_EVERY_RUN = ("watchlist.csv", "report.html", "watchlist.xlsx")
OUTPUTS = (
    *_OF_EVERY_RUN,
    *(f"{name}.csv" for name in BACKTEST_TABLES),
    *("model.forewarn", "scorecard.csv"),
)
EARLIER = "earlier-run"


@dataclass(frozen=True, repr=False)
class Run(Contents):
    def report(self, lang: str = "en", served: bool = False) -> str:
        """The HTML of the report."""
        return render_report(self, lang, served)

    def write(self, path: str | Path, lang: str = "en") -> None:
        """One file: the watchlist as `.csv`, `.xlsx` or `.parquet`, or the report as `.html`."""
        check_format(Path(path))
        with staged_file(path) as staged:
            self._write(staged, lang)

    def save(self, folder: str | Path, lang: str = "en") -> None:
        """Every file. Those of an earlier run that this one has no match for are moved aside."""
        folder = Path(folder)
        with staged_folder(folder) as stage:
            self._write_all(stage, lang)
            left = [x for x in OUTPUTS if (folder / x).is_file() and not (stage / x).exists()]
            for name in left:
                check_replaceable(folder / name)
                (stage / EARLIER).mkdir(exist_ok=True)
                shutil.copyfile(folder / name, stage / EARLIER / name)
        for name in left:
            (folder / name).unlink()

    def _write_all(self, folder: Path, lang: str) -> None:
        with tracking("Writing the report", len(_OF_EVERY_RUN)) as advance:
            for name in _OF_EVERY_RUN:
                self._write(folder / name, lang)
                advance()
        if self.backtest:
            write_tables(self.backtest, BACKTEST_TABLES, folder)
        if self.model:
            self.model.save(folder / "model.forewarn")
            if is_scorecard(self.model):
                write_csv(self.model.points(), folder / "scorecard.csv")

    def _write(self, path: Path, lang: str) -> None:
        match path.suffix.lower():
            case ".csv":
                write_csv(self.watchlist, path)
            case ".parquet":
                with path.open("wb") as file:
                    self.watchlist.write_parquet(file)
            case ".xlsx":
                write_workbook(self, path, lang)
            case _:
                path.write_text(self.report(lang), encoding="utf-8", newline="\n")

    def __repr__(self) -> str:
        by = self.model.provenance.method if self.model else "screening"
        return f"<Run: {len(self.watchlist):,} firms by {by}>"


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path.name} should end in one of {', '.join(FORMATS)}.")
