"""A glass box: each of a few indicators adds points by steps that only rise, or only fall."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.base import Learner, Limits, Scaling
from forewarn.learners.boosters import load_booster
from forewarn.learners.parts.blend import Chain
from forewarn.learners.parts.part import Part
from forewarn.learners.parts.preparation import Select
from forewarn.learners.splitting import Splitter
from forewarn.learners.tree_export import LIGHTGBM_ALONE, from_lightgbm

# Bands are narrow in the tails, where distress is.
_CUTS = np.array([1, 2.5, 5, 10, 20, 35, 50, 65, 80, 90, 95, 97.5, 99]) / 100


@dataclass(kw_only=True, eq=False, repr=False)
class Scorecard(Learner):
    """Boosted one-split trees on at most `indicators` inputs, which add up to a table of points.

    `directions` says for each input whether higher is riskier (1), safer (-1) or unknown (0),
    which the training rows then settle.
    """

    scaling: Scaling = "none"
    indicators: int = 12
    rounds: int = 300
    directions: tuple[int, ...] = ()

    limits: ClassVar[Limits] = dict.fromkeys(("indicators", "rounds"), (1, np.inf))

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Part:
        X, y = self._resample(X, y, splitter)
        cuts = [_round_cuts(column) for column in X.T]
        bands = np.column_stack(
            [
                np.where(np.isnan(x), np.nan, np.searchsorted(at, x) + 1)
                for x, at in zip(X.T, cuts, strict=True)
            ]
        )
        directions = self._directions(bands, y)
        gains = self._boosted(bands, y, directions).feature_importance("gain")
        chosen = np.sort(np.argsort(-gains, kind="stable")[: self.indicators])
        trees = from_lightgbm(self._boosted(bands[:, chosen], y, directions[chosen]))
        for node in np.flatnonzero(trees.feature >= 0):
            bounds = [*cuts[chosen[trees.feature[node]]], np.finfo(np.float32).max]
            trees.threshold[node] = bounds[int(min(trees.threshold[node], len(bounds))) - 1]
        return Chain((Select(chosen), trees))

    def _directions(self, bands: Floats, y: Integers) -> Integers:
        present = ~np.isnan(bands)
        means = [np.nansum(bands[y == k], 0) / present[y == k].sum(0).clip(1) for k in (0, 1)]
        observed = np.where(means[1] >= means[0], 1, -1)
        declared = np.array(self.directions if len(self.directions) == len(observed) else 0)
        return np.where(declared != 0, declared, observed)

    def _boosted(self, bands: Floats, y: Integers, directions: Integers) -> Any:
        lightgbm = load_booster("lightgbm")
        settings = {
            "objective": "binary",
            "num_leaves": 2,
            "learning_rate": 0.08,
            "lambda_l2": 10,
            "max_delta_step": 2,
            "feature_fraction": 0.5,
            "min_data_in_leaf": int(np.clip(len(y) // 20, 1, 20)),
            "min_data_in_bin": 1,
            "monotone_constraints": directions.tolist(),
            "seed": self.random_state,
        }
        return lightgbm.train(settings | LIGHTGBM_ALONE, lightgbm.Dataset(bands, y), self.rounds)


def _round_cuts(column: Floats) -> Floats:
    """Quantiles to three significant figures, so that the printed table is the model."""
    present = column[~np.isnan(column)]
    quantiles = np.quantile(present, _CUTS, method="lower") if len(present) else []
    return np.unique(np.array([f"{cut:.3g}" for cut in quantiles], dtype=np.float32))
