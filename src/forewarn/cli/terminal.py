"""Tables, notes and progress on a terminal. Users' text is never read as markup."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
from rich import box
from rich.console import Console
from rich.progress import Progress, TaskID
from rich.table import Table
from rich.text import Text

from forewarn.notes import Note
from forewarn.reports.figures import amount
from forewarn.reports.translation import Translator
from forewarn.tasks.progress import reporting_to
lazy from forewarn.reports.contents import Contents

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def say(text: str, style: str = "") -> None:
    Console(soft_wrap=True).print(_text(text, style))


def say_written(path: Path, lang: str = "en") -> None:
    _ = Translator(lang)
    say(_("Written to {path}", path=path))


def show_notes(notes: Iterable[Note], lang: str = "en") -> None:
    _ = Translator(lang)
    for note in notes:
        is_warning = note.level == "warning"
        say(f"{'!' if is_warning else '-'} {_.note(note)}", "yellow" if is_warning else "")


def show_table(frame: pl.DataFrame, title: str = "") -> None:
    table = Table(title=Text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD)
    for column in frame:
        justify = "right" if column.dtype.is_numeric() else "left"
        table.add_column(Text(column.name), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in frame.rows():
        table.add_row(*map(_text, row))
    Console().print(table)


def show_by_horizon(frame: pl.DataFrame, title: str) -> None:
    """A cross-section has no horizons to show."""
    show_table(frame if frame["horizon"].max() else frame.drop("horizon"), title)


def show_metrics(metrics: pl.DataFrame, lang: str = "en") -> None:
    def rounded(column: str) -> pl.Expr:
        return pl.col(column).map_elements("{:.3f}".format, pl.String)

    _ = Translator(lang)
    shown = ["auc", "average_precision"]
    rows = metrics.filter(pl.col("group") == "all", pl.col("metric").is_in(shown))
    figure = pl.format("{} ({}-{})", *map(rounded, ("value", "low", "high")))
    wide = rows.with_columns(figure=figure).pivot(
        "metric", index=["horizon", "method"], values="figure"
    )
    if len(wide):
        show_by_horizon(wide, _("Backtest (95% intervals)"))


def show_watchlist(watchlist: pl.DataFrame, lang: str = "en") -> None:
    _ = Translator(lang)
    ranked = watchlist.filter(pl.col("status").is_in(["forecast", "screened"])).head(10)
    columns = r"^(row|firm|name|year|pd|pd_\d+y|grade|peer_risk|red_flag_count)$"
    shown = ranked.select(columns)
    shown = shown.select(column for column in shown if column.count())
    show_table(shown, _("The riskiest"))


def show_result(result: Contents, written: Path, lang: str = "en") -> None:
    _ = Translator(lang)
    show_notes(result.notes, lang)
    if result.backtest:
        show_metrics(result.backtest.metrics, lang)
    show_watchlist(result.watchlist, lang)
    if result.review and (held := result.review.holdings):
        loss, exposure = (amount(held.total[x], lang) for x in ("expected_loss", "exposure"))
        say(
            _("Expected loss is {loss} on an exposure of {exposure}.", loss=loss, exposure=exposure)
        )
    if result.review and (moves := result.review.moves):
        say(
            _(
                "Since the earlier run, {entered:,} firms entered the list and {exited:,} left it.",
                **moves.counts,
            )
        )
    say(_("Open {path}", path=written))


@contextmanager
def showing_progress(lang: str = "en") -> Iterator[None]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bars: dict[str, TaskID] = {}

        def update(title: str, done: int, total: int) -> None:
            if title not in bars:
                bars[title] = progress.add_task(Translator(lang)(title))
            progress.update(bars[title], completed=done, total=total, visible=done < total)

        with reporting_to(update):
            yield


def as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if 9999 < abs(value) < 1e15 else f"{value:.4g}"
    return "" if value is None else str(value)


def _text(value: object, style: str = "") -> Text:
    """Windows' code pages lack the true minus sign, whose escape would read as more digits."""
    return Text(_CONTROL.sub(" ", as_text(value)).replace("−", "-"), style)
