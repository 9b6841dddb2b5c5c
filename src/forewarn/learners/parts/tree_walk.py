"""The compiled walk down trees of any size."""

import numba
import numpy as np

from forewarn.learners.arrays import Floats, Integers

_LANES = 16
_GROUPS_IN_CACHE = 4


@numba.njit(cache=True, nogil=True)
def sum_leaves(
    X: Floats, roots: Integers, value: Floats, column: Integers, threshold: Floats, left: Integers
) -> Floats:
    """Walk several rows down a tree in step, without branches, so that their loads overlap."""
    groups = -(-len(X) // _LANES)
    totals, nodes = np.zeros((groups, _LANES)), np.empty(_LANES, np.uint32)
    for first in range(0, groups, _GROUPS_IN_CACHE):
        block = in_lanes(X[first * _LANES : (first + _GROUPS_IN_CACHE) * _LANES], _LANES)
        for root in roots:
            for group in range(len(block)):
                nodes[:] = root
                moved = 1
                while moved:
                    moved = 0
                    for lane in range(_LANES):
                        node = nodes[lane]
                        right = block[group, column[node], lane] > threshold[node]
                        nodes[lane] = left[node] + np.uint32(right)
                        moved |= int(nodes[lane] ^ node)
                for lane in range(_LANES):
                    totals[first + group, lane] += value[nodes[lane]]
    return totals.ravel()[: len(X)]


@numba.njit(cache=True, nogil=True)
def in_lanes(X: Floats, lanes: int) -> Floats:
    """`(groups, 2 x inputs, lanes)`, with each input's gaps as -inf and then as +inf."""
    block = np.zeros((-(-len(X) // lanes), 2 * max(X.shape[1], 1), lanes), np.float32)
    for row in range(len(X)):
        group, lane = divmod(row, lanes)
        for at, x in enumerate(X[row]):
            block[group, 2 * at, lane] = -np.inf if np.isnan(x) else x
            block[group, 2 * at + 1, lane] = np.inf if np.isnan(x) else x
    return block
