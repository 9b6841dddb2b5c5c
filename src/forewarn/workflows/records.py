"""Scoring statements that a program hands over, already under their canonical names.

There is no layout or unit to work out, so this skips the reader and all but the forecast itself.
"""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from forewarn.errors import InputError
from forewarn.forecasting.mismatch import check_match
from forewarn.forecasting.model import Model
from forewarn.forecasting.predictions import is_sufficient
from forewarn.forecasting.watchlist import forecasts_of, past_statuses, statuses
from forewarn.notes import Note
from forewarn.panel.outcomes import Outcomes
from forewarn.panel.panel import Panel
from forewarn.reading.items import ITEMS
from forewarn.reading.tables import EVENTS, EventList, Statements
from forewarn.reading.zeros import blank_false_zeros
lazy from forewarn.forecasting.explanations.explanation import explain_rows

Record = Mapping[str, Any]

_KEYS = {"firm": pl.String, "year": pl.Int32, "quarter": pl.Int8}
_FEW_FIRMS = 10


def score_records(
    model: Model,
    records: Sequence[Record],
    events: Sequence[Record] | None = None,
    *,
    reasons: int = 0,
    allow_mismatch: bool = False,
) -> tuple[list[dict[str, Any]], list[Note]]:
    """Each firm's forecast from its latest statement, with up to `reasons` of its `Reason`s."""
    panel = panel_of(model, records, events)
    calculator, rows = model.calculator(panel), panel.history.latest()
    notes = [*panel.notes, *check_match(_to_check(model, panel), calculator, allow_mismatch)]
    sufficient = is_sufficient(model, calculator)
    status = statuses(calculator.panel, sufficient)
    # Whatever is sent is wanted, even if another firm's statement in the request is much later.
    status = np.where(status == "stale", past_statuses(calculator.panel, sufficient), status)[rows]
    keys = [column.gather(rows) for column in panel.rows if column.name in _KEYS]
    lines = forecasts_of(model, calculator, rows, status).hstack(keys).to_dicts()
    if reasons and len(forecast := np.flatnonzero(status == "forecast")):
        found = explain_rows(model, calculator, rows[forecast]).reasons(reasons)
        for line, some in zip(forecast, found, strict=True):
            lines[line]["reasons"] = some
    return lines, notes


def key_fields(model: Model) -> list[str]:
    """Those that every record needs."""
    made = model.provenance
    return [] if made.origin is None else list(_KEYS)[: 2 + made.quarterly]


def own_fields(model: Model) -> dict[str, Any]:
    """The user's own columns that the model reads, and their types."""
    own = (one for one in model.inputs.inputs if one.own)
    return {one.indicator: pl.String if one.view == "category" else pl.Float64 for one in own}


def panel_of(model: Model, records: Sequence[Record], events: Sequence[Record] | None) -> Panel:
    keys, own, notes = key_fields(model), own_fields(model), list[Note]()
    items = dict.fromkeys([*ITEMS, *model.provenance.items], pl.Float64)
    known = {name: _KEYS[name] for name in keys or ["firm"]} | items | own
    given = {*record for record in records}
    if unknown := sorted(given - set(known)):
        close = difflib.get_close_matches(unknown[0], list(known), n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(f"This model's statements have no field {unknown[0]!r}.{hint}")
    if any(record.get(key) is None for record in records for key in keys):
        raise InputError(f"Every statement needs its {' and '.join(keys)}.")
    rows = pl.DataFrame([_column(records, x, kind) for x, kind in known.items() if x in given])
    if not given - set(_KEYS):
        raise InputError("The statements have no figures.")
    if keys:
        rows = _in_order(rows, records, keys)
    if any(0 in record.values() for record in records):
        rows = blank_false_zeros(rows, notes)
    statements = Statements(
        rows,
        tuple(name for name in items if name in given),
        tuple(name for name in own if name in given),
        notes=tuple(notes),
    )
    return Panel(statements, _outcomes(model, events))


def _column(records: Sequence[Record], name: str, kind: Any) -> pl.Series:
    values = [record.get(name) for record in records]
    is_text = kind == pl.String
    if wrong := [x for x in values if x is not None and isinstance(x, str) != is_text]:
        raise InputError(f"{name} takes {'text' if is_text else 'numbers'}, not {wrong[0]!r}.")
    return pl.Series(name, values, kind, strict=False)


def _in_order(rows: pl.DataFrame, records: Sequence[Record], keys: list[str]) -> pl.DataFrame:
    places = [tuple(record[key] for key in keys) for record in records]
    if len(set(places)) < len(places):
        twice = rows.filter(rows[keys].is_duplicated())[keys].row(0)
        raise InputError(f"There are two statements for {', '.join(map(str, twice))}.")
    return rows if places == sorted(places) else rows.sort(keys)


def _outcomes(model: Model, events: Sequence[Record] | None) -> Outcomes:
    if events is None:
        return Outcomes()
    made = model.provenance
    if made.origin is None or made.outcome_source == "rule":
        raise InputError("This model reads no list of events. Leave `events` out.")
    lines = sorted({(x["firm"], x["year"], x.get("restored", False)) for x in events})
    rows = [(firm, year, None, restored) for firm, year, restored in lines]
    listed = EventList(pl.DataFrame(rows, EVENTS, orient="row"))
    return Outcomes(listed, made.rule, first_event_only=made.first_event_only)


def _to_check(model: Model, panel: Panel) -> Model:
    """With every item there, a few firms can only be wrong in their unit or their history."""
    is_complete = set(model.provenance.items) <= set(panel.statements.items)
    if not is_complete or len(panel.history.latest()) > _FEW_FIRMS:
        return model
    inputs = model.inputs.inputs
    telling = [one for one in inputs if one.own or one.indicator in ("size", "past_events")]
    trend = [one for one in inputs if "change" in one.view][:1]
    return replace(model, inputs=replace(model.inputs, inputs=(*telling, *trend)))
