"""Zeros that stand for missing values. Each row is judged by its own figures alone."""

import polars as pl

from forewarn.notes import Note, info, listed

_NEVER_ZERO = ("total_assets", "market_value", "shares", "share_price")
_INCOME, _EQUITY = ("net_income", "net_income_parent"), ("equity", "equity_parent")
# An item isn't zero while one of these is more than a sliver of the assets.
_WITNESSES = {
    "current_assets": ("total_assets", "cash", "inventory", "receivables"),
    "current_liabilities": ("total_liabilities", "payables", "short_term_debt"),
    "total_liabilities": ("current_liabilities", "long_term_debt"),
    "eps": _INCOME,
    "roa": _INCOME,
    "roe": _INCOME,
    "net_margin": _INCOME,
    "book_value_per_share": _EQUITY,
    "operating_cash_flow_per_share": ("operating_cash_flow",),
    "current_ratio": ("current_assets",),
    "debt_to_assets": ("total_liabilities",),
    "asset_turnover": ("revenue",),
}
_SLIVER = 0.005


def blank_false_zeros(rows: pl.DataFrame, notes: list[Note]) -> pl.DataFrame:
    zeroed = {column.name for column in rows if column.dtype.is_float() and (column == 0).any()}
    if not zeroed:
        return rows
    tests = {
        item: ((pl.col(item) == 0) & contradicted).fill_null(False)
        for item, contradicted in _contradictions(set(rows.columns)).items()
        if item in zeroed
    }
    counts = rows.select(**{item: test.sum() for item, test in tests.items()})
    found = {column.name: column[0] for column in counts if column[0]}
    if found:
        notes.append(
            info(
                "Zeros that other items contradict were read as missing: {items}.",
                items=listed(f"{item} ({count})" for item, count in found.items()),
            )
        )
    return rows.with_columns(pl.when(~tests[item]).then(item).alias(item) for item in found)


def _contradictions(present: set[str]) -> dict[str, pl.Expr]:
    def item(name: str) -> pl.Expr:
        return pl.col(name) if name in present else pl.lit(None, pl.Float64)

    floor = _SLIVER * item("total_assets").abs().fill_null(0)
    net_assets = item("total_assets") - item("total_liabilities")
    tax = item("income_tax").fill_null(0)
    return {
        **dict.fromkeys(_NEVER_ZERO, pl.lit(True)),
        **{
            name: pl.any_horizontal(item(witness).abs() > floor for witness in witnesses)
            for name, witnesses in _WITNESSES.items()
        },
        "equity": net_assets.abs() > floor,
        "equity_parent": (net_assets - item("minority_interest").fill_null(0)).abs() > floor,
        "revenue": item("gross_profit") > floor,
        "net_income": (item("pretax_profit") - tax).abs() > floor,
        "pretax_profit": (item("net_income") + tax).abs() > floor,
    }
