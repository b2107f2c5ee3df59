"""A generated class, with the oddities of real ones, as each learning system would zip it."""

import io
import json
import zipfile
from pathlib import Path
from typing import NamedTuple

NAMES = "def author(): return ''\ndef student_id(): return ''\n"


def program(skill):
    """Puts in the first word that fits, from every `skill`-th word of the list."""
    return f"""{NAMES}
import re
def fill_words(pattern, words, scoring_f, minlen, maxlen):
    text, row = "\\n".join(words[::{skill}]), ""
    while len(row) < len(pattern):
        rest = pattern[len(row):] + "-"
        spans = [rest[:n].replace("-", ".") for n in (6, 5, 4) if rest[n:n + 1] == "-"]
        found = re.search("(?m)^(%s)$" % "|".join(spans), text) if spans else None
        row += (found[0] if found else rest[:rest.index("-")]) + "-"
    return row[:len(pattern)]
"""


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def notebook(source):
    cells = [("markdown", "# My work"), ("code", "%pip install nothing\n!ls"), ("code", source)]
    return json.dumps({"cells": [{"cell_type": k, "source": s.splitlines(True)} for k, s in cells]})


class Student(NamedTuple):
    name: str
    id: str
    attempts: list  # of {file name: content}, the latest last
    runs_as: dict | None  # the files that the course's tester would be given


def oddity(kind, source):
    never_run = f"open({str(Path('was-run').resolve())!r}, 'w')"
    plain = {"scrabblerow.py": source}
    split = {
        "scrabblerow.py": "from helper import fill_words, author, student_id",
        "helper.py": source,
    }
    with_data = {
        "scrabblerow.py": "exec(open('code.dat').read())\nfill_words = fill_words",
        "code.dat": "#\n" + source.replace("fill_words", "f") + "globals()['fill_' + 'words'] = f",
    }
    project = {f"project/{name}": data for name, data in split.items()} | {
        "__MACOSX/project/._scrabblerow.py": b"\0\5",
        "project/venv/pyvenv.cfg": "",
        "project/venv/src/setup.py": f"{never_run}\ndef fill_words(): pass",
    }
    return [
        ([plain], plain),
        ([{"scrabblerow (1).py": source}], plain),
        ([{"scrabblerow.py.txt": source.encode("utf-16")}], plain),
        ([{"Lab 5.ipynb": notebook(source)}], plain),
        ([{"work.zip": zipped(project)}], split),
        ([split], split),
        ([with_data], with_data),
        ([{"scrabblerow.py": program(999)}, {"scrabblerow-1.py": source}], plain),
        ([{**plain, "scrabblerun.py": never_run, "words_sorted.txt": "aaaa"}], plain),
        ([{"solution.py": source, "setup.py": never_run}], plain),
        ([{**plain, "test.py": f"{never_run}\nfrom scrabblerow import fill_words"}], plain),
        ([{"report.pdf": b"%PDF"}], None),
        ([{"work.zip": b"PK\3\4 cut off"}], None),
        ([{"scrabblerow.py": source + "def ("}], None),
    ][kind % 14]


def students(count):
    return [
        Student(f"Zoë Student{n // 2}", str(5000 + n), *oddity(n, program(1 + n % 5)))
        for n in range(count)
    ]


def entry(system, student, attempt, upload, name):
    if system == "canvas":
        late = "_LATE" * attempt
        return f"{student.name.lower().replace(' ', '')}{late}_{student.id}_{upload}_{name}"
    folder = "/" if int(student.id) % 3 else ""
    if system == "moodle":
        return f"{student.name}_{student.id}_assignsubmission_file_{folder}{name}"
    when = ["Nov 30, 2025 1159 AM", "Dec 1, 2025 905 PM"][attempt]
    return f"{student.id}-678 - {student.name} - {when}{folder or ' - '}{name}"


def download(system, roll):
    files = {"index.html": "<p>A list"}
    for student in roll:
        for attempt, handed in enumerate(student.attempts):
            for name, data in handed.items():
                files[entry(system, student, attempt, 900 + len(files), name)] = data
    Path(f"{system}.zip").write_bytes(zipped(files))
    return Path(f"{system}.zip")
