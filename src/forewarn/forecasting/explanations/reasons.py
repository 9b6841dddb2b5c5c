"""The few things that an analyst should be told, with near-duplicate indicators as one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forewarn.forecasting.explanations.players import Figures, Player
from forewarn.indicators.catalogue import CATALOGUE, Indicator
from forewarn.learners.arrays import Floats, Integers

NO_THEME = -1
_NEGLIGIBLE = 0.005
# "It made a loss" is true of every firm at the top of the list; how large a loss is news.
_MEASURES = {CATALOGUE["loss"]: CATALOGUE["roa"]}


@dataclass(frozen=True)
class Reason:
    """A figure is None where it is unknown. Ratios are fractions, and +/-1000 means unbounded."""

    indicator: Indicator
    """Of the near-duplicates, the one that pushed hardest this way or, for a flag, the ratio that
    it tests. The figures are its latest."""
    contribution: float
    """Log-odds, of all the near-duplicates in all periods. Above 0 raises the PD."""
    value: float | None
    median: float | None
    rank: float | None
    """The share of peers with a lower value."""
    change: float | None
    """The value less that of a year earlier."""
    category: str | None = None
    """In place of the figures, where the indicator is a text column."""
    also: tuple[Indicator, ...] = ()
    """The other near-duplicates that pushed the same way."""


def reasons_of(
    players: Sequence[Player],
    themes: Integers,
    contributions: Floats,
    figures: Figures,
    count: int,
    direction: int,
) -> list[list[Reason]]:
    """Players with one number in `themes` make one reason; those with `NO_THEME` make none."""
    indicators = [player.indicator for player in players if not player.ago]
    latest = [position for position, player in enumerate(players) if not player.ago]
    number = {indicator: position for position, indicator in enumerate(indicators)}
    measures = {number[x]: number[y] for x, y in _MEASURES.items() if {x, y} <= number.keys()}
    by_indicator = contributions @ np.eye(len(latest))[[number[x.indicator] for x in players]]
    membership = themes[latest, None] == np.setdiff1d(themes, NO_THEME)
    members = [np.flatnonzero(column).tolist() for column in membership.T]
    totals = by_indicator @ membership
    strengths = totals * direction if direction else np.abs(totals)
    strongest = np.argsort(-strengths, axis=1, kind="stable")[:, :count]

    def reason(row: int, theme: int) -> Reason:
        pushes = by_indicator[row] * np.sign(totals[row, theme])
        lead, *others = sorted(members[theme], key=lambda member: -pushes[member])
        if (measure := measures.get(lead)) is not None:
            lead, others = measure, [lead, *(other for other in others if other != measure)]
        cell = row, latest[lead]
        numbers = (
            x[cell] for x in (figures.values, figures.medians, figures.ranks, figures.changes)
        )
        value, median, rank, change = (None if np.isnan(x) else float(x) for x in numbers)
        texts = figures.categories.get(latest[lead])
        also = tuple(indicators[other] for other in others if pushes[other] > _NEGLIGIBLE)
        total, category = float(totals[row, theme]), texts[row] if texts else None
        return Reason(indicators[lead], total, value, median, rank, change, category, also)

    return [
        [reason(row, theme) for theme in order if strengths[row, theme] > _NEGLIGIBLE]
        for row, order in enumerate(strongest.tolist())
    ]
