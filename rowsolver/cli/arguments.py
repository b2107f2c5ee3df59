"""The options that commands share, and the checks on them."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from rowsolver.cli.streams import outlive_the_reader
from rowsolver.engines.base import MODELS
from rowsolver.errors import InputError
from rowsolver.files.atomic import require_writable
from rowsolver.files.text import STANDARD_INPUT
from rowsolver.limits import require_time_limit


def _number(help: str) -> Any:
    return typer.Option(metavar="N", help=help)


Patterns = Annotated[
    list[str] | None,
    typer.Argument(metavar="PATTERN", help="Letters, and - . _ or ? for each blank."),
]
Input = Annotated[
    str | None,
    typer.Option(
        "--input",
        metavar="FILE",
        help="Patterns: one to a line, CSV, JSON Lines or tester output. - is standard input.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Write JSON Lines.")]
Minlen = Annotated[int, _number("The shortest word allowed.")]
Maxlen = Annotated[int, _number("The longest word allowed.")]
Seed = Annotated[int, _number("The random seed.")]
Rounds = Annotated[int, _number("Patterns to a seed.")]
Patlen = Annotated[int, _number("Cells to a pattern.")]
Mb = Annotated[int, _number("The longest run of blanks.")]
Bp = Annotated[int, _number("The per cent chance that a run of blanks goes on.")]
Jobs = Annotated[int | None, _number("Cores to use.  [default: all]")]
NoRepeats = Annotated[bool, typer.Option("--no-repeats", help="Side rule: no word twice.")]
Tiles = Annotated[
    str | None,
    typer.Option(
        metavar="SPEC",
        help="Side rule: blanks take only these tiles, as in 'aeeinrst??', or 'scrabble'.",
    ),
]
Model = Annotated[str, typer.Option(metavar="|".join(MODELS), help="How the row is put to CP-SAT.")]
Output = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write every row, as .csv or .jsonl.")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Write an HTML page.")]


def time_limit_option(help: str) -> Any:
    return typer.Option(metavar="SECONDS", help=help, callback=require_time_limit)


PROOF_SECONDS = 60
ProofTime = Annotated[float, time_limit_option("CP-SAT's time for each row.")]


def new_app(about: str, example: str) -> typer.Typer:
    help = f"{about}\n\n\b\nExample:\n  rowsolver {example}"
    return typer.Typer(help=help, no_args_is_help=True, add_completion=False, rich_markup_mode=None)


def refuse_with(context: typer.Context, reason: str, *names: str) -> None:
    """Refuse options that would be silently ignored."""
    for name in names:
        source = context.get_parameter_source(name)
        if source and source.name == "COMMANDLINE":
            raise InputError(f"--{name.replace('_', '-')} has no effect {reason}")


def require_apart(written: dict[str, Path | None], *read: tuple[str, str | None]) -> None:
    """Refuse to write over a file that the command reads, or writes under another option."""
    seen = {_identity(name): option for option, name in read if name}
    for option, path in written.items():
        if path:
            require_writable(path)
            outlive_the_reader()
            if (other := seen.setdefault(_identity(path), option)) != option:
                raise InputError(f"{option} and {other} are the same file, {path}")


def _identity(path: str | Path) -> object:
    """Equal for two names of one file, also when one of them is standard input."""
    with suppress(OSError, ValueError):
        status = os.fstat(0) if path == STANDARD_INPUT else Path(path).stat()
        if status.st_ino:
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))
