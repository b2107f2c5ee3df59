"""Ranking moves by playing on from sampled racks. It knows only what the player on turn may."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from rowsolver import limits
from rowsolver.board.board import Move
from rowsolver.board.game import Turn, turn_at
from rowsolver.board.position import Position
from rowsolver.board.search.equity import Equity
from rowsolver.board.search.finder import PlayFinder
from rowsolver.board.search.playouts import PLIES, TO_THE_END, Playouts, deals
from rowsolver.errors import InputError
from rowsolver.machine.instructions import Floats, ints
from rowsolver.machine.intervals import Z
from rowsolver.machine.pools import job_count, threads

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
    """`worth` maps spreads to the aim, and `measure` to what is reported."""

    trials: int
    seed: int
    jobs: int = 1
    seconds: float = math.inf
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


def playouts_of(turn: Turn) -> Playouts:
    return Playouts(turn, PLIES if turn.tiles_in_bag >= TO_THE_END_BELOW else TO_THE_END)


def simulate_moves(turn: Turn, moves: Sequence[Move], plan: Plan) -> list[Estimate]:
    """Best first. A trial's deal depends on the seed and its number, so `jobs` changes nothing."""
    playouts = playouts_of(turn)
    dealer = deals(turn.unseen, np.random.default_rng([abs(plan.seed), plan.seed < 0]))
    rounds: list[list[Floats]] = [[] for _ in moves]
    alive, done = list(range(len(moves))), 0
    if moves:
        playouts.spreads(moves[0], ints(0, 0))  # compile here, where Ctrl-C is heard
    deadline = time.monotonic() + plan.seconds
    with threads(plan.jobs) as pool:
        while alive and done < plan.trials:
            dealt = np.array([*islice(dealer, min(ROUND_TRIALS, plan.trials - done))])
            run = pool.map if plan.jobs > 1 else map
            results = run(partial(playouts.spreads, deals=dealt), [moves[n] for n in alive])
            for number, spreads in zip(alive, results, strict=True):
                rounds[number].append(spreads)
            done += len(dealt)
            plan.on_trials(done)
            worths = plan.worth(np.array([np.concatenate(rounds[n]) for n in alive]))
            alive = sorted(
                {alive[n] for n in _not_clearly_behind(worths)} | {*[0] * plan.keeps_first}
            )
            if time.monotonic() > deadline:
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
