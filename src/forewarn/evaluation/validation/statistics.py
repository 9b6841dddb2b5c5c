"""The validation statistics, on plain arrays. A small p-value speaks against the model."""

import numpy as np
from scipy import stats
from scipy.special import betainc, betaincinv, ndtr, ndtri

from forewarn.learners.arrays import Flags, Floats, Integers

_ECONOMY = np.linspace(-8, 8, 3201)
_ADDED_TO_EACH_BIN = 0.5


def placements(scores: Floats, event: Flags) -> tuple[Floats, Floats]:
    """The share of the healthy that each event outranks, and the reverse. Ties count half."""
    ranks = stats.rankdata(scores)
    outranked = ranks[event] - stats.rankdata(scores[event])
    below = ranks[~event] - stats.rankdata(scores[~event])
    return outranked / (~event).sum(), 1 - below / event.sum()


def delong(scores: Floats, event: Flags, rival: Floats | None = None) -> tuple[float, float]:
    """The AUC, less the `rival`'s on the same rows if there is one, and its standard error."""
    events, healthy = placements(scores, event)
    if rival is not None:
        theirs = placements(rival, event)
        events, healthy = events - theirs[0], healthy - theirs[1]
    variance = events.var(ddof=1) / len(events) + healthy.var(ddof=1) / len(healthy)
    return float(events.mean()), float(np.sqrt(variance))


def shortfall(gap: float, error: float) -> float:
    """One-sided: the chance of a `gap` this far below zero if there is none."""
    return float(ndtr(gap / error)) if error > 0 else float(gap >= 0)


def jeffreys(rows: int, events: int, pd: float) -> tuple[float, float, float]:
    """The p-value that `pd` is too low, and a 95% interval of the event rate."""
    low, high = jeffreys_interval(rows, events)
    return float(betainc(events + 0.5, rows - events + 0.5, pd)), float(low), float(high)


def jeffreys_interval(rows: int | Integers, events: int | Integers) -> list[Floats]:
    return [betaincinv(events + 0.5, rows - events + 0.5, share) for share in (0.025, 0.975)]


def binomial(rows: int, events: int, pd: float, correlation: float = 0.0) -> float:
    """The chance of at least this many events, if firms share one normal factor."""
    if not correlation:
        return float(stats.binom.sf(events - 1, rows, pd))
    pds = ndtr((ndtri(pd) + np.sqrt(correlation) * _ECONOMY) / np.sqrt(1 - correlation))
    return float(
        np.average(stats.binom.sf(events - 1, rows, pds), weights=stats.norm.pdf(_ECONOMY))
    )


def hosmer_lemeshow(pds: Floats, event: Flags, groups: Integers) -> tuple[float, float]:
    """Out of sample, so with as many degrees of freedom as there are groups."""
    _, group, rows = np.unique(groups, return_inverse=True, return_counts=True)
    expected, observed = np.bincount(group, pds), np.bincount(group, event)
    statistic = np.sum((expected - observed) ** 2 / (expected * (1 - expected / rows)))
    return float(statistic), float(stats.chi2.sf(statistic, len(rows)))


def pooled_grades(pds: Floats, grades: Integers) -> Integers:
    """Each row's group: neighbouring grades join until they expect an event.

    In a grade that expects a hundredth of one, a single failure would add 100 to the statistic.
    """
    expected = np.bincount(grades, pds)
    groups, closed, held = np.empty(len(expected), dtype=np.int64), 0, 0.0
    for grade, events in enumerate(expected):
        groups[grade], held = closed, held + events
        if held >= 1:
            closed, held = closed + 1, 0.0
    return groups.clip(max=max(closed - 1, 0))[grades]


def spiegelhalter(pds: Floats, event: Flags) -> tuple[float, float]:
    """Two-sided."""
    spread = np.sqrt(np.sum((1 - 2 * pds) ** 2 * pds * (1 - pds)))
    z = np.sum((event - pds) * (1 - 2 * pds)) / spread
    return float(z), float(2 * ndtr(-abs(z)))


def psi(counts: Floats | Integers, expected: Floats | Integers) -> float:
    """`expected` holds counts or shares. It is scaled to the size of `counts`, and both get half a
    firm in each bin, so that an empty one stays finite."""
    scaled = np.array([counts, expected / expected.sum() * counts.sum()]) + _ADDED_TO_EACH_BIN
    now, then = scaled / scaled.sum(axis=1, keepdims=True)
    return float(np.sum((now - then) * np.log(now / then)))


def concentration(counts: Integers) -> float:
    """The ECB's Herfindahl index: 0 if all grades are equally full, 1 if one holds every firm."""
    return float(1 + np.log(np.sum((counts / counts.sum()) ** 2)) / np.log(len(counts)))
