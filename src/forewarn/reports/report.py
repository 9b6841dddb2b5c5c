"""`report.html`: the answer first, then the watchlist, each firm, the evidence and the data."""

from functools import partial
from typing import Any

import polars as pl

from forewarn.forecasting.grades import UPPER_BOUNDS
from forewarn.reports.charts.theme import svg
from forewarn.reports.contents import Contents
from forewarn.reports.explanation import plots_of
from forewarn.reports.firms import browser_data
from forewarn.reports.pages import render_page
from forewarn.reports.translation import Translator
lazy from forewarn.reports.evidence import evidence_of

_SCRIPTS = ("elements.js", "badges.js", "watchlist.js", "firm_charts.js", "firm.js", "report.js")
_FEWEST_TO_PLOT = 10
_FEWEST_IN_INDUSTRY = 5
_MOST_INDUSTRIES = 10


def render_report(contents: Contents, lang: str = "en", served: bool = False) -> str:
    """A `served` report can ask its server what-if questions, and links to its files."""
    _ = Translator(lang)
    forecasts = _forecasts(contents, _) if contents.review else {"flags": _flag_counts(contents)}
    return render_page(
        "report/report.html",
        lang,
        styles=["report.css"],
        scripts=_SCRIPTS,
        contents=contents,
        review=contents.review,
        ranked=contents.ranked,
        statuses=dict(contents.watchlist["status"].value_counts().rows()),
        # Made on the spot, since Jinja's context lasts until the next collection of cycles.
        data=partial(_data, contents, _),
        served=served,
        **forecasts,
    )


def _data(contents: Contents, _: Translator) -> dict[str, Any]:
    data = browser_data(contents, _)
    if contents.review:
        # The review has kept all that it needed them for, and a server keeps the review.
        contents.review.calculator.forget()
    return data


def _forecasts(contents: Contents, _: Translator) -> dict[str, Any]:
    review, ranked = contents.review, contents.ranked
    assert review
    model, pd = review.model, review.pd_columns[0]
    plots = plots_of(review.explanation, _) if len(ranked) >= _FEWEST_TO_PLOT else {}
    return {
        "model": model,
        "pd": pd,
        "evidence": _evidence(contents, model.provenance.method),
        "images": {name: svg(plot) for name, plot in plots.items()},
        "grades": [
            (grade, bound, int((ranked["grade"] == grade).sum()))
            for grade, bound in enumerate(UPPER_BOUNDS.tolist(), 1)
        ],
        "industries": _industries(ranked, pd),
        "development": [
            {"horizon": one.horizon, "threshold": one.threshold, **one.development}
            for one in model.forecasters
        ],
    }


def _evidence(contents: Contents, method: str) -> list[Any]:
    if contents.backtest is None:
        return []
    return evidence_of(contents.backtest, method)


def _industries(ranked: pl.DataFrame, pd: str) -> pl.DataFrame:
    if "industry" not in ranked.columns:
        return pl.DataFrame()
    groups = ranked.drop_nulls("industry").group_by("industry", maintain_order=True)
    table = groups.agg(firms=pl.len(), alerts=pl.col("alert").sum(), pd=pl.col(pd).mean())
    large = table.filter(pl.col("firms") >= _FEWEST_IN_INDUSTRY)
    return large.sort("pd", descending=True, maintain_order=True).head(_MOST_INDUSTRIES)


def _flag_counts(contents: Contents) -> pl.DataFrame:
    flags = contents.ranked.select(flag=pl.col("red_flags").str.split(", ").explode())
    counts = flags.filter(pl.col("flag") != "").group_by("flag").len("firms")
    return counts.sort("firms", "flag", descending=True)
