import gzip
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import InputError, load_words


def words_of(content):
    Path("list").write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(load_words(Path("list")))


@pytest.mark.parametrize(
    "content",
    [
        "cat\ndog\nemu",
        "EMU\r\nDog\rcat\ncat\n",
        "\n# animals, in order\n  cat \n\n\n\tdog\xa0\n// more\nemu # a bird\n",
        '"cat",\ndog;\nemu\n,,\n',
        "\ufeffcat\ndog\n\ufeffemu\n\x1a",
        *(
            "cat\r\ndog\r\nemu".encode(name)
            for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        gzip.compress("cat\ndog\nemu".encode("utf-16")),
    ],
)
def test_forms_of_a_plain_list(content, caplog):
    assert words_of(content) == ["cat", "dog", "emu"]
    assert not caplog.messages


@pytest.mark.parametrize(
    "content",
    [
        "cat,123\ndog,4\nemu\nice cream,9",
        "word;count\nCAT;50\nDOG;1\nEMU;2",
        "cat\t1\ndog\t2\nemu\t3\nice cream\t4",
        "cat 1\ndog 2.5\nemu 3\nice cream 4",
        "CAT a small animal\nDOG loyal, and loud\nEMU a bird: flightless",
        "count,word\n1,cat\n2,dog\n3,emu",
        "my list,details\nword,seen\ncat,1\ndog,2\nemu,3",
        "id,kind,word\n1,pet,cat\n2,pet,dog\n3,bird,emu",
        "   12 cat\n    3 dog\n    1 emu\n    1 ice cream",
        "cat,,1\ndog,,2\nemu,,3",
        "cat: a pet\ndog: a pet\nemu: a bird",
        '"Word","Meaning"\n"cat","a pet, small"\n"dog","a pet"\n"emu","a bird"',
    ],
)
def test_counts_and_definitions(content, caplog):
    assert words_of(content) == ["cat", "dog", "emu"]
    assert "only the word was taken" in caplog.text


@pytest.mark.parametrize("content", ["word,1\ncount,2", "WORD a unit of speech\nCOUNT to add up"])
def test_the_word_word_is_no_header(content):
    assert words_of(content) == ["count", "word"]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
def test_entries_outside_a_to_z_get_one_notice(encoding, caplog):
    assert words_of("café\nz-z\ndon't\nice cream\ncat".encode(encoding)) == ["cat"]
    [notice] = caplog.messages
    assert "skipped 4 entries outside a-z, such as 'café'" in notice


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("# nothing\n", "empty, or all comments"),
        ("кот\n123", "no usable word.*'кот'"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0", "not a text file"),
        (b"PK\x03\x04", "zip archive"),
        (gzip.compress(b"cat\n" * 99)[:-9], "damaged gzip"),
        (b"a" * 300_000, "one word on each line"),
        ("cat, dog, emu, fox, gnu", "one word on each line"),
    ],
    ids=range(8),
)
def test_unusable_lists(content, message):
    with pytest.raises(InputError, match=message):
        words_of(content)


@pytest.mark.parametrize(
    ("line", "limit"), [(b"cat\n", "LIST_WORDS"), (b"\n", "LIST_LINES"), (b"\n", "LIST_CHARACTERS")]
)
def test_reading_stops_at_a_limit(monkeypatch, line, limit):
    monkeypatch.setattr(f"rowsolver.limits.{limit}", 1000)
    with pytest.raises(InputError, match="limit of 1,000"):
        words_of(gzip.compress(line * 1_000_000)[:-9])  # the damage at its end is never reached


@settings(max_examples=400)
@given(st.binary(max_size=60) | st.text('ab \t\n\r,;:|#/"1é\0\x85\u2028', max_size=40))
def test_any_file_gives_words_or_a_clear_error(content):
    try:
        words = words_of(content)
    except InputError as error:
        assert str(error).startswith("list ")
    else:
        assert words
        assert all(word.isascii() and word.isalpha() and word.islower() for word in words)
