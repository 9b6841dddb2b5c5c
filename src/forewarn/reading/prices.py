"""Closes or returns of shares and of an index: daily or monthly, long or wide."""

import re

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info, listed, warning
from forewarn.reading.cells.dates import are_dates, is_period, last_days, read_periods
from forewarn.reading.cells.numbers import Numbers
from forewarn.reading.cells.units import PERCENT
from forewarn.reading.file_names import firm_in, stem_of
from forewarn.reading.gathering import stack
from forewarn.reading.headers import parse_header
from forewarn.reading.lists import firm_column, read_firms
from forewarn.reading.options import ReadOptions
from forewarn.reading.repeats import without_repeats
from forewarn.reading.roles import ROLES, rank_of
from forewarn.reading.scales import stated_scale
from forewarn.reading.sheets import ROW, Sheet
from forewarn.reading.sources import Source, open_sources
from forewarn.reading.tables import Prices

_WHEN = (
    f"{ROLES['date']} trade_date trading_date trddt trdmnt idxtrd01 交易日期 交易日 交易月份 月份 "
    f"day month year_month datetime time {ROLES['period_end']}"
)
_IN_PERCENT = "pct_chg pct_change 涨跌幅 月涨跌幅 区间涨跌幅"
_RETURNS = (
    "return returns ret total_return mretwd dretwd cmretwdos cdretwdos cmretwdtl cdretwdtl vwretd "
    "考虑现金红利再投资的月个股回报率 考虑现金红利再投资的日个股回报率 monret dret "
    "考虑现金红利再投资的综合月市场回报率(流通市值加权平均法) monthly_return daily_return "
    f"market_return retindex 收益率 月收益率 日收益率 回报率 {_IN_PERCENT}"
)
_ADJUSTED = "adj_close adjusted_close adjprcwd 复权收盘价 后复权收盘价 前复权收盘价"
_CLOSES = (
    "close close_price closing_price mclsprc clsprc clpr clsindex 收盘价 收盘 月收盘价 "
    "收盘指数 price prc"
)
# Plain closes come last, since they jump at splits and dividends.
_VALUES = f"{_ADJUSTED} {_RETURNS} {_CLOSES}"
_CRSP_MISSING = r"^(?:[A-E]|-(?:44|55|66|77|88|99)(?:\.0*)?)$"
_VOLUME = "volume vol mnshrtrd dnshrtrd trdvol 成交量"


def read_prices(source: Source, options: ReadOptions, firms: pl.Series) -> Prices:
    return _read(source, options, firms)


def read_index(source: Source, options: ReadOptions) -> Prices:
    return _read(source, options, None)


def _read(source: Source, options: ReadOptions, firms: pl.Series | None) -> Prices:
    opened = open_sources([source], options)
    sheets = [_with_whole_dates(sheet) for sheet in opened.sheets]
    if firms is not None:
        firms = firms.unique()
        sheets = _by_firm([_lengthened(sheet, options) for sheet in sheets], options, firms)
    sheets = stack(sheets)
    name = listed((sheet.name for sheet in sheets), 2)
    rows = pl.concat([_rows(s, options, firms, opened.notes) for s in sheets], how="diagonal")
    if "close" in rows.columns and "return" in rows.columns:
        raise InputError(f"{name}: some tables give closes and others returns. Give one kind.")
    keys = ["date"] if firms is None else ["firm", "date"]
    rows = without_repeats(rows, keys, name, opened.notes)
    return Prices(rows, opened.hashes, opened.summary())


def _with_whole_dates(sheet: Sheet) -> Sheet:
    """A year, a month and perhaps a day, each in its own column, become one date."""
    year, month, day = sheet.role("year"), sheet.find("month 月份 月"), sheet.find("day 日")
    if not year or not month or _date_column(sheet) not in (None, month, day):
        return sheet
    parts = [
        pl.col(header).cast(pl.String).str.replace(r"(\.0|[年月日])$", "")
        for header in filter(None, (year, month, day))
    ]
    if sheet.frame.select(parts[1].str.contains(r"\d{4}").any()).item():  # It has its own year.
        return sheet
    dates = sheet.frame.select(date=pl.concat_str(parts, separator="-"))
    return sheet.holding(sheet.frame.drop(filter(None, (year, month, day))).hstack(dates))


def _date_column(sheet: Sheet) -> str | None:
    return sheet.find(_WHEN) or next((h for h in sheet.headers[:3] if are_dates(sheet[h])), None)


def _value_column(sheet: Sheet, options: ReadOptions) -> str | None:
    return sheet.named(options.price_column) or sheet.find(_VALUES)


def _lengthened(sheet: Sheet, options: ReadOptions) -> Sheet:
    """A row per firm and date, from dates across or firms across."""
    firm = sheet.role("firm", options.firm_column)
    tagged = {h: parse_header(h).period for h in sheet.headers if parse_header(h).tagged}
    dates = {h: h for h in sheet.headers if is_period(h)}
    if firm and (across := {h: day for h, day in tagged.items() if day} or dates):
        names = {parse_header(h).undated for h in across if h in tagged}
        name = next((n for n in sorted(names) if rank_of(n, _VALUES) is not None), "value")
        across = {h: d for h, d in across.items() if not names or parse_header(h).undated == name}
        return _unpivoted(sheet, options, firm, "date", across, name)
    when = _date_column(sheet)
    if firm or when is None or _value_column(sheet, options):
        return sheet
    codes = {header: header for header in sheet.headers if header != when}
    return _unpivoted(sheet, options, when, "firm", codes, "value")


def _by_firm(sheets: list[Sheet], options: ReadOptions, firms: pl.Series) -> list[Sheet]:
    """A file that names no firm belongs to the one that it is named for."""
    # Searching for the firms' column is slow, so one file answers for all with its headers.
    alike = {tuple(sheet.headers): sheet for sheet in sheets}
    unnamed = {headers for headers, sheet in alike.items() if _names_no_firm(sheet, options, firms)}
    known, named = set(firms), []
    for sheet in sheets:
        if tuple(sheet.headers) in unnamed and sheet[_date_column(sheet) or ROW].is_unique().all():
            firm = stem if (stem := stem_of(sheet.name)) in known else firm_in(sheet.name)
            sheet = sheet.holding(sheet.frame.with_columns(firm=pl.lit(firm)))
        named.append(sheet)
    return named


def _names_no_firm(sheet: Sheet, options: ReadOptions, firms: pl.Series) -> bool:
    if (when := _date_column(sheet)) is None:
        return False
    try:
        firm_column(sheet, options, firms, taken=[when, *_measures(sheet, options)])
    except InputError:
        return True
    return False


def _measures(sheet: Sheet, options: ReadOptions) -> list[str]:
    """Columns that are never the firm, though a volume of 4 looks like the code 000004."""
    words = f"{_VALUES} {_VOLUME} open high low 开盘价 最高价 最低价"
    known = [header for header in sheet.headers if rank_of(header, words) is not None]
    return [*known, _value_column(sheet, options) or ""]


def _unpivoted(
    sheet: Sheet, options: ReadOptions, key: str, across: str, headers: dict[str, str], value: str
) -> Sheet:
    top = sheet.frame.drop(ROW).head(1).cast(pl.String).row(0, named=True)
    if top[key] is None and not any(re.match(r"[-+.\d]+$", cell or "") for cell in top.values()):
        sheet = sheet.holding(sheet.frame.slice(1))  # Names under the codes.
    numbers = Numbers(sheet, options)
    headers = {
        header: new
        for header, new in headers.items()
        if header != key and numbers.are_numbers(header)
    }
    if not headers:
        raise sheet.lacks("closes or returns", "Head them `close` or `return`.")
    if value == "value" and any(
        sheet[h].dtype == pl.String and sheet[h].str.ends_with("%").any() for h in headers
    ):
        value = "return"
    unit = parse_header(value).scale or 1
    columns = [numbers.read(header, unit, keep_unit=True) for header in headers]
    down = sheet[key].alias("date") if across == "firm" else sheet[key]
    frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    frame = frame.hstack([sheet[ROW], down]).unpivot(
        index=[ROW, down.name], variable_name=across, value_name=value
    )
    names = {str(at): name for at, name in enumerate(headers.values())}
    return sheet.holding(frame.drop_nulls(value).with_columns(pl.col(across).replace(names)))


def _rows(
    sheet: Sheet, options: ReadOptions, firms: pl.Series | None, notes: list[Note]
) -> pl.DataFrame:
    if (when := _date_column(sheet)) is None:
        raise sheet.lacks("column of dates", "Head it `date`.")
    others = [header for header in sheet.headers if header not in (when, sheet.role("firm"))]
    header = _value_column(sheet, options) or (others[0] if len(others) == 1 else None)
    if header is None:
        raise sheet.lacks("closes or returns", "Name their column with --price-column.")
    numbers = Numbers(sheet, options)
    values = _values(sheet, header, numbers, options, notes)
    days = last_days(read_periods(sheet, when, options))
    if (lost := days.is_null() & values.is_not_null()).any():
        raise sheet.fault(when, lost, "gives no date. Fill it in or remove the row.")
    if (days.dt.day() == 1).all():  # A spreadsheet turns a month into its first day.
        days = days.dt.month_end()
    columns = [days, values]
    if firms is not None:
        firm = firm_column(sheet, options, firms, taken=[when, *_measures(sheet, options), header])
        columns.insert(0, read_firms(sheet, firm, firms, needed=values.is_not_null()))
    elif (code := sheet.find(f"{ROLES['firm']} indexcd markettype")) and sheet[code].n_unique() > 1:
        raise InputError(
            f"{sheet.name} holds several indices ({listed(sheet[code].unique().sort())}). Keep one."
        )
    if volume := sheet.find(_VOLUME):
        columns.append(
            numbers.read(volume, stated_scale(sheet, volume, options) or 1).alias("volume")
        )
    rows = pl.DataFrame(columns).drop_nulls(values.name)
    if rows.is_empty():
        raise InputError(f"{sheet.name}, column {header!r} has no prices.")
    notes.append(
        info(
            "{file}: read {count} values of {column} as {kind}.",
            file=sheet.name,
            count=rows.height,
            column=header,
            kind=values.name,
        )
    )
    return rows


def _values(
    sheet: Sheet, header: str, numbers: Numbers, options: ReadOptions, notes: list[Note]
) -> pl.Series:
    """A series called `close` or `return`."""
    if not _are_returns(sheet, header, numbers, options):
        closes = numbers.read(header).alias("close")
        if rank_of(header, "prc") is not None:  # CRSP marks a bid-ask midpoint with a minus.
            closes = closes.abs()
        if count := int((closes <= 0).sum()):
            notes.append(
                warning(
                    "{file}: left out {count} closes of zero or less.", file=sheet.name, count=count
                )
            )
        return closes.set((closes <= 0).fill_null(False), None)
    stated = stated_scale(sheet, header, options, "return")
    scale = stated or (PERCENT if rank_of(header, _IN_PERCENT) is not None else 1.0)
    if rank_of(header, "ret") is not None and sheet.find("permno"):
        coded = sheet[header].cast(pl.String).str.contains(_CRSP_MISSING).fill_null(False)
        blanked = sheet.frame.with_columns(sheet[header].set(coded, None))
        numbers = Numbers(sheet.holding(blanked), options)
    returns = numbers.read(header, scale).alias("return")
    close, before = sheet.find("close"), sheet.find("pre_close")
    if close and before and scale == PERCENT and not stated:
        # The header alone doesn't settle whether the change was multiplied by 100.
        change = numbers.read(close) / numbers.read(before) - 1
        is_fraction = (returns * 100 - change).abs() < (returns - change).abs()
        returns = (
            numbers.read(header).alias("return").zip_with(is_fraction.fill_null(False), returns)
        )
    if (impossible := returns < -1).any():
        problem = "is a loss of over 100%. If returns are percentages, say --unit return=%."
        raise sheet.fault(header, impossible, problem)
    return returns


def _are_returns(sheet: Sheet, header: str, numbers: Numbers, options: ReadOptions) -> bool:
    if any(rank_of(text, _VALUES) is not None for text in sheet.spellings(header)):
        return any(rank_of(text, _RETURNS) is not None for text in sheet.spellings(header))
    if options.price_column in ("close", "return"):
        return options.price_column == "return"
    values = numbers.read(header).drop_nulls()
    return 10 * (values < 0).sum() > len(values)
