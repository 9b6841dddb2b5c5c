"""Ways to predict the outcome that won't be there when the forecast is real."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.notes import Note, listed, warning
from forewarn.panel.panel import UNKNOWN, Panel

Labels = NDArray[np.bool_]

_TOO_GOOD, _TELLING = 0.99, 0.65
_MOST_OF_A_CLASS = 10_000


def _labelled(panel: Panel) -> tuple[NDArray[np.int64], Labels] | None:
    """Rows with a known outcome, thinned evenly if there are many, and their outcomes."""
    if not panel.outcomes.exist:
        return None
    labels = panel.labels(panel.outcomes.default_horizons[0])
    classes = [np.flatnonzero((labels != UNKNOWN) & (labels == value)) for value in (0, 1)]
    if min(map(len, classes)) < 10:
        return None
    rows = np.sort(np.concatenate([c[:: len(c) // _MOST_OF_A_CLASS + 1] for c in classes]))
    return rows, labels[rows] == 1


def _auc(scores: pl.Series, events: Labels) -> float:
    ones, zeros = events.sum(), (~events).sum()
    return float((scores.rank().to_numpy()[events].mean() - (ones + 1) / 2) / zeros)


def _is_real(auc: float, events: Labels) -> bool:
    """Large enough to matter, and four standard errors from chance."""
    error = np.sqrt((1 / events.sum() + 1 / (~events).sum()) / 12)
    return bool(auc >= max(_TELLING, 0.5 + 4 * error))


def columns_that_tell(panel: Panel) -> Iterator[Note]:
    if (labelled := _labelled(panel)) is None:
        return
    rows, events = labelled
    # A rule is made of the items, so they are meant to predict it.
    items = () if panel.outcomes.from_rule_alone else panel.statements.items
    telling = []
    for name in (*items, *panel.statements.own):
        values = panel.rows[name].gather(rows)
        known = values.is_not_null().to_numpy()
        if 2 * events[known].sum() < events.sum() or (~events[known]).sum() < 10:
            continue
        scores = _as_scores(values.drop_nulls(), events[known])
        if abs(_auc(scores, events[known]) - 0.5) >= _TOO_GOOD - 0.5:
            telling.append(name)
    if telling:
        yield warning(
            "Each of these alone predicts the outcome almost perfectly: {columns}. If one was "
            "recorded after the event, or defines it, --drop it.",
            columns=listed(telling),
        )


def _as_scores(values: pl.Series, events: Labels) -> pl.Series:
    """A category scores its rate of events, unless it is too small for that to mean anything."""
    if values.dtype != pl.String:
        return values
    rate = pl.when(pl.len().over("value") >= 5).then(pl.col("event").mean().over("value"))
    frame = pl.DataFrame({"value": values, "event": events})
    return frame.select(rate.fill_null(float(events.mean()))).to_series()


def missing_values_that_tell(panel: Panel) -> Iterator[Note]:
    if (labelled := _labelled(panel)) is None:
        return
    rows, events = labelled
    names = (*panel.statements.items, *panel.statements.own)
    gappy = [name for name in names if panel.rows[name].has_nulls()]
    if not gappy:
        return
    missing = np.column_stack([panel.rows[n].is_null().to_numpy()[rows] for n in gappy]) * 1.0
    if not panel.is_cross_section:  # Old years have both more gaps and other rates of events.
        for year in np.unique(years := panel.years[rows]):
            missing[years == year] -= missing[years == year].mean(axis=0)
    gap = np.abs(missing[events].mean(axis=0) - missing[~events].mean(axis=0))
    auc = _auc(pl.Series(_held_out_scores(missing, events, panel.history.firm[rows])), events)
    if _is_real(auc, events):
        yield warning(
            "Which values are missing predicts the outcome by itself (AUC {auc:.2f}), above all "
            "in {columns}. If failed and healthy firms were collected separately, accuracy here "
            "overstates what new data will give.",
            auc=auc,
            columns=listed(gappy[at] for at in np.argsort(-gap, kind="stable")[:3]),
        )


def _held_out_scores(
    inputs: NDArray[np.float64], events: Labels, firms: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Ridge regression on half of the firms scores the other half."""
    scores = np.zeros(len(events))
    inputs = inputs - inputs.mean(axis=0)
    for held in (firms % 2 == 0, firms % 2 == 1):
        x, y = inputs[~held], events[~held] - events.mean()
        scores[held] = inputs[held] @ np.linalg.solve(x.T @ x + 10 * np.eye(x.shape[1]), x.T @ y)
    return scores


def row_order_that_tells(panel: Panel) -> Iterator[Note]:
    if not panel.is_cross_section or (labelled := _labelled(panel)) is None:
        return
    rows, events = labelled
    auc = 0.5 + abs(_auc(pl.Series(rows), events) - 0.5)
    if _is_real(auc, events):
        yield warning(
            "A row's position predicts the outcome (AUC {auc:.2f}), so the file is sorted by it "
            "or by something close. Folds are shuffled; don't split this file by position.",
            auc=auc,
        )
