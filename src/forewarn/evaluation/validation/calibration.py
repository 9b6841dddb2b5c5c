"""Whether as many firms failed as the PDs said would."""

from collections.abc import Iterator

import polars as pl

from forewarn.evaluation.validation import statistics
from forewarn.evaluation.validation.lights import Limits, Result

RATES = {
    **dict.fromkeys(("rows", "events"), pl.Int64),
    **dict.fromkeys(("predicted", "observed", "low", "high", "p_value"), pl.Float64),
}


def apart(lines: pl.DataFrame, horizon: int) -> pl.DataFrame:
    """The latest yearly cohort and those before it whose horizons don't overlap.

    Overlapping cohorts would count one event several times, as if they were independent.
    """
    if "year" not in lines.columns:
        return lines
    return lines.filter((pl.col("year").max() - pl.col("year")) % horizon == 0)


def rates(lines: pl.DataFrame) -> tuple[int, int, float, float, float, float, float]:
    """The columns of `RATES`, where the p-value is Jeffreys's."""
    rows, events = len(lines), int(lines["outcome"].sum())
    predicted = float(lines["pd"].sum()) / rows
    p_value, low, high = statistics.jeffreys(rows, events, predicted)
    return rows, events, predicted, events / rows, low, high, p_value


def calibration(lines: pl.DataFrame, limits: Limits, correlation: float) -> Iterator[Result]:
    def judged(test: str, value: float, p_value: float) -> Result:
        return Result(test, value, p_value=p_value, light=limits.light("p_value", p_value))

    rows, events, predicted, observed, low, high, p_value = rates(lines)
    yield Result("jeffreys", observed, low, high, p_value, _light(events, p_value, limits))
    for test, shared in (("binomial", 0.0), ("correlated_binomial", correlation)):
        yield judged(test, observed, statistics.binomial(rows, events, predicted, shared))
    pds, event = lines["pd"].to_numpy(), lines["outcome"].to_numpy() == 1
    groups = statistics.pooled_grades(pds, lines["grade"].to_numpy())
    yield judged("hosmer_lemeshow", *statistics.hosmer_lemeshow(pds, event, groups))
    yield judged("spiegelhalter", *statistics.spiegelhalter(pds, event))


def by_grade(lines: pl.DataFrame, limits: Limits) -> pl.DataFrame:
    year = pl.col("year") if "year" in lines.columns else pl.lit(None)
    keys = {"horizon": pl.Int64, "year": pl.Int64, "grade": pl.Int8}
    cells = lines.with_columns(year=year.cast(pl.Int64)).sort(list(keys))
    found = []
    for key, cell in cells.group_by(*keys, maintain_order=True):
        rows, events, *rest, p_value = rates(cell)
        found.append((*key, rows, events, *rest, p_value, _light(events, p_value, limits)))
    return pl.DataFrame(found, keys | RATES | {"light": pl.String}, orient="row")


def _light(events: int, p_value: float, limits: Limits) -> str | None:
    """Without an event, a small p-value is only the half event of Jeffreys's prior."""
    return limits.light("p_value", p_value) if events else "green"
