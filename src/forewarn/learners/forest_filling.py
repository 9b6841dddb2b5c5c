"""Fill gaps by random forest, as the Stacking-Bagging-Vote paper does."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from forewarn.learners.arrays import Floats


@dataclass(kw_only=True, eq=False, repr=False)
class ForestFiller(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Forecast each gap from the row's other inputs, in `rounds` passes over the columns.

    The forests learn from at most `rows` of the rows given to `fit`, and never from outcomes.
    A column that had no gap there gets its median.
    """

    trees: int = 10
    rounds: int = 2
    rows: int = 2_000
    random_state: int = 0

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        inputs = validate_data(self, X, ensure_all_finite="allow-nan")
        drawn = np.random.default_rng(self.random_state).permutation(len(inputs))[: self.rows]
        forest = RandomForestRegressor(
            self.trees, max_features="sqrt", min_samples_leaf=3, random_state=self.random_state
        )
        self.imputer_ = IterativeImputer(
            forest,
            max_iter=self.rounds,
            initial_strategy="median",
            skip_complete=True,
            keep_empty_features=True,
        )
        # Forests never settle to a fixed point, so the number of rounds is the stopping rule.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.imputer_.fit(inputs[drawn])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        # The imputer writes to what it is given.
        inputs = validate_data(self, X, reset=False, ensure_all_finite="allow-nan", copy=True)
        return self.imputer_.transform(inputs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
