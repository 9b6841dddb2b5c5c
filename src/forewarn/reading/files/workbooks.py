"""Excel and OpenDocument workbooks."""

import io
import logging
import re
import zipfile
from collections.abc import Callable

import polars as pl
lazy import fastexcel
lazy from fastexcel import DType, ExcelReader

from forewarn.errors import InputError
from forewarn.notes import Note, info, listed
from forewarn.reading.files import limits
from forewarn.reading.files.archives import File
from forewarn.reading.files.grids import TOP_ROWS, find_head, is_known, to_sheet
from forewarn.reading.options import ReadOptions
from forewarn.reading.sheets import Sheet, as_text

# It would print a line for every empty column.
logging.getLogger("fastexcel").addHandler(logging.NullHandler())


def read_workbook(file: File, options: ReadOptions, notes: list[Note]) -> list[Sheet]:
    _check_extent(file)
    try:
        book = fastexcel.read_excel(file.data)
        chosen = [tab for tab in book.sheet_names if tab in options.sheet]
        tabs = chosen or book.sheet_names
        if options.sheet and not chosen and len(tabs) > 1:
            raise InputError(f"{file.name} has no such --sheet. Its sheets: {listed(tabs)}.")
        tops = {tab: _top(book, tab) for tab in tabs}
        kept = chosen or _with_data(tops)
        if len(kept) < len(tabs):
            skipped = listed(tab for tab in tabs if tab not in kept)
            notes.append(
                info("{file}: passed over the sheets {sheets}.", file=file.name, sheets=skipped)
            )
        names = {tab: f"{file.name}/{tab}" if len(kept) > 1 else file.name for tab in kept}
        return [_sheet(book, tab, names[tab], tops[tab], notes) for tab in kept]
    except BaseException as error:
        # A cut-off .xls makes the reader panic, and that exception's class can't be imported.
        panicked = type(error).__name__ == "PanicException"
        if not panicked and not isinstance(error, fastexcel.FastExcelError):
            raise
        cause = "it is damaged" if panicked else str(error).splitlines()[0]
        raise InputError(
            f"{file.name} can't be opened ({cause}). Save it again as .xlsx, with no password."
        ) from None


def _check_extent(file: File) -> None:
    """One stray cell in a far corner would make the reader allocate the whole rectangle."""
    if not file.data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        for part in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            xml = archive.read(part)
            last = re.search(rb' r="[A-Z]*(\d+)"', xml[max(xml.rfind(b"<row"), 0) :])
            if last and (far := max(re.findall(rb' r="([A-Z]{3})\d', xml), default=None)):
                width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(far)))
                limits.check(file.name, int(last[1]) * width, "cells in a sheet")


def _top(book: ExcelReader, tab: str) -> list[list[str]]:
    top = book.load_sheet(tab, header_row=None, skip_rows=0, n_rows=TOP_ROWS, dtypes="string")
    if not top.width:
        return []
    return [
        [(cell or "").removesuffix(" 00:00:00") for cell in row] for row in top.to_polars().rows()
    ]


def _with_data(tops: dict[str, list[list[str]]]) -> list[str]:
    """Sheets with figures in several columns; of those, the ones with headers that we know."""
    tables = [
        tab
        for tab, rows in tops.items()
        if any(sum(map(bool, row)) > 1 and re.search(r"\d", "".join(row)) for row in rows[1:])
    ]
    known = [tab for tab in tables if any(is_known(c) for row in tops[tab][:12] for c in row if c)]
    return known or tables or list(tops)[:1]


def _sheet(
    book: ExcelReader, tab: str, name: str, top: list[list[str]], notes: list[Note]
) -> Sheet:
    head = find_head(name, top)
    if len(top) <= head.height:
        nothing = pl.DataFrame(schema={str(at): pl.String for at in range(len(head.names))})
        return to_sheet(name, head, nothing, notes)

    def load(dtype: DType | None) -> pl.DataFrame:
        return book.load_sheet(
            tab, header_row=None, skip_rows=head.height, schema_sample_rows=None, dtypes=dtype
        ).to_polars()

    try:
        body = load(None)
    except fastexcel.UnsupportedColumnTypeCombinationError:
        body = load("string")
    return to_sheet(name, head, _with_exact_numbers(body.cast({pl.Null: pl.String}), load), notes)


def _with_exact_numbers(body: pl.DataFrame, load: Callable[[DType], pl.DataFrame]) -> pl.DataFrame:
    """Among text, the reader spells a number with a decimal point and at most nine decimals."""
    mixed = [
        cells
        for cells in body
        if cells.dtype == pl.String and cells.str.contains(r"^-?(\d+\.\d+|0)$").any()
    ]
    if not mixed:
        return body
    # Text that looks like a number can be read as a float, but never as a boolean.
    floats, booleans = load("float"), load("boolean")
    for cells in mixed:
        is_text = booleans[cells.name].is_null() | cells.is_in(["true", "false"])
        if not is_text.all():
            body = body.with_columns(cells.zip_with(is_text, as_text(floats[cells.name])))
    return body
