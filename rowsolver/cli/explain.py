"""rowsolver explain."""

from pathlib import Path
from typing import Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, option
from rowsolver.cli.console import print_json, print_words
from rowsolver.cli.groups import RuleOptions, with_groups
from rowsolver.files.writing import write_file
from rowsolver.referee import Referee
from rowsolver.solver import Solver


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
    fault = None if row is None else Referee(words, rules).check(pattern, row).reason
    result = Solver(words, rules).explain(pattern, None if fault else row)
    verdict = f"Your fill is illegal at {fault}, so it scores 0." if fault else ""
    if html:
        from rowsolver.pages import render

        about = f"Words: {words}; {rules}. {verdict}"
        write_file(
            html, render("explanation.html", result.alphabet, explanation=result, about=about)
        )
    if as_json:
        yours = {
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
            **({} if row is None else yours),
            word_list=words.name,
        )
    else:
        print_words(words)
        print(f"\n{result}\n\n{verdict}".rstrip())
    raise typer.Exit(1 if fault else 0)
