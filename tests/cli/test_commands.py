import re

import polars as pl
import pytest

import forewarn as fw
from forewarn.cli.main import COMMANDS
from forewarn.cli.overwriting import refuse_to_overwrite
from forewarn.cli.terminal import as_text, say
from forewarn.errors import InputError
from forewarn.reports.figures import percent


@pytest.fixture(scope="module")
def files(market, logit_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "财报 2022"
    folder.mkdir()
    statements = market.statements
    tables = {
        "statements": statements,
        "firms": market.firms,
        "events": market.events,
        "few": market.events.head(6),
        "twice": pl.concat([statements, statements.head(1).with_columns(cash=1.0)]),
        "healthy": statements.select("cash", "revenue", failed=0),
    }
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.csv")
    (folder / "empty.csv").touch()
    logit_model.save(folder / "model.forewarn")
    return folder


@pytest.fixture(autouse=True)
def in_the_folder(files, monkeypatch):
    monkeypatch.chdir(files)


def test_fit_then_score_matches_run(command, tmp_path):
    data = ("statements.csv", "firms.csv", "--events", "events.csv")
    options = ("--method", "logit", "--horizon", "1,2")
    assert command("run", *data, *options, "-o", tmp_path / "run")[0] == 0
    assert command("fit", *data, *options, "-o", tmp_path / "model")[0] == 0
    assert command("score", tmp_path / "model", *data, "-o", tmp_path / "scored.csv")[0] == 0
    assert {file.name for file in (tmp_path / "run").iterdir()} >= {
        *("predictions.csv", "metrics.csv", "watchlist.csv", "watchlist.xlsx"),
        *("report.html", "model.forewarn"),
    }
    ran, scored = (pl.read_csv(tmp_path / x) for x in ("run/watchlist.csv", "scored.csv"))
    assert ran.select("firm", "pd_1y", "pd_2y").equals(scored.select("firm", "pd_1y", "pd_2y"))


def test_backtest_writes_the_contracts_predictions(command, tmp_path):
    options = ("--method", "roa,ohlson", "--origins", "2019,2021", "--horizon", "1")
    code, out, _ = command(
        "backtest", "statements.csv", "--events", "events.csv", *options, "-o", tmp_path
    )
    header = (tmp_path / "predictions.csv").read_text(encoding="utf-8").splitlines()[0]
    assert (code, header) == (0, "firm,year,horizon,method,pd,alert,outcome")
    assert "ohlson" in out


def test_run_without_outcomes_gives_a_screening_list_and_says_why(command, tmp_path):
    code, out, _ = command("run", "statements.csv", "-o", tmp_path)
    assert code == 0
    assert "screening list" in out
    assert "pd_1y" not in pl.read_csv(tmp_path / "watchlist.csv").columns


def test_a_scorecard_is_printed_and_written(command, tmp_path):
    options = ("statements.csv", "--events", "events.csv", "--method", "scorecard", "--horizon", 1)
    assert "up_to" in command("fit", *options, "-o", tmp_path / "model")[1]
    assert command("run", *options, "-o", tmp_path)[0] == 0
    assert pl.read_csv(tmp_path / "scorecard.csv")["indicator"][0] == "base"


def test_inspect_says_what_was_understood(command):
    code, out, _ = command("inspect", "statements.csv", "--events", "events.csv")
    assert code == 0
    assert "total_assets" in out
    assert "There are 31 events" in out


FIT = "fit statements.csv --events events.csv"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit statements.csv --events few.csv", "Too few events"),
        ("run statements.csv --events few.csv", "Too few events"),
        ("fit healthy.csv --label failed", "one class only"),
        ("run empty.csv", "empty"),
        ("run absent.csv", "absent.csv"),
        ("fit statements.csv --label bankrupt", "bankrupt"),
        ("fit twice.csv --events events.csv", "cash"),
        ("fit statements.csv", "no outcomes"),
        ("score statements.csv statements.csv", "damaged"),
        ("score absent.forewarn statements.csv", "no model file"),
        (f"{FIT} --method logti", "Did you mean logit?"),
        (f"{FIT} --method forest:tres=5", "Did you mean trees?"),
        (f"{FIT} --method forest:trees=many", "whole number"),
        (f"{FIT} --method forest:trees=0", "trees=0"),
        (f"{FIT} --method xgboost:rate=-1", "rate=-1"),
        (f"{FIT} --method logit:sampler=smoke", "one of"),
        (f"{FIT} --method logit:scaling=none", "gaps"),
        (f"{FIT} --method xgboost:preset=paper", "no preset"),
        (f"{FIT} --horizon 0", "from 1 to 10"),
        (f"{FIT} --horizon one", "whole numbers"),
        (f"{FIT} --budget 5% --profile precise", "only one"),
        (f"{FIT} --base-rate 2", "share"),
        (f"{FIT} --seed -1", "-1"),
        (f"{FIT} --origin 1990", "no statements"),
        ("backtest statements.csv --events events.csv --origins 1999", "outside"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_writes_nothing(command, tmp_path, line, cause):
    code, _, error = command(*line.split(), "-o", tmp_path / "out.csv")
    assert code == 2
    assert cause in error
    assert "Traceback" not in error
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{FIT} -o statements.csv", "one of the inputs"),
        (f"{FIT} -o events.csv", "one of the inputs"),
        ("fit . --events events.csv -o statements.csv", "one of the inputs"),
        ("backtest statements.csv --events metrics.csv -o .", "one of the inputs"),
        ("explain model.forewarn statements.csv -o statements.csv", "one of the inputs"),
        ("score model.forewarn . -o statements.csv", "one of the inputs"),
        ("validate model.forewarn statements.csv --events groups.csv -o .", "one of the inputs"),
        ("study lm-bp tables.xlsx -o .", "one of the inputs"),
        ("score model.forewarn absent.csv -o events.csv/list.csv", "not a folder"),
        ("fit absent.csv -o .", "not a file"),
        ("fit absent.csv -o events.csv/model", "not a folder"),
        ("backtest absent.csv -o events.csv", "not a folder"),
        ("run absent.csv -o events.csv/out", "not a folder"),
    ],
)
def test_a_wrong_output_is_refused_before_any_work(command, files, line, cause):
    before = {file: file.read_bytes() for file in files.iterdir()}
    code, _, error = command(*line.split())
    assert code == 2
    assert cause in error
    assert before == {file: file.read_bytes() for file in files.iterdir()}


def test_an_input_is_known_under_another_name_and_a_report_beside_it_is_not_one(tmp_path):
    table, page = tmp_path / "a.csv", tmp_path / "report.html"
    table.touch()
    page.touch()
    (tmp_path / "b.csv").hardlink_to(table)
    refuse_to_overwrite([page, tmp_path / "new.csv"], tmp_path)
    with pytest.raises(InputError, match="one of the inputs"):
        refuse_to_overwrite([tmp_path / "b.csv"], table)


def test_help_lists_every_command_and_each_commands_options(command):
    listed = command("--help")[1]
    assert all(f"\n  {one.__name__} " in listed for one in COMMANDS)
    assert "Fit a model and save it." in listed
    assert "--first-event-only" in command("fit", "--help")[1]


def test_a_bad_loss_rate_is_refused_before_any_fit(panel):
    held = pl.DataFrame({"firm": panel.rows["firm"].head(1), "exposure": 1.0})
    with pytest.raises(InputError, match="--loss-rate"):
        fw.run(panel, "no-such-method", portfolio=held, loss_rate=45)


def test_help_is_in_sections_and_cuts_no_summary_short(command):
    assert "..." not in command("--help")[1].partition("Commands:")[2]
    sections = dict(re.findall(r"(?m)^(\w+):\n((?:  .*\n)+)", command("run", "--help")[1]))
    assert list(sections)[:3] == ["Arguments", "Options", "Outcomes"]
    assert "--label <" in sections["Outcomes"]
    assert "--label <" not in sections["Files"]


@pytest.mark.parametrize(
    "line",
    [
        "inspect statements.csv --drop cash",
        "explain model.forewarn statements.csv --firm 000004",
        "explain model.forewarn statements.csv --firm 000004 --set revenue=-20%",
        "explain model.forewarn statements.csv --set revenue=-20%",
    ],
)
def test_in_chinese_the_terminal_has_no_english_phrase(command, line):
    code, out, _ = command(*line.split(), "--lang", "zh")
    assert code == 0
    assert not re.findall(r"\b[A-Za-z]+ [a-z]+\b", out)


def test_a_negative_figure_is_in_every_code_page(capsys):
    say(percent(-0.021))
    assert capsys.readouterr().out == "-2.1%\n"


def test_amounts_are_shown_without_an_exponent():
    assert list(map(as_text, [4.726e9, -12345.6, 0.04274, None])) == [
        *("4,726,000,000", "-12,346", "0.04274", "")
    ]
