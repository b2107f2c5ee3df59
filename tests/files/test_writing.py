"""A file holds its old content or all the new, whatever goes wrong."""

import sys
from pathlib import Path

import pytest

from rowsolver import InputError
from rowsolver.batch import Batch
from rowsolver.files.writing import csv_text, safe_file
from tests.support import FEW_WORDS

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix's permissions")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "page.html"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), safe_file(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("page.html", "old")]


@pytest.mark.parametrize("first", ["totals", "records", "finish"])
def test_a_second_pass_over_a_run_raises_and_spares_the_file(first):
    Path("o.csv").write_text("old")
    batch_run = Batch(FEW_WORDS).seeded([1])
    getattr(batch_run, first)()
    for again in (batch_run.totals, batch_run.records, lambda: batch_run.finish("o.csv")):
        with pytest.raises(InputError, match="one pass"):
            again()
    assert [(path.name, path.read_text()) for path in Path().glob("o.*")] == [("o.csv", "old")]


@posix_only
def test_a_replaced_file_keeps_its_permissions(cli, few_words):
    for name in ("o.csv", "o.html"):
        Path(name).touch(0o600)
    cli("batch", "--output", "o.csv", "--report", "o.html")
    assert [(p.stat().st_mode & 0o777, p.stat().st_size > 0) for p in Path().glob("o.*")] == [
        (0o600, True)
    ] * 2


def test_a_file_that_is_open_elsewhere_loses_no_result(cli, few_words, monkeypatch):
    real_replace = Path.replace

    def as_on_windows(self, target):
        if target.name == "o.csv":
            raise PermissionError(13, "Access is denied", str(self))
        return real_replace(self, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    Path("o.csv").write_text("old")
    result = cli("batch", "--output", "o.csv", "--report", "o.html")
    assert (result.status, "rows       10" in result.out) == (2, True)
    assert "o.csv (Access is denied" in result.err and "o.new.csv" in result.err
    assert sorted(path.name for path in Path().glob("o.*")) == ["o.csv", "o.html", "o.new.csv"]
    assert len(Path("o.new.csv").read_text().splitlines()) == 11
    with pytest.raises(InputError, match=r"o\.new-2\.csv"):
        Batch(FEW_WORDS).seeded([1]).finish("o.csv", "r.html")
    assert Path("r.html").exists()


def test_only_what_could_be_a_formula_gets_an_apostrophe():
    cells = ["=1+1", " @x", "+1", "-a--", "-1-1", "-2.5", -3, "-", "007", "Ann", None]
    assert csv_text([cells]) == "'=1+1,' @x,'+1,'-a--,'-1-1,-2.5,-3,-,007,Ann,\r\n"
