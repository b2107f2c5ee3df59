"""rowsolver board review."""

from pathlib import Path
from typing import Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.board import common
from rowsolver.cli.console import notice, print_json, print_table, print_words, progress
from rowsolver.cli.groups import WordOptions, with_groups
from rowsolver.files.atomic import write_text


@with_groups
def review(
    file: Annotated[str, typer.Argument(metavar="GAME.gcg", help="The game's record.")],
    time_limit: Annotated[float, arg.time_limit_option("For each endgame position.")] = 10,
    game: common.GameName = "scrabble",
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a page to step through the game.")
    ] = None,
    cgp: Annotated[
        bool, typer.Option("--cgp", help="Print only each turn's position, as CGP.")
    ] = False,
    *,
    options: WordOptions,
    as_json: arg.Json = False,
) -> None:
    """Go through a real game: the play made, the best play, and what was lost.

    \b
    Example:
      rowsolver board review games/game-1.gcg --html review.html
    """
    from rowsolver.board import PlayFinder
    from rowsolver.board.formats.cgp import as_cgp
    from rowsolver.board.formats.gcg import read_gcg
    from rowsolver.board.formats.replay import replay
    from rowsolver.board.review import Reviewer, review_page, summary_table, turn_table
    from rowsolver.board.rules import GAMES

    common.refuse_both(cgp, as_json)
    arg.require_apart({"--html": html}, *options.files_read(), ("GAME.gcg", file))
    record = read_gcg(file, GAMES[game])
    steps = replay(record, GAMES[game])
    if cgp:
        print(*(as_cgp(step.before) for step in steps if step.turn), sep="\n")
        if not html:
            return
    words = options.load_for_board()
    if record.lexicon:
        notice(f"The game was played with {record.lexicon}, but is judged by {words.name}.")
    verdicts = []
    with progress("Events", len(steps)) as show_done:
        for verdict in Reviewer(words, PlayFinder(words, GAMES[game]), time_limit).verdicts(steps):
            verdicts.append(verdict)
            show_done(len(verdicts))
    if html:
        write_text(
            html, review_page(record, verdicts, f"Words: {words}. {game.capitalize()} rules.")
        )
    if as_json:
        for verdict in verdicts:
            step, event = verdict.step, verdict.step.event
            print_json(
                turn=step.turn,
                player=record.nicks[event.player],
                kind=event.kind,
                rack=event.rack,
                played=str(step),
                score=step.points,
                total=step.totals[event.player],
                best=verdict.best_name,
                loss=verdict.loss,
                exact=verdict.exact,
                missed_bingos=[*map(str, verdict.missed_bingos)],
                unknown_words=verdict.unknown_words,
                remarks=verdict.remarks,
                note=event.note,
                cgp=as_cgp(step.before),
                word_list=words.name,
            )
    elif not cgp:
        print_words(words)
        for table, align in ((turn_table, "><<<>><><"), (summary_table, "<>>>>>>>")):
            print()
            print_table(table(record, verdicts), align)
    if faults := sum(len(verdict.faults) for verdict in verdicts):
        notice(f"The file's scores or totals differ from ours in {faults} place(s).")
