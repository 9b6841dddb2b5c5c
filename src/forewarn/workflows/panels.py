"""From the user's files to a panel."""

from dataclasses import fields, replace
from typing import Any

from forewarn.errors import InputError
from forewarn.panel.outcomes import Outcomes
from forewarn.panel.panel import Panel
from forewarn.panel.timeline import period_ends
from forewarn.reading.events import read_events
from forewarn.reading.options import ReadOptions
from forewarn.reading.sources import Source
from forewarn.reading.statements import read_statements
from forewarn.reading.tables import Statements
lazy from forewarn.indicators.market.signals import market_signals
lazy from forewarn.reading.prices import read_index, read_prices


def read(
    *sources: Source,
    events: Source | None = None,
    rule: str | None = None,
    label_means: str | None = None,
    first_event_only: bool = False,
    observed_from: int | None = None,
    observed_until: int | None = None,
    prices: Source | None = None,
    index: Source | None = None,
    **options: Any,
) -> Panel:
    """Read statements (paths, pandas or Polars frames) and their outcomes.

    Outcomes come from `events`, from a `rule`, or from the column `label`. The other `options`
    are the fields of `ReadOptions`, such as `label`, `firm_column`, `map`, `drop` and `encoding`.
    """
    known = [field.name for field in fields(ReadOptions)]
    if unknown := sorted(set(options) - set(known)):
        raise InputError(f"There is no option {unknown[0]!r}. Known: {', '.join(known)}.")
    if not sources:
        raise InputError("No statements were given.")
    reading = ReadOptions(**options)
    statements = read_statements(sources, reading)
    if prices is not None:
        statements = _with_market_signals(statements, prices, index, reading)
    elif index is not None:
        raise InputError("--index needs --prices: it is what the firms' prices are compared with.")
    outcomes = Outcomes(
        rule=rule,
        first_event_only=first_event_only,
        observed_from=observed_from,
        observed_until=observed_until,
    )
    if events is not None:
        _require_periods(statements, "--events")
        outcomes = replace(outcomes, events=read_events(events, reading, statements.rows["firm"]))
    return Panel(statements, outcomes.resolved(statements, label_means))


def _with_market_signals(
    statements: Statements, prices: Source, index: Source | None, options: ReadOptions
) -> Statements:
    _require_periods(statements, "--prices")
    rows = statements.rows
    stocks = read_prices(prices, options, rows["firm"])
    market = None if index is None else read_index(index, options)
    signals, notes = market_signals(
        rows.select("firm", period_ends(rows)), stocks.rows, market.rows if market else None
    )
    if clashes := set(signals.columns) & set(rows.columns):
        raise InputError(f"--prices gives {min(clashes)}, as do the statements. --drop theirs.")
    return replace(
        statements,
        rows=rows.hstack(signals),
        items=(*statements.items, *signals.columns),
        hashes=statements.hashes | stocks.hashes | (market.hashes if market else {}),
        notes=(*statements.notes, *stocks.notes, *(market.notes if market else ()), *notes),
    )


def _require_periods(statements: Statements, option: str) -> None:
    if not {"firm", "year"} <= set(statements.rows.columns):
        raise InputError(
            f"{option} needs a firm and a period in each row of the statements. "
            "Name those columns with --firm-column and --period-column."
        )
