"""Names for the arrays that learners exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def sigmoid(log_odds: Floats) -> Floats:
    """SciPy's `expit`, without the third of a second that importing it adds to scoring."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-np.asarray(log_odds, dtype=np.float64)))


def log_losses(log_odds: Floats, y: Floats | Integers) -> Floats:
    """Each row's cross-entropy. `np.logaddexp` is not vectorised, and takes thrice as long."""
    return np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds))) - y * log_odds


def logit(probability: Floats | np.floating[Any] | float, margin: float = 1e-9) -> Floats:
    """Log-odds of a probability that is first kept `margin` away from 0 and 1."""
    kept = np.clip(np.asarray(probability, dtype=np.float64), margin, 1 - margin)
    return np.log(kept) - np.log1p(-kept)
