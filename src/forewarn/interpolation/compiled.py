"""`np.interp`'s arithmetic, after a search with no branch for the processor to guess wrong."""

import numba
import numpy as np

from forewarn.interpolation import Array

_ROWS_IN_CACHE = 128


@numba.njit(cache=True, nogil=True, error_model="numpy")
def interpolate_columns(values: Array, knots: Array, levels: Array) -> Array:
    results, points = np.empty_like(values), knots.shape[1]
    own, below = np.empty(_ROWS_IN_CACHE), np.empty(_ROWS_IN_CACHE, np.uint64)
    for first in range(0, len(values), _ROWS_IN_CACHE):
        given, found = (values[first : first + _ROWS_IN_CACHE], results[first:])
        for column in range(values.shape[1]):
            at, level = knots[column], levels[column]
            for row in range(len(given)):
                own[row], below[row] = given[row, column], 0
            # Each row's search for the last knot not above it takes one step at a time.
            span = points
            while span > 1:
                half = np.uint64(span // 2)
                for row in range(len(given)):
                    below[row] += half * np.uint64(at[below[row] + half] <= own[row])
                span -= span // 2
            for row in range(len(given)):
                x, left = own[row], below[row]
                right = min(left + np.uint64(1), np.uint64(points - 1))
                slope = (level[right] - level[left]) / (at[right] - at[left])
                is_flat = (x <= at[left]) | (left == right)
                found[row, column] = (
                    level[left] if is_flat else slope * (x - at[left]) + level[left]
                )
    return results
