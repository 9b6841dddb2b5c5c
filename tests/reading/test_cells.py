from datetime import date

import polars as pl
import pytest

from forewarn.errors import InputError
from forewarn.reading.codes import match_codes
from forewarn.reading.items import ITEMS, find_item


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234", 1234), ("1,234,567.5", 1234567.5), ("12,34,567", 1234567), ("1.234,5", 1234.5),
        ("1\xa0234,5", 1234.5), ("1'234.5", 1234.5), ("0,125", 0.125), ("(123)", -123),
        ("($1,234.50)", -1234.5), ("123-", -123), ("−5", -5), ("-.036585", -0.036585),
        ("１２．５", 12.5), ("1.5E+03", 1500), ("478万", 4.78e6), ("1.5亿元", 1.5e8), ("$-5", -5),
        ("2.5bn", 2.5e9), ("--", None), ("#N/A", None), ("#DIV/0!", None), ("NaN", None),
        ("inf", None), ("n.a.", None), (".", None),
    ],
)  # fmt: skip
def test_numbers_as_people_type_them(read, cell, value):
    assert read(f'firm,year,net_income,cash|a,2018,"{cell}",1').rows["net_income"][0] == value


@pytest.mark.parametrize("cell", ["about 5", "1,23,4", "12 34", "5 apples", "1-2", "--5", "(-5)"])
def test_a_cell_that_is_no_number_is_named(read, cell):
    with pytest.raises(InputError, match="row 3, column 'cash'"):
        read(f'firm,year,cash|a,2018,1.5|b,2018,"{cell}"')


def test_a_stray_word_does_not_turn_a_measure_into_categories(read):
    with pytest.raises(InputError, match="row 4, column 'x1': 'oops'"):
        read("x1,x2|1.5,1|2.5,2|oops,3")


def test_grades_with_a_word_among_them_are_categories(read, told):
    found = read("x,rating|1.5,1|2.5,2|3.5,NR|4.5,2|5.5,--")
    assert found.rows["rating"].to_list() == ["1", "2", "NR", "2", None]
    assert "rating is read as categories, since it has NR" in told(found)
    with pytest.raises(InputError, match="row 4, column 'staff'"):
        read("x,staff|1.5,120|2.5,3400|3.5,many")


def test_an_undecidable_decimal_mark_is_asked_for(read):
    text = "firm;year;cash|a;2018;1.234"
    with pytest.raises(InputError, match=r"'1\.234'.*--decimal"):
        read(text)
    assert read(text, decimal="comma").rows["cash"][0] == 1234
    assert read(text, decimal="point").rows["cash"][0] == 1.234


def test_one_column_shows_the_decimal_mark_of_another(read):
    assert read("firm;year;cash;eps|a;2018;1.234;0,5").rows["cash"][0] == 1234


def test_mixed_decimal_marks_are_refused(read):
    with pytest.raises(InputError, match="both decimal points"):
        read("firm;year;cash|a;2018;1.5|b;2018;1,5")


@pytest.mark.parametrize(
    ("header", "cell", "value"),
    [
        ("总资产(万元)", "2", 2e4),
        ("总资产（亿元）", "2", 2e8),
        ("总资产_万元", "2", 2e4),
        ("总资产(万元)", "2亿", 2e8),
        ("Total Assets ($'000)", "2", 2e3),
        ("total_assets_millions", "2", 2e6),
        ("Assets (USD m)", "$2", 2e6),
        ("ROE (%)", "12.5", 0.125),
        ("ROE (%)", "12.5%", 0.125),
        ("roe", "12.5%", 0.125),
        ("ROE %", "12.5", 0.125),
    ],
)
def test_units_end_on_one_scale(read, header, cell, value):
    found = read(f"firm,year,{header}|a,2018,{cell}")
    assert found.rows[found.items[0]][0] == value


@pytest.mark.parametrize(
    "text", ["单位：万元|firm,year,cash,eps|a,2018,2,3", "firm,year,cash,eps|,,万元,元|a,2018,2,3"]
)
def test_a_unit_above_or_below_the_header_counts_for_amounts_only(read, text):
    assert read(text).rows.select("cash", "eps").row(0) == (2e4, 3)


@pytest.mark.parametrize(
    "text",
    [
        "firm,year,单位,cash,roe|a,2018,万元,2,0.1|a,2019,元,3,0.1",
        "firm,year,item,unit,value|a,2018,cash,万元,2|a,2019,cash,元,3"
        "|a,2018,roe,%,10|a,2019,roe,%,10",
        "科目（万元）,2018,2019|货币资金,2,0.0003|roe(%),10,10",
        "item,unit,2018,2019|cash,万元,2,0.0003|roe,%,10,10",
    ],
)
def test_units_in_a_column_or_a_corner(read, text):
    rows = read(text).rows
    assert rows["cash"].to_list() == pytest.approx([2e4, 3])
    assert rows["roe"].to_list() == [0.1, 0.1]


def test_an_amount_with_no_unit_beside_one_with_a_unit_is_asked_about(read):
    text = "firm,year,总资产(万元),净利润|a,2018,2,3"
    with pytest.raises(InputError, match=r"净利润 has none.*--unit"):
        read(text)
    assert read(text, unit=["万元"]).rows["net_income"][0] == 3e4


def test_unmarked_percentages_are_asked_about_and_never_guessed(read):
    frame = pl.DataFrame({"firm": range(40), "year": 2018, "资产负债率": 43.6})
    with pytest.raises(InputError, match="--unit"):
        read(frame)
    assert read(frame, unit=["资产负债率=%"]).rows["debt_to_assets"][0] == 0.436
    assert read(frame, unit=["debt_to_assets=1"]).rows["debt_to_assets"][0] == 43.6


@pytest.mark.parametrize(
    "cell",
    [
        "2018-12-31",
        "2018/12/31",
        "20181231",
        "20181231.0",
        "31/12/2018",
        "12/31/2018",
        "31.12.2018",
        "12/31/18",
        "31 Dec 2018",
        "December 31, 2018",
        "31dec2018",
        "2018年12月31日",
        "2018年报",
        "43465",
        "2018-12",
        "201812",
        "Dec-18",
        "2018-12-31 00:00:00",
        "2018-12-31T00:00:00+08:00",
        "2018-12-01",
    ],
)
def test_dates_as_people_type_them(read, cell):
    rows = read(f'firm,period,cash|a,"{cell}",1').rows
    assert rows.select("year", "period_end").row(0) == (2018, date(2018, 12, 31))


@pytest.mark.parametrize(
    "cell", ["2018", "2018.0", "FY2018", "2018年", "2018年度", "2,018", "2018-01-01"]
)
def test_years_as_people_type_them(read, cell):
    assert read(f'firm,year,cash|a,"{cell}",1').rows.row(0) == ("a", 2018, 1)


def test_an_undecidable_order_of_day_and_month_is_asked_for(read):
    text = "firm,year,announced,cash|a,2018,03/04/2019,1"
    with pytest.raises(InputError, match=r"03/04/2019.*--date-order"):
        read(text)
    assert read(text, date_order="mdy").rows["announced"][0] == date(2019, 3, 4)


@pytest.mark.parametrize("cell", ["2018-02-30", "2018/19", "soon", "18"])
def test_a_period_that_is_none_is_named(read, cell):
    with pytest.raises(InputError, match=f"row 2, column 'year': '{cell}'"):
        read(f"firm,year,cash|a,{cell},1")


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("1", "0"),
        ("1.0", "0.0"),
        ("Yes", "NO"),
        ("TRUE", "false"),
        ("是", "否"),
        ("*ST", "非ST"),
        ("failed", "alive"),
        ("ST", "non-ST"),
        ("b'1'", "b'0'"),
    ],
)
def test_labels_in_any_spelling(read, yes, no):
    found = read(f"x,Outcome|1,{yes}|2,{no}|3,", label="outcome")
    assert found.rows[found.label].to_list() == [1, 0, None]
    assert found.rows[found.label].dtype == pl.Int8


@pytest.mark.parametrize("cell", ["2", "-1", "0.5", "maybe"])
def test_a_label_that_is_neither_is_named(read, cell):
    with pytest.raises(InputError, match=f"row 3, column 'y': '{cell}'"):
        read(f"x,y|1,1|2,{cell}", label="y")


def test_codes_are_matched_however_they_were_typed():
    known = ["000004", "600519", "000700", "AAPL", "BRK.A", "07", "007"]
    typed = {
        "4": "000004",
        "000004.sz": "000004",
        "SH600519": "600519",
        "aapl.o": "AAPL",
        "4.0": "000004",
    }
    strangers = ["00700.HK", "000004.SH", "BRK.B", "7", "9"]
    assert match_codes([*typed, *strangers], known).to_list() == [*typed.values(), *strangers]


def test_codes_stay_text(read):
    assert read("firm,year,cash|007,2018,1|7,2018,2|NA,2018,3|1e5,2018,4").rows[
        "firm"
    ].to_list() == ["007", "1e5", "7", "NA"]


def test_a_code_that_a_spreadsheet_rounded_is_refused(read):
    with pytest.raises(InputError, match="rounded"):
        read("firm,year,cash|9.14403E+17,2018,1")


def test_each_item_is_found_by_its_own_names():
    for name, item in ITEMS.items():
        assert {
            find_item(spelling) for spelling in (name, item.english, item.chinese, *item.also)
        } == {name}


@pytest.mark.parametrize(
    "header",
    [
        "Revenue (%)",
        "ROA(B)",
        "净利润_lag1",
        "net_income_t-1",
        "Cash/Total Assets",
        "log(total_assets)",
    ],
)
def test_lookalikes_are_not_items(read, header):
    assert read(f"firm,year,{header}|a,2018,1").own == (header,)
