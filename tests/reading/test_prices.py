from datetime import date

import polars as pl
import pytest

from forewarn.errors import InputError
from forewarn.reading import lists
from forewarn.reading.options import ReadOptions
from forewarn.reading.portfolio import read_portfolio
from forewarn.reading.prices import read_index, read_prices

FIRMS = pl.Series(["000004", "600001"])
JAN, FEB = date(2019, 1, 31), date(2019, 2, 28)


@pytest.fixture
def prices(file):
    return lambda text, name="data.csv", **options: (
        read_prices(file(text, name), ReadOptions(**options), FIRMS).rows
    )


@pytest.mark.parametrize(
    "text",
    [
        "code,month,close|4,2019-02,11|4,2019-01,10|600001,2019-01,--",
        "date,000004.SZ,600001.SH|2019-01-31,10,|2019-02-28,11,",
        "code,year,month,close|4,2019,2,11|4,2019,1,10",
        "code,year,month,close|4,2019,2019-02,11|4,2019,2019-01,10",
        "Year,Month,000004|2019,Jan,10|2019,Feb,11",
        "代码,年,月,日,收盘价|4,2019,1,31,10|4,2019,2,28,11",
        ",4|2019-01-01,10|2019-02-01,11",
        "firm,name,2019-01-31,2019-02-28|4,甲,10,11",
        "证券代码,收盘价 [交易日期]2019-01-31 [单位]元,"
        "收盘价 [交易日期]2019-02-28 [单位]元|000004.SZ,10,11",
        "Date,Open,Close,Adj Close|2019-01-31,1,20,10|2019-02-28,1,11,11",
    ],
)
def test_closes_long_wide_or_a_file_for_each_firm(prices, text):
    rows = prices(text, "000004.csv")
    assert rows.columns == ["firm", "date", "close"]
    assert rows.rows() == [("000004", JAN, 10), ("000004", FEB, 11)]


@pytest.mark.parametrize(
    "text",
    [
        "Stkcd,Trdmnt,Mclsprc,Mretwd|4,2019-01,10,0.05|4,2019-02,5,-.1",
        "ts_code,trade_date,pct_chg|000004.SZ,20190131,5|000004.SZ,20190228,-10",
        "firm,date,Return (%)|4,2019-01-31,5|4,2019-02-28,-10",
        "date,000004|2019-01-31,5%|2019-02-28,-10%",
    ],
)
def test_returns_become_fractions(prices, text):
    assert prices(text).select("date", "return").rows() == [(JAN, 0.05), (FEB, -0.1)]


def test_unmarked_percent_returns_are_asked_about(prices):
    text = "firm,date,return,volume|4,2019-01-31,-10,7"
    with pytest.raises(InputError, match="--unit return=%"):
        prices(text)
    assert prices(text, unit=["return=%"]).row(0) == ("000004", JAN, -0.1, 7)


def test_a_suspension_shown_as_zero_is_a_gap(prices):
    assert prices("firm,date,close|4,2019-01-31,10|4,2019-02-28,0").height == 1


def test_two_prices_for_a_day_are_refused(prices):
    with pytest.raises(InputError, match="conflicting duplicates for firm 000004, date 2019-01-31"):
        prices("firm,date,close|4,2019-01-31,10|4,2019-01-31,11")


def test_an_index(file):
    assert read_index(file("month,上证指数|2019-01,2500"), ReadOptions()).rows.rows() == [
        (JAN, 2500)
    ]
    with pytest.raises(InputError, match="several indices"):
        read_index(file("Markettype,Trdmnt,Cmretwdos|1,2019-01,.1|5,2019-01,.2"), ReadOptions())


def test_a_portfolio_adds_up_each_firms_positions(file):
    text = "Borrower,Exposure (thousands),LGD|4,1,20%|000004.SZ,3,60%|X9,2,|Total,6,"
    rows = read_portfolio(file(text), ReadOptions(), FIRMS).rows()
    assert rows == [("000004", 4000, 0.5), ("X9", 2000, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("firm,size|4,1", "exposures"),
        ("firm,exposure|4,-1", "row 2"),
        ("firm,exposure,lgd|4,1,45", "loss_rate=%"),
    ],
)
def test_what_is_no_portfolio(file, text, message):
    with pytest.raises(InputError, match=message):
        read_portfolio(file(text), ReadOptions(), FIRMS)


def test_a_portfolios_subtotals_are_not_positions(file):
    text = "firm,exposure|4,1|Steel Total,1|X9,2|Food Total,2|Grand Total,3"
    rows = read_portfolio(file(text), ReadOptions(), FIRMS).rows()
    assert rows == [("000004", 1, None), ("X9", 2, None)]


def test_a_folder_with_a_file_for_each_firm_is_searched_for_codes_once(file, monkeypatch):
    searched = []
    monkeypatch.setattr(lists, "are_dates", lambda cells: searched.append(cells.name))
    for code in FIRMS:
        folder = file("date,close,turnover|2019-01-31,10,77", f"sh{code}.csv").parent
    rows = read_prices(folder, ReadOptions(), FIRMS).rows
    assert rows.rows() == [(code, JAN, 10) for code in FIRMS]
    assert searched == ["turnover"]
