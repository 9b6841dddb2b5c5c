"""Finding the table in a grid of cells: under titles, over footers, with several header rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info, listed
from forewarn.reading.cells.units import parse_unit, unit_in_title
from forewarn.reading.files import limits
from forewarn.reading.items import find_item
from forewarn.reading.roles import role_of
from forewarn.reading.sheets import ROW, UNNAMED, Sheet
from forewarn.reading.totals import SUMMARY_WORDS

TOP_ROWS = 50
Row = Sequence[str]

_FIGURE = re.compile(r"[-+(]?\.?\d[\d.,:/eE+\- ]*[%)]?")
_DECIMAL = re.compile(r"-?\d{1,3}\.\d+|-\d+")
_NO_UNIT = {"没有单位", "-", "--"}
_SUMMARY = re.compile(rf"({SUMMARY_WORDS})\W?|(数据来源|data source|source\s*:).*", re.I | re.S)


@dataclass(frozen=True)
class Head:
    names: list[str]
    labels: list[str]
    units: list[float | None]
    title: str
    height: int
    """The number of rows above the data."""


@lru_cache(maxsize=65536)
def is_known(cell: str) -> bool:
    return role_of(cell) is not None or find_item(cell) is not None


def find_head(name: str, top: Sequence[Row]) -> Head:
    width = max(map(len, top), default=0)
    limits.check(name, width, "columns")
    rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in top]
    if not any(map(any, rows)):
        raise InputError(f"{name} is empty.")
    at = _header_row(rows)
    names = _with_groups(rows[at], rows[at - 1] if at else [])
    if sum(bool(_DECIMAL.fullmatch(cell)) for cell in names) * 4 > width:
        raise InputError(f"{name} starts with numbers. Add a header row that names the columns.")
    labels: list[str] = [""] * width
    units: list[float | None] = [None] * width
    height = at + 1
    for row in rows[at + 1 : at + 3]:
        if _is_units(row):
            units = [parse_unit(cell) for cell in row]
        elif not _has_figures(row) and any(role_of(cell) for cell in row if cell):
            labels = row
        else:
            break
        height += 1
    title = " ".join(cell for row in rows[:at] for cell in row if cell)
    return Head(names, labels, units, title, height)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _has_figures(row: Row) -> bool:
    return any(map(_FIGURE.fullmatch, row))


def _score(row: Row) -> int:
    return sum(is_known(cell) for cell in row if cell and not _FIGURE.fullmatch(cell))


def _is_units(row: Row) -> bool:
    if _has_figures(row):
        return False
    units = sum(c.rstrip("'") in _NO_UNIT or parse_unit(c) is not None for c in row if c)
    return 2 * units > _filled(row)


def _header_row(rows: list[list[str]]) -> int:
    """Of the well-filled rows down to the first with figures, the one with headers we know."""
    most = max(map(_filled, rows))
    wide = [
        i for i, row in enumerate(rows) if 2 * _filled(row) > most or (most > 1 and all(row[1:]))
    ]
    first_data = next((i for i in wide if _has_figures(rows[i])), wide[-1])
    if most <= 3:  # A line like `Exported,2024-01-31` fills a narrow table's width too.
        first_data = max(first_data, next((i for i in wide if _score(rows[i]) >= 2), 0))
    above = [i for i in wide if i < first_data and not _is_units(rows[i])]
    scores = {i: min(_score(rows[i]), 2) for i in (*above, first_data)}
    dates_down = role_of(next(filter(None, rows[first_data]))) in ("date", "period_end")
    if above and scores[first_data] < 2 and not dates_down:  # Codes or years may be headers.
        del scores[first_data]
    return max(scores, key=lambda i: (scores[i], _filled(rows[i]), -i))


def _with_groups(names: list[str], above: Row) -> list[str]:
    """Where names repeat under merged cells, such as years, each takes its group's text."""
    repeated = {name for name, count in Counter(names).items() if name and count > 1}
    if not repeated or not any(above):
        return names
    groups = pl.Series(above).replace("", None).forward_fill().fill_null("")
    return [
        f"{name} {group}".strip() if name in repeated else name or over
        for name, group, over in zip(names, groups, above, strict=True)
    ]


def to_sheet(
    name: str, head: Head, body: pl.DataFrame, notes: list[Note], decimal: str | None = "point"
) -> Sheet:
    """`body` has the head's columns in order, under any names."""
    limits.check(name, body.height, "rows")
    body = body.with_columns(
        pl.col(pl.String).str.strip_chars(" \t\r\n\0\xa0\u3000").replace("", None)
    )
    columns = _named_columns(name, head.names, body)
    frame = pl.DataFrame(columns).with_row_index(ROW, head.height + 1)
    frame, footer = _without_footer(_without_filler(frame))
    if margins := f"{head.title} {footer}".strip():
        notes.append(
            info("{file}: left out the text around the table: {text}", file=name, text=margins[:80])
        )
    labels = {h: label for h, label in zip(head.names, head.labels, strict=True) if h and label}
    units = {h: unit for h, unit in zip(head.names, head.units, strict=True) if h and unit}
    return Sheet(name, frame, labels, units, margins, unit_in_title(margins), decimal)


def _named_columns(name: str, headers: list[str], body: pl.DataFrame) -> dict[str, pl.Series]:
    columns: dict[str, pl.Series] = {}
    for at, (header, cells) in enumerate(zip(headers, body.get_columns(), strict=True)):
        if not header and cells.null_count() == len(cells):
            continue
        header = header or f"{UNNAMED}{at + 1}"
        if re.fullmatch(r"\*|\^.*\$", header, re.S):  # Polars would take it for a pattern.
            header = f"({header})"
        if header in columns and not cells.equals(columns[header]):
            raise InputError(f"{name} has two different columns called {header!r}. Rename one.")
        columns[header] = cells
    return columns


def _without_filler(frame: pl.DataFrame) -> pl.DataFrame:
    """Drops empty rows, and the header where pasting files together has repeated it."""
    cells = frame.get_columns()[1:]
    if cells and all(column.has_nulls() for column in cells):
        frame = frame.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
    if cells and cells[0].dtype == pl.String:
        repeats = frame.get_column(cells[0].name).eq_missing(cells[0].name)
        if repeats.any():
            frame = frame.filter(~repeats)
    return frame


def _without_footer(frame: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """Drops last rows that hold a lone remark, or that start with a word like Total."""
    footer: list[str] = []
    for row in reversed(frame.tail(12).rows()):
        at, first = next((i, cell) for i, cell in enumerate(row) if i and cell is not None)
        alone = frame.width > 2 and sum(cell is not None for cell in row) == 2
        alone = alone and isinstance(first, str)
        alone = alone and not _FIGURE.fullmatch(first) and not find_item(first)
        summary = (
            isinstance(first, str)
            and _SUMMARY.fullmatch(first)
            and (frame.to_series(at) == first).sum() == 1
        )
        if not (alone or summary):
            break
        footer.insert(0, str(first))
    return frame.head(frame.height - len(footer)), listed(footer, 12)
