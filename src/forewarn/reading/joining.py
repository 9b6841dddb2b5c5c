"""Several tidy tables to one panel or cross-section, and one list of firms."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info, listed, warning
from forewarn.reading.codes import match_codes
from forewarn.reading.gathering import mixed_columns
from forewarn.reading.options import ReadOptions
from forewarn.reading.periods import trailing_years, with_period_ends
from forewarn.reading.repeats import as_category, join, sort_by, without_repeats
from forewarn.reading.tidy import KEYS, Table, has_values
from forewarn.reading.zeros import blank_false_zeros

TIMING = (*KEYS, "period_end", "announced")


def spelled_alike(tables: list[Table]) -> list[Table]:
    """The tables in a fixed order, each firm and column spelled as in the first that has it."""
    if len(tables) == 1 or not all("firm" in table.rows.columns for table in tables):
        return tables

    def fullest_first(table: Table) -> tuple[object, ...]:
        padded = table.rows["firm"].str.starts_with("0").any()
        return not padded, not table.is_dated, -table.rows.width, sorted(table.rows.columns)

    known = pl.Series("firm", [], pl.String)
    names: dict[str, str] = {}
    spelled = []
    for table in sorted(tables, key=fullest_first):
        renamed = {c: names.get(c.casefold(), c) for c in table.rows.columns}
        names = {c.casefold(): c for c in table.rows.columns} | names
        rows = table.rows.rename({c: n for c, n in renamed.items() if n not in table.rows.columns})
        rows = rows.with_columns(match_codes(rows["firm"], known))
        facts = table.facts
        if facts is not None:
            facts = facts.with_columns(match_codes(facts["firm"], known))
        known = pl.concat([known, rows["firm"].unique()])
        spelled.append(replace(table, rows=rows, facts=facts))
    return spelled


def as_panel(tables: list[Table], options: ReadOptions, notes: list[Note]) -> pl.DataFrame:
    dated = [table for table in tables if table.is_dated]
    rows = _joined(dated, notes)
    filled = has_values(rows, [column for column in rows.columns if column not in TIMING])
    if not filled.any():
        raise InputError(f"{dated[0].name} has no figures. Is it a table of statements or ratios?")
    if not filled.all():
        notes.append(info("Left out {count} rows with no figures.", count=int((~filled).sum())))
        rows = rows.filter(filled)
    rows = with_period_ends(sort_by(rows, KEYS) if len(tables) > 1 else rows, options)
    if (rows["quarter"] != 4).any():
        rows = trailing_years(blank_false_zeros(rows, notes), options, notes)
    if not options.quarterly:
        rows = (rows.filter(quarter=4) if options.interim_flows else rows).drop("quarter")
    for table in tables:
        if not table.is_dated:
            rows = _with_firm_columns(rows, table, notes)
    return _without_impossible_announcements(rows, notes)


def _joined(tables: list[Table], notes: list[Note]) -> pl.DataFrame:
    """Tables with no firm in common are piled first, or a file for each firm would take a join."""
    if len(tables) == 1:
        return tables[0].rows
    piles: defaultdict[int, list[Table]] = defaultdict(list)
    depths: dict[str, int] = {}
    columns: dict[str, None] = {}
    for table in tables:
        firms = table.rows["firm"].unique().to_list()
        depth = max((depths.get(firm, 0) for firm in firms), default=0)
        is_one_of_many = len(firms) == 1 and len(tables) > 2
        if depths and not depth and not is_one_of_many:
            _tell_of_strangers(table, columns, notes)
        piles[depth].append(table)
        depths |= dict.fromkeys(firms, depth + 1)
        columns |= dict.fromkeys(table.rows.columns)
    rows = _piled(piles.pop(0))
    for pile in piles.values():
        rows = join(rows, _piled(pile), KEYS, listed((table.name for table in pile), 2))
    return pl.DataFrame([rows[column] for column in columns])


def _piled(tables: list[Table]) -> pl.DataFrame:
    mixed = mixed_columns(table.rows for table in tables)
    frames = (
        table.rows.with_columns(as_category(x) for x in table.rows if x.name in mixed)
        for table in tables
    )
    return pl.concat(frames, how="diagonal", rechunk=True)


def _without_impossible_announcements(rows: pl.DataFrame, notes: list[Note]) -> pl.DataFrame:
    if "announced" not in rows.columns or "period_end" not in rows.columns:
        return rows
    early = (rows["announced"] < rows["period_end"]).fill_null(False)
    if early.any():
        notes.append(
            warning(
                "Ignored {count} announcement dates before their period's end.",
                count=int(early.sum()),
            )
        )
    return rows.with_columns(rows["announced"].set(early, None))


def as_cross_section(tables: list[Table], notes: list[Note]) -> pl.DataFrame:
    first, *others = sorted(tables, key=lambda table: -table.rows.width)
    rows = first.rows
    for table in others:
        if "firm" not in rows.columns or "firm" not in table.rows.columns:
            raise InputError(
                f"{first.name} and {table.name} have different columns and no firm in common to "
                "join them on. Read them one at a time, or name it with --firm-column."
            )
        if set(table.rows.columns) & set(rows.columns) == {"firm"}:
            rows = _with_firm_columns(rows, table, notes)
        else:
            rows = join(
                rows, without_repeats(table.rows, ["firm"], table.name, notes), ["firm"], table.name
            )
    return rows


def _with_firm_columns(rows: pl.DataFrame, table: Table, notes: list[Note]) -> pl.DataFrame:
    if not table.rows["firm"].is_in(rows["firm"].unique().implode()).any():
        _tell_of_strangers(table, rows.columns, notes)
    if table.rows.width == 1:
        return rows
    if shared := set(table.rows.columns) & set(rows.columns) - {"firm"}:
        raise InputError(
            f"{table.name} repeats {listed(sorted(shared))} without a period. Remove it there."
        )
    once = without_repeats(table.rows.drop_nulls("firm"), ["firm"], table.name, notes)
    return rows.join(once, on="firm", how="left", maintain_order="left")


def _tell_of_strangers(table: Table, columns: Iterable[str], notes: list[Note]) -> None:
    """A table of other firms that adds to the `columns` so far was likely meant to join them."""
    if table.facts is not None or set(table.rows.columns).difference(columns):
        notes.append(
            warning(
                "{file} has no firm in common with the other files: its codes look like {code}.",
                file=table.name,
                code=str(table.rows["firm"][0]),
            )
        )


def firms_of(tables: list[Table], rows: pl.DataFrame) -> pl.DataFrame:
    """Each firm's latest name and industry."""
    facts = [table.facts.cast({"year": pl.Int32}) for table in tables if table.facts is not None]
    if not facts:
        return pl.DataFrame(schema={"firm": pl.String})
    known = pl.concat(facts, how="diagonal").join(
        rows.select("firm").unique(), on="firm", how="semi"
    )
    ordered = known.sort("year", *sorted(set(known.columns) - {"firm", "year"})).drop("year")
    latest = ordered.group_by("firm").agg(pl.all().drop_nulls().last()).sort("firm")
    return latest.select(
        c for c in ("firm", "name", "industry") if c in latest and latest[c].count()
    )
