"""Random forests and boosted trees."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any, ClassVar

import numpy as np

from forewarn.errors import InputError
from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.base import Learner, Limits, Scaling
from forewarn.learners.boosters import load_booster
from forewarn.learners.parts.trees import Trees
from forewarn.learners.splitting import Splitter
from forewarn.learners.tree_export import from_xgboost
lazy from forewarn.learners.forest_growth import grow_forest


@dataclass(kw_only=True, eq=False, repr=False)
class Forest(Learner):
    """Bagged trees that try `features` inputs at each split (0: the root of their number)."""

    trees: int = 200
    features: int = 0
    depth: int = 20
    leaf_rows: int = 5
    rows_per_tree: int = 15_000
    """The most rows drawn for one tree, which bounds the time on large panels (0: no bound)."""
    smoothing: float = 0.2
    """The base rate's share of the vote. Without it, rows that no tree suspects have log-odds far
    below the rest, and throw calibration off."""

    limits: ClassVar[Limits] = {
        **dict.fromkeys(("trees", "depth", "leaf_rows"), (1, inf)),
        **dict.fromkeys(("features", "rows_per_tree"), (0, inf)),
        "smoothing": (0, 0.9),
    }
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": {
            "scaling": "minmax",
            "trees": 21,
            "features": 26,
            "depth": 21,
            "leaf_rows": 1,
            "rows_per_tree": 0,
            "smoothing": 0.0,
        }
    }

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Trees:
        if np.isnan(X).any():
            raise InputError(
                "A forest can't use inputs with gaps; any scaling but none fills them."
            )
        forest = grow_forest(
            *self._resample(X, y, splitter),
            trees=self.trees,
            features=self.features,
            depth=self.depth,
            leaf_rows=self.leaf_rows,
            rows_per_tree=self.rows_per_tree,
            seed=self.random_state,
        )
        votes = forest.value * np.float32(1 - self.smoothing)
        return replace(forest, value=votes, bias=self.smoothing * float(y.mean()))


@dataclass(kw_only=True, eq=False, repr=False)
class XGBoost(Learner):
    scaling: Scaling = "none"
    trees: int = 250
    depth: int = 4
    rate: float = 0.03
    row_share: float = 0.7
    feature_share: float = 0.3
    leaf_weight: float = 1.0
    l2: float = 10.0

    limits: ClassVar[Limits] = {
        **dict.fromkeys(("trees", "depth"), (1, inf)),
        **dict.fromkeys(("rate", "row_share", "feature_share"), (1e-6, 1)),
        **dict.fromkeys(("leaf_weight", "l2"), (0, inf)),
    }

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Trees:
        xgboost = load_booster("xgboost")
        X, y = self._resample(X, y, splitter)
        settings = {
            "objective": "binary:logistic",
            "max_depth": self.depth,
            "eta": self.rate,
            "subsample": self.row_share,
            "colsample_bytree": self.feature_share,
            "min_child_weight": self.leaf_weight,
            "lambda": self.l2,
            "max_bin": 64,
            "seed": self.random_state,
            "nthread": 1,
        }
        rows = xgboost.QuantileDMatrix(X, y, max_bin=64, nthread=1)
        return from_xgboost(xgboost.train(settings, rows, self.trees))
