"""rowsolver board score."""

from typing import Annotated

import typer

from rowsolver.cli import arguments as arg
from rowsolver.cli.board import common
from rowsolver.cli.board.common import Table, write_page
from rowsolver.cli.console import notice, print_json, print_table, print_words
from rowsolver.cli.groups import WordOptions, with_groups


@with_groups
def score(
    position: common.Position,
    play: Annotated[
        list[str],
        typer.Argument(metavar="PLAY", help="8D WORD is across, D8 WORD down; lower case a blank."),
    ],
    turn: common.TurnNumber = None,
    game: common.GameName = "scrabble",
    html: common.Html = None,
    cgp: common.Cgp = False,
    *,
    options: WordOptions,
    as_json: arg.Json = False,
) -> None:
    """Score one play word by word, or say why it is illegal. A rack is not checked.

    \b
    Example:
      rowsolver board score empty 8D QUICKLY
    """
    from rowsolver.board import IllegalPlay, Scorer
    from rowsolver.board.formats.cgp import as_cgp
    from rowsolver.board.formats.notation import parse_play
    from rowsolver.board.formats.reading import load_position
    from rowsolver.board.rules import GAMES

    arg.require_apart({"--html": html}, *options.files_read(), ("POSITION", position))
    common.refuse_both(cgp, as_json)
    given = load_position(position, GAMES[game], turn=turn)
    board = given.board
    typed = parse_play(" ".join(play), board.rules)
    word_list = options.load_for_board()
    scorer = Scorer(word_list)
    common.note_unknown_words(scorer, board)
    if not (as_json or cgp):
        print_words(word_list)
    try:
        result = scorer.score(board, typed)
    except IllegalPlay as error:
        if as_json:
            print_json(
                play=str(typed),
                score=None,
                legal=False,
                reason=str(error),
                word_list=word_list.name,
            )
        else:
            (notice if cgp else print)(f"{typed} is illegal: {error}.")
        raise typer.Exit(1) from None

    title = f"{result.play} scores {result.play.score}"
    table: Table = [*result.words, *([("bingo", result.bingo)] if result.bingo else [])]
    if html:
        shown = board.after(result.play)
        write_page(html, title, f"Words: {word_list}.", shown, [("word", "score"), *table])
    if as_json:
        parts = {"words": [word._asdict() for word in result.words], "bingo": result.bingo}
        print_json(
            play=str(result.play),
            score=result.play.score,
            legal=True,
            **parts,
            cgp=as_cgp(given.after(result.play)),
            word_list=word_list.name,
        )
    elif cgp:
        print(as_cgp(given.after(result.play)))
    else:
        print(f"{title}:")
        print_table(table, "<>", indent="  ")
