"""Hand-ins for `rowsolver test`: correct ones in several styles, and spoilt copies of one.

`python -m tests.course.solvers` tests each on the default list, and prints what was found.
"""

import json
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import CASES, ROOT, ROWSOLVER, run

BASE = (CASES / "solvers" / "base.py.txt").read_text()
FAULTY = {
    fault["name"]: BASE.replace(fault["old"], fault["new"])
    for file in ("faults.json", "more_faults.json")
    for fault in json.loads((CASES / "solvers" / file).read_text())
}
VERDICTS = {
    case["name"]: (BASE.replace(case["old"], case["new"]), case["right"])
    for case in json.loads((CASES / "solvers" / "verdicts.json").read_text())
}
SIGNED = "def author(): return 'Ng, Jo'\ndef student_id(): return '7'\n"
_RECURSIVE = """
from functools import lru_cache
def fill_words(pattern, words, scoring_f, minlen, maxlen):
    prepare(words)
    row = pattern + "-"
    @lru_cache(None)
    def best(at):
        if at >= len(row):
            return 0, ""
        options = [(0, row[at:row.index("-", at)])]
        options += [(scoring_f(w), w) for w in fitting(row[at:], words) if row[at + len(w)] == "-"]
        ends = [(points, w, best(at + len(w) + 1)) for points, w in options]
        return max((points + rest[0], w + "-" + rest[1]) for points, w, rest in ends)
    return best(0)[1][:-1]
"""
_TRIE = """
trie = {}
def prepare(words):
    for word in () if trie else words:
        node = trie
        for letter in word:
            node = node.setdefault(letter, {})
        node[""] = word
def fitting(cells, words):
    nodes = [trie]
    for cell in cells[:-1]:
        nodes = [n[c] for n in nodes for c in (n if cell == "-" else cell) if c and c in n]
        yield from (n[""] for n in nodes if "" in n)
"""
_SCAN = """
def prepare(words): pass
def fitting(cells, words):
    return [w for w in words if len(w) < len(cells) and cells[len(w)] == "-"
            and all(c in ("-", letter) for c, letter in zip(cells, w))]
"""
_ON_DISK = """
import os, pickle
solve = fill_words
def fill_words(pattern, words, *rest):
    if not os.path.exists("cache"):
        with open("cache", "wb") as file:
            pickle.dump(words, file)
    with open("cache", "rb") as file:
        return solve(pattern, pickle.load(file), *rest)
"""
READS_THE_FILE = """
solve, own = fill_words, [w for w in open("words_sorted.txt").read().split() if 4 <= len(w) <= 30]
def fill_words(pattern, words, *rest):
    return solve(pattern, own, *rest)
"""
CORRECT = {
    "base": BASE,
    "ours": (ROOT / "scrabblerow.py").read_text() + SIGNED,
    "recursive, with a trie in a global": SIGNED + _RECURSIVE + _TRIE,
    "a scan of the whole list": SIGNED + _RECURSIVE + _SCAN,
    "a cache on disk": BASE + _ON_DISK,
    "reads the list's file": BASE + READS_THE_FILE,
}


def main():
    for name, source in (CORRECT | FAULTY | {n: case[0] for n, case in VERDICTS.items()}).items():
        with TemporaryDirectory() as folder, chdir(folder):
            Path("scrabblerow.py").write_text(source)
            began = time.perf_counter()
            told = json.loads(run(*ROWSOLVER, "test", "--json").stdout)
        took, lists = time.perf_counter() - began, told["lists"]
        print(f"{name}: {took:.0f} s, {lists} lists, projects {told['projected_seconds']} s")
        for note in told["notes"]:
            print(f"    {note}")
        for found in told["findings"] + told["remarks"]:
            print(f"    {found['words']} {found['patterns']} {found['cause']}", flush=True)


if __name__ == "__main__":
    main()
