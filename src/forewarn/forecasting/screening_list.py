"""What can be said without outcomes: classic scores, red flags and peer ranks, but no PDs."""

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.forecasting.flags import names_raised
from forewarn.forecasting.watchlist import STATUSES, described, statuses
from forewarn.indicators.catalogue import CATALOGUE, CLASSIC_SCORES, FORMULAS
from forewarn.indicators.formulas import Calculator, Values
from forewarn.indicators.peers import PeerTables
from forewarn.indicators.selection import computable
from forewarn.panel.panel import Panel

RED_FLAGS = {
    "negative_equity": "first(equity < 0, debt_to_assets > 1)",
    "loss": "roa < 0",
    "two_losses": "(roa < 0) * (lag(roa) < 0)",
    "operations_burn_cash": "operating_cash_flow < 0",
    "short_of_current_assets": "current_ratio < 1",
    "interest_not_covered": "interest_cover < 1",
    "revenue_fell_a_fifth": "revenue_growth < -0.2",
    "market_value_halved": "market_value_growth < -0.5",
}
RANKED = (
    *("roa", "debt_to_assets", "current_ratio", "retained_earnings_to_assets"),
    *("ocf_to_liabilities", "market_leverage"),
)


def screening_list(panel: Panel) -> pl.DataFrame:
    """Ordered by `peer_risk`: the mean share of peers that look safer on the ranked indicators."""
    ranked = computable(panel, RANKED)
    if not ranked:
        raise InputError(
            "With no outcomes, firms are screened on their statements, and no item such as total "
            "assets or net income was recognised. Give outcomes with --events, --rule or --label, "
            "or name the items with --map THEIRS=ITEM."
        )
    flags = {f"flag:{name}": formula for name, formula in RED_FLAGS.items()}
    calculator, rows = Calculator(panel, FORMULAS | flags), panel.history.latest()
    peers = PeerTables.of({name: calculator[name] for name in ranked}, panel.history)
    ranks = {f"{name}_rank": _risk_rank(name, calculator, peers) for name in ranked}
    scores = {name: calculator[name] for name in computable(panel, list(CLASSIC_SCORES))}
    raised = {name: calculator[f"flag:{name}"][rows] == 1 for name in RED_FLAGS}
    raised |= {x: CLASSIC_SCORES[x].zones(scores[x][rows]) == "distress" for x in scores}
    figures = pl.DataFrame(scores | ranks, nan_to_null=True)[rows]
    has_figures = ~np.all([np.isnan(calculator[name]) for name in ranked], axis=0)
    status = statuses(panel, has_figures)[rows]
    table = described(panel, rows).with_columns(
        status=np.where(status == "forecast", "screened", status),
        peer_risk=figures.select(list(ranks)).mean_horizontal(),
        red_flag_count=pl.DataFrame(raised).sum_horizontal(),
        red_flags=names_raised(raised),
    )
    order = pl.col("status").cast(pl.Enum(["screened", *STATUSES]))
    table = table.hstack(figures).sort(
        order,
        "peer_risk",
        "red_flag_count",
        descending=[False, True, True],
        nulls_last=True,
        maintain_order=True,
    )
    return table.drop("position")


def _risk_rank(name: str, calculator: Calculator, peers: PeerTables) -> Values:
    (rank,) = peers.ranks([name], calculator[name][None], calculator.panel.history.moments)
    return rank if CATALOGUE[name].risk > 0 else 1 - rank
