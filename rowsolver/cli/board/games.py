"""rowsolver board play."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.board import common
from rowsolver.cli.board.common import Table, print_board, write_page
from rowsolver.cli.console import notice, print_json, print_table, print_words, progress
from rowsolver.cli.groups import WordOptions, with_groups
from rowsolver.cli.streams import outlive_the_reader
from rowsolver.errors import InputError
from rowsolver.files.atomic import make_folder, write_text
from rowsolver.files.columns import duration
from rowsolver.seeded import DEFAULT_SEED

if TYPE_CHECKING:
    from rowsolver.board import Game
    from rowsolver.board.statistics import Match


@with_groups
def play(
    games: Annotated[int, typer.Option(metavar="N", help="Games to play.")] = 1,
    seed: arg.Seed = DEFAULT_SEED,
    players: Annotated[
        str, typer.Option(metavar="A,B", help="greedy, leave, expert, or yours as module:function.")
    ] = "greedy,leave",
    paired: Annotated[
        bool, typer.Option("--paired", help="Play each deal from both sides.")
    ] = False,
    jobs: arg.Jobs = None,
    game: common.GameName = "scrabble",
    html: common.Html = None,
    gcg: Annotated[Path | None, typer.Option(metavar="DIR", help="Save each game there.")] = None,
    cgp: common.Cgp = False,
    *,
    options: WordOptions,
    as_json: arg.Json = False,
) -> None:
    """Play seeded games between two strategies. --html draws the last game.

    \b
    Example:
      rowsolver board play --games 100 --players greedy,leave --gcg games
    """
    from rowsolver.board.formats.cgp import as_cgp
    from rowsolver.board.formats.gcg_writing import as_gcg
    from rowsolver.board.match import Fixture, run_match
    from rowsolver.board.players.own import strategy_named
    from rowsolver.board.players.strategies import SHIPPED
    from rowsolver.board.position import Position
    from rowsolver.board.rules import GAMES
    from rowsolver.board.statistics import Match

    names = [name.strip() for name in players.split(",")]
    if len(names) != 2:
        raise InputError(f"--players takes two strategies, as in greedy,leave, not {players!r}")
    strategies = [strategy_named(name) for name in names]
    limits.require_between("games", games, 1)
    games = 2 if paired and games == 1 else games
    common.refuse_both(cgp, as_json)
    arg.require_apart({"--html": html}, *options.files_read())
    if gcg:
        make_folder(gcg)
        outlive_the_reader()
    words = options.load_for_board()
    labels = [f"{name} {n}" for n, name in enumerate(names, 1)] if len(set(names)) == 1 else names

    is_own, match = not set(names) <= set(SHIPPED), Match(paired)
    fixture = Fixture(words, strategies, seed, GAMES[game], verify=is_own, paired=paired)
    shows_bar = games > 1 and not ((as_json or cgp) and sys.stdout.isatty())
    with progress("Games", games, shows_bar) as show_done:
        for number, last in enumerate(run_match(fixture, games, jobs, apart=is_own), 1):
            match.add(last)
            show_done(number)
            about = f"Game {number} of seed {seed}, {game} rules. Words: {words}."
            if gcg:
                write_text(gcg / f"game-{number}.gcg", as_gcg(last, labels, about))
            final = as_cgp(
                Position(last.board, last.racks[0], last.racks[1], (last.scores[0], last.scores[1]))
            )
            if as_json:
                turns = {"turns": len(last.turns), "first": last.first}
                print_json(
                    game=number, scores=last.scores, **turns, cgp=final, word_list=words.name
                )
            elif cgp:
                print(final)

    result = f"{labels[0]} {last.scores[0]}, {labels[1]} {last.scores[1]}"
    if html:
        write_page(html, result, about, last.board, _moves(last, labels))
    if as_json or cgp:
        return
    print_words(words)
    print()
    if games == 1:
        print_table(_moves(last, labels), "><<<>>")
        print_board(last.board)
        print(f"\n{result}")
    else:
        print_table(_standings(match, labels), "<>>>>")
        print(f"\n{match.verdict(labels)}")
        print(f"{games:,} games. Intervals are 95%; a draw counts as half a win.")
        times = (
            f"{duration(each.seconds / each.moves)} for {label}"
            for label, each in zip(labels, match.standings, strict=True)
        )
        notice(f"A move took {' and '.join(times)}.")


def _moves(game: "Game", labels: list[str]) -> Table:
    table: Table = [("#", "player", "rack", "move", "score", "total")]
    totals = [0, 0]
    for number, turn in enumerate(game.turns, 1):
        totals[turn.player] += turn.score
        move = turn.move or "pass"
        table.append(
            (number, labels[turn.player], turn.rack, move, turn.score, totals[turn.player])
        )
    for player, rack in enumerate(game.racks):
        why = "tiles left" if rack else "went out"
        table.append(("", labels[player], rack, why, game.adjustments[player], game.scores[player]))
    return table


def _standings(match: "Match", labels: list[str]) -> Table:
    table: Table = [("player", "mean score", "interval", "wins", "interval")]
    for label, standing in zip(labels, match.standings, strict=True):
        (mean, reach), (rate, low, high) = standing.scores.estimate(), standing.win_rate()
        scores = f"{mean:.1f}", f"{mean - reach:.1f} to {mean + reach:.1f}"
        table.append((label, *scores, f"{rate:.1%}", f"{low:.1%} to {high:.1%}"))
    return table
