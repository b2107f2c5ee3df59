"""A command's arguments: the options that commands share, the checks on them, and reading them.

typer does the parsing, with two steps of ours before it. A pattern begins with dashes as an option
does, so `RowCommand` tells the two apart. And a Windows shell passes on quotes, `~` and `*` that a
Unix shell would have dealt with, so `as_a_unix_shell_would` deals with them.
"""

import glob
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from rowsolver.cli.console import notice, until_the_reader_leaves
from rowsolver.errors import InputError
from rowsolver.files import writing
from rowsolver.files.columns import counted
from rowsolver.files.records import Destination
from rowsolver.limits import require_time_limit
from rowsolver.seeded import count_seeds, parse_seeds

# Declaring options


def new_app(about: str, example: str) -> typer.Typer:
    """Return an empty group of commands, whose help ends with an example of its use."""
    help = f"{about}\n\n\b\nExample:\n  rowsolver {example}"
    return typer.Typer(help=help, no_args_is_help=True, add_completion=False, rich_markup_mode=None)


def option(metavar: str, help: str, *names: str) -> Any:
    """Declare an option that takes a value. Without `names`, it is named after its parameter."""
    return typer.Option(*names, metavar=metavar, help=help)


def flag(name: str, help: str) -> Any:
    """Declare an option that takes no value."""
    return typer.Option(name, help=help)


def argument(metavar: str, help: str) -> Any:
    """Declare an argument that is known by its place, and not by a name."""
    return typer.Argument(metavar=metavar, help=help)


def time_limit_option(help: str) -> Any:
    """Declare an option that takes a number of seconds above zero."""
    return typer.Option(metavar="SECONDS", help=help, callback=require_time_limit)


Patterns = Annotated[list[str] | None, argument("PATTERN", "Letters, and - . _ or ? for a blank.")]
Input = Annotated[
    str | None,
    option(
        "FILE",
        "Patterns: one to a line, CSV, JSON Lines or tester output. - is standard input.",
        "--input",
    ),
]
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
Parameters = Annotated[str | None, option("TEXT", "For CP-SAT, as in num_workers:8; or default.")]
Output = Annotated[
    Path | None,
    option("FILE", "Write every row: .csv, .jsonl, either with .gz, .parquet, or - for a pipe."),
]
Report = Annotated[
    Path | None, option("FILE", "Write an .html page, or its main figure as .pdf, .svg or .png.")
]
ProofTime = Annotated[float, time_limit_option("For each row, under side rules or CP-SAT.")]
PROOF_SECONDS = 60


# Checking options, and acting on --output


def was_typed(context: typer.Context, name: str) -> bool:
    """Return whether the user gave the parameter with this name, even with its default value."""
    source = context.get_parameter_source(name)
    return bool(source and source.name == "COMMANDLINE")


def refuse_with(context: typer.Context, reason: str, *names: str) -> None:
    """Refuse any of these options, as it would be ignored. `reason` is such as "with --input"."""
    for name in names:
        if was_typed(context, name):
            raise InputError(f"--{name.replace('_', '-')} has no effect {reason}")


def require_apart(written: dict[str, Path | None], *read: tuple[str, str | None]) -> None:
    """Refuse to write over a file that the command reads, or that it writes for another option.

    Each file comes with the name of its option. An option that was not given has None.
    """
    files = {
        name: path
        for name, path in written.items()
        if path and (name, str(path)) != ("--output", "-")
    }
    writing.require_apart(files, *read)


def records_to(context: typer.Context, output: Path | None, as_json: bool) -> Destination | None:
    """Return where --output sends the records, or None if it was not given.

    If they take standard output, all else that the command prints goes to standard error.
    """
    if output is None:
        return None
    to = Destination.of(output, as_json)
    if to.pipe:
        context.with_resource(redirect_stdout(sys.stderr))
    return to


def until_closed(
    to: Destination | None, report: Path | None, is_no: Callable[[], object]
) -> AbstractContextManager[None]:
    """End a long job when the pipe of its results closes, unless it has files to write.

    `is_no` tells whether the rows so far call for exit status 1.
    """
    pipe = to.pipe if to and to.pipe else sys.stdout
    return until_the_reader_leaves(pipe, report or (to and to.path), is_no)


@contextmanager
def naming_what_is_left(
    seeds: str, settings: Sequence[object], done: Callable[[], int]
) -> Iterator[None]:
    """If this block is interrupted, tell the user which seeds are still to be run.

    The job runs all the `seeds` at each of the `settings` in turn. `done` tells how many seeds it
    has finished, over all the settings.
    """
    try:
        yield
    except KeyboardInterrupt:
        settings_done, seeds_done = divmod(done(), count_seeds(seeds))
        left = []
        for each in parse_seeds(seeds):
            if rest := each[seeds_done:]:
                left.append(f"{rest[0]}-{rest[-1]}" if rest[1:] else str(rest[0]))
            seeds_done = max(0, seeds_done - (each.stop - each.start))
        if settings[settings_done:]:
            current, *later = map(str, settings[settings_done:])
            told = f"--seeds={','.join(left)}"
            if current:
                told += f" at {current}"
            if later:
                told += (
                    f", and all seeds at the {counted(len(later), 'setting')} from {later[0]} on"
                )
            notice(f"What is left is {told}. Run that with another --output.")
        raise


# Telling rows from options

# The course never draws two letters side by side, so none of its patterns looks like this.
_LIKE_AN_OPTION = re.compile(r"--?[a-z]{2,15}([-_][a-z]+){0,3}|-[a-z]")


class RowCommand(TyperCommand):
    """A command for which whatever is not a known option, or an option's value, is a row."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Move the rows behind a `--`, where typer takes nothing for an option."""
        takes_value = {
            name: not getattr(parameter, "is_flag", False)
            for parameter in self.get_params(ctx)
            for name in parameter.opts
            if name.startswith("--")
        }
        options, rows, rest = [], list[str](), args.copy()
        while rest:
            word = rest.pop(0)
            if word.partition("=")[0] in takes_value:
                options.append(word)
                if takes_value.get(word):
                    if not rest:
                        raise InputError(f"{word} needs a value")
                    options.append(rest.pop(0))
            elif word == "--" and self._is_separator(rows, rest):
                break
            else:
                _refuse_a_wrong_option(word, ctx, list(takes_value))
                rows.append(word)
        return super().parse_args(ctx, [*options, "--", *rows, *rest])

    def _is_separator(self, rows: list[str], rest: list[str]) -> bool:
        """Return whether a `--` after these `rows` ends the options, or is a row of two blanks."""
        if not rest or not all(re.fullmatch(r"([-.?]|[^\W\d])+", row) for row in rest):
            return False
        count = len(rows) + len(rest)
        if self.name == "check" or (self.name == "explain" and count > 1):
            return count == 2  # These commands take one pattern and one fill.
        return not rows or bool(re.match("--[a-z]{2}", rest[0]))


def _refuse_a_wrong_option(word: str, context: Any, own: list[str]) -> None:
    """Refuse a word that is another command's option, or a near miss for one of the `own` ones.

    Any other word that looks like an option is let through as a row, with a notice.
    """
    typed, has_value, _ = word.partition("=")
    is_long = typed.startswith("--")
    if not (_LIKE_AN_OPTION.fullmatch(typed.lower()) or (has_value and is_long)):
        return
    name = "--" + typed.lower().lstrip("-")
    every_command = typer.main.get_command(context.obj([]))  # `obj` is `cli.app_for`.
    others = {*_options_of(every_command)} - {*own}
    closeness = 0.8 if is_long and len(name) > 4 else 0.9
    near = [] if name in others else get_close_matches(name, own, 1, closeness)
    if near or has_value or get_close_matches(name, others, 1, closeness):
        advice = f"type {near[0]}, or put" if near else "put"
        raise InputError(
            f"`{context.command_path}` has no option {typed}: {advice} -- first if it is a row"
        )
    if is_long or len(typed) == 2:
        notice(f"{typed} is not an option, so it was read as a row.")


def _options_of(command: Any) -> Iterator[str]:
    """Yield the names of the options of a command, and of all the commands under it."""
    yield from (name for option in command.params for name in option.opts if name[0] == "-")
    for child in getattr(command, "commands", {}).values():
        yield from _options_of(child)


# Making up for the shells of Windows


def as_a_unix_shell_would(arguments: list[str]) -> list[str]:
    """Return the arguments without single quotes, and with `~` and `*` expanded."""
    for first, second in pairwise(arguments):
        if re.fullmatch(r"-[\w?][-\w?]* \.[-\w.?]*", f"{first} {second}"):
            raise InputError(
                f"PowerShell may have split {first}{second} at its first dot: "
                "put it in quotes, or type - for each blank"
            )
    # cmd.exe splits at the spaces between single quotes. So the arguments are joined with a
    # character that none can hold, and between quotes that character becomes a space again.
    joined = re.sub(
        r"(?<![^\0=])'([^']*)'(?![^\0])",
        lambda quoted: quoted[1].replace("\0", " "),
        "\0".join(arguments),
    )
    return [path for word in joined.split("\0") for path in _expanded(word)] if arguments else []


def _expanded(word: str) -> list[str]:
    """Return what a word stands for, with `~` and `*` expanded. A `?` stays, as it is a blank."""
    option = "".join(re.findall("^--[-a-z]+=", word))
    path = word.removeprefix(option)
    if re.match(r"~($|[/\\])", path):
        path = os.path.expanduser(path)  # noqa: PTH111 (Path would change the rest of the text.)
    found = glob.glob(glob.escape(path).replace("[*]", "*")) if "*" in path else []  # noqa: PTH207
    return [option + each for each in sorted(found) or [path]]
