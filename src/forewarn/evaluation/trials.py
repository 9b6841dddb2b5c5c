"""The fits of a backtest: which rows each may learn from, and which it forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forewarn.errors import InputError, TooLittleData
from forewarn.forecasting.horizons import FEWEST_EVENTS, checked_horizons, supported_labels
from forewarn.learners.arrays import Flags
from forewarn.learners.splitting import Splitter
from forewarn.notes import Note, warning
from forewarn.panel.grouping import canonical_order, groups
from forewarn.panel.panel import Panel

DEFAULT_FOLDS = 5
_MOST_ORIGINS = 3
_SHARE_KNOWN_AT_FIRST_ORIGIN = 0.4


@dataclass(frozen=True)
class Trial:
    forecast: Flags
    origin: int | None = None
    fold: int | None = None

    def training_panel(self, panel: Panel) -> Panel:
        return panel if self.fold is None else panel.where(~self.forecast)


@dataclass(frozen=True)
class Plan:
    trials: list[Trial]
    notes: tuple[Note, ...] = ()


def plan_trials(
    panel: Panel,
    horizons: Sequence[int] | None,
    origins: Sequence[int] | None = None,
    folds: int | None = None,
    seed: int = 0,
) -> Plan:
    """Out of time on a panel, unless it is too short or `folds` asks otherwise."""
    checked_horizons(panel, horizons)
    if origins and folds:
        raise InputError("Give --origins or --folds, not both.")
    if panel.is_cross_section:
        if origins:
            raise InputError("--origins needs a period column. Use --folds, or --period-column.")
        return Plan(_fold_trials(panel, horizons, folds, seed))
    if folds is None and (origins := origins or _default_origins(panel, horizons)):
        return Plan(_origin_trials(panel, sorted(set(origins))))
    note = warning(
        "The backtest holds out firms, not later years, so it flatters the model: it is no "
        "evidence of how it does in a year that it hasn't seen."
    )
    return Plan(_fold_trials(panel, horizons, folds, seed), (note,))


def _origin_trials(panel: Panel, origins: list[int]) -> list[Trial]:
    first, last = int(panel.years.min()), int(panel.years.max())
    if outside := [origin for origin in origins if not first <= origin <= last]:
        raise InputError(f"Origin {outside[0]} is outside the statements' years, {first}-{last}.")
    return [
        Trial((panel.years >= origin) & (panel.years < following), origin=origin)
        for origin, following in zip(origins, [*origins[1:], last + 1], strict=True)
    ]


def _default_origins(panel: Panel, horizons: Sequence[int] | None) -> list[int]:
    """Evenly spaced, from the first year that knows a fair share of the events."""
    labels, _ = supported_labels(panel, horizons)
    # The longest horizon that leaves both a past to learn from and a future to test on.
    for horizon in sorted(labels, reverse=True):
        event_rows = np.sort(panel.years[labels[horizon] == 1])
        last = int(panel.years[labels[min(labels)] >= 0].max())
        first = int(event_rows[int(_SHARE_KNOWN_AT_FIRST_ORIGIN * len(event_rows))]) + 1
        for origin in range(first, last + 1):
            if (event_rows >= origin).sum() >= FEWEST_EVENTS / 2 and _can_fit(
                panel, origin, horizon
            ):
                return list(range(origin, last + 1, -((origin - last - 1) // _MOST_ORIGINS)))
    return []


def _can_fit(panel: Panel, origin: int, horizon: int) -> bool:
    try:
        supported_labels(panel.as_of(origin), [horizon])
    except TooLittleData:
        return False
    return True


def _fold_trials(
    panel: Panel, horizons: Sequence[int] | None, folds: int | None, seed: int
) -> list[Trial]:
    if folds is not None and folds < 2:
        raise InputError(f"--folds must be at least 2, not {folds}.")
    labels, _ = supported_labels(panel, horizons)
    order = canonical_order(panel)
    y = (labels[min(labels)][order] == 1).astype(int)
    splitter = Splitter(groups(panel)[order])
    trials = []
    for number, fold in enumerate(splitter.grouped_folds(y, folds or DEFAULT_FOLDS, seed)):
        forecast = np.zeros(len(order), dtype=bool)
        forecast[order[fold.held_out]] = True
        trials.append(Trial(forecast, fold=number))
    return trials
