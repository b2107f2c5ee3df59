"""No certificate passes for more than brute force says is true."""

import ast
import copy
import json
import random
import shutil
import sys
from fractions import Fraction
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import Rules, SideRules, SolveOptions, Solver, verify
from rowsolver.proof import checker
from tests.oracles import (
    SCORES,
    Puzzle,
    plain_score,
    puzzles,
    scoring_of,
    side_rule_puzzles,
    side_rule_scores,
)
from tests.side_rules.support import HARD
from tests.support import CASES, FEW_WORDS, run


def through_json(certificate):
    return json.loads(json.dumps(certificate))


def certified(puzzle, values, side_rules, worst):
    """For the best fill or the worst: the true scores, the certificate, and its scoring."""
    scores, scoring = (
        side_rule_scores(puzzle, **side_rules, values=values),
        scoring_of(puzzle, values),
    )
    solver, rules = (
        Solver(puzzle.words, Rules(puzzle.minlen, puzzle.maxlen, scoring)),
        SideRules(**side_rules),
    )
    if not scores:
        return None
    fill = solver._engines.vocabulary.as_fill(
        puzzle.pattern, (min if worst else max)(scores, key=scores.get)
    )
    return scores, through_json(solver.certify(fill, rules)), scoring


@settings(max_examples=300)
@given(puzzles(), st.booleans())
def test_every_plain_row_gets_a_complete_certificate(puzzle, worst):
    if made := certified(puzzle, {}, {"no_repeats": False, "tiles": None}, worst):
        scores, certificate, scoring = made
        result = verify(certificate, puzzle.words, scoring)
        assert result.valid
        assert result.optimal == (scores[certificate["fill"]] == max(scores.values()))


@settings(max_examples=400)
@given(side_rule_puzzles(), st.booleans())
def test_under_side_rules_it_is_valid_and_true(case, worst):
    if made := certified(*case, worst):
        (puzzle, values, _), (scores, certificate, scoring) = case, made
        result = verify(certificate, puzzle.words, scoring)
        assert result.valid
        assert scores[certificate["fill"]] == max(scores.values())
        is_small = all(type(n) is int and abs(n) < 99 for n in puzzle.scores.values())
        assert result.optimal or not is_small or min(values.values()) < 0


SYMBOLS = st.sampled_from("-abz")
PRICES = st.integers(-2, 9)
MADE_UP = st.fixed_dictionaries(
    {},
    optional={
        "letters": st.dictionaries(SYMBOLS, PRICES),
        "words": st.dictionaries(st.text("abz", max_size=2), PRICES, max_size=2),
        "cell": st.integers(-1, 10),
        "holds": SYMBOLS,
    },
)


@settings(max_examples=500)
@given(
    side_rule_puzzles(SCORES[:3]), st.lists(MADE_UP, max_size=3), st.integers(0, 2), st.booleans()
)
def test_a_bound_below_the_optimum_never_passes(case, cases, unit, is_made_up):
    if made := certified(*case, False):
        scores, certificate, scoring = made
        for row, score in scores.items():
            if score < max(scores.values()):
                lower = float(max(scores.values()) - Fraction(1, 8))
                claim = {"fill": row, "score": float(score), "bound": lower}
                evidence = {"cases": cases, "unit": unit} if is_made_up else {}
                assert not verify(certificate | claim | evidence, case[0].words, scoring).valid
                break


def mutants(value):
    """The value with one part changed, left out or doubled."""
    yield from (None, True, -1, 0, 1.5, float("nan"), float("inf"), "", "a", "-", [], {})
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        yield from (value - 1, value + 1, -value, 2 * value, value // 2, str(value))
    elif isinstance(value, str):
        yield from ("own", "letters", value + "?", value + "z", [*value])
        for n in range(min(len(value), 12)):
            yield from (value[:n] + new + value[n + 1 :] for new in ("", "-", "a", "z"))
    elif isinstance(value, list | dict):
        yield ["zz", *value] if isinstance(value, list) else value | {"zz": 1 << 28}
        for key in range(len(value)) if isinstance(value, list) else value:
            for new in ["cut", *mutants(value[key])]:
                changed = copy.copy(value)
                changed[key] = new
                if new == "cut":
                    del changed[key]
                yield changed


def test_no_mutant_of_any_field_passes_for_more_than_is_true():
    rng, solver = random.Random(0), None
    while True:  # a row that takes a tree
        words = sorted({"".join(rng.choices("abz", k=rng.randint(2, 4))) for _ in range(14)})
        solver, rules = Solver(words, Rules(2, 4)), SideRules(True, "aabzz?")
        certificate = through_json(solver.certify(solver.solve("--a---b-", rules), rules))
        if len(certificate["cases"]) > 1:
            break
    passed, truths = [], {}
    for mutant in mutants(certificate):
        if (result := verify(mutant, words)).valid:
            told = mutant["rules"]
            score = {"course": plain_score, "letters": lambda w: plain_score(w) - len(w) ** 2}
            kept = {w: score[told["scoring"]](w) for w in words if w not in [*told["banned"]]}
            puzzle = Puzzle(mutant["pattern"], [*kept], kept, told["minlen"], told["maxlen"])
            if (key := json.dumps([mutant["pattern"], told])) not in truths:
                truths[key] = side_rule_scores(puzzle, told["no_repeats"], told["tiles"])
            assert result.score == truths[key][mutant["fill"]]
            assert result.bound >= max(truths[key].values())
        passed.append(result.valid)
    assert 0 < sum(passed) < len(passed) / 2


def test_a_hard_row_in_full_and_at_a_time_limit(course_words):
    solver, rules, case = Solver(course_words), SideRules(tiles="scrabble"), HARD[5]
    fill = solver._engines.vocabulary.as_fill(case["pattern"], case["fill"])
    assert verify(solver.certify(fill, rules), course_words).optimal
    partial = solver.certify(fill, rules, SolveOptions(time_limit=1e-9))
    assert len(partial["cases"]) == 1 and partial["score"] == case["at_most"] < partial["bound"]


def test_the_commands(cli, few_words):
    flags = ["--tiles", "jzzquicts", "--ban", "tacit", "--certificate", "c.json"]
    assert cli("solve", "-a-------", *flags).status == 0
    result = cli("verify", "c.json")
    assert (result.status, result.out.splitlines()[1:]) == (
        0,
        [
            "Rules    4 to 30 letters, course scoring, only the tiles 'cijqstuzz'; banned: tacit",
            "Pattern  -a-------",
            "Fill     cats-quiz",
            "Valid: the fill scores 60, and is optimal.",
        ],
    )
    text = Path("c.json").read_text()
    Path("weak.json").write_text(text.replace('"bound": 60', '"bound": 61'), "utf-16")
    Path("cut.json").write_text(text[:-20])
    for typed, valid, bound, reason in (
        ("weak.json", True, 61, ""),
        ("cut.json", False, None, "cut off"),
        ("c.json --words everyday", False, None, "wrong word list"),
        ("c.json --scoring squares", False, None, "for the course scoring"),
    ):
        result = cli("verify", *typed.split(), "--json")
        [told] = result.records
        assert (result.status, told["valid"], told["optimal"], told["bound"]) == (
            1,
            valid,
            False,
            bound,
        )
        assert reason in (told["reason"] or "")
    assert "NOT a proof that the fill is optimal" in cli("verify", "weak.json").out


def test_a_scoring_of_ones_own_is_run_only_when_it_is_passed(cli, few_words):
    Path("mine.py").write_text("def tenth(word):\n    return len(word) / 10")
    cli("solve", "-a------", "--scoring", "mine.py:tenth", "--certificate", "c.json")
    assert "mine" not in Path("c.json").read_text()
    assert "scoring of its own" in cli("verify", "c.json").out
    assert cli("verify", "c.json", "--scoring", "mine.py:tenth").status == 0


def test_the_checker_runs_alone(cli, few_words, any_python):
    cli("solve", "---------", "--no-repeats", "--certificate", "c.json")
    shutil.copy(checker.__file__, "checker.py")
    Path("crlf.txt").write_bytes("\r\n".join(FEW_WORDS).upper().encode("utf-8-sig"))
    result = run(any_python, "-I", "-S", "checker.py", "c.json", "crlf.txt")
    assert "scores 83, and no fill scores above 83.\n" in result.stdout and not result.returncode
    Path("crlf.txt").write_text("jazz")
    result = run(any_python, "-I", "-S", "checker.py", "c.json", "crlf.txt")
    assert (result.returncode, "wrong word list" in result.stderr) == (1, True)
    nodes = list(ast.walk(ast.parse(Path("checker.py").read_text("utf-8"))))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert modules <= sys.stdlib_module_names


def test_certificates_of_the_last_release_are_still_proofs(everyday):
    lines = (CASES / "released/certificates.jsonl").read_text().splitlines()
    assert [verify(json.loads(line), everyday).optimal for line in lines] == [True] * 4
