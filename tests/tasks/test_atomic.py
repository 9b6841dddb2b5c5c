import errno
from pathlib import Path

import pytest

from forewarn.errors import InputError
from forewarn.tasks.atomic import staged_folder


@pytest.mark.parametrize(
    ("failure", "seen"),
    [
        (OSError(errno.ENOSPC, "No space left"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_good_outputs_alone(tmp_path, failure, seen):
    (tmp_path / "watchlist.csv").write_bytes(b"good")
    with pytest.raises(seen), staged_folder(tmp_path) as stage:
        (stage / "watchlist.csv").write_bytes(b"half")
        raise failure
    assert [(x.name, x.read_bytes()) for x in tmp_path.iterdir()] == [("watchlist.csv", b"good")]


def test_one_output_that_cannot_be_replaced_stops_them_all(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"good")
    (tmp_path / "b.xlsx").mkdir()
    with pytest.raises(InputError, match=r"b\.xlsx"), staged_folder(tmp_path) as stage:
        for name in ("a.csv", "b.xlsx"):
            (stage / name).write_bytes(b"new")
    assert (tmp_path / "a.csv").read_bytes() == b"good"


@pytest.fixture
def held(tmp_path, monkeypatch):
    """A workbook that can't be replaced, as on Windows while another program has it open."""
    path, replace = tmp_path / "watchlist.xlsx", Path.replace

    def refuse(source, target):
        if target == path:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refuse)
    path.write_bytes(b"good")
    return path


def test_a_file_open_elsewhere_is_named_and_nothing_is_replaced(tmp_path, held):
    with (
        pytest.raises(InputError, match=r"watchlist\.xlsx can't.*Excel"),
        staged_folder(tmp_path) as stage,
    ):
        for name in ("a.csv", held.name, "z.csv"):
            (stage / name).write_bytes(b"new")
    assert [(x, x.read_bytes()) for x in tmp_path.iterdir()] == [(held, b"good")]


def test_a_file_open_elsewhere_is_found_before_any_work(command, tmp_path, held):
    code, _, errors = command("run", tmp_path / "not even read.csv", "-o", tmp_path)
    assert code == 2
    assert "watchlist.xlsx can't be replaced" in errors
