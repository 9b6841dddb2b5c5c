"""Fit the rising line that turns a learner's scores into log-odds of distress."""

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from forewarn.learners.arrays import Floats, Integers, log_losses, logit, sigmoid
from forewarn.learners.parts.linear import Calibrator

FEWEST_FOR_A_SLOPE = 30
_HALF_LIVES = (2, 3, 5, 10, np.inf)
_SLOPES = (0.01, 100.0)
_EVENTS_FOR_A_LEVEL = 50


def fit_calibrator(scores: Floats, y: Integers, years: Integers | None = None) -> Calibrator:
    """The slope by maximum likelihood; the level so that PDs add up to the recent events."""
    slope = _slope(scores, y)
    return _shifted(scores, y, slope, np.ones(len(y)) if years is None else _recency(y, years))


def _slope(scores: Floats, y: Integers) -> float:
    events, weights = int(y.sum()), np.ones(len(y))
    if min(events, len(y) - events) < FEWEST_FOR_A_SLOPE:
        return 1.0
    # Platt's targets, which keep the slope finite when the scores separate the classes.
    targets = np.where(y == 1, (events + 1) / (events + 2), 1 / (len(y) - events + 2))

    def loss(log_slope: float) -> float:
        log_odds = _shifted(scores, y, np.exp(log_slope), weights)(scores)
        return float(log_losses(log_odds, targets).sum())

    best = minimize_scalar(loss, bounds=np.log(_SLOPES), method="bounded", options={"xatol": 1e-3})
    return float(np.exp(best.x))


def _recency(y: Integers, years: Integers) -> Floats:
    """Rates of distress drift, so old years fade, as fast as leaves enough events to count."""
    for half_life in _HALF_LIVES:
        weights = 0.5 ** ((years.max() - years) / half_life)
        if (weights @ y) ** 2 >= _EVENTS_FOR_A_LEVEL * (weights**2 @ y):
            break
    return weights


def _shifted(scores: Floats, y: Integers, slope: float, weights: Floats) -> Calibrator:
    stretched, rate = slope * scores, float(np.average(y, weights=weights))

    def excess(shift: float) -> float:
        """In logs it is almost a straight line, whose root takes few tries."""
        return float(np.log(weights @ sigmoid(stretched + shift) / (rate * weights.sum())))

    lowest, highest = logit(rate) - stretched.max() - 1, logit(rate) - stretched.min() + 1
    return Calibrator(slope, float(brentq(excess, lowest, highest)))
