import pytest

from rowsolver import InputError
from rowsolver.patterns import parse_pattern


@pytest.mark.parametrize(
    ("text", "length", "pattern"),
    [
        (" -A._?z ", None, "-a---z"),
        ("\u2212a\u2010\u2011b\u2026", None, "-a--b---"),
        ("\u2013a\u2013b", 4, "-a-b"),
        ("\u2013a\u2013b", 6, "--a--b"),
        ("\u2014a-b", 6, "---a-b"),
    ],
)
def test_typed_forms(text, length, pattern):
    assert parse_pattern(text, length) == pattern


@pytest.mark.parametrize(
    ("text", "length", "message"),
    [
        ("", None, "empty"),
        ("-a3", None, "'3' .* at position 3"),
        ("-\u212a", None, "kelvin sign.* at position 2"),
        ("-a b", None, "space.* at position 3"),
        ("-a\u2013b", None, "en dash.* at position 3, which may stand for one blank or more"),
        ("\u2013a\u2014", 5, "en dash.* at position 1"),
    ],
)
def test_faults_name_the_character(text, length, message):
    with pytest.raises(InputError, match=message):
        parse_pattern(text, length)
