"""`python -m tests.benchmarks.side_rules` measures the table in docs/side-rules.md, on one core."""

import json
import time
from statistics import median

from rowsolver import SideRules, SolveOptions, Solver, load_words, verify
from tests.benchmarks.measuring import patterns, print_row, show, table
from tests.support import CASES, find_list

BAG = SideRules(tiles="scrabble")


def timed(work, *arguments):
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def spread(results):
    times = [seconds for _, seconds in results]
    return show(median(times)), show(max(times))


def report(words):
    solver = Solver(words)
    for warm_up in ("-a--e---", "-" * 9):
        solver.solve(warm_up, BAG)
    hard = [case["pattern"] for case in json.loads((CASES / "hard_rows.json").read_text())[3:]]
    fresh = [row for n in range(40) for row in patterns(7_000 + n, 1, 225 + 125 * n // 39)]
    short = [row for n in range(20) for row in patterns(8_000 + n, 1, 10 + 10 * n)]
    fills = {}
    table(["Rows", "Limit", "Proved by DP", "Median", "Slowest"])
    for name, rows, rules, limit in (
        ("The 20 hard rows of 250 cells", hard, BAG, 30),
        ("40 seeded rows of 225 to 350 cells", fresh, BAG, 30),
        ("20 seeded rows of 10 to 200 cells", short, BAG, 30),
        ("Every row of 1 to 120 blanks", ["-" * n for n in range(1, 121)], BAG, 10),
        ("500 blanks, `--no-repeats` and no bag", ["-" * 500], SideRules(True), 10),
    ):
        results = [timed(solver.solve, row, rules, SolveOptions("dp", None, limit)) for row in rows]
        fills |= {fill.pattern: fill for fill, _ in results}
        proved = sum(fill.optimal for fill, _ in results)
        print_row([name, f"{limit} s", f"{proved} of {len(rows)}", *spread(results)])

    times = ["Writing, median", "Slowest", "Checking, median", "Slowest"]
    table(["Certificates", "Complete", "Most cases", *times])
    for name, rows in (("10 to 200 cells", short), ("The hard rows", hard)):
        made = [timed(solver.certify, fills[row], BAG, SolveOptions(time_limit=30)) for row in rows]
        checked = [timed(verify, certificate, words) for certificate, _ in made]
        assert all(result.valid for result, _ in checked)
        complete = f"{sum(result.optimal for result, _ in checked)} of {len(rows)}"
        most = max(len(certificate["cases"]) for certificate, _ in made)
        print_row([name, complete, f"{most:,}", *spread(made), *spread(checked)])


if __name__ == "__main__":
    report(load_words(find_list("course")))
