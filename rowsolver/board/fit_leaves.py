"""Fit the leave values from self-play: `python -m rowsolver.board.fit_leaves [WORDS]`.

A leave is worth what its owner scores next turn, above the average, plus most of what the next
leave is worth. Least-squares temporal difference learning solves that for the table's entries.
Play starts from an empty table, and each round plays with the table of the round before.
"""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations_with_replacement, islice, pairwise

import numpy as np

from rowsolver.alphabet import ENGLISH, WILD
from rowsolver.board.board import Move
from rowsolver.board.game import Game, Turn
from rowsolver.board.match import play_games
from rowsolver.board.movegen.finder import Equity
from rowsolver.board.movegen.leaves import TABLE_FILE, LeaveTable, terms
from rowsolver.board.rules import GAMES, RACK_SIZE
from rowsolver.files.catalog import load_board_words
from rowsolver.files.writing import write_file
from rowsolver.machine.instructions import Floats

ROUNDS = {
    1_000_001: 5_000,
    1_000_002: 10_000,
    1_000_003: 30_000,
}  # Each round has a seed, and so many games.
DISCOUNT = 0.9  # This share of the next leave's worth counts for the leave before it.
RIDGE = 30.0  # It draws entries that are seldom seen towards 0.

_TERMS = [
    *(TILES := ENGLISH.capitals + WILD),
    *map("".join, combinations_with_replacement(sorted(TILES), 2)),
    *(f"{v}v{c}c" for v in range(RACK_SIZE) for c in range(RACK_SIZE - v) if v + c),
]
_COLUMNS = {term: column for column, term in enumerate(_TERMS)}


def _transitions(games: Iterable[Game]) -> Iterator[tuple[str, int, str]]:
    """Yield each leave that was drawn to, its owner's next score, and their leave after that."""
    for game in games:
        for player in (0, 1):
            for turn, then in pairwise(turn for turn in game.turns if turn.player == player):
                if turn.move and then.tiles_in_bag:
                    yield turn.leave, then.score, then.leave if then.move else turn.leave


def _features(leaves: Sequence[str]) -> Floats:
    """Count the terms of each leave in a row. A last column is for the average score."""
    features = np.zeros((len(leaves), len(_TERMS) + 1))
    for row, leave in enumerate(leaves):
        for term in terms(leave):
            if term in _COLUMNS:
                features[row, _COLUMNS[term]] += 1
    return features


def fit(games: Iterable[Game]) -> dict[str, float]:
    """Return the entries of the table that best explains these games, to a tenth of a point."""
    system, target = RIDGE * np.eye(len(_TERMS) + 1), np.zeros(len(_TERMS) + 1)
    transitions = _transitions(games)
    while batch := list(islice(transitions, 10_000)):
        leaves, scores, next_leaves = zip(*batch, strict=True)
        now, then = _features(leaves), _features(next_leaves)
        now[:, -1] = 1
        system += now.T @ (now - DISCOUNT * then)
        target += now.T @ scores
    weights = np.linalg.solve(system, target).round(1).tolist()
    return {term: weight for term, weight in zip(_TERMS, weights, strict=False) if weight}


def _best_by_equity(table: LeaveTable, turn: Turn) -> Move:
    """Play as the `leave` strategy does, but with this table."""
    return Equity(turn, table).best()


def main() -> None:
    """Fit a table for each rule set, and write them over the package's own."""
    words = load_board_words(sys.argv[1] if len(sys.argv) > 1 else None)
    tables = {}
    for name, rules in GAMES.items():
        weights: dict[str, float] = {}
        for seed, games in ROUNDS.items():
            players = [partial(_best_by_equity, LeaveTable(weights))] * 2
            weights = fit(
                play_games(words, players, games, seed=seed, rules=rules, jobs=None, verify=False)
            )
            print(f"{name}: fitted {len(weights)} entries on {games:,} games", flush=True)
        tables[name] = weights
    write_file(TABLE_FILE, json.dumps(tables) + "\n")


if __name__ == "__main__":
    main()
