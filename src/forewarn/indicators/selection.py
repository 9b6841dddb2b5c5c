"""Choose a model's inputs from what its training rows can support."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.errors import InputError
from forewarn.indicators.catalogue import CATALOGUE, CLASSIC_SCORES, FORMULAS, PAPER_INDICATORS
from forewarn.indicators.formulas import Calculator, Values, needed_formulas
from forewarn.indicators.inputs import Input, InputSet, View, level_of, unranked
from forewarn.indicators.peers import PeerTables
from forewarn.notes import Note, info, warning
from forewarn.panel.panel import UNKNOWN, Panel

VIEWS: dict[str, tuple[View, ...]] = {
    "levels": ("level",),
    "trends": ("level", "change"),
    "wide": ("level", "change", "rank"),
    "all": ("level", "change", "two-year change", "rank"),
}
_WITH_FURTHER = ("wide", "all")
_LEAST_COVERAGE = 0.25
_VANISHED_BELOW = 0.5
_MOST_CATEGORIES = 30
_FEWEST_IN_CATEGORY = 5


@dataclass(frozen=True)
class InputChoice:
    """`inputs` is a key of `VIEWS`, a paper's list of indicators, or one indicator."""

    inputs: str = "trends"
    window: int = 1
    fill: Literal["none", "firm-mean"] = "none"

    def __post_init__(self) -> None:
        if self.inputs not in {*VIEWS, *PAPER_INDICATORS, *CATALOGUE}:
            known = ", ".join([*VIEWS, *PAPER_INDICATORS])
            raise InputError(f"inputs={self.inputs} is not an indicator or one of: {known}.")
        if self.fill not in ("none", "firm-mean"):
            raise InputError(f"fill={self.fill} is not one of: none, firm-mean.")
        if not isinstance(self.window, int) or self.window < 1:
            raise InputError(f"window={self.window} must be a whole number, at least 1.")


def choose_inputs(
    panel: Panel, labels: NDArray[np.int8], choice: InputChoice
) -> tuple[InputSet, list[Note]]:
    """Inputs that are often there in the labelled rows, still reported, and not the outcome."""
    calculator, training = Calculator(panel, FORMULAS), labels != UNKNOWN
    alone = choice.inputs in CATALOGUE
    levels = list(_candidates(panel, training, choice.inputs))
    levels = _informative(levels, calculator, training)
    notes: list[Note] = []
    if not alone:
        levels = _still_reported(levels, calculator, training, notes)
        levels = _not_the_outcome(levels, calculator, labels, notes)
    if not levels:
        raise InputError(_why_none(choice.inputs))
    if lacking := set(PAPER_INDICATORS.get(choice.inputs, ())) - {x.indicator for x in levels}:
        names = ", ".join(sorted(lacking))
        notes.append(info("The data lacks these of the paper's indicators: {names}.", names=names))
    views = VIEWS.get(choice.inputs, ("level",)) if not panel.is_cross_section else ("level",)
    inputs = levels + _other_views(levels, views[1:], calculator, training)
    formulas = needed_formulas([one.indicator for one in levels if not one.own], FORMULAS)
    window = 1 if panel.is_cross_section else choice.window
    peers = _peer_tables(levels, calculator)
    return InputSet(tuple(inputs), formulas, peers, window, choice.fill), notes


def computable(panel: Panel, names: Sequence[str]) -> list[str]:
    """Those of the catalogue's `names` that enough of the panel's rows have."""
    calculator = Calculator(panel, FORMULAS)
    return [name for name in names if _coverage(calculator[name]) >= _LEAST_COVERAGE]


def is_further(one: Input) -> bool:
    return not one.own and CATALOGUE[one.indicator].further


def _candidates(panel: Panel, training: NDArray[np.bool_], inputs: str) -> Iterator[Input]:
    if inputs not in VIEWS:
        yield from map(Input, PAPER_INDICATORS.get(inputs, (inputs,)))
        return
    for name, entry in CATALOGUE.items():
        if name not in CLASSIC_SCORES and (inputs in _WITH_FURTHER or not entry.further):
            yield Input(name)
    for header in sorted(panel.statements.own):
        column = panel.rows[header]
        if column.dtype != pl.String:
            yield Input(header, own=True)
            continue
        counts = column.filter(training).drop_nulls().alias("value").value_counts()
        common = counts.filter(pl.col("count") >= _FEWEST_IN_CATEGORY)
        common = common.sort("count", "value", descending=True).head(_MOST_CATEGORIES)
        yield from (Input(header, "category", True, value) for value in sorted(common["value"]))


def _informative(
    inputs: list[Input], calculator: Calculator, training: NDArray[np.bool_]
) -> list[Input]:
    """Without those that are mostly missing, constant, or a copy of an earlier one."""
    distinct: dict[bytes, Input] = {}
    for one in inputs:
        values = unranked(one, calculator)[training]
        if _coverage(values) >= _LEAST_COVERAGE and np.nanmin(values) < np.nanmax(values):
            content = np.nan_to_num(values + 0.0, nan=np.inf).data
            distinct.setdefault(hashlib.sha1(content, usedforsecurity=False).digest(), one)
    return list(distinct.values())


def _still_reported(
    inputs: list[Input], calculator: Calculator, training: NDArray[np.bool_], notes: list[Note]
) -> list[Input]:
    panel = calculator.panel
    if panel.is_cross_section:
        return inputs
    latest = panel.years >= panel.last_reported_year

    def has_vanished(one: Input) -> bool:
        level = level_of(one, calculator)
        return _coverage(level[latest]) < _VANISHED_BELOW * _coverage(level[training])

    vanished = [one for one in inputs if has_vanished(one)]
    if vanished:
        notes.append(
            info(
                "Left out, because they have mostly vanished by {year}: {names}.",
                year=panel.last_reported_year,
                names=_listed(vanished),
            )
        )
    return [one for one in inputs if one not in vanished]


def _not_the_outcome(
    inputs: list[Input], calculator: Calculator, labels: NDArray[np.int8], notes: list[Note]
) -> list[Input]:
    """Drop the user's columns that only restate the outcome: two-valued and all but equal to it."""
    training = labels != UNKNOWN
    event = labels[training] == 1

    def restates_outcome(one: Input) -> bool:
        values = level_of(one, calculator)[training]
        highest = values == np.nanmax(values)
        splits = [np.isnan(values)]
        if np.all(highest | splits[0] | (values == np.nanmin(values))):
            splits.append(highest)
        disagreements = min(min((x != event).sum(), (x == event).sum()) for x in splits)
        return disagreements <= 0.02 * event.sum()

    leaks = {one.indicator for one in inputs if one.own and restates_outcome(one)}
    if leaks:
        names = ", ".join(sorted(leaks))
        notes.append(warning("Left out, because they restate the outcome: {names}.", names=names))
    return [one for one in inputs if not (one.own and one.indicator in leaks)]


def _other_views(
    levels: list[Input], views: Sequence[View], calculator: Calculator, training: NDArray[np.bool_]
) -> list[Input]:
    numeric = [one for one in levels if one.own or CATALOGUE[one.indicator].shown != "flag"]
    numeric = [one for one in numeric if one.view == "level"]
    viewed = [
        Input(one.indicator, view, one.own)
        for view in views
        for one in numeric
        if view == "rank" or not is_further(one)
    ]
    return _informative(viewed, calculator, training)


def _peer_tables(levels: list[Input], calculator: Calculator) -> PeerTables:
    values = {one.key: level_of(one, calculator) for one in levels if one.view == "level"}
    values["market_value"] = calculator["market_value"]
    return PeerTables.of(values, calculator.panel.history)


def _coverage(values: Values) -> float:
    return 1 - float(np.isnan(values).mean()) if len(values) else 0.0


def _listed(inputs: list[Input]) -> str:
    return ", ".join(dict.fromkeys(one.indicator for one in inputs))


def _why_none(inputs: str) -> str:
    if inputs in CATALOGUE:
        entry = CATALOGUE[inputs]
        return (
            f"{entry.english} can't be computed from these statements. It is {entry.formula}. "
            "`forewarn inspect` shows which items were recognised, and --map names others."
        )
    return (
        f"No indicator of inputs={inputs} varies among the labelled rows. `forewarn inspect` "
        "shows what became of each column, and --map names items that were not recognised."
    )
