"""The `board` commands: best, score, play, review and endgame.

Each reads its input, makes one call of the board package, and shows the result as text, JSON, CGP
or a page. Each imports that package only when it runs, so that `--help` need not wait for numba.
"""

import secrets
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, flag, option
from rowsolver.cli.console import (
    notice,
    print_json,
    print_table,
    print_words,
    progress,
    styled,
    until_the_reader_leaves,
)
from rowsolver.cli.groups import WordOptions, with_groups
from rowsolver.errors import InputError
from rowsolver.files.catalog import load_board_words
from rowsolver.files.columns import Table, counted
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import make_folder, write_file
from rowsolver.seeded import DEFAULT_SEED

if TYPE_CHECKING:
    from rowsolver import board as api

# The options and the printing that the board commands share.

_FORMS = "`empty`, CGP, plays such as '8H CAT, I7 BAD', or a file: those, a grid or GCG."
Position = Annotated[str, argument("POSITION", _FORMS)]
Rack = Annotated[
    str | None, argument("RACK", "Letters, and ? or _ for a blank, unless in POSITION.")
]
TurnNumber = Annotated[int | None, option("N", "Of a GCG file: the position before it.", "--turn")]

_PREMIUM_COLOURS = {":": "cyan", ";": "blue", "-": "magenta", "=": "red", "*": "magenta"}


@dataclass(frozen=True)
class BoardOptions(WordOptions):
    """The options of every board command, and the ways of showing a result that they choose."""

    game: Annotated[Literal["scrabble", "wwf"], typer.Option(help="The rule set.")] = "scrabble"
    html: Annotated[Path | None, option("FILE", "Draw the result on a web page.")] = None
    cgp: Annotated[bool, flag("--cgp", "Print only the resulting position, as CGP.")] = False
    as_json: arg.Json = False

    def __post_init__(self) -> None:
        if self.cgp and self.as_json:
            raise InputError("give --cgp or --json, not both: the JSON has a cgp field")
        arg.require_apart({"--html": self.html}, *self.files_read())

    @property
    def is_text(self) -> bool:
        """Whether results are printed for a person, and not as JSON or CGP."""
        return not (self.as_json or self.cgp)

    @property
    def rules(self) -> "api.RuleSet":
        """The rule set of `--game`, with the tiles of `--alphabet`."""
        from rowsolver.board import GAMES

        return GAMES[self.game].with_alphabet(self.letters)

    @cached_property
    def word_list(self) -> WordList:
        """The list of `--words`, which is read only once."""
        return self.load_list(self.words)

    def load_list(self, name: str | None) -> WordList:
        """Read a list in the chosen alphabet. With no name, it is the board's default list."""
        return load_board_words(name, fold_accents=self.fold_accents, alphabet=self.letters)

    def position(self, source: str, rack: str | None, turn: int | None) -> "api.Position":
        """Read the POSITION argument, and give a notice of any words in it that the list lacks."""
        from rowsolver.board import Scorer, load_position

        arg.require_apart({"--html": self.html}, ("POSITION", source))
        position = load_position(source, self.rules, rack, turn)
        if unknown := Scorer(self.word_list).unknown_words(position.board):
            notice(f"On the board but not in the word list: {', '.join(map(str, unknown))}.")
        return position

    def print_record(self, position: "api.Position", **fields: Any) -> None:
        """Print a result's fields as JSON, or its position as CGP, if either was asked for."""
        if self.as_json:
            print_json(**fields, cgp=position.cgp(), word_list=self.word_list.name)
        elif self.cgp:
            print(position.cgp())

    def print_table(self, table: Table, align: str) -> None:
        """Print a table below the name of the word list."""
        print_words(self.word_list)
        print()
        print_table(table, align)

    def write_page(
        self,
        title: str,
        about: str,
        board: "api.Board",
        table: Table,
        words: WordList | None = None,
    ) -> None:
        """Write the page of `--html`, if there is one: a board, with a table beside it.

        It names the list that was used, which is that of `--words` unless `words` are given.
        """
        if self.html:
            from rowsolver.pages import render

            about += f"Words: {self.word_list if words is None else words}."
            page = render(
                "board.html", self.letters, title=title, about=about, board=board, table=table
            )
            write_file(self.html, page)


def print_board(board: "api.Board") -> None:
    """Print a board as a grid that the commands can read back."""
    print("\n    " + " ".join(ascii_uppercase[: board.rules.size]))
    for row in range(board.rules.size):
        squares = (_square(board, row, column) for column in range(board.rules.size))
        print(f"{row + 1:2}  {' '.join(squares)}")
    # The legend is a comment, so that it does not stop the grid from being read.
    print("#   : double letter   ; triple letter   - double word   = triple word   * start")


def _square(board: "api.Board", row: int, column: int) -> str:
    """Return one square of a grid. On a terminal it has colours, and the last play is marked."""
    tile, premium = board.rows[row][column], board.rules.layout[row][column]
    if (row, column) in board.last_squares:
        return styled(tile, "black on bright_yellow")
    if tile.isalpha():
        return styled(tile, "bold")
    return styled(premium, _PREMIUM_COLOURS.get(premium, "bright_black"))


PLAYS_SHOWN = 10
PLAYS_ON_A_PAGE = 200
SMALL_BAG = 14  # With no more tiles in the bag, players keep track of the unseen ones.

_OWN = "Your own move, to rank and mark with *: a play, exchange TILES or pass. Repeatable."
_BY = "Equity adds the value of the tiles kept. Simulation plays on. Win is the chance of winning."


@with_groups
def best(
    context: typer.Context,
    position: Position,
    rack: Rack = None,
    top: Annotated[int | None, option("K", f"Plays to show.  [default: {PLAYS_SHOWN}]")] = None,
    every: Annotated[bool, flag("--all", "Show every legal play.")] = False,
    by: Annotated[
        Literal["score", "equity", "simulation", "win"], typer.Option(help=_BY)
    ] = "score",
    own: Annotated[list[str] | None, option("PLAY", _OWN, "--move")] = None,
    turn: TurnNumber = None,
    trials: Annotated[int, option("N", "Simulation: deals to try.")] = 2000,
    seed: arg.Seed = DEFAULT_SEED,
    time_limit: Annotated[
        float, arg.time_limit_option("Simulation and win: then give the best so far.")
    ] = 60,
    jobs: arg.Jobs = None,
    *,
    options: BoardOptions,
) -> None:
    """Rank the legal plays for a position and a rack.

    \b
    Example:
      rowsolver board best empty AGLNOOZ --top 5
    """
    from rowsolver.board import TrialOptions, advice_table, advise, in_groups

    limits.require_between("top", 1 if top is None else top, 1)
    plays_on = by in ("simulation", "win")
    if every and (top is not None or plays_on):
        raise InputError(f"give {'--top' if top else f'--by {by}'} or --all, not both")
    if not plays_on:
        arg.refuse_with(
            context, "without --by simulation or win", "trials", "seed", "time_limit", "jobs"
        )
    given = options.position(position, rack, turn)
    with progress("Trials", trials if given.tiles_in_bag > 2 else 0, plays_on) as show:
        trial_options = TrialOptions(trials, seed, jobs, time_limit, show)
        shown = None if every else top or PLAYS_SHOWN
        advice = advise(options.word_list, given, by, shown, own or [], trial_options)

    title, after = "No legal play", given
    for move, figures in advice.items():
        if figures["rank"] == 1:
            title, after = "{play} for {score}".format_map(figures), given.after(move)
        if options.as_json or figures["rank"] == 1:
            options.print_record(given.after(move), **figures)
    table, about = advice_table(advice, by), f"Rack {given.rack}, {given.board.rules.name} rules. "
    options.write_page(title, about, after.board, table[: PLAYS_ON_A_PAGE + 1])
    if not advice:
        notice(f"There is no legal play for {given.rack}.")
        raise typer.Exit(1)
    if options.is_text:
        options.print_table(table, "><>>>>><<" if plays_on else "><>><<")
        if given.tiles_in_bag <= SMALL_BAG:
            print(f"\nUnseen, with {given.tiles_in_bag} in the bag: {in_groups(given.unseen())}")
        print_board(after.board)


_PLAY = "8D WORD is across, D8 WORD down; lower case is a blank."


@with_groups
def score(
    position: Position,
    play: Annotated[list[str], argument("PLAY", _PLAY)],
    turn: TurnNumber = None,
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
            name = options.word_list.name
            print_json(play=str(typed), score=None, legal=False, reason=str(error), word_list=name)
        else:
            (notice if options.cgp else print)(f"{typed} is illegal: {error}.")
        raise typer.Exit(1) from None

    title, after = f"{result.play} scores {result.play.score}", given.after(result.play)
    options.write_page(title, "", after.board, [("word", "score"), *result.parts()])
    options.print_record(
        after,
        play=str(result.play),
        score=result.play.score,
        legal=True,
        words=[word._asdict() for word in result.words],
        bingo=result.bingo,
    )
    if options.is_text:
        print(f"{title}:")
        print_table(result.parts(), "<>", indent="  ")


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
        Match,
        Position,
        list_to_go_on_with,
        players_in,
        read_gcg,
        scores_line,
    )

    record = read_gcg(resume, options.rules) if resume else None
    if record and not arg.was_typed(context, "players"):
        players = players_in(record)
    match = Match(players, paired)
    labels = match.labels
    limits.require_between("games", games, 1)
    if paired and games == 1:
        games = 2
    if gcg:
        make_folder(gcg)
    if match.has_human or record:
        words = (
            list_to_go_on_with(record, options.words, options.load_list)
            if record
            else options.word_list
        )
        how = "in a game with a human" if match.has_human else "with --resume"
        arg.refuse_with(context, how, "games", "paired", "jobs", "as_json", "cgp")
        if not arg.was_typed(context, "seed"):
            seed = secrets.randbelow(1_000_000)
        game = KeyboardGame(words, match, options.rules, seed, record, print_board)
        print_words(words)
        last = game.play(gcg)
        options.write_page(
            scores_line(labels, last.scores), "", last.board, last.table(labels), words
        )
        return

    has_bar = games > 1 and (options.is_text or not sys.stdout.isatty())
    played = match.play(options.word_list, games, seed, options.rules, jobs, gcg)
    closing = until_the_reader_leaves(sys.stdout, gcg or options.html)
    with closing, progress("Games", games, has_bar) as show:
        for number, (last, about) in enumerate(played, 1):  # noqa: B007
            show(number)
            options.print_record(
                Position(
                    last.board, last.racks[0], last.racks[1], (last.scores[0], last.scores[1])
                ),
                game=number,
                scores=last.scores,
                turns=len(last.turns),
                first=last.first,
            )

    result, moves = scores_line(labels, last.scores), last.table(labels)
    options.write_page(result, about, last.board, moves)
    if options.is_text and games == 1:
        options.print_table(moves, "><<<>>")
        print_board(last.board)
        print(f"\n{result}")
    elif options.is_text:
        options.print_table(match.table(), "<>>>>")
        print(f"\n{match.verdict()}" if len(labels) == 2 else "")
        print(f"{games:,} games. Intervals are 95%; a draw counts as half a win.")
        notice(match.pace())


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
    from rowsolver.board import gcg_files, read_gcg, review_games

    files = gcg_files(file)
    arg.require_apart({"--html": options.html}, *(("GAME.gcg", each) for each in files))
    if options.cgp and not options.html:  # Nothing need be judged for that.
        turns = [turn for each in files for turn in read_gcg(each, options.rules).turns]
        print("\n".join(turn.before.cgp() for turn in turns))
        return
    with progress("Events", None) as show:
        games = review_games(options.word_list, files, options.rules, time_limit, show)
    one = games.reviews[0] if len(files) == 1 and not Path(file[0]).is_dir() else None
    if options.html:
        write_file(options.html, (one or games).html())
    for game in games.reviews:
        for verdict in game.verdicts:
            if options.as_json or verdict.event.turn:
                options.print_record(verdict.event.before, **game.fields_of(verdict))
        if faults := sum(len(event.faults) for event in game.record.events):
            places = counted(faults, "place")
            notice(
                f"{game.record.source}: the file's scores or totals differ from ours in {places}."
            )

    summary = (one or games).summary_table()
    if options.is_text:
        if one:
            options.print_table(one.turn_table(), "><<<>><>>><")
        else:
            options.print_table(games.costliest_table(), "<<><<<>>")
        print()
        print_table(summary, "<>>>>>>>>>")
    elif options.as_json and not one:
        names = [str(title).replace(" ", "_") for title in summary[0]]
        for player, *figures in summary[1:]:
            values = player, *(None if figure == "" else figure for figure in figures)
            print_json(kind="summary", **dict(zip(names, values, strict=True)))
    raise typer.Exit(2 if len(games.reviews) < len(files) else 0)


@with_groups
def endgame(
    position: Position,
    rack: Rack = None,
    turn: TurnNumber = None,
    time_limit: Annotated[float, arg.time_limit_option("Then give the best line so far.")] = 60,
    jobs: arg.Jobs = None,
    *,
    options: BoardOptions,
) -> None:
    """Find the best line for both sides once the bag is empty, and its exact value.

    \b
    Example, for a turn of a saved game at which the bag is empty:
      rowsolver board endgame games/game-1.gcg --turn 21
    """
    from rowsolver.board import PlayFinder, move_name, solve_endgame

    given = options.position(position, rack, turn)
    with progress("Searching", 0):
        finder = PlayFinder(options.word_list, given.board.rules)
        result = solve_endgame(finder, given, time_limit, jobs)

    table, last = result.table(), result.positions()[-1]
    standing = "proved" if result.proved else "NOT proved: time ran out"
    title = f"Your spread changes by {result.value:+}, with the tiles left counted ({standing})"
    options.write_page(title, "", last.board, table)
    options.print_record(
        last,
        value=result.value,
        proved=result.proved,
        line=[*map(move_name, result.line)],
        rack=result.position.rack,
        other_rack=result.position.other_rack,
    )
    if options.is_text:
        options.print_table(table, "<<<>")
        print(f"\n{title}.")
        print_board(last.board)
    raise typer.Exit(0 if result.proved else 1)


app = arg.new_app("Plays and games on the full 15x15 board.", "board best empty AGLNOOZ")
for command in (best, score, play, review, endgame):
    app.command()(command)
