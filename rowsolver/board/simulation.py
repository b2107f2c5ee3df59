"""Ranking moves by Monte Carlo simulation, while too many tiles are unseen for an exact search.

    candidate  A move that is worth trying: one of the best by equity.
    deal       One order of the unseen tiles, which gives the other rack and the bag.
    trial      A candidate, and then both players going on by equity, from one deal.
    spread     One's own score less the other player's.

All candidates meet the same deals, so luck cancels out between them. The trials come in rounds, and
a move that falls clearly behind gets no more: this is *successive elimination*. playouts.py runs
the trials. Here they become a mean spread or a chance of winning, in which a tie counts half.

`simulate` and `winning_chances` are for users. `best`, `review`, `hint` and `expert` rest on the
same functions. None of them sees more than the player on turn may.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from rowsolver import limits
from rowsolver.board.board import Move, Position
from rowsolver.board.endgame.pre_endgame import Chance, PreEndgame
from rowsolver.board.endgame.solver import require_another_rack, require_not_over
from rowsolver.board.game import Turn, turn_at
from rowsolver.board.movegen.finder import Equity, PlayFinder
from rowsolver.board.playouts import PLIES, TO_THE_END, Playouts, deals
from rowsolver.machine.instructions import Floats, Ints, ints
from rowsolver.machine.measuring import Z
from rowsolver.machine.pools import job_count, threads

# With at least so many tiles in the bag, so many moves are tried. Late on, equity says less.
CANDIDATES = {25: 26, 15: 30, 9: 56, 3: 160, 0: 200}
PASS_BELOW = 9  # With fewer tiles in the bag, a pass is tried too.
TO_THE_END_BELOW = 12  # With fewer tiles in the bag, a trial goes on to the end of the game.
EXACT_UP_TO = 2  # With no more tiles in the bag, chances are searched for, and not simulated.
FEWEST_TO_A_ROUND, MOST_TO_A_ROUND = 16, 256  # These count the trials of each move.
_CLEARLY = 2.0  # A move that is so many standard errors behind is dropped.
# A move stays in while it may be within so much of the leader, in spread or in chance.
_SPREAD_MARGIN, _CHANCE_MARGIN = 1.0, 0.02
# `python -m tests.benchmarks.chances fit` gives these four numbers, which `chance_of` explains.
CURVE = 20.8, 6.0, 9.6, 10.0
# Points still count a little, to choose between moves in a game that is decided.
CHANCE_OF_A_POINT = 1 / 4000


# Which moves are tried, and dropping those that fall behind


def candidates(turn: Turn) -> list[Move]:
    """Return the moves to try: the best by equity, and late in a game a first pass too."""
    count = next(count for least, count in CANDIDATES.items() if turn.tiles_in_bag >= least)
    moves: list[Move] = [*Equity(turn).ranked(count)]
    is_late = turn.tiles_in_bag < PASS_BELOW and not turn.scoreless_turns
    return [*moves, None] if is_late or not moves else moves


def closeness(chance: float) -> float:
    """Return 1 for a game that is close, and down to 0 for one that is decided."""
    return min(1, max(0, 6 * chance * (1 - chance)))


class Round(NamedTuple):
    """How the moves stand after a round of trials.

    Each move has one of the `estimates`; one that was dropped keeps its distance from the leader.
    Those still `alive`, by their numbers, have had so many `trials` each. `spent` counts the trials
    of all.
    """

    estimates: Floats
    alive: Ints
    trials: int
    spent: int


def eliminate(
    run: Callable[[list[int], Ints], Floats],
    dealer: Iterator[Ints],
    prior: Floats,
    weight: int,
    margin: Callable[[float], float],
    kept: Collection[int] = (),
) -> Iterator[Round]:
    """Run rounds of trials until the `dealer` has no more deals, and yield after each round.

    `run` is given the numbers of some moves and some deals. It returns each move's worth in each
    deal. A move's estimate is the mean of its trials and of its `prior`, which counts as `weight`
    trials more. A move stays in if it is `kept`, or while it may be within `margin(the leader's
    estimate)` of the leader.
    """
    alive, worths = np.arange(len(prior)), np.empty((len(prior), 0))
    gaps, spent, trials = prior.max() - prior, 0, 0
    while dealt := [*islice(dealer, min(max(trials // 4, FEWEST_TO_A_ROUND), MOST_TO_A_ROUND))]:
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
        yield Round(best - gaps, alive, trials, spent)


# Ranking the moves


@dataclass(frozen=True)
class Estimate:
    """The mean `spread` that a `move` gains in so many `trials`, give or take `reach` (at 95%)."""

    move: Move
    spread: float
    reach: float
    trials: int


@dataclass(frozen=True)
class TrialOptions:
    """How a simulation is run. `simulate` explains the first five.

    The player's `own` moves are tried beside the candidates, and are never dropped.
    """

    trials: int
    seed: int = 0
    jobs: int | None = 1
    seconds: float = math.inf
    on_trials: Callable[[int], object] = id
    own: Sequence[Move] = ()

    def __post_init__(self) -> None:
        limits.require_between("trials", self.trials, 1, limits.TRIALS)


class Outcome(NamedTuple):
    """What trials show of one move. It `is_behind` if it trails the leader by more than luck."""

    estimate: Estimate
    chance: Chance
    is_behind: bool


def chance_of(leads: Floats, tiles_in_bag: int, curve: Sequence[float] = CURVE) -> Floats:
    """Turn the leads at the ends of trials into chances of winning, by a logistic curve.

    `tiles_in_bag` is from the start of the trials. The first number of `curve` is what being on
    turn is worth, in points. The second and third give the points that make one unit of log-odds,
    which grow with the root of the bag. The fourth gives those points for a trial that ran to the
    end.
    """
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
    """Rank the best moves by equity again, by the spread that they gain when the game is played on.

    finder      It has the words and the rules.
    position    It must have the rack of the player on turn. The other rack is not looked at.
    candidates  The number of moves to try.
    trials      The most deals that a move meets.
    seed        It decides the deals.
    jobs        The number of threads, or None for one on each core. The result is the same.
    time_limit  After so many seconds, the result so far is returned.
    on_trials   It is called after each round, with the number of deals so far.
    """
    options = TrialOptions(trials, seed, jobs, time_limit, on_trials)
    outcomes = rank_by_trials(turn_at(position, finder), candidates, options, only_top=True)
    return [each.estimate for each in outcomes]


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
    """Return the `top` moves by their chance of winning. The other arguments are as for `simulate`.

    With up to two tiles in the bag the chances are searched for, and before that they are
    simulated.
    """
    limits.require_between("top", top, 1)
    options = TrialOptions(trials, seed, jobs, time_limit, on_trials)
    return rank_by_chance(turn_at(position, finder), top, options)[:top]


def is_searched(turn: Turn) -> bool:
    """Tell whether so little is unknown that every draw can be searched."""
    return turn.tiles_in_bag <= EXACT_UP_TO and turn.has_whole_rack


def rank_by_chance(turn: Turn, top: int, options: TrialOptions) -> list[Chance]:
    """Return the chances of at least the `top` moves and the player's own, the best first."""
    if not is_searched(turn):
        return [each.chance for each in rank_by_trials(turn, top, options, to_win=True)]
    require_another_rack(turn.unseen)
    require_not_over(turn.position)
    # The own moves share a quarter of the time, and the search for the best has all the rest.
    share = options.seconds / 4 / max(1, len(options.own))
    own = [PreEndgame(turn.finder, share).chances(turn, 1, [move])[0] for move in options.own]
    seconds_left = options.seconds * 3 / 4 if own else options.seconds
    best, *rest = PreEndgame(turn.finder, seconds_left).chances(turn, top)
    others = {each.move: each for each in rest}
    for each in own:
        if each.move != best.move and not (each.move in others and others[each.move].proved):
            others[each.move] = replace(each, proved=False)
    return [best, *sorted(others.values(), key=lambda each: -each.win)]


def playouts_of(turn: Turn) -> Playouts:
    """Return what runs this turn's trials: short ones, or late in a game whole ones."""
    return Playouts(turn, PLIES if turn.tiles_in_bag >= TO_THE_END_BELOW else TO_THE_END)


def rank_by_trials(
    turn: Turn, top: int, options: TrialOptions, to_win: bool = False, only_top: bool = False
) -> list[Outcome]:
    """Simulate the candidates, and return them with the best first: by spread, or `to_win`.

    If there are fewer than `top`, the next moves by equity get one round each, and come last. With
    `only_top`, the candidates are just the `top` moves by equity.
    """
    limits.require_between("the moves to simulate", top, 1, limits.SIMULATED_MOVES)
    require_another_rack(turn.unseen)
    by_equity: list[Move] = [*Equity(turn).ranked(top)]
    moves = by_equity if only_top else [*dict.fromkeys([*candidates(turn), *options.own])]
    more = [move for move in by_equity if move not in moves][: max(0, top - len(moves))]
    if not moves:
        return []

    def dealt(count: int) -> Iterator[Ints]:
        """Return the first deals of the seed, but no more than the trials that were asked for."""
        # numpy takes no negative seed, so the sign goes in as a second number.
        rng = np.random.default_rng([abs(int(options.seed)), int(options.seed < 0)])
        return islice(deals(turn, rng), min(count, options.trials))

    def chance(spreads: Floats) -> Floats:
        return chance_of(turn.lead + spreads, turn.tiles_in_bag)

    def worth(spreads: Floats) -> Floats:
        """Return what the moves are ranked by, for trials that gained these spreads."""
        return chance(spreads) + CHANCE_OF_A_POINT * spreads if to_win else spreads

    def margin(best: float) -> float:
        return _CHANCE_MARGIN * closeness(best) if to_win else _SPREAD_MARGIN

    def run(numbers: Iterable[int], deals: Ints) -> Floats:
        """Try these moves on these deals. Keep their spreads, and return their worths."""
        chosen = [every[number] for number in numbers]
        work = partial(playouts.spreads, deals=deals)
        results = [*(pool.map if jobs > 1 else map)(work, chosen)]
        for move, spreads in zip(chosen, results, strict=True):
            rounds[move].append(spreads)
        return worth(np.array(results))

    playouts, jobs, every = playouts_of(turn), job_count(options.jobs), moves + more
    rounds = defaultdict[Move, list[Floats]](list)
    playouts.spreads(moves[0], ints(0, 0))  # This compiles the kernel where Ctrl-C is heard.
    deadline, kept = time.monotonic() + options.seconds, [*map(moves.index, options.own)]
    with threads(jobs) as pool:
        for last in eliminate(run, dealt(options.trials), np.zeros(len(moves)), 0, margin, kept):
            options.on_trials(last.trials)
            if time.monotonic() > deadline:
                break
        if more:
            run(range(len(moves), len(every)), np.array([*dealt(FEWEST_TO_A_ROUND)]))

    leader = np.concatenate(rounds[moves[last.alive[last.estimates[last.alive].argmax()]]])
    outcomes, places = [], {}
    for number, move in enumerate(every):
        spreads = np.concatenate(rounds[move])
        win, reach = _mean(chance(spreads), chance(leader))
        win = min(1, max(0, win))
        behind = worth(leader[: len(spreads)]) - worth(spreads)
        outcomes.append(
            Outcome(
                Estimate(move, *_mean(spreads, leader), len(spreads)),
                Chance(move, win, max(0, win - reach), min(1, win + reach)),
                behind.mean() > Z * _error(behind),
            )
        )
        # Those that stayed in come first, then those that were dropped, and then the rest.
        places[move] = number not in last.alive, number >= len(moves), behind.mean()
    return sorted(outcomes, key=lambda each: places[each.estimate.move])


def _mean(own: Floats, leaders: Floats) -> tuple[float, float]:
    """Return the mean of a move's trials, and half the width of its 95% interval.

    A move that was dropped is measured against the leader, on the deals that both met. The leader's
    further trials then take the luck out of those few.
    """
    if len(own) == len(leaders):
        return float(own.mean()), Z * _error(own)
    gaps = own - leaders[: len(own)]
    return float(leaders.mean() + gaps.mean()), Z * math.hypot(_error(leaders), _error(gaps))


def _error(samples: Floats) -> float:
    """Return the standard error of the samples' mean."""
    return float(samples.std(ddof=len(samples) > 1) / math.sqrt(len(samples)))
