import csv
import subprocess
import sys
from dataclasses import replace

import polars as pl
import pytest
from openpyxl import load_workbook
from polars.testing import assert_frame_equal

import forewarn as fw
from forewarn.errors import InputError
from forewarn.workflows import running
from forewarn.workflows.results import OUTPUTS


@pytest.fixture(scope="module")
def inputs(market, logit_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    market.statements.write_csv(folder / "statements.csv")
    market.events.write_csv(folder / "events.csv")
    logit_model.save(folder / "model.forewarn")
    return folder / "model.forewarn", folder / "statements.csv", "--events", folder / "events.csv"


def columns_of(sheet):
    return {cells[0].value: cells[1:] for cells in sheet.iter_cols()}


def test_a_run_writes_these_files_and_no_others(saved):
    assert sorted(path.name for path in saved.iterdir()) == sorted(set(OUTPUTS) - {"scorecard.csv"})


def test_the_workbook_has_frozen_headers_filters_numbers_and_codes_as_text(saved, result):
    book = load_workbook(saved / "watchlist.xlsx")
    assert book.sheetnames == ["Watchlist", "Portfolio", "Changes", "Track record", "Notes"]
    sheet, top = book["Watchlist"], result.watchlist.row(0, named=True)
    first = {name: cells[0] for name, cells in columns_of(sheet).items()}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", sheet.dimensions)
    assert first["firm"].value == top["firm"] and top["firm"].startswith("000")
    assert first["pd_1y"].value == pytest.approx(top["pd_1y"], rel=1e-12)
    assert (first["pd_1y"].number_format, first["year"].number_format) == ("0.00%", "0")
    assert first["reason_1"].value == result.reasons("en").raising(top["firm"])[0]


def test_names_stay_text_in_the_workbook_and_the_csv(saved, odd_names):
    cells = columns_of(load_workbook(saved / "watchlist.xlsx")["Watchlist"])["name"]
    cells = cells[: len(odd_names)]
    assert [cell.value for cell in cells] == odd_names
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    with (saved / "watchlist.csv").open(encoding="utf-8-sig", newline="") as file:
        names = [line["name"] for line in csv.DictReader(file)]
    assert names[:2] == [odd_names[0], "'=1+1"]


def test_the_chinese_workbook_has_no_english_header(result, tmp_path):
    result.write(tmp_path / "list.xlsx", "zh")
    book = load_workbook(tmp_path / "list.xlsx")
    assert not [name for sheet in book for name in columns_of(sheet) if name.isascii()]
    assert columns_of(book["预警名单"])["状态"][0].value == "已预测"


def test_a_screening_run_moves_an_earlier_runs_files_aside(market, tmp_path):
    for name in (*OUTPUTS, "mine.txt"):
        (tmp_path / name).write_text("earlier")
    fw.run(fw.read(market.statements)).save(tmp_path)
    left = {
        x.relative_to(tmp_path).as_posix()
        for x in tmp_path.rglob("*.*")
        if x.read_bytes() == b"earlier"
    }
    assert left == {"mine.txt", *(f"earlier-run/{name}" for name in OUTPUTS[3:])}


def test_a_run_that_fails_to_write_changes_nothing(result, tmp_path, monkeypatch):
    (tmp_path / "watchlist.csv").write_text("earlier")
    monkeypatch.setattr(type(result), "report", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        result.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_the_demos_report_says_that_it_is_simulated(market, monkeypatch):
    screened = fw.run(fw.read(market.statements))
    monkeypatch.setattr(running, "run", lambda *_, **__: screened)
    monkeypatch.setattr(running, "simulate_market", lambda **_: market)
    result = fw.demo()
    assert "Simulated market" in result.report().partition("</header>")[0]
    assert "Simulated market" not in replace(result, simulated=False).report()


def test_a_bad_portfolio_fails_before_anything_is_fitted(panel, monkeypatch):
    monkeypatch.setattr(running, "backtest_and_fit", None)
    with pytest.raises(InputError, match="exposures"):
        fw.run(panel, portfolio=pl.DataFrame({"firm": ["000001"], "colour": ["red"]}))


def test_score_writes_the_format_that_the_name_asks_for(
    command, inputs, panel, logit_model, tmp_path
):
    assert command("score", *inputs, "-o", tmp_path / "list.parquet")[0] == 0
    expected = logit_model.score(panel).select("firm", "pd_1y", "grade")
    assert_frame_equal(pl.read_parquet(tmp_path / "list.parquet")[expected.columns], expected)
    code, _, error = command("score", *inputs, "-o", tmp_path / "list.doc")
    assert (code, ".xlsx" in error) == (2, True)


def test_score_tells_of_holdings_and_moves_in_chinese(command, inputs, saved, tmp_path):
    (tmp_path / "held.csv").write_text("firm,exposure\n000002,1e8\n000003,2e8\n")
    options = ["--portfolio", tmp_path / "held.csv", "--previous", saved, "--lang", "zh"]
    code, said, _ = command("score", *inputs, *options, "-o", tmp_path / "list.csv")
    assert code == 0
    assert all(words in said for words in ("已按", "风险敞口 3亿", "与上期相比"))


def test_an_input_is_never_overwritten(command, inputs, tmp_path):
    code, _, error = command("score", *inputs, "-o", inputs[1])
    assert (code, "would be lost" in error) == (2, True)
    held = tmp_path / "watchlist.xlsx"
    code, _, error = command("run", *inputs[1:], "--portfolio", held, "-o", tmp_path)
    assert (code, "would be lost" in error) == (2, True)


def test_scoring_to_a_table_loads_no_heavy_library(inputs, tmp_path):
    script = (
        "import atexit, sys; from forewarn.cli.main import main; "
        "atexit.register(lambda: print(*sys.modules)); main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", script, "score", *inputs, "-o", tmp_path / "list.csv"]
    loaded = (
        subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1].split()
    )
    assert not {b"sklearn", b"scipy", b"pandas", b"jax", b"altair", b"jinja2"} & set(loaded)
