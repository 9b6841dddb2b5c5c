"""Fit the first-level learners on one set of training rows: tuned ones to stack, varied ones to
bag."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterSampler
from sklearn.utils import resample as bootstrap

from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.base import Learner
from forewarn.learners.linear import ElasticNet
from forewarn.learners.parts.part import Part
from forewarn.learners.sampling import counts_note, resample, up_down_rows
from forewarn.learners.splitting import Splitter
from forewarn.learners.trees import Forest, XGBoost
from forewarn.notes import Note

FAMILIES = ("elastic-net", "forest", "xgboost")

# The first value of each setting is its default. `travel` is XGBoost's rate times its trees.
_SPACES: dict[str, dict[str, list[Any]]] = {
    "elastic-net": {"C": [0.03, 0.01, 0.1, 0.3], "l1_ratio": [0.5, 0.1, 0.3, 0.7, 0.9]},
    "forest": {"depth": [8, 6, 12], "leaf_rows": [10, 5, 20], "features": [0, 5, 15]},
    "xgboost": {
        "depth": [3, 2, 4],
        "travel": [4.0, 3.0, 6.0],
        "feature_share": [0.3, 0.15, 0.5],
        "leaf_weight": [5.0, 1.0, 20.0],
    },
}
_ROWS_PER_TREE = 2_000
_FEWEST_LEAVES = 8


@dataclass(frozen=True)
class Members:
    """What the stacked and the bagged members share."""

    families: tuple[str, ...]
    sampler: str
    trees: int
    seed: int

    def settings(self, family: str, count: int) -> list[dict[str, Any]]:
        """The defaults, then random draws."""
        space = _SPACES[family]
        draws = [
            next(iter(ParameterSampler(space, 1, random_state=self.seed + draw)))
            for draw in range(1, count)
        ]
        return [{name: values[0] for name, values in space.items()}, *draws]

    def learner(self, family: str, settings: dict[str, Any], rows: int, seed: int) -> Learner:
        """Penalties and leaf sizes give way on small samples, where nothing could be learned."""
        options: dict[str, Any] = dict(settings, random_state=seed)
        if family == "elastic-net":
            options["C"] = max(options["C"], 10 / rows)
            return ElasticNet(**options)
        largest_leaf = max(1, rows // _FEWEST_LEAVES)
        if family == "forest":
            options["leaf_rows"] = min(options["leaf_rows"], largest_leaf)
            return Forest(trees=self.trees, rows_per_tree=_ROWS_PER_TREE, smoothing=0.0, **options)
        options["leaf_weight"] = min(options["leaf_weight"], largest_leaf / 8)
        options["rate"] = min(options.pop("travel") / self.trees, 0.5)
        return XGBoost(trees=self.trees, **options)

    def _fitted(
        self, family: str, settings: dict[str, Any], sample: tuple[Floats, Integers], draw: int = 0
    ) -> Part:
        X, y = sample
        learner = self.learner(family, settings, len(y), self.seed + draw)
        return learner._learn(X, y, Splitter.independent(len(y)))

    def _balanced(
        self, X: Floats, y: Integers, splitter: Splitter, notes: list[Note]
    ) -> tuple[Floats, Integers]:
        if self.sampler == "none":
            return X, y
        return resample(X, y, self.sampler, self.seed, notes, splitter)


@dataclass(frozen=True)
class Stacked(Members):
    """One member of each family: the best of `draws` settings by AUC over `inner_folds`."""

    draws: int
    inner_folds: int

    def fit(self, X: Floats, y: Integers, splitter: Splitter, notes: list[Note]) -> list[Part]:
        candidates = {family: self.settings(family, self.draws) for family in self.families}
        aucs: Floats = np.zeros((len(candidates), self.draws))
        if self.draws > 1:
            aucs = self._inner_aucs(candidates, X, y, splitter)
        sample = self._balanced(X, y, splitter, notes)
        return [
            self._fitted(family, candidates[family][best], sample)
            for family, best in zip(candidates, aucs.argmax(axis=1), strict=True)
        ]

    def _inner_aucs(
        self,
        candidates: dict[str, list[dict[str, Any]]],
        X: Floats,
        y: Integers,
        splitter: Splitter,
    ) -> Floats:
        """`(families, draws)`. A fold is resampled once, for all of them."""
        scores, outcomes = [], []
        for train, held_out in splitter.folds(y, self.inner_folds, self.seed):
            sample = self._balanced(X[train], y[train], splitter.take(train), [])
            scores.append(
                [
                    [self._fitted(family, settings, sample)(X[held_out]) for settings in draws]
                    for family, draws in candidates.items()
                ]
            )
            outcomes.append(y[held_out])
        truth, pooled = np.concatenate(outcomes), np.concatenate(scores, axis=2)
        return np.apply_along_axis(lambda column: roc_auc_score(truth, column), 2, pooled)


@dataclass(frozen=True)
class Bagged(Members):
    """`bags` members of each family, each with its own sample and settings, family by family."""

    bags: int
    over_ratio: float

    def fit(self, X: Floats, y: Integers, splitter: Splitter, notes: list[Note]) -> list[Part]:
        settings = {family: self.settings(family, self.bags) for family in self.families}
        members: dict[str, list[Part]] = {family: [] for family in self.families}
        for bag, sample in enumerate(self._samples(X, y, splitter, notes)):
            for family, fitted in members.items():
                fitted.append(self._fitted(family, settings[family][bag], sample, bag))
        return [*fitted for fitted in members.values()]

    def _samples(
        self, X: Floats, y: Integers, splitter: Splitter, notes: list[Note]
    ) -> Iterator[tuple[Floats, Integers]]:
        """Up-Down at evenly spaced ratios from 0, or else bootstraps of one balanced sample."""
        random = np.random.RandomState(self.seed)
        if self.sampler == "up-down":
            for ratio in np.linspace(0, self.over_ratio, self.bags):
                rows = up_down_rows(y, ratio, random)
                notes.append(counts_note(self.sampler, y, y[rows]))
                yield X[rows], y[rows]
            return
        X, y = self._balanced(X, y, splitter, notes)
        for _ in range(self.bags):
            yield tuple(bootstrap(X, y, stratify=y, random_state=random))
