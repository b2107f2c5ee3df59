"""The `board` commands: best, score, play, review and endgame.

Each imports the board package only when it runs, so that `--help` need not wait for numba.
"""

import secrets
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, flag, option
from rowsolver.cli.console import notice, print_json, print_table, print_words, progress, styled
from rowsolver.cli.groups import WordOptions, with_groups
from rowsolver.cli.streams import until_the_reader_leaves
from rowsolver.errors import InputError
from rowsolver.files.catalog import load_board_words
from rowsolver.files.columns import Table, counted, duration
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import make_folder, write_file
from rowsolver.seeded import DEFAULT_SEED

if TYPE_CHECKING:
    from rowsolver import board as api
    from rowsolver.board import Game, Lineup, Review

# The options and the printing that the board commands share.

_FORMS = "`empty`, CGP, plays such as '8H CAT, I7 BAD', or a file: those, a grid or GCG."
Position = Annotated[str, argument("POSITION", _FORMS)]
Rack = Annotated[
    str | None, argument("RACK", "Letters, and ? or _ for a blank, unless in POSITION.")
]
TurnNumber = Annotated[int | None, option("N", "Of a GCG file: the position before it.", "--turn")]
Rows = list[Sequence[object]]

_PREMIUM_COLOURS = {":": "cyan", ";": "blue", "-": "magenta", "=": "red", "*": "magenta"}


@dataclass(frozen=True)
class BoardOptions(WordOptions):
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
        return not (self.as_json or self.cgp)

    @property
    def rules(self) -> "api.RuleSet":
        from rowsolver.board import GAMES

        return GAMES[self.game].with_alphabet(self.letters)

    @cached_property
    def word_list(self) -> WordList:
        return load_board_words(self.words, fold_accents=self.fold_accents, alphabet=self.letters)

    def position(self, source: str, rack: str | None, turn: int | None) -> "api.Position":
        from rowsolver.board import Scorer, load_position

        arg.require_apart({"--html": self.html}, ("POSITION", source))
        position = load_position(source, self.rules, rack, turn)
        if unknown := Scorer(self.word_list).unknown_words(position.board):
            notice(f"On the board but not in the word list: {', '.join(map(str, unknown))}.")
        return position

    def print_record(self, position: "api.Position", **fields: Any) -> None:
        """A result as JSON or as CGP, if either was asked for."""
        if self.as_json:
            print_json(**fields, cgp=position.cgp(), word_list=self.word_list.name)
        elif self.cgp:
            print(position.cgp())

    def print_table(self, table: Table, align: str) -> None:
        print_words(self.word_list)
        print()
        print_table(table, align)

    def write_page(self, title: str, about: str, board: "api.Board", table: Table) -> None:
        """The board, and beside it a table whose first row is its heading."""
        if self.html:
            from rowsolver.pages import render

            values = {"title": title, "about": f"{about}Words: {self.word_list}.", "table": table}
            write_file(self.html, render("board.html", self.letters, board=board, **values))


def print_board(board: "api.Board") -> None:
    """The grid, which `board best` can read back. The last play is marked on a terminal."""
    print("\n    " + " ".join(ascii_uppercase[: board.rules.size]))
    for row in range(board.rules.size):
        squares = (_square(board, row, column) for column in range(board.rules.size))
        print(f"{row + 1:2}  {' '.join(squares)}")
    # The legend is a comment, so that it does not stop the grid from being read.
    print("#   : double letter   ; triple letter   - double word   = triple word   * start")


def _square(board: "api.Board", row: int, column: int) -> str:
    tile, premium = board.rows[row][column], board.rules.layout[row][column]
    if (row, column) in board.last_squares:
        return styled(tile, "black on bright_yellow")
    if tile.isalpha():
        return styled(tile, "bold")
    return styled(premium, _PREMIUM_COLOURS.get(premium, "bright_black"))


PLAYS_SHOWN = 10
PLAYS_ON_A_PAGE = 200
SMALL_BAG = 14  # from here on, players track the tiles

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
    from rowsolver.board import Plan, advise, in_groups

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
        plan, shown = Plan(trials, seed, jobs, time_limit, show), top or PLAYS_SHOWN
        found = advise(options.word_list, given, by, None if every else shown, own or [], plan)

    more = [*found[0].figures] if found else []
    table: Rows = [("#", "play", "score", "equity", *more, "leave", "words")]
    for each in found:
        cells = [_cell(value, "{:.1%}" if by == "win" else "{}") for value in each.figures.values()]
        rank, words = f"{'* ' * each.is_own}{each.rank}", " ".join(each.words)
        table.append((rank, each.play, each.score, each.equity, *cells, each.leave, words))
        if options.as_json or each.rank == 1:
            told = {n: getattr(each, n) for n in ("play", "score", "equity", "leave", "words")}
            told |= each.figures | {"rank": each.rank, "yours": each.is_own}
            options.print_record(given.after(each.move), **told)

    after = given.after(found[0].move) if found else given
    title = f"{found[0].play} for {found[0].score}" if found else "No legal play"
    about = f"Rack {given.rack}, {given.board.rules.name} rules. "
    options.write_page(title, about, after.board, table[: PLAYS_ON_A_PAGE + 1])
    if not found:
        notice(f"There is no legal play for {given.rack}.")
        raise typer.Exit(1)
    if options.is_text:
        options.print_table(table, f"><>>{'>' * len(more)}<<")
        if given.tiles_in_bag <= SMALL_BAG:
            print(f"\nUnseen, with {given.tiles_in_bag} in the bag: {in_groups(given.unseen())}")
        print_board(after.board)


def _cell(value: object, form: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return " to ".join(map(form.format, value if isinstance(value, list) else [value]))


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
    from rowsolver.board import PlayFinder, solve_endgame

    given = options.position(position, rack, turn)
    with progress("Searching", 0):
        result = solve_endgame(
            PlayFinder(options.word_list, given.board.rules), given, time_limit, jobs
        )

    table: Rows = [("player", "rack", "move", "score")]
    last, line = result.position, [str(move or "pass") for move in result.line]
    for ply, move in enumerate(result.line):
        table.append((("you", "other")[ply % 2], last.rack, line[ply], getattr(move, "score", 0)))
        last = last.after(move)
    standing = "proved" if result.proved else "NOT proved: time ran out"
    title = f"Your spread changes by {result.value:+}, with the tiles left counted ({standing})"
    options.write_page(title, "", last.board, table)
    racks = {"rack": result.position.rack, "other_rack": result.position.other_rack}
    options.print_record(last, value=result.value, proved=result.proved, line=line, **racks)
    if options.is_text:
        options.print_table(table, "<<<>")
        print(f"\n{title}.")
        print_board(last.board)
    raise typer.Exit(0 if result.proved else 1)


app = arg.new_app("Plays and games on the full 15x15 board.", "board best empty AGLNOOZ")
for command in (best, score, play, review, endgame):
    app.command()(command)
