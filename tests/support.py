"""Paths, cases and small tools that tests and benchmarks share."""

import json
import subprocess
import sys
import time
from pathlib import Path

from rowsolver.files.catalog import DOWNLOADS

ROOT = Path(__file__).resolve().parents[1]
CASES = Path(__file__).with_name("cases")
SEEDED_RUNS = json.loads((CASES / "seeded_rows.json").read_text())
COURSE_LETTER_COUNTS = list(json.loads((CASES / "course_letter_counts.json").read_text()).values())
ROWSOLVER = [sys.executable, "-m", "rowsolver"]
FEW_WORDS = ["cats", "jazz", "quiz", "quota", "stack", "tacit", "zebra", "zebras", "attacks"]


def find_list(name):
    """A published list, beside the checkout or where `words get` put it; else None."""
    downloaded = DOWNLOADS[name].path
    places = [ROOT.parent / "shared" / "words" / downloaded.name, downloaded]
    return next((path for path in places if path.is_file()), None)


def run(*command, **options):
    options = {"capture_output": True, "text": True, "timeout": 240, **options}
    return subprocess.run([*map(str, command)], **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
