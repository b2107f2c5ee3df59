"""Chances of winning, against a brute force that knows only the rules."""

import json
import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations

import pytest

from rowsolver.board import SCRABBLE, Board, PlayFinder, Position, RuleSet, winning_chances
from tests.board.oracle import brute_force
from tests.support import CASES

LAYOUT = ["*.:", "-..", "..;"]


def points(rack):
    return sum(SCRABBLE.values[tile] for tile in rack)


def less(tiles, others):
    return "".join(sorted((Counter(tiles) - Counter(others)).elements()))


class Oracle:
    def __init__(self, words, rules):
        self.words, self.rules = words, rules
        self.moves, self.value = cache(self.moves), cache(self.value)
        self.chances, self.results = cache(self.chances), cache(self.results)

    def moves(self, rows, rack):
        """Each board that a move leads to, with its score and leave."""
        found = {rows: (0, rack)}
        for tiles, score in brute_force(rows, rack, self.words, self.rules).items():
            new = dict(tiles)
            after = tuple("".join(new.get((r, c), rows[r][c]) for c in range(3)) for r in range(3))
            found[after] = score, less(rack, "".join(new.values()))
        return found

    def value(self, rows, mine, theirs, scoreless):
        if scoreless == 6 or not theirs:
            return (points(theirs) - points(mine)) * (1 if theirs else 2)
        return max(
            score - self.value(after, theirs, leave, 0 if score else scoreless + 1)
            for after, (score, leave) in self.moves(rows, mine).items()
        )

    def chances(self, rows, mine, unseen, lead, after):
        """The least and the most that a move can win: the other may have equally good replies."""
        bags = [*map("".join, combinations(unseen, len(unseen) - 7))]
        results = [self.results(rows, mine, less(unseen, b), b, lead, after, False) for b in bags]
        return [sum(map(end, results)) / len(bags) for end in (min, max)]

    def with_one_of_two_drawn(self, rows, mine, unseen, lead, after):
        """As `chances`, for a play that leaves one tile in the bag."""
        (score, leave), ends = self.moves(rows, mine)[after], []
        for drawn, left in permutations(unseen, 2):
            theirs, hidden = less(unseen, drawn + left), less(leave + drawn + left, "")
            theirs_at = after, theirs, hidden, -lead - score
            odds = {board: self.chances(*theirs_at, board) for board in self.moves(after, theirs)}
            ends.append(
                [
                    1 - result
                    for board, (_, high) in odds.items()
                    if high >= max(low for low, _ in odds.values())
                    for result in self.results(
                        after, theirs, less(hidden, left), left, -lead - score, board, False
                    )
                ]
            )
        return [sum(map(end, ends)) / len(ends) for end in (min, max)]

    def results(self, rows, mine, theirs, bag, lead, after, follows_a_pass):
        score, leave = self.moves(rows, mine)[after]
        if score or follows_a_pass:
            rest = (
                self.value(after, theirs, less(leave + bag, ""), 0)
                if score
                else points(mine) - points(theirs)
            )
            return [Fraction((lead + score > rest) + (lead + score >= rest), 2)]
        unseen = mine + bag

        def reply(board, tile):
            return self.results(rows, theirs, less(unseen, tile), tile, -lead, board, True)[0]

        totals = {
            board: sum(reply(board, tile) for tile in unseen) for board in self.moves(rows, theirs)
        }
        return [1 - reply(board, bag) for board in totals if totals[board] == max(totals.values())]


@pytest.mark.parametrize("seed", range(22))
def test_every_move_against_brute_force(seed):
    rng, in_the_bag = random.Random(seed), 1 + (seed > 12)
    words = {"ab", *("".join(rng.choices("abz", k=rng.choice([2, 3, 3]))) for _ in range(4))}
    rows, lead = ("AB.", "...", "..."), rng.randint(-20, 20)
    mine, unseen = ("".join(sorted(rng.choices("AABZEEE", k=n))) for n in (7, 7 + in_the_bag))
    rules = RuleSet(LAYOUT, SCRABBLE.values, Counter("AB" + mine + unseen))
    position, oracle = Position(Board(rows, rules), mine, None, (lead, 0)), Oracle(words, rules)
    finder = PlayFinder(words, rules)
    chances = winning_chances(finder, position, top=999)
    boards = [position.after(each.move).board.rows for each in chances]
    assert sorted(boards) == sorted(oracle.moves(rows, mine)) and all(c.proved for c in chances)
    for chance, board in zip(chances, boards, strict=True):
        if len(mine) - len(oracle.moves(rows, mine)[board][1]) >= in_the_bag or in_the_bag == 1:
            low, high = oracle.chances(rows, mine, unseen, lead, board)
        elif board != rows:
            low, high = oracle.with_one_of_two_drawn(rows, mine, unseen, lead, board)
        else:
            continue
        assert float(low) <= chance.win <= float(high)
    assert winning_chances(finder, position, top=1) == chances[:1]
    assert [c.win for c in chances] == sorted((c.win for c in chances), reverse=True)


def test_at_the_time_limit_nothing_is_called_proved(cli):
    case = json.loads((CASES / "pre_endgames.jsonl").read_text().splitlines()[1])
    flags = "--by", "win", "--time-limit", 0.01, "--words", "everyday", "--json"
    result = cli("board", "best", case["cgp"], *flags)
    assert not any(each["proved"] for each in result.records) and "best so far" in result.err
    assert all(r["interval"][0] <= r["win"] <= r["interval"][1] for r in result.records)
