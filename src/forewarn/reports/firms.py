"""What the browser needs to draw the watchlist and each firm's view, as compact JSON."""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

import polars as pl

from forewarn.forecasting.flags import FLAGS
from forewarn.forecasting.screening_list import RANKED, RED_FLAGS
from forewarn.indicators.catalogue import CATALOGUE, CLASSIC_SCORES, FORMULAS
from forewarn.indicators.formulas import Calculator
from forewarn.reports import figures, labels
from forewarn.reports.contents import Contents
from forewarn.reports.reasons import Reasons
from forewarn.reports.sentences import figure_of, value_before
from forewarn.reports.translation import Translator
lazy from forewarn.forecasting.review import Review

_MOST_PERIODS = 16
_SHOWN = (
    *("row", "firm", "name", "industry", "status", "grade", "rank", "alert", "move"),
    *("pd_before", "grade_before", "peer_risk", "exposure"),
)

Detail = tuple[str | int, str, Any]
"""A firm's key, the name of one of its lists, and an entry for that list."""

# Enough that the page rounds a PD as the overview does.
_DIGITS = 6


def browser_data(contents: Contents, _: Translator) -> dict[str, Any]:
    """A firm's lists name indicators by their place in `names`."""
    review, names = contents.review, _Numbering()
    firms = {firm[contents.key]: firm for firm in _lines(contents.watchlist, _)}
    details = _details(review, names, _) if review else _screening_details(contents, names, _)
    for key, name, entry in chain(_reasons(contents.reasons(_.lang), names, _), details):
        firms[key].setdefault(name, []).append(entry)
    model = contents.model
    return {
        "firms": list(firms.values()),
        "names": list(names),
        "key": contents.key,
        "horizons": model.horizons if model else [],
        "pdLabels": list(labels.pd_labels(contents.watchlist.columns, _).values()),
        "threshold": model.forecasters[0].threshold if model else None,
        "statuses": {code: _(name) for code, name in labels.STATUSES.items()},
        "moves": {code: _(name) for code, name in labels.MOVES.items()},
        "flags": {x: labels.flag_label(x, _) for x in (*FLAGS, *RED_FLAGS, *CLASSIC_SCORES)},
        "flagMeanings": {code: _(meaning) for code, meaning in FLAGS.items()},
        "cutOffs": {_.name(score): _cut_off(name) for name, score in CLASSIC_SCORES.items()},
    }


class _Numbering(dict[str, int]):
    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return self[name]


def _lines(watchlist: pl.DataFrame, _: Translator) -> Iterator[dict[str, Any]]:
    columns, pds = watchlist.columns, list(labels.pd_labels(watchlist.columns, _))
    rounded = watchlist.with_columns(pl.col(r"^(pd|pd_.*|peer_risk)$").round_sig_figs(_DIGITS))
    table = rounded.select(
        *(name for name in _SHOWN if name in columns),
        period=_period(columns),
        flags=pl.col("flags" if "flags" in columns else "red_flags").replace("", None),
        pds=pl.when(pl.col("status") == "forecast").then(pl.concat_list(pds or [0])),
    )
    for line in table.with_columns(pl.col("flags").str.split(", ")).iter_rows(named=True):
        yield {name: value for name, value in line.items() if value is not None}


def _period(columns: list[str]) -> pl.Expr:
    if "period_end" in columns:
        return pl.col("period_end").dt.strftime("%Y-%m")
    return pl.col("year") if "year" in columns else pl.lit(None)


def _details(review: Review, names: _Numbering, _: Translator) -> Iterator[Detail]:
    yield from _starts(review)
    yield from _history(review)
    yield from _ratios(review, names, _)
    for key, name, value, zone in review.scores.iter_rows():
        yield key, "scores", (names[_.name(CLASSIC_SCORES[name])], figures.plain(value), zone)


def _ratios(review: Review, names: _Numbering, _: Translator) -> Iterator[Detail]:
    own = review.panel.statements.own
    named = {x: labels.indicator_named(x, x in own) for x in review.ratios["indicator"].unique()}
    median_of = cache(lambda name, median: figure_of(named[name], median, _.lang))
    for key, name, value, median, rank, change in review.ratios.iter_rows():
        one, place = named[name], None if rank is None else round(100 * rank)
        shown = figure_of(one, value, _.lang), figure_of(one, value_before(value, change), _.lang)
        yield key, "ratios", (names[_.name(one)], place, one.risk, *shown, median_of(name, median))


def _reasons(reasons: Reasons, names: _Numbering, _: Translator) -> Iterator[Detail]:
    for key, found in reasons.now.items():
        for one in found:
            also = (names[_.name(indicator)] for indicator in one.also)
            yield key, "reasons", (round(one.contribution, _DIGITS), one.sentence, *also)
    for key, found in reasons.worsening.items():
        yield from ((key, "worsening", one.sentence) for one in found)


def _starts(review: Review) -> Iterator[Detail]:
    """The median firm's log-odds and, for a held-out PD, the step that no indicator explains."""
    explanation = review.explanation
    for at, key in enumerate(explanation.keys[review.key]):
        yield key, "start", round(float(explanation.base[at]), _DIGITS)
        if review.held_out:
            yield key, "start", round(float(explanation.contributions[at, -1]), _DIGITS)


def _history(review: Review) -> Iterator[Detail]:
    """Each period with its PD, or else its status, and whether the model learned from it."""
    if review.panel.is_cross_section:
        return
    recent = review.history.group_by("firm", maintain_order=True).tail(_MOST_PERIODS)
    pd = pl.col(review.pd_columns[0]).round_sig_figs(_DIGITS)
    points = recent.select("firm", _period(recent.columns), pd, "status", "trained_on")
    for firm, period, value, status, trained_on in points.iter_rows():
        yield firm, "history", (period, value or status, int(trained_on))


def _screening_details(contents: Contents, names: _Numbering, _: Translator) -> Iterator[Detail]:
    """A screening list has the classic scores, and each ratio's rank in risk but not its value."""
    listed, panel = contents.watchlist, contents.panel
    calculator, latest = Calculator(panel, FORMULAS), panel.history.latest()
    keys = panel.keys()[contents.key].gather(latest).to_list()
    for name in (x for x in RANKED if f"{x}_rank" in listed.columns):
        one, values = (
            CATALOGUE[name],
            dict(zip(keys, calculator[name][latest].tolist(), strict=True)),
        )
        for key, rank in listed[contents.key, f"{name}_rank"].drop_nulls().rows():
            shown = figure_of(one, values[key], _.lang)
            yield key, "ratios", (names[_.name(one)], min(round(100 * rank), 99), 1, shown)
    for name in (x for x in CLASSIC_SCORES if x in listed.columns):
        for key, value, flags in listed[contents.key, name, "red_flags"].drop_nulls().rows():
            zone = "distress" if name in flags.split(", ") else None
            yield key, "scores", (names[_.name(CATALOGUE[name])], figures.plain(value), zone)


def _cut_off(name: str) -> str:
    score = CLASSIC_SCORES[name]
    sign = ">" if score.risk > 0 else "<"
    return "" if score.distress_at is None else f"{sign} {figures.plain(score.distress_at)}"
