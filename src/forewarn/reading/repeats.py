"""Rows that report the same thing twice, in one table or in several."""

from collections.abc import Sequence

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info

VERSION = "\0version"
# Vendors round differently, so figures this close are the same figure.
_TOLERANCE = 1e-3


def sort_by(rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Most files come sorted, and checking is far cheaper than sorting."""
    in_order = pl.lit(True)
    for key in map(pl.col, reversed(keys)):
        in_order = (key > key.shift()) | ((key == key.shift()) & in_order)
    if rows.select(in_order.all()).item():
        return rows
    order = pl.arg_sort_by([_sortable(rows[key]) for key in keys], maintain_order=True)
    return rows.rechunk()[rows.select(order).to_series()]


def _sortable(cells: pl.Series) -> pl.Expr:
    """Codes repeat, so each is compared as text once, and after that as a number."""
    column = pl.col(cells.name)
    if cells.dtype != pl.String:
        return column
    return column.cast(pl.Enum(cells.drop_nulls().unique().sort()))


def without_repeats(
    rows: pl.DataFrame, keys: Sequence[str], name: str, notes: list[Note]
) -> pl.DataFrame:
    """Sorted, with one row for each key: the first published, where the table tells which."""
    rows = sort_by(rows, keys)
    again = pl.all_horizontal(pl.col(key) == pl.col(key).shift() for key in keys).fill_null(False)
    repeated = rows.select(again | again.shift(-1, fill_value=False)).to_series()
    if repeated.any():
        firsts = _first_published(rows.filter(repeated), keys, name)
        count = repeated.sum() - firsts.height
        notes.append(
            info("{file}: left out {count} repeated or restated rows.", file=name, count=int(count))
        )
        rows = pl.concat([rows.filter(~repeated), firsts.select(rows.columns)]).sort(keys)
    return rows.drop(VERSION, strict=False)


def _first_published(rows: pl.DataFrame, keys: Sequence[str], name: str) -> pl.DataFrame:
    for order in (pl.col(c) for c in ("announced", VERSION) if c in rows.columns):
        rows = rows.filter(order.eq_missing(order.min().over(keys)))
    if {"announced", "period_end"} <= set(rows.columns):
        # A firm that moves its year's end reports two years that overlap, in one filing.
        end = pl.col("period_end")
        rows = rows.filter(pl.col("announced").is_null() | end.eq_missing(end.max().over(keys)))
    merged = rows.group_by(keys).agg(pl.all().drop_nulls().first())
    firsts = rows.select(keys).join(merged, on=keys, how="left", maintain_order="left")
    for column in rows.columns:
        fix = "Remove one of the rows, or add the dates on which they were published."
        _check_agreement(rows.select(keys), firsts[column], rows[column], name, fix)
    return merged


def join(left: pl.DataFrame, right: pl.DataFrame, keys: Sequence[str], name: str) -> pl.DataFrame:
    """All rows and columns of both. A statement is known once its last part is published."""
    shared = [column for column in right.columns if column in left.columns and column not in keys]
    rows = left.join(
        right, on=keys, how="full", coalesce=True, suffix="\0", maintain_order="left_right"
    )
    for column in shared:
        one, other = rows[column], rows.drop_in_place(f"{column}\0")
        if one.dtype != other.dtype:
            one, other = as_category(one), as_category(other)
        if column in ("announced", "period_end"):
            one = one.zip_with((one >= other).fill_null(one.is_not_null()), other)
        else:
            fix = "Keep that column in only one of the files, or --drop it."
            _check_agreement(rows.select(keys), one, other, name, fix)
        rows = rows.with_columns(one.fill_null(other))
    return rows


def as_category(cells: pl.Series) -> pl.Series:
    """A rating of 2 is one category, whether or not its own file also holds an `NR`."""
    text = cells.cast(pl.String)
    return text.str.strip_suffix(".0") if cells.dtype.is_float() else text


def _check_agreement(
    keys: pl.DataFrame, one: pl.Series, other: pl.Series, name: str, fix: str
) -> None:
    differ = (one - other).abs() > _TOLERANCE * one.abs() if one.dtype.is_float() else one != other
    if differ.any():
        at = differ.arg_true()[0]
        parts = (f"{key} {value}" for key, value in keys.row(at, named=True).items())
        which = ", ".join(parts).removesuffix(", quarter 4")
        raise InputError(
            f"{name}: conflicting duplicates for {which}: {one.name} is both {one[at]} and "
            f"{other[at]}. {fix}"
        )
