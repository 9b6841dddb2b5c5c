"""Each row's place among its firm's events: at risk or not, and how far from the next one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forewarn.panel.outcomes import Outcomes
from forewarn.panel.rules import verdicts
from forewarn.reading.tables import EVENTS

NEVER = 10_000
_YEAR_END = pl.date("year", 12, 31)
_NO_ENTRIES = EVENTS.to_frame().drop("restored")


@dataclass(frozen=True)
class Timeline:
    triggered: NDArray[np.bool_]
    undecidable: NDArray[np.bool_]
    in_event: NDArray[np.bool_]
    past_events: NDArray[np.int64]
    years_to_event: NDArray[np.int64]
    """The shortest horizon that holds the firm's next event, or `NEVER`."""
    event_year: NDArray[np.int64]
    events: pl.DataFrame
    """`firm`, `year` and `date` of each entry into distress."""
    restored_firms: tuple[str, ...] = ()
    """The firms whose last entry in the list is a restoration."""

    @property
    def at_risk(self) -> NDArray[np.bool_]:
        return ~self.triggered & ~self.in_event


def build_timeline(rows: pl.DataFrame, outcomes: Outcomes) -> Timeline:
    has_events = outcomes.events is not None and len(outcomes.events.rows)
    if "year" not in rows.columns or not (has_events or outcomes.rule):
        no, never = np.zeros(len(rows), dtype=bool), np.full(len(rows), NEVER)
        return Timeline(no, no, no, no.astype(np.int64), never, never, _NO_ENTRIES)
    marked = _marked(rows, outcomes)
    changes = _changes(marked, outcomes)
    entries = changes.filter(~pl.col("restored")).with_columns(
        past_events=pl.int_range(1, pl.len() + 1).over("firm"), event=pl.col("date")
    )
    states = _states(changes)
    joined = _nearest(marked, states, "restored", "backward")
    joined = _nearest(joined, entries, "past_events", "backward")
    joined = _nearest(joined, entries, "event", "forward")
    event, end = pl.col("event").dt, pl.col("end").dt
    months = (event.year() - end.year()) * 12 + event.month().cast(pl.Int32) - end.month()
    found = joined.select(
        "triggered",
        "undecidable",
        in_event=_in_event(outcomes) | (pl.col("announced") > pl.col("event")).fill_null(False),
        past_events=pl.col("past_events").fill_null(0).cast(pl.Int64),
        years_to_event=((months + 11) // 12).clip(1).fill_null(NEVER).cast(pl.Int64),
        event_year=event.year().fill_null(NEVER).cast(pl.Int64),
    )
    arrays = {column.name: column.to_numpy() for column in found}
    restored = states.unique("firm", keep="last", maintain_order=True).filter("restored")["firm"]
    events = entries.select("firm", "year", "date")
    return Timeline(**arrays, events=events, restored_firms=tuple(restored))


def period_ends(rows: pl.DataFrame) -> pl.Series:
    """Where no date was given, fiscal years are taken to end in December."""
    end = _YEAR_END
    if "quarter" in rows.columns:
        end = pl.date("year", pl.col("quarter") * 3, 1).dt.month_end()
    if "period_end" in rows.columns:
        end = pl.col("period_end").fill_null(end)
    return rows.select(period_end=end).to_series()


def _nearest(
    rows: pl.DataFrame, dated: pl.DataFrame, column: str, side: Literal["backward", "forward"]
) -> pl.DataFrame:
    """Add `column` from the firm's last change up to each row's end, or its first one after."""
    return rows.join_asof(
        dated.select("firm", column, end="date"),
        on="end",
        by="firm",
        strategy=side,
        allow_exact_matches=side == "backward",
        check_sortedness=False,
    )


def _marked(rows: pl.DataFrame, outcomes: Outcomes) -> pl.DataFrame:
    annual = pl.col("quarter") == 4 if "quarter" in rows.columns else pl.lit(True)
    marked = rows.select(
        "firm",
        "year",
        end=period_ends(rows) if outcomes.have_dates else _YEAR_END,
        announced="announced" if "announced" in rows.columns else pl.lit(None, pl.Date),
        annual=annual,
        triggered=False,
        undecidable=False,
    )
    if outcomes.rule is None:
        return marked
    verdict = pl.repeat(None, len(rows), dtype=pl.Boolean, eager=True)
    verdict.scatter(marked["annual"].arg_true(), verdicts(rows.filter(annual), outcomes.rule))
    # An interim row stands where the last annual statement left the firm.
    standing = pl.when("annual").then(pl.col("verdict").fill_null(False))
    return marked.with_columns(verdict=verdict).with_columns(
        triggered=standing.forward_fill().over("firm").fill_null(False),
        undecidable=pl.col("annual") & pl.col("verdict").is_null(),
    )


def _changes(marked: pl.DataFrame, outcomes: Outcomes) -> pl.DataFrame:
    """Entries and restorations in order, with a date for each."""
    if outcomes.events is not None:
        changes = outcomes.events.rows.select("firm", "year", "date", "restored")
    elif outcomes.from_rule_alone:
        onset = pl.col("triggered") & ~pl.col("triggered").shift(fill_value=False).over("firm")
        changes = marked.filter(onset).select(
            "firm", pl.col("year") + 1, date=pl.lit(None, pl.Date), restored=False
        )
    else:
        changes = EVENTS.to_frame()
    changes = changes.with_columns(pl.col("date").fill_null(_YEAR_END))
    changes = changes.unique().sort("firm", "date", "restored")
    if outcomes.first_event_only:
        return changes.filter(~pl.col("restored")).unique("firm", keep="first", maintain_order=True)
    return changes


def _states(changes: pl.DataFrame) -> pl.DataFrame:
    """An entry and a restoration of one date, as in one year, leave the firm as it was before."""
    is_alone = pl.col("restored").n_unique().over("firm", "date") == 1
    return changes.filter(is_alone)


def _in_event(outcomes: Outcomes) -> pl.Expr:
    listed = ~pl.col("restored").fill_null(True)
    if outcomes.from_rule_alone:
        # A triggered row is shown as such, and a clean statement ends the spell.
        return listed & ~pl.col("triggered") & outcomes.first_event_only
    if outcomes.rule is None or outcomes.first_event_only or outcomes.say_when_restored:
        return listed
    clean = pl.col("annual") & ~pl.col("triggered")
    return listed & ~clean.cum_max().over("firm", "past_events")
