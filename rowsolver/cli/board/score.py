"""rowsolver board score."""

from typing import Annotated

import typer

from rowsolver.cli.arguments import argument
from rowsolver.cli.board import common
from rowsolver.cli.board.common import BoardOptions, Rows
from rowsolver.cli.console import notice, print_json, print_table, print_words
from rowsolver.cli.groups import with_groups

_PLAY = "8D WORD is across, D8 WORD down; lower case is a blank."


@with_groups
def score(
    position: common.Position,
    play: Annotated[list[str], argument("PLAY", _PLAY)],
    turn: common.TurnNumber = None,
    *,
    options: BoardOptions,
) -> None:
    """Score one play word by word, or say why it is illegal. A rack is not checked.

    \b
    Example:
      rowsolver board score empty 8D QUICKLY
    """
    from rowsolver.board import IllegalPlay, Scorer, parse_play

    typed, given = parse_play(" ".join(play), options.rules), options.position(position, None, turn)
    if options.is_text:
        print_words(options.word_list)
    try:
        result = Scorer(options.word_list).score(given.board, typed)
    except IllegalPlay as error:
        if options.as_json:
            why = {"reason": str(error), "word_list": options.word_list.name}
            print_json(play=str(typed), score=None, legal=False, **why)
        else:
            (notice if options.cgp else print)(f"{typed} is illegal: {error}.")
        raise typer.Exit(1) from None

    title, after = f"{result.play} scores {result.play.score}", given.after(result.play)
    table: Rows = [*result.words, *([("bingo", result.bingo)] if result.bingo else [])]
    options.write_page(title, "", after.board, [("word", "score"), *table])
    parts = {"words": [word._asdict() for word in result.words], "bingo": result.bingo}
    options.print_record(after, play=str(result.play), score=result.play.score, legal=True, **parts)
    if options.is_text:
        print(f"{title}:")
        print_table(table, "<>", indent="  ")
