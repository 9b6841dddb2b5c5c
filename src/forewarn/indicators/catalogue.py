"""The declared indicators and classic scores."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Indicator:
    name: str
    family: str
    english: str
    chinese: str
    formula: str = ""
    risk: int = 0
    shown: Literal["percent", "times", "number", "flag"] = "number"
    distress_at: float | None = None
    safe_at: float | None = None
    further: bool = False

    @classmethod
    def own(cls, header: str) -> Indicator:
        """A column that the user brought, used as it is."""
        return cls(header, "own", header, header)

    def zones(self, values: NDArray[np.float64]) -> NDArray[np.str_]:
        """`distress`, `grey` or `safe`; empty for a missing value, or where there is no cut-off."""
        if self.distress_at is None:
            return np.full(len(values), "")
        safe_at = self.distress_at if self.safe_at is None else self.safe_at
        beyond = [self.risk * (values - limit) > 0 for limit in (self.distress_at, safe_at)]
        return np.select([np.isnan(values), *beyond], ["", "distress", "grey"], "safe")


_declared = tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text("utf-8"))
DERIVED_ITEMS: dict[str, str] = _declared.pop("derived")
_steps: dict[str, str] = _declared.pop("steps")

CATALOGUE = {
    name: Indicator(name, family, **entry)
    for family, entries in _declared.items()
    for name, entry in entries.items()
}
CLASSIC_SCORES = {name: entry for name, entry in CATALOGUE.items() if entry.family == "score"}
FORMULAS = DERIVED_ITEMS | _steps | {name: entry.formula for name, entry in CATALOGUE.items()}

PAPER_INDICATORS = {
    "pso-sdae": (
        *("working_capital_to_assets", "debt_to_equity", "long_term_debt_to_equity"),
        *("receivables_turnover", "roe", "loss_ratio", "revenue_growth", "asset_growth"),
    ),
    "lm-bp": (
        *("ebit_margin", "revenue_per_share", "current_ratio", "quick_ratio", "revenue_growth"),
        *("gross_profit_growth", "net_income_growth", "eps_growth", "gross_margin"),
        *("interest_cover", "debt_to_assets", "receivables_turnover", "inventory_turnover"),
        *("fixed_asset_turnover", "asset_turnover", "equity_turnover"),
        # The paper names the 16 that its screen kept. These stand in for the six that it dropped.
        *("net_margin", "roa", "roe", "operating_margin", "eps", "book_value_per_share"),
    ),
}
