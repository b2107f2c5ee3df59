"""rowsolver board review."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument
from rowsolver.cli.board.common import BoardOptions
from rowsolver.cli.console import notice, print_json, print_table, progress
from rowsolver.cli.groups import with_groups
from rowsolver.files.columns import counted
from rowsolver.files.writing import write_file

if TYPE_CHECKING:
    from rowsolver.board import Review


@with_groups
def review(
    file: Annotated[list[str], argument("FILE_OR_FOLDER...", "Games' records, as GCG.")],
    time_limit: Annotated[float, arg.time_limit_option("For each position near the end.")] = 10,
    *,
    options: BoardOptions,
) -> None:
    """Go through a real game: the play made, the best play, and what was lost.

    Of several games it sums up each player, with their costliest turns.
    --cgp prints the position before each turn, and --html a page to step through the game.

    \b
    Example:
      rowsolver board review games/game-1.gcg --html review.html
    """
    from rowsolver.board import gcg_files, read_gcg, replay, review_games

    files = gcg_files(file)
    arg.require_apart({"--html": options.html}, *(("GAME.gcg", each) for each in files))
    if options.cgp and not options.html:  # nothing need be judged
        steps = [step for each in files for step in replay(read_gcg(each, options.rules))]
        print(*(step.before.cgp() for step in steps if step.turn), sep="\n")
        return
    with progress("Events", None) as show:
        games = review_games(options.word_list, files, options.rules, time_limit, show)
    one = games.reviews[0] if len(files) == 1 and not Path(file[0]).is_dir() else None
    if options.html:
        write_file(options.html, (one or games).html())
    for each in games.reviews:
        _print_records(each, options)
    heading, *players = (one or games).summary_table()
    if options.is_text:
        options.print_table(
            *(one.turn_table(), "><<<>><>>><") if one else (games.costliest_table(), "<<><<<>>")
        )
        print()
        print_table([heading, *players], "<".ljust(len(heading), ">"))
    for player in players if options.as_json and not one else ():
        names = (str(title).replace(" ", "_") for title in heading)
        figures = (
            float(n) if isinstance(n, str) and n else None if n == "" else n for n in player[1:]
        )
        print_json(kind="summary", **dict(zip(names, [player[0], *figures], strict=True)))
    raise typer.Exit(2 if games.unread else 0)


def _print_records(result: "Review", options: BoardOptions) -> None:
    for verdict in result.verdicts:
        step, event = verdict.step, verdict.step.event
        if options.as_json or step.turn:
            options.print_record(
                step.before,
                turn=step.turn,
                player=result.record.nicks[event.player],
                kind=event.kind,
                rack=event.rack,
                played=str(step),
                score=step.points,
                total=step.totals[event.player],
                best=verdict.best_name,
                loss=verdict.loss,
                exact=verdict.exact,
                win=verdict.win,
                win_loss=verdict.win_loss,
                missed_bingos=[*map(str, verdict.missed_bingos)],
                unknown_words=verdict.unknown_words,
                remarks=verdict.remarks,
                note=event.note,
                estimate=verdict.estimate,
                file=result.record.source,
            )
    if faults := sum(len(verdict.faults) for verdict in result.verdicts):
        places = counted(faults, "place")
        notice(f"{result.record.source}: the file's scores or totals differ from ours in {places}.")
