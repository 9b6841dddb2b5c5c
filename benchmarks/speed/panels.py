"""The panels that the speed benchmarks read. Those that are made go in the current folder."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

DATA = Path(os.environ.get("FOREWARN_DATA", "")).resolve()


@dataclass(frozen=True)
class Files:
    title: str
    statements: list[Path]
    outcomes: dict
    """Keywords of `forewarn.read`."""

    @property
    def arguments(self):
        flags = {f"--{name.replace('_', '-')}": value for name, value in self.outcomes.items()}
        return [*self.statements, *(x if to is True else f"{x}={to}" for x, to in flags.items())]


US = Files("The US", [DATA / "us/statements.csv.gz"], {"events": DATA / "us/events.csv"})
CHINA = Files(
    "China",
    [DATA / "china/statements.csv.gz", DATA / "china/firms.csv"],
    {"rule": "st", "first_event_only": True},
)


def hundred_firms():
    """Thirty that failed and seventy that didn't, so that there are events enough to fit on."""
    statements, events = _us_tables()
    firms = statements["firm"].unique(maintain_order=True)
    failed = firms.is_in(events["firm"].implode())
    drawn = [*firms.filter(failed).sample(30, seed=0), *firms.filter(~failed).sample(70, seed=0)]
    kept = (table.filter(pl.col("firm").is_in(drawn)) for table in (statements, events))
    return _written("100 US firms", *kept)


def tenfold():
    """Each amount of each copy is off by about 5%, so that no two rows are alike."""
    copies, rng = pl.DataFrame({"copy": range(10)}), np.random.default_rng(0)
    statements, events = (
        table.join(copies, how="cross")
        .with_columns(firm=pl.format("{}-{}", "firm", "copy"))
        .drop("copy")
        for table in _us_tables()
    )
    amounts = statements.select(pl.col(pl.Float64))
    noisy = ((x * rng.lognormal(0, 0.05, len(x))).round(3) for x in amounts)
    return _written("Ten noisy copies of the US", statements.with_columns(noisy), events)


def _us_tables():
    return pl.read_csv(US.statements[0]), pl.read_csv(US.outcomes["events"])


def _written(title, statements, events):
    statements.write_csv("statements.csv")
    events.write_csv("events.csv")
    return Files(title, [Path("statements.csv")], {"events": Path("events.csv")})


def scoring_request(panel, firms, **options):
    """The body of `POST /api/score` for these firms' last five statements."""
    wanted = pl.col("firm").is_in(firms)
    recent = panel.rows.filter(wanted).group_by("firm", maintain_order=True).tail(5)
    body = {"statements": recent.select("firm", "year", *panel.statements.items).to_dicts()}
    if panel.outcomes.events is not None:
        body["events"] = panel.outcomes.events.rows.filter(wanted)["firm", "year"].to_dicts()
    return body | options
