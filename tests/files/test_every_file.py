"""Every kind of file, saved again in each encoding, with each separator and order of columns."""
# ruff: noqa: RUF001

import csv
import gzip
import io
import re
from itertools import permutations
from pathlib import Path

import pytest
from openpyxl import Workbook

from rowsolver import Alphabet, InputError, load_words
from rowsolver.batch import read_patterns
from rowsolver.board import SCRABBLE, read_position
from rowsolver.course.grading.decisions import Decisions
from rowsolver.course.grading.gradebook import Gradebook
from rowsolver.course.grading.roster import Roster
from rowsolver.files.alphabets import load_alphabet
from tests.support import CASES, ROWSOLVER, run

SAVED = CASES / "as_saved"
POLES = ["Żółty, Łukasz", "Gałązka, Michał", "Dąbrowska, Małgorzata", "Woźniak, Błażej"]
WESTERNERS = ["Côté, Hélène", "Lefèvre, Michèle", "Gonçalves, João", "Kjær, Søren"]
RUSSIANS = ["Иванов, Иван", "Петрова, Анна", "Смирнов, Олег", "Кузнецова, Мария"]
TURKS = ["Yılmaz, Şahin", "Doğan, Ayşe", "Yıldız, İbrahim", "Kılıç, Oğuz", "Aydın, Barış"]


def save(rows, encoding="utf-8", delimiter=","):
    """Write the rows as a spreadsheet would, and return the file's path."""
    if encoding == "xlsx":
        book = Workbook()
        for row in rows:
            book.active.append([int(cell) if str(cell).isdigit() else cell or None for cell in row])
        book.save("table.xlsx")
        return Path("table.xlsx")
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    Path("table.csv").write_bytes(text.getvalue().encode(encoding))
    return Path("table.csv")


def roster(names, encoding, titles=("Name", "Student ID", "Email")):
    rows = [(name, f"10{n}", f"s{n}@example.org") for n, name in enumerate(names)]

    def read(path):
        return [(entry.name, sorted(entry.school_ids)) for entry in Roster(path).entries]

    return encoding, [titles, *rows], read, [(name, ids) for name, *ids in rows]


def upload(path):
    students = Roster(path)
    return Gradebook(students, None).upload({students.entries[1]: 15}).splitlines()


def decisions(path):
    return [(each.submission, each.mark, each.note) for each in Decisions(path).typed]


def kept(path):
    file = read_patterns(path, alphabet="polish", keep=["who"])
    return [*file], [*file.kept]


KINDS = {
    "patterns": (
        "cp1250",
        [("n", "Pattern", "who"), ("1", "-ę--", POLES[0]), ("2", "ż---", POLES[1])],
        kept,
        (["-ę--", "ż---"], [[POLES[0]], [POLES[1]]]),
    ),
    "words": (
        "cp1254",
        [("kind", "Word", "count"), ("isim", "IŞIK", "5"), ("sıfat", "ılık", "2")],
        lambda path: [*load_words(path, alphabet="turkish")],
        ["ılık", "ışık"],
    ),
    "alphabet": (
        "cp1252",
        [("Letter", "Points", "Frequency"), ("Ä", "6", "1"), ("B", "3", "2"), ("?", "0", "2")],
        load_alphabet,
        Alphabet("äb", "ÄB", values=[6, 3], counts=[1, 2]),
    ),
    "Polish roster": roster(POLES, "cp1250"),
    "Russian roster": roster(RUSSIANS, "cp1251"),
    "Turkish roster": roster(TURKS, "cp1254"),
    "French roster": roster(WESTERNERS, "cp1252", ("Nom complet", "N° étudiant", "Courriel")),
    "gradebook": (
        "cp1250",
        [("Student", "ID", "Section", "Row (8)")]
        + [(name, str(n), "A", "") for n, name in enumerate(POLES, 1)],
        upload,
        ["Student,ID,Section,Row (8)", "Points Possible,,,20.00", '"Gałązka, Michał",2,A,15.00'],
    ),
    "decisions": (
        "cp1252",
        [
            ("submission", "mark", "note"),
            ("ann.py", "12,5", "Très bien; déjà vu"),
            ("b.py", "", ""),
        ],
        decisions,
        [("ann.py", 12.5, "Très bien; déjà vu")],
    ),
}
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("encoding", [*UNICODE, "its own", "xlsx"])
def test_a_table_gives_the_same_however_it_was_saved(kind, encoding, caplog):
    own, rows, read, right = KINDS[kind]
    for delimiter in "," if encoding == "xlsx" else ",;\t|":
        for order in permutations(range(len(rows[0]))):
            shuffled = [[row[n] for n in order] for row in rows]
            title = [["Autumn term"], []] * (order[0] % 2)
            caplog.clear()
            path = save(title + shuffled, encoding.replace("its own", own), delimiter)
            assert read(path) == right
            told = re.findall(
                r"table\.csv: it is not Unicode, so it was read as (\S+),", caplog.text
            )
            assert len(told) == (encoding == "its own")


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1250", "xlsx"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_grid_gives_the_same_however_it_was_saved(encoding, delimiter):
    rows = [[str(n), *[""] * 14, "."] for n in range(1, 16)]
    rows[7][8:12] = "ŻÓŁĆ"
    path = save([["", *"ABCDEFGHIJKLMNO"], *rows], encoding, delimiter)
    board, _ = read_position(path, SCRABBLE.with_alphabet("polish"))
    assert [*board.rows] == ["." * 15] * 7 + [".......ŻÓŁĆ...."] + ["." * 15] * 7


@pytest.mark.parametrize(
    "titles",
    [
        "Vorname;Nachname;Matrikelnummer",
        "Vorname;Name;Matr.-Nr.",
        "Prénom;NOM;Numéro d’étudiant",
        "Nombre;Apellido(s);Número de ID",
    ],
)
def test_a_rosters_titles_in_other_languages(titles):
    Path("r.csv").write_text(f"{titles}\nJo;Ng;7", "utf-8")
    [entry] = Roster(Path("r.csv")).entries
    assert (entry.name, entry.id) == ("Jo Ng", "7")


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (
            load_alphabet,
            "Letter,Worth,Count\nA,1,9",
            "titled 'value', .* has 'Letter', 'Worth' and",
        ),
        (load_alphabet, "Zeichen,Wert,Anzahl\nA,1,9", "titled 'letter', .* has 'Zeichen', 'Wert'"),
        (load_alphabet, "letter,count,tiles,value\nA,1,9,1", "one column titled 'count'"),
        (load_alphabet, "A,1,1\n" * 20_000, "past the limit of 100,000 bytes"),
        (Decisions, "who,mark\nann,3", "titled 'submission', but it has 'who' and 'mark'"),
    ],
    ids=range(5),
)
def test_columns_are_never_taken_by_their_place(read, text, message):
    Path("t.csv").write_text(text)
    with pytest.raises(InputError, match=rf"^t\.csv.*{message}"):
        read(Path("t.csv"))


def test_the_files_that_went_wrong(cli):
    assert load_alphabet(SAVED / "points_first.csv").values == (1, 3, 3)
    assert load_alphabet(SAVED / "bracket.quackle_alphabet") == Alphabet(
        "ал", "АЛ", values=[1, 1], counts=[9, 4], vowels="а"
    )
    assert Roster(SAVED / "roster_cp1250.csv").entries[0].name == "Żółty, Łukasz"
    german = [(each.name, each.id) for each in Roster(SAVED / "roster_german.csv").entries]
    assert german == [("Jörg Müller", "101"), ("Änne Weiß", "102"), ("Björn Schön", "103")]
    polish = "--alphabet", "polish", "--words", SAVED / "polish.txt", "--json"
    for fold in ([], ["--fold-accents"]):
        solved = cli("solve", "--input", SAVED / "patterns_cp1250.txt", *polish, *fold)
        assert [each["fill"] for each in solved.records] == ["ręka", "żółć"]
    board, _ = read_position(SAVED / "game_cp1250.gcg", SCRABBLE.with_alphabet("polish"))
    assert "".join(board.rows).replace(".", "") == "ŻÓŁĆĄKA"


def test_a_russian_list_in_capitals():
    letters = "".join(map(chr, range(0x430, 0x450)))
    russian = Alphabet(letters, letters.upper(), [1] * 32, [1] * 32)
    Path("w.txt").write_bytes("ДОМ\nКОТ\nМОРЕ\nХЛЕБ".encode("cp1251"))
    assert [*load_words("w.txt", alphabet=russian)] == ["дом", "кот", "море", "хлеб"]


def test_western_accents_in_patterns_are_folded():
    Path("p.txt").write_bytes("-è--\n".encode("cp1252"))
    assert [*read_patterns("p.txt", fold_accents=True)] == ["-e--"]


LONG = b"who,pattern\n" + b"Ann Smith,-a--\n" * 80_000


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("name", "encoding"), [("José", "cp1252"), ("José", "utf-8")])
def test_a_file_is_judged_by_all_its_bytes(pack, name, encoding):
    Path("p.csv").write_bytes(pack(LONG + f"{name},q---\n".encode(encoding)))
    file = read_patterns("p.csv", keep=["who"])
    assert (len([*file]), file.kept[-1]) == (80_001, [name])


def test_a_byte_that_does_not_fit_is_an_error(few_words):
    result = run(
        *ROWSOLVER, "batch", "--input", "-", "--keep", "who", "--output", "o.csv",
        input=LONG.decode() + "José,q---\n", encoding="cp1252",
    )  # fmt: skip
    assert result.returncode == 2 and not Path("o.csv").exists()
    assert "standard input is not all in one encoding: save it as UTF-8" in result.stderr
    Path("w.txt").write_bytes("łąka\nręka\n".encode("cp1250") + b"\x98")
    with pytest.raises(InputError, match=r"w\.txt is not .* save it as UTF-8"):
        load_words("w.txt", alphabet="polish")


def test_a_workbooks_cells_are_read_as_they_are_shown():
    book = Workbook()
    book.active.append(["submission", "penalty"])
    for name, value, form in (
        ("a", 0.1, "0%"),
        ("b", 10, '0"%"'),
        ("c", 2, "0.00"),
        ("d", None, "0"),
    ):
        book.active.append([name, value])
        book.active.cell(book.active.max_row, 2).number_format = form
    book.save("d.xlsx")
    assert [each.applied_to(10) for each in Decisions(Path("d.xlsx")).typed] == [9, 9, 8]
    book.active["B4"] = "=1+1"
    book.save("d.xlsx")
    with pytest.raises(InputError, match=r"d\.xlsx.* cell B4 has a formula with no saved value"):
        Decisions(Path("d.xlsx"))
