"""Tables that come typed: pandas and Polars frames, Parquet and Stata."""

import hashlib
import io
import re
import struct
from collections import Counter
from itertools import chain
from typing import Any

import polars as pl
import polars.selectors as cs
lazy import pandas as pd

from forewarn.errors import InputError
from forewarn.notes import Note
from forewarn.reading.files import limits
from forewarn.reading.files.archives import File
from forewarn.reading.files.grids import Head, to_sheet
from forewarn.reading.files.text import decoding_notes, encoding_of, start_of
from forewarn.reading.sheets import Sheet

_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")


def to_polars(source: Any) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
    if hasattr(source, "reset_index") and hasattr(source, "to_frame") and source.ndim == 1:
        source = source.to_frame("value" if source.name is None else source.name)
    if not hasattr(source, "reset_index") or not hasattr(source, "columns"):
        raise InputError(f"Give a path, or a pandas or Polars frame, not {type(source).__name__}.")
    keyed = any(source.index.names) or source.index.dtype.kind not in "iu"
    levels = [at for at, name in enumerate(source.index.names) if name not in list(source.columns)]
    table = source.reset_index(level=levels) if keyed and levels else source
    headers = [" ".join(map(str, h)).strip() if isinstance(h, tuple) else str(h) for h in table]
    if repeated := [header for header, count in Counter(headers).items() if count > 1]:
        raise InputError(f"The frame has two columns called {repeated[0]!r}. Rename one.")
    return pl.DataFrame([_column(h, table.iloc[:, at]) for at, h in enumerate(headers)])


def _column(header: str, cells: Any) -> pl.Series:
    """Goes through NumPy, since Polars' own conversion needs PyArrow and refuses mixed types."""
    values = cells.astype(float).to_numpy() if cells.dtype == "boolean" else cells.to_numpy()
    if values.dtype.kind in "iufb":
        return pl.Series(header, values, nan_to_null=True)
    texts = [
        None if missing else value.decode() if isinstance(value, bytes) else str(value)
        for value, missing in zip(values, cells.isna(), strict=True)
    ]
    return pl.Series(header, texts, pl.String)


def fingerprint(frame: pl.DataFrame) -> str:
    digest = hashlib.sha256()
    for part in frame.iter_slices(100_000):
        digest.update(part.write_csv().encode())
    return digest.hexdigest()


def read_frame(name: str, frame: pl.DataFrame, notes: list[Note]) -> Sheet:
    limits.check(name, frame.width, "columns")
    if not frame.width:
        raise InputError(f"{name} is empty.")
    names = [header.strip() for header in frame.columns]
    frame = pl.DataFrame([column.alias(str(at)) for at, column in enumerate(frame.get_columns())])
    usable = cs.numeric() | cs.string() | cs.boolean() | cs.date() | cs.datetime()
    frame = frame.with_columns(
        (cs.categorical() | cs.enum() | cs.binary() | cs.by_dtype(pl.Null)).cast(pl.String)
    )
    if unusable := frame.select(~usable).columns:
        raise InputError(
            f"{name}: {names[int(unusable[0])]!r} holds no numbers, text or dates. Remove it."
        )
    head = Head(names, [""] * len(names), [None] * len(names), "", 0)
    return to_sheet(name, head, frame, notes)


def read_parquet(file: File) -> pl.DataFrame:
    try:
        table = pl.scan_parquet(io.BytesIO(file.data))
        rows, columns = table.select(pl.len()).collect().item(), len(table.collect_schema())
        limits.check(file.name, rows, "rows")
        limits.check(file.name, rows * columns * 8, "bytes when unpacked")
        return table.collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{file.name} is a damaged Parquet file: {error}") from None


def read_stata(file: File, encoding: str | None, notes: list[Note]) -> pl.DataFrame:
    try:
        table = pd.read_stata(io.BytesIO(file.data))
        if dated := list(table.select_dtypes("datetime")):
            counts = pd.read_stata(io.BytesIO(file.data), columns=dated, convert_dates=False)
        for header in dated:
            # pandas gives a quarter (%tq) as its first day. Stata counts them from 1960.
            days = table[header].dropna().dt
            if (counts[header].dropna() == (days.year - 1960) * 4 + days.quarter - 1).all():
                table[header] = table[header].dt.to_period("Q")
        frame = to_polars(table)
    except (ValueError, LookupError, ArithmeticError, struct.error) as error:
        raise InputError(f"{file.name} can't be read as a Stata file: {error}") from None
    return frame if _UNICODE_STATA.match(file.data) else _decoded(file.name, frame, encoding, notes)


def _decoded(
    name: str, frame: pl.DataFrame, encoding: str | None, notes: list[Note]
) -> pl.DataFrame:
    """Stata 13 and earlier write the system's code page, and pandas takes that for Latin-1."""
    cells = (column.unique(maintain_order=True) for column in frame.select(cs.string()))
    widths = {column.str.len_chars().max() for column in frame.select(cs.string())}
    garbled = [text for text in chain(frame.columns, *cells) if text and not text.isascii()]
    if not garbled:
        return frame
    # A column's width is in bytes, so its longest texts may have been cut inside a character.
    whole = [x for x in garbled if len(x) not in widths] or garbled
    encoding = encoding or encoding_of("\0".join(whole).encode("latin-1"))
    meant = {text: start_of(name, text.encode("latin-1"), encoding) for text in garbled}
    notes += decoding_notes(name, encoding)
    return frame.with_columns(cs.string().replace(meant)).rename(meant, strict=False)
