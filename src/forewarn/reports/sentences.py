"""A reason in plain words, with the firm's own figure and its place among its peers."""

import math

from forewarn.indicators.catalogue import Indicator
from forewarn.indicators.formulas import WORST
from forewarn.reports import figures
from forewarn.reports.translation import Translator, phrase
lazy from forewarn.forecasting.explanations.reasons import Reason

_LOGS_OF_AMOUNTS = ("size", "revenue_size", "market_size", "liabilities_size", "result_size")
_NOT_MEANINGFUL = phrase("n.m.")
_OVER_EQUITY = ("roe", "debt_to_equity", "long_term_debt_to_equity", "equity_turnover")
# Where "<name> is <value>" would read badly.
_WORDINGS = {
    "debt_to_assets": phrase("Liabilities are {value} of assets"),
    "debt_to_equity": phrase("Liabilities are {value} equity"),
    "equity_to_assets": phrase("Equity is {value} of assets"),
    "ebit_to_assets": phrase("EBIT is {value} of assets"),
    "ebitda_to_assets": phrase("EBITDA is {value} of assets"),
    "ebitda_to_liabilities": phrase("EBITDA is {value} of liabilities"),
    "operating_profit_to_assets": phrase("Operating profit is {value} of assets"),
    "gross_profit_to_assets": phrase("Gross profit is {value} of assets"),
    "retained_earnings_to_assets": phrase("Retained earnings are {value} of assets"),
    "long_term_debt_to_assets": phrase("Long-term debt is {value} of assets"),
    "short_term_debt_to_assets": phrase("Short-term debt is {value} of assets"),
    "cash_to_assets": phrase("Cash is {value} of assets"),
    "working_capital_to_assets": phrase("Working capital is {value} of assets"),
    "current_liabilities_to_assets": phrase("Current liabilities are {value} of assets"),
    "current_share_of_liabilities": phrase("{value} of liabilities fall due within a year"),
    "liabilities_to_revenue": phrase("Liabilities are {value} of revenue"),
    "profit_to_liabilities": phrase("Net income is {value} of liabilities"),
    "receivables_to_assets": phrase("Receivables are {value} of assets"),
    "ocf_to_assets": phrase("Operating cash flow is {value} of assets"),
    "ocf_to_liabilities": phrase("Operating cash flow is {value} of liabilities"),
    "market_leverage": phrase("Market leverage is {value}"),
    "market_value_to_peak": phrase("Market value is {value} of its four-year peak"),
    "equity_after_another_year": phrase(
        "Another such year would leave equity at {value} of assets"
    ),
    "roa_swings": phrase("Return on assets swings by {value} from year to year"),
    "loss_ratio": phrase("{value} of the last three years ended in a loss"),
    "past_events": phrase("Earlier spells of distress: {value}"),
    "size": phrase("Total assets are {value}"),
    "revenue_size": phrase("Revenue is {value}"),
    "market_size": phrase("Market value is {value}"),
    "market_value_to_current_liabilities": phrase("Market value is {value} current liabilities"),
    "market_value_to_default_point": phrase("Market value is {value} the default point"),
    "resources_to_current_liabilities": phrase(
        "Market value, cash and profit are {value} current liabilities"
    ),
    "net_liabilities_to_market_value": phrase("Liabilities net of cash are {value} market value"),
    "market_value_kept": phrase("Market value, less new equity, is {value} of last year's"),
    "revenue_to_peak": phrase("Revenue is {value} of its four-year peak"),
    "cash_ratio_after_another_year": phrase(
        "Another such year would leave a cash ratio of {value}"
    ),
    "liabilities_size": phrase("Total liabilities are {value}"),
    "result_size": phrase("The profit or loss amounts to {value}"),
}


def reason_sentence(reason: Reason, lang: str = "en") -> str:
    """Such as "Liabilities are 94% of assets (71% a year earlier), higher than 97% of peers"."""
    _, indicator, value = Translator(lang), reason.indicator, reason.value
    name = _.name(indicator)
    if reason.category is not None:
        return _("{name} is {value}", name=name, value=reason.category)
    if value is None:
        return _("{name} is missing from the statements", name=name)
    known = "" if indicator.family == "own" else indicator.name
    if _is_unbounded(indicator, value):
        if known in _OVER_EQUITY:
            return _("{name} is off the scale: equity is negative or next to nothing", name=name)
        return _("{name} is off the scale: its base is negative or next to nothing", name=name)
    if known == "loss":
        return _loss_sentence(value, reason.change, _)
    shown, earlier = (
        figures.reported(math.exp(x), lang)
        if known in _LOGS_OF_AMOUNTS
        else figure_of(indicator, x, lang)
        for x in (value, value_before(value, reason.change))
    )
    wording = _WORDINGS.get(known)
    fact = _(wording, value=shown) if wording else _("{name} is {value}", name=name, value=shown)
    if earlier not in (shown, figures.MISSING, _(_NOT_MEANINGFUL)):
        fact = _("{fact} ({earlier} a year earlier)", fact=fact, earlier=earlier)
    return fact if reason.rank is None else _among_peers(fact, reason.rank, _)


def figure_of(indicator: Indicator, value: float | None, lang: str = "en") -> str:
    """An indicator's value in its own unit."""
    if value is None or math.isnan(value):
        return figures.MISSING
    if _is_unbounded(indicator, value):
        return Translator(lang)(_NOT_MEANINGFUL)
    if indicator.shown == "flag":
        return Translator(lang)(phrase("Yes") if value else phrase("No"))
    if indicator.shown == "percent":
        return figures.percent(value)
    if indicator.shown == "times":
        return figures.number(value, 2 if abs(value) < 10 else 0) + "×"
    return figures.plain(value)


def value_before(value: float, change: float | None) -> float:
    # Rounded, or a flag or a count would come out a hair from zero.
    return math.nan if change is None else round(value - change, 10)


def _is_unbounded(indicator: Indicator, value: float) -> bool:
    # Taking a change from a value can leave the bound a hair short.
    return indicator.family not in ("own", "score") and math.isclose(abs(value), WORST)


def _loss_sentence(value: float, change: float | None, _: Translator) -> str:
    if value:
        return _("It made a loss for a second year") if change == 0 else _("It made a loss")
    return _("It returned to profit") if change else _("It made a profit")


def _among_peers(fact: str, rank: float, _: Translator) -> str:
    share = f"{min(max(rank, 1 - rank), 0.99):.0%}"
    if rank >= 0.6:
        return _("{fact}, higher than {share} of peers", fact=fact, share=share)
    if rank <= 0.4:
        return _("{fact}, lower than {share} of peers", fact=fact, share=share)
    return _("{fact}, in line with peers", fact=fact)
