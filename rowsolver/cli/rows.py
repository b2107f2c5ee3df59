"""Taking rows as they are typed, dashes and all, without taking a mistyped option for one."""

import re
from collections import deque
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from typer.core import TyperCommand

from rowsolver.cli.console import notice
from rowsolver.errors import InputError

# The course never draws two letters side by side, so none of its patterns looks like this.
_LIKE_AN_OPTION = re.compile(r"--?[a-z]{2,15}([-_][a-z]+){0,3}|-[a-z]")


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
                _question(argument, ctx, list(takes_value))
                rows.append(argument)
        return super().parse_args(ctx, [*options, "--", *rows])

    def _is_separator(self, rows: list[str], rest: deque[str]) -> bool:
        """`--` is also a row of two blanks. It is that, unless it is of use as a separator."""
        if not rest or not all(re.fullmatch(r"([-.?]|[^\W\d])+", row) for row in rest):
            return False
        if self.name == "check" or (self.name == "explain" and len(rows) + len(rest) > 1):
            return len(rows) + len(rest) == 2
        return not rows or bool(re.match("--[a-z]{2}", rest[0]))


def _question(argument: str, context: Any, own: list[str]) -> None:
    """Refuse an option of another command, or a near miss. Remark on whatever looks like one."""
    typed, has_value, _ = argument.partition("=")
    if not (_LIKE_AN_OPTION.fullmatch(typed.lower()) or (has_value and typed.startswith("--"))):
        return
    name, command = "--" + typed.lower().lstrip("-"), context.command_path
    every = {*own, *_options_of(context.obj())}
    closeness = 0.8 if typed.startswith("--") and len(name) > 4 else 0.9
    near = get_close_matches(name, own, 1, closeness) if name not in every - {*own} else []
    if near or has_value or get_close_matches(name, every, 1, closeness):
        advice = f"type {near[0]}, or put" if near else "put"
        raise InputError(f"`{command}` has no option {typed}: {advice} -- first if it is a row")
    if typed.startswith("--") or len(typed) == 2:
        notice(f"{typed} is not an option, so it was read as a row.")


def _options_of(command: Any) -> Iterator[str]:
    yield from (name for option in command.params for name in option.opts if name[0] == "-")
    for child in getattr(command, "commands", {}).values():
        yield from _options_of(child)
