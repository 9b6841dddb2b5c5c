"""The manual's examples: all are checked against the code, and the quick ones are run."""

import ast
import re
import shlex
import sys
import zipfile
from functools import wraps
from pathlib import Path

import polars as pl
import pytest
from starlette.testclient import TestClient

import forewarn as fw
from forewarn.cli import main
from forewarn.forecasting.methods import METHODS, resolve_methods
from forewarn.server.app import create_app
from forewarn.server.settings import Settings
from forewarn.studies.checks import check_declaration
from forewarn.studies.declaration import read_declaration
from forewarn.workflows.results import Run

ROOT = Path(__file__).parent.parent
PAGES = sorted(
    x.relative_to(ROOT).as_posix() for x in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


def commands(page):
    shell = "".join(re.findall(r"(?ms)^```\w*\n(.*?)^```", text_of(page))).replace("\\\n", "")
    return [shlex.split(x, comments=True) for x in re.findall(r"(?m)^forewarn (.*)", shell)]


@pytest.fixture
def quickly(monkeypatch):
    """With a logit for `auto`, and a blank report. The README's commands run with neither."""
    monkeypatch.setitem(METHODS, "auto", METHODS["logit"])
    monkeypatch.setattr(Run, "report", lambda *_: "")


@pytest.fixture
def files(market, panel, logit_model, tmp_path, monkeypatch):
    """Those that the examples name, in the working folder."""
    monkeypatch.chdir(tmp_path)
    statements = market.statements
    tables = {
        **{name: getattr(market, name) for name in ("statements", "events", "prices", "index")},
        "new": statements,
        "st_history": market.events,
        "loans": market.firms.head(20).select("firm", exposure=1e6),
    }
    for name, table in tables.items():
        table.write_csv(f"{name}.csv")
    market.firms.write_excel("firms.xlsx")
    keys, flows = ["firm", "period_end"], ["revenue", "ebit", "pretax_profit", "net_income"]
    stocks = ["total_assets", "total_liabilities", "current_assets", "current_liabilities"]
    for name, items in {"balance": stocks, "income": flows}.items():
        with zipfile.ZipFile(f"{name}.zip", "w") as archive:
            archive.writestr(f"{name}.csv", statements.select(*keys, *items).write_csv())
    logit_model.save("model.forewarn")
    for earlier in ("last-year", "last-quarter"):
        logit_model.save(f"{earlier}/model.forewarn")
        logit_model.score(panel).write_csv(f"{earlier}/watchlist.csv")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in titles]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_every_command_names_real_options_methods_and_studies(page, command, tmp_path, monkeypatch):
    def checker(real):
        @wraps(real)
        def check(methods="auto", name="sbv", **_):
            resolve_methods(methods)
            read_declaration(name)

        return check

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(main, "COMMANDS", list(map(checker, main.COMMANDS)))
    for line in commands(page):
        assert command(*line) == (0, "", ""), line


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_every_import_works(page):
    statements = ast.parse("\n".join(blocks(page))).body
    imports = [x for x in statements if isinstance(x, ast.Import | ast.ImportFrom)]
    exec("\n".join(map(ast.unparse, imports)), {})


def test_the_readmes_commands_run(command, files, monkeypatch):
    ran = []
    for line in (line for line in commands("README.md") if line[0] != "serve"):
        with monkeypatch.context() as patch:
            if line[0] == "demo":
                # `run` tries the default method, on a smaller market.
                patch.setitem(METHODS, "auto", METHODS["logit"])
            assert command(*line)[0] == 0, line
        ran.append(line[0])
    assert ran == ["demo", "inspect", "run", "score", "explain"]
    assert "simulated" in Path("forewarn-demo/report.html").read_text(encoding="utf-8")


def test_the_chinese_readmes_commands_run(command, market, quickly, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = {"firm": "证券代码", "period_end": "报告期"}
    stocks = {"total_assets": "资产总计", "total_liabilities": "负债合计"}
    flows = {"revenue": "营业收入", "net_income": "净利润"}
    for name, items in {"资产负债表": stocks, "利润表": flows, "新报表": stocks | flows}.items():
        market.statements.select(*keys, *items).rename(keys | items).write_excel(f"{name}.xlsx")
    for line in (line for line in commands("README.zh.md") if line[0] != "demo"):
        assert command(*line)[0] == 0, line
    assert "2 年期困境概率" in pl.read_excel("预警名单.xlsx").columns


@pytest.mark.parametrize("page", ["data", "explanations", "market", "report", "validation"])
def test_a_pages_commands_run(page, command, files, quickly):
    lines = commands(f"docs/{page}.md")
    assert lines
    for line in lines:
        assert command(*line)[0] == 0, line


def test_the_python_pages_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("docs/python.md")), {})
    assert "lda" in capsys.readouterr().out


@pytest.mark.parametrize("page", ["explanations", "report", "validation"])
def test_a_pages_python_runs(page, panel, logit_model, files, quickly):
    given = {"fw": fw, "panel": panel, "model": logit_model}
    exec("\n".join(blocks(f"docs/{page}.md")), given)
    assert {"result", "validation"} & set(given)


def test_the_apis_example_gets_a_forecast(logit_model, monkeypatch):
    """The client calls the application in this process: no port is opened."""
    monkeypatch.setitem(sys.modules, "requests", TestClient(create_app(Settings(), logit_model)))
    exec(*blocks("docs/server.md"), found := {})
    assert 0 < found["forecast"]["pd_1y"] < 1
    assert len(found["forecast"]["reasons"]) == 3


def test_the_example_study_is_sound(tmp_path):
    (tmp_path / "mine.toml").write_text(*blocks("docs/studies.md", "toml"), encoding="utf-8")
    check_declaration(read_declaration(tmp_path / "mine.toml"))
