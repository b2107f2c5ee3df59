"""Whose file it is, by the way that learning systems name the entries of a download."""

import re
from typing import NamedTuple

_CANVAS = re.compile(
    r"(?P<student>.+?)(?:_(?i:late))?_(?P<id>\d+)_(?:(?P<file>\d{1,18})_(?P<name>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(
    r"(?P<student>.+?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)_?(?P<name>.*)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<student>.+?) - (?P<month>[A-Za-z]{3})[a-z]*\.? (?P<day>\d\d?), "
    r"(?P<year>\d{4}) (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)\s?(?P<half>[AP]M)?(?: - (?P<name>.+))?"
)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"


class Label(NamedTuple):
    """What an entry's name tells. `name` is the student's own for the file; empty for a folder."""

    student: str
    lms_id: str
    name: str
    attempt: tuple[int, ...] = ()  # later attempts compare greater
    upload: int = 0  # likewise for single files, where the system has no attempts


def read_label(entry: str) -> Label | None:
    if found := _MOODLE.fullmatch(entry):
        return Label(found["student"], found["id"], found["name"])
    if found := _BRIGHTSPACE.fullmatch(entry):
        year, day, hour, minute = map(int, found.group("year", "day", "hour", "minute"))
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"] == "PM")
        when = year, _MONTHS.find(found["month"].lower()), day, hour, minute
        return Label(found["student"], found["id"], found["name"] or "", when)
    if found := _CANVAS.fullmatch(entry):
        upload = int(found["file"] or 0)
        return Label(found["student"], found["id"], found["name"] or entry, upload=upload)
    return None


def without_copy_mark(name: str) -> tuple[str, int]:
    """("helper.py", 2) for `helper-2.py`, `helper (2).py` and `helper-2.py.txt`."""
    name = re.sub(r"(?i)\.py( ?\(\d+\)|-\d+)?\.txt$", r"\1.py", name)
    found = re.fullmatch(r"(.+?)(?:-(\d{1,3})| ?\((\d{1,3})\))(\.\w+)", name)
    return (found[1] + found[4], int(found[2] or found[3])) if found else (name, 0)
