"""rowsolver board play."""

import secrets
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import flag, option
from rowsolver.cli.board.common import BoardOptions, Rows, print_board, scores_line
from rowsolver.cli.board.human import HUMAN, play_with_humans
from rowsolver.cli.console import notice, progress
from rowsolver.cli.groups import with_groups
from rowsolver.cli.streams import outlive_the_reader
from rowsolver.errors import InputError
from rowsolver.files.atomic import make_folder, write_text
from rowsolver.files.columns import duration
from rowsolver.seeded import DEFAULT_SEED

if TYPE_CHECKING:
    from rowsolver.board import Game
    from rowsolver.board.statistics import Match

_PLAYERS = "Two to four of human, greedy, leave, expert, or yours as module:function."


@with_groups
def play(
    context: typer.Context,
    games: Annotated[int, option("N", "Games to play.")] = 1,
    seed: arg.Seed = DEFAULT_SEED,
    players: Annotated[str, option("A,B", _PLAYERS)] = "greedy,leave",
    paired: Annotated[bool, flag("--paired", "Play each deal from both sides.")] = False,
    jobs: arg.Jobs = None,
    gcg: Annotated[Path | None, option("DIR", "Save each game there.")] = None,
    *,
    options: BoardOptions,
) -> None:
    """Play seeded games between strategies, or play one yourself. --html draws the last game.

    \b
    Example:
      rowsolver board play --games 100 --players greedy,leave --gcg games
    """
    from rowsolver.board import Position, play_games
    from rowsolver.board.formats.gcg_writing import as_gcg
    from rowsolver.board.players.own import strategy_named
    from rowsolver.board.state import MOST_PLAYERS
    from rowsolver.board.statistics import Match

    names = [name.strip() for name in players.split(",")]
    if not 2 <= len(names) <= MOST_PLAYERS:
        raise InputError(
            f"--players takes two strategies to four, as in greedy,leave, not {players!r}"
        )
    if len(names) > 2 and (paired or "expert" in names):
        raise InputError(f"{'--paired' if paired else 'expert'} needs a game of two players")
    strategies = [strategy_named(name) for name in names if name != HUMAN]
    limits.require_between("games", games, 1)
    games = 2 if paired and games == 1 else games
    if gcg:
        make_folder(gcg)
        outlive_the_reader()
    words, match = options.word_list, Match(paired, len(names))
    labels = [f"{name} {n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]
    if HUMAN in names:
        arg.refuse_with(
            context, "in a game with a human", "games", "paired", "jobs", "as_json", "cgp"
        )
        seed = seed if arg.was_typed(context, "seed") else secrets.randbelow(1_000_000)
        last = play_with_humans(options, names, labels, seed, gcg)
        options.write_page(scores_line(labels, last.scores), "", last.board, _moves(last, labels))
        return
    how: dict[str, Any] = {"seed": seed, "rules": options.rules, "jobs": jobs, "paired": paired}
    played = play_games(words, strategies, games, **how, apart=":" in players)

    with progress(
        "Games", games, games > 1 and (options.is_text or not sys.stdout.isatty())
    ) as show:
        for number, last in enumerate(played, 1):
            match.add(last)
            show(number)
            about = f"Game {number} of seed {seed}, {options.game} rules. "
            if gcg:
                text = as_gcg(last, labels, f"{about}Words: {words}.")
                write_text(gcg / f"game-{number}.gcg", text)
            end = Position(
                last.board, last.racks[0], last.racks[1], (last.scores[0], last.scores[1])
            )
            turns = {"turns": len(last.turns), "first": last.first}
            options.print_record(end, game=number, scores=last.scores, **turns)

    result = scores_line(labels, last.scores)
    options.write_page(result, about, last.board, _moves(last, labels))
    if options.is_text and games == 1:
        options.print_table(_moves(last, labels), "><<<>>")
        print_board(last.board)
        print(f"\n{result}")
    elif options.is_text:
        options.print_table(_standings(match, labels), "<>>>>")
        print(f"\n{match.verdict(labels)}" if len(names) == 2 else "")
        print(f"{games:,} games. Intervals are 95%; a draw counts as half a win.")
        times = (duration(each.seconds / max(1, each.moves)) for each in match.standings)
        notice(f"A move took {' and '.join(map('{} for {}'.format, times, labels))}.")


def _moves(game: "Game", labels: list[str]) -> Rows:
    table: Rows = [("#", "player", "rack", "move", "score", "total")]
    totals = [0] * len(labels)
    for number, turn in enumerate(game.turns, 1):
        totals[turn.player] += turn.score
        made = turn.rack, turn.move or "pass", turn.score
        table.append((number, labels[turn.player], *made, totals[turn.player]))
    for player, rack in enumerate(game.racks if game.adjustments else ()):
        why = "tiles left" if rack else "went out"
        table.append(("", labels[player], rack, why, game.adjustments[player], game.scores[player]))
    return table


def _standings(match: "Match", labels: list[str]) -> Rows:
    table: Rows = [("player", "mean score", "interval", "wins", "interval")]
    for label, standing in zip(labels, match.standings, strict=True):
        (mean, reach), (rate, low, high) = standing.scores.estimate(), standing.win_rate()
        scores = f"{mean:.1f}", f"{mean - reach:.1f} to {mean + reach:.1f}"
        table.append((label, *scores, f"{rate:.1%}", f"{low:.1%} to {high:.1%}"))
    return table
