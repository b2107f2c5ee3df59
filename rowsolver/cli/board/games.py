"""rowsolver board play."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.board.common import GameName, Html, Table, print_board, write_page
from rowsolver.cli.console import print_json, print_table, print_words, progress
from rowsolver.cli.groups import WordOptions, with_groups
from rowsolver.errors import InputError
from rowsolver.seeded import DEFAULT_SEED

if TYPE_CHECKING:
    from rowsolver.board import Game
    from rowsolver.board.match import Standing


@with_groups
def play(
    games: Annotated[int, typer.Option(metavar="N", help="Games to play.")] = 1,
    seed: arg.Seed = DEFAULT_SEED,
    players: Annotated[
        str, typer.Option(metavar="A,B", help="greedy, leave, or your own as module:function.")
    ] = "greedy,leave",
    jobs: arg.Jobs = None,
    game: GameName = "scrabble",
    html: Html = None,
    *,
    options: WordOptions,
    as_json: arg.Json = False,
) -> None:
    """Play seeded games between two strategies. --html draws the last game.

    \b
    Example:
      rowsolver board play --games 100 --players greedy,leave
    """
    from rowsolver.board.match import Standing, run_match
    from rowsolver.board.players.strategies import SHIPPED, strategy_named
    from rowsolver.board.rules import GAMES

    names = [name.strip() for name in players.split(",")]
    if len(names) != 2:
        raise InputError(f"--players takes two strategies, as in greedy,leave, not {players!r}")
    strategies = [strategy_named(name) for name in names]
    limits.require_between("games", games, 1)
    arg.require_apart({"--html": html}, *options.files_read())
    word_list = options.load_for_board()
    labels = [f"{name} {n}" for n, name in enumerate(names, 1)] if len(set(names)) == 1 else names

    standings = [Standing(), Standing()]
    own = not set(names) <= set(SHIPPED)
    played = run_match(word_list, strategies, games, seed, GAMES[game], jobs, own, apart=own)
    with progress(
        "Games", games, wanted=games > 1 and not (as_json and sys.stdout.isatty())
    ) as done:
        for number, last in enumerate(played, 1):
            standings[0].add(*last.scores)
            standings[1].add(*reversed(last.scores))
            done(number)
            if as_json:
                turns = {"turns": len(last.turns), "first": last.first}
                print_json(game=number, scores=last.scores, **turns, word_list=word_list.name)

    result = f"{labels[0]} {last.scores[0]}, {labels[1]} {last.scores[1]}"
    if html:
        about = f"Game {games} of seed {seed}, {game} rules. Words: {word_list}."
        write_page(html, result, about, last.board, _moves(last, labels))
    if as_json:
        return
    print_words(word_list)
    print()
    if games == 1:
        print_table(_moves(last, labels), "><<<>>")
        print_board(last.board)
        print(f"\n{result}")
    else:
        print_table(_standings(standings, labels), "<>>>>")
        print(f"\n{games:,} games. Intervals are 95%; a draw counts as half a win.")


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


def _standings(standings: list["Standing"], labels: list[str]) -> Table:
    table: Table = [("player", "mean score", "interval", "wins", "interval")]
    for label, standing in zip(labels, standings, strict=True):
        (mean, reach), (rate, low, high) = standing.mean_score(), standing.win_rate()
        scores = f"{mean:.1f}", f"{mean - reach:.1f} to {mean + reach:.1f}"
        table.append((label, *scores, f"{rate:.1%}", f"{low:.1%} to {high:.1%}"))
    return table
