"""Neural networks, scored with NumPy alone.

The arithmetic is written against the array API, so the engine differentiates these very classes
when JAX arrays stand in their fields.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import singledispatch
from operator import add
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from forewarn.learners.arrays import Floats
from forewarn.learners.parts.part import Part, in_blocks

Array = Any
"""NumPy's or JAX's."""
Activation = Literal["linear", "relu", "tanh", "sigmoid"]
Dropout = Callable[[Array], Array]

_ROWS_AT_ONCE = 2048
_NEVER_CHOSEN = -1e9
_WRITE, _CANDIDATE, _SHOW = 0, 2, 3


def keep_all(values: Array) -> Array:
    return values


def activate(name: Activation, values: Array) -> Array:
    xp = values.__array_namespace__()
    if name == "relu":
        return xp.where(values > 0, values, 0.0)
    if name == "sigmoid":
        # Through tanh it can't overflow, and XLA runs it faster than through exp.
        return 0.5 * xp.tanh(0.5 * values) + 0.5
    return xp.tanh(values) if name == "tanh" else values


@singledispatch
def products(values: Array, matrices: tuple[Array, ...]) -> Iterable[Array]:
    """The engine registers a form of this with a faster gradient."""
    return tuple(values @ matrix for matrix in matrices)


def _softmax(scores: Array) -> Array:
    xp = scores.__array_namespace__()
    powers = xp.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Dense(Part):
    weights: Floats  # (inputs, units)
    bias: Floats  # (units,)
    activation: Activation = "linear"

    def __call__(self, X: Array) -> Array:
        (total,) = products(X, (self.weights,))
        return activate(self.activation, total + self.bias)


@dataclass(frozen=True, eq=False)
class LstmLayer(Part):
    """Each tuple holds the input, forget, candidate and output gates' arrays, in Keras's order."""

    weights: tuple[Floats, ...]  # (inputs, units)
    recurrent: tuple[Floats, ...]  # (units, units); none for a window of one period
    biases: tuple[Floats, ...]  # (units,)
    activation: Activation = "tanh"

    def __call__(self, X: Array) -> Array:
        """The output after one period."""
        return self.unroll([X], [])[0]

    def unroll(self, periods: list[Array], present: list[Array]) -> list[Array]:
        """The output after each period. `present` covers all but the last, which always counts.

        An absent period leaves the state as it was.
        """
        where = periods[0].__array_namespace__().where
        # The empty state has nothing to forget or to feed back.
        gates = (_WRITE, _CANDIDATE, _SHOW)
        totals = products(periods[0], tuple(self.weights[gate] for gate in gates))
        write, candidate, show = map(add, totals, [self.biases[x] for x in gates], strict=True)
        cell = self._written(write, candidate)
        cell = cell * present[0] if present else cell
        outputs = [self._shown(show, cell)]
        for step, inputs in enumerate(periods[1:], 1):
            fed_back = products(outputs[-1], self.recurrent)
            totals = map(add, products(inputs, self.weights), fed_back, strict=True)
            write, forget, candidate, show = map(add, totals, self.biases, strict=True)
            kept = activate("sigmoid", forget) * cell + self._written(write, candidate)
            output = self._shown(show, kept)
            if step < len(present):
                kept = where(present[step], kept, cell)
                output = where(present[step], output, outputs[-1])
            cell = kept
            outputs.append(output)
        return outputs

    def _written(self, gate: Array, candidate: Array) -> Array:
        return activate("sigmoid", gate) * activate(self.activation, candidate)

    def _shown(self, gate: Array, cell: Array) -> Array:
        # Under ReLU a cell is never negative.
        squashed = cell if self.activation == "relu" else activate(self.activation, cell)
        return activate("sigmoid", gate) * squashed


@dataclass(frozen=True, eq=False)
class Periods(Part):
    """Prepares every period of a flattened window alike, then appends a presence flag for each."""

    window: int
    preparation: Part

    def __call__(self, X: Floats) -> Floats:
        periods = np.split(X, self.window, axis=1)
        present = [~np.isnan(period).all(axis=1) for period in periods]
        return np.column_stack([*map(self.preparation, periods), *present])


class Network(Part):
    """A body under a linear `head`. As a scorer it gives the head's first output."""

    head: Dense

    @abstractmethod
    def features(self, X: Array, dropout: Dropout = keep_all) -> Array:
        """What the head reads: `(rows, units)`."""

    def outputs(self, X: Array, dropout: Dropout = keep_all) -> Array:
        return self.head(self.features(X, dropout))

    def output(self, index: int) -> Self:
        """The same network with only that output."""
        head = Dense(self.head.weights[:, [index]], self.head.bias[[index]])
        return replace(self, head=head)  # type: ignore[type-var]

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(lambda block: self.outputs(exact(block))[:, 0], X, _ROWS_AT_ONCE)


@dataclass(frozen=True, eq=False)
class FeedForward(Network):
    layers: tuple[Dense, ...]
    head: Dense

    def features(self, X: Array, dropout: Dropout = keep_all) -> Array:
        for layer in self.layers:
            X = dropout(layer(X))
        return X


class Attention(NamedTuple):
    """Shares that sum to 1 along the last axis. An absent period has no share of `periods`."""

    indicators: Floats  # (rows, window, indicators)
    periods: Floats  # (rows, window), oldest first


@dataclass(frozen=True, eq=False)
class Recurrent(Network):
    """Stacked LSTM layers on the output of `Periods`, with soft attention or without."""

    window: int
    layers: tuple[LstmLayer, ...]
    head: Dense
    indicator_scorer: Dense | None = None
    period_scorer: FeedForward | None = None

    def features(self, X: Array, dropout: Dropout = keep_all) -> Array:
        periods, present = self._split(X)
        outputs = self._unroll(periods, present, dropout)
        if self.period_scorer is None:
            return dropout(outputs[-1])
        shares = self._period_shares(outputs, present)
        return dropout(sum(shares[:, step, None] * output for step, output in enumerate(outputs)))

    def attention(self, X: Floats) -> Attention:
        periods, present = self._split(exact(X))
        return Attention(
            np.stack(list(map(self._indicator_shares, periods)), axis=1),
            self._period_shares(self._unroll(periods, present, keep_all), present),
        )

    def _split(self, X: Array) -> tuple[list[Array], list[Array]]:
        width = X.shape[1] // self.window - 1
        flags = X[:, -self.window :]
        periods = [X[:, step * width : (step + 1) * width] for step in range(self.window)]
        # SMOTE blends flags like any other column.
        return periods, [flags[:, step, None] > 0.5 for step in range(self.window - 1)]

    def _unroll(self, periods: list[Array], present: list[Array], dropout: Dropout) -> list[Array]:
        if self.indicator_scorer is not None:
            # Scaled so that even attention leaves the inputs as they are.
            periods = [
                period * period.shape[1] * self._indicator_shares(period) for period in periods
            ]
        for depth, layer in enumerate(self.layers):
            periods = layer.unroll(list(map(dropout, periods)) if depth else periods, present)
        return periods

    def _indicator_shares(self, period: Array) -> Array:
        if self.indicator_scorer is None:
            raise ValueError("this network has no attention")
        # Unscaled scores sharpen so fast that the network learns its few events by heart.
        return _softmax(self.indicator_scorer(period) * period.shape[1] ** -0.5)

    def _period_shares(self, outputs: list[Array], present: list[Array]) -> Array:
        xp = outputs[0].__array_namespace__()
        if self.period_scorer is None:
            return xp.ones((len(outputs[0]), 1))
        *earlier, latest = map(self.period_scorer.outputs, outputs)
        masked = (xp.where(*pair, _NEVER_CHOSEN) for pair in zip(present, earlier, strict=True))
        return _softmax(xp.concat([*masked, latest], axis=1))


def exact(X: Floats) -> Floats:
    """Doubles, so that a row's score doesn't depend on its neighbours. A gap left unfilled is 0."""
    doubles = X.astype(np.float64)
    np.copyto(doubles, 0, where=np.isnan(X))
    return doubles
