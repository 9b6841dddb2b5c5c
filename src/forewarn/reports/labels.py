"""What the product's codes are called on a page."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from forewarn.indicators.catalogue import CATALOGUE, CLASSIC_SCORES, Indicator
from forewarn.reading.items import ITEMS
from forewarn.reports.translation import Translator, phrase
lazy from forewarn.forecasting.explanations.players import Player

STATUSES = {
    "triggered": phrase("Triggered"),
    "forecast": phrase("Has a forecast"),
    "screened": phrase("Screened"),
    "event": phrase("In distress"),
    "insufficient": phrase("Too little data"),
    "stale": phrase("No recent statement"),
    "absent": phrase("Not in the data"),
}
MOVES = {
    "new": phrase("New"),
    "cleared": phrase("Cleared"),
    "entered": phrase("Entered the list"),
    "exited": phrase("Left the list"),
    "worse": phrase("Worse"),
    "better": phrase("Better"),
    "added": phrase("Newly scored"),
    "dropped": phrase("No longer scored"),
    "same": phrase("Unchanged"),
}
CAUSES = {"firm": phrase("The firm"), "model": phrase("The model")}
FLAGS = {
    "late": phrase("Late"),
    "thin": phrase("Thin data"),
    "unusual": phrase("Unusual"),
    "suspect": phrase("Beneish flag"),
    "undecidable": phrase("Rule undecided"),
    "test_only": phrase("Test only"),
    "negative_equity": phrase("Negative equity"),
    "loss": phrase("Loss"),
    "two_losses": phrase("Two losses in a row"),
    "operations_burn_cash": phrase("Operations burn cash"),
    "short_of_current_assets": phrase("Current ratio under 1"),
    "interest_not_covered": phrase("Interest not covered"),
    "revenue_fell_a_fifth": phrase("Revenue fell a fifth"),
    "market_value_halved": phrase("Market value halved"),
}
GROUPS = {
    "all": phrase("All firms"),
    "loss-making": phrase("Loss-making firms"),
    "profitable": phrase("Profitable firms"),
    "small": phrase("Small firms"),
    "medium": phrase("Medium firms"),
    "large": phrase("Large firms"),
}
ROLES = {
    "firm": phrase("Firm"),
    "period": phrase("Period"),
    "item": phrase("Statement item"),
    "own": phrase("Your own indicator"),
    "fact": phrase("For display"),
    "label": phrase("Outcome"),
    "ignored": phrase("Not used"),
}
OUTCOME_SOURCES = {
    "events": phrase("A list of events"),
    "rule": phrase("A rule on the statements"),
    "label": phrase("A label column"),
}
LIGHTS = {"green": phrase("Green"), "amber": phrase("Amber"), "red": phrase("Red")}


def label(names: Mapping[str, str], code: Any, _: Translator) -> Any:
    """A code that isn't among `names`, such as an industry, is its own label."""
    return _(names[code]) if code in names else code


def flag_label(code: str, _: Translator) -> str:
    """A flag may also be a classic score that is in its zone of distress."""
    if code in CLASSIC_SCORES:
        return _("{score} warns", score=_.name(CLASSIC_SCORES[code]))
    return label(FLAGS, code, _)


def pd_label(horizon: int, _: Translator) -> str:
    return _("{years}-year PD", years=horizon) if horizon else _("PD")


def pd_labels(columns: Iterable[str], _: Translator) -> dict[str, str]:
    """Of those among a table's columns that hold PDs."""
    found = filter(None, (re.fullmatch(r"pd(?:_(\d+)y)?", column) for column in columns))
    return {match[0]: pd_label(int(match[1] or 0), _) for match in found}


def indicator_named(name: str, own: bool = False) -> Indicator:
    return Indicator.own(name) if own or name not in CATALOGUE else CATALOGUE[name]


def item_label(name: str, _: Translator) -> str:
    return _.name(ITEMS[name] if name in ITEMS else indicator_named(name))


def method_label(method: str, _: Translator) -> str:
    """A baseline that is one indicator goes by that indicator's name."""
    indicator = CATALOGUE.get(method.replace("-", "_"))
    return _.name(indicator) if indicator else method


def player_label(player: Player, _: Translator) -> str:
    return _.name(player.indicator) + (f" (t−{player.ago})" if player.ago else "")


def firm_label(keys: Mapping[str, Any], _: Translator) -> str:
    return keys.get("name") or keys.get("firm") or _("Row {row}", row=keys["row"])
