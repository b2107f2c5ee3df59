"""rowsolver board play."""

import secrets
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import flag, option
from rowsolver.cli.board.common import BoardOptions, Rows, print_board
from rowsolver.cli.console import notice, print_words, progress
from rowsolver.cli.groups import with_groups
from rowsolver.cli.streams import until_the_reader_leaves
from rowsolver.files.catalog import load_board_words
from rowsolver.files.columns import duration
from rowsolver.files.writing import make_folder
from rowsolver.seeded import DEFAULT_SEED

if TYPE_CHECKING:
    from rowsolver.board import Game, Lineup

_PLAYERS = "Two to four of human, greedy, leave, expert, or yours as FILE.py:FUNCTION."


@with_groups
def play(
    context: typer.Context,
    games: Annotated[int, option("N", "Games to play.")] = 1,
    seed: arg.Seed = DEFAULT_SEED,
    players: Annotated[str, option("A,B", _PLAYERS)] = "greedy,leave",
    paired: Annotated[bool, flag("--paired", "Play each deal from both sides.")] = False,
    jobs: arg.Jobs = None,
    gcg: Annotated[Path | None, option("DIR", "Save each game there.")] = None,
    resume: Annotated[Path | None, option("FILE.gcg", "Go on with an unfinished game.")] = None,
    *,
    options: BoardOptions,
) -> None:
    """Play seeded games between strategies, or play one yourself. --html draws the last game.

    \b
    Example:
      rowsolver board play --games 100 --players greedy,leave --gcg games
    """
    from rowsolver.board import (
        KeyboardGame,
        Lineup,
        Position,
        players_in,
        read_gcg,
        scores_line,
        words_to_go_on,
    )

    record = read_gcg(resume, options.rules) if resume else None
    is_told = arg.was_typed(context, "players")
    lineup = Lineup(players_in(record) if record and not is_told else players, paired)
    limits.require_between("games", games, 1)
    games = 2 if paired and games == 1 else games
    if gcg:
        make_folder(gcg)
    load = partial(load_board_words, fold_accents=options.fold_accents, alphabet=options.letters)
    words = words_to_go_on(record, options.words, load) if record else options.word_list
    vars(options)["word_list"] = words  # The page names it too.
    match, labels = lineup.match, lineup.labels
    if lineup.has_human or record:
        how = "in a game with a human" if lineup.has_human else "with --resume"
        arg.refuse_with(context, how, "games", "paired", "jobs", "as_json", "cgp")
        seed = seed if arg.was_typed(context, "seed") else secrets.randbelow(1_000_000)
        game = KeyboardGame(words, lineup, options.rules, seed, record)
        print_words(words)
        last = game.play(gcg, print_board)
        options.write_page(scores_line(labels, last.scores), "", last.board, _moves(last, labels))
        return

    is_shown = games > 1 and (options.is_text or not sys.stdout.isatty())
    played = lineup.games(words, games, seed, options.rules, jobs, gcg)
    closing = until_the_reader_leaves(sys.stdout, gcg or options.html)
    with closing, progress("Games", games, is_shown) as show:
        for number, (last, about) in enumerate(played, 1):  # noqa: B007
            show(number)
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
        options.print_table(_standings(lineup), "<>>>>")
        print(f"\n{match.verdict(labels)}" if len(labels) == 2 else "")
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


def _standings(lineup: "Lineup") -> Rows:
    table: Rows = [("player", "mean score", "interval", "wins", "interval")]
    for label, standing in zip(lineup.labels, lineup.match.standings, strict=True):
        (mean, reach), (rate, low, high) = standing.scores.estimate(), standing.win_rate()
        scores = f"{mean:.1f}", f"{mean - reach:.1f} to {mean + reach:.1f}"
        table.append((label, *scores, f"{rate:.1%}", f"{low:.1%} to {high:.1%}"))
    return table
