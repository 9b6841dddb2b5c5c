"""Attention LSTMs whose size and training settings are chosen by whales."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from math import inf
from typing import Any, ClassVar

import numpy as np

from forewarn.errors import InputError, TooLittleData
from forewarn.learners.arrays import Floats, Integers
from forewarn.learners.base import Limits
from forewarn.learners.nets.candidates import FEWEST_UNITS, Candidate, Settings, Space, Trial
from forewarn.learners.nets.engine import examples
from forewarn.learners.nets.holding import thin_fold
from forewarn.learners.nets.learner import widths
from forewarn.learners.nets.recurrent import AttentionLstm
from forewarn.learners.parts.part import Part
from forewarn.learners.splitting import Splitter
from forewarn.learners.swarms.pareto import front
from forewarn.learners.swarms.search import Swarm, search
from forewarn.learners.swarms.whales import ParetoWhales, Whales
from forewarn.notes import info, warning

_PICKS = ("f2", "f1", "recall", "precision")


@dataclass(kw_only=True, eq=False, repr=False)
class AttentionLstmWoa(AttentionLstm):
    """Searches `hidden`, `rate`, `dropout` and `event_weight` for F1, starting at those given.

    After `fit`, `candidates_` holds all that were tried and `chosen_` the one that was refitted.
    """

    seeds: int = 3
    whales: int = 6
    iterations: int = 3
    most_units: int = 32
    most_layers: int = 2
    search_rows: int = 3000
    search_epochs: int = 10

    limits: ClassVar[Limits] = {
        **AttentionLstm.limits,
        **dict.fromkeys(("whales", "most_layers", "search_epochs"), (1, inf)),
        **dict.fromkeys(("iterations", "search_rows"), (0, inf)),
        "most_units": (FEWEST_UNITS, inf),
    }
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "paper": {
            "seeds": 1,
            "whales": 10,
            "iterations": 10,
            "most_units": 64,
            "search_rows": 0,
            "search_epochs": 30,
        }
    }

    def settled(self) -> AttentionLstm:
        return self._plain(self.chosen_.settings)

    def _learn(self, X: Floats, y: Integers, splitter: Splitter) -> Part:
        self.candidates_ = self._search(X, y, splitter)
        self.chosen_ = self._choose()
        self.notes_.append(
            info(
                "The search tried {count} networks and chose {settings}.",
                count=len(self.candidates_),
                settings=str(self.chosen_.settings),
            )
        )
        final = self.settled()
        final.notes_ = self.notes_
        final._learn(X, y, splitter)
        return self._keep(final.networks_, final.histories_)

    def _swarm(self) -> Swarm:
        return Whales()

    def _costs(self, candidate: Candidate) -> tuple[float, ...]:
        return (-candidate.f1,)

    def _choose(self) -> Candidate:
        return max(self.candidates_, key=lambda candidate: candidate.f1)

    def _plain(self, settings: Settings) -> AttentionLstm:
        given = {field.name: getattr(self, field.name) for field in fields(AttentionLstm)}
        return AttentionLstm(**given | settings._asdict())

    def _brief(self, rows: int, settings: Settings) -> AttentionLstm:
        """Fewer rows than `search_rows` get more epochs, or no candidate would learn anything."""
        epochs = self.search_epochs * max(1, self.search_rows // max(rows, self.batch))
        return replace(self._plain(settings), seeds=1, epochs=min(epochs, self.epochs))

    def _search(self, X: Floats, y: Integers, splitter: Splitter) -> list[Candidate]:
        given = Settings(widths(self.hidden), self.rate, self.dropout, self.event_weight)
        try:
            fold = splitter.holdout(y, self.random_state, self.validation_share or 0.2)
        except TooLittleData:
            self.notes_.append(warning("Too few firms to hold any out, so nothing was searched."))
            return [Candidate(given, 0.0, 0.0)]
        X, y, (fold,) = self._resample_folds(X, y, splitter, [fold])
        X, y, weights, fold = thin_fold(X, y, fold, self.search_rows, self.random_state)
        pool = examples(X, y, self._row_weights(y, [fold], weights)[:, None])
        trial = Trial(partial(self._brief, len(fold.train)), pool, fold, weights[fold.held_out])
        space = Space(self.most_units, self.most_layers, max(2 * trial.imbalance(), 2))

        def objective(points: Floats) -> list[tuple[float, ...]]:
            return list(map(self._costs, trial.judge(list(map(space.decode, points)))))

        box = np.zeros(5), np.ones(5)
        effort = self.whales, self.iterations, self.random_state
        search(objective, self._swarm(), *box, *effort, guess=space.encode(given))
        return list(trial.tried.values())


@dataclass(kw_only=True, eq=False, repr=False)
class AttentionLstmMowoa(AttentionLstmWoa):
    """Searches for recall and precision at once. `pareto_` is the front, by falling recall.

    `pick` is the measure whose best member is refitted, or that member's position in `pareto_`.
    """

    pick: str = "f2"

    def check_options(self) -> None:
        super().check_options()
        if self.pick not in _PICKS and not str(self.pick).isdecimal():
            raise InputError(
                f"pick={self.pick} is neither a position in the Pareto set nor one of: "
                f"{', '.join(_PICKS)}."
            )

    def _swarm(self) -> Swarm:
        return ParetoWhales()

    def _costs(self, candidate: Candidate) -> tuple[float, ...]:
        return -candidate.recall, -candidate.precision

    def _choose(self) -> Candidate:
        members = front(np.array(list(map(self._costs, self.candidates_))))
        self.pareto_ = [self.candidates_[member] for member in members]
        self.notes_ += [
            info(
                "Pareto set, pick={pick}: recall {recall:.3f} and precision {precision:.3f} "
                "on held-out rows, with {settings}.",
                pick=position,
                recall=member.recall,
                precision=member.precision,
                settings=str(member.settings),
            )
            for position, member in enumerate(self.pareto_)
        ]
        if self.pick in _PICKS:
            return max(self.pareto_, key=lambda candidate: getattr(candidate, self.pick))
        if int(self.pick) >= len(self.pareto_):
            raise InputError(
                f"pick={self.pick}, but this fit's Pareto set has positions 0 to "
                f"{len(self.pareto_) - 1}. Give one of those, or one of: {', '.join(_PICKS)}."
            )
        return self.pareto_[int(self.pick)]
