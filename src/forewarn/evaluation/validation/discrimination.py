"""Whether the firms that failed had been ranked above those that didn't."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from forewarn.evaluation.lines import as_forecasts
from forewarn.evaluation.metrics import measure
from forewarn.evaluation.validation.lights import Limits, Result
from forewarn.evaluation.validation.statistics import delong, shortfall
from forewarn.learners.arrays import Floats

FEWEST_EVENTS = 5
_BATCHES, _DRAWS_IN_BATCH = 8, 50
_Z = 1.959964


def discrimination(
    lines: pl.DataFrame, developed_auc: float | None, limits: Limits, seed: int
) -> Iterator[Result]:
    """Nothing, with too few events to say anything."""
    if not _has_both_kinds(lines):
        return
    bootstrap = _Bootstrap(lines, seed)
    auc, error = bootstrap.auc()
    low, high = _interval(auc, error)
    yield Result("auc", auc, low, high, light=limits.light("auc", auc))
    yield Result("accuracy_ratio", 2 * auc - 1, 2 * low - 1, 2 * high - 1)
    ks = bootstrap.drawn["ks"]
    yield Result("ks", float(ks[0]), *_interval(float(ks[0]), _error(ks)))
    if developed_auc is not None:
        fall = developed_auc - auc
        yield _gap("auc_decline", fall, error, shortfall(-fall, error), limits)
    if _has_both_kinds(shared := lines.drop_nulls("baseline")):
        paired = bootstrap if len(shared) == len(lines) else _Bootstrap(shared, seed)
        lead, error = paired.auc(rival="baseline")
        yield _gap("auc_over_roa", lead, error, shortfall(lead, error), limits)


def _has_both_kinds(lines: pl.DataFrame) -> bool:
    events = int(lines["outcome"].sum())
    return min(events, len(lines) - events) >= FEWEST_EVENTS


def _gap(test: str, gap: float, error: float, p_value: float, limits: Limits) -> Result:
    light = limits.light("p_value", p_value)
    return Result(test, gap, gap - _Z * error, gap + _Z * error, p_value, light)


def _interval(share: float, error: float) -> tuple[float, float]:
    return max(share - _Z * error, 0.0), min(share + _Z * error, 1.0)


def _error(drawn: Floats) -> float:
    return float(np.nanstd(drawn[1:], ddof=1))


class _Bootstrap:
    """Of firms, by Poisson counts. Draw 0 is the sample itself."""

    def __init__(self, lines: pl.DataFrame, seed: int) -> None:
        self.lines, self.seed = lines, seed
        firms, self.firm = np.unique(lines["cluster"], return_inverse=True)
        self.firms = len(firms)

    @cached_property
    def drawn(self) -> dict[str, Floats]:
        return self._measured("pd")

    def auc(self, rival: str | None = None) -> tuple[float, float]:
        """Less the `rival`'s, with DeLong's standard error, or the draws' where firms recur."""
        lines = self.lines
        theirs = lines[rival].to_numpy() if rival else None
        auc, error = delong(lines["pd"].to_numpy(), lines["outcome"].to_numpy() == 1, theirs)
        if self.firms == len(lines):
            return auc, error
        return auc, _error(self.drawn["auc"] - (self._measured(rival)["auc"] if rival else 0))

    def _measured(self, score: str) -> dict[str, Floats]:
        return measure(as_forecasts(self.lines, score), self._counts.T, cluster=self.firm)

    @cached_property
    def _counts(self) -> np.ndarray:
        random, shape = np.random.default_rng(self.seed), (self.firms, _DRAWS_IN_BATCH)
        batches = [random.poisson(1.0, shape).astype(np.uint8) for _ in range(_BATCHES)]
        return np.column_stack([np.ones(self.firms, np.uint8), *batches])
