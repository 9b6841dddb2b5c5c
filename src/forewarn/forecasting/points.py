"""A scorecard as a table of points."""

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.forecasting.model import Forecaster, Model
from forewarn.indicators.inputs import Input
from forewarn.learners.arrays import Floats
from forewarn.learners.parts.blend import Chain
from forewarn.learners.parts.preparation import Select
from forewarn.learners.parts.trees import LEAF, Trees

POINTS_TO_DOUBLE_THE_ODDS = 20
POINTS_AT_EVEN_ODDS = 500
_POINTS_PER_LOG_ODDS = POINTS_TO_DOUBLE_THE_ODDS / np.log(2)


def is_scorecard(model: Model) -> bool:
    return _stumps(model.forecasters[0]) is not None


def points_table(model: Model) -> pl.DataFrame:
    """`horizon, indicator, above, up_to, points`; a line with no bounds is for a missing value.

    A firm's score is the line `base` plus one line per indicator, and higher is safer:
    PD = 1 / (1 + 2 ** ((score - 500) / 20)).
    """
    lines = [*_lines(model, forecaster) for forecaster in model.forecasters]
    bounds = dict.fromkeys(("above", "up_to", "points"), pl.Float64)
    return pl.DataFrame(lines, {"horizon": pl.Int64, "indicator": pl.String} | bounds, orient="row")


def _stumps(forecaster: Forecaster) -> tuple[Select, Trees] | None:
    match forecaster.scorer:
        case Chain((Chain((Select() as select, Trees() as trees)),)):
            return (select, trees) if len(trees.feature) <= 3 * len(trees.roots) else None
    return None


def _lines(model: Model, forecaster: Forecaster) -> list[tuple]:
    if (stumps := _stumps(forecaster)) is None:
        raise InputError("Only a model of --method scorecard, on unscaled inputs, has points.")
    (select, trees), columns = stumps, model.inputs.columns()
    blank = np.full((1, len(columns)), np.nan, dtype=np.float32)

    def points(X: Floats) -> Floats:
        return -_POINTS_PER_LOG_ODDS * forecaster.calibrated(X)

    base = points(blank)[0]
    lines: list[tuple] = [(forecaster.horizon, "base", None, None, POINTS_AT_EVEN_ODDS + base)]
    for feature in np.unique(trees.feature[trees.feature != LEAF]):
        cuts = np.unique(trees.threshold[trees.feature == feature])
        cuts = cuts[cuts < np.finfo(np.float32).max]
        probes = blank.repeat(len(cuts) + 1, axis=0)
        probes[:, select.columns[feature]] = [*cuts, np.finfo(np.float32).max]
        edges = [-np.inf, *(float(f"{cut:.3g}") for cut in cuts), np.inf]
        key = forecaster.horizon, _label(*columns[select.columns[feature]])
        bands = zip(edges[:-1], edges[1:], points(probes) - base, strict=True)
        lines += [*((*key, *band) for band in bands), (*key, None, None, 0.0)]
    return lines


def _label(one: Input, ago: int) -> str:
    view = {"level": "", "category": f" = {one.category}"}.get(one.view, f" ({one.view})")
    return one.indicator + view + (f", {ago} periods ago" if ago else "")
