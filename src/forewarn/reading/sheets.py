"""A table with its header found and its cells not yet understood."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import listed
from forewarn.reading.headers import parse_header, plain
from forewarn.reading.roles import ROLES, rank_of

# Hidden columns that follow each row through every reshaping, for messages.
ROW, FILE = "\0row", "\0file"
UNNAMED = "(unnamed) "


@dataclass(frozen=True)
class Sheet:
    name: str
    frame: pl.DataFrame
    labels: Mapping[str, str] = field(default_factory=dict)
    """A second header row, such as CSMAR's Chinese labels under its codes."""
    units: Mapping[str, float] = field(default_factory=dict)
    """A header row of units."""
    margins: str = ""
    """The text above and below the table."""
    amounts: float | None = None
    """The unit that it declares for all its amounts."""
    decimal: str | None = "point"
    """The decimal mark to assume where no cell shows it; None if the format leaves it open."""
    vendor: str | None = None
    """Set where the layout, not the headers, tells."""

    @property
    def headers(self) -> list[str]:
        return [header for header in self.frame.columns if header not in (ROW, FILE)]

    def __getitem__(self, header: str) -> pl.Series:
        return self.frame.get_column(header)

    def holding(self, frame: pl.DataFrame) -> Sheet:
        return replace(self, frame=frame)

    def spellings(self, header: str) -> tuple[str, ...]:
        return (header, self.labels[header]) if header in self.labels else (header,)

    def find(self, words: str) -> str | None:
        """The header that comes first in a list of words."""
        ranked = [
            (rank, header)
            for header in self.headers
            for spelling in self.spellings(header)
            if (rank := rank_of(spelling, words)) is not None
        ]
        return min(ranked)[1] if ranked else None

    def role(self, role: str, typed: str | None = None) -> str | None:
        """The column that the user named for a role, or else the one whose header says so."""
        return self.named(typed) or self.find(ROLES[role])

    def firm(self, typed: str | None) -> str | None:
        """The column of codes, or of names where there is none."""
        return self.role("firm", typed) or self.role("name")

    def named(self, typed: str | None) -> str | None:
        """The header that the user means, who may leave out its unit or change its case."""
        if typed is None or typed in self.frame.columns:
            return typed
        for simplify in (plain, lambda text: parse_header(text).key):
            wanted = simplify(typed)
            found = [h for h in self.headers if wanted in map(simplify, self.spellings(h))]
            if wanted and len(found) == 1:
                return found[0]
        return None

    def place(self, index: int) -> str:
        name = self[FILE][index] if FILE in self.frame.columns else self.name
        return f"{name}, row {self[ROW][index]}"

    def fault(self, header: str, where: pl.Series, problem: str) -> InputError:
        """An error about the first of the cells `where`."""
        index = where.arg_true()[0]
        cell = self[header][index]
        shown = "the empty cell" if cell is None else repr(str(cell)[:60])
        return InputError(f"{self.place(index)}, column {header!r}: {shown} {problem}")

    def lacks(self, what: str, fix: str) -> InputError:
        return InputError(f"{self.name} has no {what}. Its columns: {listed(self.headers)}. {fix}")


def as_text(cells: pl.Series) -> pl.Series:
    """Numbers lose their decimal mark (2.125 is `2125e-3`), since text beside them may differ."""
    text = cells.cast(pl.String)
    if not cells.dtype.is_float():
        return text
    text = text.str.strip_suffix(".0")
    parts = text.str.extract_groups(r"^(-?\d+)\.(\d+)(?:e\+?(-?\d+))?$").struct.unnest()
    power = pl.col("3").cast(pl.Int32).fill_null(0) - pl.col("2").str.len_bytes().cast(pl.Int32)
    unmarked = parts.select(pl.format("{}{}e{}", "1", "2", power)).to_series()
    return unmarked.fill_null(text).alias(cells.name)
