"""rowsolver board endgame."""

from typing import Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.board import common
from rowsolver.cli.board.common import Table, print_board, write_page
from rowsolver.cli.console import print_json, print_table, print_words, status
from rowsolver.cli.groups import WordOptions, with_groups


@with_groups
def endgame(
    position: common.Position,
    rack: common.Rack = None,
    turn: common.TurnNumber = None,
    time_limit: Annotated[float, arg.time_limit_option("Then give the best line so far.")] = 60,
    jobs: arg.Jobs = None,
    game: common.GameName = "scrabble",
    html: common.Html = None,
    cgp: common.Cgp = False,
    *,
    options: WordOptions,
    as_json: arg.Json = False,
) -> None:
    """Find the best line for both sides once the bag is empty, and its exact value.

    \b
    Example, for a turn of a saved game at which the bag is empty:
      rowsolver board endgame games/game-1.gcg --turn 21
    """
    from rowsolver.board import PlayFinder, Scorer
    from rowsolver.board.board import move_name
    from rowsolver.board.formats.cgp import as_cgp
    from rowsolver.board.formats.reading import load_position
    from rowsolver.board.rules import GAMES
    from rowsolver.board.search.endgame import solve_endgame, with_both_racks
    from rowsolver.machine.pools import job_count

    common.refuse_both(cgp, as_json)
    arg.require_apart({"--html": html}, *options.files_read(), ("POSITION", position))
    given, cores = (
        with_both_racks(load_position(position, GAMES[game], rack, turn)),
        job_count(jobs),
    )
    words = options.load_for_board()
    common.note_unknown_words(Scorer(words), given.board)
    finder = PlayFinder(words, GAMES[game])
    with status("Searching"):
        result = solve_endgame(finder, given, time_limit, cores)

    table: Table = [("player", "rack", "move", "score")]
    last = given
    for ply, move in enumerate(result.line):
        table.append(
            (("you", "other")[ply % 2], last.rack, move_name(move), getattr(move, "score", 0))
        )
        last = last.after(move)
    standing = "proved" if result.proved else "NOT proved: time ran out"
    title = f"Your spread changes by {result.value:+}, with the tiles left counted ({standing})"
    if html:
        write_page(html, title, f"Words: {words}.", last.board, table)
    if as_json:
        line = [move_name(move) for move in result.line]
        racks = {"rack": given.rack, "other_rack": given.other_rack}
        print_json(
            value=result.value,
            proved=result.proved,
            line=line,
            **racks,
            cgp=as_cgp(last),
            word_list=words.name,
        )
    elif cgp:
        print(as_cgp(last))
    else:
        print_words(words)
        print()
        print_table(table, "<<<>")
        print(f"\n{title}.")
        print_board(last.board)
    raise typer.Exit(0 if result.proved else 1)
