"""The tidy tables that reading produces, whatever layout they came in."""

from dataclasses import dataclass, field

import polars as pl

from forewarn.notes import Note

EVENTS = pl.Schema({"firm": pl.String, "year": pl.Int32, "date": pl.Date, "restored": pl.Boolean})


@dataclass(frozen=True)
class ColumnUse:
    """What became of one column of the user's files."""

    source: str
    header: str
    role: str  # firm, period, item, own, fact, label or ignored
    name: str = ""
    scale: float = 1.0
    reason: str = ""


@dataclass(frozen=True)
class Statements:
    """One row per firm and period, sorted; or a cross-section in the file's order.

    Besides `items`, `own` and `label`, `rows` holds those of these columns that are known:
    `firm` (text), `year` (Int32, fiscal), `quarter` (Int8, quarterly tables only; flows are then
    trailing twelve months), `period_end` and `announced` (dates). A cross-section has no `year`.
    """

    rows: pl.DataFrame
    items: tuple[str, ...] = ()
    """Float columns under their canonical names: amounts in currency units, ratios as fractions."""
    own: tuple[str, ...] = ()
    """The user's other columns, under their headers: floats, or text to use as categories."""
    label: str | None = None
    """The column of 0, 1 or null that `--label` named."""
    firms: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema={"firm": pl.String}))
    """Undated facts for display: `firm`, and `name` and `industry` where known."""
    columns: tuple[ColumnUse, ...] = ()
    hashes: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each source, by name."""
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class EventList:
    """`rows` has `firm`, `year`, `date` (null if only years are known) and `restored`.

    A row is an entry into distress, or the end of one where `restored` is true.
    """

    rows: pl.DataFrame
    is_st_history: bool = False
    hashes: dict[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Prices:
    """`rows` has `firm` (not for an index), `date`, `close` or `return`, and perhaps `volume`.

    Rows are sorted, a month is dated to its last day, and a return is a fraction.
    """

    rows: pl.DataFrame
    hashes: dict[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
