"""Ranking moves by playing on from sampled racks. It knows only what the player on turn may."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rowsolver import limits
from rowsolver.board.board import Move, Play
from rowsolver.board.game import Turn, turn_at
from rowsolver.board.position import Position
from rowsolver.board.rules import TILES
from rowsolver.board.search.equity import Equity, leave_of
from rowsolver.board.search.finder import PlayFinder, as_fields, compiled_board
from rowsolver.board.search.leaves import leave_table
from rowsolver.board.search.lines import NONE
from rowsolver.board.search.racks import new_rack
from rowsolver.board.search.scratch import IS_TOO_SMALL, new_scratch
from rowsolver.board.search.simulation_kernel import Candidate, Playout, run_trials
from rowsolver.errors import InputError
from rowsolver.machine.instructions import Floats, Ints, ints
from rowsolver.machine.intervals import Z
from rowsolver.machine.pools import job_count, threads

PLIES = 2  # after the candidate: the other's reply, and one's own next move
TO_THE_END_BELOW = 12  # tiles in the bag
ROUND_TRIALS = 32  # after each round, those that are clearly behind are dropped
_CLEARLY = 2.3  # standard errors


@dataclass(frozen=True)
class Estimate:
    """The mean `spread` that a move gains, and half the width of its 95% interval."""

    move: Move
    spread: float
    reach: float
    trials: int


@dataclass(frozen=True)
class Plan:
    """`until_decided` stops once one candidate is left.

    `worth` maps spreads to the aim, and `measure` to what is reported.
    """

    trials: int
    seed: int
    jobs: int = 1
    seconds: float = math.inf
    until_decided: bool = False
    worth: Callable[[Floats], Floats] = np.asarray
    on_trials: Callable[[int], object] = int
    measure: Callable[[Floats], Floats] = np.asarray
    keeps_first: bool = False  # it is never dropped


def simulate(
    finder: PlayFinder,
    position: Position,
    candidates: int = 20,
    trials: int = 2000,
    *,
    seed: int = 0,
    jobs: int | None = 1,
    time_limit: float = math.inf,
    on_trials: Callable[[int], object] = id,
) -> list[Estimate]:
    """The best moves by equity, ranked by the spread that they gain when the game is played on."""
    turn = turn_at(position, finder)
    limits.require_between("trials", trials, 1, limits.TRIALS)
    limits.require_between("the moves to simulate", candidates, 1, limits.SIMULATED_MOVES)
    if not turn.unseen:
        raise InputError("the game is over: no tile is left for the other rack")
    plan = Plan(trials, seed, job_count(jobs), time_limit, on_trials=on_trials)
    return simulate_moves(turn, Equity(turn).ranked(candidates), plan)


def simulate_moves(turn: Turn, moves: Sequence[Move], plan: Plan) -> list[Estimate]:
    """Best first. A trial's deal depends on the seed and its number, so `jobs` changes nothing."""
    player, rng = _Player(turn), np.random.default_rng([abs(plan.seed), plan.seed < 0])
    unseen = np.array([TILES.index(tile) for tile in turn.unseen], np.int64)
    candidates = [player.candidate(move) for move in moves]
    rounds: list[list[Floats]] = [[] for _ in moves]
    alive, done = list(range(len(moves))), 0
    if moves:
        player.trials(unseen[None], candidates[0])  # compile here, where Ctrl-C is heard
    deadline = time.monotonic() + plan.seconds
    with threads(plan.jobs) as pool:
        while alive and done < plan.trials:
            deals = rng.permuted(np.tile(unseen, (ROUND_TRIALS, 1)), axis=1)[: plan.trials - done]
            run = pool.map if plan.jobs > 1 else map
            results = run(partial(player.trials, deals), [candidates[n] for n in alive])
            for number, spreads in zip(alive, results, strict=True):
                rounds[number].append(spreads)
            done += len(deals)
            plan.on_trials(done)
            worths = plan.worth(np.array([np.concatenate(rounds[n]) for n in alive]))
            alive = sorted(
                {alive[n] for n in _not_clearly_behind(worths)} | {*[0] * plan.keeps_first}
            )
            if time.monotonic() > deadline or (plan.until_decided and len(alive) == 1):
                break
    every = [np.concatenate(each) for each in rounds]
    order = sorted(range(len(moves)), key=lambda n: (n not in alive, -plan.worth(every[n]).mean()))
    every = [*map(plan.measure, every)]
    return [Estimate(moves[n], every[n].mean(), Z * _error(every[n]), len(every[n])) for n in order]


def _error(samples: Floats) -> float:
    return float(samples.std(ddof=len(samples) > 1) / math.sqrt(len(samples)))


def _not_clearly_behind(worths: Floats) -> list[int]:
    """All met the same deals, so compare them with the leader deal by deal."""
    behind = worths[worths.mean(axis=1).argmax()] - worths
    return [n for n, gaps in enumerate(behind) if gaps.mean() <= _CLEARLY * _error(gaps)]


class _Player:
    """Runs trials, on any thread."""

    def __init__(self, turn: Turn) -> None:
        self._turn, self._leaves = turn, leave_table(turn.board.rules.name)
        self._data, self._lines = compiled_board(turn.finder, turn.board)
        self._plies = PLIES if turn.tiles_in_bag >= TO_THE_END_BELOW else 100
        self._thread = threading.local()

    def candidate(self, move: Move) -> Candidate:
        fields = as_fields(self._turn.board, move) if isinstance(move, Play) else [NONE, *[0] * 5]
        leave = leave_of(self._turn.rack, move)
        tiles = np.array([TILES.index(tile) for tile in leave], np.int64)
        return Candidate(np.array(fields), tiles, float(self._leaves.value(leave)), self._lines)

    def trials(self, deals: Ints, candidate: Candidate) -> Floats:
        own, spreads = vars(self._thread), np.empty(len(deals))
        if not own:
            racks, lines = (new_rack(), new_rack()), np.stack([self._lines] * 2)
            tenths = self._leaves.tenths
            own["playout"] = Playout(lines, racks, ints(2), np.zeros(2), ints(1, 6), tenths)
            own["scratch"] = new_scratch()
        while True:
            playout, scratch = own["playout"], own["scratch"]
            run_trials(self._data, playout, scratch, candidate, deals, self._plies, spreads)
            if not scratch.notes[IS_TOO_SMALL]:
                return spreads
            own["scratch"] = new_scratch(4 * len(scratch.parts))
