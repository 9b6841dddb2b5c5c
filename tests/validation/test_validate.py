import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import forewarn as fw
from forewarn.evaluation.validation.discrimination import discrimination
from forewarn.evaluation.validation.lights import Limits
from forewarn.evaluation.validation.statistics import delong
from forewarn.evaluation.validation.validation import TESTS
from forewarn.learners.parts.linear import Calibrator

col = pl.col


@pytest.fixture(scope="module")
def frozen(panel):
    return fw.fit(panel, "logit", origin=2018, horizons=[1, 2])


@pytest.fixture(scope="module")
def validation(frozen, panel):
    return fw.validate(frozen, panel)


def headline(validation, test, horizon=1):
    return validation.headline.filter(test=test, horizon=horizon).row(0, named=True)


def recalibrated(model, slope, shift):
    changed = (
        replace(
            x, calibrator=Calibrator(slope * x.calibrator.slope, x.calibrator.intercept + shift)
        )
        for x in model.forecasters
    )
    return replace(model, forecasters=tuple(changed))


def test_only_unseen_years_are_tested_as_a_backtest_would(validation, panel):
    tested = fw.backtest(panel, "logit", origins=[2018], horizons=[1, 2], baselines=False)
    expected = tested.predictions.drop_nulls("outcome")
    assert validation.lines.select(expected.columns).equals(expected)
    assert not validation.in_sample and "years before 2018" in str(validation.notes[0])
    assert set(validation.headline["test"]) == set(TESTS)
    assert set(validation.tests["by"]) == {"all", "year", "industry", "size", "profit"}


def test_auc_and_ks_match_scikit_learn_and_scipy(validation, frozen):
    lines = validation.lines.filter(horizon=1)
    pds, event = lines["pd"].to_numpy(), lines["outcome"].to_numpy() == 1
    auc, found = roc_auc_score(event, pds), headline(validation, "auc")
    assert found["value"] == pytest.approx(auc)
    assert found["value"] - found["low"] == pytest.approx(1.96 * delong(pds, event)[1], rel=0.3)
    assert headline(validation, "accuracy_ratio")["value"] == pytest.approx(2 * auc - 1)
    distance = stats.ks_2samp(pds[event], pds[~event]).statistic
    assert headline(validation, "ks")["value"] == pytest.approx(distance)
    fall = frozen.forecasters[0].development["held_out_auc"] - auc
    expected = stats.norm.sf(fall, scale=(auc - found["low"]) / 1.959964)
    assert headline(validation, "auc_decline")["p_value"] == pytest.approx(expected)


def test_ks_has_the_interval_of_scipys_bootstrap():
    random = np.random.default_rng(0)
    pds = random.random(1500)
    event = random.random(1500) < pds**3
    lines = pl.DataFrame({"pd": pds, "outcome": event.astype(int), "cluster": range(1500)})
    lines = lines.with_columns(alert=0, cohort=0, baseline=None)
    ks = next(x for x in discrimination(lines, None, Limits(), seed=0) if x.test == "ks")
    theirs = stats.bootstrap(
        (pds[event], pds[~event]),
        lambda *kinds: stats.ks_2samp(*kinds, method="asymp").statistic,
        n_resamples=200,
        method="basic",
        rng=random,
    )
    assert (ks.high - ks.value, ks.value - ks.low) == pytest.approx(
        [1.96 * theirs.standard_error] * 2, rel=0.15
    )


def test_every_figure_of_ranking_has_an_interval(validation):
    ranking = validation.tests.filter(col("test").str.contains("^(auc|accuracy|ks)"))
    assert ranking.select(col("value").is_between("low", "high").all(ignore_nulls=False)).item()


def test_calibration_never_pools_overlapping_horizons(validation):
    cohorts = validation.lines.filter(col("year").is_in([2018, 2020]), horizon=2)
    assert headline(validation, "jeffreys", 2)["rows"] == len(cohorts)
    assert validation.grades["rows"].sum() == len(validation.lines)
    assert set(validation.grades.filter(events=0)["light"]) == {"green"}


def test_a_sound_model_is_green_and_a_broken_one_red(validation, frozen, panel):
    assert validation.light == "green"
    too_low = fw.validate(recalibrated(frozen, 1, -3), panel)
    for test in ("jeffreys", "binomial", "hosmer_lemeshow", "spiegelhalter", "psi"):
        assert headline(too_low, test)["light"] == "red"
    assert (headline(too_low, "auc")["light"], too_low.light) == ("green", "red")
    backwards = fw.validate(recalibrated(frozen, -1, 0), panel)
    for test in ("auc", "auc_decline", "auc_over_roa"):
        assert headline(backwards, test)["light"] == "red"


def test_limits_can_be_set(frozen, panel):
    strict = fw.validate(frozen, panel, limits={"auc": "0.99,0.5"})
    assert (headline(strict, "auc")["light"], strict.light) == ("amber", "amber")


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"gini": "1,2"}, "no limit"),
        ({"psi": "0.1"}, "two numbers"),
        ({"p-value": "0.01,0.05"}, "amber then red"),
    ],
)
def test_bad_limits_say_what_is_wrong(limits, message):
    with pytest.raises(fw.InputError, match=message):
        Limits.of(limits)


def test_drift_finds_a_shifted_and_a_vanished_indicator(validation, frozen, panel):
    assert set(validation.drift.filter(year=2018)["light"]) == {"green"}
    late = col("year") == 2021
    rows = panel.rows.with_columns(
        payables=pl.when(late).then(3 * col("payables")).otherwise("payables"),
        short_term_debt=pl.when(~late).then("short_term_debt"),
    )
    for drift, light in (
        (validation.drift, "green"),
        (fw.validate(frozen, panel.with_rows(rows)).drift, "red"),
    ):
        for indicator in ("payables_turnover", "short_term_debt_to_assets"):
            assert drift.filter(year=2021, indicator=indicator)["light"][0] == light


def test_migration_follows_every_firm_for_a_year(validation, frozen, panel):
    lines = frozen.predict(panel).filter(col("year") >= 2018, horizon=1)
    lines = lines.with_columns(grade=frozen.grades(lines.select("pd").to_numpy()))
    later = lines.with_columns(col("year") - 1)
    stayed = lines.join(later, on=["firm", "year", "grade"]).filter(grade=3)
    migration = validation.migration
    assert migration.filter(grade=3, to="3")["firms"][0] == len(stayed)
    assert migration["firms"].sum() == len(lines.filter(col("year") < 2022))
    assert migration.filter(to="event")["firms"].sum() == headline(validation, "auc")["events"]


def test_the_card_names_the_data_the_settings_and_the_versions(validation, panel):
    card = json.loads(json.dumps(validation.card))
    assert card["validation_data"] == card["development_data"] == panel.hashes != {}
    assert card["validated_years"] == [2018, 2019, 2020, 2021]
    assert card["versions"]["forewarn"] == fw.__version__ and card["settings"]["window"] == 1


def test_years_that_the_model_trained_on_are_noticed(logit_model, panel):
    validation = fw.validate(logit_model, panel)
    assert validation.in_sample and validation.light != "green"
    assert validation.notes[0].level == "warning" and "in sample" in str(validation.notes[0])


def test_a_cross_section_is_in_sample_only_on_its_own_file():
    random = np.random.default_rng(0)
    X = random.normal(size=(1200, 2))
    table = pl.DataFrame(X, ["a", "b"]).with_columns(y=2 * X[:, 0] + random.logistic(size=1200) > 3)
    first, second = (fw.read(half, label="y") for half in table.iter_slices(600))
    model = fw.fit(first, "logit")
    assert fw.validate(model, first).in_sample
    fresh = fw.validate(model, second)
    assert not fresh.in_sample and headline(fresh, "auc", 0)["light"] == "green"
    assert fresh.migration.is_empty() and len(fresh.drift) == 2


def test_without_outcomes_it_says_what_to_give(frozen, market):
    with pytest.raises(fw.InputError, match="Give --events or --label"):
        fw.validate(frozen, fw.read(market.statements))


def test_a_model_of_a_rule_brings_its_own_outcomes(market):
    model = fw.fit(fw.read(market.statements, rule="two-losses"), "roa", origin=2018)
    validation = fw.validate(model, fw.read(market.statements))
    assert headline(validation, "auc", 2)["value"] > 0.8
    assert "triggered" in validation.migration["to"]


def test_the_command_writes_the_report(command, frozen, market, tmp_path):
    frozen.save(tmp_path / "model.forewarn")
    market.statements.write_csv(tmp_path / "statements.csv")
    market.events.write_csv(tmp_path / "events.csv")
    code, output, _ = command(
        *("validate", tmp_path / "model.forewarn", tmp_path / "statements.csv"),
        *("--events", tmp_path / "events.csv", "--limit", "auc=0.99,0.5", "-o", tmp_path / "out"),
    )
    assert code == 0 and "Overall: amber" in output
    assert list((tmp_path / "out").glob("*.html"))
