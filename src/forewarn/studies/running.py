"""Run a declared study on one or more data sets."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info, warning
from forewarn.panel.grouping import groups
from forewarn.panel.panel import Panel
from forewarn.studies.arms import run_arms
from forewarn.studies.checks import check_declaration
from forewarn.studies.declaration import Declaration
from forewarn.studies.experiment import Choices, Experiment
from forewarn.studies.findings import description, tables
from forewarn.studies.findings.evidence import Evidence, frame
from forewarn.studies.findings.figures import figure_data
from forewarn.studies.protocols.wording import described
from forewarn.studies.results import Results, TableData
from forewarn.tasks.cache import Cache

STANDARD_TITLES = {
    "verdicts": "Verdicts on the claims",
    "headlines": "Headline figures",
    "sample": "Sample selection",
    "splits": "Rows in each fit",
    "inputs": "The paper's inputs, and what stood in",
    "variables": "Variables",
    "descriptives": "Descriptive statistics",
    "comparisons": "Every comparison behind the verdicts",
    "metrics": "Every figure",
    "failures": "Cells that failed",
}
_FIRMS_WITH_EVENTS_WHEN_QUICK = 150


def run_study(
    study: Declaration, panels: Mapping[str, Panel], choices: Choices, kept: Cache
) -> Results:
    check_declaration(study)
    if choices.quick:
        study = study.shrunk()
        panels = {name: _fewer(x, study.quick.rows, choices.seed) for name, x in panels.items()}
    experiments = {name: Experiment(name, panel, study, choices) for name, panel in panels.items()}
    protocols = {
        name: _distinct(*described(protocol, x) for x in experiments.values())
        for name, protocol in study.protocols.items()
    }
    arms, effort = run_arms(list(experiments.values()), kept)
    if not any(arm.runs for arm in arms):
        raise InputError(f"Every cell of the study failed. The first: {arms[0].failures[0]}")
    evidence = Evidence(study, experiments, arms, choices.seed)
    return Results(
        title=study.title,
        paper=study.paper,
        quick=choices.quick,
        seed=choices.seed,
        hashes={name: panel.hashes for name, panel in panels.items()},
        remarks=study.remarks,
        notes=list(_notes(evidence, choices)),
        protocols=protocols,
        ours=[name for name, protocol in study.protocols.items() if protocol.is_ours],
        tables=[table for table in _tables(evidence) if len(table.rows)],
        figures=list(filter(None, (figure_data(evidence, figure) for figure in study.figures))),
        **effort._asdict(),
    )


def _fewer(panel: Panel, rows: int, seed: int) -> Panel:
    """Whole firms, about `rows` rows of them, but with enough events to fit on."""
    share, firms = rows / len(panel.rows), groups(panel)
    if share >= 1 or not panel.outcomes.exist:
        return panel
    horizon = panel.outcomes.default_horizons[0]
    failed = np.unique(firms[panel.labels(horizon) == 1])
    chance = np.full(firms.max() + 1, share)
    chance[failed] = max(share, _FIRMS_WITH_EVENTS_WHEN_QUICK / max(len(failed), 1))
    return panel.where((np.random.default_rng(seed).random(len(chance)) < chance)[firms])


def _distinct(notes: Iterator[Note]) -> list[Note]:
    return list({str(note): note for note in notes}.values())


def _notes(evidence: Evidence, choices: Choices) -> Iterator[Note]:
    if choices.quick:
        yield warning(
            "This is a quick version, with fewer firms, repeats and training steps. It shows that "
            "the study runs; its figures and verdicts are not the study's."
        )
    if failed := sum(len(arm.failures) for arm in evidence.arms if arm.member == 0):
        yield warning(
            "{count} cells failed, and are left out. failures.csv says why.", count=failed
        )
    if any(block.search_once for block in evidence.study.methods.values()):
        yield info("Each search ran once, on rows that no protocol tests on.")


def _tables(evidence: Evidence) -> Iterator[TableData]:
    variables = cache(lambda name: description.variables_of(evidence.experiments[name]))

    def by_data(lines: Callable[[Experiment], description.Lines]) -> pl.DataFrame:
        several = len(evidence.experiments) > 1
        return frame(
            {"data": name if several else None} | line
            for name, experiment in evidence.experiments.items()
            for line in lines(experiment)
        )

    verdicts, comparisons = tables.verdict_tables(evidence)
    standard = {
        "verdicts": verdicts,
        "headlines": tables.headlines(evidence),
        "sample": by_data(description.sample_steps),
        "splits": tables.split_sizes(evidence),
        "inputs": by_data(lambda x: description.paper_inputs(x.study.inputs, variables(x.name))),
        "variables": by_data(lambda x: description.definitions(variables(x.name))),
        "descriptives": by_data(
            lambda x: description.descriptives(variables(x.name), x.panel.labels(x.horizon))
        ),
        "comparisons": comparisons,
        "metrics": tables.all_metrics(evidence),
        "failures": tables.failures(evidence),
    }
    for table in evidence.study.tables:
        yield TableData(
            name=table.name, title=table.title, rows=tables.declared_table(evidence, table)
        )
    for name, rows in standard.items():
        yield TableData(name=name, title=STANDARD_TITLES[name], rows=rows)
