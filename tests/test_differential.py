"""Every way to fill a row, against the naive answers of oracles.py, in any alphabet.

The cases are seeded, and made to reach the corners. An alphabet has 1 to 64 letters in any order,
and its last letters are the commonest. Many words share a stem, so that one key has a long posting
list. Rows have the course's length or more, and many have letters side by side.

With the JIT off, the same tests run on fewer rows as plain Python, where a stray read raises.
"""

import random
from fractions import Fraction
from functools import cache, cached_property
from itertools import count
from string import ascii_lowercase

import numba
import pytest

from rowsolver import Alphabet, NoLegalFill, Rules, SideRules, SolveOptions, Solver, verify
from rowsolver.alphabet import ENGLISH
from rowsolver.batch import Batch
from rowsolver.cpsat.models import every_offer
from rowsolver.dp import table_search
from rowsolver.dp.plain import Recurrence, Shelves, top_rows
from rowsolver.engines import Engines
from rowsolver.machine import thresholds
from rowsolver.rows import Rows
from tests.oracles import course_patterns, naive_best, naive_optimum_under_rules
from tests.support import COURSE_LETTER_COUNTS

IS_PLAIN = numba.config.DISABLE_JIT
LETTERS = "".join(map(chr, [*range(0x430, 0x450), *range(0x561, 0x581)]))
SIZES = [1, 2, 5, 26, 29, 30, 31, 32, 33, 64]
SCORINGS = ["course", "any", "positive", "quarters", "huge"]


def alphabet_of(letters, values):
    return Alphabet(letters, letters.upper(), values, [1] * len(letters))


class Case:
    """A word list with its rules. `scores` has the words that may be played, worked out here."""

    def __init__(self, size, scoring, words, longest, seed=0):
        self.rng = rng = random.Random(f"{size} {scoring} {seed}")
        self.letters = letters = "".join(rng.sample(LETTERS, size))
        self.weights = [1] * size
        self.weights[-4:] = [size // 2 + 1, size // 2 + 1, size, size][-size:]
        self.values = {letter: rng.randint(0, 4) for letter in letters}
        self.stem = self.text(3)
        listed = {self.text(rng.randint(1, longest)) for _ in range(words // 3)}
        listed |= {self.text(rng.randint(1, 6)) for _ in range(words // 3)}
        listed |= {self.stem + self.text(rng.randint(0, min(9, longest - 3))) for _ in range(words)}
        self.words = sorted(listed)
        minlen, maxlen = rng.choice([1, 2, 2, 4]), longest - rng.choice([0, 0, 2])
        banned = rng.sample(self.words, rng.choice([0, 3]))
        self.scores = {
            word: self.score(scoring, word)
            for word in self.words
            if minlen <= len(word) <= maxlen and word not in banned
        }

        def own(word):
            return self.scores[word]

        own.letter_values = self.values
        alphabet = alphabet_of(letters, [*self.values.values()])
        self.rules = Rules(
            minlen, maxlen, scoring if scoring == "course" else own, banned, alphabet
        )

    def text(self, length):
        return "".join(self.rng.choices(self.letters, self.weights, k=length))

    def score(self, scoring, word):
        rng, length = self.rng, len(word)
        return {
            "course": length**2 + sum(self.values[letter] for letter in word),
            "any": rng.randint(-2, 3) * length if length > 1 else 1,
            "positive": rng.randint(1, 3) * length,
            "quarters": Fraction(rng.randint(-4, 12) * length, 4),
            "huge": rng.randint(-1, 3) * 10**30 + rng.randint(0, 2),
        }[scoring]

    def row(self, cells):
        """Pieces of words with their letters partly hidden, a few lone letters, and the stem."""
        rng, row, shown = self.rng, "", self.rng.choice([0.1, 0.3, 0.3, 0.6])
        while len(row) < cells:
            word = rng.choice([*self.scores] or self.words)
            hidden = "".join(letter if rng.random() < shown else "-" for letter in word)
            with_stem = word[:3] + hidden[3:] if word.startswith(self.stem) else hidden
            row += rng.choice([hidden, hidden, with_stem, with_stem, self.text(1), ""]) + "-"
        return row[:cells]

    @cached_property
    def rows(self):
        lengths = [40, 40, 7] if IS_PLAIN else [1, 2, 7, 33, 34, 130, *[40] * 14]
        rows = [self.row(cells) for cells in lengths]
        near_misses = [
            f"{self.stem}{'-' * gap}{self.letters[-n:][0]}-----"
            for gap in range(7)
            for n in (1, 2, 3)
        ]
        return [*rows, "-" * 40, self.text(40), *near_misses[:: 4 if IS_PLAIN else 1]]

    @cache  # noqa: B019
    def answers(self, greedy):
        best = (naive_best(row, self.scores, self.letters, greedy=greedy) for row in self.rows)
        return [fills and fills[0] for fills in best]


@cache
def case_of(size, scoring):
    longest = 31 if size <= 32 else 100 if scoring == "course" else 40
    return Case(size, scoring, 60 if IS_PLAIN else 500, longest)


def outcome(solve, *arguments, **options):
    try:
        fill = solve(*arguments, **options)
    except NoLegalFill:
        return None
    return fill.score, fill.row


def outcomes(fills):
    rows = zip(fills.scores.tolist(), fills.rows.texts(), fills.is_filled, strict=True)
    return [(score, row) if is_filled else None for score, row, is_filled in rows]


@pytest.mark.kernels
@pytest.mark.parametrize("scoring", SCORINGS)
@pytest.mark.parametrize("size", SIZES)
def test_plain_python_the_index_greedy_and_top(size, scoring):
    case = case_of(size, scoring)
    solver, dp = Solver(case.words, case.rules), Engines(case.words, case.rules).dp

    def in_python(row, greedy, finder):
        return dp.vocabulary.as_fill(row, Recurrence(row, dp.vocabulary, finder, greedy).row())

    for engine, greedy in (("dp", False), ("greedy", True)):
        right = case.answers(greedy)
        assert [outcome(solver.solve, row, engine=engine) for row in case.rows] == right
        for finder in (dp.compile().index, shelves := Shelves(dp.vocabulary)):
            assert [outcome(in_python, row, greedy, finder) for row in case.rows] == right
    both = dp.solve_all(Rows.of(case.rows, case.rules.alphabet), with_greedy=True)
    assert [*map(outcomes, both)] == [case.answers(False), case.answers(True)]

    fillable = [row for row, best in zip(case.rows, case.answers(False), strict=True) if best]
    assert [(f.score, f.row) for f in solver.solve_many(fillable)] == [
        *filter(None, case.answers(False))
    ]
    for row in fillable[1::9]:
        top = [(fill.score, fill.row) for fill in solver.top(row, 12)]
        assert top == naive_best(row, case.scores, case.letters, 12)
        plainly = top_rows(Recurrence(row, dp.vocabulary, shelves), 12)
        assert [fill for fill, _ in plainly] == [fill for _, fill in top]


@pytest.mark.kernels
@pytest.mark.parametrize("shapes", [0, 1] if IS_PLAIN else [0, 3, 40])
@pytest.mark.parametrize("scoring", SCORINGS[:3])
@pytest.mark.parametrize("size", [2, 5, 32] if IS_PLAIN else SIZES[:-2])
def test_the_table_with_any_share_of_its_shapes(monkeypatch, size, scoring, shapes):
    case = case_of(size, scoring)
    bytes_for_one = (32 * size**3 + 9 * len(case.words)) / max(1, (size / 26) ** 2)
    monkeypatch.setattr(thresholds, "LOOKUP_BYTES", (shapes + 0.01) * bytes_for_one)
    monkeypatch.setattr(thresholds, "LOOKUP_WORD_BYTES", 0)
    if IS_PLAIN:  # Only here can the buffer be made small enough for so few words to fill it.
        monkeypatch.setattr(table_search, "HITS", 32)
    dp, rows = Engines(case.words, case.rules).dp, Rows.of(case.rows, case.rules.alphabet)
    dp.expect(1e12, rows)
    assert (
        dp.compiled.table.arrays.shapes.any(),
        dp.compiled.table.arrays.shapes[0, 1, 2] > 0,
    ) == (shapes > 0,) * 2
    assert [*map(outcomes, dp.solve_all(rows, True))] == [case.answers(False), case.answers(True)]
    assert [outcome(dp.solve, row) for row in case.rows] == case.answers(False)


@pytest.mark.kernels
@pytest.mark.parametrize("late", "wyzźż")
def test_polish_letters_and_the_padding_of_a_long_posting_list(monkeypatch, late):
    """Its 32nd letter, ż, once had the code that stands for nothing."""
    if IS_PLAIN and late != "ż":
        pytest.skip("one is enough in plain Python")
    rules, rng = Rules(alphabet="polish"), random.Random(1)
    words = {"nie" + "".join(rng.choices("abkwyzźż", k=rng.choice([4, 4, 6]))) for _ in range(340)}
    scores = {w: len(w) ** 2 + sum(map(rules.alphabet.value_of.get, w)) for w in words}
    rows = [f"nie{late}ab------", f"nie{late}--------", f"nie-{late}-{late}-----", f"nie{late}"]
    dp, patterns = Engines(words, rules).dp, Rows.of(rows, rules.alphabet)
    monkeypatch.setattr(thresholds, "LOOKUP_BYTES", 800_000)
    dp.expect(1e12, patterns)
    right = [(naive_best(row, scores, rules.alphabet.letters) or [None])[0] for row in rows]
    assert len(words) > 255 and dp.compiled.table.arrays.shapes[0, 1, 2]
    assert outcomes(dp.solve_all(patterns, False)[0]) == right


@pytest.mark.oldest
@pytest.mark.parametrize("model", ["spans", "letters"])
@pytest.mark.parametrize("size", SIZES)
def test_both_models_of_cp_sat(size, model):
    scorings, cells = (SCORINGS, 40) if model == "spans" else (SCORINGS[:2], 20)
    for case in (Case(size, scoring, 24, 12) for scoring in scorings):
        solver, options = Solver(case.words, case.rules), SolveOptions(model=model)
        for row in (case.row(cells), case.row(cells), case.text(2) + "-" * 9):
            right, found = (
                naive_best(row, case.scores, case.letters),
                outcome(solver.solve, row, options=options),
            )
            assert (found and found[0]) == (right and right[0][0])


def without_prices(search, _):
    search.problem.limit(search.best_of(every_offer(search.problem)))


SEARCHES = {
    "dp": ("dp", None, {}),
    "branching alone": (
        "dp",
        None,
        {
            "side_rules.branching.search_beam": lambda *_: None,
            "machine.thresholds.BLANK_ROW_CELLS": 0,
        },
    ),
    "small cores": (
        "dp",
        None,
        {"side_rules.branching._ROOT_WORDS": -70, "side_rules.branching._CASE_WORDS": -20},
    ),
    "priced": ("cpsat", None, {"cpsat.search.FIRST_WORDS": 1}),
    "whole model": ("cpsat", None, {"cpsat.search.solve_by_pricing": without_prices}),
    "letters": ("cpsat", "letters", {}),
    "both at once": (None, None, {"machine.thresholds.DP_ALONE_SECONDS": 0}),
}


@cache
def rows_under_rules(size, cells):
    """Cases with a row, its side rules and its optimum. Half of the rows are all blanks."""
    found = []
    for seed, scoring in enumerate(["course", "any", "positive"][: 1 if IS_PLAIN else 3]):
        case = Case(size, scoring, 14, 8, seed)
        for no_repeats, has_tiles in ((True, False), (False, True), (True, True)):
            for row in (case.row(cells), "-" * (cells * 3 // 5 if has_tiles else cells // 3)):
                tiles = case.text(case.rng.randint(8, 16)) + "?" * case.rng.randint(0, 2)
                rules = no_repeats, tiles if has_tiles else None
                optimum = naive_optimum_under_rules(row, case.scores, case.values, *rules)
                found.append((case, row, SideRules(*rules), optimum))
    return found


@pytest.mark.kernels
@pytest.mark.parametrize("search", ["dp"] if IS_PLAIN else SEARCHES)
@pytest.mark.parametrize("size", [2, 33, 64] if IS_PLAIN else [1, 3, 26, 32, 33, 64])
def test_each_search_under_side_rules(monkeypatch, size, search):
    engine, model, patches = SEARCHES[search]
    for name, value in patches.items():
        monkeypatch.setattr(f"rowsolver.{name}", value)
    # Two of the searches take time that grows exponentially, so their rows are shorter.
    cells = 16 if search in ("letters", "branching alone") else 30 if IS_PLAIN else 40
    for case, row, side_rules, optimum in rows_under_rules(size, cells):
        solver = Solver(case.words, case.rules)
        if optimum is None:
            with pytest.raises(NoLegalFill):
                solver.solve(row, side_rules, SolveOptions(engine, model))
        else:
            fill = solver.solve(row, side_rules, SolveOptions(engine, model))
            assert (fill.score, fill.optimal) == (optimum, True)


@pytest.mark.parametrize("letters", [LETTERS[25::-1], "aäbcdefghijklmnoöpqrstuüvw"])
def test_rows_respelt_in_another_alphabet_have_the_same_fills_and_proofs(everyday, letters):
    respelt, back = str.maketrans(ascii_lowercase, letters), str.maketrans(letters, ascii_lowercase)
    words = [word.translate(respelt) for word in everyday]
    alphabet = Alphabet(letters, letters.upper(), ENGLISH.values, ENGLISH.counts)
    english, other = Solver(everyday), Solver(words, Rules(alphabet=alphabet))
    splits = 0
    for row, no_repeats in zip(
        course_patterns(7, COURSE_LETTER_COUNTS, 190, 4), count(), strict=False
    ):
        rules, options = (
            SideRules(no_repeats % 2 == 1, "scrabble"),
            SolveOptions("dp", time_limit=60),
        )
        own, fill = (
            english.solve(row, rules, options),
            other.solve(row.translate(respelt), rules, options),
        )
        assert (fill.row.translate(back), fill.score, fill.optimal) == (own.row, own.score, True)
        proof = other.certify(fill, rules)
        assert verify(proof, words).optimal
        cases = english.certify(own, rules)["cases"]
        assert [translated(case, back) for case in proof["cases"]] == cases
        splits += sum(case.get("holds", "-") != "-" for case in cases)
    assert splits, "no proof had to branch on a letter"


def translated(case, table):
    own = {
        name: {k.translate(table): n for k, n in case[name].items()}
        for name in {"letters", "words"} & {*case}
    }
    return case | own | ({"holds": case["holds"].translate(table)} if "holds" in case else {})


@pytest.mark.parametrize("scoring", ["quarters", "huge"])
def test_a_batch_warms_up_in_its_own_alphabet(scoring):
    case = case_of(29, scoring)
    records = Batch(case.words, case.rules, greedy=True).patterns(case.rows).records()
    assert [r.fill and (r.score, r.fill) for r in records] == case.answers(False)
