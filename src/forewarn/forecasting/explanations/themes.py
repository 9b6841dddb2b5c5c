"""Which indicators say nearly the same thing, and so make one reason."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from forewarn.forecasting.explanations.players import Player
from forewarn.indicators.formulas import Calculator
from forewarn.learners.arrays import Integers

NEAR_DUPLICATES = (
    "roa roe ebit_to_assets ebitda_to_assets operating_profit_to_assets recurring_roa ebit_margin"
    " operating_margin net_margin profit_to_costs loss ebitda_to_liabilities profit_to_liabilities"
    " profit_to_cash eps profit_to_market_assets ebitda_to_market_assets earnings_yield"
    " core_profit_to_assets overhead_cover ebitda_to_net_liabilities"
    " profit_to_current_liabilities operating_profit_to_liabilities",
    "average_roa worst_roa best_roa loss_ratio roa_over_swings average_recurring_roa",
    "charges_below_ebit charges_to_liabilities charges_to_market_value",
    "retained_earnings_to_assets retained_earnings_to_market_value",
    "non_recurring_to_assets non_recurring_share",
    "debt_to_assets debt_to_equity equity_to_assets equity_after_another_year equity_over_swings",
    "long_term_debt_to_equity long_term_debt_to_assets long_term_debt_to_market_assets",
    "current_share_of_liabilities long_term_share_of_liabilities",
    "current_ratio quick_ratio working_capital_to_assets working_capital_to_market_assets",
    "cash_ratio cash_to_assets cash_to_market_assets cash_to_liabilities"
    " cash_ratio_after_another_year",
    "current_liabilities_to_revenue liabilities_to_revenue",
    "size revenue_size market_size liabilities_size result_size",
    "revenue_growth gross_profit_growth revenue_to_peak",
    "asset_growth liability_growth",
    "net_income_growth eps_growth",
    "asset_turnover current_asset_turnover equity_turnover",
    "inventory_turnover inventory_to_revenue",
    "ocf_to_assets ocf_to_liabilities ocf_to_revenue average_ocf_to_assets"
    " free_cash_flow_to_assets operating_cash_flow_per_share",
    "market_leverage current_liabilities_to_market_assets market_value_to_current_liabilities"
    " market_value_to_default_point resources_to_current_liabilities"
    " net_liabilities_to_market_value market_cushion",
    "price_to_sales market_value_to_costs",
    "book_to_market tobins_q",
    "market_value_growth market_value_to_peak stock_return excess_return market_free_return"
    " capm_alpha drawdown market_value_kept",
)
_THEME = {name: names for names in NEAR_DUPLICATES for name in names.split()}
_LEAST_CORRELATION = 0.9
_FEWEST_ROWS = 30
_MOST_ROWS = 5000


def themes_of(players: Sequence[Player], calculator: Calculator) -> Integers:
    """A number for each player. All the periods of an indicator share theirs."""
    indicators = [player.indicator for player in players]
    own = list(dict.fromkeys(x.name for x in indicators if x.family == "own"))
    leaders = _leaders(own, calculator.panel.rows)
    themes = [
        f"own:{leaders.get(x.name, x.name)}" if x.family == "own" else _THEME.get(x.name, x.name)
        for x in indicators
    ]
    return np.unique(themes, return_inverse=True)[1]


def _leaders(headers: list[str], rows: pl.DataFrame) -> dict[str, str]:
    """Nothing is declared of the user's columns, so each joins the first that ranks rows alike."""
    headers = [x for x in headers if x in rows.columns and rows[x].dtype.is_numeric()]
    if len(headers) < 2 or len(rows) < _FEWEST_ROWS:
        return {}
    sample = pl.DataFrame([rows[x] for x in headers]).gather_every(1 + len(rows) // _MOST_ROWS)
    ranks = sample.select(pl.all().rank()).select(pl.all().fill_null(strategy="mean")).to_numpy()
    with np.errstate(invalid="ignore", divide="ignore"):
        alike = np.abs(np.corrcoef(ranks.T)) >= _LEAST_CORRELATION
    leaders: dict[int, int] = {}
    for column in range(len(headers)):
        leaders[column] = next((x for x in leaders.values() if alike[column, x]), column)
    return {headers[column]: headers[leader] for column, leader in leaders.items()}
