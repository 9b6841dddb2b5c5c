"""Shapley values of any scoring part: exact where its structure allows, sampled where not.

A coalition is worth the part's output when its players have the firm's values and the others a
reference's. That is linear in the part, so a weighted sum is explained member by member.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from math import ceil, lgamma

import numpy as np

from forewarn.errors import InputError
from forewarn.forecasting.explanations.coalitions import WALKS, coalitions_of
from forewarn.forecasting.explanations.games import Game, results, tree_arrays
from forewarn.forecasting.model import Forecaster, log_odds_of
from forewarn.learners.arrays import Flags, Floats
from forewarn.learners.parts.blend import Blend, Chain
from forewarn.learners.parts.linear import Calibrator, Linear
from forewarn.learners.parts.part import Part
from forewarn.learners.parts.trees import Trees
from forewarn.tasks.parallel import run_in_threads
lazy from forewarn.forecasting.explanations.tree_games import tree_shapley

_RESULTS_AT_ONCE = 1 << 18
_ROWS_AT_ONCE = 512


def share_out(
    forecasters: Sequence[Forecaster], X: Floats, references: Floats, owners: Flags, walks: int
) -> tuple[Floats, Floats]:
    """The references' log-odds at the last forecaster's horizon, and the steps from there to `X`'s.

    A PD never falls as the horizon grows, so it may be a shorter horizon's. That one is explained.
    """
    if walks < 1:
        raise InputError(f"walks must be at least 1, not {walks}.")
    log_odds = log_odds_of(forecasters, X)
    base, contributions = np.zeros(len(X)), np.zeros((len(X), owners.shape[1]))
    deciding = log_odds.argmax(axis=1)
    for position in np.unique(deciding):
        forecaster, rows = forecasters[position], deciding == position
        game = Game(X[rows], references[rows], owners)
        base[rows] = forecaster.log_odds(game.references)
        blocks = game.blocks(_ROWS_AT_ONCE)
        tasks = [partial(shapley, forecaster.calibrated, block, walks) for block in blocks]
        contributions[rows] = np.concatenate(run_in_threads(tasks))
    # What is left is rounding, or the limit that keeps a PD off 0 and 1.
    left = log_odds.max(axis=1) - base - contributions.sum(axis=1)
    sizes = np.abs(contributions)
    return base, contributions + sizes * (left / sizes.sum(axis=1).clip(1e-300))[:, None]


def shapley(part: Part, game: Game, walks: int = WALKS, seed: tuple[int, ...] = ()) -> Floats:
    """`(rows, players)`."""
    match part:
        case Chain():
            game, steps = game.entering(part)
            if len(steps) == 1:
                return shapley(steps[0], game, walks, seed)
            if isinstance(steps[-1], Calibrator):
                return steps[-1].slope * shapley(Chain(tuple(steps[:-1])), game, walks, seed)
            part = Chain(tuple(steps))
        case Blend(space="log-odds"):
            return _of_sum(part, game, walks, seed)
        case Linear():
            moved = (game.firms.astype(np.float64) - game.references) * part.weights
            return moved @ (game.owners / game.owners.sum(axis=1, keepdims=True))
        case Trees(space="log-odds") if np.all(game.owners.sum(axis=1) == 1):
            owner, players = game.owners.argmax(axis=1), game.owners.shape[1]
            return tree_shapley(*tree_arrays(part, game, owner, _shares(players)))
    return _by_coalitions(part, game, walks, seed)


def _of_sum(blend: Blend, game: Game, walks: int, seed: tuple[int, ...]) -> Floats:
    """The members share the walks by weight. Each has its own, so that their errors cancel."""
    values = np.zeros((len(game.firms), game.owners.shape[1]))
    for at in np.flatnonzero(blend.weights).tolist():
        share = ceil(walks * abs(blend.weights[at]) / np.abs(blend.weights).sum())
        values += blend.weights[at] * shapley(blend.members[at], game, share, (*seed, at))
    return values


def _by_coalitions(part: Part, game: Game, walks: int, seed: tuple[int, ...]) -> Floats:
    playing = np.flatnonzero(game.owners.any(axis=0))
    coalitions = coalitions_of(len(playing), walks, seed)
    values = np.zeros((len(game.firms), game.owners.shape[1]))
    game = replace(game, owners=game.owners[:, playing])
    values[:, playing] = np.concatenate(
        [
            results(part, block, coalitions.members).T @ coalitions.weights
            for block in game.blocks(_RESULTS_AT_ONCE // len(coalitions.members))
        ]
    )
    return values


@cache
def _shares(players: int) -> Floats:
    """`[a, b]`: the chance that a player joins after a given `a` others and before another `b`."""
    a, b = np.ogrid[: players + 1, : players + 1]
    log_factorials = np.array([lgamma(count + 1) for count in range(2 * players + 2)])
    return np.exp(log_factorials[a] + log_factorials[b] - log_factorials[a + b + 1])
