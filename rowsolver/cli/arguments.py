"""The options that commands share, and taking patterns as they are typed, dashes and all."""

import re
from collections import deque
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from rowsolver.errors import InputError
from rowsolver.files.atomic import require_writable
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
            raise InputError(f"--{name} is for seeded patterns, and has no effect {reason}")


def require_apart(written: dict[str, Path | None], *read: tuple[str, str | None]) -> None:
    """Refuse to write over a file that the command reads, or writes under another option."""
    seen = {Path(name).resolve(): option for option, name in read if name}
    for option, path in written.items():
        if path:
            require_writable(path)
            if seen.setdefault(path.resolve(), option) != option:
                raise InputError(f"{option} and {seen[path.resolve()]} are the same file, {path}")


class RowCommand(TyperCommand):
    """Whatever is not a known option, or an option's value, is a row."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        takes_value = {
            name: not getattr(parameter, "is_flag", False)
            for parameter in self.get_params(ctx)
            for name in parameter.opts
            if name.startswith("--")
        }
        options: list[str] = []
        rows: list[str] = []
        rest = deque(args)
        while rest:
            argument = rest.popleft()
            if argument.partition("=")[0] in takes_value:
                options.append(argument)
                if takes_value.get(argument):
                    if not rest:
                        raise InputError(f"{argument} needs a value")
                    options.append(rest.popleft())
            elif argument == "--" and self._is_separator(rows, rest):
                rows += rest
                break
            else:
                self._refuse_misspelt_option(argument, rows, list(takes_value))
                rows.append(argument)
        return super().parse_args(ctx, [*options, "--", *rows])

    def _is_separator(self, rows: list[str], rest: deque[str]) -> bool:
        """`--` is also a row of two blanks. It is that, unless it is of use as a separator."""
        if not rest or not all(re.fullmatch("[-a-zA-Z._?]+", row) for row in rest):
            return False
        if self.name == "check":
            return len(rows) + len(rest) == 2
        return not rows or bool(re.match("--[a-z]{2}", rest[0]))

    def _refuse_misspelt_option(self, argument: str, rows: list[str], known: list[str]) -> None:
        name, has_value, _ = argument.partition("=")
        if has_value and name.startswith("--"):
            raise InputError(f"there is no option {name}")
        if self.name == "check" and len(rows) < 2:
            return  # a fill such as `--tile` is far likelier than a slip
        if re.fullmatch("--[a-z]{2}[-a-z]{0,14}", name):
            for meant in get_close_matches(name, known, n=1, cutoff=0.8):
                raise InputError(
                    f"there is no option {name}: type {meant}, or put -- first if it is a pattern"
                )
