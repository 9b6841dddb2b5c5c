from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.naive_bayes import GaussianNB

import forewarn as fw
from forewarn.forecasting.explanations.players import median_firm, players_of
from forewarn.forecasting.explanations.themes import NEAR_DUPLICATES
from forewarn.indicators.catalogue import CATALOGUE


def forecasts(model, panel):
    return model.score(panel).filter(status="forecast")


@pytest.fixture(scope="module")
def explanation(logit_model, panel):
    return logit_model.explain(panel)


@pytest.mark.parametrize(
    "method",
    [
        "roa",
        "xgboost:trees=30",
        "forest:trees=10",
        "mlp:epochs=1",
        "sbv:trees=10",
        "logit:window=2",
        GaussianNB(),
    ],
)
def test_contributions_add_up_to_the_pd_shown(method, panel):
    model = fw.fit(panel, method, horizons=[1])
    explanation = model.explain(panel, walks=2)
    shown = explanation.keys.join(forecasts(model, panel), on="firm", maintain_order="left")
    assert len(shown) == len(forecasts(model, panel))
    assert explanation.pds == pytest.approx(shown["pd_1y"].to_numpy())


def test_a_longer_horizon_adds_up_too(logit_model, panel):
    expected = forecasts(logit_model, panel)["pd_3y"].sort(descending=True).to_numpy()
    assert logit_model.explain(panel, horizon=3).pds == pytest.approx(expected)


def test_matches_shaps_kernel_explainer_over_all_coalitions_on_a_fitted_model(panel):
    shap = pytest.importorskip("shap")
    model = fw.fit(panel, "xgboost:trees=30:inputs=pso-sdae", horizons=[1])
    firm = forecasts(model, panel)["firm"][0]
    calculator, rows = model.calculator(panel), (panel.rows["firm"] == firm).arg_true().to_numpy()
    X, median = (
        model.inputs.matrix(calculator, rows[-1:]),
        median_firm(model.inputs, calculator, rows[-1:]),
    )
    log_odds = model.forecasters[0].log_odds
    expected = shap.KernelExplainer(log_odds, median).shap_values(X, l1_reg=False, silent=True)
    exported = model.explain(panel, firm).to_shap()
    assert exported.values == pytest.approx(expected, abs=1e-5)
    assert exported.base_values == pytest.approx(log_odds(median))
    assert exported.data == pytest.approx(X, rel=1e-5)
    assert exported.feature_names == [one.indicator for one in model.inputs.inputs]


def test_a_window_has_a_player_for_each_indicator_and_year(panel):
    model = fw.fit(panel, "logit:window=2:inputs=pso-sdae", horizons=[1])
    firm = forecasts(model, panel)["firm"][0]
    growth = model.explain(panel, firm).table().filter(indicator="asset_growth")
    assets = panel.rows.filter(firm=firm)["total_assets"]
    assert growth["ago"].to_list() == [0, 1]
    assert growth["value"].to_list() == pytest.approx(
        assets.pct_change().tail(2).reverse().to_list()
    )


def test_all_views_of_an_indicator_are_one_player(logit_model):
    players, owners = players_of(logit_model.inputs)
    assert owners[:, [x.name for x in players].index("roa")].sum() == 2


def test_an_explanation_owes_nothing_to_who_else_is_scored(logit_model, panel, explanation):
    firm = explanation.keys["firm"][7]
    alone = logit_model.explain(panel.where(pl.col("firm") == firm))
    assert alone.contributions[0] == pytest.approx(explanation.contributions[7])
    assert [x.indicator for x in alone.reasons()[0]] == [
        x.indicator for x in explanation.reasons()[7]
    ]


def test_reasons_give_the_real_figures_with_near_duplicates_merged(panel, explanation):
    reasons = explanation.reasons(100)[0]
    profit = [x for x in reasons if x.indicator.name in NEAR_DUPLICATES[0].split()]
    assert len(profit) == 1 and profit[0].also
    table = explanation.take([0]).table()
    merged = table.filter(pl.col("indicator").is_in(NEAR_DUPLICATES[0].split()))
    assert profit[0].contribution == pytest.approx(merged["contribution"].sum())
    leverage = table.row(by_predicate=pl.col("indicator") == "debt_to_assets", named=True)
    ratios = panel.rows.select(
        "firm", "year", x=pl.col("total_liabilities") / pl.col("total_assets")
    )
    own, peers = (
        ratios.filter(firm=leverage["firm"])["x"],
        ratios.filter(year=leverage["year"])["x"],
    )
    assert leverage["value"] == pytest.approx(own[-1])
    assert leverage["change"] == pytest.approx(own[-1] - own[-2])
    assert leverage["median"] == pytest.approx(peers.median())
    assert leverage["rank"] == pytest.approx((peers < own[-1]).mean(), abs=0.03)


def test_a_loss_is_told_by_its_size(explanation):
    pushes = np.array([[player.name == "loss" for player in explanation.players]], dtype=float)
    worst = replace(explanation.take([0]), contributions=pushes)
    ((reason,),) = worst.reasons()
    assert (reason.indicator.name, reason.also) == ("roa", (CATALOGUE["loss"],))
    assert reason.value == worst.table().filter(indicator="roa")["value"].item()
    assert reason.contribution == 1


def test_reasons_can_be_asked_for_in_one_direction(explanation):
    for direction in (1, -1):
        sizes = [direction * x.contribution for x in explanation.reasons(3, direction)[100]]
        assert sizes == sorted(sizes, reverse=True) and min(sizes) > 0


def test_near_duplicates_are_in_the_catalogue_once_each():
    names = " ".join(NEAR_DUPLICATES).split()
    assert len(set(names)) == len(names) and set(names) <= set(CATALOGUE)


def test_a_users_own_columns_merge_when_they_rank_rows_alike():
    random = np.random.default_rng(0)
    strain, sector = random.normal(size=400), random.choice(["mining", "retail"], 400)
    failed = strain + 2 * (sector == "mining") + random.normal(size=400) > 2.5
    columns = {"strain": strain, "twin": np.exp(strain), "noise": random.normal(size=400)}
    panel = fw.read(pl.DataFrame(columns | {"kind": sector, "y": failed}), label="y")
    model, worst = fw.fit(panel, "logit"), int(np.argmax(strain * (sector == "mining")))
    first, second = model.explain(panel, row=worst).reasons(2)[0]
    assert {x.name for x in (first.indicator, *first.also)} == {"strain", "twin"}
    assert (second.indicator.name, second.category) == ("kind", "mining")


def test_a_firm_is_found_by_a_short_code_or_its_name(logit_model, panel, explanation):
    firm, name = explanation.keys.select("firm", "name").filter(pl.col("name").is_unique()).row(0)
    for typed in (firm.lstrip("0"), name.upper()):
        assert logit_model.explain(panel, typed).keys["firm"].to_list() == [firm]


def test_a_firm_without_a_pd_gets_its_last_forecast_and_a_warning(logit_model, panel):
    failed = logit_model.score(panel).filter(status="event").row(0, named=True)
    explanation = logit_model.explain(panel, failed["firm"])
    assert "has no PD now: its status is event" in str(explanation.notes[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"firm": "nobody"}, "no firm 'nobody'"),
        ({"horizon": 7}, "It has: 1, 2, 3"),
        ({"row": 3}, "--row is for a table with no periods"),
        ({"firm": "000002", "year": 1990}, "had none for 1990"),
    ],
)
def test_bad_requests_say_what_is_wrong(logit_model, panel, options, message):
    with pytest.raises(fw.InputError, match=message):
        logit_model.explain(panel, **options)
