"""Keeping a hand-in to its own folder.

A confined hand-in may read Python and its own folder, and write only to that folder. It may start
no other program, and use no network. Whatever else it asks for is a *need*. There are two guards:

    An audit hook   Python tells it of each file, program and socket. It refuses each need, and
                    notes the student's line. It works everywhere, but compiled code can go round
                    it.
    Landlock        On Linux, the kernel holds the process and all its children to the same files.

A student's own hand-in is not confined. The hook then only notes what another computer would lack.

This file runs in the hand-in's process, so it imports nothing of rowsolver.
"""

import ctypes
import json
import os
import re
import struct
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

# Each process of the worker gets a fresh *home* folder, which holds these two.
HAND_IN_FOLDER = "hand-in"  # the student's files; it is also the current folder
NEEDS_FILE = "needs.jsonl"  # a line for each need, with the student's line that had it

PROMPT = "calls input()"  # This need is noted but never refused: the input is simply empty.

# These are the parts of a Python installation. Its folder may hold other things too.
_IN_A_PREFIX = "lib lib64 Lib DLLs Library libs bin share pyvenv.cfg"
# Python and numpy need these. The rest of /proc would show the grader's command line.
_SYSTEM = """/usr/lib /usr/lib64 /usr/local/lib /lib /lib64 /nix/store /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /dev/urandom /dev/zero /sys/devices/system /sys/fs/cgroup
    /proc/self /proc/cpuinfo /proc/meminfo /proc/stat"""
_SHARED_MEMORY = "/dev/shm"  # Process pools keep their locks there.

# These audit events change the path that is their first argument, or their first two.
_CHANGES = {
    "os.remove": 1, "os.rmdir": 1, "os.mkdir": 1, "os.truncate": 1, "os.chmod": 1, "os.chown": 1,
    "os.utime": 1, "shutil.rmtree": 1, "sqlite3.connect": 1,
    "os.rename": 2, "os.link": 2, "os.symlink": 2,
}  # fmt: skip
_PROGRAMS = "subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.startfile"
_NETWORK = "socket.connect", "socket.bind", "socket.send", "socket.getaddr", "socket.gethostby"


def own_line(frames: Iterable[tuple[FrameType, int]], folder: Path) -> str:
    """Return the first of the frames whose file is in `folder`, as in "helper.py, line 3".

    The frames come with their line numbers. The result is "" if none is the student's.
    """
    for frame, line in frames:
        file = Path(frame.f_code.co_filename)
        if file.is_relative_to(folder) and file.name != "scrabblerun.py":
            name = file.relative_to(folder).as_posix()
            # Some instructions belong to no line.
            return f"{name}, line {line or frame.f_code.co_firstlineno}"
    return ""


def readable_paths(more: list[str]) -> list[str]:
    """Return the files and folders that a hand-in may read: Python, its packages, and `more`.

    A folder that is merely on `sys.path` is left out, since it may hold anything.
    """
    python = [
        f"{prefix}/{part}"
        for prefix in (sys.prefix, sys.base_prefix)
        for part in _IN_A_PREFIX.split()
    ]
    python += [each for each in sys.path if each.endswith("-packages")]
    return [*map(_real, [*python, sys.executable, *_SYSTEM.split(), *more])]


def is_within(path: Any, places: list[str]) -> bool:
    """Tell whether the path is one of the `places`, or inside one, once links are followed."""
    return (_real(path) + os.sep).startswith(tuple(place + os.sep for place in places))


def _real(path: Any) -> str:
    return os.path.normcase(os.path.realpath(os.fsdecode(path)))


def watch(home: Path, readable: list[str], refuses: bool) -> None:
    """Install the audit hook, which notes each need in NEEDS_FILE.

    The hand-in may read the `readable` paths and write under `home`. If `refuses` is true, a need
    also raises PermissionError.
    """
    writable = [_real(home), _real(os.devnull)]
    noted: set[str] = set()
    # Some process pools talk through a socket that is a file in the hand-in's own folder. And
    # sending with no address goes to a socket that was already allowed to connect.
    own_socket = f"None$|{re.escape(str(home))}/"

    def is_outside(path: Any, places: list[str]) -> bool:
        is_path = isinstance(path, str | bytes | os.PathLike)  # It may be an open file's number.
        return is_path and not is_within(path, places) and f"{_SHARED_MEMORY}/pym-" not in str(path)

    def need_of(event: str, arguments: tuple[Any, ...]) -> str:
        """Return what an event asks for from outside, or "" if it asks for nothing."""
        if event == "builtins.input":
            return PROMPT
        if refuses:
            is_writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)
            for path in arguments[: 1 if is_writing else _CHANGES.get(event, 0)]:
                if is_outside(path, writable):
                    return f"changes {path}"
            if event.startswith(_PROGRAMS):
                return "runs another program"
            if event.startswith(_NETWORK) and not re.match(own_socket, str(arguments[-1])):
                return "uses the network"
        if event == "open" or (refuses and event in ("os.listdir", "os.scandir")):
            # A file that is not there fails by itself, just as it would in the course.
            path = arguments[0]
            if is_outside(path, readable + writable) and Path(_real(path)).exists():
                return f"opens {path}"
        return ""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if need := need_of(event, arguments):
            stack = [*traceback.walk_stack(sys._getframe())]
            # What the user's own scoring function opens is no fault of the hand-in's.
            is_scoring = any(
                frame.f_globals.get("__name__") == "rowsolver.scoring" for frame, _ in stack
            )
            if len(noted) < 10 and need not in noted and (refuses or not is_scoring):
                noted.add(need)
                with (home / NEEDS_FILE).open("a") as file:
                    print(
                        json.dumps([need[:200], own_line(stack, home / HAND_IN_FOLDER)]), file=file
                    )
            if refuses and need != PROMPT:
                raise PermissionError(f"it {need}, which the grader does not allow")

    sys.addaudithook(hook)


# Landlock is used through its three system calls. `man 7 landlock` has the numbers.

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_NO_NEW_PRIVILEGES = 38
_EXECUTE_AND_READ = 0b1101
_ON_A_FILE = 0b100_0000_0000_0111  # The other rights can be given only on a folder.


def _system_call(*arguments: int | bytes | None) -> int:
    longs = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*longs)
    if result < 0:
        raise OSError(ctypes.get_errno(), "Landlock failed")
    return result


def landlock_version() -> int:
    """Return the version of Landlock that the kernel offers, or 0. From 4 on it can forbid TCP."""
    with suppress(OSError):
        return _system_call(_CREATE_RULESET, None, 0, 1) if sys.platform == "linux" else 0
    return 0


def lock_in(home: Path, readable: list[str], version: int) -> None:
    """Have the kernel confine this thread and all that it starts, with that `version` of Landlock.

    They may then read the `readable` paths, and write under `home`.
    """
    everything = (1 << 12 + min(version, 3)) - 1  # Each early version added a right over files.
    no_tcp = 0b11 if version >= 4 else 0
    no_signals_to_others = 0b11 if version >= 6 else 0
    rules = struct.pack("QQQ", everything, no_tcp, no_signals_to_others)
    ruleset = _system_call(_CREATE_RULESET, rules, len(rules), 0)
    allowed = dict.fromkeys(readable, _EXECUTE_AND_READ)
    allowed |= dict.fromkeys([str(home), os.devnull, _SHARED_MEMORY], everything)
    for path, rights in allowed.items():
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            handle = os.open(path, os.O_PATH)
            if not Path(path).is_dir():
                rights &= _ON_A_FILE
            _system_call(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, handle), 0)
            os.close(handle)
    ctypes.CDLL(None).prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    _system_call(_RESTRICT_SELF, ruleset, 0)
