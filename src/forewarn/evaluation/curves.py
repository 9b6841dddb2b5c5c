"""What the charts of performance show, as tables. Each takes one horizon's labelled lines."""

from collections.abc import Callable

import numpy as np
import polars as pl
from sklearn.metrics import precision_recall_curve, roc_curve

from forewarn.evaluation.lines import first_warnings
from forewarn.evaluation.validation.statistics import jeffreys_interval

_MOST_POINTS = 150
# Nearly all events are among the riskiest rows, so the bins narrow towards them.
_BIN_EDGES = (0.5, 0.75, 0.875, 0.94, 0.97, 0.985, 0.995)
_FEWEST_IN_A_BIN = 20


def roc_points(lines: pl.DataFrame) -> pl.DataFrame:
    return _curves(lines, lambda y, pd: roc_curve(y, pd)[:2])


def precision_recall_points(lines: pl.DataFrame) -> pl.DataFrame:
    def curve(y: pl.Series, pd: pl.Series) -> tuple[np.ndarray, np.ndarray]:
        precision, recall, _cuts = precision_recall_curve(y, pd)
        # Each level of recall where it is first reached, without the made-up point at zero.
        levels, first = np.unique(recall[::-1], return_index=True)
        return levels[1:], precision[::-1][first][1:]

    return _curves(lines, curve)


def calibration_bins(lines: pl.DataFrame) -> pl.DataFrame:
    """The mean PD and the event rate of each bin, with Jeffreys's 95% interval."""
    edges = [x for x in _BIN_EDGES if (1 - x) * len(lines) >= _FEWEST_IN_A_BIN]
    share = lines["pd"].rank("min").to_numpy() / len(lines)
    bins = lines.group_by(pl.Series("bin", np.searchsorted(edges, share))).agg(
        predicted=pl.col("pd").mean(), events=pl.col("outcome").sum(), rows=pl.len()
    )
    events, rows = bins["events"].to_numpy(), bins["rows"].to_numpy()
    low, high = jeffreys_interval(rows, events)
    return bins.select(
        "predicted", observed=events / rows, low=np.minimum(low, events / rows), high=high
    ).sort("predicted")


def lead_times(lines: pl.DataFrame) -> pl.DataFrame:
    """The `share` of the events whose first alert by a `method` came at least `years` ahead."""
    shares = []
    for (method,), table in lines.partition_by("method", as_dict=True).items():
        ahead = first_warnings(table)["years"]
        possible = table.filter(outcome=1)["years_to_event"].drop_nulls().unique().sort()
        shares += [(method, years, (ahead >= years).mean()) for years in possible]
    return pl.DataFrame(shares, ["method", "years", "share"], orient="row")


def _curves(lines: pl.DataFrame, curve: Callable[..., tuple[np.ndarray, ...]]) -> pl.DataFrame:
    """`method, x, y`, the first method last, so that it is drawn on top."""
    tables = []
    for table in lines.partition_by("method"):
        x, y = curve(table["outcome"], table["pd"])
        kept = np.unique(np.linspace(0, len(x) - 1, _MOST_POINTS).round().astype(int))
        tables.append(pl.DataFrame({"method": table["method"][0], "x": x[kept], "y": y[kept]}))
    return pl.concat(tables[::-1])
