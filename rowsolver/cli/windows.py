"""What a Unix shell would have done to the arguments, and Windows shells do not."""

import glob
import os
import re
from itertools import pairwise

from rowsolver.errors import InputError


def as_meant(arguments: list[str]) -> list[str]:
    _refuse_a_split_row(arguments)
    return [path for argument in _unquoted(arguments) for path in _expanded(argument)]


def _refuse_a_split_row(arguments: list[str]) -> None:
    for first, second in pairwise(arguments):
        is_one_row = re.fullmatch(r"-[\w?][-\w?]* \.[-\w.?]*", f"{first} {second}")
        if is_one_row:
            raise InputError(
                f"PowerShell may have split {first}{second} at its first dot: "
                "put it in quotes, or type - for each blank"
            )


def _unquoted(arguments: list[str]) -> list[str]:
    """cmd.exe passes single quotes on, and splits at the spaces between them."""
    joined = re.sub(r"(?<![^\0=])'([^']*)'(?![^\0])", _as_one, "\0".join(arguments))
    return joined.split("\0") if arguments else []


def _as_one(quoted: re.Match[str]) -> str:
    return quoted[1].replace("\0", " ")


def _expanded(argument: str) -> list[str]:
    """`~` and `*`, but not `?`, which is a blank."""
    option = "".join(re.findall("^--[-a-z]+=", argument))
    path = argument.removeprefix(option)
    if re.match(r"~($|[/\\])", path):
        path = os.path.expanduser(path)  # noqa: PTH111 (keeps the text as it is)
    found = glob.glob(glob.escape(path).replace("[*]", "*")) if "*" in path else []  # noqa: PTH207
    return [option + each for each in sorted(found) or [path]]
