"""A sample that isn't the population that it will be used on."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from forewarn.notes import Note, info, listed, warning
from forewarn.panel.panel import UNKNOWN, Panel

# CSRC's section J, and the SIC codes of banks, lenders, brokers and insurers.
_FINANCIAL_INDUSTRY = (
    r"(?i)金融|银行|保险|证券|资本市场服务|bank|insur|^financ|^J(6\d)?$|^6[0-4]\d\d$"
)
_FINANCIAL_NAME = r"(?i)(银行|证券|保险|人寿)$|\b(bank|bancorp|bancshares|insurance)\b"
# Even where firms seldom fail, mergers remove more than this each year.
_FEW_EXITS = 0.003
_COMMON = 0.2
_YEARS = [float(year) for year in range(1950, 2100)]


def unmatched_events(panel: Panel) -> Iterator[Note]:
    if panel.outcomes.events is None:
        return
    named = panel.outcomes.events.rows.filter(~pl.col("restored"))["firm"].unique().sort()
    strays = named.filter(~named.is_in(panel.rows["firm"].unique().implode()))
    if len(strays):
        yield warning(
            "{count} of the {total} firms with events have no statements, such as {examples}. "
            "Either their codes are spelled differently, or the export left out delisted firms.",
            count=len(strays),
            total=len(named),
            examples=listed(strays.head(3)),
        )


def no_firm_leaves(panel: Panel) -> Iterator[Note]:
    if panel.is_cross_section:
        return
    # A firm that is only late with its last statement hasn't left.
    until = panel.last_reported_year - 1
    chances = int((panel.years < until).sum()) / panel.history.per_year
    left = int((panel.years[panel.history.latest()] < until).sum())
    if chances >= 100 and left < _FEW_EXITS * chances:
        yield warning(
            "Hardly any firm ever leaves the data ({count} of {firms}), so delisted firms seem to "
            "be missing. That hides the worst outcomes and flatters any model: export them too.",
            count=left,
            firms=len(panel.history.latest()),
        )


def unrecognised_years(panel: Panel) -> Iterator[Note]:
    """A panel taken for a cross-section would be tested on the past of the years it trains on."""
    if not panel.is_cross_section:
        return
    for name in panel.statements.own:
        values = panel.rows[name].drop_nulls()
        if values.dtype.is_float() and values.n_unique() > 1 and values.is_in(_YEARS).all():
            yield warning(
                "{column} looks like a year, but is used as an indicator. If it is the period, "
                "say so with --period-column and --firm-column.",
                column=name,
            )


def financial_firms(panel: Panel) -> Iterator[Note]:
    firms = panel.statements.firms
    if "industry" in firms.columns:
        financial = firms["industry"].str.contains(_FINANCIAL_INDUSTRY)
    elif "name" in firms.columns:
        financial = firms["name"].str.contains(_FINANCIAL_NAME)
    else:
        return
    if 0 < 2 * financial.sum() < len(firms):
        yield warning(
            "{count} of {firms} firms are banks, brokers or insurers, such as {examples}. Their "
            "ratios mean something else: leave them out, or read their results with care.",
            count=int(financial.sum()),
            firms=len(firms),
            examples=listed(firms["firm"].filter(financial).head(3)),
        )


def misread_label(panel: Panel) -> Iterator[Note]:
    """A label that marks all of a failed firm's years, taken for a yearly one, or the reverse."""
    name, outcomes = panel.statements.label, panel.outcomes
    if name is None or panel.is_cross_section:
        return
    rows = pl.DataFrame({"firm": panel.history.firm, "label": panel.rows[name]}).drop_nulls()
    firms = rows.group_by("firm").agg(rows=pl.len(), ones=pl.col("label").sum())
    marked = firms.filter(pl.col("ones") > 0, pl.col("rows") > (outcomes.label_horizon or 1))
    if len(marked) < 5:
        return
    always = (marked["ones"] == marked["rows"]).sum() / len(marked)
    sometimes = marked.filter(pl.col("ones") > 1, pl.col("ones") < pl.col("rows")).height
    yearly = outcomes.label_is_status or outcomes.label_horizon is not None
    if yearly and always >= 0.9:
        yield warning(
            "{column} marks all of a failed firm's years, so it says which firms failed and not "
            "when. Use --label-means firm.",
            column=name,
        )
    elif not yearly and 2 * sometimes > len(marked):
        yield warning(
            "{column} changes over a firm's years, which --label-means firm ignores. "
            "It may mean status or ahead:H.",
            column=name,
        )


def matched_sample(panel: Panel) -> Iterator[Note]:
    if not panel.outcomes.exist:
        return
    horizon = panel.outcomes.default_horizons[0]
    labels = panel.labels(horizon)
    known = labels != UNKNOWN
    if known.sum() < 20:
        return
    rate = float(labels[known].mean())
    firms = len(panel.history.latest())
    failing = len(np.unique(panel.history.firm[labels == 1]))
    paired = firms >= 20 and firms == 2 * failing
    if paired or rate >= _COMMON * (panel.outcomes.label_horizon or 1):
        yield warning(
            "{rate:.0%} of the rows end in an event, as in a matched sample. The PDs will be too "
            "high for a real market unless you give its rate with --base-rate.",
            rate=rate,
        )


def copied_rows(panel: Panel) -> Iterator[Note]:
    if not panel.is_cross_section:
        return
    values = [panel.rows[name] for name in (*panel.statements.items, *panel.statements.own)]
    if len(values) >= 3 and (
        copies := len(panel.rows) - pl.DataFrame(values).hash_rows().n_unique()
    ):
        yield info("{count} rows repeat another. Copies are kept in the same fold.", count=copies)
