"""rowsolver check."""

from typing import Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument
from rowsolver.cli.console import print_json, print_words, styled
from rowsolver.cli.groups import RuleOptions, SideRuleOptions, with_groups
from rowsolver.errors import NoLegalFill, OutOfTime
from rowsolver.fill import Fill
from rowsolver.referee import Referee, Ruling
from rowsolver.scoring import shortfall
from rowsolver.solver import Solver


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
    rules = options.rules()
    pattern = options.row(pattern)
    row = options.row(fill, len(pattern), noun="fill")
    word_list = options.load()
    ruling = Referee(word_list, rules).check(pattern, row, side_rules)
    best: Fill | None = None
    why_none = ""
    try:
        best = Solver(word_list, rules).solve(pattern, side_rules, time_limit=time_limit)
    except (NoLegalFill, OutOfTime) as error:
        why_none = str(error)

    if as_json:
        print_json(
            legal=ruling.legal,
            score=ruling.score,
            optimum=best.score if best and best.optimal else None,
            reason=ruling.reason,
            position=ruling.position,
            best_fill=best.row if best else None,
            word_list=word_list.name,
        )
    else:
        print_words(word_list)
        _print_ruling(ruling, row)
        print(_distance(ruling, best) if best else f"There is no optimum to show: {why_none}.")
    raise typer.Exit(0 if ruling.legal else 1)


def _print_ruling(ruling: Ruling, row: str) -> None:
    if ruling.position is None:
        print(f"{styled('Legal', 'green')}: it scores {ruling.score}.")
    else:
        print(f"{styled('Illegal', 'red')} at {ruling.reason}.")
        print(f"  {row}\n  {'^':>{ruling.position}}")


def _distance(ruling: Ruling, best: Fill) -> str:
    if not best.optimal:
        return f"The optimum was not proved in time: it is from {best.score} to {best.bound}."
    if not ruling.legal:
        return f"The optimum is {best.score}: {best.row}"
    if not (loss := shortfall(best.score, ruling.score)):
        return "That is optimal."
    return f"That is {loss} below the optimum of {best.score}: {best.row}"
