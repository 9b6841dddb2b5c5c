"""Statements that don't add up."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from forewarn.notes import Note, info, listed, warning
from forewarn.panel.history import ABSENT, at
from forewarn.panel.panel import Panel

_A, _L = pl.col("total_assets"), pl.col("total_liabilities")
_EXCESS = {
    "total_assets = total_liabilities + equity": (_L + pl.col("equity") - _A).abs(),
    "total_assets = total_liabilities + equity_parent + minority_interest": (
        _L + pl.col("equity_parent") + pl.col("minority_interest") - _A
    ).abs(),
    "total_liabilities + equity_parent ≤ total_assets": _L + pl.col("equity_parent") - _A,
    "total_liabilities = current_liabilities + noncurrent_liabilities": (
        pl.col("current_liabilities") + pl.col("noncurrent_liabilities") - _L
    ).abs(),
    "current_assets ≤ total_assets": pl.col("current_assets") - _A,
    "current_liabilities ≤ total_liabilities": pl.col("current_liabilities") - _L,
    "cash ≤ total_assets": pl.col("cash") - _A,
    "inventory ≤ current_assets": pl.col("inventory") - pl.col("current_assets"),
    "0 ≤ total_assets": -_A,
}
_TOLERANCE = 0.02  # Of the balance sheet: rounding and a minority's losses stay below it.
_WIDESPREAD = 0.1  # Redeemable shares sit outside both liabilities and equity in about 5%.

# In any market, these ratios' medians lie well inside the bounds.
_TYPICAL = (
    ("revenue", "total_assets", 0.004, 40),
    ("net_income", "total_assets", 0.0005, 5),
    ("operating_cash_flow", "total_assets", 0.0005, 5),
    ("total_liabilities", "total_assets", 0.01, 10),
    ("equity_parent", "total_assets", 0.01, 10),
    ("market_value", "total_assets", 0.01, 100),
)
_QUOTIENTS = (
    ("debt_to_assets", "total_liabilities", "total_assets"),
    ("current_ratio", "current_assets", "current_liabilities"),
    ("debt_to_equity", "total_liabilities", "equity"),
    ("roa", "net_income", "total_assets"),
    ("roe", "net_income", "equity"),
    ("roe", "net_income", "equity_parent"),
    ("net_margin", "net_income", "revenue"),
)
_STEADY = (
    "total_assets",
    "total_liabilities",
    "current_assets",
    "current_liabilities",
    "equity",
    "equity_parent",
    "revenue",
    "share_capital",
)


def _examples(panel: Panel, where: pl.Series) -> str:
    keys = panel.keys().filter(where).head(3)
    return listed(" ".join(map(str, key[:2])) for key in keys.rows())


def broken_identities(panel: Panel) -> Iterator[Note]:
    rows, items = panel.rows, set(panel.statements.items)
    if "total_assets" not in items:
        return
    size = pl.max_horizontal(_A.abs(), _L.abs()) if "total_liabilities" in items else _A.abs()
    tests = {
        name: excess > _TOLERANCE * size
        for name, excess in _EXCESS.items()
        if items.issuperset(excess.meta.root_names())
    }
    if "minority_interest" in items:  # The equality then says more.
        tests.pop("total_liabilities + equity_parent ≤ total_assets", None)
    rare = pl.repeat(False, len(rows), eager=True)
    for broken in rows.select(**tests):
        if broken.sum() > _WIDESPREAD * broken.count():
            yield warning(
                "{count} of {rows} statements break {identity}, such as {examples}. "
                "Check those columns' meanings and units.",
                count=int(broken.sum()),
                rows=broken.count(),
                identity=broken.name,
                examples=_examples(panel, broken),
            )
        else:
            rare |= broken.fill_null(False)
    if rare.any():
        yield info(
            "{count} of {rows} balance sheets don't add up, such as {examples}.",
            count=int(rare.sum()),
            rows=len(rows),
            examples=_examples(panel, rare),
        )


def _median(panel: Panel, quotient: pl.Expr) -> float | None:
    if not set(panel.statements.items).issuperset(quotient.meta.root_names()):
        return None
    sample = panel.rows.gather_every(len(panel.rows) // 20_000 + 1)
    values = sample.select(quotient.abs()).to_series()
    values = values.filter(values.is_finite() & (values > 0))
    return float(np.median(values.to_numpy())) if len(values) >= 10 else None


def mismatched_scales(panel: Panel) -> Iterator[Note]:
    for item, base, low, high in _TYPICAL:
        typical = _median(panel, pl.col(item) / pl.col(base))
        if typical is not None and not low < typical < high:
            yield warning(
                "{item} is typically {times:.2g} times {base}, so they seem to be in different "
                "units. Give each one's with --unit COLUMN=UNIT.",
                item=item,
                times=typical,
                base=base,
            )
    told = set()
    for ratio, top, bottom in _QUOTIENTS:
        typical = _median(panel, pl.col(ratio) * pl.col(bottom) / pl.col(top))
        if typical is not None and not 0.05 < typical < 20 and ratio not in told:
            told.add(ratio)
            yield warning(
                "{ratio} is typically {times:.2g} times {top} / {bottom}. "
                "Say whether it is a percentage with --unit {ratio}=% or --unit {ratio}=1.",
                ratio=ratio,
                times=typical,
                top=top,
                bottom=bottom,
            )


def unit_jumps(panel: Panel) -> Iterator[Note]:
    """A change of unit moves every amount by one power of ten. A restructuring doesn't."""
    steady = [item for item in _STEADY if item in panel.statements.items]
    if panel.is_cross_section or len(steady) < 2 or "total_assets" not in steady:
        return
    before = np.where(panel.history.position() > 0, np.arange(len(panel.rows)) - 1, ABSENT)
    with np.errstate(divide="ignore", invalid="ignore"):
        assets = panel.rows["total_assets"].to_numpy()
        moved = np.flatnonzero(np.abs(np.log10(assets / at(assets, before))) > 0.8)
        amounts = panel.rows.select(steady)
        steps = np.log10(amounts[moved].to_numpy() / amounts[before[moved]].to_numpy())
    power = np.round(steps[:, :1])
    known = np.isfinite(steps)
    # Firms do grow tenfold, so that step must be closer to exact than a thousandfold one.
    slack = np.where(np.abs(power) > 1, 0.35, 0.05)
    off = np.where(known, np.abs(steps - power), 0)
    together = (off < slack).all(axis=1) & (off.sum(axis=1) < 0.1 * known.sum(axis=1))
    together &= known.sum(axis=1) > 1
    if together.any():
        jumped = pl.repeat(False, len(panel.rows), eager=True).scatter(moved[together], True)
        yield warning(
            "In {count} statements every amount moves by the same power of ten, such as "
            "{examples}. The unit seems to change there.",
            count=int(together.sum()),
            examples=_examples(panel, jumped),
        )
