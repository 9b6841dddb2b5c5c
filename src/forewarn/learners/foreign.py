"""A user's own scikit-learn classifier as a learner. It can be scored but not saved."""

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
from sklearn.base import clone

from forewarn.learners.arrays import Floats, Integers, logit
from forewarn.learners.base import Learner
from forewarn.learners.parts.part import Part
from forewarn.learners.splitting import Splitter

# Blocks of rows are scored in threads, for which a user's estimator may not be made.
_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True, eq=False)
class FittedEstimator(Part):
    estimator: Any

    def __call__(self, X: Floats) -> Floats:
        if not len(X):
            return np.empty(0)
        with _ONE_AT_A_TIME:
            if hasattr(self.estimator, "predict_proba"):
                return logit(self.estimator.predict_proba(X)[:, 1], margin=1e-5)
            return np.asarray(self.estimator.decision_function(X), dtype=np.float64)


@dataclass(kw_only=True, eq=False, repr=False)
class Foreign(Learner):
    estimator: Any

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Part:
        estimator = clone(self.estimator)
        settings = estimator.get_params().items()
        unseeded = [name for name, x in settings if name.endswith("random_state") and x is None]
        estimator.set_params(**dict.fromkeys(unseeded, self.random_state))
        return FittedEstimator(estimator.fit(*self._resample(X, y, splitter)))
