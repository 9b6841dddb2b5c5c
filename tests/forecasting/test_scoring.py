import warnings

import numpy as np
import polars as pl
import pytest

import forewarn as fw
from forewarn.forecasting.screening_list import screening_list


def test_the_watchlist_has_the_contracts_columns_and_order(panel, logit_model):
    listed = logit_model.score(panel)
    assert listed.columns[:10] == [
        *("firm", "name", "year", "status", "pd_1y", "pd_2y", "pd_3y", "grade", "rank", "alert")
    ]
    forecast = listed.filter(status="forecast")
    assert listed["firm"].n_unique() == len(listed) == panel.rows["firm"].n_unique()
    assert forecast["pd_1y"].is_sorted(descending=True)
    assert forecast["rank"].to_list() == list(range(1, len(forecast) + 1))
    assert (
        listed.remove(status="forecast").select("pd_1y", "rank").null_count().row(0)
        == (len(listed) - len(forecast),) * 2
    )
    assert set(listed.filter(status="event")["firm"]) == set(panel.timeline.events["firm"])
    assert listed.filter(status="stale")["year"].max() == 2020


def test_a_blank_statement_is_insufficient(panel, logit_model):
    firm = logit_model.score(panel)["firm"][0]
    blank = panel.rows.with_columns(
        pl.when(pl.col("firm") != firm).then(pl.col(pl.Float64)).name.keep()
    )
    assert (
        logit_model.score(panel.with_rows(blank)).filter(firm=firm)["status"].item()
        == "insufficient"
    )


def test_a_model_brings_its_rule_to_statements_read_without_one(market):
    model = fw.fit(fw.read(market.statements, rule="two-losses"), "logit", horizons=[1, 2])
    listed = model.score(fw.read(market.statements))
    assert model.horizons == [2]
    assert "Horizon 1 is left out" in str(model.notes[0])
    assert listed["status"][0] == "triggered"


def test_a_model_says_when_the_rule_has_changed_since_its_history(market):
    model = fw.fit(fw.read(market.statements, rule="st"), "roa")
    assert any("--rule st-2020 relabels it" in str(note) for note in model.notes)


def test_a_missing_input_is_refused_unless_allowed(market, logit_model):
    poorer = fw.read(market.statements.drop("market_value"), events=market.events)
    with pytest.raises(fw.InputError, match=r"lacks: market_value.*--allow-mismatch"):
        logit_model.score(poorer)
    with pytest.warns(UserWarning, match="lacks: market_value"):
        assert logit_model.score(poorer, allow_mismatch=True)["pd_1y"][0] > 0


def test_amounts_in_another_unit_are_refused(market, logit_model):
    thousands = market.statements.with_columns(pl.col(pl.Float64) / 1000)
    with pytest.raises(fw.InputError, match=r"another scale.*--unit"):
        logit_model.score(fw.read(thousands))


def test_a_single_year_is_scored_with_a_warning(panel, logit_model):
    with pytest.warns(UserWarning, match="uses trends"):
        logit_model.score(panel.where(pl.col("year") == 2022))


def test_a_new_quarter_refreshes_the_pd_and_later_quarters_change_nothing(market):
    def quarterly(until, table=market.quarters):
        known = table.filter(pl.col("period_end") <= until)
        return fw.read(known, events=market.events, quarterly=True)

    spring, summer = quarterly(pl.date(2022, 3, 31)), quarterly(pl.date(2022, 6, 30))
    model = fw.fit(spring, "logit:inputs=levels:window=3", horizons=1, origin=2021)
    before, after = (
        model.score(x).filter(status="forecast", year=2022).sort("firm") for x in (spring, summer)
    )
    assert set(after["period_end"].dt.month()) == {6}
    assert (before["pd_1y"] != after["pd_1y"]).all()
    refit = fw.fit(summer, "logit:inputs=levels:window=3", horizons=1, origin=2021)
    earlier = refit.predict(summer).filter(pl.col("period_end") < pl.date(2022, 6, 30))
    np.testing.assert_allclose(earlier["pd"], model.predict(spring)["pd"], rtol=1e-9)


def test_a_scorecards_points_give_its_pds_and_are_monotone(panel):
    model = fw.fit(panel, "scorecard:indicators=6", horizons=1)
    points, calculator = model.points(), model.calculator(panel)
    score = points.filter(indicator="base")["points"].item()
    for (name,), lines in points.remove(indicator="base").group_by("indicator"):
        bands, values = lines.drop_nulls(), calculator[name].astype(np.float32)
        steps = bands["points"].diff().drop_nulls()
        assert (steps >= 0).all() or (steps <= 0).all()
        band = np.searchsorted(bands["up_to"].to_numpy().astype(np.float32), np.nan_to_num(values))
        score = score + np.where(np.isnan(values), 0, bands["points"].to_numpy()[band])
    assert points["indicator"].n_unique() <= 7
    by_hand = 1 / (1 + 2 ** ((score - 500) / 20))
    np.testing.assert_allclose(
        by_hand[panel.timeline.at_risk], model.predict(panel)["pd"], rtol=1e-6
    )


def test_without_outcomes_the_screening_list_puts_failures_near_the_top(market):
    listed = screening_list(fw.read(market.statements).as_of(2019)).filter(status="screened")
    failed = listed["firm"].is_in(market.events.filter(pl.col("year") > 2019)["firm"].to_list())
    assert not any(column.startswith("pd") for column in listed.columns)
    assert {"altman", "red_flags", "roa_rank"} <= set(listed.columns)
    assert np.median(failed.arg_true()) < len(listed) / 4


def test_early_filers_do_not_make_the_model_train_on_the_rows_that_it_ranks(panel):
    early = pl.col("firm").is_in(panel.rows["firm"].unique().sort().head(20).to_list())
    model = fw.fit(panel.where((pl.col("year") < 2022) | early), "roa", horizons=1)
    assert model.provenance.origin == 2021
    assert model.forecasters[0].development["last_year"] == 2020
    assert "origin is 2021" in str(model.notes[0])


def test_a_model_says_when_it_took_its_last_year_of_events_for_incomplete(market):
    events = market.events.select("firm", date=pl.date("year", 4, 30))
    doubted, told = (
        fw.fit(fw.read(market.statements, events=events, **span), "roa", horizons=1, origin=2021)
        for span in ({}, {"observed_until": 2021})
    )
    assert [x.forecasters[0].development["last_year"] for x in (doubted, told)] == [2019, 2020]
    assert ["--observed-until" in str(x.notes) for x in (doubted, told)] == [True, False]


def test_an_input_that_is_blank_in_the_latest_year_is_named(panel, logit_model):
    blanked = panel.rows.with_columns(pl.when(pl.col("year") < 2022).then("market_value"))
    with pytest.warns(UserWarning, match="blank in all the latest statements: market_value"):
        logit_model.score(panel.with_rows(blanked))


def test_a_window_of_years_does_not_read_quarters(market, panel):
    model = fw.fit(panel, "logit:inputs=roa:window=2", horizons=1)
    with pytest.raises(fw.InputError, match="Leave out --quarterly"):
        model.score(fw.read(market.quarters, quarterly=True))


def test_a_category_that_is_a_number_does_not_need_the_other_firms_to_be_text():
    ratings = np.array(["1", "B", "C"])[np.arange(90) % 3]
    table = pl.DataFrame({"rating": ratings, "bad": np.arange(90) % 6 == 0})
    model = fw.fit(fw.read(table, label="bad", use="rating"), "logit")
    alone, together = (model.predict(fw.read(x.drop("bad"))) for x in (table[:1], table))
    assert alone["pd"][0] == pytest.approx(together["pd"][0])
    assert alone["pd"][0] > together["pd"][1]


def test_numpy_years_give_a_model_that_can_be_saved(panel, tmp_path):
    fw.fit(panel, "roa", origin=np.int64(2020), horizons=np.array([1, 2])).save(tmp_path / "model")
    assert fw.load(tmp_path / "model").horizons == [1, 2]


def test_a_firm_restored_since_its_latest_statement_is_forecast(market, logit_model):
    back, still = market.statements.filter(pl.col("period_end").dt.year() == 2022)["firm"][:2]
    history = pl.DataFrame(
        {"firm": [back, back, still], "year": [2021, 2023, 2021], "status": [1, 0, 1]}
    )
    listed = logit_model.score(fw.read(market.statements, events=history))
    assert [listed.filter(firm=x)["status"].item() for x in (back, still)] == ["forecast", "event"]


def test_scoring_without_the_events_warns_that_failed_firms_may_be_ranked(market, panel):
    model = fw.fit(panel, "roa")
    with pytest.warns(UserWarning, match="no statement for 2022.*already failed"):
        model.score(fw.read(market.statements))
    with warnings.catch_warnings(action="error"):
        model.score(panel)
