"""`np.interp` for hundreds of tables at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_VALUES_WORTH_A_CALL = 32

Array = NDArray[Any]


def interpolate(values: Array, knots: Array, levels: Array, dtype: type = np.float64) -> Array:
    """Each line of `values` through the same line of `knots` and `levels`."""
    results: Array = np.empty_like(values, dtype)
    if values.shape[1] < _VALUES_WORTH_A_CALL:
        results[:] = _in_one_pass(values, knots, levels)
    else:
        for line, given in enumerate(zip(values, knots, levels, strict=True)):
            results[line] = np.interp(*given)
    return results


def _in_one_pass(values: Array, knots: Array, levels: Array) -> Array:
    """The same arithmetic. For one firm, a call for each table would take ten times as long."""
    lines, points = knots.shape
    reached = (knots[:, None, :] <= values[:, :, None]).sum(axis=2)
    firsts = points * np.arange(lines)[:, None]
    below, above = firsts + np.maximum(reached - 1, 0), firsts + np.minimum(reached, points - 1)
    left, right, low, high = (
        table.take(side).astype(np.float64) for table in (knots, levels) for side in (below, above)
    )
    with np.errstate(all="ignore"):
        between = (high - low) / (right - left) * (values - left) + low
    return np.where((below == above) & ~np.isnan(values), low, between)
