"""One sheet to one tidy table."""

from dataclasses import dataclass

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info, listed, warning
from forewarn.reading.cells.dates import read_periods
from forewarn.reading.cells.flags import ST_NAME
from forewarn.reading.codes import read_codes, reunited
from forewarn.reading.columns import Columns
from forewarn.reading.options import ReadOptions
from forewarn.reading.periods import check_year_to_date, fiscal_periods, period_column
from forewarn.reading.repeats import VERSION, without_repeats
from forewarn.reading.sheets import FILE, Sheet
from forewarn.reading.tables import ColumnUse
from forewarn.reading.totals import without_totals
from forewarn.reading.vendors import Vendor, vendor_of

KEYS = ("firm", "year", "quarter")


@dataclass(frozen=True)
class Table:
    name: str
    rows: pl.DataFrame
    facts: pl.DataFrame | None
    """`firm`, its `name` and `industry`, and the `year` in which they were given."""
    uses: tuple[ColumnUse, ...]
    unitless: tuple[str, ...]

    @property
    def is_dated(self) -> bool:
        return "year" in self.rows.columns


def tidy(sheet: Sheet, options: ReadOptions, notes: list[Note], in_panel: bool) -> Table:
    vendor = vendor_of(sheet)
    dropped = [header for header in map(sheet.named, options.drop) if header]
    sheet = without_totals(sheet.holding(sheet.frame.drop(dropped)), options, notes)
    sheet = _wanted_statements(sheet, vendor, notes)
    columns = Columns(sheet, vendor, options, notes)
    for header in dropped:
        columns.mark(header, "ignored", why="dropped")
    columns.read_label()
    keys = _keys(columns, in_panel)
    if "firm" in keys:
        columns.read_facts()
    if in_panel and "year" not in keys:
        _check_undated(columns)
        columns.set_aside_undated()
    columns.read_items()
    columns.read_own(keys.get("firm"))
    rows = pl.DataFrame(keys | columns.values)
    facts = None
    if columns.facts:
        facts = pl.DataFrame(
            {"firm": keys["firm"], "year": keys.get("year", 9999), **columns.facts}
        )
    if "year" in keys:
        rows = _annual_or_quarterly(_keyed(rows, columns), columns)
        rows = without_repeats(rows, KEYS, sheet.name, notes)
    notes.append(
        info(
            "{file}: read {count} rows as {layout}.",
            file=sheet.name,
            count=rows.height,
            layout=vendor.name,
        )
    )
    return Table(sheet.name, rows, facts, tuple(columns.uses.values()), tuple(columns.unitless))


def _wanted_statements(sheet: Sheet, vendor: Vendor, notes: list[Note]) -> Sheet:
    """Without the parent company's own statements, B-shares and the like."""
    for words, pattern in vendor.keep.items():
        if (header := sheet.find(words)) is None:
            continue
        cells = sheet[header].cast(pl.String).str.replace(r"\.0$", "")
        wanted = cells.str.contains(f"(?i){pattern}").fill_null(True)
        if not wanted.any():
            problem = f"marks rows that we set aside, leaving none. To read them, --drop {header}."
            raise sheet.fault(header, ~wanted, problem)
        if not wanted.all():
            notes.append(
                info(
                    "{file}: set aside {count} rows whose {column} is {values}.",
                    file=sheet.name,
                    count=int((~wanted).sum()),
                    column=header,
                    values=listed(cells.filter(~wanted).unique().sort(), 3),
                )
            )
            sheet = sheet.holding(sheet.frame.filter(wanted))
    return sheet


def _keys(columns: Columns, in_panel: bool) -> dict[str, pl.Series]:
    sheet, options = columns.sheet, columns.options
    firm = sheet.firm(options.firm_column)
    if firm is None:
        if in_panel:
            raise sheet.lacks("column that we recognise as the firm", "Name it with --firm-column.")
        return {}
    columns.mark(firm, "firm", "firm")
    keys = {"firm": read_codes(sheet, firm)}
    if (period := period_column(sheet, options)) is None:
        return keys
    if firm == period:
        raise InputError(f"{sheet.name}: {firm!r} can't be both the firm and the period.")
    if firm == sheet.role("name") and (marked := keys["firm"].str.contains(ST_NAME)).any():
        raise sheet.fault(firm, marked, "is a name that changes with ST. Add the firms' codes.")
    keys["firm"] = reunited(_filled_down(keys["firm"], sheet, columns.notes), sheet[period])
    headers = {"period_end": period, "quarter": sheet.role("quarter")}
    if not sheet.named(options.period_column):
        headers["year"] = sheet.role("year")
    found = {role: header for role, header in headers.items() if header}
    if found.get("quarter") == period:
        del found["quarter"]
    if found.get("year") == period:
        del found["period_end"]
    for role, header in found.items():
        columns.mark(header, "period", role)
    periods = fiscal_periods(sheet, found, keys["firm"], columns.vendor, options, columns.notes)
    return keys | periods.to_dict() | _publication(columns)


def _publication(columns: Columns) -> dict[str, pl.Series]:
    sheet, found = columns.sheet, {}
    if header := sheet.role("announced"):
        found["announced"] = read_periods(sheet, header, columns.options)["date"]
        columns.mark(header, "period", "announced")
    if header := sheet.role("version"):
        found[VERSION] = sheet[header].cast(pl.String)
    return found


def _filled_down(firms: pl.Series, sheet: Sheet, notes: list[Note]) -> pl.Series:
    """Merged cells leave each firm's code on its first row only."""
    if firms.null_count() < 2 or not firms.drop_nulls().is_unique().all():
        return firms
    tops = sheet[FILE].arg_unique() if FILE in sheet.frame.columns else [0]
    if firms.gather(tops).has_nulls():
        return firms
    notes.append(warning("{file}: rows with no firm were given the one above.", file=sheet.name))
    return firms.forward_fill()


def _check_undated(columns: Columns) -> None:
    """Statements with no period would otherwise be lost among the facts about firms."""
    trial = Columns(columns.sheet, columns.vendor, columns.options, [], uses=dict(columns.uses))
    trial.read_items()
    items = [use.header for use in trial.uses.values() if use.role == "item"]
    if len(items) > 2 and not columns.wanted.intersection(items) and not columns.sheet.vendor:
        fix = "Name it with --period-column, or give the table's one period with --period."
        raise columns.sheet.lacks("period for its statements", fix)


def _keyed(rows: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """A row may lack its firm or period only if it has no figures either."""
    for key, role in (("firm", "firm"), ("year", "period")):
        if not rows[key].has_nulls():
            continue
        lost = rows[key].is_null() & has_values(rows, list(columns.values))
        if lost.any():
            header = next(use.header for use in columns.uses.values() if use.role == role)
            raise columns.sheet.fault(
                header, lost, f"gives no {role}. Fill it in or remove the row."
            )
    complete = rows["firm"].is_not_null() & rows["year"].is_not_null()
    return rows if complete.all() else rows.filter(complete)


def has_values(rows: pl.DataFrame, columns: list[str]) -> pl.Series:
    filled = pl.repeat(False, rows.height, eager=True)
    for column in columns:
        if filled.all():
            break
        filled = filled | rows[column].is_not_null()
    return filled


def _annual_or_quarterly(rows: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    options, name = columns.options, columns.sheet.name
    annual = rows["quarter"].eq_missing(4)
    if annual.all():
        return rows
    if options.interim_flows is None and (columns.vendor.amounts is None or columns.vendor.annual):
        check_year_to_date(rows, name)
    keep_quarters = options.quarterly or options.interim_flows == "quarter"
    kept = rows.filter(rows["quarter"].is_not_null() if keep_quarters else annual)
    if kept.is_empty():
        raise InputError(
            f"{name} has only interim statements. Read them with --quarterly, or give the month "
            "in which the firms' years end with --year-end."
        )
    if count := rows.height - kept.height:
        columns.notes.append(
            info("{file}: set aside {count} interim or opening rows.", file=name, count=count)
        )
    return kept
