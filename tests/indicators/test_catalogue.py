import re
from collections import Counter

import numpy as np
import polars as pl
import pytest

from forewarn.indicators.catalogue import CATALOGUE, FORMULAS, PAPER_INDICATORS
from forewarn.indicators.formulas import Calculator, check_formulas, mentioned_names
from forewarn.indicators.peers import PeerTables
from forewarn.panel.panel import Panel
from forewarn.reading.items import ITEMS
from forewarn.reading.tables import Statements


def calculator(years=None, **items):
    table = pl.DataFrame({name: np.atleast_1d(x).astype(float) for name, x in items.items()})
    table = table.with_columns(firm=pl.lit("A"), year=pl.Series(years or range(len(table))))
    return Calculator(Panel(Statements(table.fill_nan(None), tuple(items))), FORMULAS)


# One firm's two years, with round figures so that each score can be worked by hand.
WORKED = {
    "total_assets": [800e6, 1000e6],
    "total_liabilities": [400e6, 600e6],
    "current_assets": [320e6, 400e6],
    "current_liabilities": [200e6, 250e6],
    "fixed_assets": [400e6, 400e6],
    "receivables": [100e6, 180e6],
    "retained_earnings": [90e6, 100e6],
    "revenue": [1000e6, 1200e6],
    "gross_profit": [300e6, 300e6],
    "sga_expense": [100e6, 180e6],
    "ebit": [20e6, 80e6],
    "interest_expense": [20e6, 20e6],
    "depreciation": [100e6, 50e6],
    "net_income": [-10e6, 30e6],
    "operating_cash_flow": [50e6, 60e6],
    "market_value": [500e6, 900e6],
    "short_term_debt": [100e6, 200e6],
    "long_term_debt": [200e6, 200e6],
    "stock_return": [0, 0.1],
    "excess_return": [0, -0.2],
    "volatility": [0.3, 0.4],
}


@pytest.mark.parametrize(
    ("score", "by_hand"),
    [
        ("altman", 1.2 * 0.15 + 1.4 * 0.1 + 3.3 * 0.08 + 0.6 * 1.5 + 1.2),
        ("altman_private", 0.10755 + 0.0847 + 0.24856 + 0.28 + 1.1976),
        ("altman_general", 0.984 + 0.326 + 0.5376 + 0.7),
        ("zmijewski", -4.336 - 0.13539 + 3.4074 + 0.0064),
        ("zhou", -0.1774 + 0.166365 + 0.01074 + 0.308336 + 0.0453 + 0.4961 / 9),
        ("ohlson", -1.32 - 2.811456 + 3.618 - 0.2145 + 0.0473125 - 0.0711 - 0.183 - 0.521),
        ("shumway", -13.303 - 0.05946 + 2.1558 + 0.3618 + 0.668687),
        ("beneish", -4.84 + 1.38 + 0.6336 + 0.808 + 1.0704 + 0.207 - 0.258 - 0.14037 - 0.3924),
        ("distance_to_default", (np.log(4) + 0.1 - 0.3375**2 / 2) / 0.3375),
    ],
)
def test_classic_scores_match_a_worked_example(score, by_hand):
    assert calculator(**WORKED)[score][-1] == pytest.approx(by_hand, abs=1e-5)


def test_the_catalogue_covers_every_family_and_the_papers():
    families = Counter(entry.family for entry in CATALOGUE.values())
    assert families.total() - families.pop("score") >= 60
    assert set(families) == {
        *("profitability", "solvency", "growth", "operations", "cash_flow", "per_share", "market")
    }
    assert all(set(names) <= set(CATALOGUE) for names in PAPER_INDICATORS.values())
    assert not any(entry.chinese.isascii() for entry in CATALOGUE.values())
    check_formulas(FORMULAS)


@pytest.mark.parametrize("equity", [0, -50])
@pytest.mark.parametrize("name", ["roe", "debt_to_equity", "long_term_debt_to_equity"])
def test_no_equity_is_worse_than_a_little(name, equity):
    values = calculator(
        net_income=[-10, -10], equity=[1, equity], total_liabilities=[90, 90], long_term_debt=[9, 9]
    )[name]
    assert CATALOGUE[name].risk * (values[1] - values[0]) > 0


def test_a_vendors_ratio_over_negative_equity_is_not_believed():
    assert calculator(roe=0.4, equity=-50)["roe"][0] < -1


def test_a_deepening_loss_is_a_fall_and_a_loss_without_sales_is_no_margin():
    firm = calculator(net_income=[-10, -30], revenue=[0, -5], ebit=[-1, 1], interest_expense=[0, 0])
    assert firm["net_income_growth"][1] == -2
    assert (firm["net_margin"] < -1).all()
    assert firm["interest_cover"][0] < 0 < firm["interest_cover"][1]


def test_growth_does_not_bridge_a_gap():
    growth = calculator(years=[2010, 2011, 2013], revenue=[100, 110, 200])["revenue_growth"]
    np.testing.assert_allclose(growth, [np.nan, 0.1, np.nan])


def test_an_indicator_is_missing_without_its_items():
    firm = calculator(total_assets=10, net_income=1)
    assert firm["roa"][0] == 0.1
    assert np.isnan(firm["current_ratio"][0])


@pytest.mark.parametrize("formula", ["__import__('os')", "a.b", "[1]", "open(x)", "x if y else z"])
def test_formulas_are_not_python(formula):
    with pytest.raises(ValueError, match="not a formula"):
        check_formulas({"bad": formula})


def test_peer_ranks_are_by_year_with_ties_in_the_middle_and_the_last_table_for_later_years():
    table = pl.DataFrame({"firm": "A", "year": [2010] * 101 + [2011] * 101})
    history = Panel(Statements(table)).history
    values = np.concatenate([np.arange(101.0), np.where(np.arange(101) <= 50, 0, 1000.0)])
    peers = PeerTables.of({"x": values}, history)
    years = np.array([2010, 2011, 2020, 2010])
    (ranks,) = peers.ranks(["x"], np.array([[25, 0, 0, np.nan]]), years)
    np.testing.assert_allclose(ranks, [0.25, 0.25, 0.25, np.nan], atol=0.01)


def test_a_ratio_without_a_positive_base_takes_its_numerators_sign():
    tops, bases = [1.0, -1, 1, -1, 0, 0, 1, 6], [0.0, -0.0, -2, -2, 0, 2, None, 3]
    rows = pl.DataFrame({"cash": tops, "revenue": bases}, strict=False)
    panel = Panel(Statements(rows, ("cash", "revenue")))
    found = Calculator(panel, {"x": "ratio(cash, revenue)"})["x"]
    np.testing.assert_array_equal(found, [1000, -1000, 1000, -1000, np.nan, 0, np.nan, 2])


def test_every_name_in_a_formula_is_a_definition_or_an_item():
    """Any other would be missing for every firm, and its indicator silently left out."""
    calls = {name for formula in FORMULAS.values() for name in re.findall(r"(\w+)\(", formula)}
    assert mentioned_names(FORMULAS) - calls - {*FORMULAS, *ITEMS, "WORST"} == set()
