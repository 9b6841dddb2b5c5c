"""Where a PD becomes an alert."""

from dataclasses import dataclass

import numpy as np
lazy from sklearn.metrics import roc_curve

from forewarn.errors import InputError
from forewarn.learners.arrays import Floats, Integers

PROFILES = ("cautious", "balanced", "precise")
_CAUTIOUS_RECALL = 0.9
_PRECISE_RECALL = 0.25


@dataclass(frozen=True)
class AlertPolicy:
    """At most one of these; with none, the threshold with the best F2."""

    profile: str | None = None
    budget: float | None = None
    """The share of firms to alert on."""
    cost_ratio: float | None = None
    """How many false alarms cost as much as one miss."""

    def __post_init__(self) -> None:
        if sum(x is not None for x in (self.profile, self.budget, self.cost_ratio)) > 1:
            raise InputError("Give only one of --profile, --budget and --cost-ratio.")
        if self.profile is not None and self.profile not in PROFILES:
            raise InputError(f"--profile {self.profile} is not one of: {', '.join(PROFILES)}.")
        if self.budget is not None and not 0 < self.budget < 1:
            raise InputError(f"--budget is a share such as 0.05 or 5%, not {self.budget:g}.")
        if self.cost_ratio is not None and not 0 < self.cost_ratio < np.inf:
            raise InputError(f"--cost-ratio must be above 0, not {self.cost_ratio:g}.")

    def threshold(
        self, held_out: Floats, y: Integers, latest: Floats, healthy_weight: float = 1.0
    ) -> float:
        """From the PDs of held-out rows with their outcomes, and those of the latest rows.

        In a matched sample, each healthy row stands for `healthy_weight` firms.
        """
        if self.cost_ratio is not None:
            return 1 / (1 + self.cost_ratio)
        if self.budget is not None and healthy_weight != 1:
            weights = np.where(y == 1, 1, healthy_weight)
            share = 1 - self.budget
            return float(np.quantile(held_out, share, weights=weights, method="inverted_cdf"))
        if self.budget is not None:
            return float(np.quantile(latest if len(latest) else held_out, 1 - self.budget))
        false_rate, recall, cuts = (x[1:] for x in roc_curve(y, held_out, drop_intermediate=False))
        caught, false_alarms = recall * y.sum(), false_rate * (len(y) - y.sum()) * healthy_weight
        precision = caught / (caught + false_alarms)
        g_mean = np.sqrt(recall * (1 - false_rate))
        balanced = recall[g_mean.argmax()]
        merit = {
            None: 5 * caught / (4 * y.sum() + caught + false_alarms),
            "cautious": recall >= max(_CAUTIOUS_RECALL, balanced),
            "balanced": g_mean,
            "precise": precision * (recall >= min(_PRECISE_RECALL, balanced)),
        }[self.profile]
        return float(cuts[merit.argmax()])
