"""Which fiscal year, and which quarter of it, each row reports."""

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info, warning
from forewarn.reading.cells.dates import are_dates, last_days, read_periods
from forewarn.reading.items import ITEMS
from forewarn.reading.options import ReadOptions
from forewarn.reading.roles import ROLES
from forewarn.reading.sheets import Sheet
from forewarn.reading.vendors import Vendor

_END = pl.col("period_end")
# A year of 52 or 53 weeks may end in the first days of the next month.
_NOMINAL_END = _END.dt.offset_by("-7d")
_MONTHS = _NOMINAL_END.dt.year() * 12 + _NOMINAL_END.dt.month() - 1
_ADDITIVE = {n for n, item in ITEMS.items() if item.kind == "flow"} | {
    "eps",
    "operating_cash_flow_per_share",
}
# These set a part of a year's flow against a stock, and can't be rebuilt from one another.
_PART_YEAR = {n for n in ITEMS if n.endswith("turnover")} | {
    "roa",
    "roe",
    "ocf_to_liabilities",
    "asset_growth",
}


def period_column(sheet: Sheet, options: ReadOptions) -> str | None:
    found = sheet.named(options.period_column) or sheet.find(
        " ".join(ROLES[role] for role in ("period_end", "year", "date"))
    )
    if not found and (quarter := sheet.role("quarter")) and are_dates(sheet[quarter]):
        found = quarter
    return None if found in map(sheet.named, options.drop) else found


def fiscal_periods(
    sheet: Sheet,
    headers: dict[str, str],
    firms: pl.Series,
    vendor: Vendor,
    options: ReadOptions,
    notes: list[Note],
) -> pl.DataFrame:
    """`year`, `quarter` and `period_end` from the columns that `headers` names for them.

    The quarter is 4 for a whole year, and null for a date that ends no quarter.
    """
    rows = _as_written(sheet, headers, options).with_columns(firms)
    if rows["period_end"].null_count() == rows.height:
        return rows.select("year", pl.col("quarter").fill_null(4), "period_end")
    rows = _without_first_days(rows, sheet, headers, notes)
    year_end = int(options.year_end) if options.year_end else vendor.year_end
    if rows["quarter"].has_nulls():
        if year_end is None and not vendor.annual:
            rows = rows.hstack(_spacing(rows))
            year_end = _assumed_year_end(rows, sheet, notes)
        rows = rows.with_columns(pl.col("quarter").fill_null(_quarter(rows, year_end)))
    # As in Compustat, a year that ends from January to May is named for the year before.
    year = (_MONTHS + 3 * (4 - pl.col("quarter").fill_null(4)) - 5) // 12
    return rows.select(pl.col("year").fill_null(year).cast(pl.Int32), "quarter", "period_end")


def _as_written(sheet: Sheet, headers: dict[str, str], options: ReadOptions) -> pl.DataFrame:
    columns = [
        read_periods(sheet, headers[r], options) for r in ("year", "period_end") if r in headers
    ]
    years = [c.select(pl.when(pl.col("date").is_null()).then("year")).to_series() for c in columns]
    quarters = [column["quarter"] for column in columns]
    if header := headers.get("quarter"):
        quarter = sheet[header].cast(pl.String).str.replace("(?i)^(FY|annual)$", "4")
        quarter = quarter.str.extract(r"(?i)^(?:\d{4}-?)?Q?([1-4])(?:\.0)?$").cast(pl.Int8)
        if (bad := quarter.is_null() & sheet[header].is_not_null()).any():
            raise sheet.fault(header, bad, "isn't a quarter from 1 to 4.")
        quarters.insert(0, quarter)

    def first(series: list[pl.Series]) -> pl.Series:
        return series[0] if len(series) == 1 else series[0].fill_null(first(series[1:]))

    ends = [column["date"] for column in reversed(columns)]
    return pl.DataFrame(
        {"year": first(years), "quarter": first(quarters), "period_end": first(ends)}
    )


def _without_first_days(
    rows: pl.DataFrame, sheet: Sheet, headers: dict[str, str], notes: list[Note]
) -> pl.DataFrame:
    """Spreadsheets and pandas turn a year or a month into its first day."""
    ends = rows["period_end"].drop_nulls()
    header = headers.get("period_end") or headers["year"]
    first_days = ends.dt.day() == 1
    if not first_days.all():
        earliest = ends.unique().sort().head(2) if first_days.any() else ends.head(1)
        # Years of whole weeks may end on a first day, but always on the same day of the week.
        by_weeks = earliest.dt.weekday().n_unique() == 1
        if (earliest.dt.day() == 1).all() and not by_weeks and rows["year"].has_nulls():
            problem = "is a first day, but later periods aren't. Give each period's last day."
            raise sheet.fault(header, rows["period_end"].eq_missing(earliest[0]), problem)
        return rows
    if sheet.find("typrep") and (ends.dt.month() == 1).all():
        problem = "dates an opening balance, as do all the rows. Export the 12-31 statements."
        raise sheet.fault(header, rows["period_end"].is_not_null(), problem)
    notes.append(
        info(
            "{file}: every period is a first day, taken for its whole year or month.",
            file=sheet.name,
        )
    )
    if (ends.dt.month() == 1).all():
        return rows.with_columns(
            pl.col("year").fill_null(_END.dt.year()), period_end=pl.lit(None, pl.Date)
        )
    return rows.with_columns(_END.dt.month_end())


def _spacing(rows: pl.DataFrame) -> pl.DataFrame:
    """Of rows outside December, which are `crowded` by the firm's others, and which `yearly`."""
    if rows.select((_MONTHS % 12 == 11).all()).item():
        no = pl.repeat(False, rows.height, eager=True)
        return pl.DataFrame({"crowded": no, "yearly": no})
    rows = rows.select("firm", month=_MONTHS)
    month = pl.col("month")
    last = pl.when(pl.col("firm") == pl.col("firm").shift()).then(month.shift())
    following = pl.when(pl.col("firm") == pl.col("firm").shift(-1)).then(month.shift(-1))
    anniversary = (month - last == 12).fill_null(False)
    # A year that ends on time gives way only to a later end in the same fiscal year.
    offset = 5 * anniversary.cast(pl.Int32)
    crowded = (month - last < 11) | ((month - offset) // 12 == (following - offset) // 12)
    spacing = {"crowded": crowded, "yearly": anniversary | (following - month == 12)}
    distinct = rows.drop_nulls().unique().sort("firm", "month")
    distinct = distinct.with_columns(
        (test.fill_null(False) & (month % 12 != 11)).alias(name) for name, test in spacing.items()
    )
    return rows.join(distinct, on=["firm", "month"], how="left", maintain_order="left").select(
        *spacing
    )


def _assumed_year_end(rows: pl.DataFrame, sheet: Sheet, notes: list[Note]) -> int | None:
    """December for a table of quarters; None where each firm reports once a year, when it likes."""
    others = rows.filter(_MONTHS % 12 != 11).drop_nulls("firm")
    interim = (others["crowded"] & ~others["yearly"]).sum()
    if not interim or 2 * interim < len(others):
        return None
    if others["yearly"].any():
        firm, end = others.filter("yearly").select("firm", "period_end").row(0)
        raise InputError(
            f"{sheet.name} has interim rows, but {firm} reports yearly in {end:%B}. Give the month "
            "in which all firms' years end with --year-end, or add a `quarter` column."
        )
    notes.append(
        info(
            "{file} has interim rows; years are taken to end in December (--year-end).",
            file=sheet.name,
        )
    )
    return 12


def _quarter(rows: pl.DataFrame, year_end: int | None) -> pl.Expr:
    if year_end is None:
        crowded = pl.col("crowded").fill_null(False) if "crowded" in rows.columns else pl.lit(False)
        return pl.when(~crowded).then(pl.lit(4, pl.Int8))
    into_year = (_MONTHS - year_end) % 12 + 1
    opening = (_END.dt.month() == 1) & (_END.dt.day() == 1)  # CSMAR's opening balances.
    quarter = pl.when((into_year % 3 == 0) & ~opening).then(into_year // 3)
    return pl.when(_END.is_null()).then(4).otherwise(quarter).cast(pl.Int8)


def with_period_ends(rows: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
    """`period_end` is known for every row, or absent."""
    missing = rows["period_end"].null_count()
    if missing == rows.height and not (options.quarterly or options.year_end):
        return rows.drop("period_end")
    if not missing:
        return rows
    shift = (int(options.year_end or 12) + 6) % 12 - 6
    ends = last_days(rows.select("year", "quarter", date=pl.lit(None, pl.Date)))
    return rows.with_columns(_END.fill_null(ends.dt.offset_by(f"{shift}mo").dt.month_end()))


def check_year_to_date(rows: pl.DataFrame, name: str) -> None:
    """Revenue that often falls within a year isn't cumulative, or the year ends elsewhere."""
    revenue = next((item for item in ("revenue", "total_revenue") if item in rows.columns), None)
    if revenue is None:
        return
    same_year = (pl.col("firm") == pl.col("firm").shift()) & (pl.col("year").diff() == 0)
    ordered = (
        rows.select("firm", "year", "quarter", revenue).drop_nulls().sort("firm", "year", "quarter")
    )
    falls = ordered.select((pl.col(revenue).diff() < 0).filter(same_year)).to_series()
    if falls.sum() >= 3 and 5 * falls.sum() > len(falls):
        raise InputError(
            f"{name}: revenue often falls from one quarter to the next, so it doesn't run from the "
            "year's start. Say --interim-flows quarter if each quarter stands alone, or give the "
            "month that ends the year with --year-end. To read it as it is, say "
            "--interim-flows year-to-date."
        )


def trailing_years(rows: pl.DataFrame, options: ReadOptions, notes: list[Note]) -> pl.DataFrame:
    """Flows over the last twelve months, missing where an earlier statement that they need is."""
    flows = [column for column in rows.columns if column in _ADDITIVE]
    step = pl.col("year") * 4 + pl.col("quarter")
    known = rows.select("firm", *flows, step=step)

    def earlier(back: int | pl.Expr) -> pl.DataFrame:
        wanted = rows.select("firm", step=step - back)
        return wanted.join(known, on=["firm", "step"], how="left", maintain_order="left")

    interim = rows["quarter"] != 4
    if options.interim_flows == "quarter":
        parts = [earlier(back) for back in (1, 2, 3)]
        sums = [rows[f] + parts[0][f] + parts[1][f] + parts[2][f] for f in flows]
        interim = interim | True
    else:
        last_year, year_ago = earlier(pl.col("quarter")), earlier(4)
        sums = [(rows[f] + last_year[f] - year_ago[f]).zip_with(interim, rows[f]) for f in flows]
    partial = [column for column in rows.columns if column in _PART_YEAR]
    if partial and interim.any():
        notes.append(
            warning(
                "Ratios over part of a year are left blank: {columns}.", columns=", ".join(partial)
            )
        )
    return rows.with_columns(*sums, *(rows[column].set(interim, None) for column in partial))
