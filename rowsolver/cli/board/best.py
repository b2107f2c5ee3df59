"""rowsolver board best."""

from typing import Annotated, Literal

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import flag, option
from rowsolver.cli.board import common
from rowsolver.cli.board.common import BoardOptions, Rows, print_board
from rowsolver.cli.console import notice, progress
from rowsolver.cli.groups import with_groups
from rowsolver.errors import InputError
from rowsolver.seeded import DEFAULT_SEED

PLAYS_SHOWN = 10
PLAYS_ON_A_PAGE = 200
SMALL_BAG = 14  # from here on, players track the tiles

_OWN = "Your own move, to rank and mark with *: a play, exchange TILES or pass. Repeatable."
_BY = "Equity adds the value of the tiles kept. Simulation plays on. Win is the chance of winning."


@with_groups
def best(
    context: typer.Context,
    position: common.Position,
    rack: common.Rack = None,
    top: Annotated[int | None, option("K", f"Plays to show.  [default: {PLAYS_SHOWN}]")] = None,
    every: Annotated[bool, flag("--all", "Show every legal play.")] = False,
    by: Annotated[
        Literal["score", "equity", "simulation", "win"], typer.Option(help=_BY)
    ] = "score",
    own: Annotated[list[str] | None, option("PLAY", _OWN, "--move")] = None,
    turn: common.TurnNumber = None,
    trials: Annotated[int, option("N", "Simulation: deals to try.")] = 2000,
    seed: arg.Seed = DEFAULT_SEED,
    time_limit: Annotated[
        float, arg.time_limit_option("Simulation and win: then give the best so far.")
    ] = 60,
    jobs: arg.Jobs = None,
    *,
    options: BoardOptions,
) -> None:
    """Rank the legal plays for a position and a rack.

    \b
    Example:
      rowsolver board best empty AGLNOOZ --top 5
    """
    from rowsolver.board import Plan, advise, in_groups

    limits.require_between("top", 1 if top is None else top, 1)
    plays_on = by in ("simulation", "win")
    if every and (top is not None or plays_on):
        raise InputError(f"give {'--top' if top else f'--by {by}'} or --all, not both")
    if not plays_on:
        arg.refuse_with(
            context, "without --by simulation or win", "trials", "seed", "time_limit", "jobs"
        )
    given = options.position(position, rack, turn)
    with progress("Trials", trials if given.tiles_in_bag > 2 else 0, plays_on) as show:
        plan, shown = Plan(trials, seed, jobs, time_limit, show), top or PLAYS_SHOWN
        found = advise(options.word_list, given, by, None if every else shown, own or [], plan)

    more = [*found[0].figures] if found else []
    table: Rows = [("#", "play", "score", "equity", *more, "leave", "words")]
    for each in found:
        cells = [_cell(value, "{:.1%}" if by == "win" else "{}") for value in each.figures.values()]
        rank, words = f"{'* ' * each.is_own}{each.rank}", " ".join(each.words)
        table.append((rank, each.play, each.score, each.equity, *cells, each.leave, words))
        if options.as_json or each.rank == 1:
            told = {n: getattr(each, n) for n in ("play", "score", "equity", "leave", "words")}
            told |= each.figures | {"rank": each.rank, "yours": each.is_own}
            options.print_record(given.after(each.move), **told)

    after = given.after(found[0].move) if found else given
    title = f"{found[0].play} for {found[0].score}" if found else "No legal play"
    about = f"Rack {given.rack}, {given.board.rules.name} rules. "
    options.write_page(title, about, after.board, table[: PLAYS_ON_A_PAGE + 1])
    if not found:
        notice(f"There is no legal play for {given.rack}.")
        raise typer.Exit(1)
    if options.is_text:
        options.print_table(table, f"><>>{'>' * len(more)}<<")
        if given.tiles_in_bag <= SMALL_BAG:
            print(f"\nUnseen, with {given.tiles_in_bag} in the bag: {in_groups(given.unseen())}")
        print_board(after.board)


def _cell(value: object, form: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return " to ".join(map(form.format, value if isinstance(value, list) else [value]))
