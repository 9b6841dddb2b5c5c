"""The points of a study's figures."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from forewarn.indicators.catalogue import FORMULAS
from forewarn.indicators.formulas import Calculator
from forewarn.learners.arrays import Floats
from forewarn.studies.arms import Arm
from forewarn.studies.declaration import Figure
from forewarn.studies.findings.estimates import mean_of, with_interval
from forewarn.studies.findings.evidence import Evidence, frame, shown
from forewarn.studies.protocols.records import spread_rows
from forewarn.studies.results import FigureData

Points = Iterator[dict[str, Any]]

_MOST_POINTS = 100
_FEWEST_IN_A_BOX = 3
_FALSE_ALARM_RATES = np.linspace(0, 1, 60) ** 2
_BINS = 30


def figure_data(evidence: Evidence, figure: Figure) -> FigureData | None:
    """None where there is nothing to draw."""
    arms = evidence.chosen(figure.where)
    head: dict[str, Any] = {
        "name": figure.name,
        "title": figure.title,
        "kind": figure.kind,
        "log": figure.log,
    }
    if figure.kind in ("force", "summary"):
        return _explained(arms, head)
    points, x, y = _KINDS[figure.kind]
    rows = frame(points(evidence, figure, arms)) if arms else frame([])
    if not {"x", "y"} <= set(rows.columns):
        return None
    titles: dict[str, Any] = {"x": x or figure.x, "y": y or figure.metric, "series": figure.series}
    if figure.kind == "classes":
        titles |= {"x": figure.indicator, "series": ""}
    return FigureData(**head, **titles, rows=rows.drop_nulls("y"), column=figure.column or "")


def _explained(arms: Sequence[Arm], head: dict[str, Any]) -> FigureData | None:
    found = (record.facts.get("explanation") for arm in arms for record in arm.records)
    plain = next(filter(None, found), None)
    if plain and head["kind"] == "force":
        plain = plain | {name: plain[name][:1] for name in plain.keys() - {"horizon", "players"}}
    return FigureData(**head, explanation=plain) if plain else None


def _groups(
    figure: Figure, arms: Sequence[Arm], by_x: bool = False
) -> list[tuple[dict[str, Any], list[Arm]]]:
    """Arms that share a place in the figure are averaged."""
    factors = {"protocol": "protocol", "column": figure.column or "", "series": figure.series}
    factors |= {"x": figure.x} if by_x else {}
    if "protocol" in (figure.x, figure.series, figure.column):
        factors["protocol"] = ""
    grouped = defaultdict(list)
    for arm in arms:
        grouped[tuple(shown(x, arm.factors.get(x)) or "" for x in factors.values())].append(arm)
    return [(dict(zip(factors, key, strict=True)), group) for key, group in grouped.items()]


def _estimates(evidence: Evidence, figure: Figure, arms: Sequence[Arm]) -> Points:
    for place, group in _groups(figure, arms, by_x=True):
        estimate = mean_of([evidence.estimates.of(arm, figure.metric) for arm in group])
        y, low, high = with_interval(estimate, figure.metric)
        yield place | {"y": y, "low": low, "high": high}


def _repeats(evidence: Evidence, figure: Figure, arms: Sequence[Arm]) -> Points:
    repeated = [arm for arm in arms if len(arm.runs) >= _FEWEST_IN_A_BOX]
    for place, group in _groups(figure, repeated or arms, by_x=True):
        for arm in group:
            values = evidence.estimates.by_repeat(arm, figure.metric)
            yield from (place | {"y": y} for y in values.tolist())


def _roc(evidence: Evidence, figure: Figure, arms: Sequence[Arm]) -> Points:
    for place, group in _groups(figure, arms):
        runs = [run for arm in group for run in arm.runs.values() if np.ptp(run.outcome)]
        curves = [roc_curve(run.outcome, run.probability)[:2] for run in runs]
        if caught := [np.interp(_FALSE_ALARM_RATES, *curve) for curve in curves]:
            yield from _along(place, _FALSE_ALARM_RATES, np.mean(caught, axis=0))


def _losses(evidence: Evidence, figure: Figure, arms: Sequence[Arm]) -> Points:
    """Of the last fit. A lone network shows its validation loss too."""
    groups = _groups(figure, arms)
    is_alone = len({place["series"] for place, _ in groups}) == 1
    for place, group in groups:
        for side in ("training", "validation") if is_alone else ("training",):
            loss = group[0].records[-1].arrays.get(f"{side}_loss", np.empty(0))
            epochs = np.union1d(spread_rows(len(loss), _MOST_POINTS), np.arange(min(len(loss), 20)))
            yield from _along(
                place | {"series": side} if is_alone else place, epochs + 1, loss[epochs]
            )


def _outputs(evidence: Evidence, figure: Figure, arms: Sequence[Arm]) -> Points:
    """Of the last fit."""
    for (place, group), series in product(_groups(figure, arms), ("target", "output")):
        values = group[0].records[-1].arrays.get(f"{figure.rows}_{series}", np.empty(0))
        yield from _along(place | {"series": series}, np.arange(len(values)) + 1, values)


def _pareto(evidence: Evidence, figure: Figure, arms: Sequence[Arm]) -> Points:
    for place, group in _groups(figure, [arm for arm in arms if arm.search]):
        if (search := group[0].search) and place["protocol"] == arms[0].fit.protocol:
            yield from _along(place | {"protocol": ""}, *search.arrays["pareto"].T)


def _classes(evidence: Evidence, figure: Figure, arms: Sequence[Arm]) -> Points:
    """Where each class's test rows fall on an indicator, without the outer percents."""
    for arm in {(arm.fit.protocol, arm.factors["data"]): arm for arm in arms}.values():
        data, run = str(arm.factors["data"]), next(iter(arm.runs.values()))
        values = Calculator(evidence.experiments[data].panel, FORMULAS)[figure.indicator]
        values = values[run.position]
        if np.isnan(values).all():
            continue
        low, high = np.nanquantile(values, [0.01, 0.99])
        edges = np.linspace(low, high, _BINS + 1)
        for outcome, series in enumerate(("healthy", "event")):
            counts = np.histogram(values[run.outcome == outcome], edges)[0]
            place = {"protocol": arm.fit.protocol, "column": data, "series": series}
            yield from _along(place, (edges[1:] + edges[:-1]) / 2, counts / counts.sum().clip(1))


def _along(place: dict[str, Any], xs: np.ndarray, ys: Floats) -> Points:
    for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
        yield place | {"x": float(f"{x:.5g}"), "y": float(f"{y:.5g}")}


_KINDS: dict[str, tuple[Callable[[Evidence, Figure, Sequence[Arm]], Points], str, str]] = {
    "lines": (_estimates, "", ""),
    "bars": (_estimates, "", ""),
    "box": (_repeats, "", ""),
    "roc": (_roc, "false_alarm_rate", "recall"),
    "loss": (_losses, "epochs", "loss"),
    "outputs": (_outputs, "rows", "output"),
    "pareto": (_pareto, "recall", "precision"),
    "classes": (_classes, "", "share"),
}
