"""How forecasts turned out. Each chart takes one horizon's labelled lines of a backtest."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from forewarn.evaluation import curves
from forewarn.reports.charts.theme import INK, RULE, SERIES, chart, series_colours
from forewarn.reports.translation import Translator

_SHARE: dict[str, Any] = {"scale": alt.Scale(domain=[0, 1]), "axis": alt.Axis(format="%")}


def roc(lines: pl.DataFrame, methods: Sequence[str], _: Translator) -> alt.LayerChart:
    points = curves.roc_points(lines)
    titles = _("Healthy firms alerted"), _("Events caught")
    return alt.LayerChart(layer=[_diagonal(0, 1), _drawn_curves(points, methods, *titles)])


def precision_recall(lines: pl.DataFrame, methods: Sequence[str], _: Translator) -> alt.Chart:
    titles = _("Events caught"), _("Alerts that were right")
    return _drawn_curves(curves.precision_recall_points(lines), methods, *titles)


def calibration(lines: pl.DataFrame, _: Translator) -> alt.LayerChart:
    bins = curves.calibration_bins(lines)
    rates = bins["predicted", "observed"].to_numpy()
    low = 10 ** np.floor(np.log10(np.clip(rates[rates > 0].min(), 1e-4, 0.1)))
    bins = bins.with_columns(pl.all().clip(low, 1))
    decades = [x for x in (1e-4, 1e-3, 0.01, 0.1, 1) if x >= low * 0.99]
    shown: dict[str, Any] = {
        "scale": alt.Scale(type="log", domain=[low, 1]),
        "axis": alt.Axis(format=".2~%", values=decades),
    }
    base = chart(bins).encode(alt.X("predicted:Q", title=_("Mean PD"), **shown))
    ranges = base.mark_rule(color=SERIES[0]).encode(
        alt.Y("low:Q", title=_("Share that had an event"), **shown), y2="high:Q"
    )
    dots = base.mark_circle(size=60, opacity=1).encode(y="observed:Q")
    return _diagonal(low, 1) + ranges + dots


def events_by_year(lines: pl.DataFrame, _: Translator) -> alt.LayerChart:
    years = lines.group_by("year").agg(pl.col("outcome", "pd").sum()).sort("year")
    names = [_("Happened"), _("Forecast")]
    colours = alt.Scale(domain=names, range=["#b7c6d6", INK])
    colour = alt.Color("what:N", scale=colours, title=None)
    x = alt.X("year:O", title=_("Fiscal year of the statements"), axis={"labelOverlap": True})
    happened = chart(years.with_columns(what=pl.lit(names[0]))).mark_bar()
    forecast = chart(years.with_columns(what=pl.lit(names[1]))).mark_line(point=True)
    bars = happened.encode(x, alt.Y("outcome:Q", title=_("Events")), colour)
    return (bars + forecast.encode(x, alt.Y("pd:Q"), colour)).properties(width=400)


def lead_time(lines: pl.DataFrame, methods: Sequence[str], _: Translator) -> alt.Chart:
    bars = chart(curves.lead_times(lines)).mark_bar().properties(width=400)
    return bars.encode(
        alt.X("years:O", title=_("Years of warning, at least")),
        alt.Y("share:Q", title=_("Events caught"), **_SHARE),
        alt.XOffset("method:N", sort=list(methods)),
        series_colours("method", methods),
    )


def _drawn_curves(points: pl.DataFrame, methods: Sequence[str], x: str, y: str) -> alt.Chart:
    widths = alt.Scale(domain=list(methods), range=[2.6] + [1.3] * len(methods))
    lines = chart(points).mark_line(strokeJoin="round")
    return lines.encode(
        alt.X("x:Q", title=x, **_SHARE),
        alt.Y("y:Q", title=y, axis=alt.Axis(format="%")),
        series_colours("method", methods),
        alt.StrokeWidth("method:N", scale=widths, legend=None),
    )


def _diagonal(low: float, high: float) -> alt.Chart:
    ends = pl.DataFrame({"x": [low, high], "y": [low, high]}, dict.fromkeys("xy", pl.Float64))
    line = chart(ends).mark_line(color=RULE, strokeDash=[4, 4], strokeWidth=1)
    return line.encode(x="x:Q", y="y:Q")
