"""What a scoring part gives when some players have a firm's values and the rest a reference's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from forewarn.learners.arrays import Flags, Floats
from forewarn.learners.parts.blend import Blend, Chain, SideBySide
from forewarn.learners.parts.linear import Linear
from forewarn.learners.parts.network import Dense, FeedForward, Network, Periods, activate
from forewarn.learners.parts.packing import pack, unpack
from forewarn.learners.parts.part import Part
from forewarn.learners.parts.preparation import Rescale, Select
from forewarn.learners.parts.trees import Trees
lazy from forewarn.forecasting.explanations.tree_games import sum_leaves_by_coalition

_DEAD_WEIGHT = 1e-9
_CASES_IN_CACHE = 2048
_CASES_AT_ONCE = 65_536


@dataclass(frozen=True)
class Game:
    firms: Floats  # (rows, columns)
    references: Floats  # (rows, columns)
    owners: Flags
    """`(columns, players)`. A column has the firm's value once all of its owners have joined."""

    def blocks(self, rows: int) -> Iterator[Game]:
        for start in range(0, len(self.firms), max(rows, 1)):
            block = slice(start, start + max(rows, 1))
            yield Game(self.firms[block], self.references[block], self.owners)

    def entering(self, chain: Chain) -> tuple[Game, list[Part]]:
        """The same game after the steps that work column by column, and the steps that are left."""
        game, steps = self, _flattened(chain.steps)
        while steps and (owners := _owners_after(steps[0], game.owners)) is not None:
            step = steps.pop(0)
            game = Game(step(game.firms), step(game.references), owners)
        return game, steps


def results(part: Part, game: Game, members: Flags) -> Floats:
    """The part's output for each coalition of `members` and each row: `(coalitions, rows, ...)`."""
    match part:
        case Chain():
            game, (first, *rest) = game.entering(part)
            return _applied(Chain(tuple(rest)), results(first, game, members))
        case SideBySide():
            return np.stack([results(member, game, members) for member in part.members], axis=-1)
        case Blend():
            return part.combined(results(SideBySide(part.members), game, members))
        case Linear():
            steps = (game.firms.astype(np.float64) - game.references) * part.weights
            return part(game.references) + _taken(game.owners, members) @ steps.T
        case Trees():
            return _of_trees(part, game, _taken(game.owners, members))
        case FeedForward(layers=(_, *_)):
            return _of_dense_network(_single(part), _without_gaps(game), members)
        case Network():
            outputs = _single(part).outputs
            return _of_mixtures(outputs, _without_gaps(game), members, _CASES_IN_CACHE)[..., 0]
    return _of_mixtures(part, game, members, _CASES_AT_ONCE)


def tree_arrays(trees: Trees, game: Game, *more: np.ndarray) -> list[np.ndarray]:
    """The arguments that the compiled walks share, then `more`."""
    inputs = (np.ascontiguousarray(x, dtype=np.float32) for x in (game.firms, game.references))
    return [*inputs, trees.roots, *trees.nodes, *more]


def _flattened(steps: Sequence[Part]) -> list[Part]:
    return [
        x for step in steps for x in (_flattened(step.steps) if isinstance(step, Chain) else [step])
    ]


def _owners_after(step: Part, owners: Flags | None) -> Flags | None:
    """None if the step mixes columns."""
    match step:
        case _ if owners is None:
            return None
        case Rescale():
            return owners
        case Select():
            return owners[step.columns]
        case Chain():
            for inner in step.steps:
                owners = _owners_after(inner, owners)
            return owners
        case Periods():
            periods = np.split(owners, step.window)
            prepared = [x for p in periods if (x := _owners_after(step.preparation, p)) is not None]
            # A period is absent only once every one of its players is.
            flags = [period.any(axis=0) for period in periods]
            return np.vstack([*prepared, *flags]) if prepared else None
    return None


def _taken(owners: Flags, members: Flags) -> Flags:
    """`(coalitions, columns)`: where the firm's value is used."""
    return (~members).astype(np.float32) @ owners.T.astype(np.float32) == 0


def _applied(part: Part, outputs: Floats) -> Floats:
    after = part(outputs.reshape(-1, *outputs.shape[2:]))
    return after.reshape(*outputs.shape[:2], *after.shape[1:])


def _single(network: Network) -> Any:
    """In single precision, without the dead weights whose subnormal products stall a processor."""
    arrays: list[np.ndarray] = []
    packed = pack(network, arrays)
    return unpack(packed, [(x * (np.abs(x) > _DEAD_WEIGHT)).astype(np.float32) for x in arrays])


def _without_gaps(game: Game) -> Game:
    firms, references = (np.nan_to_num(x.astype(np.float32)) for x in (game.firms, game.references))
    return Game(firms, references, game.owners)


def _of_mixtures(
    score: Callable[[Floats], Floats], game: Game, members: Flags, cases: int
) -> Floats:
    taken, outputs = _taken(game.owners, members)[:, None, :], []
    for block in game.blocks(cases // len(members)):
        mixed = np.where(taken, block.firms, block.references)
        scores = score(mixed.reshape(-1, mixed.shape[2]))
        outputs.append(scores.reshape(*mixed.shape[:2], *scores.shape[1:]))
    return np.concatenate(outputs, axis=1)


def _of_dense_network(network: FeedForward, game: Game, members: Flags) -> Floats:
    """The first layer is linear, so what each player adds to it is computed once a firm."""
    first, layers = network.layers[0], (*network.layers[1:], network.head)
    packed = np.packbits(game.owners, axis=1)
    _, firsts, team = np.unique(packed, axis=0, return_index=True, return_inverse=True)
    teams, weights, steps = game.owners[firsts], first.weights, game.firms - game.references
    added = [steps[:, team == one] @ weights[team == one] for one in range(len(teams))]
    terms = np.stack([*added, game.references @ weights + first.bias])
    joined = np.pad(_taken(teams, members), ((0, 0), (0, 1)), constant_values=True)
    counted, rows = joined.astype(np.float32), max(_CASES_IN_CACHE // len(members), 1)
    outputs = []
    for block in np.split(terms, range(rows, terms.shape[1], rows), axis=1):
        totals = (counted @ block.reshape(len(terms), -1)).reshape(-1, terms.shape[2])
        units = _activated(first, totals)
        for layer in layers:
            units = _activated(layer, units @ layer.weights + layer.bias)
        outputs.append(units[:, 0].reshape(len(members), -1))
    return np.concatenate(outputs, axis=1)


def _activated(layer: Dense, totals: Floats) -> Floats:
    if layer.activation == "relu":
        return np.maximum(totals, 0, out=totals)
    return activate(layer.activation, totals)


def _of_trees(trees: Trees, game: Game, taken: Flags) -> Floats:
    padded = np.pad(taken, ((0, -len(taken) % 64), (0, 0)), mode="edge")
    bits = np.packbits(np.ascontiguousarray(padded.T), axis=1, bitorder="little")
    words = np.ascontiguousarray(bits.view("<u8").T)
    sums = sum_leaves_by_coalition(*tree_arrays(trees, game, words))
    return trees.log_odds_of(sums[:, : len(taken)].T)
