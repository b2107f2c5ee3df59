"""rowsolver solve."""

import json
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import flag, option
from rowsolver.cli.console import (
    has_colour,
    notice,
    print_json,
    print_table,
    print_words,
    progress,
    styled,
)
from rowsolver.cli.groups import RuleOptions, SideRuleOptions, with_groups
from rowsolver.cli.streams import until_the_reader_leaves
from rowsolver.errors import InputError, NoLegalFill, OutOfTime, RowsolverError
from rowsolver.files.writing import write_file
from rowsolver.fill import Fill
from rowsolver.options import ENGINES, SolveOptions
from rowsolver.patterns import BLANK, abbreviate
from rowsolver.rules import SideRules
from rowsolver.solver import Solver


@with_groups
def solve(
    patterns: arg.Patterns = None,
    file: arg.Input = None,
    engine: Annotated[
        str | None, option("|".join(ENGINES), "[default: dp, joined by cpsat on a hard row]")
    ] = None,
    top: Annotated[int | None, option("K", "Show the K best fills.")] = None,
    *,
    side_rules: SideRuleOptions,
    time_limit: arg.ProofTime = arg.PROOF_SECONDS,
    model: arg.Model = None,
    export_model: Annotated[
        Path | None, option("FILE", "Save CP-SAT's model: .lp, .mps, .txt or .pb.")
    ] = None,
    parameters: arg.Parameters = None,
    log: Annotated[bool, flag("--log", "Show CP-SAT's log.")] = False,
    certificate: Annotated[Path | None, option("FILE", "Write a proof for `verify`.")] = None,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Fill patterns for the highest score.

    \b
    Examples:
      rowsolver solve -o----v---c---i--b-l--i-n-u-y-
      rowsolver solve qu------ --top 5 --words everyday
      rowsolver solve -a--e---- --tiles scrabble --certificate proof.json
    """
    rules = options.rules()
    show_log = partial(print, file=sys.stderr) if log else None
    how = SolveOptions(engine, model, time_limit, show_log, export_model, parameters=parameters)
    if top is not None:
        limits.require_between("top", top, 1, limits.TOP_FILLS)
        if side_rules or how.needs_cpsat or engine not in (None, "dp"):
            raise InputError("--top needs the dp engine, and no side rules")
    if not patterns and file is None:
        raise InputError("give a pattern, such as -o----v---, or --input FILE")
    written = {"--export-model": export_model, "--certificate": certificate}
    for name, path in written.items():
        if path and (len(patterns or []) != 1 or file):
            raise InputError(f"{name} is for one row, so type exactly one pattern")
    arg.require_apart(written, *options.files_read())
    given = options.patterns(patterns, file)
    words = options.load()
    solver, short_words = Solver(words, rules), None
    if rules.minlen > 2:
        short_words = Solver(words, replace(rules, minlen=2, maxlen=rules.minlen - 1))
    if not as_json:
        print_words(words)

    def answer(pattern: str) -> bool:
        """Print what there is to say of one row. Return whether its fill is proved."""
        began = time.monotonic()
        try:
            fills = solver.top(pattern, top) if top else [_solve(solver, pattern, side_rules, how)]
        except (NoLegalFill, OutOfTime) as error:
            notice(
                f"{abbreviate(pattern)}: {error}."
                + " So there is no certificate." * bool(certificate)
            )
            if isinstance(error, NoLegalFill):
                _note_short_words(short_words, pattern, rules.minlen, side_rules)
            if as_json:
                nothing = dict.fromkeys(["fill", "score"])
                print_json(pattern=pattern, **nothing, words=[], optimal=False, reason=str(error))
            return False
        if not fills[0].words and fills[0].bound is None:
            _note_short_words(short_words, pattern, rules.minlen, side_rules)
        if as_json:
            for fill in fills:
                used = fill.engine or solver.engine_for(pattern, side_rules, how)
                _print_record(fill, used, words.name)
        elif top:
            _print_ranking(fills)
        else:
            _print_fill(fills[0])
        if certificate:
            left = max(1e-9, time_limit - (time.monotonic() - began))
            is_certified = _certify(solver, fills[0], side_rules, left, certificate)
        return fills[0].bound is None and (not certificate or is_certified)

    settled = True
    # Typed patterns are few, so they are all solved even if nobody reads on.
    with until_the_reader_leaves(sys.stdout, file is None, lambda: not settled):
        for pattern in given:
            settled &= answer(pattern)
    raise typer.Exit(0 if settled else 1)


def _solve(solver: Solver, pattern: str, side_rules: SideRules, how: SolveOptions) -> Fill:
    is_slow = bool(side_rules) or solver.engine_for(pattern, side_rules, how) == "cpsat"
    with progress("Solving", 0, is_slow and not how.log) as show:

        def on_progress(best: float | None, bound: float) -> None:
            show(0, label=f"Best so far {'none' if best is None else best}, at most {bound}")

        return solver.solve(pattern, side_rules, replace(how, on_progress=on_progress))


def _certify(solver: Solver, fill: Fill, side_rules: SideRules, seconds: float, path: Path) -> bool:
    """Whether the certificate is complete."""
    with progress("Writing the certificate", 0, bool(side_rules)):
        proof = solver.certify(fill, side_rules, SolveOptions(time_limit=seconds))
    write_file(path, json.dumps(proof) + "\n")
    if proof["fill"] != fill.row:
        notice(f"{path} is for a better fill, which was found on the way: {proof['fill']}.")
    if proof["bound"] != proof["score"]:
        notice(f"{path} is no proof of the optimum: it shows a bound of {proof['bound']}.")
    return bool(proof["bound"] == proof["score"])


def _note_short_words(solver: Solver | None, pattern: str, minlen: int, rules: SideRules) -> None:
    with suppress(RowsolverError):
        if solver and (fill := solver.solve(pattern, tiles=rules.tiles, time_limit=1)).score > 0:
            shortest = min(len(word.word) for word in fill.words)
            notice(
                f"No word of {minlen} letters or more fits, but --minlen {shortest} "
                f"would allow {abbreviate(fill.row)}."
            )


def _print_record(fill: Fill, engine: str, word_list: str) -> None:
    print_json(
        pattern=fill.pattern,
        fill=fill.row,
        score=fill.score,
        words=[word._asdict() for word in fill.words],
        optimal=fill.optimal,
        bound=fill.bound,
        wild_cells=fill.wild_cells,
        tiles_left=fill.tiles_left,
        engine=engine,
        word_list=word_list,
    )


def _highlighted(fill: Fill) -> str:
    """The row, with its given letters in colour on a terminal."""
    if not has_colour():
        return fill.row
    runs = groupby(zip(fill.pattern, fill.row, strict=True), key=lambda cell: cell[0] != BLANK)
    texts = ((given, "".join(letter for _, letter in run)) for given, run in runs)
    return "".join(styled(text, "bold cyan") if given else text for given, text in texts)


def _print_fill(fill: Fill) -> None:
    marks = "".join(" " if cell == BLANK else "^" for cell in fill.pattern)
    print(f"\nPattern  {fill.pattern}\nFill     {_highlighted(fill)}")
    print(f"Given    {marks}".rstrip())
    if fill.wild_cells:
        wilds = "".join("?" if cell in fill.wild_cells else " " for cell in range(len(fill.row)))
        print(f"? tiles  {wilds}".rstrip())
    if fill.tiles_left is not None:
        print(f"Left     {fill.tiles_left or 'no tiles'}")
    words = [(w.word, f"at {w.start + 1}", w.score) for w in fill.words]
    print_table(words, "<<>", indent="  ")
    if fill.optimal:
        standing = "optimal"
    elif fill.bound is None:
        standing = "greedy, not proved optimal"
    else:
        standing = f"NOT proved optimal within the limits; no fill scores above {fill.bound}"
    print(f"Total    {fill.score} ({standing})")


def _print_ranking(fills: list[Fill]) -> None:
    ranks, scores = len(str(len(fills))), max(len(str(fill.score)) for fill in fills)
    print(f"\n{'':{ranks + scores + 5}}{fills[0].pattern}")
    for rank, fill in enumerate(fills, 1):
        print(f"{rank:{ranks}}.  {fill.score!s:>{scores}}  {_highlighted(fill)}")
