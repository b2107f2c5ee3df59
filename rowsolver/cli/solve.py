"""rowsolver solve."""

from contextlib import suppress
from itertools import groupby
from typing import Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.console import has_colour, notice, print_json, print_table, print_words, styled
from rowsolver.cli.groups import RuleOptions, with_groups
from rowsolver.engines import ENGINES, choose_engine
from rowsolver.errors import InputError, NoLegalFill, OutOfTime, RowsolverError
from rowsolver.fill import Fill
from rowsolver.patterns import BLANK, abbreviate
from rowsolver.solver import Solver, short_word_solver


@with_groups
def solve(
    patterns: arg.Patterns = None,
    file: arg.Input = None,
    engine: Annotated[
        str | None,
        typer.Option(metavar="|".join(ENGINES), help="[default: dp, or cpsat for side rules]"),
    ] = None,
    top: Annotated[int | None, typer.Option(metavar="K", help="Show the K best fills.")] = None,
    no_repeats: arg.NoRepeats = False,
    tiles: arg.Tiles = None,
    time_limit: arg.ProofTime = arg.PROOF_SECONDS,
    *,
    options: RuleOptions,
    as_json: arg.Json = False,
) -> None:
    """Fill patterns for the highest score.

    \b
    Examples:
      rowsolver solve -o----v---c---i--b-l--i-n-u-y-
      rowsolver solve qu------ --top 5 --words everyday
    """
    rules = options.rules()
    engine = choose_engine(engine, has_side_rules=no_repeats or tiles is not None)
    if top is not None:
        limits.require_between("top", top, 1, limits.TOP_FILLS)
        if engine != "dp":
            raise InputError("--top needs the dp engine, so it cannot obey side rules either")
    if not patterns and file is None:
        raise InputError("give a pattern, such as -o----v---, or --input FILE")
    given = options.patterns(patterns, file)
    word_list = options.load()
    solver = Solver(word_list, rules)
    if not as_json:
        print_words(word_list)

    short_words = short_word_solver(word_list, rules)

    def note_short_words(pattern: str) -> None:
        with suppress(RowsolverError):
            if (
                short_words
                and (fill := short_words.solve(pattern, tiles=tiles, time_limit=1)).score > 0
            ):
                shortest = min(len(word.word) for word in fill.words)
                notice(
                    f"No word of {rules.minlen} letters or more fits, but --minlen {shortest} "
                    f"would allow {abbreviate(fill.row)}."
                )

    settled = True
    for pattern in given:
        try:
            if top:
                fills = solver.top(pattern, top)
            else:
                fills = [
                    solver.solve(
                        pattern,
                        engine=engine,
                        no_repeats=no_repeats,
                        tiles=tiles,
                        time_limit=time_limit,
                    )
                ]
        except (NoLegalFill, OutOfTime) as error:
            settled = False
            notice(f"{abbreviate(pattern)}: {error}.")
            if isinstance(error, NoLegalFill):
                note_short_words(pattern)
            if as_json:
                print_json(
                    pattern=pattern,
                    fill=None,
                    score=None,
                    words=[],
                    optimal=False,
                    reason=str(error),
                )
            continue
        settled &= fills[0].bound is None
        if not fills[0].words and fills[0].bound is None:
            note_short_words(pattern)
        if as_json:
            for fill in fills:
                _print_record(fill, engine, word_list.name)
        elif top:
            _print_ranking(fills)
        else:
            _print_fill(fills[0])
    raise typer.Exit(0 if settled else 1)


def _print_record(fill: Fill, engine: str, word_list: str) -> None:
    print_json(
        pattern=fill.pattern,
        fill=fill.row,
        score=fill.score,
        words=[word._asdict() for word in fill.words],
        optimal=fill.optimal,
        bound=fill.bound,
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
    words = [(w.word, f"at {w.start + 1}", w.score) for w in fill.words]
    print_table(words, "<<>", indent="  ")
    if fill.optimal:
        standing = "optimal"
    elif fill.bound is None:
        standing = "greedy, not proved optimal"
    else:
        standing = f"NOT proved optimal: time ran out; no fill scores above {fill.bound}"
    print(f"Total    {fill.score} ({standing})")


def _print_ranking(fills: list[Fill]) -> None:
    ranks, scores = len(str(len(fills))), max(len(str(fill.score)) for fill in fills)
    print(f"\n{'':{ranks + scores + 5}}{fills[0].pattern}")
    for rank, fill in enumerate(fills, 1):
        print(f"{rank:{ranks}}.  {fill.score!s:>{scores}}  {_highlighted(fill)}")
