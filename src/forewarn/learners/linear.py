"""Logistic regressions."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from forewarn.errors import InputError
from forewarn.learners.arrays import Floats, Integers, log_losses, logit, sigmoid
from forewarn.learners.base import Learner
from forewarn.learners.parts.linear import Linear
from forewarn.learners.splitting import Splitter

_MOST_STEPS = 100
_MOST_HALVINGS = 30
_TOLERANCE = 1e-9
_DAMPING = 1e-5
_CELLS_IN_CACHE = 1 << 16
_ROWS_WORTH_A_SKETCH = 10_000
_HEALTHY_ROWS_PER_ONE_SKETCHED = 8


@dataclass(kw_only=True, eq=False, repr=False)
class Logit(Learner):
    """A logistic regression whose penalty, as strong as `1 / C`, is `l1_ratio` lasso."""

    C: float = 0.02
    l1_ratio: float = 0.0

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": {"scaling": "minmax", "C": 1.0, "l1_ratio": 1.0}
    }

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Linear:
        if np.isnan(X).any():
            raise InputError("A logit can't use inputs with gaps; any scaling but none fills them.")
        return fit_logit(*self._resample(X, y, splitter), self.C, self.l1_ratio)


@dataclass(kw_only=True, eq=False, repr=False)
class ElasticNet(Logit):
    C: float = 0.1
    l1_ratio: float = 0.5


def fit_logit(
    X: Floats, y: Floats | Integers, C: float, l1_ratio: float = 0.0, weights: Floats | None = None
) -> Linear:
    """Minimise `LogisticRegression`'s objective by proximal Newton steps.

    scikit-learn's one elastic-net solver, SAGA, needs hundreds of passes over the rows on
    correlated ratios. This needs about ten.
    """
    if not (C > 0 and 0 <= l1_ratio <= 1):
        raise InputError(f"C must be above 0 and l1_ratio from 0 to 1, not {C} and {l1_ratio}.")
    weights = np.ones(len(y)) if weights is None else weights
    X = X.astype(np.result_type(X, np.float32), copy=False)
    return Linear(*_Problem(X, y, weights, l1=l1_ratio / C, l2=(1 - l1_ratio) / C).solve())


@dataclass
class _Problem:
    X: Floats
    y: Floats | Integers
    weights: Floats
    l1: float
    l2: float

    def solve(self) -> tuple[Floats, float]:
        starts = [(*start, self._times(start[0]) + start[1]) for start in self._starts()]
        slopes, bias, scores = min(starts, key=lambda start: self._loss(start[2], start[0]))
        loss = self._loss(scores, slopes)
        for _ in range(_MOST_STEPS):
            step, shift = self._newton_step(scores, slopes)
            change = self._times(step) + shift
            for size in 0.5 ** np.arange(_MOST_HALVINGS):
                lower = self._loss(scores + size * change, slopes + size * step)
                if lower <= loss:
                    break
            else:
                break
            slopes, bias, scores = slopes + size * step, bias + size * shift, scores + size * change
            if loss - lower <= _TOLERANCE * loss:
                break
            loss = lower
        return slopes, float(bias)

    def _starts(self) -> Iterator[tuple[Floats, float]]:
        """The base rate; and the answer on rare events and a sample of the other rows.

        That is nearly there, unless the sample has missed an extreme row.
        """
        rate = float(np.average(self.y, weights=self.weights))
        yield np.zeros(self.X.shape[1]), float(logit(rate))
        is_event, stride = self.y > 0, _HEALTHY_ROWS_PER_ONE_SKETCHED
        if len(is_event) >= _ROWS_WORTH_A_SKETCH and is_event.mean() <= 1 / stride:
            rows = np.append(np.flatnonzero(is_event), np.flatnonzero(~is_event)[::stride])
            weights = self.weights[rows] * np.where(is_event[rows], 1, stride)
            yield replace(self, X=self.X[rows], y=self.y[rows], weights=weights).solve()

    def _blocks(self) -> Iterator[tuple[slice, Floats]]:
        """A few rows at a time, so that no copy of them all is ever made."""
        size = max(_CELLS_IN_CACHE // max(self.X.shape[1], 1), 256)
        for start in range(0, len(self.X), size):
            yield slice(start, start + size), self.X[start : start + size]

    def _times(self, slopes: Floats) -> Floats:
        return np.concatenate([block @ slopes for _, block in self._blocks()])

    def _loss(self, scores: Floats, slopes: Floats) -> float:
        penalty = self.l1 * np.abs(slopes).sum() + self.l2 * (slopes @ slopes) / 2
        return float(self.weights @ log_losses(scores, self.y) + penalty)

    def _newton_step(self, scores: Floats, slopes: Floats) -> tuple[Floats, float]:
        """Curvature only steers, so 32 bits serve it; the gradient, in 64, fixes the answer."""
        fitted = sigmoid(scores)
        errors = self.weights * (fitted - self.y)
        curvature = self.weights * np.maximum(fitted * (1 - fitted), 1e-12)
        by_row = np.stack([errors, curvature / curvature.sum()])
        # Centring on this mean takes the unpenalised bias out of the problem.
        pull, mean = np.sum([by_row[:, rows] @ block for rows, block in self._blocks()], axis=0)
        hessian, roots = np.zeros((len(mean),) * 2), np.sqrt(curvature, dtype=np.float32)
        for rows, block in self._blocks():
            centred = (block - mean.astype(block.dtype)).astype(np.float32, copy=False)
            centred *= roots[rows, None]
            hessian += centred.T @ centred
        hessian += np.diag(_DAMPING * hessian.diagonal() + self.l2 + 1e-12)
        gradient = pull - errors.sum() * mean + self.l2 * slopes
        step = _quadratic_minimum(hessian, gradient, slopes, self.l1) - slopes
        return step, float(-errors.sum() / curvature.sum() - mean @ step)


def _quadratic_minimum(hessian: Floats, gradient: Floats, start: Floats, l1: float) -> Floats:
    """A lasso on the Hessian's Cholesky factor: as many rows as inputs, whatever the data's."""
    factor = cholesky(hessian)
    target = factor @ start - solve_triangular(factor, gradient, trans="T")
    if not l1:
        return solve_triangular(factor, target)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        _, path, _ = lasso_path(
            np.asfortranarray(factor),
            target,
            alphas=[l1 / len(target)],
            precompute=False,
            coef_init=start.copy(),
            tol=1e-9,
            check_input=False,
        )
    return path[:, 0]
