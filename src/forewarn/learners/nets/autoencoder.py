"""Sparse denoising autoencoders: pre-trained layer by layer, then fine-tuned on the outcomes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil, inf
from typing import Any, ClassVar, Literal

import numpy as np

from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.base import Limits
from forewarn.learners.nets import starts
from forewarn.learners.nets.engine import Recipe, Run, examples, judge_weights, train
from forewarn.learners.nets.holding import HoldingLearner, thin_fold
from forewarn.learners.nets.layout import Layout
from forewarn.learners.nets.learner import Classes, widths
from forewarn.learners.nets.losses import CrossEntropy, Examples, Reconstruction, SquaredError
from forewarn.learners.parts.network import Activation, Dense, FeedForward
from forewarn.learners.parts.part import Part
from forewarn.learners.splitting import Fold, Splitter
from forewarn.learners.swarms.particles import Particles
from forewarn.learners.swarms.search import search

STEPS_PER_EPOCH = 50

_PAPER_3: Mapping[str, Any] = {
    "inputs": "pso-sdae",
    "scaling": "minmax",
    "screen": "vif",
    "hidden": (16, 8),
    "optimizer": "sgd",
    "rate": 0.9,
    "batch": 512,
    "pretrain_steps": 4000,
    "steps": 10000,
    "patience": 0,
    "loss": "squared",
    "l2": 1e-5,
    "base_rate_start": False,
}


@dataclass(kw_only=True, eq=False, repr=False)
class Sdae(HoldingLearner):
    """Sigmoid layers that first learn to rebuild their input from a copy with a `masking` share
    set to 0, while keeping their mean activity near `sparsity`.

    An epoch of `history_`, and of each layer's entry in `pretraining_`, is 50 steps.
    """

    hidden: tuple[int, ...] = (32, 16)
    masking: float = 0.1
    sparsity: float = 0.05
    sparsity_penalty: float = 0.01
    optimizer: Literal["adam", "adadelta", "sgd"] = "adam"
    rate: float = 0.005
    batch: int = 256
    pretrain_steps: int = 500
    steps: int = 5000
    patience: int = 10
    loss: Literal["cross-entropy", "squared"] = "cross-entropy"
    l2: float = 1e-4
    base_rate_start: bool = True

    limits: ClassVar[Limits] = {
        **HoldingLearner.limits,
        **dict.fromkeys(("hidden", "batch", "steps"), (1, inf)),
        **dict.fromkeys(("sparsity_penalty", "pretrain_steps", "patience", "l2"), (0, inf)),
        "masking": (0, 0.95),
        "sparsity": (0.001, 0.999),
        "rate": (1e-9, inf),
    }
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"paper": _PAPER_3}

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Part:
        fold = self._hold_out(y, splitter, self.random_state)
        X, y, (fold,) = self._resample_folds(X, y, splitter, [fold])
        pool = examples(X, y, self._row_weights(y, [fold])[:, None])
        start = self._start(pool, fold)
        start = replace(start, layers=self._pretrain(start.layers, pool.inputs[fold.train]))
        if self.base_rate_start:
            start.head.bias[:] = Classes.of(pool, fold.train).log_odds
        loss = SquaredError() if self.loss == "squared" else CrossEntropy()
        recipe = replace(self._recipe(self.steps), loss=loss, patience=self.patience)
        run = Run(start, fold.train, fold.held_out, recipe, self.random_state)
        ((network, self.history_),) = train(pool, [run])
        return network

    def _start(self, pool: Examples, fold: Fold) -> FeedForward:
        rng = np.random.default_rng(self.random_state)
        return starts.feed_forward(pool.inputs.shape[1], widths(self.hidden), "sigmoid", rng)

    def _pretrain(self, layers: tuple[Dense, ...], inputs: Floats) -> tuple[Dense, ...]:
        self.pretraining_ = []
        rows, encoders = np.arange(len(inputs)), []
        for layer in layers:
            # A sigmoid can only rebuild values between 0 and 1.
            kind: Activation = "sigmoid" if 0 <= inputs.min() <= inputs.max() <= 1 else "linear"
            loss = Reconstruction(self.sparsity, self.sparsity_penalty, kind)
            recipe = replace(self._recipe(self.pretrain_steps), loss=loss, dropout=self.masking)
            decoder = Dense(layer.weights.T, np.zeros(inputs.shape[1], np.float32))
            run = Run(FeedForward((layer,), decoder), rows, rows[:0], recipe, self.random_state)
            ((autoencoder, history),) = train(examples(inputs, np.zeros(len(rows))), [run])
            encoders.append(autoencoder.layers[0])
            self.pretraining_.append(history)
            inputs = encoders[-1](inputs)
        return tuple(encoders)

    def _recipe(self, steps: int) -> Recipe:
        return Recipe(
            optimizer=self.optimizer,
            rate=self.rate,
            batch=self.batch,
            epochs=ceil(steps / STEPS_PER_EPOCH),
            epoch_steps=STEPS_PER_EPOCH,
            l2=self.l2,
        )


@dataclass(kw_only=True, eq=False, repr=False)
class PsoSdae(Sdae):
    """Starts from the weights, within +/- `spread`, that a particle swarm finds for the least
    squared error on the held-out rows. `swarm_trace_` is that error after each iteration."""

    particles: int = 20
    iterations: int = 30
    pull: float = 1.48226
    top_speed: float = 0.8
    spread: float = 0.25
    search_rows: int = 2048

    limits: ClassVar[Limits] = {
        **Sdae.limits,
        **dict.fromkeys(("iterations", "pull", "search_rows"), (0, inf)),
        **dict.fromkeys(("top_speed", "spread"), (1e-9, inf)),
        "particles": (1, inf),
    }
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": {**_PAPER_3, "particles": 40, "iterations": 200, "spread": 1.0, "search_rows": 0}
    }

    def _start(self, pool: Examples, fold: Fold) -> FeedForward:
        layout = Layout.of(super()._start(pool, fold))
        judged = Fold(fold.train[:0], fold.held_out if len(fold.held_out) else fold.train)
        rows, y, weights, _ = thin_fold(
            np.arange(len(pool.inputs)),
            pool.targets[:, 0],
            judged,
            self.search_rows,
            self.random_state,
        )
        sample = examples(pool.inputs[rows], y, weights[:, None] * pool.weights[rows])
        errors = judge_weights(layout, SquaredError(), sample)
        swarm = Particles(self.pull, self.pull, self.top_speed * self.spread)
        upper = np.full(len(layout.is_weight()), self.spread)
        found = search(
            errors, swarm, -upper, upper, self.particles, self.iterations, self.random_state
        )
        self.swarm_trace_ = found.trace[:, 0]
        return layout.build(found.positions[0].astype(np.float32))
