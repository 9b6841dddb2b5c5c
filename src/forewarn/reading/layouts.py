"""Wide, transposed and long layouts to a row per firm and period."""

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info, listed
from forewarn.reading.cells.dates import is_period, parse_period
from forewarn.reading.file_names import firm_in, period_in
from forewarn.reading.files.grids import is_known
from forewarn.reading.gathering import stack
from forewarn.reading.headers import parse_header
from forewarn.reading.items import find_item
from forewarn.reading.options import ReadOptions
from forewarn.reading.periods import period_column
from forewarn.reading.roles import role_of
from forewarn.reading.sheets import FILE, ROW, UNNAMED, Sheet, as_text
from forewarn.reading.vendors import vendor_of

PERIOD = "period_end"
_RELATIVE_YEARS = {"今年": 1, "去年": 0, "前年": -1}
_RESTATED = re.compile("(?<!未)调整(?!前)")


def reshape(sheets: list[Sheet], options: ReadOptions, notes: list[Note]) -> list[Sheet]:
    shaped = []
    for sheet in sheets:
        if lengthened := _items_down(sheet, options):
            shaped.append(lengthened)
        elif period_column(sheet, options):
            shaped.append(_with_firm(sheet, options, notes))
        else:
            shaped += _periods_across(sheet, options, notes)
    shaped = _dated_by_name([sheet for sheet in shaped if sheet.frame.height], options, notes)
    return [_items_across(sheet, options) for sheet in stack(shaped)]


def _is_item(text: str, options: ReadOptions) -> bool:
    return text in options.map or find_item(text) is not None


def _has_items(sheet: Sheet, options: ReadOptions) -> bool:
    return any(_is_item(header, options) for header in sheet.headers)


def _lists_items(cells: pl.Series, options: ReadOptions) -> bool:
    if cells.dtype != pl.String:
        return False
    return any(_is_item(text, options) for text in cells.head(500).drop_nulls().unique())


def _with_firm(sheet: Sheet, options: ReadOptions, notes: list[Note]) -> Sheet:
    """A table of periods that names no firm is one firm's, if no period repeats."""
    if sheet.firm(options.firm_column) or options.firm_column:
        return sheet
    period = period_column(sheet, options) or ""
    periods = sheet.frame.select({period, sheet.role("quarter") or period})
    first = next((h for h in sheet.headers if not h.startswith(UNNAMED)), period)
    if periods.is_duplicated().any() or (not is_known(first) and first != period):
        fix = f"Name it with --firm-column, or --drop {period} to read a cross-section."
        raise sheet.lacks("column that we recognise as the firm", fix)
    firm = firm_in(sheet.name)
    notes.append(
        info("{file} names no firm, so it is taken for {firm}.", file=sheet.name, firm=firm)
    )
    return sheet.holding(sheet.frame.with_columns(firm=pl.lit(firm)))


def _items_down(sheet: Sheet, options: ReadOptions) -> Sheet | None:
    """Items down the rows and periods across, as a row per firm, period and item."""
    periods = [h for h in sheet.headers if is_period(h)]
    others = [header for header in sheet.headers if header not in periods]
    line = next((h for h in others if _lists_items(sheet[h], options)), None) if periods else None
    if line is None:
        return None
    others.remove(line)
    if unit := sheet.role("unit"):
        lines = pl.format("{}({})", line, unit).fill_null(pl.col(line)).alias(line)
        sheet = sheet.holding(sheet.frame.with_columns(lines))
    keys = [
        h for h in others if role_of(h) in ("firm", "name", "industry") or h == options.firm_column
    ]
    frame = sheet.frame.select(ROW, *keys, *(as_text(sheet[h]) for h in periods), item=line)
    frame = frame.unpivot(periods, index=[ROW, *keys, "item"], variable_name=PERIOD)
    if not set(keys) - {sheet.role("industry")}:
        frame = frame.with_columns(firm=pl.lit(firm_in(sheet.name)))
    return replace(sheet, frame=frame, amounts=parse_header(line).scale or sheet.amounts)


def _items_across(sheet: Sheet, options: ReadOptions) -> Sheet:
    """A row per item and its value, as a column per item."""
    line, value = sheet.role("line"), sheet.role("value")
    if not line or not value or not _lists_items(sheet[line], options):
        return sheet
    keys = [h for h in sheet.headers if h not in (line, value)]
    frame = sheet.frame.drop_nulls([line, value])
    first = pl.col(value).first().over(*keys, line)
    if (clash := frame.select(pl.col(value) != first).to_series()).any():
        problem = "has another value for the same firm and period. Rename or remove one of them."
        raise sheet.holding(frame).fault(line, clash, problem)
    hidden = [column for column in (ROW, FILE) if column in frame.columns]
    frame = frame.with_columns(pl.col(hidden).first().over(keys))
    frame = frame.pivot(line, index=[*hidden, *keys], values=value, aggregate_function="first")
    blank = _blank_items(sheet[line], frame.columns, options)
    return sheet.holding(frame.with_columns(pl.lit(None, pl.Float64).alias(h) for h in blank))


def _blank_items(lines: pl.Series, filled: list[str], options: ReadOptions) -> list[str]:
    """Items listed with no value, but not a heading like `Current assets` above its total."""
    items = {
        text: options.map.get(text) or find_item(text)
        for text in lines.drop_nulls().unique(maintain_order=True)
    }
    present = {None, *(items.get(text) for text in filled)}
    return [text for text, item in items.items() if item not in present]


def _periods_across(sheet: Sheet, options: ReadOptions, notes: list[Note]) -> Iterator[Sheet]:
    """A column per item and period, as a sheet per period and one of the undated columns."""
    parsed = {header: parse_header(header) for header in sheet.headers}
    dated = {header: h for header, h in parsed.items() if h.period}
    firm = sheet.firm(options.firm_column)
    if not firm or not any(h.tagged or _is_item(h.undated, options) for h in dated.values()):
        yield sheet
        return
    sheet = replace(sheet, vendor=vendor_of(sheet).name)
    if parents := [header for header, h in dated.items() if "母公司" in h.scope]:
        notes.append(
            info(
                "{file}: left out the parent company's own {columns}.",
                file=sheet.name,
                columns=listed(parents, 2),
            )
        )
    by_period: dict[str, dict[str, str]] = {}
    for header in sorted(dated, key=lambda header: bool(_RESTATED.search(dated[header].scope))):
        if header not in parents:
            period = _absolute(sheet, dated[header].period or "", options)
            by_period.setdefault(period, {}).setdefault(dated[header].undated, header)
    for period, columns in by_period.items():
        cells = {ROW: sheet[ROW], firm: sheet[firm]} | {n: sheet[h] for n, h in columns.items()}
        frame = pl.DataFrame(cells).with_columns(pl.lit(period).alias(PERIOD))
        units = {name: sheet.units[h] for name, h in columns.items() if h in sheet.units}
        yield replace(sheet, frame=frame, units=units)
    yield sheet.holding(sheet.frame.drop(list(dated)))


def _absolute(sheet: Sheet, period: str, options: ReadOptions) -> str:
    if parse_period(period):
        return period
    offset = _RELATIVE_YEARS.get(period[:2])
    given = parse_period(str(options.period or ""), options.date_order)
    if given is None:
        meant = "the year that 去年 stands for" if offset is not None else "the period meant"
        raise InputError(
            f"{sheet.name} gives a period as {period!r}, which depends on the day of the export. "
            f"Give {meant} with --period, such as --period 2018."
        )
    return str(options.period) if offset is None else f"{given.year + offset}{period[2:]}"


def _dated_by_name(sheets: list[Sheet], options: ReadOptions, notes: list[Note]) -> list[Sheet]:
    """A table of items with no period takes --period, or the one in its name if that is safe."""
    undated = {
        at: period_in(sheet.name)
        for at, sheet in enumerate(sheets)
        if not period_column(sheet, options)
        and sheet.role("firm", options.firm_column)
        and not sheet.vendor
    }
    one_file_a_period = len(set(undated.values()) - {None}) > 1
    sheets = list(sheets)
    for at, named in undated.items():
        sheet, needs_one = sheets[at], vendor_of(sheets[at]).undated
        period = named if one_file_a_period or (needs_one and not options.period) else None
        if period is None and options.period and _has_items(sheet, options):
            period = str(options.period)
        if period:
            notes.append(info("{file}: taken to be for {period}.", file=sheet.name, period=period))
            sheets[at] = sheet.holding(sheet.frame.with_columns(pl.lit(period).alias(PERIOD)))
        elif needs_one:
            fix = "Give it with --period, or in each file's name, as in zcfz_20181231.csv."
            raise sheet.lacks("column for the period", fix)
    return sheets
