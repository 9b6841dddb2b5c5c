"""What the three ensembles share: fit a pool of voters, rank their combinations, keep one."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import polars as pl

from forewarn.learners.arrays import Flags, Floats, Integers
from forewarn.learners.base import Learner, Limits
from forewarn.learners.ensembles.pool import Combination, Pool, Voter
from forewarn.learners.ensembles.ranking import MEASURES, Confusion
from forewarn.learners.ensembles.training import Training
from forewarn.learners.parts.blend import Chain
from forewarn.learners.parts.part import Part
from forewarn.learners.scaling import fit_scaling
from forewarn.learners.splitting import Splitter

Candidates = tuple[dict[str, Voter], list[Combination]]


@dataclass(frozen=True)
class GivenValidation(Splitter):
    """Names the rows to rank combinations on. No voter is then trained or weighted on them."""

    validation: Flags = field(kw_only=True)

    def take(self, rows: Integers) -> Any:
        times = None if self.times is None else self.times[rows]
        return Splitter(self.groups[rows], times, self.gap, self.latest)


@dataclass(kw_only=True, eq=False, repr=False)
class Ensemble(Learner):
    """After `fit`, `chosen_` names the combination behind `scorer_`. `ranking`, `scorer_of` and
    `held_out_scores_of` give every other one too, with no further fit."""

    folds: int = 3
    trees: int = 60
    """Of each forest and each booster."""

    limits: ClassVar[Limits] = {
        **dict.fromkeys(("folds", "inner_folds"), (2, np.inf)),
        **dict.fromkeys(("trees", "draws", "bags"), (1, np.inf)),
        **dict.fromkeys(("over_ratio", "floor"), (0, 1)),
    }

    def ranking(self) -> pl.DataFrame:
        """Each combination's measures on the validation rows at log-odds 0, best G-mean first."""
        combinations = self.combinations_.values()
        at_zero = Confusion.joined(
            Confusion.at(0.0, self.pool_.scores(combination), self._validation_outcomes)
            for combination in combinations
        )
        table = {
            "name": list(self.combinations_),
            "family": [combination.family for combination in combinations],
            "members": [list(combination.shares) for combination in combinations],
            "cost": [combination.cost for combination in combinations],
            **{measure: getattr(at_zero, measure) for measure in MEASURES},
        }
        return pl.DataFrame(table).sort("g_mean", descending=True, maintain_order=True)

    def scorer_of(self, name: str) -> Part:
        """Raw inputs to a combination's log-odds, not shifted to any profile's point."""
        return Chain((*self.scorer_.steps[:-1], self.pool_.part(self.combinations_[name])))

    def held_out_scores_of(self, name: str) -> Floats:
        """For the rows given to `fit`; NaN where a row was never held out."""
        scores = np.full(self._row_count, np.nan)
        scores[self._validation_rows] = self.pool_.scores(self.combinations_[name])
        return scores

    def _candidates(self, training: Training) -> Candidates:
        raise NotImplementedError

    def _choose(self, y: Integers) -> tuple[str, float]:
        """A combination's name and its cut, given the validation rows' outcomes."""
        raise NotImplementedError

    def _prepare(self, X: Floats) -> tuple[Part, ...]:
        # The elastic net needs filled inputs whatever the sampler.
        return super()._prepare(X) or (fit_scaling(X, "normal"),)

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Part:
        rows: Integers
        if isinstance(splitter, GivenValidation):
            train, rows = np.flatnonzero(~splitter.validation), np.flatnonzero(splitter.validation)
            training = self._training(X[train], y[train], splitter.take(train))
            fitted, combinations = self._candidates(training)
            voters = {name: Voter(part, part(X[rows])) for name, (part, _) in fitted.items()}
        else:
            training = self._training(X, y, splitter)
            rows = training.validation
            voters, combinations = self._candidates(training)
        self.pool_ = Pool(voters)
        self.combinations_ = {combination.name: combination for combination in combinations}
        self._row_count, self._validation_rows, self._validation_outcomes = len(y), rows, y[rows]
        self.chosen_, cut = self._choose(y[rows])
        self.held_out_scores_ = self.held_out_scores_of(self.chosen_) - cut
        return self.pool_.part(self.combinations_[self.chosen_], shift=-cut)

    def _training(self, X: Floats, y: Integers, splitter: Splitter) -> Training:
        folds = splitter.folds(y, self.folds, self.random_state)
        return Training(X, y, splitter, folds, self.random_state)
