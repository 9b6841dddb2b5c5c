import numpy as np
from sklearn.utils.estimator_checks import check_estimator

from forewarn.learners.forest_filling import ForestFiller


def test_gaps_in_new_rows_are_forecast_from_related_columns():
    random = np.random.default_rng(0)
    truth = random.normal(size=(600, 1)) + 0.1 * random.normal(size=(600, 4))
    gaps = random.random(truth.shape) < 0.1
    X = np.where(gaps, np.nan, truth)
    filler = ForestFiller().fit(X[:400])
    filled = filler.transform(X[400:])
    errors = filled - truth[400:]
    assert np.sqrt(np.mean(errors[gaps[400:]] ** 2)) < 0.35
    assert not errors[~gaps[400:]].any()
    np.testing.assert_array_equal(filler.transform(X[400:420]), filled[:20])


def test_an_empty_column_stays_a_column():
    X = np.random.default_rng(0).normal(size=(30, 3))
    X[:, 1] = np.nan
    filled = ForestFiller(trees=2).fit_transform(X)
    assert filled.shape == (30, 3)
    assert np.isfinite(filled).all()


def test_scikit_learn_checks():
    check_estimator(ForestFiller(trees=2, rounds=1), on_skip=None)


def test_one_read_only_column_gets_its_median():
    column = np.array([[1.0], [np.nan], [2.0], [9.0]], np.float32)
    column.flags.writeable = False
    assert ForestFiller().fit_transform(column).ravel().tolist() == [1, 2, 2, 9]
