"""What was understood of the user's data, and what looks wrong."""

from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from forewarn.indicators.catalogue import CATALOGUE, DERIVED_ITEMS, FORMULAS
from forewarn.indicators.formulas import Calculator
from forewarn.notes import Note, info
from forewarn.panel.doctor.findings import examine
from forewarn.panel.outcomes import LABELLED
from forewarn.panel.panel import Panel


@dataclass(frozen=True)
class Inspection:
    columns: pl.DataFrame
    """What became of each column of each file."""
    indicators: pl.DataFrame
    """Each indicator that can be computed, and the share of rows that have it."""
    notes: tuple[Note, ...]


def inspect(panel: Panel) -> Inspection:
    calculator = Calculator(panel, FORMULAS)
    coverage = {name: float(np.mean(~np.isnan(calculator[name]))) for name in CATALOGUE}
    indicators = pl.DataFrame(
        [(name, entry.family, coverage[name]) for name, entry in CATALOGUE.items()],
        schema=["indicator", "family", "coverage"],
        orient="row",
    )
    return Inspection(
        pl.DataFrame([asdict(column) for column in panel.statements.columns]),
        indicators.filter(pl.col("coverage") > 0),
        notes_on(panel),
    )


def notes_on(panel: Panel) -> tuple[Note, ...]:
    return *_shape(panel), *panel.notes, *_derived(panel), *_outcomes(panel), *examine(panel)


def _shape(panel: Panel) -> list[Note]:
    if panel.is_cross_section:
        return [info("Read a cross-section of {rows:,} rows.", rows=len(panel.rows))]
    note = info(
        "Read {rows:,} statements of {firms:,} firms, for fiscal years {first} to {last}.",
        rows=len(panel.rows),
        firms=panel.rows["firm"].n_unique(),
        first=int(panel.years.min()),
        last=int(panel.years.max()),
    )
    return [note]


def _derived(panel: Panel) -> list[Note]:
    calculator = Calculator(panel, FORMULAS)
    names = [
        item
        for item in DERIVED_ITEMS
        if np.mean(np.isnan(calculator.given(item)) & ~np.isnan(calculator[item])) > 0.01
    ]
    note = info("Derived from other items where not reported: {names}.", names=", ".join(names))
    return [note] if names else []


def _outcomes(panel: Panel) -> list[Note]:
    outcomes, timeline, notes = panel.outcomes, panel.timeline, []
    if outcomes.label_horizon is not None:
        y = panel.labels(outcomes.label_horizon or LABELLED)
        counts = {"events": int((y == 1).sum()), "rows": int((y >= 0).sum())}
        notes.append(info("{events:,} of {rows:,} labelled rows are in distress.", **counts))
    elif outcomes.exist and len(timeline.events):
        first, last = panel.observed_span
        notes.append(
            info(
                "There are {events:,} events, and outcomes count as observed from {first} to "
                "{last} (--observed-from and --observed-until change that).",
                events=len(timeline.events),
                first=first,
                last=last,
            )
        )
    if outcomes.rule:
        notes.append(
            info(
                "{triggered:,} statements meet the financial test of the rule {rule}, and are "
                "listed, not forecast. It can't be decided for {undecidable:,}, which count as "
                "not meeting it. Audit opinions and misconduct also cause ST, and are not in it.",
                triggered=int(timeline.triggered.sum()),
                rule=outcomes.rule,
                undecidable=int(timeline.undecidable.sum()),
            )
        )
    return notes
