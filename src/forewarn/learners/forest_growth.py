"""Growing a random forest on binned inputs.

scikit-learn sorts the rows at every node, and the boosting libraries' forests count every input
there. This counts only the inputs that the node may split on.
"""

import math

import numba
import numpy as np
from numpy.typing import NDArray

from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.parts.trees import LEAF, Trees

_BINS = 64
_ROWS_FOR_EDGES = 4_000

Codes = NDArray[np.uint8]


def grow_forest(
    X: Floats,
    y: Integers,
    *,
    trees: int,
    features: int,
    depth: int,
    leaf_rows: int,
    rows_per_tree: int,
    seed: int,
) -> Trees:
    """The settings are those of `Forest`. `X` has no gaps."""
    random = np.random.default_rng(seed)
    edges = _edges(X[random.permutation(len(y))[:_ROWS_FOR_EDGES]])
    codes = _binned(np.ascontiguousarray(X, np.float32), edges)
    drawn = min(rows_per_tree or len(y), len(y))
    tries = min(features, X.shape[1]) or math.isqrt(X.shape[1])
    limits = tries, depth, leaf_rows
    counts = np.arange(drawn + 1, dtype=np.float64)
    x_log_x = counts * np.log(counts.clip(1))
    outcomes = y.astype(np.uint8)
    grown = [
        _grow(codes, outcomes, random.integers(len(y), size=drawn), limits, x_log_x, random)
        for _ in range(trees)
    ]
    sizes = [len(tree) for tree in grown]
    roots = np.cumsum([0, *sizes[:-1]])
    feature, edge, left, events, start, end, _ = np.concatenate(grown).T
    leaf = feature == LEAF
    return Trees(
        roots=roots.astype(np.int32),
        feature=feature.astype(np.int32),
        threshold=np.where(leaf, 0, edges[feature, edge]),
        left=np.where(leaf, -1, left + np.repeat(roots, sizes)).astype(np.int32),
        missing_goes_right=np.zeros(len(leaf), dtype=bool),
        value=(leaf * events / (end - start) / trees).astype(np.float32),
        space="probability",
    )


def _edges(X: Floats) -> Floats:
    """`(inputs, bins - 1)`: each lies halfway between two neighbouring values."""
    ordered = np.sort(X.T.astype(np.float32, order="C"), axis=1)
    above = (np.arange(1, _BINS) * len(X) // _BINS).clip(1)
    return np.ascontiguousarray(ordered[:, above - 1] / 2 + ordered[:, above] / 2)


@numba.njit(cache=True, nogil=True)
def _binned(X: Floats, edges: Floats) -> Codes:
    """`(inputs, rows)`: how many edges lie below each value."""
    codes = np.empty((X.shape[1], len(X)), np.uint8)
    for row in range(len(X)):
        for column in range(X.shape[1]):
            below, step = 0, _BINS // 2
            while step:
                below += step * (edges[column, below + step - 1] < X[row, column])
                step //= 2
            codes[column, row] = below
    return codes


_FEATURE, _EDGE, _LEFT, _EVENTS, _START, _END, _DEPTH = range(7)


@numba.njit(cache=True, nogil=True)
def _grow(
    codes: Codes,
    y: Codes,
    rows: Integers,
    limits: tuple[int, int, int],
    x_log_x: Floats,
    random: np.random.Generator,
) -> Integers:
    """One tree, breadth first, as a row for each node. A node owns `rows[start:end]`."""
    tries, depth, leaf_rows = limits
    nodes = np.zeros((2 * (len(rows) // leaf_rows) + 1, 7), np.int64)
    nodes[0, _END] = len(rows)
    features, counts = np.arange(len(codes)), np.empty((_BINS, 2), np.int64)
    at, used = 0, 1
    while at < used:
        node = nodes[at]
        at += 1
        own = rows[node[_START] : node[_END]]
        node[_FEATURE] = LEAF
        for row in own:
            node[_EVENTS] += y[row]
        if node[_DEPTH] >= depth or len(own) < 2 * leaf_rows or node[_EVENTS] in (0, len(own)):
            continue
        lowest = np.inf
        for attempt in range(len(features)):
            # Where none of the inputs drawn can split the node, the others get their turn.
            if attempt >= tries and node[_FEATURE] != LEAF:
                break
            pick = attempt + int(random.random() * (len(features) - attempt))
            features[attempt], features[pick] = features[pick], features[attempt]
            column = codes[features[attempt]]
            counts[:] = 0
            for row in own:
                counts[column[row], y[row]] += 1
            entropy, edge = _best_edge(counts, len(own), node[_EVENTS], leaf_rows, x_log_x)
            if entropy < lowest:
                lowest, node[_FEATURE], node[_EDGE] = entropy, features[attempt], edge
        if node[_FEATURE] != LEAF:
            middle = node[_START] + _partition(own, codes[node[_FEATURE]], node[_EDGE])
            nodes[used, _START], nodes[used, _END] = node[_START], middle
            nodes[used + 1, _START], nodes[used + 1, _END] = middle, node[_END]
            nodes[used, _DEPTH] = nodes[used + 1, _DEPTH] = node[_DEPTH] + 1
            node[_LEFT] = used
            used += 2
    return nodes[:used].copy()


@numba.njit(cache=True)
def _best_edge(
    counts: Integers, rows: int, events: int, leaf_rows: int, x_log_x: Floats
) -> tuple[float, int]:
    """The least entropy that a split leaves, and its edge, midway across any empty bins."""
    lowest, best = np.inf, 0
    rows_left = events_left = previous = 0
    for code in range(_BINS):
        size = counts[code, 0] + counts[code, 1]
        if size == 0:
            continue
        if leaf_rows <= rows_left <= rows - leaf_rows:
            entropy = 0.0
            for total, ones in ((rows_left, events_left), (rows - rows_left, events - events_left)):
                entropy += x_log_x[total] - x_log_x[ones] - x_log_x[total - ones]
            if entropy < lowest:
                lowest, best = entropy, (previous + code - 1) // 2
        rows_left, events_left, previous = rows_left + size, events_left + counts[code, 1], code
    return lowest, best


@numba.njit(cache=True)
def _partition(rows: Integers, column: Codes, edge: int) -> int:
    """Move the rows at or below `edge` to the front, and count them."""
    front = 0
    for at in range(len(rows)):
        row = rows[at]
        rows[at], rows[front] = rows[front], row
        front += column[row] <= edge
    return front
