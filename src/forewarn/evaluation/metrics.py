"""How good a set of forecasts is, under any number of weightings at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from forewarn.learners.arrays import Flags, Floats, Integers

TOP_PERCENTS = (1, 5, 10)
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Forecasts:
    pd: Floats
    alert: Integers
    outcome: Integers
    cohort: Integers
    """Rows compete for the riskiest places within their cohort: a year or a fold."""


def measure(
    forecasts: Forecasts,
    weights: np.ndarray | None = None,
    cost_ratio: float = 10.0,
    cluster: Integers | None = None,
) -> dict[str, Floats]:
    """Each metric under each row of `weights`. An undefined value is NaN.

    `weights` is `(draws, rows)`, or `(draws, clusters)` where `cluster` gives each row's.
    """
    rows = len(forecasts.pd)
    cluster = np.arange(rows) if cluster is None else cluster
    weights = np.ones((1, cluster.max() + 1)) if weights is None else weights
    # Every metric follows from sums that are linear in the weights, so rows are visited only once.
    terms, (bins, count) = _terms(forecasts), _bins(forecasts.pd, forecasts.outcome == 1)
    clusters = weights.shape[1]
    # Sparse like the bins: BLAS's threads cost more than they save on so few rows.
    sums = csr_array(np.array([np.bincount(cluster, term, clusters) for term in terms.values()]))
    binned = csr_array((np.ones(rows), (bins, cluster)), shape=(count, clusters))
    step, parts = max(1, _CELLS_AT_ONCE // max(count, clusters)), []
    for start in range(0, len(weights), step):
        some = np.ascontiguousarray(weights[start : start + step].T, np.float64)
        totals = dict(zip(terms, sums @ some, strict=True))
        with np.errstate(invalid="ignore", divide="ignore"):
            parts.append(_ranking(*np.split(binned @ some, 2)) | _rates(totals, cost_ratio))
    found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return {name: np.where(np.isfinite(values), values, np.nan) for name, values in found.items()}


def _terms(forecasts: Forecasts) -> dict[str, Any]:
    pd, event, alert = forecasts.pd, forecasts.outcome == 1, forecasts.alert == 1
    rank = _share_at_least_as_risky(forecasts)
    return {
        "caught": event & alert,
        "missed": event & ~alert,
        "false_alarms": ~event & alert,
        "cleared": ~event & ~alert,
        "predicted": pd,
        "squared_error": (pd - event) ** 2,
        **{f"top_{top}": event & (rank <= top / 100) for top in TOP_PERCENTS},
    }


def _rates(totals: dict[str, Floats], cost_ratio: float) -> dict[str, Floats]:
    caught, missed, false_alarms, cleared = list(totals.values())[:4]
    events, healthy = caught + missed, false_alarms + cleared
    rows = events + healthy
    return {
        "brier": totals["squared_error"] / rows,
        "predicted_to_observed": totals["predicted"] / events,
        "accuracy": (caught + cleared) / rows,
        "recall": caught / events,
        "specificity": cleared / healthy,
        "precision": caught / (caught + false_alarms),
        "f1": 2 * caught / (events + caught + false_alarms),
        "f2": 5 * caught / (4 * events + caught + false_alarms),
        "g_mean": np.sqrt(caught / events * cleared / healthy),
        **{f"caught_in_top_{top}%": totals[f"top_{top}"] / events for top in TOP_PERCENTS},
        "expected_cost": (cost_ratio * missed + false_alarms) / rows,
    }


def _bins(pd: Floats, event: Flags) -> tuple[Integers, int]:
    """Each row's bin, and their number: the healthy rows' from the riskiest, then the events'."""
    cuts = np.unique(-pd[event])
    # Even bins hold rows that lie between two events' PDs, odd bins rows that tie with one.
    bins = np.searchsorted(cuts, -pd, "left") + np.searchsorted(cuts, -pd, "right")
    of_a_kind = 2 * len(cuts) + 1
    return bins + of_a_kind * event, 2 * of_a_kind


def _ranking(healthy: Floats, events: Floats) -> dict[str, Floats]:
    """From the weight of each kind of row in each bin, `(bins, draws)`."""
    false_alarms, caught = healthy.cumsum(axis=0), events.cumsum(axis=0)
    recall, false_rate = caught / caught[-1], false_alarms / false_alarms[-1]
    precision = caught / np.maximum(caught + false_alarms, 1e-300)
    outranked = false_alarms[-1] - false_alarms + healthy / 2
    return {
        "auc": (events * outranked).sum(axis=0) / (caught[-1] * false_alarms[-1]),
        "average_precision": (events * precision).sum(axis=0) / caught[-1],
        "ks": np.abs(recall - false_rate).max(axis=0),
    }


def _share_at_least_as_risky(forecasts: Forecasts) -> Floats:
    share = np.empty(len(forecasts.pd))
    for cohort in np.unique(forecasts.cohort):
        rows = forecasts.cohort == cohort
        safety = -forecasts.pd[rows]
        share[rows] = np.searchsorted(np.sort(safety), safety, "right") / len(safety)
    return share
