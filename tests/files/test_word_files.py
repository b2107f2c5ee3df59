"""Word lists in each form that people save them in, and the cache of long ones."""
# ruff: noqa: RUF001

import gzip
import json
import sys
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import InputError, load_words
from tests.support import CASES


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
        gzip.compress("cat\ndog\nemu".encode("utf-16"), mtime=0),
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
    assert words_of("cat\ncat\ncat\ncat\ncafé\nz-z\ndon't\nice cream".encode(encoding)) == ["cat"]
    *about_encoding, notice = caplog.messages
    assert len(about_encoding) == (encoding == "latin-1")
    assert "skipped 4 entries outside a-z, such as 'café'" in notice


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("# nothing\n", "empty, or all comments"),
        ("кот\n123", "no usable word.*'кот'"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0", "not plain text"),
        (b"PK\x03\x04", "not plain text"),
        (b"{\\rtf1 cat}", "not plain text"),
        (gzip.compress(b"cat\n" * 99)[:-9], "damaged gzip"),
        (b"a" * 300_000, "one word on each line"),
        ("cat, dog, emu, fox, gnu", "one word on each line"),
    ],
    ids=range(9),
)
def test_unusable_lists(content, message):
    with pytest.raises(InputError, match=message):
        words_of(content)


@pytest.mark.parametrize(
    ("line", "limit"), [(b"cat\n", "LIST_WORDS"), (b"\n", "LIST_LINES"), (b"\n", "LIST_BYTES")]
)
def test_reading_stops_at_a_limit(monkeypatch, line, limit):
    monkeypatch.setattr(f"rowsolver.limits.{limit}", 1000)
    with pytest.raises(InputError, match="limit of 1,000"):
        packed = gzip.compress(line * 3_000_000)
        words_of(packed[:-9] if limit == "LIST_BYTES" else packed)  # the damage is never reached


@settings(max_examples=400)
@given(st.binary(max_size=60) | st.text('ab \t\n\r,;:|#/"[]{}1é\0\x85\u2028', max_size=40))
def test_any_file_gives_words_or_a_clear_error(content):
    try:
        words = words_of(content)
    except InputError as error:
        assert str(error).startswith("list ")
    else:
        assert words
        assert all(word.isascii() and word.isalpha() and word.islower() for word in words)


@pytest.mark.parametrize(
    ("name", "words", "notice"),
    [
        ("hunspell.dic", "cat jazz quiz quizzed though zebra", "affixes are not expanded"),
        ("marked.txt", "cats courage courages jazz zebra", "mark after 2 entries"),
        ("array.json", "cats jazz quiz zebra", ""),
        ("pos.csv", "cats dogs jump", "header 'word'"),
        ("header.csv", "cats dogs", "read as a header"),
    ],
)
def test_lists_as_they_are_saved(name, words, notice, caplog):
    assert list(load_words(CASES / "as_saved" / f"words_{name}")) == words.split()
    assert notice in caplog.text


def test_several_words_to_a_line_are_refused_by_name():
    with pytest.raises(InputError, match="several words to a line"):
        load_words(CASES / "as_saved" / "words_spaces.txt")


def lines(*rows):
    return "\n".join(rows)


FORMATS = [
    json.dumps,
    lambda words: json.dumps(words, indent=2),
    lambda words: json.dumps(dict.fromkeys(words, 1)),
    lambda words: json.dumps({word: ["its meaning"] for word in words}, indent=1),
    lambda words: json.dumps([{"id": 1, "Word": word} for word in words]),
    lambda words: json.dumps({"name": "mine", "list": words}),
    lambda words: json.dumps([[word, 1] for word in words]),
    lambda words: lines(*(json.dumps({"word": word}) for word in words)),
    lambda words: lines(str(len(words)), *(f"{word}/SM" for word in words)),
    lambda words: lines(*(f"{word}{'!%'[len(word) % 2]}" for word in words)),
    lambda words: lines(*(f"- {word}" for word in words)),
    lambda words: lines(*(f"{n}. {word}" for n, word in enumerate(words))),
    lambda words: lines("Word", *words),
    lambda words: lines("#,word", *(f"{n},{word}" for n, word in enumerate(words))),
    lambda words: lines("pos;word;note", *(f'noun;{word};"a;\nb"' for word in words)),
    lambda words: lines(*(f"noun\t{word}" for word in words)),
    lambda words: lines("| n | word |", "|---|:-:|", *(f"| 1 | {word} |" for word in words)),
    lambda words: lines(*(f"{word},7" for word in words), f"total,{7 * len(words)}"),
    lambda words: lines("word,note", *(f"{word}," for word in words)),
]


@pytest.mark.parametrize("spell", FORMATS, ids=range(len(FORMATS)))
@settings(max_examples=25)
@given(st.sets(st.text("abcd", min_size=2, max_size=6), min_size=2, max_size=9).map(sorted))
def test_every_format_gives_the_same_words(spell, words):
    assert words_of(spell(words)) == words


def test_json_may_be_one_long_line():
    assert words_of(json.dumps(["cat", "dog"] * 60_000)) == ["cat", "dog"]


@pytest.mark.parametrize(
    ("content", "words", "notice"),
    [
        ("cat,12\ndog,3\ntotal,1564", "cat dog", "read as a total"),
        ("cat,12\ndog,3\ntotal,4", "cat dog total", "read as a word"),
        ("cat\ndog\nIraq", "cat dog iraq", "lower-cased 1 entry with capitals, such as 'Iraq'"),
        ("cat\nиди\nжди", "cat", "skipped most of the list: 2 entries"),
        ("cat\nиди\nжди", "cat", "see --alphabet for other letters"),
        ("cat\nété\nçà", "cat", "; --fold-accents would keep 2 of them."),
    ],
)
def test_notices(content, words, notice, caplog):
    assert words_of(content) == words.split()
    assert notice in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('["cat", "dog"', "not valid JSON"),
        ('{"easy": ["cat"], "hard": ["emu"]}', "several arrays"),
        ('[{"name": "cat"}]', 'one "word" field'),
        ("cat,chat\ndog,chien", "several words to a line"),
    ],
)
def test_ambiguous_lists_are_refused(content, message):
    with pytest.raises(InputError, match=message):
        words_of(content)


TABLE = [("seen twice", "2", "cats"), ("from class", "5", "jazz"), ("very rare", "1", "zebra")]


@pytest.mark.parametrize("order", [*permutations(range(3))])
@pytest.mark.parametrize("title", ["word", "Headword", "Wort", None])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_the_words_are_found_wherever_their_column_stands(order, title, delimiter):
    rows = [("note", "count", title)] * bool(title) + TABLE
    Path("w.csv").write_text("\n".join(delimiter.join(row[n] for n in order) for row in rows))
    assert list(load_words("w.csv")) == ["cats", "jazz", "zebra"]


def test_of_two_columns_of_words_a_header_must_choose():
    Path("w.csv").write_text("lemma,word\ncat,cats\nrun,runs")
    assert list(load_words("w.csv")) == ["cats", "runs"]
    Path("w.csv").write_text("english,n,german\ncat,1,katze\ndog,2,hund")
    with pytest.raises(InputError, match=r"columns 1 \('english'\) and 3 \('german'\)"):
        load_words("w.csv")


@pytest.mark.parametrize(
    ("alphabet", "text", "fold", "words", "notice"),
    [
        ("turkish", "ISIK\nİKİ\nılık", False, ["ılık", "ısık", "iki"], ""),
        ("german", "Maße\nmasse\nBär\nbar\ncafé", False, ["bar", "bär", "masse"], "merged 1 word"),
        ("german", "bär\nbar\ncafé", True, ["bar", "bär", "cafe"], "merged 0 words"),
        ("french", "côte\ncôté\ncote\nœuf", False, ["cote", "oeuf"], "merged 2 words"),
        ("swedish", "a\u030ar\når\nära\nzoo", False, ["zoo", "år", "ära"], ""),
        ("english", "résumé\nresume\nsoufflé", True, ["resume", "souffle"], "merged 1 word"),
        ("english", "żółć\nłąka\nkot", False, ["kot"], "--alphabet polish would keep"),
        ("english", "bär\nsüß\nhut\ntür", False, ["hut"], "--alphabet german would keep"),
    ],
)
def test_lists_as_they_come(caplog, alphabet, text, fold, words, notice):
    Path("w.txt").write_text(text, "utf-8")
    assert [*load_words("w.txt", alphabet=alphabet, fold_accents=fold)] == words
    assert notice in caplog.text


@pytest.mark.parametrize("alphabet", ["english", "dutch"])
def test_a_few_accents_call_for_folding_and_not_for_other_tiles(alphabet, caplog):
    Path("w.txt").write_text("kat\nhond\ncafé\nideeën\nruïne", "utf-8")
    load_words("w.txt", alphabet=alphabet)
    assert caplog.messages[0].endswith("; --fold-accents would keep 3 of them.")


def test_a_cached_list_is_rebuilt_when_it_is_stale_or_damaged(monkeypatch, caplog):
    monkeypatch.setattr("rowsolver.files.word_files.CACHED_FROM_BYTES", 0)

    def loaded():
        caplog.clear()
        return [*load_words("w.txt", alphabet="polish")], "skipped 1 entry" in caplog.text

    Path("w.txt").write_text("łan\nlas\nmak\nvat", "utf-8")
    first = loaded()
    with monkeypatch.context() as patch:
        patch.setattr("rowsolver.files.word_files.words_in", None)
        assert loaded() == first == (["las", "łan", "mak"], True)
    [cache] = Path(".cache").iterdir()
    assert sys.platform == "win32" or cache.stat().st_mode & 0o777 == 0o600
    cache.write_bytes(cache.read_bytes()[:-2] + b"a-")
    assert loaded() == first
    Path("w.txt").write_text("łan\nlis\nmak\nvat", "utf-8")
    assert loaded()[0][0] == "lis"


def test_a_cached_list_is_kept_apart_for_each_way_of_reading_it(monkeypatch):
    monkeypatch.setattr("rowsolver.files.word_files.CACHED_FROM_BYTES", 0)
    Path("w.txt").write_text("bär\ncat\ndog", "utf-8")
    for _ in range(2):
        assert [*load_words("w.txt")] == ["cat", "dog"]
        assert [*load_words("w.txt", fold_accents=True)] == ["bar", "cat", "dog"]
        assert [*load_words("w.txt", alphabet="german")] == ["bär", "cat", "dog"]


@pytest.mark.parametrize("changed", ["text.py", "tables.py", "limits.py", "chardet"])
def test_a_cached_list_is_stale_once_anything_that_read_it_has_changed(monkeypatch, changed):
    monkeypatch.setattr("rowsolver.files.word_files.CACHED_FROM_BYTES", 0)
    Path("w.txt").write_text("cat")
    load_words("w.txt")
    monkeypatch.setattr("rowsolver.files.word_files.words_in", lambda *_: ["anew"])
    assert [*load_words("w.txt")] == ["cat"]
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda file: read(file) + b"#" * (file.name == changed))
    if changed == "chardet":
        monkeypatch.setattr("importlib.metadata.version", lambda _: "99")
    assert [*load_words("w.txt")] == ["anew"]
