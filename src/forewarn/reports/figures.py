"""Numbers as people read them. A missing one is a dash, and a minus is a true minus sign."""

import math
import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

MISSING = "–"
_ABOVE_ZERO = re.compile("[1-9]")


def _or_missing(shown: Callable[..., str]) -> Callable[..., str]:
    @wraps(shown)
    def checked(value: float | None, *rest: Any, **options: Any) -> str:
        if value is None or math.isnan(value):
            return MISSING
        text = shown(value, *rest, **options)
        return text.replace("-", "−") if _ABOVE_ZERO.search(text) else text.lstrip("+-")

    return checked


@_or_missing
def number(value: float, decimals: int = 3) -> str:
    return f"{value:,.{decimals}f}"


@_or_missing
def signed(value: float, decimals: int = 3) -> str:
    return f"{value:+,.{decimals}f}"


@_or_missing
def count(value: float) -> str:
    return f"{value:,.0f}"


@_or_missing
def percent(value: float, decimals: int | None = None) -> str:
    """By default with a decimal only under 10%."""
    return f"{value:,.{int(0 < abs(value) < 0.0995) if decimals is None else decimals}%}"


@_or_missing
def probability(value: float) -> str:
    """Never rounded to nothing or to certainty."""
    if 0 < value < 0.00005:
        return "<0.01%"
    return ">99.9%" if 0.9995 <= value < 1 else f"{value:.{2 if value < 0.00995 else 1}%}"


@_or_missing
def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


@_or_missing
def plain(value: float) -> str:
    """Three significant digits, or the whole number."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{round(value, 4):.3g}"


@_or_missing
def amount(value: float, lang: str = "en") -> str:
    units = {"en": ((1e9, "bn"), (1e6, "m"), (1e3, "k")), "zh": ((1e8, "亿"), (1e4, "万"))}[lang]
    size, unit = next((pair for pair in units if abs(value) >= pair[0]), (1, ""))
    return plain(value / size) + unit


def reported(value: float | None, lang: str = "en") -> str:
    """A statement's amount. A small one is likely in millions, where 42k would mislead."""
    return amount(value, lang) if value and abs(value) >= 1e6 else plain(value)


def interval(low: float | None, high: float | None, shown: Callable[..., str] = number) -> str:
    return "" if low is None or high is None else f"[{shown(low)}, {shown(high)}]"


def span(years: Iterable[int]) -> str:
    first, *others = sorted(set(years))
    return f"{first}–{others[-1]}" if others else str(first)
