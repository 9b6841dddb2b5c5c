"""Tables of metrics with intervals, and paired tests, by a bootstrap over firms."""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl

from forewarn.evaluation.lines import as_forecasts, by_horizon, first_warnings, shared_by_all
from forewarn.evaluation.metrics import measure
from forewarn.learners.arrays import Floats
from forewarn.tasks.parallel import run_in_threads

DRAWS = 400
_CELLS_AT_ONCE = 4_000_000
GROUPS = {"all": pl.lit(True), "loss-making": pl.col("loss"), "profitable": ~pl.col("loss")}
COMPARED = ("auc", "average_precision", "brier", "recall", "precision", "f2", "expected_cost")
_KEYS = {"method": pl.String, "horizon": pl.Int64, "group": pl.String, "metric": pl.String}
_ESTIMATE = dict.fromkeys(("value", "low", "high"), pl.Float64)


def summarise(
    lines: pl.DataFrame, seed: int = 0, cost_ratio: float = 10.0, draws: int = DRAWS
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The metrics, and each pair of methods' differences on the rows that all methods share."""
    lines = lines.drop_nulls("outcome").with_columns(pl.col("cluster").rank("dense") - 1)
    clusters = lines["cluster"].n_unique()
    # Draw 0 is the sample itself. Poisson counts stand for drawing firms with replacement.
    counts = np.ones((clusters, draws + 1), dtype=np.uint8)
    rng = np.random.default_rng(seed)
    for block in np.array_split(counts[:, 1:], 1 + counts.size // _CELLS_AT_ONCE):
        block[:] = rng.poisson(1.0, block.shape)
    metrics: list[tuple] = []
    differences = []
    for horizon, group, tables in _cells(lines):
        tasks = [partial(_drawn, table, counts, cost_ratio) for table in tables.values()]
        drawn = dict(zip(tables, run_in_threads(tasks), strict=True))
        for method, table in tables.items():
            key = (method, horizon, group)
            sizes = {"rows": len(table), "events": table["outcome"].sum()}
            metrics += [(*key, name, size, None, None) for name, size in sizes.items()]
            metrics += [(*key, name, *_interval(x)) for name, x in drawn[method].items()]
        for first, second in combinations(tables, 2):
            for name in COMPARED:
                gap = drawn[first][name] - drawn[second][name]
                differences.append((first, horizon, group, name, second, *_interval(gap), _p(gap)))
    paired = _KEYS | {"against": pl.String} | _ESTIMATE | {"p_value": pl.Float64}
    return (
        pl.DataFrame(metrics, _KEYS | _ESTIMATE, orient="row").fill_nan(None),
        pl.DataFrame(differences, paired, orient="row").fill_nan(None),
    )


def _cells(lines: pl.DataFrame) -> Iterator[tuple[int, str, dict[str, pl.DataFrame]]]:
    for horizon, table in by_horizon(lines):
        shared = shared_by_all(table)
        for group, belongs in GROUPS.items():
            by_method = shared.filter(belongs).partition_by("method")
            if by_method:
                yield horizon, group, {part["method"][0]: part for part in by_method}


def _drawn(table: pl.DataFrame, counts: np.ndarray, cost_ratio: float) -> dict[str, Floats]:
    drawn = measure(as_forecasts(table), counts.T, cost_ratio, table["cluster"].to_numpy())
    if table["years_to_event"].is_not_null().any():
        drawn["years_of_warning"] = _years_of_warning(table, counts)
    return drawn


def _years_of_warning(table: pl.DataFrame, counts: np.ndarray) -> Floats:
    """The mean over the events that had an alert."""
    warned = first_warnings(table).filter(pl.col("years") > 0)
    weights = counts[warned["cluster"].to_numpy()].astype(np.float64)
    with np.errstate(invalid="ignore"):
        return warned["years"].to_numpy() @ weights / weights.sum(axis=0)


def _interval(drawn: Floats) -> tuple[float, float, float]:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        low, high = np.nanquantile(drawn[1:], [0.025, 0.975])
    return float(drawn[0]), float(low), float(high)


def _p(gap: Floats) -> float:
    """Two-sided: how often a draw falls on the other side of zero."""
    drawn = gap[1:][~np.isnan(gap[1:])]
    rarer = min((drawn <= 0).sum(), (drawn >= 0).sum())
    return min(1.0, 2 * (rarer + 1) / (len(drawn) + 1)) if len(drawn) else np.nan
