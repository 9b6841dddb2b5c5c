"""The main job: backtest, fit, score and report."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from forewarn.errors import InputError
from forewarn.forecasting.portfolio import checked_loss_rate
from forewarn.forecasting.screening_list import screening_list
from forewarn.notes import warning
from forewarn.panel.panel import Panel
from forewarn.panel.simulation import simulate_market
from forewarn.reading.sources import Source
from forewarn.workflows.inspection import notes_on
from forewarn.workflows.modelling import backtest_and_fit
from forewarn.workflows.panels import read
from forewarn.workflows.results import Run
from forewarn.workflows.reviewing import read_holdings, read_previous, review


def run(
    panel: Panel,
    methods: Any = "auto",
    *,
    origins: Sequence[int] | None = None,
    folds: int | None = None,
    portfolio: Source | None = None,
    loss_rate: float | None = None,
    previous: str | Path | None = None,
    encoding: str | None = None,
    seed: int = 0,
    **settings: Any,
) -> Run:
    """Backtest the methods, then fit the first of them at the latest year and rank the firms.

    `portfolio`, its `loss_rate` and `encoding`, and `previous` are as in `review`.
    """
    if not panel.outcomes.exist:
        if portfolio is not None or previous is not None:
            raise InputError(
                "--portfolio and --previous need PDs, and there are no outcomes to learn them "
                "from. Give --events, --rule or --label."
            )
        return _screened(panel)
    # A bad file should fail now, not after minutes of fitting.
    if portfolio is not None:
        read_holdings(portfolio, panel, encoding)
        checked_loss_rate(loss_rate)
    if previous is not None:
        read_previous(previous, panel)
    tested, model = backtest_and_fit(
        panel, methods, origins=origins, folds=folds, seed=seed, **settings
    )
    reviewed = review(
        model,
        panel,
        portfolio=portfolio,
        loss_rate=loss_rate,
        previous=previous,
        encoding=encoding,
        tested=tested.predictions,
        allow_mismatch=True,
    )
    notes = (*notes_on(panel), *tested.notes, *model.notes, *reviewed.notes)
    distinct = tuple({str(note): note for note in notes}.values())
    return Run(panel, reviewed.watchlist, distinct, reviewed, tested)


def demo(seed: int = 0, **settings: Any) -> Run:
    """The whole job on a simulated market."""
    market = simulate_market(seed=seed)
    panel = read(market.statements, market.firms, events=market.events)
    result = run(panel, seed=seed, **settings)
    note = warning("This market is simulated: none of its firms or figures is real.")
    return replace(result, notes=(note, *result.notes), simulated=True)


def _screened(panel: Panel) -> Run:
    note = warning(
        "No outcomes were given, so there is nothing to learn PDs from: this is a screening "
        "list. Give --events, --rule or --label for forecasts."
    )
    return Run(panel, screening_list(panel), (note, *notes_on(panel)))
