"""Firms' codes: always text, and the same firm however a file or a user spells it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from forewarn.reading.roles import STOCK_CODES, rank_of
from forewarn.reading.sheets import FILE, Sheet

# Only a code's own exchange is dropped: 000001.SZ is a bank, but 000001.SH is the index.
_EXCHANGES = (("[569]", "SH|SS|XSHG"), ("[0-3]", "SZ|XSHE"), ("[489]", "BJ"))
_WIDTHS = {STOCK_CODES + " 最新股票代码 gvkey global_company_key": 6, "cik": 10}
_SUFFIXED = re.compile(r"(\d+)[. ]([A-Z]{1,4})|(.+?)[. ](O|N|OQ|US|US EQUITY)")


def tidy_codes(codes: pl.Series) -> pl.Series:
    codes = codes.cast(pl.String).str.normalize("NFKC").str.strip_chars()
    codes = codes.str.replace(r"""^(?:="(\d+)"|'(\d+)|(\d+)\.0)$""", "${1}${2}${3}")
    for first, names in _EXCHANGES:
        marked = rf"(?i)^(?:({first}\d{{5}})\.(?:{names})|(?:{names})\.?({first}\d{{5}}))$"
        codes = codes.str.replace(marked, "${1}${2}")
    return codes


def read_codes(sheet: Sheet, header: str) -> pl.Series:
    """Where the header implies a width, the zeros that a spreadsheet dropped come back."""
    cells = sheet[header]
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    distinct = cells.drop_nulls().unique()
    codes = tidy_codes(distinct)
    if (rounded := codes.str.contains(r"^\d\.\d+[eE]\+\d+$")).any():
        problem = "is a code that a spreadsheet has rounded. Export the column as text."
        raise sheet.fault(header, cells.is_in(distinct.filter(rounded).implode()), problem)
    for words, width in _WIDTHS.items():
        if rank_of(header, words) is not None:
            codes = codes.str.zfill(width).zip_with(codes.str.contains(r"^[1-9]\d*$"), codes)
    if cells.dtype != pl.String or not codes.equals(distinct):
        cells = cells.replace_strict(distinct, codes, default=None, return_dtype=pl.String)
    if FILE in sheet.frame.columns:  # Of files read as one, only some may have kept their zeros.
        intact = sheet[FILE].filter(cells.str.starts_with("0")).unique()
        cells = match_codes(cells, cells.filter(sheet[FILE].is_in(intact.implode())))
    return cells.alias("firm")


def match_codes(typed: Iterable[str] | pl.Series, known: Iterable[str] | pl.Series) -> pl.Series:
    """Each code as `known` spells it, or as written if it matches no one firm there.

    A code may have lost its leading zeros, changed case, or gained or lost an exchange's suffix.
    """
    codes = pl.Series("firm", typed if isinstance(typed, pl.Series) else list(map(str, typed)))
    codes = codes.cast(pl.String)
    known = (known if isinstance(known, pl.Series) else pl.Series(list(known))).cast(pl.String)
    known, distinct = known.drop_nulls().unique(), codes.drop_nulls().unique()
    strays = distinct.filter(~distinct.is_in(known.implode()))
    if strays.is_empty() or known.is_empty():
        return codes
    exact, by_stem = set(known), defaultdict(list)
    for code in exact:
        by_stem[_stem(code)].append(code)
    matches = {}
    for stray, tidied in zip(strays, tidy_codes(strays), strict=True):
        fitting = [c for c in by_stem[_stem(tidied)] if _fits(tidied, c)]
        if tidied in exact or len(fitting) == 1:
            matches[stray] = tidied if tidied in exact else fitting[0]
    return codes.replace(matches) if matches else codes


def reunited(codes: pl.Series, periods: pl.Series) -> pl.Series:
    """Rows pasted together may spell one firm 4 and 000004. Two firms would share a period."""
    distinct = codes.drop_nulls().unique()
    padded = distinct.filter(distinct.str.starts_with("0"))
    if padded.is_empty() or (matched := match_codes(distinct, padded)).equals(distinct):
        return codes
    rows = pl.DataFrame({"typed": codes, "firm": codes.replace(distinct, matched), "at": periods})
    apart = (pl.col("typed").n_unique().over("firm", "at") > 1).alias("apart")
    rows = rows.with_columns(apart)
    firm = pl.when(pl.col("apart").any().over("firm")).then("typed").otherwise("firm")
    return rows.select(firm=firm).to_series()


@lru_cache(2**16)  # Each file of a folder asks again about the firms of all before it.
def _stem(code: str) -> str:
    return _parts(code)[0].lstrip("0")


def _parts(code: str) -> tuple[str, str | None]:
    found = _SUFFIXED.fullmatch(code.upper())
    return (found[1] or found[3], found[2] or found[4]) if found else (code.upper(), None)


def _fits(one: str, other: str) -> bool:
    (stem, suffix), (other_stem, other_suffix) = _parts(one), _parts(other)
    if suffix and other_suffix and suffix != other_suffix:
        return False
    if {suffix, other_suffix} & {"SH", "SZ"}:  # Left on only where it isn't the firm's exchange.
        return len(stem) != len(other_stem)
    # Zeros are lost all at once, so Hong Kong's 00700 isn't Shenzhen's 000700.
    return stem == other_stem or not (stem.startswith("0") and other_stem.startswith("0"))
