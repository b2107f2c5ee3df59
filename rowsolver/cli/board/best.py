"""rowsolver board best."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.board import common
from rowsolver.cli.board.common import Table, print_board, write_page
from rowsolver.cli.console import notice, print_json, print_table, print_words, progress
from rowsolver.cli.groups import WordOptions, with_groups
from rowsolver.errors import InputError
from rowsolver.seeded import DEFAULT_SEED

if TYPE_CHECKING:
    from rowsolver.board import Turn
    from rowsolver.board.search.simulation import Estimate

PLAYS_SHOWN = 10
PLAYS_ON_A_PAGE = 200
CANDIDATES = 20


@with_groups
def best(
    context: typer.Context,
    position: common.Position,
    rack: common.Rack = None,
    top: Annotated[
        int | None, typer.Option(metavar="K", help=f"Plays to show.  [default: {PLAYS_SHOWN}]")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Show every legal play.")] = False,
    by: Annotated[
        Literal["score", "equity", "simulation"],
        typer.Option(help="Equity adds the value of the tiles kept. Simulation plays on."),
    ] = "score",
    turn: common.TurnNumber = None,
    trials: Annotated[int, typer.Option(metavar="N", help="Simulation: deals to try.")] = 2000,
    seed: arg.Seed = DEFAULT_SEED,
    time_limit: Annotated[float, arg.time_limit_option("Simulation: stop early after it.")] = 60,
    jobs: arg.Jobs = None,
    game: common.GameName = "scrabble",
    html: common.Html = None,
    cgp: common.Cgp = False,
    *,
    options: WordOptions,
    as_json: arg.Json = False,
) -> None:
    """Rank the legal plays for a position and a rack.

    \b
    Example:
      rowsolver board best empty AGLNOOZ --top 5
    """
    from rowsolver.board import Play, PlayFinder, Scorer
    from rowsolver.board.formats.cgp import as_cgp
    from rowsolver.board.formats.reading import load_position
    from rowsolver.board.game import turn_at
    from rowsolver.board.rules import GAMES
    from rowsolver.board.search.equity import Equity, leave_of
    from rowsolver.machine.pools import job_count

    if top is not None:
        limits.require_between(
            "top", top, 1, limits.SIMULATED_MOVES if by == "simulation" else None
        )
    if every and (top is not None or by == "simulation"):
        raise InputError(f"give {'--top' if top else '--by simulation'} or --all, not both")
    if by != "simulation":
        arg.refuse_with(context, "without --by simulation", "trials", "seed", "time_limit", "jobs")
    limits.require_between("trials", trials, 1, limits.TRIALS)
    common.refuse_both(cgp, as_json)
    arg.require_apart({"--html": html}, *options.files_read(), ("POSITION", position))
    given = load_position(position, GAMES[game], rack, turn)
    if not given.rack:
        raise InputError("give a rack after the position, such as AEINRS?")
    words = options.load_for_board()
    scorer, finder = Scorer(words), PlayFinder(words, GAMES[game])
    common.note_unknown_words(scorer, given.board)
    now, shown = turn_at(given, finder), None if every else top or PLAYS_SHOWN
    equity, estimates = Equity(now), []
    if by == "simulation":
        estimates = _simulated(
            now, max(CANDIDATES, top or 0), trials, seed, job_count(jobs), time_limit
        )[:shown]
        moves = [estimate.move for estimate in estimates]
    else:
        moves = (
            equity.ranked(shown)
            if by == "equity"
            else [*finder.plays(now.board, now.rack, top=shown)]
        )

    simulated = ("spread", "interval", "trials") if estimates else ()
    table: Table = [("#", "play", "score", "equity", *simulated, "leave", "words")]
    for rank, move in enumerate(moves, 1):
        formed = (
            [each.word for each in scorer.score(now.board, move).words]
            if isinstance(move, Play)
            else []
        )
        score, worth, leave = (
            getattr(move, "score", 0),
            round(float(equity.of(move)), 1),
            leave_of(now.rack, move),
        )
        fields = _fields(estimates[rank - 1]) if estimates else {}
        cells = (
            (fields["spread"], "{} to {}".format(*fields["interval"]), fields["trials"])
            if fields
            else ()
        )
        table.append((rank, move, score, worth, *cells, leave, " ".join(formed)))
        if as_json:
            details = {"equity": worth, "leave": leave, "words": formed, **fields}
            print_json(
                play=str(move),
                score=score,
                **details,
                cgp=as_cgp(given.after(move)),
                word_list=words.name,
            )
    after = given.after(moves[0]) if moves else given
    if html:
        title = f"{moves[0]} for {table[1][2]}" if moves else "No legal play"
        about = f"Rack {now.rack}, {game} rules. Words: {words}."
        write_page(html, title, about, after.board, table[: PLAYS_ON_A_PAGE + 1])
    if not moves:
        notice(f"There is no legal play for {now.rack}.")
        raise typer.Exit(1)
    if cgp:
        print(as_cgp(after))
    elif not as_json:
        print_words(words)
        print()
        print_table(table, f"><>>{'>' * len(simulated)}<<")
        print_board(after.board)


def _simulated(
    turn: "Turn", candidates: int, trials: int, seed: int, jobs: int, seconds: float
) -> list["Estimate"]:
    from rowsolver.board.search.equity import Equity
    from rowsolver.board.search.simulation import Plan, simulate

    if not turn.unseen:
        raise InputError("the game is over: no tile is left for the other rack")
    if not turn.tiles_in_bag:
        notice("The bag is empty, so `rowsolver board endgame` can find the best play for certain.")
    with progress("Trials", trials) as show_done:
        plan = Plan(trials, seed, jobs, seconds, on_trials=show_done)
        estimates = simulate(turn, Equity(turn).ranked(candidates), plan)
    if estimates and estimates[0].trials < trials:
        notice(f"Time ran out after {estimates[0].trials:,} of {trials:,} trials.")
    return estimates


def _fields(estimate: "Estimate") -> dict[str, Any]:
    interval = [round(estimate.spread + side * estimate.reach, 1) for side in (-1, 1)]
    return {"spread": round(estimate.spread, 1), "interval": interval, "trials": estimate.trials}
