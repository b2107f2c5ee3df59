"""rowsolver compare."""

import shlex
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.console import duration, notice, print_json, print_words, styled
from rowsolver.cli.groups import RuleOptions, with_groups
from rowsolver.seeded import DEFAULT_SEED, Settings, count_letters, seeded_patterns

if TYPE_CHECKING:
    from rowsolver.compare import Comparison

_COLOURS = {"agree": "green", "disagree": "red", "inconclusive": "yellow"}


@with_groups
def compare(
    context: typer.Context,
    patterns: arg.Patterns = None,
    file: arg.Input = None,
    seed: arg.Seed = DEFAULT_SEED,
    rounds: arg.Rounds = Settings.rounds,
    patlen: arg.Patlen = Settings.patlen,
    mb: arg.Mb = Settings.mb,
    bp: arg.Bp = Settings.bp,
    time_limit: arg.ProofTime = arg.PROOF_SECONDS,
    *,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Set DP against CP-SAT and greedy, on given patterns or else on seeded rounds.

    \b
    Example:
      rowsolver compare --seed 7777 --patlen 50 --rounds 5
    """
    rules, settings = options.rules(), Settings(patlen, rounds, mb, bp)
    seeded = not patterns and file is None
    if not seeded:
        arg.refuse_with(context, "on given patterns", "seed", "rounds", "patlen", "mb", "bp")
    rows = options.patterns(patterns, file)
    word_list = options.load()
    if seeded:
        rows = seeded_patterns(seed, count_letters(rules.in_range(word_list)), settings)

    from rowsolver.compare import Comparer

    comparer = Comparer(word_list, rules)
    if not as_json:
        print_words(word_list)
        headings = "".join(f"{name:>7} {'time':>9}  " for name in ("dp", "cpsat", "greedy"))
        print(f"\n{headings}{'verdict':14}pattern")
    totals = _Totals()
    for pattern in rows:
        result = comparer.compare(pattern, time_limit)
        totals.add(result)
        if as_json:
            _print_record(result, word_list.name)
        else:
            _print_row(result)
        if result.verdict == "disagree":
            lengths = ["--minlen", str(rules.minlen), "--maxlen", str(rules.maxlen)]
            again = ["rowsolver", "compare", *options.flags(word_list), *lengths, "--", pattern]
            for line in [*str(result).splitlines()[1:], f"  To reproduce: {shlex.join(again)}"]:
                (notice if as_json else print)(line)
    if not as_json:
        totals.print(comparer.setup_seconds)
    raise typer.Exit(0 if set(totals.verdicts) <= {"agree"} else 1)


def _print_record(result: "Comparison", word_list: str) -> None:
    attempts = result.attempts
    print_json(
        pattern=result.pattern,
        **{name: attempt.score for name, attempt in attempts.items()},
        verdict=result.verdict,
        bound=result.cpsat.fill and result.cpsat.fill.bound,
        fills={name: attempt.fill and attempt.fill.row for name, attempt in attempts.items()},
        seconds={name: round(attempt.seconds, 6) for name, attempt in attempts.items()},
        word_list=word_list,
    )


def _print_row(result: "Comparison") -> None:
    cells = "".join(
        f"{'none' if each.score is None else each.score!s:>7} {duration(each.seconds):>9}  "
        for each in result.attempts.values()
    )
    print(f"{cells}{styled(f'{result.verdict:14}', _COLOURS[result.verdict])}{result.pattern}")
    if result.cpsat.fill and not result.cpsat.proved:
        print(f"  CP-SAT ran out of time; its bound is {result.cpsat.fill.bound}.")


class _Totals:
    def __init__(self) -> None:
        self.verdicts: Counter[str] = Counter()
        self._scores: defaultdict[str, float] = defaultdict(int)
        self._seconds: defaultdict[str, float] = defaultdict(int)

    def add(self, result: "Comparison") -> None:
        self.verdicts[result.verdict] += 1
        for name, attempt in result.attempts.items():
            self._scores[name] += attempt.score or 0
            self._seconds[name] += attempt.seconds

    def print(self, setup: dict[str, float]) -> None:
        scores, seconds = self._scores, self._seconds
        cells = "".join(f"{scores[name]!s:>7} {duration(seconds[name]):>9}  " for name in scores)
        print(f"{cells}total\n")
        print(", ".join(f"{self.verdicts[verdict]:,} {verdict}" for verdict in _COLOURS) + ".")
        if seconds["dp"]:
            print(f"DP was {seconds['cpsat'] / seconds['dp']:,.0f} times as fast as CP-SAT.")
        print(
            f"Set-up, not counted: DP {duration(setup['dp'])}, CP-SAT {duration(setup['cpsat'])}."
        )
        if scores["dp"]:
            loss = scores["dp"] - scores["greedy"]
            print(f"Greedy lost {float(loss):,.10g} points ({float(loss / scores['dp']):.1%}).")
