"""What each column of a sheet is, and its values."""

from dataclasses import dataclass, field

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info, listed
from forewarn.reading import leaks
from forewarn.reading.cells.dates import are_dates
from forewarn.reading.cells.flags import read_flags
from forewarn.reading.cells.numbers import MISSING, Numbers
from forewarn.reading.headers import parse_header
from forewarn.reading.items import ITEMS, Item, spellings
from forewarn.reading.options import ReadOptions
from forewarn.reading.roles import rank_of, role_of
from forewarn.reading.scales import (
    check_fraction,
    scale_of,
    scales_by_row,
    stated_scale,
    suits,
    unit_of,
)
from forewarn.reading.sheets import Sheet
from forewarn.reading.tables import ColumnUse
from forewarn.reading.vendors import Vendor

RESERVED = frozenset({"firm", "year", "quarter", "period_end", "announced", "row", *ITEMS})
REASONS = {
    "dropped": "left out with --drop",
    "outcome": "gives the outcome away",
    "identifier": "a name or an identifier",
    "date": "a date",
    "remark": "free text",
    "bookkeeping": "describes the record, not the firm",
    "undated": "has no period, so it may come from the future",
}
_MOST_GRADES = 25


@dataclass
class Columns:
    """Sorts a sheet's columns into `values` to learn from, `facts` to show, and the rest."""

    sheet: Sheet
    vendor: Vendor
    options: ReadOptions
    notes: list[Note]
    values: dict[str, pl.Series] = field(default_factory=dict)
    facts: dict[str, pl.Series] = field(default_factory=dict)
    uses: dict[str, ColumnUse] = field(default_factory=dict)
    unitless: list[str] = field(default_factory=list)
    """The amounts whose unit nothing states."""

    def __post_init__(self) -> None:
        self.numbers = Numbers(self.sheet, self.options)
        self.wanted = set(map(self.sheet.named, self.options.use))
        self.mapped = {self.sheet.named(theirs): item for theirs, item in self.options.map.items()}

    def mark(self, header: str, role: str, name: str = "", scale: float = 1, why: str = "") -> None:
        reason = REASONS.get(why, "")
        self.uses[header] = ColumnUse(self.sheet.name, header, role, name, float(scale), reason)

    def unmarked(self) -> list[str]:
        return [header for header in self.sheet.headers if header not in self.uses]

    def read_label(self) -> None:
        if self.options.label and (header := self.sheet.named(self.options.label)):
            self.values[self.options.label] = read_flags(self.sheet, header)
            self.mark(header, "label", self.options.label)

    def read_facts(self) -> None:
        for fact in ("name", "industry"):
            if header := self.sheet.role(fact):
                text = self.sheet[header].cast(pl.String).str.replace(r"^(\d+)\.0$", "${1}")
                self.facts[fact] = text.str.normalize("NFC").str.replace_all(r"\s+", " ")
                if header not in self.uses and header not in self.wanted:
                    self.mark(header, "fact", fact)

    def set_aside_undated(self) -> None:
        for header in self.unmarked():
            if header not in self.wanted:
                self.mark(header, "ignored", why=leaks.kept_out_by_header(header) or "undated")

    def read_items(self) -> None:
        by_row = None
        if (units := self.sheet.role("unit")) and self._gives_units(units):
            by_row = scales_by_row(self.sheet, units)
            self.mark(units, "ignored", why="bookkeeping")
        for _, header, name in sorted(filter(None, map(self._item, self.unmarked()))):
            if name in self.values:
                continue
            scale = scale_of(self.sheet, header, ITEMS[name], self.vendor, self.options)
            values = self.numbers.read(header, scale or 1.0)
            if by_row is not None and not stated_scale(self.sheet, header, self.options, name):
                values = self._in_row_units(header, ITEMS[name], by_row, values)
            elif scale is None and ITEMS[name].kind == "ratio":
                check_fraction(self.sheet, header, values, self.notes)
            elif scale is None and values.count() and not self._has_units_in_cells(header):
                self.unitless.append(header)
            self.values[name] = values
            self.mark(header, "item", name, scale or 1.0)

    def read_own(self, firms: pl.Series | None) -> None:
        for header in self.unmarked():
            asked = header in self.wanted
            why = None if asked else self._why_not(header, has_firms=firms is not None)
            if why is None:
                values = self._own_values(header)
                why = None if asked else leaks.kept_out_by_content(header, values, firms)
            if why:
                self.mark(header, "ignored", why=why)
                continue
            name = " ".join(header.split())
            name = f"{name} (own)" if name in RESERVED or name in self.values else name
            self.values[name] = values
            self.mark(header, "own", name)

    def _item(self, header: str) -> tuple[tuple[int, bool], str, str] | None:
        """The item that a header spells, after what decides between two that spell the same."""
        if header in self.mapped:
            return (-1, False), header, self.mapped[header]
        known = spellings(self.vendor.vocabulary)
        scale = stated_scale(self.sheet, header, self.options)
        for parsed in map(parse_header, self.sheet.spellings(header)):
            for key in (parsed.key, *parsed.halves[: self.vendor.bilingual]):
                if key in known and suits(ITEMS[known[key][0]], scale):
                    if "母公司" in parsed.scope:
                        return None
                    return (known[key][1], header not in ITEMS), header, known[key][0]
        return None

    def _gives_units(self, header: str) -> bool:
        """Not a business unit, or a count of units sold."""
        cells = self.sheet[header].drop_nulls().head(100).cast(pl.String)
        return header not in self.uses and 2 * sum(map(bool, map(unit_of, cells))) > len(cells)

    def _in_row_units(
        self, header: str, item: Item, units: pl.Series, usual: pl.Series
    ) -> pl.Series:
        applies = units < 1 if item.kind == "ratio" else (units >= 1) & item.is_amount
        for unit in units.filter(applies).unique():
            usual = self.numbers.read(header, unit).zip_with(units.eq_missing(unit), usual)
        return usual

    def _has_units_in_cells(self, header: str) -> bool:
        cells = self.sheet[header]
        return cells.dtype == pl.String and bool(cells.str.contains("[万亿元]$").any())

    def _why_not(self, header: str, has_firms: bool) -> str | None:
        texts = self.sheet.spellings(header)
        if why := next(filter(None, map(leaks.kept_out_by_header, texts)), None):
            return why
        if rank_of(header, " ".join([self.vendor.ignore, *self.vendor.keep])) is not None:
            return "bookkeeping"
        role = role_of(header)
        if role in ("firm", "name") or (role == "industry" and has_firms):
            return "identifier"
        if role in ("year", "period_end", "date", "announced") or are_dates(self.sheet[header]):
            return "date"
        return "bookkeeping" if role == "version" else None

    def _own_values(self, header: str) -> pl.Series:
        cells = self.sheet[header]
        if cells.dtype.is_temporal():
            raise InputError(f"--use {header}: a date can't be an indicator.")
        if role_of(header) != "industry" and self.numbers.are_numbers(header):
            scale = stated_scale(self.sheet, header, self.options) or 1.0
            try:
                return self.numbers.read(header, scale, keep_unit=True)
            except InputError:
                if not (words := _words_among_grades(cells)):
                    raise
            self.notes.append(
                info(
                    "{column} is read as categories, since it has {words} among its numbers.",
                    column=header,
                    words=listed(words, 3),
                )
            )
        text = cells.cast(pl.String).str.normalize("NFKC")
        return text.set(text.str.contains(MISSING).fill_null(False), None)


def _words_among_grades(cells: pl.Series) -> list[str]:
    """The `NR` of a rating like `1, 2, NR`. Nothing if the numbers may measure something."""
    distinct = cells.drop_nulls().unique().sort()
    distinct = distinct.filter(~distinct.str.contains(MISSING))
    if len(distinct) > _MOST_GRADES or distinct.str.contains(r"\d[.,]\d|\d{3}").any():
        return []
    return distinct.filter(~distinct.str.contains(r"^-?\d+$")).to_list()
