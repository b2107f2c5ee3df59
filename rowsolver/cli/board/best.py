"""rowsolver board best."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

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

if TYPE_CHECKING:
    from rowsolver.board import Chance, Estimate

PLAYS_SHOWN = 10
PLAYS_ON_A_PAGE = 200
CANDIDATES = 20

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
    from rowsolver import board as api
    from rowsolver.board.board import move_name
    from rowsolver.board.game import turn_at
    from rowsolver.board.search.equity import Equity, leave_of
    from rowsolver.board.search.winning import EXACT_UP_TO

    limits.require_between("top", 1 if top is None else top, 1)
    plays_on = by in ("simulation", "win")
    if every and (top is not None or plays_on):
        raise InputError(f"give {'--top' if top else f'--by {by}'} or --all, not both")
    if not plays_on:
        arg.refuse_with(
            context, "without --by simulation or win", "trials", "seed", "time_limit", "jobs"
        )
    given = options.position(position, rack, turn)
    scorer, finder = api.Scorer(options.word_list), api.PlayFinder(options.word_list, options.rules)
    now, shown = turn_at(given, finder), None if every else top or PLAYS_SHOWN
    equity, extras = Equity(now), list[dict[str, Any]]()
    how: dict[str, Any] = {"seed": seed, "jobs": jobs, "time_limit": time_limit}
    if by == "win":
        is_searched = now.tiles_in_bag <= EXACT_UP_TO
        with progress(*(("Searching", 0) if is_searched else ("Trials", trials))) as show:
            chances = api.winning_chances(finder, given, shown or 1, trials, **how, on_trials=show)
        if given.scores == (0, 0) and given.board != api.Board(rules=options.rules):
            notice("The position has no scores, so the game was taken to be level.")
        if is_searched and not chances[0].proved:
            notice("The search did not finish, so this is the best so far.")
        moves, extras = [each.move for each in chances], [*map(_chance_fields, chances)]
    elif by == "simulation":
        with progress("Trials", trials) as show:
            count = max(CANDIDATES, top or 0)
            estimates = api.simulate(finder, given, count, trials, **how, on_trials=show)[:shown]
        if not now.tiles_in_bag:
            notice("The bag is empty, so `rowsolver board endgame` can find the best for certain.")
        if estimates and estimates[0].trials < trials:
            notice(f"Time ran out after {estimates[0].trials:,} of {trials:,} trials.")
        moves, extras = [each.move for each in estimates], [*map(_fields, estimates)]
    elif by == "equity":
        moves = [*equity.ranked(shown)]
    else:
        moves = [*finder.plays(now.board, now.rack, top=shown)]

    simulated = [*extras[0]] if extras else []
    table: Rows = [("#", "play", "score", "equity", *simulated, "leave", "words")]
    for rank, move in enumerate(moves, 1):
        formed = scorer.score(now.board, move).words if isinstance(move, api.Play) else ()
        words, leave = [each.word for each in formed], leave_of(now.rack, move)
        score, worth = getattr(move, "score", 0), round(float(equity.of(move)), 1)
        fields = extras[rank - 1] if extras else {}
        cells = [_cell(value, "{:.1%}" if by == "win" else "{}") for value in fields.values()]
        table.append((rank, move_name(move), score, worth, *cells, leave, " ".join(words)))
        if options.as_json or rank == 1:
            details = {"score": score, "equity": worth, "leave": leave, "words": words, **fields}
            options.print_record(given.after(move), play=move_name(move), **details)

    after = given.after(moves[0]) if moves else given
    title = f"{move_name(moves[0])} for {table[1][2]}" if moves else "No legal play"
    about = f"Rack {now.rack}, {options.game} rules. "
    options.write_page(title, about, after.board, table[: PLAYS_ON_A_PAGE + 1])
    if not moves:
        notice(f"There is no legal play for {now.rack}.")
        raise typer.Exit(1)
    if options.is_text:
        options.print_table(table, f"><>>{'>' * len(simulated)}<<")
        print_board(after.board)


def _cell(value: object, form: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return " to ".join(map(form.format, value if isinstance(value, list) else [value]))


def _chance_fields(chance: "Chance") -> dict[str, Any]:
    win, *interval = (round(each, 6) for each in (chance.win, chance.low, chance.high))
    return {"win": win, "interval": interval, "proved": chance.proved}


def _fields(estimate: "Estimate") -> dict[str, Any]:
    interval = [round(estimate.spread + side * estimate.reach, 1) for side in (-1, 1)]
    return {"spread": round(estimate.spread, 1), "interval": interval, "trials": estimate.trials}
