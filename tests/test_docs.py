import re
from pathlib import Path

import pytest

from forewarn.forecasting.methods import METHODS

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def test_the_python_pages_examples_run(tmp_path, monkeypatch, capsys):
    text = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    assert "lda" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in titles]


def test_the_readmes_commands_run(command, market, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("statements", "events"):
        getattr(market, name).write_csv(f"{name}.csv")
    market.statements.write_csv("new.csv")
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    lines = [
        line.split("#")[0].split() for line in re.findall(r"^forewarn (.*)", text, re.MULTILINE)
    ]
    ran = []
    for line in (line for line in lines if line[0] != "serve"):
        with monkeypatch.context() as patch:
            if line[0] == "demo":
                # `run` tries the default method, on a smaller market.
                patch.setitem(METHODS, "auto", METHODS["logit"])
            assert command(*line)[0] == 0, line
        ran.append(line[0])
    assert ran == ["demo", "inspect", "run", "score", "explain"]
    assert "simulated" in Path("forewarn-demo/report.html").read_text(encoding="utf-8")
