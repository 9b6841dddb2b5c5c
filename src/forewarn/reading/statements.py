"""Statements, from any files and frames to one table."""

import difflib
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info, listed, warning
from forewarn.reading.columns import REASONS, RESERVED
from forewarn.reading.items import ITEMS, find_item
from forewarn.reading.joining import TIMING, as_cross_section, as_panel, firms_of, spelled_alike
from forewarn.reading.layouts import reshape
from forewarn.reading.leaks import copies_label
from forewarn.reading.options import ReadOptions
from forewarn.reading.periods import period_column
from forewarn.reading.scales import given_units
from forewarn.reading.sheets import Sheet
from forewarn.reading.sources import Source, open_sources
from forewarn.reading.tables import ColumnUse, Statements
from forewarn.reading.tidy import Table, tidy
from forewarn.reading.zeros import blank_false_zeros


def read_statements(sources: Sequence[Source], options: ReadOptions) -> Statements:
    options = _checked(options)
    opened = open_sources(sources, options)
    notes = opened.notes
    sheets = reshape(opened.sheets, options, notes)
    _check_named_columns(sheets, options)
    in_panel = any(period_column(sheet, options) for sheet in sheets)
    tables = spelled_alike([tidy(sheet, options, notes, in_panel) for sheet in sheets])
    _check_units(tables)
    rows = as_panel(tables, options, notes) if in_panel else as_cross_section(tables, notes)
    rows = blank_false_zeros(rows, notes)
    uses = [*table.uses for table in tables]
    rows, uses = _without_copies_of_label(rows, uses, sheets, options)
    _tell_what_was_kept_out(uses, notes)
    items = tuple(item for item in ITEMS if item in rows.columns)
    own = tuple(c for c in rows.columns if c not in RESERVED and c != options.label)
    if not items and not own:
        raise sheets[0].lacks("figures to read", "Is it a table of statements or ratios?")
    timing = [column for column in TIMING if column in rows.columns]
    order = [*timing, *items, *own, *filter(None, [options.label])]
    return Statements(
        pl.DataFrame([rows[column] for column in order]),
        items,
        own,
        options.label,
        firms_of(tables, rows),
        tuple(uses),
        opened.hashes,
        opened.summary(),
    )


def _close_to(typed: str, choices: Sequence[str]) -> str:
    close = difflib.get_close_matches(typed, choices, n=3)
    return f"Did you mean {' or '.join(close)}?" if close else f"There are: {listed(choices, 12)}."


def _checked(options: ReadOptions) -> ReadOptions:
    if options.label in RESERVED:
        raise InputError(f"--label {options.label} names an item or a key, not an outcome.")
    for theirs, ours in options.map.items():
        if find_item(ours) is None:
            raise InputError(f"--map {theirs}={ours}: no such item. {_close_to(ours, list(ITEMS))}")
    return replace(
        options, map={theirs: find_item(ours) or ours for theirs, ours in options.map.items()}
    )


def _check_named_columns(sheets: list[Sheet], options: ReadOptions) -> None:
    if not sheets:
        raise InputError("The files hold no statements.")
    named = {
        "--firm-column": [options.firm_column],
        "--period-column": [options.period_column],
        "--label": [options.label],
        "--map": options.map,
        "--drop": options.drop,
        "--use": options.use,
        "--unit": given_units(options).keys() - {*ITEMS, "return", "exposure", "loss_rate"},
    }
    for option, columns in named.items():
        for typed in filter(None, columns):
            if not any(sheet.named(typed) for sheet in sheets):
                headers = list(dict.fromkeys(*sheet.headers for sheet in sheets))
                raise InputError(
                    f"{option}: there is no column {typed!r}. {_close_to(typed, headers)}"
                )


def _check_units(tables: list[Table]) -> None:
    """Amounts in an unknown unit are fine together, but not beside amounts that were rescaled."""
    unitless = [*table.unitless for table in tables]
    scaled = [
        use.header
        for table in tables
        for use in table.uses
        if use.role == "item" and ITEMS[use.name].is_amount and use.scale != 1
    ]
    if unitless and scaled:
        raise InputError(
            f"{listed(scaled, 1)} has a unit, but {listed(unitless, 3)} has none. Give it with "
            "--unit, such as --unit 1, --unit millions or --unit 万元."
        )


def _without_copies_of_label(
    rows: pl.DataFrame, uses: list[ColumnUse], sheets: list[Sheet], options: ReadOptions
) -> tuple[pl.DataFrame, list[ColumnUse]]:
    if options.label is None:
        return rows, uses
    wanted = {sheet.named(typed) for sheet in sheets for typed in options.use}
    own = {use.name for use in uses if use.role == "own" and use.header not in wanted}
    copies = {x for x in rows.columns if x in own and copies_label(rows[x], rows[options.label])}
    return rows.drop(copies), [
        ColumnUse(use.source, use.header, "ignored", reason=REASONS["outcome"])
        if use.name in copies
        else use
        for use in uses
    ]


def _tell_what_was_kept_out(uses: list[ColumnUse], notes: list[Note]) -> None:
    def headers(*reasons: str) -> str:
        texts = [REASONS[reason] for reason in reasons]
        return listed(dict.fromkeys(use.header for use in uses if use.reason in texts))

    if columns := headers("outcome"):
        notes.append(
            warning(
                "Kept out because they give the outcome away: {columns}. "
                "Name one with --label if it is the outcome, or with --use if it isn't.",
                columns=columns,
            )
        )
    if columns := headers("undated"):
        notes.append(
            info(
                "Not learnt from, since they have no period (see --use): {columns}.",
                columns=columns,
            )
        )
    if columns := headers("identifier", "date", "remark"):
        notes.append(
            info("Names, dates and remarks are not indicators: {columns}.", columns=columns)
        )
