"""Tables as CSV files that open safely in a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl
import polars.selectors as cs

BACKTEST_TABLES = ("predictions", "metrics", "comparisons")
_STARTS_A_FORMULA = r"([=+\-@\t\r])"


def write_csv(table: pl.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = table.select(cs.string())
    # Excel reads a file without a byte-order mark in the system's code page.
    foreign = any(column.str.contains(r"[^\x00-\x7f]").any() for column in text)
    safe = table.with_columns(cs.string().str.replace(f"^{_STARTS_A_FORMULA}", "'$1"))
    with path.open("wb") as file:
        safe.write_csv(file, include_bom=foreign or not "".join(table.columns).isascii())


def read_as_text(path: Path) -> pl.DataFrame:
    """What `write_csv` wrote, without its apostrophes."""
    table = pl.read_csv(path.read_bytes(), infer_schema=False)
    return table.with_columns(pl.all().str.replace(f"^'{_STARTS_A_FORMULA}", "$1"))


def write_tables(result: object, names: Iterable[str], folder: Path) -> None:
    """Each of these attributes of `result`, under its own name."""
    for name in names:
        write_csv(getattr(result, name), folder / f"{name}.csv")


def paths_of(names: Iterable[str], folder: Path) -> list[Path]:
    """Where `write_tables` would write."""
    return [folder / f"{name}.csv" for name in names]
