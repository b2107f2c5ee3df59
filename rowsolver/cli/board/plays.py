"""rowsolver board best, and rowsolver board score."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.board.common import GameName, Html, Position, Table, print_board, write_page
from rowsolver.cli.console import notice, print_json, print_table, print_words
from rowsolver.cli.groups import WordOptions, with_groups
from rowsolver.errors import InputError

if TYPE_CHECKING:
    from rowsolver.board import Board, Scorer

PLAYS_SHOWN = 10
PLAYS_ON_A_PAGE = 200


@with_groups
def best(
    position: Position,
    rack: Annotated[
        str | None,
        typer.Argument(metavar="RACK", help="Letters, and ? or _ for a blank. CGP may give it."),
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="K", help=f"Plays to show.  [default: {PLAYS_SHOWN}]")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Show every legal play.")] = False,
    by: Annotated[
        Literal["score", "equity"], typer.Option(help="Equity adds the value of the tiles kept.")
    ] = "score",
    game: GameName = "scrabble",
    html: Html = None,
    *,
    options: WordOptions,
    as_json: arg.Json = False,
) -> None:
    """Rank the legal plays for a position and a rack.

    \b
    Example:
      rowsolver board best empty AGLNOOZ --top 5
    """
    from rowsolver.board import PlayFinder, Scorer
    from rowsolver.board.formats.reading import load_position
    from rowsolver.board.rules import GAMES
    from rowsolver.board.search.leaves import leave_table

    if top is not None:
        limits.require_between("top", top, 1)
        if every:
            raise InputError("give --top or --all, not both")
    arg.require_apart({"--html": html}, *options.files_read(), ("POSITION", position))
    given = load_position(position, GAMES[game], rack)
    board, rack = given.board, given.rack
    if rack is None:
        raise InputError("give a rack after the position, such as AEINRS?")
    word_list = options.load_for_board()
    scorer = Scorer(word_list)
    _note_unknown_words(scorer, board)
    plays = PlayFinder(word_list, board.rules).plays(
        board, rack, by, None if every else top or PLAYS_SHOWN
    )

    table: Table = [("#", "play", "score", "equity", "leave", "words")]
    for rank, play in enumerate(plays, 1):
        formed = [word.word for word in scorer.score(board, play).words]
        equity = round(play.score + leave_table(game).value(play.leave), 1)
        table.append((rank, play, play.score, equity, play.leave, " ".join(formed)))
        if as_json:
            details = {"equity": equity, "leave": play.leave, "words": formed}
            print_json(play=str(play), score=play.score, **details, word_list=word_list.name)
    shown = board.after(plays[0]) if plays else board
    if html:
        title = f"{plays[0]} for {plays[0].score}" if plays else "No legal play"
        about = f"Rack {rack}, {game} rules. Words: {word_list}."
        write_page(html, title, about, shown, table[: PLAYS_ON_A_PAGE + 1])
    if not plays:
        notice(f"There is no legal play for {rack}.")
        raise typer.Exit(1)
    if not as_json:
        print_words(word_list)
        print()
        print_table(table, "><>><<")
        print_board(shown)


@with_groups
def score(
    position: Position,
    play: Annotated[
        list[str],
        typer.Argument(metavar="PLAY", help="8D WORD is across, D8 WORD down; lower case a blank."),
    ],
    game: GameName = "scrabble",
    html: Html = None,
    *,
    options: WordOptions,
    as_json: arg.Json = False,
) -> None:
    """Score one play word by word, or say why it is illegal. A rack is not checked.

    \b
    Example:
      rowsolver board score empty 8D QUICKLY
    """
    from rowsolver.board import IllegalPlay, Scorer, read_position
    from rowsolver.board.formats.notation import parse_play
    from rowsolver.board.rules import GAMES

    arg.require_apart({"--html": html}, *options.files_read(), ("POSITION", position))
    board, _ = read_position(position, GAMES[game])
    typed = parse_play(" ".join(play), board.rules)
    word_list = options.load_for_board()
    scorer = Scorer(word_list)
    _note_unknown_words(scorer, board)
    if not as_json:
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
            print(f"{typed} is illegal: {error}.")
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
            word_list=word_list.name,
        )
    else:
        print(f"{title}:")
        print_table(table, "<>", indent="  ")


def _note_unknown_words(scorer: "Scorer", board: "Board") -> None:
    if unknown := scorer.unknown_words(board):
        notice(f"On the board but not in the word list: {', '.join(map(str, unknown))}.")
