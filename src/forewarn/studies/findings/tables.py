"""The tables of results: a study's own, its verdicts and headlines, and every figure there is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from forewarn.indicators.selection import computable
from forewarn.studies.arms import Arm
from forewarn.studies.declaration import Claim, Table
from forewarn.studies.findings.estimates import mean_of, with_interval
from forewarn.studies.findings.evidence import Evidence, frame, named, shown
from forewarn.studies.findings.verdicts import UNTESTABLE, Verdict, judge


def declared_table(evidence: Evidence, table: Table) -> pl.DataFrame:
    arms = evidence.chosen(table.where)
    if table.kind == "screen":
        return _screens(evidence, arms)
    if table.kind == "choices":
        return _choices(evidence, arms)
    arms = [*arms, *evidence.baselines_beside(arms)]
    metrics = table.metrics or evidence.study.metrics
    keys = [key for key in evidence.keys(arms) if key != table.across]
    rows: dict[tuple[Any, ...], dict[str, Any]] = {}
    for arm in _side_by_side(arms, keys):
        key = named(arm, keys)
        level = shown(table.across, arm.factors.get(table.across)) if table.across else None
        for metric in metrics:
            column = metric if not level else f"{metric} {level}" if len(metrics) > 1 else level
            cell = _estimate(evidence, arm, metric, column, table.spread)
            rows.setdefault(tuple(key.values()), dict(key)).update(cell)
    return frame(rows.values())


def all_metrics(evidence: Evidence) -> pl.DataFrame:
    """One line for each arm and metric that the study speaks of."""
    study, arms = evidence.study, [arm for arm in evidence.arms if arm.runs]
    metrics = [*study.metrics, *(*table.metrics for table in study.tables)]
    keys = dict.fromkeys(["data", *(*arm.factors for arm in arms)])
    rows: list[dict[str, Any]] = [
        named(arm, keys)
        | {"metric": metric, "repeats": len(arm.runs)}
        | _estimate(evidence, arm, metric, "value", "interval")
        | _estimate(evidence, arm, metric, "value", "sd")
        for arm in arms
        for metric in dict.fromkeys(metrics)
    ]
    return frame(row for row in rows if not np.isnan(row["value"]))


def headlines(evidence: Evidence) -> pl.DataFrame:
    """The paper's figure beside each protocol's, which is a mean over any factor left open."""
    rows = []
    for headline in evidence.study.headlines:
        arms = evidence.chosen(headline.where)
        what = [
            f"{name} {shown(name, x)}" if name != "method" else str(x)
            for name, levels in headline.where.items()
            for x in levels
        ]
        row = {"what": ", ".join(what), "metric": headline.metric, "reported": headline.reported}
        for protocol in evidence.study.protocols:
            own = [arm for arm in arms if arm.fit.protocol == protocol]
            if drawn := [evidence.estimates.of(arm, headline.metric) for arm in own]:
                row |= _columns(protocol, with_interval(mean_of(drawn), headline.metric))
        rows += [row] * bool(arms)
    return frame(rows)


def verdict_tables(evidence: Evidence) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A line for each claim and protocol, with its weakest comparison; and every comparison."""
    verdicts, comparisons = [], []
    for claim in evidence.study.claims:
        for protocol, (verdict, compared, cells) in _judged(evidence, claim):
            key = {"claim": claim.text, "protocol": protocol, "metric": claim.metric}
            weakest = compared[0].row() if compared else {}
            lacks = ", ".join(_lacking(evidence, claim)) or None
            verdicts.append(key | {"verdict": verdict, **weakest, "ahead": cells, "lacks": lacks})
            comparisons += [key | comparison.row() for comparison in compared]
    return frame(verdicts), frame(comparisons)


def failures(evidence: Evidence) -> pl.DataFrame:
    failed = [arm for arm in evidence.arms if arm.failures and arm.member == 0]
    keys = evidence.keys(evidence.arms)
    return frame(
        named(arm, keys) | {"method": arm.fit.name, "cells": count, "reason": reason}
        for arm in failed
        for reason, count in Counter(arm.failures).items()
    )


def split_sizes(evidence: Evidence) -> pl.DataFrame:
    """The mean size of a fit's sides. A sampler that works inside the fit isn't counted."""
    arms = [arm for arm in evidence.arms if arm.runs and not arm.fit.aside]
    keys = [key for key in evidence.keys(arms) if key != "method"]
    rows: dict[tuple[Any, ...], dict[str, Any]] = {}
    for arm in _side_by_side(arms, keys):
        sizes = [
            record.facts["sizes"]
            | {"test_rows": len(record.arrays["outcome"])}
            | {"test_events": record.arrays["outcome"].sum()}
            for record in arm.records
        ]
        means = {name: round(np.mean([size[name] for size in sizes])) for name in sizes[0]}
        key = named(arm, keys)
        rows.setdefault(tuple(key.values()), key | {"fits": len(sizes)} | means)
    return frame(rows.values())


def _judged(evidence: Evidence, claim: Claim) -> Iterator[tuple[str | None, Verdict]]:
    protocols: Sequence[Any] = claim.where.get("protocol", list(evidence.study.protocols))
    for protocol in [None] if "protocol" in claim.higher | claim.lower else protocols:
        arms = [arm for arm in evidence.arms if protocol in (None, arm.fit.protocol)]
        is_testable = not _lacking(evidence, claim)
        yield (
            protocol,
            judge(claim, arms, evidence.estimates) if is_testable else Verdict(UNTESTABLE),
        )


def _lacking(evidence: Evidence, claim: Claim) -> list[str]:
    panels = [experiment.panel for experiment in evidence.experiments.values()]
    return [
        need
        for need in claim.needs
        if any(x.is_cross_section if need == "panel" else not computable(x, [need]) for x in panels)
    ]


def _side_by_side(arms: Sequence[Arm], keys: Sequence[str]) -> list[Arm]:
    """In the declared order, with the protocols of one arm on neighbouring lines."""
    seen = {key: list(dict.fromkeys(arm.factors.get(key) for arm in arms)) for key in keys}
    return sorted(arms, key=lambda arm: [seen[key].index(arm.factors.get(key)) for key in keys])


def _estimate(
    evidence: Evidence, arm: Arm, metric: str, column: str, spread: str
) -> dict[str, Any]:
    estimate = with_interval(evidence.estimates.of(arm, metric), metric)
    if spread == "interval":
        return _columns(column, estimate)
    repeats = evidence.estimates.by_repeat(arm, metric)
    return {column: estimate[0], f"{column}_sd": repeats.std(ddof=1) if len(repeats) > 1 else None}


def _columns(name: str, estimate: Sequence[float]) -> dict[str, Any]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))


def _screens(evidence: Evidence, arms: Sequence[Arm]) -> pl.DataFrame:
    """Of the first repeat, where a protocol screens before it splits."""
    first = {arm.factors["data"]: arm for arm in arms if arm.records[0].facts.get("screen")}
    keys = ["data"] * (len(evidence.experiments) > 1)
    return frame(
        named(x, keys) | row for x in first.values() for row in x.records[0].facts["screen"]
    )


def _choices(evidence: Evidence, arms: Sequence[Arm]) -> pl.DataFrame:
    """The settings that a search chose, or the vote that a ranking chose last."""
    keys, rows = evidence.keys(arms), {}
    for arm in _side_by_side(arms, keys):
        if arm.search:
            key = named(arm, keys[:-1])
            rows[tuple(key.values())] = key | {"chosen": arm.search.facts["spelling"]}
        elif members := arm.records[-1].facts.get("members"):
            key = named(arm, keys)
            rows[tuple(key.values())] = key | {"chosen": members[arm.member]}
    return frame(rows.values())
