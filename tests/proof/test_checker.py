"""The checker alone, on certificates that no solver wrote.

`python -m tests.proof.test_checker 100000` fuzzes it for longer, and prints the counts.
"""

import hashlib
import json
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rowsolver.proof import checker
from tests.oracles import VALUES, Puzzle, all_fills, side_rule_scores
from tests.support import CASES

TWO = ["cats", "quiz"]
FORMULAS = {"course": (1, 1), "squares": (1, 0), "letters": (0, 1)}
SPLIT = {"cell": 1, "holds": "c"}
counts = Counter()


def certificate(words=TWO, pattern="-" * 9, fill="quiz-cats", score=60, **changes):
    rules = {"minlen": 4, "maxlen": 30, "scoring": "course", "banned": []}
    rules |= {"no_repeats": False, "tiles": "aciiqqstuuz"}
    sha256 = hashlib.sha256("\n".join(sorted(words)).encode()).hexdigest()
    proof = {"version": 1, "pattern": pattern, "fill": fill, "score": score, "bound": score}
    proof |= {"rules": rules | {key: changes.pop(key) for key in rules if key in changes}}
    proof |= {"words": {"name": "two.txt", "sha256": sha256}}
    return proof | {"unit": 1, "cases": [{"letters": {"z": 16}}]} | changes


def refusal(proof, words=TWO, own=None):
    """None if it is accepted. Any other exception is a crash."""
    try:
        checker.check(checker.parse(json.dumps(proof)), words, own)
    except ValueError as error:
        return str(error)


def puzzle_of(proof, words):
    rules = proof["rules"]
    square, value = FORMULAS[rules["scoring"]]
    kept = [word for word in words if word not in rules["banned"]]
    scores = {w: square * len(w) ** 2 + value * sum(VALUES[a] for a in w) for w in kept}
    lost = {letter: value * points for letter, points in VALUES.items()}
    return Puzzle(proof["pattern"], kept, scores, rules["minlen"], rules["maxlen"]), lost


def true_scores(proof, words):
    (puzzle, lost), rules = puzzle_of(proof, words), proof["rules"]
    return side_rule_scores(puzzle, rules["no_repeats"], rules["tiles"], lost)


@st.composite
def claims(draw):
    """A legal fill with its true score, and prices that may or may not show much."""
    words = draw(st.lists(st.text("abz", min_size=1, max_size=3), unique=True, max_size=7))
    pattern = "".join(draw(st.lists(st.sampled_from("-----abz"), min_size=1, max_size=5)))
    proof = certificate(
        words,
        pattern,
        minlen=(minlen := draw(st.integers(1, 2))),
        maxlen=draw(st.integers(minlen, 3)),
        scoring=draw(st.sampled_from([*FORMULAS])),
        banned=sorted(words[: draw(st.integers(0, 1))]),
        no_repeats=draw(st.booleans()),
        tiles=draw(
            st.none() | st.lists(st.sampled_from("?abz"), max_size=4).map(sorted).map("".join)
        ),
        unit=draw(st.integers(1, 3)),
    )
    scores = true_scores(proof, words) or {pattern: 0}
    fill = draw(st.sampled_from(sorted(scores)))
    prices = st.integers(0, 40)
    kept = sorted(puzzle_of(proof, words)[0].kept) * proof["rules"]["no_repeats"]
    case = {"words": {word: draw(prices) for word in kept[:3]}}
    if proof["rules"]["tiles"] is not None:
        case["letters"] = draw(st.dictionaries(st.sampled_from("abz"), prices))
    score = int(scores[fill])
    return proof | {"fill": fill, "score": score, "bound": score, "cases": [case]}, words


def lagrangian_bound(proof, words):
    """By trying every fill whose words could each be had alone."""
    (puzzle, lost), [case], unit = puzzle_of(proof, words), proof["cases"], proof["unit"]
    letters, prices = Counter(case.get("letters", {})), Counter(case["words"])
    blanks, tiles = puzzle.pattern.count("-"), proof["rules"]["tiles"]
    held = Counter({a: min(n, blanks) for a, n in Counter(tiles or "").items()})
    supply = sum(held[a] * letters[a] for a in "abz") + prices.total()
    supply += held["?"] * max(0, *(letters[a] - unit * lost[a] for a in "abz"))
    values = []
    for score, row in all_fills(puzzle):
        placed = "".join(
            "-" if new == "-" else new * (old == "-")
            for old, new in zip(puzzle.pattern, row, strict=True)
        )
        if tiles is None or all(
            (Counter(p) - held).total() <= held["?"] for p in placed.split("-")
        ):
            cost = sum(letters[a] for a in placed) + sum(prices[word] for word in row.split("-"))
            values.append((unit * score - cost + supply) // unit)
    return max(values, default=None)


@settings(max_examples=250)
@given(claims())
def test_prices_show_exactly_their_bound(claim):
    proof, words = claim
    if true_scores(proof, words):
        bound = int(lagrangian_bound(proof, words))
        assert refusal(proof | {"bound": bound}, words) is None
        assert refusal(proof | {"bound": bound - 1}, words)


KEYS = st.sampled_from(["a", "ab", "cell", "holds", "letters", "words"])
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 40) | st.floats() | st.text("-abzAZ?_ ", max_size=5)
    | st.sampled_from(["scrabble", "own", "letters", 10**400]),
    lambda inner: st.lists(inner, max_size=2)
    | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=4,
)  # fmt: skip
SPLITS = st.fixed_dictionaries({"cell": st.integers(0, 7), "holds": st.sampled_from("-abz")})


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


def fuzz(claim, data):
    proof, words = claim
    proof["bound"] += data.draw(st.integers(0, 25))
    for split in data.draw(st.lists(SPLITS, max_size=2)):
        proof["cases"] = [
            split,
            *proof["cases"],
            data.draw(st.sampled_from([{}, proof["cases"][-1]])),
        ]
    proof = json.loads(json.dumps(proof))
    for _ in range(data.draw(st.integers(0, 2))):
        holder, key = data.draw(st.sampled_from([*places_in(proof)]))
        holder[key] = data.draw(JUNK | st.sampled_from([holder[key]] * 2 + [proof["pattern"]]))
        proof = json.loads(json.dumps(proof))
    counts["refused" if (reason := refusal(proof, words)) else "accepted"] += 1
    if not reason:
        scores = true_scores(proof, words)
        assert proof["score"] == scores[proof["fill"]] and proof["bound"] >= max(scores.values())


test_whatever_it_accepts_is_true_and_it_never_crashes = settings(max_examples=300)(
    given(claims(), st.data())(fuzz)
)

SPLIT = {"cell": 1, "holds": "q"}
PRICED = {"letters": {"z": 16}}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, None),
        ({"cases": [SPLIT | {"cell": 10, "holds": "-"}, PRICED, {}]}, None),
        ({"cases": [SPLIT, PRICED, {}]}, None),
        ({"cases": [SPLIT, {}, PRICED]}, "case 2 does not show the bound"),
        ({"cases": [SPLIT | {"cell": 9, "holds": "z"}, PRICED, {}]}, None),
        ({"cases": [SPLIT | {"holds": "c"}, {}, {}]}, "case 3 does not show the bound"),
        ({"cases": [SPLIT, PRICED]}, "some cases are missing"),
        ({"cases": [PRICED, {}]}, "case 2 is one too many"),
        ({"cases": [{"cell": 1}]}, "case 1 needs a cell"),
        ({"cases": [{"holds": "a"}]}, "case 1 needs a cell"),
        ({"cases": [SPLIT | {"cell": 11}]}, "case 1 needs a cell"),
        ({"cases": [SPLIT | {"cell": 0}]}, "case 1 needs a cell"),
        ({"cases": [SPLIT | {"holds": "qu"}]}, "case 1 needs a cell"),
        ({"cases": [{"letters": {"z": -1}}]}, "case 1 needs whole prices from 0 up, for letters"),
        ({"cases": [{"letters": {"zz": 1}}]}, "for letters"),
        ({"cases": [{"letters": []}]}, "for letters"),
        ({"cases": [{"words": {"Quiz": 1}}]}, "for words"),
        ({"cases": [{"price": 1}]}, "case 1 has the unknown key 'price'"),
        ({"cases": [1]}, "case 1 must be a table"),
        ({"cases": {}}, "must be a list"),
        (
            {"cases": [{"words": {"quiz": 16}}], "tiles": None},
            "only a word that cannot be repeated",
        ),
        ({"cases": [{"words": {"quiz": 16}}], "tiles": None, "no_repeats": True}, None),
        ({"cases": [{"words": {"quit": 16}}], "no_repeats": True}, "only a word that cannot be"),
        *(({"tiles": tiles}, "tiles must be") for tiles in ("scrabble", "IQUZ", "iqu_", ["a"], 0)),
        *(
            ({"banned": ban}, "bans must")
            for ban in (["QUIZ"], ["quiz "], "quiz", ["b", "a"], [""], [1])
        ),
        *(({"minlen": n}, "minlen and maxlen") for n in (4.0, True, 0, 31, "4")),
        ({"maxlen": 4.5}, "minlen and maxlen"),
        ({"no_repeats": 0}, "true or false"),
        ({"scoring": "Course"}, "the scoring must be one of course, squares, letters, own"),
        ({"scoring": "own"}, "a scoring of its own"),
        *(({"version": n}, "format version") for n in (0, 3, True, "1")),
        ({"comment": ""}, "it has the unknown key 'comment'"),
        ({"rules": {}}, "`rules` lacks 'minlen'"),
        ({"unit": 0}, "the unit must"),
        ({"score": 60.0}, "no number of this scoring"),
        ({"bound": 59}, "the bound is below the score"),
        ({"score": 61}, "the fill scores 60, not 61"),
        ({"pattern": "........."}, "only small letters"),
        ({"fill": "QUIZ-CATS"}, "only small letters"),
        ({"pattern": "c--------"}, "does not fit the pattern"),
        ({"fill": "quiz"}, "does not fit the pattern"),
        ({"fill": "quiz-c---"}, "the fill has 'c', no word here"),
        ({"banned": ["cats"]}, "the fill has 'cats', no word here"),
        ({"fill": "quiz-quiz"}, "needs more tiles"),
        ({"fill": "quiz-quiz", "no_repeats": True}, "a word is repeated"),
    ],
)
def test_each_refusal_has_its_sentence(changes, reason):
    told = refusal(certificate(**changes))
    assert told is None if reason is None else reason in told


def test_the_list_and_the_text_must_be_right():
    assert "wrong word list: the certificate is for 'two.txt'" in refusal(certificate(), ["cats"])
    assert "misspelt" in refusal(certificate() | {"words": {"name": 1, "sha256": "0" * 64}})
    assert "format version" in refusal([])
    for text, reason in (
        ('{"a": 1, "b": 1, "b": 2}', "the key 'b' twice"),
        ("[" * 10**5, "no JSON"),
    ):
        with pytest.raises(ValueError, match=reason):
            checker.parse(text)


@pytest.mark.parametrize(
    ("words", "pattern", "fill", "score", "changes"),
    [
        (["jazz", "zebu"], "----", "zebu", 31, {}),
        (TWO, "c----q---", "c----quiz", 38, {}),
        (TWO, "-" * 9, "quiz-----", 38, {"no_repeats": True, "cases": [{"words": {"quiz": 38}}]}),
        (TWO, "c----q----c---", "cats-quiz-c---", 60, {"bound": 81, "cases": [SPLIT, {}, {}]}),
    ],
)
def test_a_bound_that_a_fill_beats_is_refused(words, pattern, fill, score, changes):
    proof = certificate(words, pattern, fill, score, **{"tiles": None, "cases": [{}], **changes})
    assert "does not show the bound" in refusal(proof, words)


def test_a_split_within_a_split_needs_all_its_cases():
    [case] = certificate()["cases"]
    assert refusal(certificate(cases=[SPLIT, SPLIT, case, case, case])) is None
    assert refusal(certificate(cases=[SPLIT, SPLIT, case, case])) == "some cases are missing"


def in_own_alphabet(**changes):
    alphabet = {"letters": "sä", "capitals": "SÄ", "values": [0, 6], "spellings": {"ß": "ss"}}
    proof = certificate(["ässä"], "----", "ässä", 28, tiles=None, version=2, cases=[{}])
    proof["rules"]["alphabet"] = alphabet | changes
    return proof


def test_an_alphabet_of_its_own(capsys):
    Path("c.json").write_text(json.dumps(in_own_alphabet()))
    Path("w.txt").write_text("Äßä\ncats", "utf-8")
    checker.main("c.json", "w.txt")
    assert capsys.readouterr().out.splitlines()[::2] == [
        "Rules: 4 to 30 letters, course scoring, letter values s0 ä6.",
        "ässä scores 28, and no fill scores above 28.",
    ]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"letters": "s?"}, "a capital and a value"),
        ({"letters": "ss"}, "a capital and a value"),
        ({"capitals": "S "}, "a capital and a value"),
        ({"values": "06"}, "a capital and a value"),
        ({"values": [6]}, "a capital and a value"),
        ({"spellings": []}, "a capital and a value"),
        ({"values": [-1, 6]}, "must be whole"),
        ({"values": [1, 6]}, "the fill scores 30"),
        ({"spellings": {"ß": "z"}}, "a spelling has no letters"),
        ({"order": 1}, "`alphabet` has the unknown key"),
    ],
)
def test_an_alphabet_has_one_form(changes, reason):
    assert reason in refusal(in_own_alphabet(**changes), ["ässä"])


def test_a_score_that_a_float_rounds_down_is_still_its_own_bound():
    rounded = certificate(
        TWO, "c----q---", "cats-quiz", 0.1 + 0.7, scoring="own", tiles=None, cases=[{}]
    )
    assert refusal(rounded, own={"cats": 0.1, "quiz": 0.7}.get) is None


def test_scores_that_are_not_whole():
    def own(word):
        return {"cats": 0.25, "quiz": 1.5}[word]

    own.letter_values = {"z": 0.125}
    proof = certificate(TWO, "----", "quiz", 1.375, scoring="own", tiles="?iqu", cases=[{}])
    assert "does not show" in refusal(proof, own=own)
    assert refusal(proof | {"bound": 1.5}, own=own) is None
    assert "does not show" in refusal(proof | {"bound": 1.49}, own=own)
    assert refusal(proof | {"cases": [{"letters": {"z": 1}}]}, own=own) is None
    assert "no number" in refusal(proof | {"bound": float("inf")}, own=own)
    assert "not for a scoring of one's own" in refusal(certificate(), own=own)


def test_run_alone_it_prints_the_rules_and_passes_only_a_complete_proof(capsys):
    words = str(CASES / "as_saved/two.txt")
    Path("c.json").write_text(json.dumps(certificate(no_repeats=True, banned=["a", "b c", "dd"])))
    checker.main("c.json", words)
    assert capsys.readouterr().out.splitlines() == [
        "Rules: 4 to 30 letters, course scoring, no repeats, only the tiles 'aciiqqstuuz'; "
        "banned: a, dd.",
        "Pattern: ---------",
        "quiz-cats scores 60, and no fill scores above 60.",
        "Valid: the fill is optimal.",
    ]
    with pytest.raises(SystemExit, match="no proof"):
        checker.main(str(CASES / "as_saved/loose_bound.json"), words)
    assert capsys.readouterr().out.startswith("Rules: 4 to 30 letters, course scoring.\n")
    for name in ("tiles_by_name", "ban_in_capitals"):
        with pytest.raises(ValueError, match="must be"):
            checker.main(str(CASES / f"as_saved/{name}.json"), words)
    own = Path("own.py" if sys.platform == "win32" else "c:own.py").resolve()  # with a colon
    own.write_text("def one(word): return 1")
    Path("c.json").write_text(json.dumps(certificate(score=2, scoring="own", cases=[{}])))
    Path("w.txt").write_bytes(b"\xef\xbb\xbfCATS\r\nquiz\r\np\xe4iv\xe4\r\n")
    checker.main("c.json", "w.txt", f"{own}:one")


if __name__ == "__main__":
    how = settings(
        max_examples=int(sys.argv[1]),
        deadline=None,
        database=None,
        suppress_health_check=[*HealthCheck],
    )
    how(given(claims(), st.data())(fuzz))()
    print(dict(counts))
