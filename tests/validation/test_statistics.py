"""Each statistic against an outside value. Pinned figures are other libraries' on this sample."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from forewarn.evaluation.validation import statistics

N = np.arange(400)
PDS = 0.01 + 0.3 * (N * 37 % 400 / 400) ** 2
EVENT = (N * N * 7 + N * 3) % 101 / 101 < 1.2 * PDS
TIED_RIVAL = np.round(PDS + 0.1 * np.sin(N), 2)


def test_delongs_interval_matches_mlstatkit_0_1_91():
    auc, error = statistics.delong(TIED_RIVAL, EVENT)
    assert stats.norm.interval(0.95, auc, error) == pytest.approx((0.63481774, 0.76211651))


def test_delongs_paired_test_matches_mlstatkit_0_1_91():
    gap, error = statistics.delong(TIED_RIVAL, EVENT, rival=PDS)
    assert gap / error == pytest.approx(-0.81527815)
    assert 2 * statistics.shortfall(gap, error) == pytest.approx(0.41491311)


def test_hosmer_lemeshow_matches_pycaleva_0_8_2_out_of_sample():
    found = statistics.hosmer_lemeshow(PDS, EVENT, N * 37 % 400 // 40)
    assert found == pytest.approx((25.80598549, 0.004010075810))


def test_hosmer_lemeshow_pools_the_grades_that_expect_less_than_one_event():
    grades = np.repeat([1, 2, 5, 8, 10], [20, 100, 200, 100, 1])
    pds = np.repeat([0.0004, 0.001, 0.01, 0.05, 0.3], [20, 100, 200, 100, 1])
    event = np.isin(np.arange(len(pds)), [0, 150, 330, 331, 332, 333, 334])
    groups = statistics.pooled_grades(pds, grades)
    assert groups.tolist() == (grades // 8).tolist()
    apart, pooled = (statistics.hosmer_lemeshow(pds, event, x)[1] for x in (grades, groups))
    assert apart < 1e-20 and pooled > 0.9


def test_spiegelhalter_matches_pycaleva_0_8_2():
    assert statistics.spiegelhalter(PDS, EVENT) == pytest.approx((4.09536489, 4.21503980e-05))


def test_jeffreys_matches_the_interval_of_statsmodels():
    low, high = proportion_confint(12, 500, method="jeffreys")
    assert statistics.jeffreys(500, 12, low) == pytest.approx((0.025, low, high))


@pytest.mark.parametrize("events", [0, 3, 12])
def test_binomial_matches_scipy(events):
    expected = stats.binomtest(events, 500, 0.01, alternative="greater").pvalue
    assert statistics.binomial(500, events, 0.01) == pytest.approx(expected)
    assert statistics.binomial(500, events, 0.01, 1e-9) == pytest.approx(expected, rel=1e-4)


def test_correlated_binomial_matches_scipys_bivariate_normal():
    both = stats.multivariate_normal(cov=[[1, 0.2], [0.2, 1]]).cdf([stats.norm.ppf(0.05)] * 2)
    assert statistics.binomial(2, 2, 0.05, 0.2) == pytest.approx(both, rel=1e-4)
    assert statistics.binomial(2, 1, 0.05, 0.2) == pytest.approx(0.1 - both, rel=1e-4)


def test_correlated_binomial_tends_to_vasiceks_quantile():
    rate = stats.norm.cdf((stats.norm.ppf(0.01) + 0.12**0.5 * stats.norm.ppf(0.99)) / 0.88**0.5)
    assert statistics.binomial(10**5, round(rate * 1e5), 0.01, 0.12) == pytest.approx(
        0.01, rel=0.01
    )


def test_psi_matches_scipys_relative_entropy_both_ways():
    now, then = np.array([0, 30, 70]), np.array([0.2, 0.3, 0.5])
    smoothed = now + 0.5, 100 * then + 0.5
    expected = stats.entropy(*smoothed) + stats.entropy(*smoothed[::-1])
    assert statistics.psi(now, then) == pytest.approx(expected)
    assert statistics.psi(now, now) == pytest.approx(0)


def test_concentration_matches_scipys_coefficient_of_variation():
    counts = np.array([5, 40, 90, 20, 0, 3])
    expected = 1 + np.log((stats.variation(counts) ** 2 + 1) / 6) / np.log(6)
    assert statistics.concentration(counts) == pytest.approx(expected)
