"""rowsolver board endgame."""

from typing import Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.board import common
from rowsolver.cli.board.common import BoardOptions, Rows, print_board
from rowsolver.cli.console import progress
from rowsolver.cli.groups import with_groups


@with_groups
def endgame(
    position: common.Position,
    rack: common.Rack = None,
    turn: common.TurnNumber = None,
    time_limit: Annotated[float, arg.time_limit_option("Then give the best line so far.")] = 60,
    jobs: arg.Jobs = None,
    *,
    options: BoardOptions,
) -> None:
    """Find the best line for both sides once the bag is empty, and its exact value.

    \b
    Example, for a turn of a saved game at which the bag is empty:
      rowsolver board endgame games/game-1.gcg --turn 21
    """
    from rowsolver.board import PlayFinder, solve_endgame

    given = options.position(position, rack, turn)
    with progress("Searching", 0):
        result = solve_endgame(
            PlayFinder(options.word_list, given.board.rules), given, time_limit, jobs
        )

    table: Rows = [("player", "rack", "move", "score")]
    last, line = result.position, [str(move or "pass") for move in result.line]
    for ply, move in enumerate(result.line):
        table.append((("you", "other")[ply % 2], last.rack, line[ply], getattr(move, "score", 0)))
        last = last.after(move)
    standing = "proved" if result.proved else "NOT proved: time ran out"
    title = f"Your spread changes by {result.value:+}, with the tiles left counted ({standing})"
    options.write_page(title, "", last.board, table)
    racks = {"rack": result.position.rack, "other_rack": result.position.other_rack}
    options.print_record(last, value=result.value, proved=result.proved, line=line, **racks)
    if options.is_text:
        options.print_table(table, "<<<>")
        print(f"\n{title}.")
        print_board(last.board)
    raise typer.Exit(0 if result.proved else 1)
