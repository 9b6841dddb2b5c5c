"""Nothing may depend on the locale's encoding, or on calls that Windows lacks."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import forewarn
from forewarn.learners.boosters import load_booster

POSIX_ONLY = re.compile(
    r"\b(import|from) (fcntl|resource|pwd|grp|termios)\b"
    r"|\bos\.(fork|getuid|geteuid|killpg|setsid|sched_\w+|uname|nice|mkfifo|chown|symlink)\b"
    r"|\bSIG(KILL|ALRM|HUP|USR\d|PIPE|CHLD)\b|[\"']fork(server)?[\"']|%-[dmHj]\b"
)
# Where each call takes the encoding, if not by keyword.
TEXT_CALLS = {"read_text": 0, "write_text": 1, "open": 3, "TextIOWrapper": 1}


def sources():
    package = Path(forewarn.__file__).parent
    return {path: path.read_text("utf-8") for path in package.rglob("*.py")}


def uses_the_locale(call):
    name = getattr(call.func, "attr", getattr(call.func, "id", None))
    if name not in TEXT_CALLS or len(call.args) > TEXT_CALLS[name]:
        return False
    is_binary = re.search(r"'[rwax]\+?b'|^archive\.", ast.unparse(call))
    return not is_binary and all(keyword.arg != "encoding" for keyword in call.keywords)


def test_no_call_is_posix_only():
    assert not [
        (x, found[0]) for x, text in sources().items() if (found := POSIX_ONLY.search(text))
    ]


def test_all_text_has_an_explicit_encoding():
    assert uses_the_locale(ast.parse("path.write_text(page)").body[0].value)
    assert not [
        (path, node.lineno)
        for path, text in sources().items()
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call) and uses_the_locale(node)
    ]


def test_chinese_survives_a_western_code_page(tmp_path, market, logit_model):
    folder = tmp_path / "新 用户"
    logit_model.save(folder / "模型.forewarn")
    table = market.statements.with_columns(name=market.statements["firm"] + "某某股份")
    (folder / "报表.csv").write_bytes(table.write_csv().encode("gbk"))
    arguments = ["score", "模型.forewarn", "报表.csv", "-o", "名单.csv", "--lang", "zh"]
    done = subprocess.run(
        [sys.executable, "-m", "forewarn", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert "某某股份" in (folder / "名单.csv").read_text("utf-8-sig")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere paths don't follow the locale")
@pytest.mark.parametrize("output", ["名单.csv", "名单.parquet"])
def test_chinese_paths_survive_a_locale_that_lacks_them(tmp_path, market, logit_model, output):
    logit_model.save(tmp_path / "模型.forewarn")
    market.statements.write_csv(tmp_path / "报表.csv")
    arguments = ["score", "模型.forewarn", "报表.csv", "-o", output]
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(
        [sys.executable, "-m", "forewarn", *arguments],
        cwd=tmp_path,
        env=os.environ | ascii_only,
        check=True,
    )
    assert (tmp_path / output).stat().st_size


def test_a_mac_without_openmp_is_told_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded')", "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(forewarn.InputError, match="brew install libomp"):
        load_booster("lightgbm")
