"""Shapley values: the waterfall and force plots of one firm, the summary and dependence of many."""

from collections.abc import Callable
from functools import partial
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from forewarn.learners.arrays import Floats, Integers, logit, sigmoid
from forewarn.reports import figures
from forewarn.reports.charts.theme import INK, MUTED, RISKIER, RULE, SAFER, chart
from forewarn.reports.labels import pd_label, player_label
from forewarn.reports.sentences import figure_of
from forewarn.reports.translation import Translator
lazy from forewarn.forecasting.explanations.explanation import Explanation

_MOST_PLAYERS = 12
_MOST_DOTS = 240
_PD_TICKS = np.array([1e-6, 1e-5, 1e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99])
_LABELLED_SHARE = 0.04
_WIDE = 680

Axis = Callable[[str], alt.X]
"""Puts a field on one shared axis."""


def waterfall(explanation: Explanation, _: Translator, row: int = 0) -> alt.LayerChart:
    """From the median firm's PD to this firm's, the largest step first."""
    steps, base = _steps(explanation, row, _), explanation.base[row]
    steps = steps.with_columns(end=base + pl.col("push").cum_sum()).with_columns(
        start=pl.col("end") - pl.col("push"),
        edge=pl.max_horizontal("end", pl.col("end") - pl.col("push")),
        text=pl.col("push").map_elements(lambda push: figures.signed(push, 2), pl.String),
    )
    x = _log_odds_axis(np.append(steps["end"], base), explanation.horizon, _)
    names = alt.Axis(labelLimit=420, labelColor=INK, labelFontSize=12)
    rows = chart(steps).encode(alt.Y("label:N", sort=None, title=None, axis=names))
    bars = rows.mark_bar(height=14).encode(x("start:Q"), _direction(_), x2="end:Q")
    texts = rows.mark_text(align="left", dx=4).encode(x("edge:Q"), text="text:N")
    layers = alt.LayerChart(layer=[bars, texts, *_ends(explanation, row, x, _)])
    return layers.properties(width=480, height=26 * len(steps))


def force(explanation: Explanation, _: Translator, row: int = 0) -> alt.LayerChart:
    """What raises the PD pushes from the left, what lowers it from the right; they meet at it."""
    push, result = pl.col("push"), explanation.log_odds[row]
    steps = _steps(explanation, row, _).with_columns(start=result - push.cum_sum().over(push > 0))
    steps = steps.with_columns(end=pl.col("start") + push, middle=pl.col("start") + push / 2)
    reach = np.append(steps["start"], [result, explanation.base[row]])
    x = _log_odds_axis(reach, explanation.horizon, _, orient="top", grid=False)
    bars = chart(steps).mark_rect(stroke="white").encode(y=alt.value(26), y2=alt.value(50))
    layers = [bars.encode(x("start:Q"), _direction(_), x2="end:Q")]
    # Labels run outwards, each below those further out, so that none crosses a stem.
    named = steps.filter(push.abs() >= _LABELLED_SHARE * np.ptp(reach)).reverse()
    named = named.with_columns(depth=66 + 17 * pl.int_range(pl.len()).over(push > 0))
    for (raises,), side in named.group_by(push > 0, maintain_order=True):
        stems = chart(side).encode(x("middle:Q"), alt.Y("depth:Q", scale=None, axis=None))
        layers.append(stems.mark_rule(color=RULE).encode(y2=alt.value(50)))
        words = stems.mark_text(align="right" if raises else "left", dx=-4 if raises else 4)
        layers.append(words.encode(_direction(_), text="label:N"))
    ends = _ends(explanation, row, x, _, depth=50)
    return alt.LayerChart(layer=[*layers, *ends]).properties(
        width=_WIDE, height=named["depth"].max() or 50
    )


def summary(explanation: Explanation, _: Translator) -> alt.LayerChart:
    """A dot for each firm on each of the weightiest players, coloured by its rank among peers."""
    rows, players = _sample(explanation), explanation.importance()["player"][:_MOST_PLAYERS]
    dots = pl.concat(
        pl.DataFrame(
            {
                "label": player_label(explanation.players[player], _),
                "push": explanation.contributions[rows, player],
                "rank": explanation.figures.ranks[rows, player],
            }
        )
        for player in players
    )
    pushes = dots["push"].to_numpy()
    crowd = "label", (pl.col("push") / (np.ptp(pushes) / 90 or 1)).round()
    place = pl.int_range(pl.len()).over(crowd)
    offset = (place + 1) // 2 * (place % 2 * 2 - 1) / pl.len().over(crowd).clip(12)
    dots = dots.with_columns(pl.col("rank").fill_nan(0.5), offset=offset)
    legend = alt.Legend(format="%", gradientLength=160, gradientThickness=8, values=[0, 0.5, 1])
    swarm = chart(dots).mark_circle(size=18, opacity=0.85)
    swarm = swarm.encode(
        alt.X("push:Q", title=_("Effect on the log-odds of distress")),
        alt.Y("label:N", sort=None, title=None, axis=alt.Axis(labelLimit=340, labelColor=INK)),
        alt.YOffset("offset:Q", scale=alt.Scale(domain=[-0.7, 0.7])),
        alt.Color("rank:Q", title=_("Rank of the value among peers"), legend=legend).scale(
            domain=[0, 0.5, 1], range=[SAFER, "#c9c4c8", RISKIER], interpolate="rgb"
        ),
    )
    return (_zero("x") + swarm).properties(width=_WIDE, height=32 * len(players))


def dependence(explanation: Explanation, player: int, _: Translator) -> alt.LayerChart:
    """One player's effect against its value, without the extremes that would squash the rest."""
    rows, indicator = _sample(explanation), explanation.players[player].indicator
    values = explanation.figures.values[rows, player]
    dots = pl.DataFrame({"value": values, "push": explanation.contributions[rows, player]})
    low, high = np.nanquantile(values, [0.03, 0.97])
    shown = dots.filter(pl.col("value").is_between(low, high))
    x = alt.X("value:Q", title=player_label(explanation.players[player], _)).scale(zero=False)
    cloud = chart(shown).mark_circle(size=22, opacity=0.5)
    return _zero("y") + cloud.encode(
        x.axis(format="~%") if indicator.shown == "percent" else x,
        alt.Y("push:Q", title=_("Effect on the log-odds of distress")),
    )


def graded_players(explanation: Explanation, count: int) -> list[int]:
    """The weightiest players that have a range of values to plot against."""
    values = explanation.figures.values[_sample(explanation)]
    varied = [len(np.unique(column[~np.isnan(column)])) > 4 for column in values.T]
    return [player for player in explanation.importance()["player"] if varied[player]][:count]


def _sample(explanation: Explanation) -> Integers:
    """Rows are in order of risk, so even steps keep both ends."""
    return np.unique(np.linspace(0, len(explanation.base) - 1, _MOST_DOTS).astype(int))


def _steps(explanation: Explanation, row: int, _: Translator) -> pl.DataFrame:
    pushes, stood = explanation.contributions[row], explanation.figures
    order = np.argsort(-np.abs(pushes), kind="stable")
    steps = []
    for at in order[:_MOST_PLAYERS].tolist():
        player, texts = explanation.players[at], stood.categories.get(at)
        value = texts[row] if texts else figure_of(player.indicator, stood.values[row, at], _.lang)
        steps.append((f"{player_label(player, _)} = {value or figures.MISSING}", pushes[at]))
    if len(rest := order[_MOST_PLAYERS:]):
        steps.append((_("{count} others", count=len(rest)), pushes[rest].sum()))
    table = pl.DataFrame(steps, ["label", "push"], orient="row")
    way = pl.when(pl.col("push") > 0).then(pl.lit(_("Raises the PD")))
    return table.with_columns(way=way.otherwise(pl.lit(_("Lowers the PD"))))


def _direction(_: Translator) -> alt.Color:
    scale = alt.Scale(domain=[_("Raises the PD"), _("Lowers the PD")], range=[RISKIER, SAFER])
    return alt.Color("way:N", scale=scale, title=None, legend=alt.Legend(orient="bottom"))


def _log_odds_axis(reach: Floats, horizon: int, _: Translator, **look: Any) -> Axis:
    """Even in log-odds, where the steps add up, but labelled with PDs."""
    margin = 0.1 * max(float(np.ptp(reach)), 2)
    low, high = float(reach.min()) - margin, float(reach.max()) + margin
    ticks = [tick for tick in logit(_PD_TICKS).tolist() if low <= tick <= high]
    labels = "format(1 / (1 + exp(-datum.value)), '.4~%')"
    return partial(
        alt.X,
        title=_("{pd}, on a scale of log-odds", pd=pd_label(horizon, _)),
        scale=alt.Scale(domain=[low, high], nice=False, zero=False),
        axis=alt.Axis(values=ticks, labelExpr=labels, **look),
    )


def _ends(
    explanation: Explanation, row: int, x: Axis, _: Translator, depth: int = 0
) -> list[alt.Chart]:
    start, end = explanation.base[row], explanation.log_odds[row]
    marks = {
        _("Median firm: {pd}", pd=_shown(start)): (start, MUTED, start > end),
        _("This firm: {pd}", pd=_shown(end)): (end, INK, start <= end),
    }
    layers = []
    for text, (at, colour, on_right) in marks.items():
        mark = chart(pl.DataFrame({"x": [at], "text": [text]})).encode(x("x:Q"))
        rule = mark.mark_rule(color=colour, strokeDash=[3, 3])
        layers.append(rule.encode(y=alt.value(6), y2=alt.value(depth)) if depth else rule)
        side: dict[str, Any] = (
            {"align": "left", "dx": 4} if on_right else {"align": "right", "dx": -4}
        )
        words = mark.mark_text(color=colour, fontWeight="bold", y=14 if depth else -10, **side)
        layers.append(words.encode(text="text:N"))
    return layers


def _shown(log_odds: float) -> str:
    return figures.probability(float(sigmoid(np.array(log_odds))))


def _zero(channel: str) -> alt.Chart:
    return chart(pl.DataFrame({"push": [0.0]})).mark_rule(color=RULE).encode(**{channel: "push:Q"})
