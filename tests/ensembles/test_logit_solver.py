import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from forewarn.errors import InputError
from forewarn.learners import linear
from forewarn.learners.linear import Logit, fit_logit


def correlated(rows, inputs):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 1)) + 0.5 * random.normal(size=(rows, inputs))
    return X, (random.random(rows) < expit(2 * X[:, 0] - X[:, 1] - 3)).astype(int)


@pytest.mark.parametrize("l1_ratio", [0.0, 0.5, 1.0])
def test_matches_scikit_learns_saga_run_to_convergence(l1_ratio):
    X, y = correlated(400, 8)
    weights = np.random.default_rng(1).integers(1, 4, len(y)).astype(float)
    theirs = LogisticRegression(C=0.1, l1_ratio=l1_ratio, solver="saga", tol=1e-10, max_iter=9999)
    theirs.fit(X, y, sample_weight=weights)
    ours = fit_logit(X, y, 0.1, l1_ratio, weights)
    np.testing.assert_allclose(ours.weights, theirs.coef_[0], atol=1e-5)
    np.testing.assert_array_equal(ours.weights == 0, theirs.coef_[0] == 0)
    assert ours.bias == pytest.approx(theirs.intercept_[0], abs=1e-5)


@pytest.mark.parametrize("rows", [30, 3000])
def test_the_lasso_is_optimal_despite_twin_constant_and_squashed_columns(rows):
    X, y = correlated(rows, 40)
    X[:, 2], X[:, 3], X[:, 4] = X[:, 0], 7.0, 0.9 + X[:, 4] / 1e4
    fitted = fit_logit(X, y, C=1.0, l1_ratio=1.0)
    gradient = (expit(fitted(X)) - y) @ X
    active = fitted.weights != 0
    np.testing.assert_allclose(gradient[active], -np.sign(fitted.weights[active]), atol=2e-3)
    assert np.abs(gradient).max() <= 1 + 2e-3


def test_separable_classes_give_finite_weights():
    X = np.arange(20.0)[:, None]
    scores = fit_logit(X, (X[:, 0] > 14).astype(int), C=1e12)(X)
    assert np.isfinite(scores).all()
    assert scores[14] < 0 < scores[15]


@pytest.mark.parametrize("options", [{"C": 0}, {"l1_ratio": 2}, {"scaling": "none"}])
def test_unusable_options_are_named(options):
    X, y = correlated(100, 3)
    X[0, 0] = np.nan
    with pytest.raises(InputError, match=next(iter(options))):
        Logit(**options).fit(X, y)


@pytest.mark.parametrize("extreme", [1, 1e4, 1e8])
def test_a_large_logit_reaches_the_optimum_though_its_sketch_misses_an_extreme_row(extreme):
    random = np.random.default_rng(2)
    X = random.normal(size=(12_000, 4))
    y = (random.logistic(size=len(X)) < X[:, 0] + X[:, 1] - 4).astype(int)
    X[np.flatnonzero(y == 0)[1], 0] = extreme
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linear, "_ROWS_WORTH_A_SKETCH", np.inf)
        cold = fit_logit(X, y, 1.0)
    np.testing.assert_allclose(fit_logit(X, y, 1.0).weights, cold.weights, atol=1e-4)
