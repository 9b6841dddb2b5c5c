"""The members' weights: their prior ones, moved as far as held-out events justify."""

import numpy as np
from scipy.optimize import minimize

from forewarn.learners.arrays import Floats, Integers, log_losses, sigmoid
from forewarn.learners.auto.samples import yearly_log_odds

_PRIOR_SPREAD = 0.12
_EVENTS_TO_TRUST_HALF = 20


def prior_weights(weights: Floats, is_simple: np.ndarray, events: int) -> Floats:
    """With few events, weight moves to the simple members."""
    trust = events / (events + _EVENTS_TO_TRUST_HALF) if is_simple.any() else 1.0
    return trust * weights / weights.sum() + (1 - trust) * is_simple / max(is_simple.sum(), 1)


def weigh(scores: Floats, y: Integers, times: Integers | None, prior: Floats) -> Floats:
    """Non-negative weights that sum to 1, judged within years, with a free slope and level."""
    centred = scores - scores.mean(axis=0)
    start = yearly_log_odds(y.astype(float), times)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        weights, (slope, level) = parameters[:-2], parameters[-2:]
        blend = centred @ weights
        log_odds = start + level + slope * blend
        error, pull = sigmoid(log_odds) - y, (weights - prior) / _PRIOR_SPREAD**2
        value = float(log_losses(log_odds, y).sum() + pull @ (weights - prior) / 2)
        return value, np.array([*(slope * error @ centred + pull), error @ blend, error.sum()])

    bounds = [*[(0, 1)] * len(prior), (0.1, 10), (None, None)]
    found = minimize(loss, [*prior, 1, 0], jac=True, bounds=bounds, method="L-BFGS-B").x[:-2]
    return found / found.sum() if found.any() else prior
