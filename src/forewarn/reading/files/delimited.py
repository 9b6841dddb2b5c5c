"""Delimited text: CSV, TSV and ARFF."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note
from forewarn.reading.files import limits
from forewarn.reading.files.grids import TOP_ROWS, Head, find_head, to_sheet
from forewarn.reading.items import find_item
from forewarn.reading.options import ReadOptions
from forewarn.reading.roles import role_of
from forewarn.reading.sheets import UNNAMED, Sheet

_SMALL = 2**14
_PLAIN_NUMBER = re.compile(r"(-?(0|[1-9]\d*|(?=\.))(\.\d+)?([eE][-+]?\d+)?)?")
_SHOWS_POINT = re.compile(r"-?(?![1-9]\d{0,2}\.\d{3}$)\d*\.\d+")
_ARFF_ATTRIBUTE = re.compile(r"""^\s*@attribute\s+(?:'(.*?)'|"(.*?)"|(\S+))""", re.I | re.M)


def read_delimited(name: str, data: bytes, options: ReadOptions, notes: list[Note]) -> Sheet:
    try:
        separator = max("\t;|,", key=lambda separator: _regularity(data, separator))
        top = list(islice(_reader(data, separator), TOP_ROWS))
        head = find_head(name, top)
        decimal = _usual_mark(separator, top[head.height :])
        body = None
        if len(data) > _SMALL:
            typed = decimal is not None and options.decimal != "comma"
            numeric = _numeric_columns(head, top[head.height :], options) if typed else set()
            body = _quick_body(data, separator, head, numeric)
        if body is None:
            body = _body(name, list(islice(_reader(data, separator), head.height, None)), head)
    except csv.Error as error:
        raise InputError(f"{name} isn't a table ({error}). Is a quote left open?") from None
    sheet = to_sheet(name, head, body, notes, decimal)
    _check_alignment(sheet, separator, quoted=b'"' in data)
    return sheet


def read_arff(name: str, data: bytes, notes: list[Note]) -> Sheet:
    parts = re.split(r"(?im)^\s*@data\s*$", data.decode(), maxsplit=1)
    names = ["".join(groups) for groups in _ARFF_ATTRIBUTE.findall(parts[0])]
    if len(parts) < 2 or not names or parts[1].lstrip().startswith("{"):
        raise InputError(f"{name} isn't a dense ARFF file with @attribute lines and @data.")
    head = Head(names, [""] * len(names), [None] * len(names), "", parts[0].count("\n") + 1)
    lines = [line for line in parts[1].strip().splitlines() if not line.startswith("%")]
    quote = '"' if '"' in parts[1] else "'"
    rows = list(csv.reader(lines, quotechar=quote, escapechar="\\", skipinitialspace=True))
    return to_sheet(name, head, _body(name, rows, head), notes)


def _reader(data: bytes, separator: str) -> Any:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    return csv.reader(text, delimiter=separator, skipinitialspace=True)


def _regularity(data: bytes, separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells."""
    if separator.encode() not in data[: 2**16]:
        return 0
    try:
        widths = Counter(len(row) for row in islice(_reader(data, separator), TOP_ROWS))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)


def _usual_mark(separator: str, rows: list[list[str]]) -> str | None:
    """Spreadsheets everywhere write tabs, so those files must show a point: 1.234 doesn't."""
    if separator != "\t":
        return "point" if separator == "," else None
    cells = [cell.strip() for row in rows for cell in row]
    commas = any(re.search(r"\d,\d", cell) for cell in cells)
    return "point" if any(map(_SHOWS_POINT.fullmatch, cells)) and not commas else None


def _numeric_columns(head: Head, rows: list[list[str]], options: ReadOptions) -> set[int]:
    """The columns that can be parsed as numbers straight away. Codes must stay text."""
    numeric = set()
    for at, header in enumerate(head.names):
        cells = [row[at] for row in rows if at < len(row)]
        measure = find_item(header) or role_of(header) == "year" or any("." in c for c in cells)
        if measure and header != options.firm_column and all(map(_PLAIN_NUMBER.fullmatch, cells)):
            numeric.add(at)
    return numeric


def _quick_body(data: bytes, separator: str, head: Head, numeric: set[int]) -> pl.DataFrame | None:
    """The rows as Polars reads them, or None if they are too irregular for it."""
    start = data[: 2**16]
    if re.search(rb'\r[^\n]|[,;\t|] +"', start):
        return None
    reader = _reader(data, separator)
    list(islice(reader, head.height))
    for floats in (numeric, set()) if numeric else (numeric,):
        schema = {
            str(at): pl.Float64 if at in floats else pl.String for at in range(len(head.names))
        }
        try:
            return pl.read_csv(
                data,
                has_header=False,
                separator=separator,
                skip_lines=reader.line_num,
                schema=schema,
            )
        except pl.exceptions.PolarsError:
            continue
    return None


def _body(name: str, rows: list[list[str]], head: Head) -> pl.DataFrame:
    limits.check(name, len(rows), "rows")
    width = len(head.names)
    for number, row in enumerate(rows, head.height + 1):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(f"{name}, row {number} has more cells than the header has names.")
        row[width:] = []
        row += [""] * (width - len(row))
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pl.DataFrame([pl.Series(str(at), cells, pl.String) for at, cells in enumerate(columns)])


def _check_alignment(sheet: Sheet, separator: str, quoted: bool) -> None:
    """An unquoted separator shifts cells to the right, and a stray quote swallows rows."""
    last = sheet.headers[-1]
    if last.startswith(UNNAMED) and len(sheet.headers) > 1:
        problem = f"has no header. Name the column, or quote the cells that hold a {separator!r}."
        raise sheet.fault(last, sheet[last].is_not_null(), problem)
    for header in sheet.headers if quoted else ():
        if sheet[header].dtype == pl.String:
            row = rf"\n([^\n]*[{separator}]){{{min(max(len(sheet.headers) - 1, 1), 9)}}}"
            if (swallowed := sheet[header].str.contains(row)).any():
                raise sheet.fault(header, swallowed, "runs over other rows. Close its quote.")
