"""Pattern files in each format, and the errors that name a bad line."""

import gzip
import re
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import InputError
from rowsolver.files.pattern_files import read_patterns
from tests.support import CASES

TESTER_OUTPUT = """A title line
Settings seed=1, patlen=4, rounds=2.

Pattern: -a--
Result : jazz (45)

Pattern: \u2014b-
Result : --b- (0)
45 Lastname, Firstname 0
"""


def patterns_of(content):
    Path("rows").write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_patterns("rows"))


@pytest.mark.parametrize(
    "content",
    [
        "-a--\n--b-",
        "# mine\r\n .A?? \r\n\r\n\u2212\u2212b\u2212\r",
        "pattern\n'-a--\n'--b-",
        'id;" Pattern ";note\n1;-a--;"x;\ny"\n;;\n2;"--b-";\n',
        "My rows\n\nid\tpattern\n1\t-a--\n2\t--b-\n",
        "sep=,\npattern,n\n-a--,1\npattern,n\n--b-,2\n",
        "# mine, all mine\n#,pattern\n# a remark\n# 1,-a--\n# so, on\n#2 hard,--b-\n",
        "pattern | n\n:-- | --:\n`-a--` | 1\n--b- | 2",
        "+---------+\n| pattern |\n+---------+\n| -a-- |\n| --b- |\n+---------+",
        "# id, pattern\n-a--\n--b-",
        "id,pattern\n#1,-a--\n#2,--b-\n",
        '{"pattern": "-a--"}\n\n{"n": 1, "pattern": "--b-"}',
        '```json\n// mine\n{"pattern": "-a--"}\n{"pattern": "--b-"}\n```',
        TESTER_OUTPUT,
        "-a--\r\n--b-".encode("utf-16"),
        gzip.compress(b"\xef\xbb\xbf-a--\n--b-", mtime=0),
    ],
)
def test_forms_of_one_file(content):
    assert patterns_of(content) == ["-a--", "--b-"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no patterns"),
        ("-a--\n\n-3--", "line 3: .*'3'.* at position 2"),
        ("-a\u2014b".encode("cp1252"), "line 1: .*em dash.* at position 3"),
        ("n,pattern\n1,-a\n2", "line 3: the row ends"),
        ("n,pattern\n1,\n", "line 2: the pattern is empty"),
        ("pattern,n\n#NAME?,1", "line 2: a spreadsheet took the pattern for a formula"),
        ("-a\n#NAME?", "line 2: a spreadsheet"),
        ('n,pattern\n1,"-a', "line 2: not valid CSV"),
        ("n,row\n1,-a", "line 1: .*titled 'pattern', but .*'n', 'row'"),
        (
            '{"pattern": "-"}\n{"row": "-"}',
            "line 2: it needs one column titled 'pattern', but it has 'row'",
        ),
        ('{"pattern": "-"}\n{"pat', "line 2: not one JSON object"),
        (TESTER_OUTPUT.replace("Pattern: \u2014", "Patern: "), "line 8: a Result line"),
        ("-" * 4_000_005, "line 1: longer than the limit"),
    ],
    ids=range(13),
)
def test_a_bad_line_is_named(content, message):
    with pytest.raises(InputError, match=message):
        patterns_of(content)


PIECES = ["pattern", "Pattern: ", "Result :", "-a", *'|,;"\n\r{}:#\u2013\0 ']


@settings(max_examples=600)
@given(st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_file_gives_patterns_or_a_clear_error(content):
    try:
        patterns = patterns_of(content)
    except InputError as error:
        assert str(error).startswith("rows")
    else:
        assert patterns
        assert all(re.fullmatch("[-a-z]+", pattern) for pattern in patterns)


@pytest.mark.parametrize(
    ("name", "patterns"),
    [("hash.csv", "-a-- qu-- c---"), ("hash_header.csv", "-a-- qu--"), ("table.md", "-a--")],
)
def test_files_as_they_are_saved(name, patterns):
    assert list(read_patterns(CASES / "as_saved" / f"patterns_{name}")) == patterns.split()


def test_only_the_first_row_of_dashes_is_a_tables_rule():
    assert patterns_of("| pattern |\n|---|\n| ---- |") == ["----"]


def test_a_file_is_closed_once_it_has_been_read():
    """Windows cannot replace or remove a file that is still open."""
    Path("rows").write_text("-a--\n" * 30)
    file = read_patterns("rows")
    assert (len([*file]), [*file]) == (30, [])
    assert str(Path("rows").resolve()) not in [each.path for each in psutil.Process().open_files()]
