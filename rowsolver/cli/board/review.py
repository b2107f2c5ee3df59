"""rowsolver board review."""

from typing import Annotated

from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument
from rowsolver.cli.board.common import BoardOptions
from rowsolver.cli.console import notice, print_table, progress
from rowsolver.cli.groups import with_groups
from rowsolver.files.atomic import write_text
from rowsolver.files.columns import counted


@with_groups
def review(
    file: Annotated[str, argument("GAME.gcg", "The game's record.")],
    time_limit: Annotated[float, arg.time_limit_option("For each position near the end.")] = 10,
    *,
    options: BoardOptions,
) -> None:
    """Go through a real game: the play made, the best play, and what was lost.

    --cgp prints the position before each turn, and --html a page to step through the game.

    \b
    Example:
      rowsolver board review games/game-1.gcg --html review.html
    """
    from rowsolver.board import review_game
    from rowsolver.board.formats.gcg import read_gcg
    from rowsolver.board.formats.replay import replay

    arg.require_apart({"--html": options.html}, ("GAME.gcg", file))
    if options.cgp and not options.html:  # nothing need be judged
        steps = replay(read_gcg(file, options.rules), options.rules)
        print(*(step.before.cgp() for step in steps if step.turn), sep="\n")
        return
    with progress("Events", None) as show:
        result = review_game(options.word_list, file, options.rules, time_limit, show)
    if options.html:
        write_text(options.html, result.html())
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
            )
    if options.is_text:
        options.print_table(result.turn_table(), "><<<>><>>><")
        print()
        print_table(result.summary_table(), "<>>>>>>>")
    if faults := sum(len(verdict.faults) for verdict in result.verdicts):
        notice(f"The file's scores or totals differ from ours in {counted(faults, 'place')}.")
