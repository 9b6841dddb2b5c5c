"""A portfolio: how much is exposed to each firm, and how much of that a failure would lose."""

import polars as pl

from forewarn.reading.cells.numbers import Numbers
from forewarn.reading.gathering import stack
from forewarn.reading.lists import firm_column, read_firms
from forewarn.reading.options import ReadOptions
from forewarn.reading.scales import stated_scale
from forewarn.reading.sheets import Sheet
from forewarn.reading.sources import Source, open_sources
from forewarn.reading.totals import without_totals

_EXPOSURE = (
    "exposure ead exposure_at_default 风险敞口 敞口 违约风险暴露 balance outstanding 贷款余额 余额 "
    "position holding 持仓市值 持仓金额 market_value 市值 amount 金额 value weight 权重"
)
_LOSS_RATE = "loss_rate lgd loss_given_default 违约损失率 损失率"


def read_portfolio(source: Source, options: ReadOptions, firms: pl.Series) -> pl.DataFrame:
    """`firm`, `exposure` and `loss_rate`. A firm's positions are added, their rates weighted."""
    sheets = stack(open_sources([source], options).sheets)
    positions = pl.concat(_positions(sheet, options, firms) for sheet in sheets)
    exposure, rate = pl.col("exposure"), pl.col("loss_rate")
    weighted = (exposure * rate).sum() / exposure.filter(rate.is_not_null()).sum()
    loss_rate = pl.when(rate.count() > 1).then(weighted.fill_nan(None)).otherwise(rate.max())
    return positions.group_by("firm").agg(exposure.sum(), loss_rate=loss_rate).sort("firm")


def _positions(sheet: Sheet, options: ReadOptions, firms: pl.Series) -> pl.DataFrame:
    if (amount := sheet.find(_EXPOSURE)) is None:
        raise sheet.lacks("column of exposures", "Head it `exposure`.")
    sheet = without_totals(sheet, options, [])
    numbers = Numbers(sheet, options)
    exposure = numbers.read(amount, stated_scale(sheet, amount, options, "exposure") or 1)
    if (bad := (exposure < 0).fill_null(True)).any():
        raise sheet.fault(amount, bad, "isn't an exposure of zero or more.")
    rates = pl.repeat(None, len(exposure), dtype=pl.Float64, eager=True)
    if header := sheet.find(_LOSS_RATE):
        rates = numbers.read(header, stated_scale(sheet, header, options, "loss_rate") or 1)
        if (bad := ~rates.is_between(0, 1)).any():
            problem = "isn't a share from 0 to 1. For percentages, say --unit loss_rate=%."
            raise sheet.fault(header, bad, problem)
    firm = firm_column(sheet, options, firms, taken=[amount, header or ""])
    codes = read_firms(sheet, firm, firms, needed=exposure.is_not_null())
    return pl.DataFrame({"firm": codes, "exposure": exposure, "loss_rate": rates})
