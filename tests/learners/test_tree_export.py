from dataclasses import replace

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.ensemble import RandomForestClassifier

from forewarn.learners.arrays import sigmoid
from forewarn.learners.tree_export import from_lightgbm, from_sklearn, from_xgboost


@pytest.fixture(scope="module")
def data():
    """Tied values, so that rows fall on thresholds, and gaps that training never saw."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 5)).round(1).astype(np.float32)
    y = (X[:, 0] * X[:, 1] + X[:, 4] + rng.normal(size=900) > 1).astype(int)
    X[:, :2][rng.random((900, 2)) < 0.2] = np.nan
    X[600::7, 4] = np.nan
    return X[:600], y[:600], X[600:]


def test_trees_match_scikit_learn(data):
    X, y, new = data
    forest = RandomForestClassifier(20, random_state=0).fit(X, y)
    ours = sigmoid(from_sklearn(forest.estimators_)(new))
    np.testing.assert_allclose(ours, forest.predict_proba(new)[:, 1], atol=1.1e-4)


def test_trees_match_xgboost(data):
    X, y, new = data
    booster = xgboost.train(
        {"objective": "binary:logistic", "nthread": 1}, xgboost.DMatrix(X, y), 30
    )
    theirs = booster.predict(xgboost.DMatrix(new), output_margin=True)
    np.testing.assert_allclose(from_xgboost(booster)(new), theirs, atol=1e-5)


def test_trees_match_lightgbm(data):
    X, y, new = data
    settings = {"objective": "binary", "verbose": -1, "num_threads": 1}
    booster = lightgbm.train(settings, lightgbm.Dataset(X, y), 30)
    theirs = booster.predict(new, raw_score=True)
    np.testing.assert_allclose(from_lightgbm(booster)(new), theirs, atol=1e-5)


def test_nodes_that_loop_or_point_outside_are_refused(data):
    trees = from_sklearn(RandomForestClassifier(1, random_state=0).fit(*data[:2]).estimators_)
    for left in (0, 10**6):
        with pytest.raises(ValueError, match="don't form trees"):
            replace(trees, left=np.full_like(trees.left, left))


def test_a_row_gets_the_same_score_wherever_it_falls_in_a_batch(data):
    trees = from_sklearn(RandomForestClassifier(3, random_state=0).fit(*data[:2]).estimators_)
    whole = trees(data[2])
    for rows in (slice(0), slice(7, 8), slice(3, 20), slice(1, 66)):
        np.testing.assert_array_equal(trees(data[2][rows]), whole[rows])
