import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import forewarn as fw
from forewarn.forecasting.lessons import build_lesson, told_of_columns
from forewarn.indicators.selection import InputChoice, choose_inputs, is_further
from forewarn.learners.auto.ensemble import Auto
from forewarn.learners.auto.samples import Sample, thinned
from forewarn.learners.cross_fitting import Lesson
from forewarn.learners.splitting import Fold, Splitter

TREES_AND_LOGITS = "auto:without=network-flexible_network"


def chosen(panel, name):
    return choose_inputs(panel, panel.labels(1), InputChoice(name))[0]


def test_only_wide_inputs_have_further_indicators_and_then_without_changes(panel):
    assert not any(map(is_further, chosen(panel, "trends").inputs))
    further = list(filter(is_further, chosen(panel, "wide").inputs))
    assert {one.view for one in further} == {"level", "rank"}


def test_the_logit_member_has_the_inputs_of_the_method_logit(panel):
    wide = chosen(panel, "wide")
    lesson = build_lesson(panel, wide, {1: panel.labels(1)})
    sample = Sample.of(lesson, lesson.labelled(1), None, told_of_columns(Auto(), wide).views)
    assert tuple(wide.inputs[at] for at in sample.columns("change")) == (
        chosen(panel, "trends").inputs
    )


def test_a_forward_fold_forgets_outcomes_that_came_after_its_start():
    years, event_in_2003 = np.arange(2000, 2004), np.array([0, 0, 1, -1])
    splitter = Splitter(np.zeros(4, int), years)
    labels = {1: event_in_2003, 3: np.array([1, 1, 1, -1])}
    lesson = Lesson(np.eye(4, dtype=np.float32), labels, splitter, {1: 1, 3: 3})
    known_at = splitter.known_at(Fold(np.arange(2), np.array([2])))
    assert known_at == 2002
    assert Sample.of(lesson, np.arange(2), known_at, ()).target.tolist() == [0, 0]
    assert Sample.of(lesson, np.arange(3), None, ()).target.tolist() == [0.5, 0.5, 1]
    assert splitter.known_at(Fold(np.array([0, 2]), np.array([1]))) is None


@pytest.mark.parametrize(("events", "healthy_kept"), [(200, 24_000), (20_000, 60_000)])
def test_a_million_rows_are_thinned_without_losing_an_event(events, healthy_kept):
    y = (np.arange(1_000_000) < events).astype(int)
    kept = thinned(Lesson(np.empty((len(y), 0)), {1: y}, Splitter.independent(len(y)), {1: 0}), 0)
    assert kept[:events].all()
    assert kept[events:].sum() == pytest.approx(healthy_kept, rel=0.03)


def test_a_five_year_curve_rises_and_holds_out_of_time():
    market = fw.simulate_market(firms=500, first_year=2004, last_year=2022, seed=5)
    panel = fw.read(market.statements, events=market.events)
    model = fw.fit(panel, TREES_AND_LOGITS, horizons=[1, 2, 3, 4, 5], origin=2015)
    lines = model.predict(panel).filter(pl.col("year") >= 2015)
    means = []
    for horizon in model.horizons:
        outcomes = panel.keys().with_columns(y=panel.labels(horizon)).filter(pl.col("y") >= 0)
        tested = lines.filter(horizon=horizon).join(outcomes, on=["firm", "year"])
        assert 0.6 < tested["pd"].sum() / tested["y"].sum() < 1.5
        assert roc_auc_score(tested["y"], tested["pd"]) > 0.7
        means.append(tested["pd"].mean())
    assert len(means) == 5 and means == sorted(means)


def test_twenty_events_of_a_linear_world_leave_it_level_with_the_logit():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4100, 12))
    y = (X[:, :3].sum(axis=1) + rng.logistic(size=len(X)) > 2.1).astype(int)
    table = pl.DataFrame(X).with_columns(failed=y)
    few, rest = (fw.read(part, label="failed") for part in (table[:100], table[100:]))
    auto, logit = (
        roc_auc_score(y[100:], fw.fit(few, method).predict(rest)["pd"])
        for method in (TREES_AND_LOGITS, "logit")
    )
    assert y[:100].sum() <= 25
    assert auto > logit - 0.02


def test_an_input_that_has_vanished_is_left_out_and_named(market):
    late = pl.col("period_end").dt.year() >= 2021
    statements = market.statements.with_columns(
        staff=pl.when(~late).then(pl.int_range(pl.len()) % 97)
    )
    panel = fw.read(statements, events=market.events)
    inputs, notes = choose_inputs(panel, panel.labels(1), InputChoice("wide"))
    assert "staff" in panel.statements.own
    assert "staff" not in {one.indicator for one in inputs.inputs}
    assert "vanished by 2022: staff" in str(notes[0])


def test_one_further_indicator_is_enough_for_every_member(panel):
    method = f"{TREES_AND_LOGITS}:inputs=market_value_to_current_liabilities"
    assert fw.fit(panel, method, horizons=[1]).forecasters[0].development["held_out_auc"] > 0.6
