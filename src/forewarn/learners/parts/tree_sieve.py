"""The compiled scorer of small trees, which tests every split and so never waits for a branch.

A row starts with a bit for each leaf, from the left. Each split that sends it right strikes out
the leaves on that split's left, and the first one left standing is the row's.
"""

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.parts.tree_walk import in_lanes

_MOST_LEAVES = 32
_LANES = 128
_ALL = np.uint32(2**_MOST_LEAVES - 1)


def sieve_of(
    roots: Integers, value: Floats, column: Integers, threshold: Floats, left: Integers
) -> tuple[np.ndarray, ...] | None:
    """The tables that `sift` takes, or None if a tree is too large. A leaf leads to itself."""
    shape = len(roots), _MOST_LEAVES
    splits, leaves, spared = np.zeros(shape, int), np.zeros(shape, int), np.zeros(shape, np.uint32)
    counts = np.zeros(len(roots), int)
    if not _list_nodes(roots, left, counts, splits, leaves, spared):
        return None
    return counts, column[splits], threshold[splits], spared, value[leaves].astype(np.float64)


@numba.njit(cache=True, nogil=True)
def _list_nodes(
    roots: Integers,
    left: Integers,
    counts: Integers,
    splits: Integers,
    leaves: Integers,
    spared: Integers,
) -> bool:
    """Fill in each tree's splits and leaves from the left, and what each split spares."""
    above, first_leaf = np.empty(_MOST_LEAVES, np.int64), np.empty(_MOST_LEAVES, np.int64)
    for tree in range(len(roots)):
        node, depth, met, leaf = np.int64(roots[tree]), 0, 0, 0
        while True:
            while left[node] != node:
                if met == _MOST_LEAVES - 1:
                    return False
                splits[tree, met], above[depth], first_leaf[depth] = node, met, leaf
                node, depth, met = np.int64(left[node]), depth + 1, met + 1
            leaves[tree, leaf], leaf = node, leaf + 1
            if not depth:
                break
            depth -= 1
            spared[tree, above[depth]] = ~((1 << leaf) - (1 << first_leaf[depth]))
            node = np.int64(left[splits[tree, above[depth]]]) + 1
        counts[tree] = met
    return True


@numba.njit(cache=True, nogil=True)
def sift(
    X: Floats,
    splits: Integers,
    column: Integers,
    threshold: Floats,
    spared: Integers,
    value: Floats,
) -> Floats:
    """Each row's sum of leaves."""
    totals, standing = np.zeros(len(X)), np.empty(_LANES, np.uint32)
    for first in range(0, len(X), _LANES):
        block, sums = in_lanes(X[first : first + _LANES], _LANES)[0], totals[first : first + _LANES]
        for tree in range(len(splits)):
            standing.fill(_ALL)
            for split in range(splits[tree]):
                at, cut, kept = column[tree, split], threshold[tree, split], spared[tree, split]
                for lane in range(_LANES):
                    standing[lane] &= kept if block[at, lane] > cut else _ALL
            for lane in range(len(sums)):
                leaf: int = trailing_zeros(standing[lane])  # type: ignore[call-arg]
                sums[lane] += value[tree, leaf]
    return totals
