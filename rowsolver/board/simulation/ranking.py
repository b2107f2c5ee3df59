"""Ranking moves by the spread that they gain, or by their chance of winning, a tie counting half.

It knows only what the player on turn may.
"""

import math
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from rowsolver import limits
from rowsolver.board.board import Move
from rowsolver.board.endgame.pre_endgame import InformationSet, PreEndgame
from rowsolver.board.endgame.solver import require_not_over
from rowsolver.board.game import Turn, turn_at
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.movegen.finder import PlayFinder
from rowsolver.board.position import Position
from rowsolver.board.simulation.playouts import PLIES, TO_THE_END, Playouts, deals
from rowsolver.errors import InputError
from rowsolver.machine.instructions import Floats, Ints, ints
from rowsolver.machine.intervals import Z
from rowsolver.machine.pools import job_count, threads

# Which moves are tried, and racing them: few trials go to those that cannot be the best.
#
# A move's estimate is the mean of its trials and of a prior, which counts as so many trials more.

# From so many tiles in the bag up, so many moves. The later it is, the less equity says.
CANDIDATES = {25: 26, 15: 30, 9: 56, 3: 160, 0: 200}
PASS_BELOW = 9  # tiles in the bag
ROUND_TRIALS = 16, 256  # the fewest and the most
_CLEARLY = 2.0  # standard errors


def candidates(turn: Turn, scoreless_turns: int = 0) -> list[Move]:
    """The best by equity. Late in a game, one pass may be better still."""
    count = next(count for least, count in CANDIDATES.items() if turn.tiles_in_bag >= least)
    moves: list[Move] = [*Equity(turn).ranked(count)]
    is_late = turn.tiles_in_bag < PASS_BELOW and not scoreless_turns
    return [*moves, None] if is_late or not moves else moves


def stakes(chance: float) -> float:
    """1 in a close game, and down to 0 in one that is decided."""
    return min(1, max(0, 6 * chance * (1 - chance)))


class Field(NamedTuple):
    """The race after a round. A move that has dropped out keeps its distance from the leader."""

    estimates: Floats
    alive: Ints
    trials: int  # of each move that is alive
    spent: int  # on all moves


def race(
    run: Callable[[list[int], Ints], Floats],
    dealer: Iterator[Ints],
    prior: Floats,
    weight: int,
    margin: Callable[[float], float],
    kept: Collection[int] = (),
) -> Iterator[Field]:
    """Round after round, until the deals run out. `run` gives [move, deal] for these moves.

    `margin` is told the leader's estimate. A move stays in while it may be within that of the
    leader, or is `kept`.
    """
    alive, worths = np.arange(len(prior)), np.empty((len(prior), 0))
    gaps, spent, trials = prior.max() - prior, 0, 0
    while dealt := [*islice(dealer, int(np.clip(trials // 4, *ROUND_TRIALS)))]:
        worths = np.hstack([worths, run(alive.tolist(), np.array(dealt))])
        spent, trials = spent + len(alive) * len(dealt), worths.shape[1]
        means = (weight * prior[alive] + worths.sum(axis=1)) / (weight + trials)
        best, leader = means.max(), means.argmax()
        gaps[alive] = best - means
        # All met the same deals, so only the differences scatter. A few trials may happen to show
        # no scatter at all, so each borrows a little from the others.
        variances = (worths - worths[leader]).var(axis=1)
        variances += (variances.sum() / max(1, len(alive) - 1) - variances) * 8 / (trials + 8)
        errors = np.sqrt(variances / (weight + trials))
        stays = (gaps[alive] < _CLEARLY * errors + margin(best)) | np.isin(alive, [*kept])
        stays[leader] = True
        alive, worths = alive[stays], worths[stays]
        yield Field(best - gaps, alive, trials, spent)


EXACT_UP_TO, TO_THE_END_BELOW = 2, 12  # tiles in the bag
_MARGINS = 1.0, 0.02  # of spread, and of the chance in a close game: see `race`
# From `python -m tests.benchmarks.chances fit`: what the turn is worth, the points that are one
# unit of log-odds as a factor and an offset for the root of the bag, and those after a whole game.
CURVE = 20.8, 6.0, 9.6, 10.0
POINT = 1 / 4000  # points still count a little, to choose between moves in a game that is decided


@dataclass(frozen=True)
class Estimate:
    """The mean `spread` that a move gains, and half the width of its 95% interval."""

    move: Move
    spread: float
    reach: float
    trials: int


@dataclass(frozen=True)
class Chance:
    """`win` lies between `low` and `high`: for certain if it was searched, and else at 95%.

    It is `proved` if it is exact, and no move that is ranked lower can be better.
    """

    move: Move
    win: float
    low: float
    high: float
    proved: bool = False


@dataclass(frozen=True)
class Plan:
    """`own` moves are tried beside the candidates, and to the end of the race."""

    trials: int
    seed: int = 0
    jobs: int | None = 1
    seconds: float = math.inf
    on_trials: Callable[[int], object] = id
    own: Sequence[Move] = ()

    def __post_init__(self) -> None:
        limits.require_between("trials", self.trials, 1, limits.TRIALS)


class Outcome(NamedTuple):
    estimate: Estimate
    chance: Chance
    is_behind: bool  # the leader, by more than luck explains


def chance_of(leads: Floats, tiles_in_bag: int, curve: Sequence[float] = CURVE) -> Floats:
    """From the lead at the end of a trial, which began with so many tiles in the bag."""
    turn, factor, offset, at_the_end = curve
    if tiles_in_bag < TO_THE_END_BELOW:
        turn, scale = 0, at_the_end
    else:
        scale = factor * math.sqrt(tiles_in_bag - TO_THE_END_BELOW + offset)
    return np.asarray(0.5 + np.tanh((leads - turn) / (2 * scale)) / 2)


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
    turn, plan = turn_at(position, finder), Plan(trials, seed, jobs, time_limit, on_trials)
    limits.require_between("the moves to simulate", candidates, 1, limits.SIMULATED_MOVES)
    moves = Equity(turn).ranked(candidates)
    return [each.estimate for each in simulate_moves(turn, moves, plan, to_win=False)]


def winning_chances(
    finder: PlayFinder,
    position: Position,
    top: int = 10,
    trials: int = 2000,
    *,
    seed: int = 0,
    jobs: int | None = 1,
    time_limit: float = 60,
    on_trials: Callable[[int], object] = id,
) -> list[Chance]:
    """The `top` moves: searched with up to two tiles in the bag, and simulated before that."""
    limits.require_between("top", top, 1)
    return chances(finder, position, top, Plan(trials, seed, jobs, time_limit, on_trials))[:top]


def is_searched(turn: Turn) -> bool:
    return turn.tiles_in_bag <= EXACT_UP_TO and turn.has_whole_rack


def chances(finder: PlayFinder, position: Position, top: int, plan: Plan) -> list[Chance]:
    """Best first: at least `top` if there are so many, and the plan's own moves."""
    if not is_searched(turn := turn_at(position, finder)):
        return [each.chance for each in simulated(finder, position, top, plan, to_win=True)]
    _require_another_rack(turn)
    require_not_over(position)
    share = plan.seconds / 4 / max(1, len(plan.own))  # the best move's search may take all else
    own = [searched(PreEndgame(finder, share), position, 1, [move])[0] for move in plan.own]
    found = searched(PreEndgame(finder, plan.seconds - share * len(own)), position, top)
    by_move = {each.move: each for each in found}
    for each in own:
        if not (old := by_move.get(each.move)) or (not old.proved and old is not found[0]):
            by_move[each.move] = replace(each, proved=False)
    return [found[0], *sorted([*by_move.values()][1:], key=lambda each: -each.win)]


def simulated(
    finder: PlayFinder, position: Position, top: int, plan: Plan, to_win: bool
) -> list[Outcome]:
    """The candidates race. Moves that only fill up the `top` get one round, and come last."""
    turn = turn_at(position, finder)
    limits.require_between("the moves to simulate", top, 1, limits.SIMULATED_MOVES)
    moves = [*dict.fromkeys([*candidates(turn, position.scoreless_turns), *plan.own])]
    more = [move for move in Equity(turn).ranked(top) if move not in moves]
    return simulate_moves(turn, moves, plan, to_win, more[: max(0, top - len(moves))])


def _require_another_rack(turn: Turn) -> None:
    if not turn.unseen:
        raise InputError("the game is over: no tile is left for the other rack")


def playouts_of(turn: Turn) -> Playouts:
    return Playouts(turn, PLIES if turn.tiles_in_bag >= TO_THE_END_BELOW else TO_THE_END)


def simulate_moves(
    turn: Turn, moves: Sequence[Move], plan: Plan, to_win: bool, more: Sequence[Move] = ()
) -> list[Outcome]:
    """Best first. A trial's deal depends on the seed and its number, so `jobs` changes nothing."""
    _require_another_rack(turn)
    if not moves:
        return []

    def dealt(count: int) -> "islice[np.ndarray]":
        rng = np.random.default_rng([abs(int(plan.seed)), int(plan.seed < 0)])
        return islice(deals(turn, rng), min(count, plan.trials))

    def chance(spreads: Floats) -> Floats:
        return chance_of(turn.lead + spreads, turn.tiles_in_bag)

    def worth(spreads: Floats) -> Floats:
        return chance(spreads) + POINT * spreads if to_win else spreads

    def margin(best: float) -> float:
        return _MARGINS[1] * stakes(best) if to_win else _MARGINS[0]

    def run(numbers: list[int], deals: np.ndarray) -> Floats:
        work = partial(playouts.spreads, deals=deals)
        results = [*(pool.map if jobs > 1 else map)(work, [every[n] for n in numbers])]
        for number, spreads in zip(numbers, results, strict=True):
            rounds[number].append(spreads)
        return worth(np.array(results))

    playouts, jobs, every = playouts_of(turn), job_count(plan.jobs), [*moves, *more]
    rounds: list[list[Floats]] = [[] for _ in every]
    playouts.spreads(moves[0], ints(0, 0))  # compile here, where Ctrl-C is heard
    deadline, kept = time.monotonic() + plan.seconds, [*map(moves.index, plan.own)]
    with threads(jobs) as pool:
        for field in race(run, dealt(plan.trials), np.zeros(len(moves)), 0, margin, kept):
            plan.on_trials(field.trials)
            if time.monotonic() > deadline:
                break
        if more:
            run([*range(len(moves), len(every))], np.array([*dealt(ROUND_TRIALS[0])]))
    trials = [np.concatenate(each) for each in rounds]
    leader = trials[field.alive[field.estimates[field.alive].argmax()]]
    ranked = []
    for number, (move, spreads) in enumerate(zip(every, trials, strict=True)):
        win, reach = _mean(chance(spreads), chance(leader))
        win, behind = min(1, max(0, win)), worth(leader[: len(spreads)]) - worth(spreads)
        outcome = Outcome(
            Estimate(move, *_mean(spreads, leader), len(spreads)),
            Chance(move, win, max(0, win - reach), min(1, win + reach)),
            behind.mean() > Z * _error(behind),
        )
        ranked.append(((number not in field.alive, number >= len(moves), behind.mean()), outcome))
    return [outcome for _, outcome in sorted(ranked, key=lambda each: each[0])]


def _mean(own: Floats, leaders: Floats) -> tuple[float, float]:
    """With half its 95% interval. The leader's further trials take the luck out of a few."""
    if len(own) == len(leaders):
        return float(own.mean()), Z * _error(own)
    gaps = own - leaders[: len(own)]
    return float(leaders.mean() + gaps.mean()), Z * math.hypot(_error(leaders), _error(gaps))


def _error(samples: Floats) -> float:
    return float(samples.std(ddof=len(samples) > 1) / math.sqrt(len(samples)))


def searched(
    search: PreEndgame, position: Position, top: int, moves: Sequence[Move] = ()
) -> list[Chance]:
    """Every move that was looked at, of `moves` or else of all."""
    position = replace(position, other_rack=None)
    infoset = InformationSet(position, moves or search.every_move(position))
    for wanted in dict.fromkeys((1, top)):
        search.settle(infoset, wanted)
    found, most_below = [], 0.0
    for number in reversed(infoset.ranking()):
        low, guess, high = map(float, infoset.odds[number])
        if infoset.cells[number] or not number:
            found.append(Chance(infoset.moves[number], guess, low, high, low == high >= most_below))
        most_below = max(most_below, high)
    return found[::-1]
