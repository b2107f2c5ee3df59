"""The examples in the README and docs/. `python -m tests.docs` writes their real output in."""

import io
import os
import re
import shlex
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from rowsolver import Solver, cli, load_words
from rowsolver.pages import render
from rowsolver.pages.arcs import lines_of
from tests.support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PICTURE = ROOT / "docs" / "row.svg"
PICTURED_ROW = "-o----v---c---i--b-l--i-n-u-y-"

FINDS_FAULT = [(1, "test"), (1, "grade")]  # which is what their examples show

_EXAMPLE = re.compile(r"(?ms)^\$ ([^\n]*)\n(.*?)(?=^\$ |^```)")
_FILE = re.compile(r"(?ms)^```\w+\n# (\S+\.\w+)\n(.*?)^```")


def examples(page):
    """Each command and the output shown for it. The files that the page lists are written first."""
    text = page.read_text("utf-8")
    for name, source in _FILE.findall(text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(source)
    return _EXAMPLE.findall(text)


def output_of(command):
    program, *arguments = shlex.split(command)
    if program == "python":
        return run(sys.executable, ROOT / arguments[0], *arguments[1:], check=True).stdout
    with redirect_stdout(io.StringIO()) as output:
        status = cli.run(arguments)
    assert status == 0 or (status, arguments[0]) in FINDS_FAULT, command
    return output.getvalue()


def steady(output):
    """The output less what differs from run to run: times, and so the widths of their columns."""
    output = re.sub(
        r"(?s)[\d,]+\s+made-up.*?lists", "TRIED", output
    )  # as many as there is time for
    ratio = r"[\d.,]+( times)?( \(\S+ to \S+\))?"
    output = re.sub(rf"(?<=[um]s)( +{ratio}){{2}}(?= +[\d,]+ +[\d.]+%)", " RATIOS", output)
    timeless = re.sub(r"[\d.,]+\s+(us|ms|s|times)\b( \(\S+ to \S+\))?|Run with .*", "TIME", output)
    return timeless if timeless == output else re.sub(r"\s+", " ", timeless)


def picture():
    explained = Solver(load_words("bundled")).explain(PICTURED_ROW)
    [line] = lines_of(explained.fill, None, explained.rivals)
    return render("picture.svg", line=line).lstrip()


def main():
    os.environ.pop("ROWSOLVER_WORDS", None)
    PICTURE.write_text(picture(), "utf-8")
    for page in [page for page in PAGES if page.name in sys.argv[1:] or not sys.argv[1:]]:
        with TemporaryDirectory() as folder, chdir(folder):
            os.environ["XDG_DATA_HOME"] = folder
            examples(page)
            text = _EXAMPLE.sub(lambda m: f"$ {m[1]}\n{output_of(m[1])}", page.read_text("utf-8"))
        page.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
