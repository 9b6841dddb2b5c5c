"""The shape of every learner: prepare, learn, and reduce to scoring parts."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Literal, Self, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from forewarn.errors import InputError
from forewarn.learners.arrays import Floats, Integers, sigmoid
from forewarn.learners.parts.blend import Chain
from forewarn.learners.parts.part import Part
from forewarn.learners.scaling import fit_scaling
from forewarn.learners.splitting import Splitter
from forewarn.notes import Note
from forewarn.tasks.parallel import one_thread
lazy from forewarn.learners.sampling import resample
lazy from forewarn.learners.screening import fit_screen

Limits = Mapping[str, tuple[float, float]]
Scaling = Literal["normal", "minmax", "minmax-signed", "none"]
Screen = Literal["none", "vif", "factor"]
Sampler = Literal["none", "over", "under", "smote", "up-down", "tomek-smote"]


@dataclass(kw_only=True, eq=False, repr=False)
class Learner(ClassifierMixin, BaseEstimator):
    """A binary scikit-learn classifier that accepts NaN. Its fields are a method's options.

    After `fit`, `scorer_` maps raw inputs to uncalibrated log-odds and `notes_` says what was done.
    A learner that makes out-of-fold scores anyway leaves them in `held_out_scores_` (NaN where a
    row has none), and is then calibrated on those without further fits.
    """

    scaling: Scaling = "normal"
    screen: Screen = "none"
    sampler: Sampler = "none"
    random_state: int = 0

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    limits: ClassVar[Limits] = {}
    """The least and the most that numeric options may be."""

    def fit(self, X: ArrayLike, y: ArrayLike, splitter: Splitter | None = None) -> Self:
        self.check_options()
        inputs, labels = validate_data(self, X, y, dtype=np.float32, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        if (kind := type_of_target(labels, input_name="y")) != "binary":
            raise InputError(f"Only binary classification is supported, and y is {kind}.")
        self.classes_, outcomes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The outcomes hold one class only, so there is nothing to learn.")
        self.notes_: list[Note] = []
        splitter = splitter or Splitter.independent(len(outcomes))
        with one_thread():
            prepare = Chain(self._prepare(inputs))
            if splitter.latest is not None:
                splitter = replace(splitter, latest=prepare(splitter.latest))
            scorer = self._learn(prepare(inputs), outcomes, splitter)
        self.scorer_ = Chain((*prepare.steps, scorer))
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        inputs = self._checked(X)
        return self.scorer_(inputs)

    def predict_proba(self, X: ArrayLike) -> Floats:
        log_odds = self.decision_function(X)
        return np.column_stack([sigmoid(-log_odds), sigmoid(log_odds)])

    def predict(self, X: ArrayLike) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def settled(self) -> Learner | None:
        """After a search: an unfitted learner with the chosen settings, for refits on folds."""
        return None

    def _prepare(self, X: Floats) -> tuple[Part, ...]:
        # Samplers and screens need filled inputs on one scale.
        if self.scaling == self.sampler == self.screen == "none":
            return ()
        rescale = fit_scaling(X, "normal" if self.scaling == "none" else self.scaling)
        if self.screen == "none":
            return (rescale,)
        return rescale, fit_screen(X, rescale(X), self.screen, self.notes_)

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Part:
        """Fit on prepared inputs and outcomes of 0 and 1."""
        raise NotImplementedError

    def _resample(
        self, X: Floats, y: Integers, splitter: Splitter | None = None
    ) -> tuple[Floats, Integers]:
        """For `_learn` to call on the rows that it trains on, after holding any out."""
        if self.sampler == "none":
            return X, y
        return resample(X, y, self.sampler, self.random_state, self.notes_, splitter)

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "scorer_")
        return validate_data(self, X, reset=False, dtype=np.float32, ensure_all_finite="allow-nan")

    def check_options(self) -> None:
        hints, limits = get_type_hints(type(self)), {"random_state": (0, 10**8), **self.limits}
        for name in (field.name for field in fields(self)):
            value, choices = getattr(self, name), get_args(hints[name])
            if get_origin(hints[name]) is Literal and value not in choices:
                raise InputError(f"{name}={value} is not one of: {', '.join(map(str, choices))}.")
            if name in limits:
                _check_range(name, value, int in (hints[name], *choices), *limits[name])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags


def _check_range(name: str, value: Any, is_whole: bool, low: float, high: float) -> None:
    values = np.atleast_1d(value)
    is_number = values.size > 0 and values.dtype.kind in ("iu" if is_whole else "iuf")
    if not (is_number and np.all((values >= low) & (values <= high))):
        allowed = f"of at least {low:g}" if high == np.inf else f"from {low:g} to {high:g}"
        number = "whole number" if is_whole else "number"
        raise InputError(f"{name}={value} is out of range: give a {number} {allowed}.")
