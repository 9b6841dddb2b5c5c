"""Fitted voters. Any vote among them has a scorer and validation scores without another fit."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from forewarn.learners.arrays import Floats, logit, sigmoid
from forewarn.learners.parts.blend import Blend, Chain, SideBySide
from forewarn.learners.parts.linear import Linear
from forewarn.learners.parts.part import Part


class Voter(NamedTuple):
    part: Part
    scores: Floats
    """Log-odds of the validation rows, each from a fit that didn't see it."""


class Combination(NamedTuple):
    """A vote on probabilities, in which a miss costs `cost` false alarms."""

    family: str
    shares: Mapping[str, float]
    """Each voter's share of the vote, by name; they sum to 1."""
    cost: float = 1.0

    @classmethod
    def alone(cls, family: str, voter: str) -> Self:
        return cls(family, {voter: 1.0})

    @property
    def name(self) -> str:
        if len(self.shares) == 1:
            return next(iter(self.shares))
        vote = " + ".join(f"{share:.0%} {voter}" for voter, share in self.shares.items())
        return vote if self.cost == 1 else f"{vote}, cost {self.cost:g}"


class Pool:
    """Named voters, with scores for the same validation rows."""

    def __init__(self, voters: Mapping[str, Voter]) -> None:
        self.voters = voters
        self._probabilities = {name: sigmoid(voter.scores) for name, voter in voters.items()}

    def scores(self, combination: Combination) -> Floats:
        if len(combination.shares) == 1:
            return self.voters[combination.name].scores
        shares = combination.shares.items()
        vote = np.sum([share * self._probabilities[name] for name, share in shares], axis=0)
        return logit(vote) + np.log(combination.cost)

    def part(self, combination: Combination, shift: float = 0.0) -> Part:
        """The vote's log-odds plus `shift`."""
        vote = SideBySide((self._vote(combination.shares),))
        return Chain((vote, Linear(np.ones(1), float(np.log(combination.cost) + shift))))

    def _vote(self, shares: Mapping[str, float]) -> Part:
        """Stacks vote as one bloc, so that their common first level is explained once."""
        parts = [(self.voters[name].part, share) for name, share in shares.items()]
        stacks = [(part, share) for part, share in parts if isinstance(part, Chain)]
        if len(stacks) < 2:
            return _blend(parts)
        tops = _blend([(stack.steps[1], share) for stack, share in stacks])
        bloc = Chain((stacks[0][0].steps[0], tops)), sum(share for _, share in stacks)
        return _blend([*(pair for pair in parts if not isinstance(pair[0], Chain)), bloc])


def _blend(shares: Sequence[tuple[Part, float]]) -> Part:
    parts, weights = zip(*shares, strict=True)
    return (
        parts[0]
        if len(parts) == 1
        else Blend(parts, np.divide(weights, sum(weights)), "probability")
    )
