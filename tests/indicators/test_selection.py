import numpy as np
import polars as pl
import pytest

import forewarn as fw
from forewarn.indicators.inputs import Input
from forewarn.indicators.selection import InputChoice, choose_inputs


def longest_lived(panel):
    return panel.rows["firm"][int(panel.history.position().argmax())]


def chosen(panel, **choice):
    return choose_inputs(panel, panel.labels(1), InputChoice(**choice))


def test_an_input_that_vanished_from_the_latest_years_is_left_out_aloud(panel):
    faded = panel.rows.with_columns(pl.when(pl.col("year") < 2021).then("inventory").name.keep())
    inputs, notes = chosen(panel.with_rows(faded))
    assert Input("inventory_turnover") in chosen(panel)[0].inputs
    assert Input("inventory_turnover") not in inputs.inputs
    assert "inventory_turnover" in str(notes[0])


def test_a_column_that_restates_the_outcome_is_left_out(market, panel):
    doomed = panel.timeline.years_to_event == 1
    leaky = market.statements.with_columns(
        k9=doomed * 7.0, k8=np.where(doomed, np.nan, panel.years)
    )
    inputs, notes = chosen(fw.read(leaky, events=market.events))
    assert not [one for one in inputs.inputs if one.own]
    assert "k8, k9" in str(notes[0])


def test_text_becomes_categories(market):
    opinion = np.random.default_rng(0).choice(["clean", "qualified"], len(market.statements))
    inputs, _ = chosen(fw.read(market.statements.with_columns(audit=opinion), events=market.events))
    assert Input("audit", "category", True, "qualified") in inputs.inputs


def test_a_window_holds_earlier_years_and_blanks_a_gap(panel):
    firm = panel.where(
        (pl.col("firm") == longest_lived(panel)) & pl.col("year").is_in([2019, 2021, 2022])
    )
    inputs, _ = chosen(panel, inputs="roa", window=3)
    calculator = inputs.calculator(firm)
    first, second, third = calculator["roa"]
    expected = [[np.nan, np.nan, first], [first, np.nan, second], [np.nan, second, third]]
    np.testing.assert_allclose(inputs.matrix(calculator, np.arange(3)), expected, rtol=1e-6)


def test_firm_mean_filling_uses_the_past_alone(panel):
    firm = panel.where(pl.col("firm") == longest_lived(panel))
    firm = firm.with_rows(
        firm.rows.head(5).with_columns(
            total_assets=1.0, pretax_profit=None, net_income=pl.Series([None, 1.0, 3.0, None, 50.0])
        )
    )
    inputs, _ = chosen(panel, inputs="roa", fill="firm-mean")
    filled = inputs.matrix(inputs.calculator(firm), np.arange(5))
    np.testing.assert_array_equal(filled[:, 0], [np.nan, 1, 3, 2, 50])


def test_a_score_without_its_items_says_what_it_needs(market):
    panel = fw.read(market.statements, events=market.events, drop=["market_value"])
    with pytest.raises(fw.InputError, match=r"Altman Z can't be computed.*market_value"):
        fw.fit(panel, "altman")


def test_a_matrix_is_the_same_a_few_columns_at_a_time(panel, monkeypatch):
    inputs, _ = choose_inputs(panel, panel.labels(1), InputChoice("all", window=2))
    calculator, rows = inputs.calculator(panel), np.arange(40)
    whole = inputs.matrix(calculator, rows)
    monkeypatch.setattr("forewarn.indicators.inputs._CELLS_AT_ONCE", 600)
    np.testing.assert_array_equal(inputs.matrix(calculator, rows), whole)
    np.testing.assert_array_equal(inputs.matrix(calculator, rows[7:8]), whole[7:8])
    assert inputs.matrix(calculator, rows[:0]).shape == (0, whole.shape[1])
