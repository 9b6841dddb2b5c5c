from functools import partial

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from forewarn.evaluation.metrics import Forecasts, measure
from forewarn.evaluation.summary import summarise


def ks(y, pd, sample_weight):
    false_rate, recall, _ = metrics.roc_curve(y, pd, sample_weight=sample_weight)
    return np.abs(recall - false_rate).max()


OF_PDS = {
    "auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "brier": metrics.brier_score_loss,
    "ks": ks,
}
OF_ALERTS = {
    "accuracy": metrics.accuracy_score,
    "recall": metrics.recall_score,
    "precision": metrics.precision_score,
    "f1": metrics.f1_score,
    "f2": lambda *pair, **weights: metrics.fbeta_score(*pair, beta=2, **weights),
    "specificity": partial(metrics.recall_score, pos_label=0),
    "g_mean": lambda *pair, **weights: (
        metrics.recall_score(*pair, average=None, **weights).prod() ** 0.5
    ),
}


@pytest.mark.parametrize("name", [*OF_PDS, *OF_ALERTS])
def test_metrics_match_scikit_learn_with_ties_and_weights(name):
    rng = np.random.default_rng(0)
    pd = rng.beta(1, 5, 500).round(2)
    y, alert = (rng.random(500) < pd).astype(int), (pd > 0.3).astype(int)
    weights = rng.poisson(1, (3, 500)).astype(float)
    ours = measure(Forecasts(pd, alert, y, np.zeros(500, int)), weights)[name]
    oracle, given = (OF_PDS[name], pd) if name in OF_PDS else (OF_ALERTS[name], alert)
    np.testing.assert_allclose(ours, [oracle(y, given, sample_weight=w) for w in weights])


def test_weighing_a_firm_weighs_its_rows_however_many_draws_fit_at_once(monkeypatch):
    rng = np.random.default_rng(0)
    pd, firm = rng.random(300), rng.integers(40, size=300)
    forecasts = Forecasts(pd, pd > 0.7, rng.random(300) < pd, firm % 2)
    counts = rng.poisson(1, (7, 41)).astype(np.uint8)
    by_row = measure(forecasts, counts[:, firm])
    monkeypatch.setattr("forewarn.evaluation.metrics._CELLS_AT_ONCE", 2000)
    for name, drawn in measure(forecasts, counts, cluster=firm).items():
        np.testing.assert_allclose(drawn, by_row[name])


def test_the_riskiest_are_counted_within_their_year_and_cost_follows_the_ratio():
    pd = np.concatenate([np.linspace(0.5, 0.9, 100), np.linspace(0.01, 0.1, 100)])
    y = np.isin(np.arange(200), [99, 92, 199, 100]).astype(int)
    forecasts = Forecasts(pd, (pd > 0.88).astype(int), y, np.arange(200) // 100)
    found = measure(forecasts, cost_ratio=20)
    assert [found[f"caught_in_top_{top}%"][0] for top in (1, 5, 10)] == [0.5, 0.5, 0.75]
    assert found["expected_cost"][0] == (3 * 20 + 4) / 200


def lines(method, pd, outcome, cluster, **others):
    unknown = {"loss": pl.lit(None, pl.Boolean), "years_to_event": None, "event_year": None}
    table = pl.DataFrame({"pd": pd, "outcome": outcome, "cluster": cluster}).with_row_index(
        "position"
    )
    return table.with_columns(
        method=pl.lit(method),
        horizon=3,
        cohort=0,
        alert=(pl.col("pd") > 0.5).cast(pl.Int8),
        **unknown | others,
    )


def figure(table, metric, **keys):
    return table.filter(metric=metric, group="all", **keys).row(0, named=True)


def test_copies_of_a_firms_row_do_not_narrow_the_interval():
    rng = np.random.default_rng(1)
    pd = rng.random(400)
    y = (rng.random(400) < pd / 2).astype(int)
    once, thrice = (
        figure(summarise(lines("a", pd.repeat(k), y.repeat(k), np.arange(400).repeat(k)))[0], "auc")
        for k in (1, 3)
    )
    assert once["low"] < once["value"] < once["high"]
    assert (thrice["low"], thrice["high"]) == pytest.approx((once["low"], once["high"]))


def test_a_paired_test_tells_a_better_method_from_an_equal_one():
    rng = np.random.default_rng(2)
    pd = rng.random(1500)
    y, firms = (rng.random(1500) < pd**2).astype(int), np.arange(1500)
    rivals = {"true": pd, "same": pd**2, "noisy": 0.7 * pd + 0.3 * rng.random(1500)}
    _, paired = summarise(pl.concat(lines(name, x, y, firms) for name, x in rivals.items()))
    assert figure(paired, "auc", method="true", against="same")["p_value"] == 1
    better = figure(paired, "auc", method="true", against="noisy")
    assert better["low"] > 0
    assert better["p_value"] < 0.01


def test_years_of_warning_count_from_the_first_alert_of_events_that_had_one():
    table = lines(
        "a",
        [0.9, 0.1, 0.9, 0.1, 0.9, 0.1, 0.9],
        [1, 1, 1, 1, 1, 1, 0],
        [0, 0, 0, 1, 1, 2, 3],
        years_to_event=pl.Series([3, 2, 1, 2, 1, 1, None]),
        event_year=2020,
    )
    assert figure(summarise(table)[0], "years_of_warning")["value"] == 2
