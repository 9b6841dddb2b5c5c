"""A backtest, arranged for a page: one horizon at a time, the watchlist's method first."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from forewarn.evaluation.lines import by_horizon, shared_by_all
from forewarn.reports import figures
from forewarn.reports.charts import performance
from forewarn.reports.charts.theme import svg
from forewarn.reports.labels import method_label
from forewarn.reports.translation import Translator
lazy from forewarn.evaluation.backtest import Backtest

_UNKNOWN = dict.fromkeys(("value", "low", "high"))


@dataclass(frozen=True)
class Evidence:
    horizon: int
    methods: list[str]
    lines: pl.DataFrame
    """The labelled rows that every method forecast, as in the metrics."""
    metrics: dict[tuple[str, str, str], dict[str, Any]]
    comparisons: dict[tuple[str, str, str], dict[str, Any]]
    out_of_time: bool

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(group for _, group, _ in self.metrics))

    @property
    def years(self) -> str:
        return figures.span(self.lines["year"].unique()) if "year" in self.lines.columns else ""

    @property
    def has_lead_times(self) -> bool:
        return self.lines.filter(outcome=1)["years_to_event"].n_unique() > 1

    def metric(self, name: str, group: str = "all", method: str | None = None) -> dict[str, Any]:
        """`value`, `low` and `high`, by default of the first method."""
        return self.metrics.get((method or self.methods[0], group, name), _UNKNOWN)

    def lead_over(self, rival: str, name: str = "auc", group: str = "all") -> int:
        """1 if the first method is surely ahead, -1 if surely behind, 0 if the test can't tell."""
        gap = self.comparisons.get((rival, group, name), _UNKNOWN)
        return 0 if gap["low"] is None else (gap["low"] > 0) - (gap["high"] < 0)

    def charts(self, _: Translator) -> list[tuple[str, str, str]]:
        """Each chart's image, title and caption."""
        names = {method: method_label(method, _) for method in self.methods}
        lines, methods = self.lines.with_columns(pl.col("method").replace(names)), [*names.values()]
        own = lines.filter(method=methods[0])
        drawn = [
            (
                performance.roc(lines, methods, _),
                _("ROC curve"),
                _("The nearer the top left corner, the better the ranking."),
            ),
            (
                performance.precision_recall(lines, methods, _),
                _("Precision and recall"),
                _("What catching more of the events costs in false alarms."),
            ),
            (
                performance.calibration(own, _),
                _("Calibration"),
                _("Firms grouped by PD, with 95% intervals. On the dashed line, PDs came true."),
            ),
        ]
        if "year" in lines.columns:
            caption = _("The PDs of each year's statements added up, against what followed.")
            drawn.append((performance.events_by_year(own, _), _("Year by year"), caption))
        if self.has_lead_times:
            caption = _(
                "How long before each event the first alert came. More alerts also help here."
            )
            drawn.append((performance.lead_time(lines, methods, _), _("Lead time"), caption))
        return [(svg(chart), title, caption) for chart, title, caption in drawn]


def evidence_of(backtest: Backtest, method: str) -> list[Evidence]:
    """For each horizon at which `method` was tested on rows with and without an event."""
    found = []
    for horizon, labelled in by_horizon(backtest.lines.drop_nulls("outcome")):
        tested = labelled["method"].unique(maintain_order=True).to_list()
        lines = shared_by_all(labelled)
        if method not in tested or lines["outcome"].n_unique() < 2:
            continue
        metrics = backtest.metrics.filter(horizon=horizon)
        gaps = backtest.comparisons.filter(horizon=horizon, method=method)
        found.append(
            Evidence(
                horizon,
                list(dict.fromkeys([method, *tested])),
                lines,
                metrics.rows_by_key(["method", "group", "metric"], named=True, unique=True),
                gaps.rows_by_key(["against", "group", "metric"], named=True, unique=True),
                bool(backtest.origins),
            )
        )
    return found
