import numpy as np
import pytest

from forewarn.interpolation import interpolate


@pytest.mark.parametrize("count", [0, 1, 31, 200])
@pytest.mark.parametrize("points", [2, 67])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_matches_numpy_to_the_bit_with_ties_gaps_and_values_beyond_the_ends(count, points, dtype):
    random = np.random.default_rng(0)
    knots = np.sort(random.normal(size=(40, points)).round(1)).astype(dtype)
    levels = random.normal(size=knots.shape).astype(dtype)
    odd = np.tile([np.nan, np.inf, -np.inf], (len(knots), 1))
    pool = np.column_stack([knots, 3 * random.normal(size=knots.shape), odd]).astype(dtype)
    values = np.take_along_axis(pool, random.integers(pool.shape[1], size=(40, count)), axis=1)
    expected = list(map(np.interp, values, knots, levels))
    np.testing.assert_array_equal(interpolate(values, knots, levels), expected)
