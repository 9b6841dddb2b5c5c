"""Stacking-Bagging-Vote: votes among bags, stacks and the return, and one for each profile."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from typing import Any, ClassVar, Literal

import numpy as np

from forewarn.errors import InputError
from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.base import Sampler
from forewarn.learners.ensembles.bagging_vote import EVERY_RATIO, BaggingVote, bag_candidates
from forewarn.learners.ensembles.ensemble import Candidates, Ensemble
from forewarn.learners.ensembles.members import FAMILIES, Bagged, Stacked
from forewarn.learners.ensembles.pool import Combination
from forewarn.learners.ensembles.ranking import Confusion, Profile, best_point
from forewarn.learners.ensembles.return_voter import fit_return_voter
from forewarn.learners.ensembles.second_level import TOPS
from forewarn.learners.ensembles.stacking import NESTING, Stacking, stack_candidates
from forewarn.learners.ensembles.training import Training
from forewarn.learners.parts.blend import Chain
from forewarn.learners.parts.part import Part
from forewarn.learners.parts.preparation import Select
from forewarn.notes import info

_STACK_SHARES = (0.2, 0.35, 0.5, 0.65, 0.8)
_RETURN_SHARE = 0.1
_MISS_COSTS = (2.0, 4.0)


@dataclass(kw_only=True, eq=False, repr=False)
class Sbv(Ensemble):
    """Its log-odds are shifted so that 0 is the profile's operating point."""

    profile: Profile = "balanced"
    floor: float = 0.5
    """The share of `balanced`'s precision that `cautious` keeps, and of its recall `precise`."""
    cut: Literal["tuned", "fixed"] = "tuned"
    """Whether a profile picks the vote's threshold too, or takes one half as the paper does."""
    sampler: Sampler = BaggingVote.sampler
    bags: int = BaggingVote.bags
    over_ratio: float = BaggingVote.over_ratio
    stack_sampler: Sampler = Stacking.sampler
    draws: int = Stacking.draws
    inner_folds: int = Stacking.inner_folds
    return_column: int = -1
    """Where the market-free return is among the inputs; -1 if it isn't."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": {**NESTING, **EVERY_RATIO, "cut": "fixed"}
    }

    def operating_point(self, profile: Profile) -> tuple[str, float]:
        """The combination that any profile would take from this fit, and its cut in log-odds."""
        names = [name for name, vote in self.combinations_.items() if vote.family.startswith("SBV")]
        measure = Confusion.at_every_event if self.cut == "tuned" else partial(Confusion.at, 0.0)
        by_name = [
            measure(self.pool_.scores(self.combinations_[name]), self._validation_outcomes)
            for name in names
        ]
        points = Confusion.joined(by_name)
        best = best_point(points, profile, self.floor)
        owners = np.repeat(np.arange(len(names)), [np.size(own.cut) for own in by_name])
        return names[owners[best]], float(points.cut[best])

    def _prepare(self, X: Floats) -> tuple[Part, ...]:
        if not -1 <= self.return_column < X.shape[1]:
            raise InputError(f"return_column={self.return_column} is not among the inputs.")
        steps = super()._prepare(X)
        columns = np.arange(X.shape[1])
        for step in steps:
            columns = columns[step.columns] if isinstance(step, Select) else columns
        gaps = Chain(steps)(np.full((1, X.shape[1]), np.nan, np.float32))[0]
        self._return_voter = next(
            (
                partial(fit_return_voter, column=int(column), filled=float(gaps[column]))
                for column in np.flatnonzero(columns == self.return_column)
            ),
            None,
        )
        return steps

    def _candidates(self, training: Training) -> Candidates:
        shared = self.trees, self.random_state
        stacked, bagged = training.members(
            [
                Stacked(FAMILIES, self.stack_sampler, *shared, self.draws, self.inner_folds),
                Bagged(FAMILIES, self.sampler, *shared, self.bags, self.over_ratio),
            ],
            self.notes_,
        )
        stacks, stacks_alone = stack_candidates(training, stacked)
        bags, bags_alone = bag_candidates(training, bagged, FAMILIES)
        voters = stacks | bags
        if self._return_voter:
            voters["return"] = training.voter(self._return_voter)
        else:
            self.notes_.append(info("SBV has no market-free return, so it votes without one."))
        return voters, [*stacks_alone, *bags_alone, *votes(with_return="return" in voters)]

    def _choose(self, y: Integers) -> tuple[str, float]:
        name, cut = self.operating_point(self.profile)
        point = Confusion.at(cut, self.pool_.scores(self.combinations_[name]), y)
        self.notes_.append(
            info(
                "The {profile} profile took the {family} vote {vote}, with recall {recall:.0%} "
                "and precision {precision:.0%} on the rows that chose it.",
                profile=self.profile,
                family=self.combinations_[name].family,
                vote=name,
                recall=float(point.recall),
                precision=float(point.precision),
            )
        )
        return name, cut


def votes(with_return: bool) -> Iterator[Combination]:
    """Every set of bags with every set of stacks, at each share of the vote: 525 in all."""
    for bags, stacks, share in product(_subsets(FAMILIES), _subsets(list(TOPS)), _STACK_SHARES):
        shares = {f"bv-{family}": (1 - share) / len(bags) for family in bags}
        shares |= {f"stack-{top}": share / len(stacks) for top in stacks}
        if len(stacks) == 1:
            yield Combination("SBV-S", shares)
            continue
        yield Combination("SBV-M", shares)
        if with_return:
            shares = {name: (1 - _RETURN_SHARE) * own for name, own in shares.items()}
            shares["return"] = _RETURN_SHARE
        yield from (Combination("SBV-MF", shares, cost) for cost in _MISS_COSTS)


def _subsets(names: Sequence[str]) -> list[tuple[str, ...]]:
    """The largest come first, and so win ties."""
    return [*combinations(names, size) for size in range(len(names), 0, -1)]
