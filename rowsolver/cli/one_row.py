"""The commands that look at one row at a time: `solve`, `check` and `explain`.

Each checks its options before it loads the word list, so that a slip is told at once. It then asks
a `Solver`, and prints the answer as text or as JSON. Its exit status is 1 if the answer is no.
"""

import json
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, flag, option
from rowsolver.cli.console import (
    has_colour,
    notice,
    print_json,
    print_table,
    print_words,
    progress,
    styled,
    until_the_reader_leaves,
)
from rowsolver.cli.groups import RuleOptions, SideRuleOptions, with_groups
from rowsolver.errors import InputError, NoLegalFill, OutOfTime, RowsolverError
from rowsolver.files.writing import write_file
from rowsolver.fill import Fill
from rowsolver.options import ENGINES, MODELS, SolveOptions
from rowsolver.patterns import BLANK, abbreviate
from rowsolver.referee import Referee, Ruling
from rowsolver.rules import SideRules
from rowsolver.scoring import shortfall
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
    model: Annotated[str | None, option("|".join(MODELS), "How the row is put to CP-SAT.")] = None,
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

    def suggest_shorter_words(pattern: str) -> None:
        """Say so if a row stays empty only because the words that fit it are too short."""
        if not short_words:
            return
        with suppress(RowsolverError):
            fill = short_words.solve(pattern, tiles=side_rules.tiles, time_limit=1)
            if fill.score > 0:
                shortest = min(len(word.word) for word in fill.words)
                notice(
                    f"No word of {rules.minlen} letters or more fits, but --minlen {shortest} "
                    f"would allow {abbreviate(fill.row)}."
                )

    def answer(pattern: str) -> bool:
        """Solve one row and print the result. Return False if it has no fill, or no proof."""
        deadline = time.monotonic() + time_limit
        try:
            fills = solver.top(pattern, top) if top else [_solve(solver, pattern, side_rules, how)]
        except (NoLegalFill, OutOfTime) as error:
            sequel = " So there is no certificate." if certificate else ""
            notice(f"{abbreviate(pattern)}: {error}.{sequel}")
            if isinstance(error, NoLegalFill):
                suggest_shorter_words(pattern)
            if as_json:
                print_json(
                    pattern=pattern,
                    fill=None,
                    score=None,
                    words=[],
                    optimal=False,
                    reason=str(error),
                )
            return False
        best = fills[0]
        is_settled = best.bound is None
        if is_settled and not best.words:
            suggest_shorter_words(pattern)
        if as_json:
            for fill in fills:
                print_json(
                    pattern=pattern,
                    fill=fill.row,
                    score=fill.score,
                    words=[word._asdict() for word in fill.words],
                    optimal=fill.optimal,
                    bound=fill.bound,
                    wild_cells=fill.wild_cells,
                    tiles_left=fill.tiles_left,
                    engine=fill.engine or solver.engine_for(pattern, side_rules, how),
                    word_list=words.name,
                )
        elif top:
            _print_ranking(fills)
        else:
            _print_fill(best)
        if certificate:
            is_settled &= _certify(solver, best, side_rules, deadline, certificate)
        return is_settled

    all_settled = True
    # Typed patterns are few, so they are all solved even if nobody reads on.
    with until_the_reader_leaves(sys.stdout, file is None, lambda: not all_settled):
        for pattern in given:
            all_settled &= answer(pattern)
    raise typer.Exit(0 if all_settled else 1)


def _solve(solver: Solver, pattern: str, side_rules: SideRules, how: SolveOptions) -> Fill:
    """Return the best fill. A search that may be slow shows its best score and bound meanwhile."""
    is_slow = bool(side_rules) or solver.engine_for(pattern, side_rules, how) == "cpsat"
    with progress("Solving", 0, is_slow and not how.log) as show:

        def on_progress(best: float | None, bound: float) -> None:
            show(0, label=f"Best so far {'none' if best is None else best}, at most {bound}")

        return solver.solve(pattern, side_rules, replace(how, on_progress=on_progress))


def _certify(
    solver: Solver, fill: Fill, side_rules: SideRules, deadline: float, path: Path
) -> bool:
    """Write the best certificate that is found by the deadline. Return whether it is a proof."""
    with progress("Writing the certificate", 0, bool(side_rules)):
        seconds_left = max(1e-9, deadline - time.monotonic())
        proof = solver.certify(fill, side_rules, SolveOptions(time_limit=seconds_left))
    write_file(path, json.dumps(proof) + "\n")
    if proof["fill"] != fill.row:
        notice(f"{path} is for a better fill, which was found on the way: {proof['fill']}.")
    if proof["bound"] != proof["score"]:
        notice(f"{path} is no proof of the optimum: it shows a bound of {proof['bound']}.")
        return False
    return True


def _print_fill(fill: Fill) -> None:
    """Print the row under its pattern, then each word's points, and whether the total is proved."""
    marks = "".join(" " if cell == BLANK else "^" for cell in fill.pattern)
    print(f"\nPattern  {fill.pattern}\nFill     {_highlighted(fill)}\nGiven    {marks}".rstrip())
    if fill.wild_cells:
        wilds = "".join("?" if cell in fill.wild_cells else " " for cell in range(len(fill.row)))
        print(f"? tiles  {wilds}".rstrip())
    if fill.tiles_left is not None:
        print(f"Left     {fill.tiles_left or 'no tiles'}")
    table = [(word, f"at {start + 1}", score) for word, start, score in fill.words]
    print_table(table, "<<>", indent="  ")
    if fill.optimal:
        standing = "optimal"
    elif fill.bound is None:
        standing = "greedy, not proved optimal"
    else:
        standing = f"NOT proved optimal within the limits; no fill scores above {fill.bound}"
    print(f"Total    {fill.score} ({standing})")


def _print_ranking(fills: list[Fill]) -> None:
    """Print the fills of one pattern under it, each with its rank and its score."""
    rank_width, score_width = len(str(len(fills))), max(len(str(fill.score)) for fill in fills)
    print(f"\n{'':{rank_width + score_width + 5}}{fills[0].pattern}")
    for rank, fill in enumerate(fills, 1):
        print(f"{rank:{rank_width}}.  {fill.score!s:>{score_width}}  {_highlighted(fill)}")


def _highlighted(fill: Fill) -> str:
    """Return the fill's row, with its given letters in colour on a terminal."""
    if not has_colour():
        return fill.row
    coloured = {letter: styled(letter, "bold cyan") for letter in set(fill.pattern) - {BLANK}}
    # A cell of the pattern that is not in the table is a blank, and gets the row's own letter.
    return "".join(map(coloured.get, fill.pattern, fill.row))


@with_groups
def check(
    pattern: Annotated[str, argument("PATTERN", "The given row.")],
    fill: Annotated[str, argument("FILL", "The filled row.")],
    side_rules: SideRuleOptions,
    time_limit: arg.ProofTime = arg.PROOF_SECONDS,
    *,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Say whether a fill is legal, what it scores, and how far it is from the optimum.

    \b
    Example:
      rowsolver check -a----u-- cats-quiz
    """
    rules, pattern = options.rules(), options.row(pattern)
    row = options.row(fill, len(pattern), noun="fill")
    words = options.load()
    ruling = Referee(words, rules).check(pattern, row, side_rules)
    try:
        best = Solver(words, rules).solve(pattern, side_rules, time_limit=time_limit)
        comparison = _comparison(ruling, best)
    except (NoLegalFill, OutOfTime) as error:
        best, comparison = None, f"There is no optimum to show: {error}."

    if as_json:
        print_json(
            legal=ruling.legal,
            score=ruling.score,
            optimum=best.score if best and best.optimal else None,
            reason=ruling.reason,
            position=ruling.position,
            best_fill=best and best.row,
            word_list=words.name,
        )
    else:
        print_words(words)
        if ruling.legal:
            print(f"{styled('Legal', 'green')}: it scores {ruling.score}.")
        else:
            print(f"{styled('Illegal', 'red')} at {ruling.reason}.")
            print(f"  {row}\n  {'^':>{ruling.position}}")
        print(comparison)
    raise typer.Exit(0 if ruling.legal else 1)


def _comparison(ruling: Ruling, best: Fill) -> str:
    """Return a sentence that sets the user's fill, as the referee judged it, against the best."""
    if not best.optimal:
        return f"The optimum was not proved in time: it is from {best.score} to {best.bound}."
    if not ruling.legal:
        return f"The optimum is {best.score}: {best.row}"
    if loss := shortfall(best.score, ruling.score):
        return f"That is {loss} below the optimum of {best.score}: {best.row}"
    return "That is optimal."


@with_groups
def explain(
    pattern: Annotated[str, argument("PATTERN", "The given row.")],
    fill: Annotated[str | None, argument("FILL", "A fill of yours.")] = None,
    html: Annotated[Path | None, option("FILE", "Draw it on a web page.")] = None,
    *,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Show why the best fill is best, and each step at which yours lost points.

    \b
    Example:
      rowsolver explain -a----u-- cats-quiz --html why.html
    """
    rules, pattern = options.rules(), options.row(pattern)
    row = None if fill is None else options.row(fill, len(pattern), noun="fill")
    arg.require_apart({"--html": html}, *options.files_read())
    words = options.load()
    # An illegal fill has no steps to judge, so then only the best fill is explained.
    fault = row and Referee(words, rules).check(pattern, row).reason
    result = Solver(words, rules).explain(pattern, None if fault else row)
    verdict = f"Your fill is illegal at {fault}, so it scores 0." if fault else ""
    if html:
        from rowsolver.pages import render

        about = f"Words: {words}; {rules}. {verdict}"
        write_file(
            html, render("explanation.html", result.alphabet, explanation=result, about=about)
        )
    if as_json:
        about_yours = {
            "given_fill": row,
            "given_score": result.given.score if result.given else 0,
            "reason": fault,
            "cause": fault or result.cause,
            "mistakes": [mistake._asdict() for mistake in result.mistakes],
        }
        print_json(
            pattern=pattern,
            fill=result.fill.row,
            score=result.fill.score,
            choices=[choice._asdict() for choice in result.choices],
            **(about_yours if row else {}),
            word_list=words.name,
        )
    else:
        print_words(words)
        print(f"\n{result}\n\n{verdict}".rstrip())
    raise typer.Exit(1 if fault else 0)
