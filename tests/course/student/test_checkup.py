"""`rowsolver test`, on solvers whose faults are known."""

import random
import re
import sys
from pathlib import Path

import pytest

from rowsolver import load_words
from rowsolver.course.student import checkup
from rowsolver.running.driver import Reply
from tests.course.grading.test_hand_ins import notebook
from tests.course.solvers import BASE, CORRECT, FAULTY, READS_THE_FILE, SIGNED, VERDICTS
from tests.oracles import plain_score, unpruned_optimum
from tests.support import run

LONG_WORDS = ["counterrevolutionaries", "electroencephalographs", "quiz", "quota", "jazz", "equal"]
REPLAY = """
import json, sys
from scrabblerow import fill_words
score = lambda w: len(w) ** 2 + sum(int("1332142418513113a11114484a"[ord(c) - 97], 16) for c in w)
for pattern in {patterns}:
    fill = fill_words(pattern, words := globals().get("words", {words}), score, {minlen}, {maxlen})
print(fill)
"""
# The other faults show within the first 20 tiny lists.
LISTS_NEEDED = {
    "no long words": 70,
    "looks at only the three best of a length": 70,
    "no word with a doubled letter at its end": 70,
    "no word twice": 100,
    "thinks that q is worth one point": 100,
    "steps too far after a lone letter, late in the row": 130,
    "takes any word of nine letters or more, even a worse one": 200,
}
CAUSES = {
    "crashes on a short row": (
        r"IndexError at line 27 of scrabblerow.py: string index.* "
        r"That line is `best = \[.*`. Does it look past the end"
    ),
    "touches the next letter": r"the word '\w+' touches the given '.' at \d",
    "remembers by position": "only after an earlier row",
    "eats the list that it is given": "it changes the list `words`",
    "returns None when nothing fits": "It returned NoneType, not a .* Does it print",
}
GREEDY = """
def fill_words(pattern, words, scoring_f, minlen, maxlen):
    row = ""
    while len(row) < len(pattern):
        rest = pattern[len(row):] + "-"
        fits = [w for w in words if rest[len(w):len(w) + 1] == "-"
                and all(c in ("-", letter) for c, letter in zip(rest, w))]
        row += max(fits, key=scoring_f, default=rest[:rest.index("-")]) + "-"
    return row[:len(pattern)]
"""


@pytest.fixture(autouse=True)
def a_short_run(monkeypatch):
    words = sorted({*[*load_words("scowl-10")][::3], *LONG_WORDS})
    Path("list.txt").write_text("\n".join(words))
    monkeypatch.setenv("ROWSOLVER_WORDS", "list.txt")
    monkeypatch.setattr(checkup, "MOST_LISTS", 20)
    for budget in ("SEARCH_SECONDS", "SHRINK_SECONDS"):  # so that a busy machine finds the same
        monkeypatch.setattr(checkup, budget, 60)
    monkeypatch.setattr("rowsolver.limits.HAND_IN_SECONDS", 100)


@pytest.fixture
def checked(cli):
    def check(source, *flags, name="scrabblerow.py"):
        Path(name).write_text(source)
        result = cli("test", name, "--json", *flags)
        [record] = result.records
        assert result.status == (not record["passed"]) == bool(record["findings"])
        return record

    return check


def score_of(row, pattern, words):
    """None if it is illegal."""
    blocks = [block for block in row.split("-") if block[1:]]
    keeps = len(row) == len(pattern) and re.fullmatch(pattern.replace("-", "."), row)
    return sum(map(plain_score, blocks)) if keeps and set(blocks) <= set(words) else None


@pytest.mark.parametrize("name", FAULTY)
def test_each_fault_gets_a_small_fair_counterexample_that_replays(checked, monkeypatch, name):
    monkeypatch.setattr(checkup, "MOST_LISTS", LISTS_NEEDED.get(name, 20))
    monkeypatch.setattr("rowsolver.limits.HAND_IN_SECONDS", 10)  # A hang is then believed soon.
    record = checked(FAULTY[name], "--rounds", 10)
    findings = record["findings"]
    assert re.search(CAUSES.get(name, ""), findings[0]["cause"])
    assert record["accepted"] == ("None" not in name)
    for found in findings:
        words, pattern = found["words"], found["patterns"][-1]
        assert words == sorted(set(words)) and len(words) <= 5
        assert all(found["minlen"] <= len(word) <= found["maxlen"] for word in words)
        assert not re.search("(^|,)[a-z]|[a-z]{2}|-{6}", ",".join(found["patterns"]))
        assert set("".join(found["patterns"])) <= set("-" + "".join(words))
        assert len(found["patterns"]) == 1 + (name.startswith(("remembers", "eats")))
        best = unpruned_optimum(pattern, words, plain_score)
        assert score_of(found["best_fill"], pattern, words) == best
        if "never returned" in found["cause"]:
            assert re.search("s at line 2[78] of scrabblerow.py", found["cause"])
            assert pattern == "-"
            continue
        again = run(sys.executable, "-c", REPLAY.format(**found))
        if found["fill"] is None:
            assert "IndexError" in again.stderr or again.stdout == "None\n"
        else:
            assert again.stdout == found["fill"] + "\n"
            assert score_of(found["fill"], pattern, words) != best


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_solver_gets_no_finding(checked, monkeypatch, name):
    monkeypatch.setattr(checkup, "MOST_LISTS", 160)
    record = checked(CORRECT[name], "--rounds", 5)
    assert (record["findings"], record["rounds"], record["accepted"]) == ([], 5, True)
    assert record["remarks"] == [] and not any("changes" in note for note in record["notes"])
    assert record["total"] == record["optimum"] > 0 < record["projected_seconds"]
    assert record["lists"] == (0 if "file" in name else 160 + 32) and record["rows"] > 500


def test_a_faulty_solver_that_reads_the_file_is_shown_on_the_whole_list(checked):
    [found] = checked(FAULTY["never ends at the edge"] + READS_THE_FILE)["findings"]
    assert (found["words"], found["patterns"], found["fill"]) == (None, ["----"], "----")
    assert found["best_fill"] == "jazz"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (BASE + "\0", "^(?!.*None).*null bytes"),
        (BASE + "import psutil", "It needs 'psutil' at line 43 of scrabblerow.py"),
        (BASE + "import helper", "It needs 'helper' at line 43 "),
        (BASE + "open('list.txt')", "It needs 'list.txt' at line 43 "),
        (BASE + "open(HERE)", r"It opens \S+list.txt at line 43 .*only on this computer"),
        (BASE + "try: input()\nexcept EOFError: pass", r"It calls input\(\) at line 43 "),
        (BASE + "raise SystemExit", "It ended the whole program at line 43 "),
        (BASE + "def (", "SyntaxError.*line 43"),
        (BASE + "del student_id", r"There is no function student_id\(\)"),
        (BASE + "def author(): pass", r"author\(\) returns ''"),
        (BASE.replace('"001"', '"000000000"'), r"student_id\(\) returns '000000000'"),
        (BASE + "def fill_words(pattern): pass", "takes 1 positional argument but 5"),
        (SIGNED, "Nothing defines fill_words"),
    ],
)
def test_why_the_tester_would_not_accept_it(checked, monkeypatch, source, cause):
    monkeypatch.setattr(checkup, "MOST_LISTS", 5)
    Path("helper.py").touch()
    record = checked(source.replace("HERE", repr(str(Path("list.txt").resolve()))), "--rounds", 3)
    assert re.search(cause, record["findings"][0]["cause"])
    assert not record["accepted"]
    if "It needs" in cause:  # the rest is still tried
        assert (len(record["findings"]), record["rounds"]) == (1, 3)


def test_a_greedy_solver_is_accepted_and_its_lines_can_be_pasted(cli, checked):
    record = checked(SIGNED + GREEDY, "--rounds", 9, name="my work.py")
    [greedy] = cli("batch", "--rounds", 9, "--greedy", "--json").records
    assert (record["total"], record["optimum"]) == (greedy["greedy"], greedy["total"])
    out = cli("test", "my work.py", "--rounds", 9).out
    text = " ".join(out.split())
    assert "accept it? Yes." in text and "Every fill was legal" in text
    assert f"leaves {greedy['total'] - greedy['greedy']} points" in text
    pasted = run(sys.executable, "-S", "-E", "-c", out.partition("into Python:\n")[2])
    assert pasted.stdout == record["findings"][0]["fill"] + "\n"


def test_crashes_come_before_illegal_fills_and_those_before_lost_points(checked):
    rows = "{4: 'zzzz'}.get(len(pattern), pattern) + pattern[1] * 0"
    record = checked(f"{SIGNED}def fill_words(pattern, *_): return {rows}", "--rounds", 2)
    starts = ["IndexError at", "The fill is illegal", "The fill is illegal", "The fill is legal"]
    causes = [found["cause"] for found in record["findings"]]
    assert all(cause.startswith(start) for cause, start in zip(causes, starts, strict=True))


def test_a_slow_solver_is_told_where_the_time_goes(checked, monkeypatch):
    monkeypatch.setattr(checkup, "ROUNDS_SECONDS", 0.5)
    slow = """from time import process_time
solve, first = fill_words, [1]
def fill_words(pattern, words, *rest):
    end = process_time() + (words[99:] and first and first.pop() or 0)
    while process_time() < end: pass
    while words[99:] and process_time() < end + 0.3: pass
    return solve(pattern, words, *rest)
"""
    record = checked(BASE + slow, "--rounds", 400)
    [found] = record["findings"]
    assert "too slow" in found["cause"] and record["projected_seconds"] > 400 * 0.3
    assert record["set_up_seconds"] > 0.5
    assert next(iter(record["busy_lines"])) == "scrabblerow.py, line 48"


@pytest.mark.parametrize("name", VERDICTS)
def test_verdicts_that_are_true_for_the_course(cli, checked, monkeypatch, name):
    source, right = VERDICTS[name]
    if "slower" in name:  # The same at a tenth of the times, on this smaller list.
        source = source.replace("0.3 *", "0.03 *").replace("9999", "999")
        monkeypatch.setattr("rowsolver.limits.HAND_IN_SECONDS", 30)
        monkeypatch.setattr(checkup, "ROUNDS_SECONDS", 0.8)
    if "each short length" in name:
        Path("list.txt").write_text("\n".join(load_words("everyday")) + "\n" + "a" * 19)
    record = checked(source)
    causes = [found["cause"] for found in record["findings"]]
    assert record["passed"] == (right == "passed")
    if "pool" in name:
        assert "cannot be sent to another process" in causes[0] and record["total"] == 0
        assert cli("submit", "--output", "out", "--rounds", 2).status == 1
    elif "slower" in name:
        assert [cause[:15] for cause in causes] == ["It is too slow."]
        assert 30 < record["projected_seconds"] < 60 and record["rounds"] < 20
    elif right == "passed":
        [remark] = record["remarks"]
        assert (
            remark["cause"].startswith("KeyError") and "only on a tiny word list" in remark["cause"]
        )
        assert "No:" not in (out := cli("test").out) and "Remark:" in out.split("\n\n")[-1]
    else:
        assert any("the order of a set" in note for note in record["notes"])


@pytest.mark.parametrize(
    ("when", "why"),
    [
        ("pattern[0] != '-'", "a letter in its first cell"),
        ("'-' * 6 in pattern", "more than 5 blanks"),
    ],
)
def test_a_fault_on_a_pattern_that_the_tester_never_draws_is_a_remark(
    checked, monkeypatch, when, why
):
    monkeypatch.setattr(checkup, "MOST_LISTS", 50)
    record = checked(
        BASE.replace("    best = [(0", f"    if {when}: return ''\n    best = [(0"), "--rounds", 3
    )
    [remark] = record["remarks"]
    assert record["passed"] and why in remark["cause"] and remark["fill"] == ""
    assert eval(when, {"pattern": remark["patterns"][-1]}) and len(remark["patterns"][-1]) <= 6


def test_a_slow_solver_is_not_called_wrong(cli, monkeypatch):
    monkeypatch.setattr("rowsolver.limits.HAND_IN_SECONDS", 5)
    slow = "    while len(words) > 999: pass\n    best = [(0"
    Path("scrabblerow.py").write_text(BASE.replace("    best = [(0", slow))
    result = cli("test")
    right, fast = (result.out.split(question)[1].split()[0] for question in ("best?", "enough?"))
    assert (result.status, right, fast) == (1, "That", "No:")
    assert "too slow" in result.out and "never returned" not in result.out


def test_shrinking_keeps_to_one_kind_of_fault(checked):
    """Every shorter row shows another fault, which must not take the first one's place."""
    faults = "    if n < 9: return ''\n    if n >= 9 and 'e' in pattern: return 1 / 0\n"
    record = checked(BASE.replace("    best = [(0", faults + "    best = [(0"), "--rounds", 3)
    told = [(found["cause"][:17], len(found["patterns"][-1])) for found in record["findings"]]
    assert told == [("ZeroDivisionError", 9), ("The fill is illeg", 1)]


def test_a_notebook_names_its_cell(checked):
    cells = ["%matplotlib inline", FAULTY["crashes on a short row"]]
    record = checked(notebook(cells), "--rounds", 2, name="lab.ipynb")
    assert record["findings"][0]["cause"].startswith("IndexError at cell 2, line 27 of lab.ipynb")
    assert "That line is `best = " in record["findings"][0]["cause"]


def test_the_starter_is_legal_scores_nothing_and_replaces_nothing(cli):
    assert "--start" in cli("test").err
    assert cli("test", "--start").status == 0
    [record] = cli("test", "--json").records
    assert (record["total"], record["rounds"]) == (0, 50)
    assert [found["cause"][:17] for found in record["findings"]] == [
        *("author() returns ", "student_id() retu", "The fill is legal")
    ]
    Path("scrabblerow.py").write_text("mine")
    assert (cli("test", "--start").status, Path("scrabblerow.py").read_text()) == (2, "mine")


def projected(importing, *rows, rounds=50):
    return checkup.pace_of([Reply("", seconds) for seconds in (importing, *rows)], rounds, 300)


def test_set_up_counts_once_and_a_row_for_every_round():
    pace = projected(20, 45, 5, 5, 5)
    assert (pace.set_up_seconds, pace.row_seconds, pace.projected_seconds) == (60, 5, 310)
    assert pace.is_over and not projected(0, 5, 5, 5, 5).is_over
    assert projected(2, 3).projected_seconds == 2 + 50 * 3


def test_a_trend_goes_on_to_the_last_round():
    pace = projected(1, *(0.3 * n for n in range(1, 8)))
    assert pace.projected_seconds == pytest.approx(1 + sum(0.3 * n for n in range(1, 51)))
    assert "each takes 0.30 s longer than the one before" in str(pace)


def test_rows_that_merely_differ_are_no_trend():
    rng = random.Random(1)
    paces = [projected(0, *(rng.uniform(1, 5) for _ in range(7))) for _ in range(200)]
    assert sum(pace.is_over for pace in paces) <= 3
