"""Many small sheets to a few long ones, so that a thousand files are tidied once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from forewarn.notes import listed
from forewarn.reading.sheets import FILE, Sheet, as_text


def stack(sheets: Iterable[Sheet]) -> list[Sheet]:
    """Sheets with the same headers become one. Any others may follow other conventions too."""
    groups: dict[object, list[Sheet]] = {}
    for sheet in sheets:
        units = (frozenset(sheet.units.items()), sheet.amounts)
        key = (frozenset(sheet.headers), units, sheet.decimal, sheet.vendor)
        groups.setdefault(key, []).append(sheet)
    return list(map(_stacked, groups.values()))


def mixed_columns(frames: Iterable[pl.DataFrame]) -> set[str]:
    """Those whose type differs from one frame to another."""
    kinds = defaultdict(set)
    for frame in frames:
        for cells in frame.get_columns():
            kinds[cells.name].add(cells.dtype)
    return {name for name, found in kinds.items() if len(found) > 1}


def _stacked(group: list[Sheet]) -> Sheet:
    if len(group) == 1:
        return group[0]
    mixed = mixed_columns(sheet.frame for sheet in group)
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
    )
