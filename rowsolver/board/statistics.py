"""What a match shows, with 95% intervals."""

import math

from rowsolver.board.game import Game
from rowsolver.machine.intervals import Z, student


class Mean:
    def __init__(self) -> None:
        self.count = 0
        self._sum = self._squares = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        self._sum += value
        self._squares += value**2

    def estimate(self) -> tuple[float, float]:
        """The mean, and half the width of its interval."""
        mean, freedom = self._sum / self.count, self.count - 1
        if not freedom:
            return mean, math.inf
        variance = max(0, self._squares - self.count * mean**2) / freedom
        return mean, student(freedom) * math.sqrt(variance / self.count)


class Standing:
    """One player's results over many games. Those who draw share the win."""

    def __init__(self) -> None:
        self.scores = Mean()
        self.moves, self.seconds = 0, 0.0
        self._wins = 0.0

    def add(self, score: int, *others: int) -> None:
        self.scores.add(score)
        self._wins += (score >= max(others)) / (1 + others.count(score))

    def win_rate(self) -> tuple[float, float, float]:
        """The rate, and the ends of its Wilson interval."""
        rate, pull = self._wins / self.scores.count, Z**2 / self.scores.count
        centre = (rate + pull / 2) / (1 + pull)
        reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
        return rate, max(0, centre - reach), min(1, centre + reach)


class Match:
    """`spread` is the first player's. The two games of a pair share their luck, so count as one."""

    def __init__(self, paired: bool, players: int = 2) -> None:
        self.standings = [Standing() for _ in range(players)]
        self.spread = Mean()
        self._games_to_a_deal = 1 + paired
        self._spreads: list[int] = []

    def add(self, game: Game) -> None:
        for player, standing in enumerate(self.standings):
            standing.add(game.scores[player], *game.scores[:player], *game.scores[player + 1 :])
            standing.moves += sum(turn.player == player for turn in game.turns)
            standing.seconds += game.seconds[player]
        self._spreads.append(game.scores[0] - game.scores[1])
        if len(self._spreads) == self._games_to_a_deal:
            self.spread.add(sum(self._spreads) / len(self._spreads))
            self._spreads.clear()

    def verdict(self, names: list[str]) -> str:
        mean, reach = self.spread.estimate()
        ahead, lead = names[mean < 0], abs(mean)
        interval = f" ({lead - reach:.1f} to {lead + reach:.1f})" if reach < math.inf else ""
        finding = "The difference is real." if lead > reach else "That could be chance."
        return f"{ahead} is ahead by {lead:.1f} points a game{interval}. {finding}"
