"""The options that commands share, and the checks on them."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from rowsolver.cli.console import notice
from rowsolver.cli.streams import until_the_reader_leaves
from rowsolver.errors import InputError
from rowsolver.files import writing
from rowsolver.files.columns import counted
from rowsolver.files.records import Destination
from rowsolver.limits import require_time_limit
from rowsolver.options import MODELS
from rowsolver.seeded import parse_seeds


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help)


_INPUT = "Patterns: one to a line, CSV, JSON Lines or tester output. - is standard input."
_TILES = "as in 'aeeinrst??', or 'scrabble'"

Patterns = Annotated[list[str] | None, argument("PATTERN", "Letters, and - . _ or ? for a blank.")]
Input = Annotated[str | None, option("FILE", _INPUT, "--input")]
Json = Annotated[bool, flag("--json", "Write JSON Lines.")]
Minlen = Annotated[int, option("N", "The shortest word allowed.")]
Maxlen = Annotated[int, option("N", "The longest word allowed.")]
Seed = Annotated[int, option("N", "The random seed.")]
Seeds = Annotated[str, option("LIST", "Such as 1-1000,4444.", "--seeds", "--seed")]
Rounds = Annotated[int, option("N", "Patterns to a seed.")]
Patlen = Annotated[int, option("N", "Cells to a pattern.")]
Mb = Annotated[int, option("N", "The longest run of blanks.")]
Bp = Annotated[int, option("N", "The per cent chance that a run of blanks goes on.")]
Jobs = Annotated[int | None, option("N", "Cores to use.  [default: all]")]
NoRepeats = Annotated[bool, flag("--no-repeats", "Side rule: no word twice.")]
Tiles = Annotated[str | None, option("SPEC", f"Side rule: blanks take only these tiles, {_TILES}.")]
Model = Annotated[str | None, option("|".join(MODELS), "How the row is put to CP-SAT.")]
Parameters = Annotated[str | None, option("TEXT", "For CP-SAT, as in num_workers:8; or default.")]
_OUTPUT = "Write every row: .csv, .jsonl, either with .gz, .parquet, or - for a pipe."
Output = Annotated[Path | None, option("FILE", _OUTPUT)]
Report = Annotated[
    Path | None, option("FILE", "Write an .html page, or its main figure as .pdf, .svg or .png.")
]


def time_limit_option(help: str) -> Any:
    return typer.Option(metavar="SECONDS", help=help, callback=require_time_limit)


PROOF_SECONDS = 60
ProofTime = Annotated[float, time_limit_option("For each row, under side rules or CP-SAT.")]


def new_app(about: str, example: str) -> typer.Typer:
    help = f"{about}\n\n\b\nExample:\n  rowsolver {example}"
    return typer.Typer(help=help, no_args_is_help=True, add_completion=False, rich_markup_mode=None)


def was_typed(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return bool(source and source.name == "COMMANDLINE")


def refuse_with(context: typer.Context, reason: str, *names: str) -> None:
    """Refuse options that would be silently ignored."""
    for name in names:
        if was_typed(context, name):
            raise InputError(f"--{name.replace('_', '-')} has no effect {reason}")


def records_to(context: typer.Context, output: Path | None, as_json: bool) -> Destination | None:
    """Where records take standard output, all else that is printed goes to standard error."""
    to = None if output is None else Destination.of(output, as_json)
    if to and to.pipe:
        context.with_resource(redirect_stdout(sys.stderr))
    return to


def until_closed(
    to: Destination | None, report: Path | None, is_no: Callable[[], object]
) -> AbstractContextManager[None]:
    """End a long job when the pipe of its results closes, unless it has files to write."""
    pipe = to.pipe if to and to.pipe else sys.stdout
    return until_the_reader_leaves(pipe, report or (to and to.path), is_no)


@contextmanager
def naming_what_is_left(
    seeds: str, settings: Sequence[object], done: Callable[[], int]
) -> Iterator[None]:
    """After Ctrl-C, say which seeds are left. `done` counts those finished, over all settings."""
    try:
        yield
    except KeyboardInterrupt:
        ranges, left = parse_seeds(seeds), []
        number, finished = divmod(done(), sum(each.stop - each.start for each in ranges))
        for each in ranges:
            if rest := each[finished:]:
                left.append(f"{rest[0]}-{rest[-1]}" if rest[1:] else str(rest[0]))
            finished = max(0, finished - (each.stop - each.start))
        if later := [str(setting) for setting in settings[number:]]:
            told = f"--seeds={','.join(left)}" + (f" at {later[0]}" if later[0] else "")
            if later[1:]:
                others = counted(len(later) - 1, "setting")
                told += f", and all seeds at the {others} from {later[1]} on"
            notice(f"What is left is {told}. Run that with another --output.")
        raise


def require_apart(written: dict[str, Path | None], *read: tuple[str, str | None]) -> None:
    """Refuse to write over a file that the command reads, or writes under another option."""
    files = {o: path for o, path in written.items() if path and (o, str(path)) != ("--output", "-")}
    writing.require_apart(files, *read)
