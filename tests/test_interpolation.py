import sys

import numpy as np
import pytest

from forewarn import interpolation


@pytest.fixture(params=["compiled", "plain"])
def interpolate(request, monkeypatch):
    if request.param == "compiled":
        monkeypatch.setattr(interpolation, "_VALUES_WORTH_STARTING_NUMBA", 0)
    else:
        monkeypatch.delitem(sys.modules, "numba", raising=False)
    return interpolation.interpolate


@pytest.mark.parametrize("count", [0, 1, 300])
@pytest.mark.parametrize("points", [2, 29, 64, 67])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_matches_numpy_to_the_bit_with_ties_gaps_and_values_beyond_the_ends(
    interpolate, count, points, dtype
):
    random = np.random.default_rng(0)
    knots = np.sort(random.normal(size=(40, points)).round(1)).astype(dtype)
    levels = random.normal(size=knots.shape).astype(dtype)
    odd = np.tile([np.nan, np.inf, -np.inf], (len(knots), 1))
    pool = np.column_stack([knots, 3 * random.normal(size=knots.shape), odd]).astype(dtype)
    values = np.take_along_axis(pool, random.integers(pool.shape[1], size=(40, count)), axis=1)
    expected = np.array(list(map(np.interp, values, knots, levels, strict=True)), dtype)
    np.testing.assert_array_equal(interpolate(values.T, knots, levels), expected.T, strict=True)


def test_tables_that_do_not_match_the_columns_are_refused(interpolate):
    tables = np.zeros((2, 5))
    with pytest.raises(ValueError, match="one table"):
        interpolate(np.zeros((4, 3)), tables, tables)
