"""`auto` beside AutoGluon, on the same training and test rows.

AutoGluon runs in its own environment, whose interpreter is `--peer`, on the raw columns and on
`auto`'s inputs. Without `--peer`, the table is made from the runs that have been kept.
"""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, roc_auc_score
from tasks import REPORTING, RESULTS, figures, heading, interval, print_table

from forewarn.evaluation.trials import plan_trials
from forewarn.indicators.selection import InputChoice, choose_inputs

PRESETS = ("best_quality", "medium_quality")


def export(task, horizon, trial, columns):
    """Write one fit's rows for the peer. Returns their folder and the test rows' positions."""
    panel = task.panel()
    known = trial.training_panel(panel) if trial.origin is None else panel.as_of(trial.origin)
    name = f"{task.name}-h{horizon}-{trial.origin or trial.fold}-{columns}"
    folder = RESULTS / "autogluon" / name.lower().replace(" ", "-")
    train = np.flatnonzero(known.labels(horizon) >= 0)
    test = np.flatnonzero((panel.labels(horizon) >= 0) & trial.forecast)
    if not (folder / "test.parquet").exists():
        folder.mkdir(parents=True, exist_ok=True)
        inputs, _ = choose_inputs(known, known.labels(horizon), InputChoice("wide"))
        for part, source, rows in (("train", known, train), ("test", panel, test)):
            table = source.rows[rows].select(*source.statements.items, *source.statements.own)
            if columns == "indicators":
                table = pl.DataFrame(inputs.matrix(inputs.calculator(source), rows))
            table = table.with_columns(outcome=source.labels(horizon)[rows])
            table.write_parquet(folder / f"{part}.parquet")
    return folder, test


def seconds_allowed(task, horizon):
    return 60 if not horizon else 180 if (task.name, horizon) == ("US", 1) else 120


def peer_lines(task, ours, columns, preset, peer):
    """`ours` with the peer's PDs, and the seconds that it took; None unless every fit is there."""
    horizon, tables, seconds = ours["horizon"][0], [], 0
    for trial in plan_trials(task.panel(), **{"horizons": None} | task.testing).trials:
        folder, positions = export(task, horizon, trial, columns)
        result = folder / f"{preset}.json"
        if peer and not result.exists():
            script, limit = (
                Path(__file__).with_name("autogluon_peer.py"),
                seconds_allowed(task, horizon),
            )
            command = [peer, script, folder, "--preset", preset, "--seconds", str(limit)]
            subprocess.run(command, check=True)
        if not result.exists():
            return None
        found = json.loads(result.read_text(encoding="utf-8"))
        tables.append(pl.DataFrame({"position": positions, "pd": found["pd"]}))
        seconds += found["seconds"]
    theirs = ours.update(pl.concat(tables), on="position").with_columns(method=pl.lit("peer"))
    return theirs, seconds


def by_fold(lines):
    folds = lines.partition_by("fold")
    metrics = (roc_auc_score, average_precision_score)
    means = (np.mean([metric(x["outcome"], x["pd"]) for x in folds]) for metric in metrics)
    return " / ".join(f"{mean:.3f}" for mean in means)


def compare(task, ours, arguments):
    for columns in arguments.columns if task.testing else ["raw"]:
        for preset in arguments.presets:
            if not (found := peer_lines(task, ours, columns, preset, arguments.peer)):
                continue
            metrics, gaps = figures(pl.concat([ours, found[0]]))
            label = f"{heading(task, ours['horizon'][0])}, {columns}, `{preset}`"
            for metric, name in (("auc", "AUC"), ("average_precision", "AP")):
                theirs = metrics.filter(method="peer", metric=metric)["value"].item()
                gap = gaps.filter(metric=metric).row(0, named=True)
                yield (label, f"Its {name}"), f"{theirs:.3f}".lstrip("0")
                yield (label, f"`auto`'s lead in {name}"), interval(gap, signed=True)
            yield (label, "Its seconds"), f"{found[1]:.0f}"
            if "fold" in ours.columns:
                print(f"{label}, mean of folds: auto {by_fold(ours)}, peer {by_fold(found[0])}")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--peer")
parser.add_argument("--tasks", nargs="+", default=[task.name for task in REPORTING])
parser.add_argument("--horizons", nargs="+", type=int, default=[0, 1, 2, 3])
parser.add_argument("--columns", nargs="+", default=["raw", "indicators"])
parser.add_argument("--presets", nargs="+", default=PRESETS)
arguments = parser.parse_args()

cells = {}
for task in (task for task in REPORTING if task.name in arguments.tasks):
    labelled = task.lines("auto").drop_nulls("outcome").sort("horizon", maintain_order=True)
    for ours in labelled.filter(pl.col("horizon").is_in(arguments.horizons)).partition_by(
        "horizon"
    ):
        cells |= dict(compare(task, ours, arguments))
print_table("AutoGluon on", cells)
