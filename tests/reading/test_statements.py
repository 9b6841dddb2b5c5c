from datetime import date

import polars as pl
import pytest

from forewarn.errors import InputError


def test_files_are_joined_whatever_their_order_and_spelling_of_codes(read):
    texts = (
        "code,year,cash|000002,2018,2|000001,2018,1",
        "firm,date,revenue|1,2018-12-31,10|2,2019-12-31,20",
        "ticker,name,industry|000001.SZ,One,Steel",
    )
    for found in (read(*texts), read(*reversed(texts))):
        assert found.rows.drop("period_end").rows() == [
            ("000001", 2018, 1, 10),
            ("000002", 2018, 2, None),
            ("000002", 2019, None, 20),
        ]
        assert found.firms.rows() == [("000001", "One", "Steel")]


def test_files_for_different_years_may_differ_in_zeros(read):
    rows = read("firm,year,cash|000001,2018,1", "firm,year,cash|1,2019,2").rows
    assert rows.rows() == [("000001", 2018, 1), ("000001", 2019, 2)]


def test_a_file_for_each_firm_and_statement_may_have_columns_of_its_own(read, told):
    files = [
        "firm,name,year,cash,rating|a,Ay,2018,1,2|a,Ay,2019,2,3",
        "firm,name,year,rating,inventory|b,Bee,2018,NR,3",
        "firm,year,revenue|a,2019,4",
        "firm,year,revenue,inventory|b,2018,5,3|b,2019,6,",
    ]
    found = read(*files)
    assert found.rows["firm", "year", "cash", "inventory", "revenue", "rating"].rows() == [
        ("a", 2018, 1, None, None, "2"),
        ("a", 2019, 2, None, 4, "3"),
        ("b", 2018, None, 3, 5, "NR"),
        ("b", 2019, None, None, 6, None),
    ]
    assert "no firm in common" not in told(found)
    with pytest.raises(InputError, match="firm b, year 2018: inventory is both"):
        read(*files, "firm,year,inventory|b,2018,7")


def test_files_with_no_firm_in_common_are_pointed_out(read, told):
    assert "no firm in common" in told(
        read("firm,year,cash|a,2018,1", "firm,year,revenue|b,2018,1")
    )


def test_one_firms_file_does_not_set_anothers_decimal_mark(read):
    found = read('firm,year,cash,x|a,2018,"1,234",2', 'firm,year,cash,inventory|b,2018,7,"4,5"')
    assert found.rows.select("cash", "inventory").rows() == [(1234, None), (7, 4.5)]


def test_rows_with_no_firm_are_never_given_another_files(read):
    with pytest.raises(InputError, match=r"tableb\.csv, row 2.*gives no firm"):
        read("firm,year,cash|a,2017,5", "firm,year,cash|,2018,4|,2019,3")


@pytest.mark.parametrize(
    "other",
    [
        "firm,year,x,revenue(元),W|b,2018,0,20000,3",
        "firm,year,x,sales(万元),w|b,2018,0,2,3",
        "firm,fyear,x,revenue(万元),w,z|b,2018,0,2,3,0",
    ],
)
def test_firms_files_that_spell_a_column_differently_are_each_read_as_spelled(read, other):
    rows = read("firm,year,x,revenue(万元),w|a,2018,0,1,5", other).rows.rename(str.lower)
    assert rows.select("year", "revenue", "w").rows() == [(2018, 1e4, 5), (2018, 2e4, 3)]


def test_a_firms_two_files_are_joined_however_its_code_is_spelled(read):
    first = "firm,year,announced,x,cash|000004.SZ,2018,2019-03-01,0,1"
    later = "firm,year,announced,x,revenue|4,2018,2019-04-01,0,2"
    assert read(first, later).rows.select("cash", "revenue").rows() == [(1, 2)]


def test_a_restatement_gives_way_to_the_first_published(read):
    rows = read("firm,year,ann_date,cash,revenue|a,2018,20200301,9,9|a,2018,20190301,1,").rows
    assert rows.rows() == [("a", 2018, date(2019, 3, 1), 1, None)]


def test_a_statement_is_known_once_its_last_part_is(read):
    rows = read(
        "firm,year,filed,cash|a,2018,2019-03-01,1", "firm,year,filed,revenue|a,2018,2019-04-01,1"
    ).rows
    assert rows["announced"][0] == date(2019, 4, 1)


@pytest.mark.parametrize(
    "texts",
    [
        ["firm,year,cash|a,2018,1|a,2018,2"],
        ["firm,year,cash|a,2018,1", "firm,year,货币资金,eps|a,2018,2,1"],
    ],
)
def test_conflicting_duplicates_with_no_date_are_an_error(read, texts):
    with pytest.raises(
        InputError, match="conflicting duplicates for firm a, year 2018: cash is both"
    ):
        read(*texts)


def test_plain_repeats_are_counted(read, told):
    found = read("firm,year,cash|a,2018,1|a,2018,1")
    assert found.rows.height == 1
    assert "1 repeated" in told(found)


@pytest.mark.parametrize(("row", "column"), [(",2019,2", "firm"), ("a,,2", "year")])
def test_figures_with_no_firm_or_period_are_not_dropped_silently(read, row, column):
    with pytest.raises(InputError, match=f"row 3, column '{column}'"):
        read(f"firm,year,cash|a,2018,1|{row}|b,2018,3")


def test_a_last_row_with_only_a_figure_is_not_taken_for_a_remark(read):
    assert read("x1,x2|1.5,2|,3").rows.height == 2


def test_merged_cells_give_each_row_its_firm(read):
    rows = read("firm,year,cash|a,2018,1|,2019,2|b,2018,3|,2019,4").rows
    assert rows["firm"].to_list() == ["a", "a", "b", "b"]


def test_a_cross_section_keeps_its_order_its_copies_and_its_headers(read):
    found = read("id,a[1]<2,地区 / kind,y|9,1,x,1|3,2,z,0|3,2,z,0", label="y")
    assert found.own == ("a[1]<2", "地区 / kind")
    assert found.rows.rows() == [("9", 1, "x", 1), ("3", 2, "z", 0), ("3", 2, "z", 0)]


def test_options_name_the_columns(read):
    found = read(
        "who,when,TA (万元),junk|a,2018,2,1",
        firm_column="WHO",
        period_column="when",
        map={"TA": "total_assets"},
        drop=["junk"],
    )
    assert found.rows.rows() == [("a", 2018, 2e4)]
    assert {use.header: use.role for use in found.columns} == {
        "who": "firm",
        "when": "period",
        "TA (万元)": "item",
        "junk": "ignored",
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "faild"}, "--label: there is no column 'faild'. Did you mean failed"),
        ({"firm_column": "who"}, "--firm-column: there is no column 'who'"),
        ({"drop": ["x"]}, "--drop: there is no column 'x'"),
        ({"map": {"cash": "total_asets"}}, "Did you mean total_assets"),
        ({"unit": ["heaps"]}, "--unit heaps"),
        ({"unit": ["csh=%"]}, "--unit: there is no column 'csh'"),
        ({"decimal": "dot"}, "point, comma"),
    ],
)
def test_a_wrong_option_is_named(read, options, message):
    with pytest.raises(InputError, match=message):
        read("firm,year,cash,failed|a,2018,1,0", **options)


def test_an_unrecognised_firm_column_is_asked_for(read):
    for text in ("who,year,cash|a,2018,1|b,2018,2", "who,year,cash|a,2018,1|a,2019,2"):
        with pytest.raises(InputError, match="--firm-column"):
            read(text)


def test_two_spellings_of_an_item_are_settled_whatever_their_order(read):
    for text in (
        "firm,year,主营业务收入,营业收入|a,2018,1,2",
        "firm,year,营业收入,主营业务收入|a,2018,2,1",
    ):
        assert read(text).rows.select("revenue", "主营业务收入").row(0) == (2, 1)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("上市状态", "L D"),
        ("delist_date", "20200101 "),
        ("退市日期", "2020-01-01 "),
        ("is_ST", "0 1"),
        ("status_label", "alive failed"),
        ("bankruptcy_year", "2020 "),
        ("class", "0 1"),
        ("called", "某某股份 *ST某某"),
        ("state", "active Delisted"),
    ],
)
def test_columns_that_encode_the_outcome_are_kept_out(read, told, header, cells):
    one, other = cells.split(" ")
    found = read(f"firm,year,cash,{header}|a,2018,1,{one}|b,2018,2,{other}")
    assert found.own == ()
    assert f"give the outcome away: {header}." in told(found)


def test_a_copy_of_the_label_is_kept_out_under_any_name(read):
    label = pl.Series([0, 1] * 20)
    frame = pl.DataFrame(
        {"y": label, "x": range(40), "flag": 5 - label, "v": [None, 1.5, None, 2.5] * 10}
    )
    assert read(frame, label="y").own == ("x",)
    assert read(frame, label="y", use=["Flag"]).own == ("x", "flag")


def test_measures_with_alarming_names_are_kept(read):
    assert read("firm,year,distance_to_default,cost,first|a,2018,1.5,2,3").own == (
        "distance_to_default",
        "cost",
        "first",
    )


def test_names_dates_and_identifiers_are_never_indicators(read):
    found = read(
        "firm,year,cash,cusip,Loan ID,audited,Remarks,name|a,2018,1,037833,7,2019-03-01,ok,A"
    )
    assert found.own == ()


def test_undated_facts_are_learnt_from_only_on_request(read):
    texts = ("firm,year,cash|a,2018,1", "firm,industry,staff|a,Steel,40")
    assert read(*texts).own == ()
    assert read(*texts, use=["industry", "staff"]).rows.row(0) == ("a", 2018, 1, "Steel", 40)


def test_a_label_may_come_with_the_facts_about_firms(read):
    rows = read("firm,year,cash|a,2018,1|a,2019,1", "firm,failed|a,yes", label="failed").rows
    assert rows["failed"].to_list() == [1, 1]


def test_statements_with_no_period_are_not_lost_among_facts(read):
    with pytest.raises(InputError, match="--period"):
        read("firm,year,cash|a,2018,1", "firm,revenue,net_income,ebit|a,1,2,3")


def test_only_contradicted_zeros_are_missing(read):
    rows = read(
        "firm,year,total_assets,current_assets,total_liabilities,equity,net_income,roe,inventory,revenue"
        "|a,2018,100,0,60,0,5,0,0,0|b,2018,100,50,100,0,0,0,0,0"
    ).rows.select("current_assets", "equity", "roe", "inventory", "revenue", "net_income")
    assert rows.rows() == [(None, None, None, 0, 0, 5), (50, 0, 0, 0, 0, 0)]


@pytest.mark.parametrize(
    "total",
    [
        "Total,,{year},3",
        "Subtotal,,{year},3",
        "Industry average,,{year},1.5",
        "Total {year},,{year},3",
        "合计,,{year},3",
        "制造业小计,,{year},3",
        ",合计,{year},3",
        ",,{year} Total,3",
    ],
)
def test_a_total_in_each_year_is_no_firm(read, told, total):
    year = "|a,A,{year},1|b,B,{year},2|" + total
    found = read("firm,name,year,cash" + year.format(year=2018) + year.format(year=2019))
    assert found.rows.rows() == [("a", 2018, 1), ("a", 2019, 1), ("b", 2018, 2), ("b", 2019, 2)]
    assert "rows of totals" in told(found)


@pytest.mark.parametrize("firm", ["Total", "SUM"])
def test_a_firm_may_be_called_like_a_total(read, told, firm):
    found = read(f"firm,year,cash|BP,2018,5|{firm},2018,7|BP,2019,6|{firm},2019,8")
    assert found.rows["cash"].to_list() == [5, 6, 7, 8]
    assert f"{firm} is read as a firm" in told(found)


def test_a_total_among_numbered_firms_need_not_add_up(read):
    found = read("code,year,roa|1,2018,0.1|2,2018,0.3|Total,2018,0.2|1,2019,0.1|Total,2019,0.1")
    assert found.rows["firm"].to_list() == ["1", "1", "2"]
