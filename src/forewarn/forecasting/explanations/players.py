"""Who shares the credit for a PD, what each of them is worth at a firm, and at the median firm."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from forewarn.indicators.catalogue import CATALOGUE, Indicator
from forewarn.indicators.formulas import Calculator, Values
from forewarn.indicators.inputs import Input, InputSet, level_of
from forewarn.indicators.peers import PeerTables
from forewarn.learners.arrays import Flags, Floats
from forewarn.panel.history import ABSENT, Rows


@dataclass(frozen=True)
class Player:
    """All the views of one indicator (level, changes, rank) in one period of the window."""

    indicator: Indicator
    """Its family is `own` for a column that the user brought."""
    ago: int = 0
    """Periods before the statement explained. Only a model with a window has any but 0."""

    @property
    def name(self) -> str:
        return self.indicator.name + (f" (t-{self.ago})" if self.ago else "")


@dataclass(frozen=True)
class Figures:
    """What each player stood at: `(rows, players)`, NaN where unknown or not a number."""

    values: Floats
    medians: Floats
    """Of the model's peers in that period."""
    ranks: Floats
    """The share of those peers with a lower value, from 0.005 to 0.995."""
    changes: Floats
    """The value less that of a year earlier."""
    categories: dict[int, list[str | None]]
    """For each player that is a text column, by position, each row's text."""

    def take(self, rows: Rows) -> Figures:
        texts = {player: [x[row] for row in rows] for player, x in self.categories.items()}
        return self.mapped(lambda numbers: numbers[rows], texts)

    def mapped(self, f: Callable[[Floats], Floats], texts: dict[int, list[str | None]]) -> Figures:
        return Figures(f(self.values), f(self.medians), f(self.ranks), f(self.changes), texts)


def indicator_of(one: Input) -> Indicator:
    known = not one.own and one.indicator in CATALOGUE
    return CATALOGUE[one.indicator] if known else Indicator.own(one.indicator)


def players_of(inputs: InputSet) -> tuple[tuple[Player, ...], Flags]:
    """The players, latest period first, and `(columns, players)`: whose each column is."""
    each = _by_key(inputs)
    indicators = [indicator_of(one) for one in each.values()]
    players = tuple(Player(x, ago) for ago in range(inputs.window) for x in indicators)
    number = {key: position for position, key in enumerate(each)}
    owners = [ago * len(each) + number[one.key] for one, ago in inputs.columns()]
    return players, np.eye(len(players), dtype=bool)[owners]


def median_firm(inputs: InputSet, calculator: Calculator, rows: Rows) -> Floats:
    """For each row, the inputs of a firm that has always stood at its peers' median."""
    history = calculator.panel.history
    moments, which = np.unique(history.moments[rows], return_inverse=True)
    periods = [
        _median_inputs(inputs, moments - ago / history.per_year)
        for ago in reversed(range(inputs.window))
    ]
    return np.concatenate(periods).T.astype(np.float32)[which]


def figures_of(inputs: InputSet, calculator: Calculator, rows: Rows) -> Figures:
    history, table = calculator.panel.history, calculator.panel.rows
    levels = list(_by_key(inputs).values())
    numeric = [position for position, one in enumerate(levels) if one.view == "level"]
    numbers, categories = np.full((4, inputs.window, len(levels), len(rows)), np.nan), {}
    for ago in range(inputs.window):
        step, when = history.earlier(ago)[rows], history.moments[rows] - ago / history.per_year
        measured = [levels[position] for position in numeric]
        numbers[:, ago, numeric] = _numbers(measured, inputs.peers, calculator, step, when)
        for player, one in enumerate(levels, ago * len(levels)):
            if one.view == "category" and one.indicator in table.columns:
                texts = table[one.indicator].cast(pl.String)
                categories[player] = texts.gather(pl.Series(step).replace(ABSENT, None)).to_list()
    values, medians, ranks, changes = (np.concatenate(periods).T for periods in numbers)
    return Figures(values, medians, ranks, changes, categories)


def _by_key(inputs: InputSet) -> dict[str, Input]:
    """One input for each indicator."""
    return {one.key: one for one in inputs.levels}


def _numbers(
    levels: Sequence[Input], peers: PeerTables, calculator: Calculator, rows: Rows, when: Values
) -> tuple[Values, ...]:
    """The numbers of `Figures`, each as `(levels, rows)`."""
    history, keys = calculator.panel.history, [one.key for one in levels]
    earlier = np.where(rows == ABSENT, ABSENT, history.earlier(history.per_year)[rows])
    both = np.stack([rows, earlier])
    found = np.reshape(
        [level_of(one, calculator)[both] for one in levels], (len(keys), *both.shape)
    )
    now, before = np.where(both == ABSENT, np.nan, found).swapaxes(0, 1)
    return now, peers.medians(keys, when), peers.ranks(keys, now, when), now - before


def _median_inputs(inputs: InputSet, moments: Values) -> Values:
    """`(inputs, moments)`. The median firm is in none of the categories."""
    values, peers = np.zeros((len(inputs.inputs), len(moments))), inputs.peers
    lines = defaultdict(list)
    for line, one in enumerate(inputs.inputs):
        lines[one.view].append(line)
    lines.pop("category", None)
    for view, alike in lines.items():
        keys = [inputs.inputs[line].key for line in alike]
        values[alike] = _medians(peers, keys, moments)
        if view == "rank":
            values[alike] = np.nan_to_num(peers.ranks(keys, values[alike], moments), nan=0.5)
        elif years := inputs.inputs[alike[0]].years:
            values[alike] -= _medians(peers, keys, moments - years)
    return values


def _medians(peers: PeerTables, keys: Sequence[str], moments: Values) -> Values:
    """A period before an indicator's first table takes that table's median."""
    known, wanted = (peers.medians(keys, when) for when in (peers.periods, moments))
    first = np.take_along_axis(known, np.isnan(known).argmin(axis=1, keepdims=True), axis=1)
    return np.where(np.isnan(wanted), np.nan_to_num(first), wanted)
