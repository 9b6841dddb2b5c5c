"""Many small sheets to a few long ones, so that a thousand files are tidied once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from forewarn.notes import listed
from forewarn.reading.codes import stems
from forewarn.reading.columns import Columns
from forewarn.reading.headers import parse_header
from forewarn.reading.options import ReadOptions
from forewarn.reading.periods import period_column
from forewarn.reading.roles import role_of
from forewarn.reading.sheets import FILE, Sheet, as_text
from forewarn.reading.vendors import vendor_of


def stack(sheets: Iterable[Sheet]) -> list[Sheet]:
    """Sheets with the same headers become one."""
    return list(map(_stacked, _alike(sheets)))


def stack_statements(sheets: Iterable[Sheet], options: ReadOptions) -> list[Sheet]:
    """So do sheets of one firm each, where some only lack columns that others have."""
    groups = _alike(sheets)
    if len(groups) < 2:
        return list(map(_stacked, groups))
    codes = [_sole_firms(group, options) for group in groups]
    stem = stems(set().union(*codes))
    piles: list[_Pile] = []
    for group, own in zip(groups, codes, strict=True):
        new = _Pile.of(group, {stem[code] for code in own}, options)
        if pile := next((pile for pile in piles if pile.fits(new)), None):
            pile.add(new)
        else:
            piles.append(new)
    return [_stacked(pile.sheets) for pile in piles]


@dataclass
class _Pile:
    sheets: list[Sheet]
    firms: set[str]
    """Empty unless each sheet is one firm's."""
    layout: tuple[object, ...]
    figures: dict[str, object]
    """For each item, and each header without its unit or case, how the sheets spell it."""

    @classmethod
    def of(cls, group: list[Sheet], firms: set[str], options: ReadOptions) -> Self:
        sheet, vendor = group[0], vendor_of(group[0])
        keys = {sheet.firm(options.firm_column), period_column(sheet, options)}
        keys |= {header for header in sheet.headers if any(map(role_of, sheet.spellings(header)))}
        others = [header for header in sheet.headers if header not in keys]
        spelled = defaultdict(set)
        for h in others:
            spelled[parse_header(h).key].add((sheet.spellings(h), sheet.units.get(h)))
        spoken_for = {sheet.named(typed) for typed in (options.label, *options.drop)}
        items = Columns(sheet, vendor, options, []).items_among(set(others) - spoken_for)
        figures: dict[str, object] = {f"item {item}": header for item, header in items.items()}
        figures |= spelled
        layout = keys, vendor.name, sheet.vendor, sheet.amounts, sheet.decimal
        return cls(group, firms, layout, figures)

    def fits(self, other: Self) -> bool:
        """The same kind of statement for other firms. One firm's are joined side by side later."""
        shared = self.figures.keys() & other.figures.keys()
        return (
            bool(self.firms and other.firms and shared)
            and self.layout == other.layout
            and self.firms.isdisjoint(other.firms)
            and all(self.figures[name] == other.figures[name] for name in shared)
        )

    def add(self, other: Self) -> None:
        self.sheets += other.sheets
        self.firms |= other.firms
        self.figures |= other.figures


def _alike(sheets: Iterable[Sheet]) -> list[list[Sheet]]:
    groups: dict[object, list[Sheet]] = {}
    for sheet in sheets:
        units = (frozenset(sheet.units.items()), sheet.amounts)
        key = (frozenset(sheet.headers), units, sheet.decimal, sheet.vendor)
        groups.setdefault(key, []).append(sheet)
    return list(groups.values())


def _sole_firms(group: list[Sheet], options: ReadOptions) -> set[str]:
    """The firms' codes, if each sheet has the periods of just one."""
    firm = group[0].firm(options.firm_column)
    if not firm or not period_column(group[0], options):
        return set()
    if any(sheet[firm].n_unique() > 1 for sheet in group):
        return set()
    return {str(sheet[firm][0]) for sheet in group}


def _stacked(group: list[Sheet]) -> Sheet:
    if len(group) == 1:
        return group[0]
    kinds = defaultdict(set)
    for sheet in group:
        for cells in sheet.frame.get_columns():
            kinds[cells.name].add(cells.dtype)
    mixed = {header for header, found in kinds.items() if len(found) > 1}
    frames = (
        sheet.frame.with_columns(as_text(sheet[h]) for h in sheet.headers if h in mixed)
        if mixed
        else sheet.frame
        for sheet in group
    )
    files = pl.concat(pl.Series(FILE, [s.name] * s.frame.height, pl.String) for s in group)
    return replace(
        group[0],
        name=listed(dict.fromkeys(sheet.name for sheet in group), 2),
        frame=pl.concat(frames, how="diagonal").with_columns(files).rechunk(),
        labels={h: label for sheet in reversed(group) for h, label in sheet.labels.items()},
        units={h: unit for sheet in group for h, unit in sheet.units.items()},
    )
