"""Rows that sum up other rows, wherever in a table they stand."""

import polars as pl

from forewarn.notes import Note, info, listed, warning
from forewarn.reading.cells.numbers import Numbers
from forewarn.reading.items import ITEMS, find_item
from forewarn.reading.options import ReadOptions
from forewarn.reading.roles import role_of
from forewarn.reading.sheets import Sheet

SUMMARY_WORDS = (
    r"(?:grand |sub-?)?totals?|sum|average|mean|median"
    r"|[合总小]计|汇总|平?均值|平均|中位.|最[大小高低]值"
)
_SUMMARY = rf"(?i)(?:^|[\s\d\p{{Han}}])(?:{SUMMARY_WORDS})(?: \d{{4}})?\W?$"
# Total was an oil company, and SUM a ticker.
_PERHAPS_A_FIRM = r"(?i)(?:^| )(?:total|sum)$"
_ROUNDING = 0.01


def without_totals(sheet: Sheet, options: ReadOptions, notes: list[Note]) -> Sheet:
    if (header := sheet.firm(options.firm_column)) is None:
        return sheet
    titles = _titles(sheet, header)
    summary = titles.is_not_null()
    if not summary.any():
        return sheet
    firms = sheet[header].cast(pl.String)
    doubtful = firms.str.contains(_PERHAPS_A_FIRM) & ~firms.str.contains("(?i)^grand ")
    doubtful = doubtful.fill_null(False)
    are_named = not firms.filter(~summary).str.contains(r"^\d").all()
    if doubtful.any() and are_named and not _adds_up(sheet, options, doubtful, ~summary):
        summary &= ~doubtful
        notes.append(
            warning(
                "{file}: {names} is read as a firm, since it isn't the sum of the other rows. "
                "If it is a total, remove its rows.",
                file=sheet.name,
                names=listed(firms.filter(doubtful).unique().sort(), 3),
            )
        )
    if summary.any():
        notes.append(
            info(
                "{file}: left out {count} rows of totals or averages: {names}.",
                file=sheet.name,
                count=int(summary.sum()),
                names=listed(titles.filter(summary).unique().sort(), 3),
            )
        )
    return sheet.holding(sheet.frame.filter(~summary))


def _titles(sheet: Sheet, header: str) -> pl.Series:
    """What each summary row is called: in the firm's place or, where that is blank, elsewhere."""
    firm = pl.col(header)
    texts = [firm] if sheet[header].dtype == pl.String else []
    if sheet[header].has_nulls():
        others = [pl.col(h) for h in sheet.headers if sheet[h].dtype == pl.String]
        texts += [pl.when(firm.is_null()).then(text) for text in others]
    titles = [pl.when(text.str.contains(_SUMMARY)).then(text) for text in texts]
    return sheet.frame.select(pl.coalesce(titles)).to_series() if titles else pl.Series([])


def _adds_up(sheet: Sheet, options: ReadOptions, totals: pl.Series, parts: pl.Series) -> bool:
    """In most columns of amounts: once, or twice where a total follows subtotals."""
    numbers = Numbers(sheet, options)
    figures = [h for h in sheet.headers if role_of(h) in (None, "value") and numbers.are_numbers(h)]
    amounts = [h for h in figures if (item := find_item(h)) and ITEMS[item].is_amount]
    columns = map(numbers.read, amounts or figures)
    sums = [(column.filter(totals).sum(), column.filter(parts).sum()) for column in columns]
    times = [float(total) / float(part) for total, part in sums if total and part]
    return 2 * sum(min(abs(x - 1), abs(x - 2)) < _ROUNDING for x in times) > len(times)
