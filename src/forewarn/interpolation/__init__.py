"""`np.interp` for hundreds of tables at once."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

lazy from forewarn.interpolation.compiled import interpolate_columns

_VALUES_WORTH_STARTING_NUMBA = 2_000_000

Array = NDArray[Any]


def interpolate(values: Array, knots: Array, levels: Array) -> Array:
    """Each column of `values` through the same line of `knots` and `levels`, in its own precision.

    The compiled form gives the same bits far sooner, but Numba takes half a second to start.
    """
    values = values.astype(np.result_type(values, np.float32), copy=False)
    # The compiled form checks no bounds, so a damaged model file must not reach it.
    if not (knots.shape == levels.shape and len(knots) == values.shape[1] and knots.shape[1]):
        raise ValueError("each column needs one table")
    if values.size >= _VALUES_WORTH_STARTING_NUMBA or "numba" in sys.modules:
        tables = (np.array(x, np.float64, order="C") for x in (knots, levels))
        return interpolate_columns(np.require(values, requirements=["C", "W"]), *tables)
    results = np.empty(values.shape, values.dtype)
    for column, given in enumerate(zip(values.T, knots, levels, strict=True)):
        results[:, column] = np.interp(*given)
    return results
