"""Years, quarters, months and days, however they are spelled."""

import calendar
import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from forewarn.reading.cells.numbers import MISSING
from forewarn.reading.options import ReadOptions
from forewarn.reading.sheets import Sheet


class Period(NamedTuple):
    """A year alone has neither of the others. A month has its last day."""

    year: int
    day: date | None = None
    quarter: int | None = None


SCHEMA = pl.Schema({"year": pl.Int32, "date": pl.Date, "quarter": pl.Int8})
_YEAR = r"((?:19|20)\d\d)"
_REPORTS = {"一季": 3, "中": 6, "半年": 6, "二季": 6, "三季": 9, "": 12, "年": 12, "四季": 12}
_TIME = re.compile(r"(?<=\d)[ t]\d\d?:\d\d.*$")
_UNORDERED = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d|\d{4})")
_NAMED_DAYS = ("%d m%m %Y", "m%m %d %Y", "%Y m%m %d", "%d m%m %y")
_NAMED_MONTHS = ("m%m %Y", "%Y m%m", "m%m %y")
# Not the calendar module's, which change with the locale that a host program sets.
_MONTH_NAMES = (
    *("jan january", "feb february", "mar march mrz mär", "apr april", "may mai", "jun june"),
    *("jul july", "aug august", "sep sept september", "oct october okt", "nov november"),
    "dec december dez",
)
_MONTHS = {name: f"m{at}" for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NO_DAY = r"^(?:0+(?:\.0)?|9999\D?12\D?31.*|至今|present|ongoing)$"
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def month_end(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])


@lru_cache(maxsize=65536)
def parse_period(text: str, order: str | None = None) -> Period | None:
    """`order` matters only to dates like 01/02/2024, which are None without it."""
    text = _cleaned(text)
    with suppress(ValueError, KeyError):
        if found := re.fullmatch(rf"(?:fy ?)?{_YEAR}(?:年[度末]?| ?fy|a)?", text):
            return Period(int(found[1]))
        if found := re.fullmatch(rf"(?:fy ?)?{_YEAR}[- ]?q([1-4])|q([1-4])[- /]?{_YEAR}", text):
            return Period(int(found[1] or found[4]), quarter=int(found[2] or found[3]))
        if day := _day(text, order):
            return Period(day.year, day) if 1900 <= day.year < 2100 else None
    return None


def is_period(text: str) -> bool:
    return bool(parse_period(text, "dmy") or parse_period(text, "mdy"))


def _cleaned(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().strip(" '")
    text = re.sub(r"^([12])[,.' ](\d{3})$", r"\1\2", text)  # A year, formatted as an amount.
    return re.sub(r"^(\d{4,})[.,]0+$", r"\1", _TIME.sub("", text))


def _day(text: str, order: str | None) -> date | None:
    if found := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d{4})(\d\d)(\d\d)", text):
        return date(*(int(part) for part in found.groups() if part))
    if found := re.fullmatch(rf"{_YEAR}(?:[-/年m](\d\d?)月?|\.?(\d\d))", text):
        return month_end(int(found[1]), int(found[2] or found[3]))
    if found := re.fullmatch(rf"(\d\d?)[-/]{_YEAR}", text):
        return month_end(int(found[2]), int(found[1]))
    if found := re.fullmatch(rf"{_YEAR} ?年? ?第?(\w*?)度?(?:报告?|(?<=季)|(?<=季度))", text):
        return month_end(int(found[1]), _REPORTS[found[2]])
    if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(int(float(text)))
    if found := _UNORDERED.fullmatch(text):
        return _ordered(found, order) if order else None
    return _named_month(text)


def _ordered(found: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, (found[1], found[3], found[4]), strict=True))
    year = "%y" if len(parts["y"]) == 2 else "%Y"
    day = datetime.strptime(f"{parts['y']} {parts['m']} {parts['d']}", f"{year} %m %d").date()
    # Read day first, 18/12/31 would lie years ahead.
    return day if year == "%Y" or day.year <= date.today().year + 1 else None


def _named_month(text: str) -> date | None:
    words = re.findall(r"\d+|[a-zä]+", text)
    if not all(word.isdigit() or word in _MONTHS for word in words):
        return None
    spaced = " ".join(_MONTHS.get(word, word) for word in words)
    for form in (*_NAMED_MONTHS, *_NAMED_DAYS) if len(words) == 2 else _NAMED_DAYS:
        with suppress(ValueError):
            day = datetime.strptime(spaced, form).date()
            return day if form in _NAMED_DAYS else month_end(day.year, day.month)
    return None


def read_periods(sheet: Sheet, header: str, options: ReadOptions) -> pl.DataFrame:
    """A column as `year`, `date` and `quarter`, each null where the cell doesn't give it."""
    cells = sheet[header]
    if cells.dtype.is_temporal():
        days = cells.dt.date()
        days = days.set((days.dt.year() == 9999).fill_null(False), None)
        return pl.DataFrame({"year": days.dt.year(), "date": days}).with_columns(
            quarter=pl.lit(None, pl.Int8)
        )
    distinct = cells.drop_nulls().unique()
    distinct = distinct.filter(~distinct.cast(pl.String).str.contains(f"{MISSING}|{_NO_DAY}"))
    texts = distinct.cast(pl.String).to_list()
    order = options.date_order or _order(sheet, header, texts)
    periods = [parse_period(text, order) for text in texts]
    if None in periods:
        bad = distinct.filter(pl.Series([period is None for period in periods]))
        problem = "isn't a year or a date. Write it like 2018 or 2018-12-31."
        raise sheet.fault(header, cells.is_in(bad.implode()), problem)
    table = pl.DataFrame([tuple(p) for p in periods if p], schema=SCHEMA, orient="row")
    at = cells.replace_strict(distinct, range(len(distinct)), default=None, return_dtype=pl.UInt32)
    return pl.DataFrame([column.gather(at) for column in table])


def _order(sheet: Sheet, header: str, texts: list[str]) -> str | None:
    """The one order of day, month and year in which all of a column's dates exist."""
    unordered = [text for text in texts if _UNORDERED.fullmatch(_cleaned(text))]
    if not unordered:
        return None
    orders = ("dmy", "ymd") if all("." in text for text in unordered) else ("dmy", "mdy", "ymd")
    readings = {order: [parse_period(text, order) for text in unordered] for order in orders}
    best, *others = sorted(orders, key=lambda order: readings[order].count(None))
    for other in others:
        if None not in readings[other] and readings[other] != readings[best]:
            pairs = zip(unordered, readings[best], readings[other], strict=True)
            unsure = [text for text, one, another in pairs if one != another]
            problem = f"can be read two ways. Say --date-order {best} or --date-order {other}."
            raise sheet.fault(header, sheet[header].is_in(unsure), problem)
    return best


def are_dates(cells: pl.Series) -> bool:
    """Whether a column's first cells are days. Plain numbers are not taken for them."""
    if cells.dtype != pl.String:
        return cells.dtype.is_temporal()
    first = cells.drop_nulls().head(50)
    texts = first.filter(~first.str.contains(MISSING))
    return (
        len(texts) > 0
        and texts.cast(pl.Float64, strict=False).is_null().all()
        and all(map(is_period, texts))
    )


def last_days(periods: pl.DataFrame) -> pl.Series:
    """The day that ends each period, for calendar years and quarters."""
    month = pl.col("quarter").fill_null(4) * 3
    return periods.select(pl.col("date").fill_null(pl.date("year", month, 1).dt.month_end()))[
        "date"
    ]
