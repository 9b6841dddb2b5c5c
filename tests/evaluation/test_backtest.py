from contextvars import Context
from functools import partial

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression

import forewarn as fw
from forewarn.panel.grouping import groups


def test_a_backtest_is_fit_then_score(panel):
    tested = fw.backtest(panel, "logit", origins=[2018, 2021], horizons=1, baselines=False)
    by_hand = fw.fit(panel, "logit", horizons=1, origin=2018).predict(panel)
    years = pl.col("year").is_between(2018, 2020)
    assert tested.predictions["year"].min() == 2018
    assert_frame_equal(tested.predictions.filter(years).drop("outcome"), by_hand.filter(years))
    assert tested.predictions.filter(year=2022)["outcome"].is_null().all()


def test_figures_stand_beside_baselines_and_part_losers_from_the_profitable(panel):
    tested = fw.backtest(panel, "xgboost:trees=5", horizons=1)
    assert tested.origins
    assert set(tested.metrics["method"]) == {"xgboost:trees=5", "logit", "roa", "altman"}
    assert set(tested.metrics["group"]) == {"all", "loss-making", "profitable"}
    assert tested.metrics.columns == [
        "method",
        "horizon",
        "group",
        "metric",
        "value",
        "low",
        "high",
    ]


def test_results_do_not_depend_on_jobs(panel):
    fit = partial(fw.fit, panel, "auto", horizons=[1, 2])
    alone, in_processes, in_threads = fit(jobs=1), fit(jobs=2), Context().run(fit)
    for shared in (in_processes, in_threads):
        assert_frame_equal(alone.score(panel), shared.score(panel), check_exact=True)


def test_the_methods_that_share_a_process_by_default_do_not_disturb_each_other(panel):
    methods = ["logit", "scorecard", "forest", "xgboost"]
    test = partial(fw.backtest, panel, methods, horizons=1, origins=[2017, 2018])
    assert_frame_equal(test().predictions, Context().run(test).predictions, check_exact=True)


def test_a_users_estimator_is_tested_and_scored_but_not_saved(panel, tmp_path):
    tested = fw.backtest(panel, [LogisticRegression(C=0.01)], horizons=1, baselines=False)
    assert (
        tested.metrics.filter(method="LogisticRegression", metric="auc", group="all")["value"][0]
        > 0.7
    )
    with pytest.raises(fw.InputError, match=r"LogisticRegression.*can't be saved"):
        fw.fit(panel, LogisticRegression(C=0.01), horizons=1).save(tmp_path / "model.forewarn")
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def ratios():
    rng = np.random.default_rng(0)
    table = pl.DataFrame(rng.normal(size=(300, 4)), schema=["a", "b[%]", "丙", "d"])
    table = table.with_columns(bad=(table["a"] + rng.normal(size=300) > 1.3).cast(pl.Int8))
    return pl.concat([table, table.head(40)])


def test_a_cross_sections_folds_keep_copies_together_and_ignore_the_order_of_rows(ratios):
    def tested(table):
        return fw.backtest(fw.read(table, label="bad"), "logit").predictions

    forward, backward = tested(ratios), tested(ratios.reverse().select(reversed(ratios.columns)))
    assert forward.columns == ["row", "fold", "method", "pd", "alert", "outcome"]
    assert forward["fold"][:40].to_list() == forward["fold"][300:].to_list()
    np.testing.assert_allclose(forward["pd"], backward["pd"].reverse(), rtol=1e-9)


def test_a_cross_section_keeps_a_firm_and_its_copies_in_one_group():
    table = pl.DataFrame({"firm": list("AABCD"), "x": [1.0, 2, 2, 3, 4], "bad": [0, 0, 0, 1, 1]})
    assert np.unique(groups(fw.read(table, label="bad")), return_inverse=True)[1].tolist() == [
        0,
        0,
        0,
        1,
        2,
    ]


def test_a_cross_sections_watchlist_has_held_out_pds(ratios):
    result = fw.run(fw.read(ratios, label="bad"), "logit")
    np.testing.assert_allclose(
        result.watchlist.sort("row")["pd"], result.backtest.predictions["pd"]
    )


def test_a_panel_too_short_for_origins_is_tested_by_firm_and_says_so(market):
    crowded = fw.simulate_market(firms=3000, first_year=2021, last_year=2022)
    tested = fw.backtest(fw.read(crowded.statements, events=crowded.events), "roa", baselines=False)
    assert tested.lines.select(pl.col("fold").n_unique().over("firm").max()).item() == 1
    assert ",".join(tested.predictions.columns) == "firm,year,horizon,method,pd,alert,outcome"
    assert "holds out firms, not later years" in str(tested.notes[0])


@pytest.mark.parametrize(
    ("market_name", "files", "outcomes", "origin", "horizon", "events"),
    [
        ("us", ["statements.csv.gz"], {"events": "events.csv"}, 2009, 1, 289),
        ("china", ["statements.csv.gz", "firms.csv"], {"rule": "st"}, 2010, 3, 472),
    ],
)
def test_the_real_panels_have_the_benchmarks_events(
    real_data, market_name, files, outcomes, origin, horizon, events
):
    folder = real_data / market_name
    outcomes = {key: folder / x if key == "events" else x for key, x in outcomes.items()}
    panel = fw.read(*(folder / file for file in files), **outcomes, first_event_only=True)
    tested = fw.backtest(panel, "roa", origins=[origin], horizons=horizon, baselines=False)
    assert tested.predictions["outcome"].sum() == events
