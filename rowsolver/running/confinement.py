"""Keeping a hand-in to its own folder. This runs in the hand-in's process, with nothing of ours.

A confined hand-in may read Python and its own folder, and write only to that folder. It may start
no other program, and use no network. There are two guards:

    An audit hook   Python tells it of each file, program and socket. It refuses the rest, and
                    notes the student's line. It works everywhere, but compiled code can go round
                    it.
    Landlock        On Linux, the kernel holds the process and all its children to the same files.

A student's own hand-in is not confined. The hook then only notes what another computer would lack.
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

PROMPT = "calls input()"
NEEDS_FILE = "needs.jsonl"

_IN_A_PREFIX = "lib lib64 Lib DLLs Library libs bin share pyvenv.cfg"
# What Python and numpy need of the system. The rest of /proc would show the grader's command line.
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
    """Return the first of the frames that is in the student's code, as in "helper.py, line 3"."""
    for frame, line in frames:
        file = Path(frame.f_code.co_filename)
        if file.is_relative_to(folder) and file.name != "scrabblerun.py":
            # Some instructions belong to no line.
            return (
                f"{file.relative_to(folder).as_posix()}, line {line or frame.f_code.co_firstlineno}"
            )
    return ""


def readable_paths(more: list[str]) -> list[str]:
    """Return where Python is, and `more`. A folder that is merely on `sys.path` may be anyone's."""
    python = [
        f"{prefix}/{part}"
        for prefix in (sys.prefix, sys.base_prefix)
        for part in _IN_A_PREFIX.split()
    ]
    python += [each for each in sys.path if each.endswith("-packages")]
    return [*map(_real, [*python, sys.executable, *_SYSTEM.split(), *more])]


def is_within(path: Any, places: list[str]) -> bool:
    return f"{_real(path)}{os.sep}".startswith(tuple(place + os.sep for place in places))


def _real(path: Any) -> str:
    return os.path.normcase(os.path.realpath(os.fsdecode(path)))


def watch(home: Path, readable: list[str], refuses: bool) -> None:
    """From now on, note in NEEDS_FILE what the hand-in needs from outside, and maybe refuse it."""
    writable, noted = [_real(home), _real(os.devnull)], set[str]()

    own_socket = f"None$|{re.escape(str(home))}/"

    def is_outside(path: Any, places: list[str]) -> bool:
        is_path = isinstance(path, str | bytes | os.PathLike)  # and not an open file's number
        return is_path and not is_within(path, places) and f"{_SHARED_MEMORY}/pym-" not in str(path)

    def need_of(event: str, arguments: tuple[Any, ...]) -> str:
        """Return what an event asks for from outside, or "" if it asks for nothing."""
        is_writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)
        if event == "builtins.input":
            return PROMPT
        if refuses:
            for path in arguments[: 1 if is_writing else _CHANGES.get(event, 0)]:
                if is_outside(path, writable):
                    return f"changes {path}"
            if event.startswith(_PROGRAMS):
                return "runs another program"
            # Some process pools talk through a socket that is a file in the hand-in's own folder.
            # Sending with no address goes to one that was already allowed to connect.
            if event.startswith(_NETWORK) and not re.match(own_socket, str(arguments[-1])):
                return "uses the network"
        if event == "open" or (refuses and event in ("os.listdir", "os.scandir")):
            # A file that is not there fails by itself, just as it would in the course.
            path = arguments[0]
            if is_outside(path, readable + writable) and Path(_real(path)).exists():
                return f"opens {path}"
        return ""

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if need := need_of(event, arguments):
            stack = [*traceback.walk_stack(sys._getframe())]
            is_scoring = any(
                frame.f_globals.get("__name__") == "rowsolver.scoring" for frame, _ in stack
            )
            if len(noted) < 10 and need not in noted and (refuses or not is_scoring):
                noted.add(need)
                with (home / NEEDS_FILE).open("a") as file:
                    print(json.dumps([need[:200], own_line(stack, home / "hand-in")]), file=file)
            if refuses and need != PROMPT:
                raise PermissionError(f"it {need}, which the grader does not allow")

    sys.addaudithook(hear)


# Landlock, by its three system calls. `man 7 landlock` has the numbers.

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _NO_NEW_PRIVILEGES = 444, 445, 446, 38
_EXECUTE_AND_READ, _ON_A_FILE = 0b1101, 0b100_0000_0000_0111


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
    """Have the kernel hold this thread, and all that it starts, to these files."""
    everything = (1 << 12 + min(version, 3)) - 1
    # The other two fields forbid TCP, and signals to any process outside.
    rules = struct.pack("QQQ", everything, 0b11 * (version >= 4), 0b11 * (version >= 6))
    ruleset = _system_call(_CREATE_RULESET, rules, len(rules), 0)
    allowed = dict.fromkeys(readable, _EXECUTE_AND_READ)
    for path, rights in (
        allowed | dict.fromkeys([str(home), os.devnull, _SHARED_MEMORY], everything)
    ).items():
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            handle, rights = (
                os.open(path, os.O_PATH),
                rights if Path(path).is_dir() else rights & _ON_A_FILE,
            )
            _system_call(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, handle), 0)
            os.close(handle)
    ctypes.CDLL(None).prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    _system_call(_RESTRICT_SELF, ruleset, 0)
