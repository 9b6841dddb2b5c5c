from datetime import date

import pandas as pd
import pytest

from forewarn.errors import InputError

ENDS = ("03-31", "06-30", "09-30", "12-31")


def quarters(values, skip=()):
    days = [f"{year}-{end}" for year in (2018, 2019, 2020) for end in ENDS]
    rows = [
        f"|a,{day},{value},{value},0.1"
        for day, value in zip(days, values, strict=False)
        if day not in skip
    ]
    return "firm,period_end,revenue,cash,roe" + "".join(rows)


TO_DATE = [10, 30, 60, 100, 20, 50, 90, 140]


def test_interim_rows_are_counted_and_set_aside(read, told):
    found = read(quarters([*TO_DATE, 30]))
    assert found.rows.select("year", "revenue").rows() == [(2018, 100), (2019, 140)]
    assert "set aside 7 interim" in told(found)


def test_flows_become_trailing_twelve_months_and_stocks_stay(read):
    rows = read(quarters(TO_DATE), quarterly=True).rows
    assert rows["revenue"].to_list() == [None, None, None, 100, 110, 120, 130, 140]
    assert rows["cash"].to_list() == TO_DATE
    assert rows["roe"].to_list() == [None, None, None, 0.1] * 2
    assert rows["quarter"].to_list() == [1, 2, 3, 4] * 2


def test_a_missing_quarter_is_not_bridged(read):
    rows = read(quarters(TO_DATE, skip=["2018-06-30"]), quarterly=True).rows
    assert rows["revenue"].to_list()[-4:] == [110, None, 130, 140]


def test_a_quarter_is_never_taken_for_a_year(read):
    text = quarters([10, 9, 11, 10, 12, 11, 13, 12, 14, 13, 15, 14])
    with pytest.raises(InputError, match="--interim-flows quarter"):
        read(text)
    assert read(text, interim_flows="quarter").rows["revenue"].to_list() == [40, 48, 56]


def test_quarters_of_a_year_that_ends_in_june(read):
    text = quarters([60, 100, 20, 50, 90, 140, 30, 60, 100, 150, 40, 80])
    with pytest.raises(InputError, match="--year-end"):
        read(text)
    rows = read(text, year_end="6").rows
    assert rows.select("year", "revenue").rows() == [(2018, 100), (2019, 140), (2020, 150)]


def test_only_interim_rows_are_refused(read):
    with pytest.raises(InputError, match=r"only interim.*--quarterly"):
        read("证券代码,报告日期,净利润|1,2018-06-30,1|1,2019-06-30,2")


def test_years_may_end_in_any_month_or_week(read):
    days = {
        "a": ["2018-03-31", "2019-03-31"],
        "b": ["2018-06-30", "2019-06-29"],
        "c": ["2017-12-30", "2019-01-01"],
    }
    text = "firm,period_end,cash" + "".join(
        f"|{firm},{day},1" for firm in days for day in days[firm]
    )
    assert read(text).rows["year"].to_list() == [2017, 2018, 2018, 2019, 2017, 2018]


def test_a_stated_fiscal_year_is_kept(read):
    assert read("firm,fiscal_year,period_end,cash|a,2019,2019-03-31,1").rows["year"][0] == 2019


@pytest.mark.parametrize(
    ("header", "cell"), [("year,quarter", "2018,Q2"), ("period", "2018Q2"), ("报告期", "2018中报")]
)
def test_quarters_by_name(read, header, cell):
    rows = read(f"firm,{header},cash|a,{cell},1", quarterly=True).rows
    assert rows.row(0) == ("a", 2018, 2, date(2018, 6, 30), 1)


def test_the_month_that_ends_the_year_dates_plain_years(read):
    assert read("firm,year,cash|a,2018,1", year_end="3").rows["period_end"][0] == date(2019, 3, 31)


@pytest.mark.parametrize("header", ["date", "qdate", "quarter"])
def test_statas_quarters(read, tmp_path, header):
    starts = pd.date_range("2018-01-01", periods=8, freq="QS")
    frame = pd.DataFrame({"firm": "a", header: starts, "revenue": TO_DATE})
    frame["filed"] = starts + pd.DateOffset(months=6)
    formats = {header: "tq", "filed": "td"}
    frame.to_stata(tmp_path / "a.dta", write_index=False, convert_dates=formats)
    rows = read(tmp_path / "a.dta").rows
    assert rows.rows() == [("a", 2018, date(2019, 4, 1), 100), ("a", 2019, date(2020, 4, 1), 140)]


def test_a_column_of_quarters_alone_is_the_period(read):
    rows = read("firm,quarter,cash|a,2018q3,1|a,2018q4,2", quarterly=True).rows
    assert rows.select("year", "quarter", "cash").rows() == [(2018, 3, 1), (2018, 4, 2)]
