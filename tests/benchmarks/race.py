"""`python -m tests.benchmarks.race`: the default engine against the faster of the two alone.

Then how long searches overrun their time limit, and how long they are deaf to Ctrl-C.
"""

import json
import random
import signal
import time
from contextlib import suppress
from itertools import pairwise

from rowsolver import RowsolverError, Rules, SideRules, SolveOptions, Solver, load_words
from tests.benchmarks.measuring import patterns, print_row, seconds, show, table
from tests.support import CASES, find_list

BAG, NO_REPEATS, LIMIT = SideRules(tiles="scrabble"), SideRules(True), 20


def sparse(rng, cells, letters, count):
    row = ["-"] * cells
    for cell in rng.sample(range(0, cells, 2), count):
        row[cell] = rng.choice(letters)
    return "".join(row)


def mixed(words):
    rng, solver = random.Random(1), Solver(words)
    hard = json.loads((CASES / "hard_rows.json").read_text())
    tiny = Solver(load_words(CASES / "as_saved/nine.txt"), Rules(minlen=2))
    few = SideRules(True, "aaaaaaeeeqqqz??")
    tiny_rows = ["-" * 13 + "a" + "-" * 16, *(sparse(rng, 24 + n, "aeqz", 1) for n in range(23))]
    return {
        "The hard rows": [(solver, case["pattern"], BAG) for case in hard],
        "Blank rows": [(solver, "-" * n, r) for n in (30, 70, 250) for r in (BAG, NO_REPEATS)],
        "Sparse rows": [(solver, sparse(rng, n, "aeinrst", 2), BAG) for n in range(20, 70, 8)],
        "A list of nine words": [(tiny, row, few) for row in tiny_rows],
        "1,000 cells": [(solver, p, r) for p in patterns(1, 2, 1000) for r in (BAG, NO_REPEATS)],
    }


def proof_time(solver, row, rules, engine, limit):
    began = time.perf_counter()
    fill = solver.solve(row, rules, SolveOptions(engine, time_limit=limit))
    return time.perf_counter() - began if fill.optimal else float("inf")


def report_default(words):
    table(["Rows", "Proved", "Without `--engine`", "The faster engine", "Share of the allowance"])
    for name, rows in mixed(words).items():
        results = []
        for warm_up in ("-a--e---", "-" * 9):
            for engine in ("dp", "cpsat"):
                rows[0][0].solve(warm_up, rows[0][2], engine=engine)
        for row in rows:
            by_default = proof_time(*row, None, 3 * LIMIT + 1.5)
            alone = proof_time(*row, "dp", min(LIMIT, by_default + 0.1))
            alone = min(alone, proof_time(*row, "cpsat", min(LIMIT, alone, by_default + 0.1)))
            if min(alone, by_default) < float("inf"):
                # If neither engine finished alone, they need at least this long.
                alone = min(alone, by_default + 0.1, LIMIT)
                results.append((by_default / (3 * alone + 1.5), by_default, alone))
        share, by_default, alone = max(results)
        print_row(
            [name, f"{len(results)} of {len(rows)}", show(by_default), show(alone), f"{share:.0%}"]
        )


def overrun_and_deafness(solver, row, rules, options):
    """A timer's signal is heard when Ctrl-C would be."""
    heard = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: heard.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)

    def solve():
        with suppress(RowsolverError):
            solver.solve(row, rules, options)

    taken = seconds(solve)
    signal.setitimer(signal.ITIMER_REAL, 0)
    return taken - options.time_limit, max(
        b - a for a, b in pairwise([*heard, time.perf_counter()])
    )


def report_limits(words):
    rng, solver = random.Random(2), Solver(words)
    solver.solve("-a--e---", BAG, engine="cpsat")
    rows = {
        "`a` and 9,999 blanks": "a" + "-" * 9_999,
        "10,000 blanks": "-" * 10_000,
        "10,000 cells, 600 of them given": sparse(rng, 10_000, "aeinrstlo", 600),
        "10,000 seeded cells": patterns(1, 1, 10_000)[0],
    }
    both = SideRules(True, "etaoinshrdlucmpgbfywkvzxjq?" * 200)
    ways = [(rules, engine, None) for rules in (NO_REPEATS, both) for engine in (None, "cpsat")]
    table(["Row", "Longest past the limit", "Longest deaf"])
    for name, row in rows.items():
        results = [
            overrun_and_deafness(solver, row, rules, SolveOptions(engine, model, limit))
            for rules, engine, model in [
                *ways,
                (SideRules(), "cpsat", "letters"),
                (SideRules(), "cpsat", None),
            ]
            for limit in (1, 6)
        ]
        print_row([name, *(show(max(0, *column)) for column in zip(*results, strict=True))])


def report(words):
    report_default(words)
    report_limits(words)


if __name__ == "__main__":
    report(load_words(find_list("course")))
